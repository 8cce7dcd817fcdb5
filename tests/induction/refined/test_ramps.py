"""Graded conditions, against the same sums row by row."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.fit.pool import Candidate, Pool
from orangecontrib.rules.induction.table.ramps import Ramps
from orangecontrib.rules.induction.table.terms import Term
from tests.induction.problems import Small, problem_of

SEEDS = st.integers(0, 10**6)


@given(SEEDS, st.booleans())
def test_a_graded_rules_firing_and_slopes_follow_their_formulas(seed, soft):
    small = Small(seed, soft)
    start, end = np.random.default_rng(seed).permutation([0.2, 0.7])
    rule = Candidate((Term(0, ramp=(start, end)), Term(2, high=0.8)), 1)
    x, weights = small.X[0], small.binned.weights
    degrees, known = np.clip((x - start) / (end - start), 0, 1), ~np.isnan(x)
    share = np.average(degrees[known], weights=weights[known])
    fires = np.where(known, degrees, share) * (small.X[2] <= 0.8)
    assert small.binned.firing(rule.terms) == pytest.approx(fires, abs=1e-6)

    fit, pool = small.stage(3).fit, Pool(small.binned, small.workers)
    pool.append(rule)
    slopes, grown = pool.slopes(fit, np.arange(1)), fit.adding([fires], [1], [0.0])
    grown = grown.at(grown.point)
    assert grown.firing[grown.group, -1] == pytest.approx(fires, abs=1e-6)
    assert slopes.descent[0] == pytest.approx(-grown.gradient[-1], abs=1e-3)
    assert slopes.mixed[0] == pytest.approx(grown.hessian[-1, :-1], abs=1e-3)


@pytest.mark.parametrize("ends", [(30.0, 60.0), (80.0, 20.0)])
def test_the_best_ramp_is_the_planted_one_with_round_ends(ends):
    X = np.random.default_rng(0).uniform(0, 100, (3, 5000))
    residuals = np.clip((X[1] - ends[0]) / (ends[1] - ends[0]), 0, 1)
    binned, ones = problem_of(X, X[0] > 50).binned, np.ones(5000)
    derivatives = np.column_stack([ones, residuals - residuals.mean(), 0 * ones, ones])
    assert Ramps(binned).best(binned, derivatives, 1) == [Term(1, ramp=ends)]


def test_with_fixed_cuts_a_ramps_ends_are_among_them():
    x = np.random.default_rng(0).uniform(0, 100, 500)
    binned = problem_of(x[None], x > 50, fixed_cuts={0: [15, 45, 85]}).binned
    ramps = [term.ramp for term in Ramps(binned).near(Term(0, low=45.0))]
    assert sorted(ramps) == [(15, 85), (45, 85)]
