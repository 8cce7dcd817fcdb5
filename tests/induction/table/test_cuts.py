import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.table.binning import Binned
from orangecontrib.rules.induction.table.cuts import best_cut, neighbours, rounder_cut, roundest
from orangecontrib.rules.induction.table.terms import Term, merge

numbers = st.floats(-1e15, 1e15)


@given(numbers, numbers)
def test_the_roundest_number_splits_alike(a, b):
    low, high = sorted([a, b])
    assert low == high or low <= roundest(low, high) < high


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(0.4187, 0.4231, 0.42), (47.2, 51, 50), (-3, 2, 0), (5, 6, 5), (1.1e-9, 2.7e-9, 2e-9)],
)
def test_the_roundest_number(low, high, cut):
    assert roundest(low, high) == cut


def test_neighbours_skip_unknown_values():
    assert neighbours(np.array([7, np.nan, 1, 3, 9.0]), 3) == (3, 7)


def test_steps_merge_to_the_shortest_form():
    path = Term(0, low=54), Term(1, categories=frozenset({0, 1})), Term(0, low=56)
    path += Term(0, high=70), Term(1, categories=frozenset({1, 2}))
    assert merge(path) == (Term(0, 56, 70), Term(1, categories=frozenset({1})))


def two_columns(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((2, 600))
    X[0, :20] = np.nan
    return rng, X, Binned(lambda j: X[j].copy(), [False, False], np.ones(600), Workers())


@given(st.integers(0, 10**6), st.booleans())
def test_a_moved_cut_is_the_exact_best_given_the_other_steps(seed, rising):
    rng, X, binned = two_columns(seed)
    true_cut, among = rng.uniform(0.1, 0.9), X[1] > 0.3
    gain = np.where((X[0] <= true_cut) == rising, 1.0, -1.0) * np.where(among, 1, -9)
    path = Term(1, low=0.3), Term(0, high=0.5) if rising else Term(0, low=0.5)
    step, gained = best_cut(binned, path, 1, gain)
    covered = binned.mask([path[0], step])
    assert np.array_equal(covered, among & ~np.isnan(X[0]) & (gain > 0))
    assert gained == pytest.approx(gain[covered].sum() - gain[binned.mask(path)].sum())


def test_a_cut_is_rounded_only_where_the_data_cannot_tell():
    _, X, binned = two_columns(0)
    path, sides = (Term(0, high=0.4123),), np.where(X[0] <= 0.4123, 1.0, -1.0)
    assert rounder_cut(binned, path, 0, 0.01 * sides, 0.5) == Term(0, high=0.4)
    kept = rounder_cut(binned, path, 0, 5 * sides, 0.5)
    assert np.array_equal(binned.mask([kept]), binned.mask(path))
