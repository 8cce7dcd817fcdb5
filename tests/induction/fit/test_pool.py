import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.fit.pool import Pool, firing
from orangecontrib.rules.induction.fit.problem import Problem, Settings
from orangecontrib.rules.induction.fit.selection import Stage
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.search.beam import Limits
from orangecontrib.rules.induction.table.binning import Binned
from orangecontrib.rules.induction.table.terms import Term


@given(st.integers(0, 10**6))
def test_gains_follow_their_formula_with_undecided_rows(seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.random((3, 200)), rng.choice([1.0, 2.0], 200)
    y = (X[0] + rng.random(200) > 1).astype(np.int32)
    X[:2][rng.random((2, 200)) < 0.2] = np.nan
    binned = Binned(lambda j: X[j].copy(), [False] * 3, weights, Workers())
    settings = Settings(Limits(), None, 0.05, None, 1, 0.0, 1.0, True, False, 0)
    problem = Problem(binned, y, settings, Workers())
    paths = [(Term(0, low=rng.random() / 2), Term(j, high=rng.uniform(0.3, 1))) for j in (1, 2, 2)]
    candidates = [problem.candidate(path, 1, *problem.count(path, 1), 1.0, 0.0) for path in paths]
    pool, fit = Pool(problem), Stage.empty(problem).adding(problem, candidates[0]).fit
    pool.extend(candidates * 2)
    assert len(pool.candidates) <= 3

    p = fit.probabilities[fit.group, 1]
    for candidate, gain in zip(pool.candidates, pool.gains(fit)):
        fires = np.ones(200)
        for term in candidate.terms:
            x = X[term.column]
            met = x <= term.high if term.low is None else x > term.low
            fires *= np.where(np.isnan(x), weights[met].sum() / weights[~np.isnan(x)].sum(), met)
        assert firing(binned, candidate.terms) == pytest.approx(fires)
        v, total = weights * fires**2 @ (p * (1 - p)), weights @ (p * (1 - p))
        excess = max(weights * fires @ (y - p) - candidate.optimism, 0)
        assert gain == pytest.approx(excess**2 / (v * (1 - v / total) + 1), abs=1e-9)
