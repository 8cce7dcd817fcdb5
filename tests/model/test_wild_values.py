import numpy as np
import pytest

from orangecontrib.rules.model.wild_values import wild_rows

LAWS = {
    "normal": lambda rng, n: rng.normal(50, 10, n),
    "lognormal": lambda rng, n: rng.lognormal(10, 1, n),
    "very skewed": lambda rng, n: rng.lognormal(0, 2, n),
    "mostly zero": lambda rng, n: rng.lognormal(5, 1, n) * (rng.random(n) < 0.3),
    "counts": lambda rng, n: rng.poisson(0.5, n).astype(float),
}


def wild(y):
    return np.flatnonzero(wild_rows(y, np.ones(len(y)))).tolist()


@pytest.mark.parametrize("n", [50, 1000])
@pytest.mark.parametrize("law", LAWS)
def test_honest_targets_keep_their_rows(law, n):
    rng = np.random.default_rng(0)
    assert sum(bool(wild(LAWS[law](rng, n))) for _ in range(200)) <= 2


@pytest.mark.parametrize("law", ["normal", "lognormal"])
def test_a_usual_value_a_thousand_times_too_large_is_found(law):
    rng, found = np.random.default_rng(0), 0
    for _ in range(100):
        y = LAWS[law](rng, 300)
        y[7] = 1000 * np.median(y)
        found += wild(y) == [7]
    assert found >= 90


def test_a_few_are_wild_and_more_are_data():
    y = np.random.default_rng(0).normal(50, 10, 300)
    y[:3] *= 1000
    assert wild(y) == wild(5 - y / 7) == [0, 1, 2]
    assert not wild_rows(y, np.full(len(y), 10)).any()
    y[3:6] *= 1000
    assert not wild(y)
