import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, chi2_contingency, ttest_ind

from orangecontrib.rules.analysis.samples import Means, Shares, beyond_chance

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
    assert Shares.chance_of_gap(*(shares(*row) for row in table)) == pytest.approx(
        expected, abs=1e-5
    )


@given(st.integers(0, 10**6))
def test_the_gap_of_two_means_is_judged_by_the_more_careful_t_test(seed):
    rng = np.random.default_rng(seed)
    samples = [rng.normal(0, rng.uniform(1, 3), rng.integers(300, 900)) for _ in range(2)]
    first, second = (Means.of(x.mean(), np.array(len(x)), x.var(), x.var()) for x in samples)
    expected = max(ttest_ind(*samples, equal_var=pooled).pvalue for pooled in (True, False))
    assert first.chance_of_gap(second) == pytest.approx(expected, abs=0.002)


def test_holm_stops_at_the_first_failure_and_counts_only_real_tests():
    probabilities = np.array([0.04, np.nan, 0.012, 0.03, 0.016])
    assert beyond_chance(probabilities).tolist() == [False, False, True, False, True]
    assert not beyond_chance(np.array([np.nan])).any()
