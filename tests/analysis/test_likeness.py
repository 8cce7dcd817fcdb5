import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orangecontrib.rules.analysis.likeness import alike, correlations


@given(st.integers(0, 10**6))
def test_correlations_are_those_of_the_rows_spelled_out(seed):
    rng = np.random.default_rng(seed)
    covered, counts = rng.random((30, 7)) < rng.random(7), rng.integers(1, 4, 30)
    covered[:2] = [[True], [False]]
    expected = np.corrcoef(np.repeat(covered, counts, axis=0).T)[:3, 3:]
    assert correlations(covered[:, :3], covered[:, 3:], counts) == pytest.approx(expected)


def test_near_cuts_and_their_mirrors_are_alike_and_far_ones_are_not():
    x = np.arange(100)[:, None]
    others = np.hstack([x > 55, x <= 52, x > 65, x >= 0, x < 0])
    assert alike(x > 50, others).tolist() == [[True, True, False, False, False]]
    assert alike(x > 50, others[:, :0]).shape == (1, 0)
