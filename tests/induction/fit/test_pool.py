"""A candidate's slopes against the same sums, row by row."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.fit.pool import Pool
from tests.induction.problems import Small


@given(st.integers(0, 10**6), st.booleans())
def test_slopes_and_gains_follow_their_formulas_with_undecided_rows(seed, soft):
    small = Small(seed, soft)
    fit, pool = small.stage(3).fit, Pool(small.binned, small.workers)
    pool.extend(small.rules[3:] * 2)
    assert len(pool.candidates) <= len(small.rules[3:])
    slopes, gains = pool.slopes(fit, np.arange(len(pool.candidates))), pool.gains(fit)
    for index, rule in enumerate(pool.candidates):
        fires = np.ones(200)
        for term in rule.terms:
            x, weights = small.X[term.column], small.binned.weights
            met = x <= term.high if term.low is None else x > term.low
            fires *= np.where(np.isnan(x), weights[met].sum() / weights[~np.isnan(x)].sum(), met)
        assert small.binned.firing(rule.terms) == pytest.approx(fires)

        grown = fit.adding([fires], [rule.target], [rule.optimism])
        grown = grown.at(grown.point)
        gradient, hessian = grown.gradient, grown.hessian
        assert slopes.descent[index] == pytest.approx(-gradient[-1], abs=1e-4)
        assert slopes.curvature[index] == pytest.approx(hessian[-1, -1] - fit.ridge, abs=1e-4)
        assert slopes.mixed[index] == pytest.approx(hessian[-1, :-1], abs=1e-4)

        p, v = fit.row_means(rule.target), slopes.curvature[index]
        expected = max(-gradient[-1], 0) ** 2 / (v * (1 - v / (weights @ (p * (1 - p)))) + 1)
        assert gains[index] == pytest.approx(expected, abs=1e-4)
