"""Each move's forecast against making the move. Weak effects keep the loss near its parabola."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.induction.fit.pool import Pool
from orangecontrib.rules.induction.refined.forecast import forecast
from tests.induction.problems import Small


@given(st.integers(0, 10**6))
def test_forecasts_are_what_solving_again_gives(seed):
    small = Small(seed, soft=True, effect=0.3)
    stage, pool = small.stage(3), Pool(small.binned, small.workers)
    pool.extend(small.rules[3:])
    gains = forecast(stage.fit, pool.slopes(stage.fit, np.arange(len(pool.candidates))))
    compared = 0
    for index, rule in enumerate(pool.candidates):
        moves = {(): gains.adding[index], tuple(gains.pairs[index]): gains.merging[index]}
        moves |= {(i,): gain for i, gain in enumerate(gains.swapping[index])}
        for removed, gain in moves.items():
            moved = stage.changed(small.binned, [rule], removed)
            if len(moved.rules) == len(stage.rules) + 1 - len(removed):  # no weight met its bound
                made = stage.fit.objective - moved.fit.objective
                assert gain == pytest.approx(made, rel=0.1, abs=0.004)
                compared += 1
    assert compared
