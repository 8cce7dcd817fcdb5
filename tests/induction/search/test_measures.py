import math

import numpy as np
import pytest
from scipy.stats import power_divergence

from orangecontrib.rules.induction.search.measures import MEASURES, measure, measures


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("accuracy", 5 / 8),
        ("laplace", 6 / 10),
        ("m-estimate", (5 + 4 * 0.25) / (8 + 4)),
        ("information-gain", 5 * (math.log2(5 / 8) - math.log2(0.25))),
        ("likelihood-ratio", power_divergence([5, 3], [2, 6], lambda_="log-likelihood")[0]),
    ],
)
def test_five_of_eight_against_a_prior_of_a_quarter(name, expected):
    assert measure(MEASURES.index(name), 8.0, 5.0, 40.0, 10.0, 4.0) == pytest.approx(expected)


@pytest.mark.parametrize("which", range(len(MEASURES)))
def test_arrays_give_what_numbers_give_down_to_no_rows(which):
    n, s = np.array([(n, s) for n in range(5) for s in range(n + 1)], dtype=float).T
    together = measures(which, n, s, 10.0, 4.0, 0.0)
    assert np.isfinite(together).all()
    assert together == pytest.approx([measure(which, *pair, 10.0, 4.0, 0.0) for pair in zip(n, s)])
