import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, chi2_contingency

from orangecontrib.rules.analysis.drift import Shares, beyond_chance, chance_of_gap

COUNTS = st.integers(0, 60)


def shares(hits, misses):
    return Shares(np.array([hits / (hits + misses)]), np.array([float(hits + misses)]))


@given(COUNTS, COUNTS.map(lambda n: n + 1))
def test_the_interval_is_wilsons(hits, misses):
    expected = binomtest(hits, hits + misses).proportion_ci(method="wilson")
    assert np.ravel(shares(hits, misses).interval) == pytest.approx(tuple(expected), abs=1e-9)


@given(COUNTS, COUNTS, COUNTS, COUNTS)
def test_the_gap_is_judged_by_the_g_test(a, b, c, d):
    table = [[a + 1, b], [c, d + 1]]
    expected = chi2_contingency(table, lambda_="log-likelihood").pvalue
    assert chance_of_gap(*(shares(*row) for row in table)) == pytest.approx(expected, abs=1e-5)


def test_holm_stops_at_the_first_failure_and_counts_only_real_tests():
    probabilities = np.array([0.04, np.nan, 0.012, 0.03, 0.016])
    assert beyond_chance(probabilities).tolist() == [False, False, True, False, True]
    assert not beyond_chance(np.array([np.nan])).any()
