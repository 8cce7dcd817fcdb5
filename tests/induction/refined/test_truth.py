"""The test of a rule that is read alone, against plain counting."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.refined import truth
from orangecontrib.rules.induction.table.terms import Term
from tests.induction.problems import problem_of

SEEDS = st.integers(0, 10**6)


def weekdays(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(7, size=(2, 700))
    y = rng.random(700) < rng.uniform(0.1, 0.7, 7)[X[0]]
    return X, y, problem_of(X, y, categorical=True)


def listed(terms):
    return set(terms[0].categories) if terms else set()


@given(SEEDS)
def test_a_list_alone_keeps_just_the_values_that_beat_the_base_rate(seed):
    X, y, problem = weekdays(seed)
    days = Term(0, categories=frozenset(range(5)))
    better = {day for day in range(5) if y[X[0] == day].mean() > y.mean() + 1e-12}
    assert listed(truth.without_contrary_values(problem, (days,), 1)) == better


@given(SEEDS)
def test_beside_another_condition_a_value_goes_if_it_is_two_standard_errors_below(seed):
    X, y, problem = weekdays(seed)
    terms = Term(0, categories=frozenset(range(5))), Term(1, categories=frozenset([0]))
    hits, b = [y[(X[0] == day) & (X[1] == 0)] for day in range(5)], y.mean()
    staying = {d for d, h in enumerate(hits) if h.mean() > b - 2 * np.sqrt(b * (1 - b) / len(h))}
    assert listed(truth.without_contrary_values(problem, terms, 1)) == staying


@given(SEEDS)
def test_a_cut_that_says_nothing_is_moved_to_the_nearest_place_where_it_does(seed):
    rng = np.random.default_rng(seed)
    x = rng.random(1000)
    y = rng.random(1000) < x
    problem, b = problem_of(x[None], y), y.mean()
    cuts = problem.binned.bins[0].tolist()
    nearest = next(cut for cut in cuts if y[x > cut].mean() >= b + 0.15 * b * (1 - b))
    *_, moved = truth.narrowed(problem, (Term(0, low=cuts[0]),), 1)
    assert nearest > cuts[0] and moved == (Term(0, low=nearest),)
