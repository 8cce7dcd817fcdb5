import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.table.evidence import weigh_evidence

seeds = st.integers(0, 10**6)


def evidence(X, y, weights=None):
    weights = np.ones(len(y)) if weights is None else np.asarray(weights, dtype=float)
    return weigh_evidence(lambda j: X[j].astype(float), len(X), y, weights)


@given(seeds)
def test_each_class_holds_its_effective_number_of_rows(seed):
    rng = np.random.default_rng(seed)
    X, y, weights = rng.random((3, 80)), np.arange(80) % 3, rng.lognormal(size=80)
    found = evidence(X, y, weights)
    effective = np.bincount(y, weights) ** 2 / np.bincount(y, weights**2)
    assert np.bincount(y[found.rows], found.weights) == pytest.approx(effective)
    ratios = found.weights / weights[found.rows]
    assert np.ptp(ratios[y[found.rows] == 0]) < 1e-6


@given(seeds)
def test_rows_that_coincide_by_chance_count_and_copies_do_not(seed):
    rng = np.random.default_rng(seed)
    y, again = rng.integers(0, 2, 200), rng.integers(0, 200, 400)
    coarse, fine = rng.integers(0, 3, (3, 200)), rng.random((3, 200))
    assert evidence(coarse, y).weights.sum() == 200
    copied = evidence(fine[:, again], y[again])
    assert copied.has_copies and copied.weights.tolist() == [1] * len(set(again))


@given(seeds)
def test_the_order_follows_neither_the_tables_nor_a_columns_units(seed):
    rng = np.random.default_rng(seed)
    X, y, order = rng.normal(size=(2, 60)), rng.integers(0, 2, 60), rng.permutation(60)
    X[0, :10] = np.nan
    rows = evidence(X, y).rows
    assert order[evidence(np.exp(X[:, order]), y[order]).rows].tolist() == rows.tolist()


@given(seeds)
def test_folds_share_out_the_evidence_evenly_by_class(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 2, (2, 30)), np.arange(30) % 2
    found = evidence(X, y, rng.integers(1, 40, 30))
    classes = y[found.rows]
    held = found.folds(classes, 5, seed)
    assert held.sum(axis=0) == pytest.approx(found.weights)
    assert np.ptp(held[:, classes == 1].sum(axis=1)) <= 1
