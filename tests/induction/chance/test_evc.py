"""The correction against its formulas, as SciPy computes them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from orangecontrib.rules.induction.chance import evc
from orangecontrib.rules.induction.chance.null import null_locations, shuffled_maxima
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.search.beam import Limits
from orangecontrib.rules.induction.table.binning import Binned

cells = st.integers(1, 3000)
locations = st.floats(0, 40)


def g(n, s, N, S):
    observed = [[s, n - s], [S - s, N - n - S + s]]
    return stats.chi2_contingency(observed, correction=False, lambda_="log-likelihood").statistic


@st.composite
def tables(draw):
    hits, misses, other_hits, others = draw(cells), draw(cells) - 1, draw(cells) - 1, draw(cells)
    counts = hits + misses, hits, hits + misses + other_hits + others, hits + other_hits
    return tuple(map(float, counts))


@given(tables())
def test_chi_is_g_less_half_a_row_where_the_rule_beats_the_prior(table):
    n, s, N, S = table
    expected = g(n, s - 0.5, N, S) if (s - 0.5) / n > S / N else 0
    assert evc.chi(*table) == pytest.approx(expected, abs=1e-8)


@given(st.floats(0, 200), locations)
def test_chance_is_the_gumbel_tail(chi, mu):
    expected = stats.gumbel_r(mu, 2).sf(chi)
    assert math.exp(evc.log_chance(chi, mu)) == pytest.approx(expected, rel=1e-9)


@given(st.floats(1e-9, 0.99), locations)
def test_critical_chi_inverts_chance(p, mu):
    assert math.exp(evc.log_chance(evc.critical_chi(p, mu), mu)) == pytest.approx(p)


@given(st.floats(0, 100) | st.floats(0, 1e6), locations)
def test_corrected_chi_even_where_p_underflows(chi, mu):
    log_p = evc.log_chance(chi, mu)
    expected = min(special.ndtri_exp(log_p) ** 2, chi) if log_p < math.log(0.5) else 0
    assert evc.corrected_chi(chi, mu) == pytest.approx(expected, rel=1e-6, abs=1e-6)


@given(tables(), locations, st.sampled_from([0.0, 2.0]))
def test_quality_is_the_accuracy_whose_g_is_the_corrected_chi(table, mu, m):
    n, s, N, S = table
    corrected, count = evc.corrected_chi(evc.chi(*table), mu), n * S / N
    if corrected > 1e-9:
        count = optimize.brentq(lambda x: g(n, x, N, S) - corrected, count, s - 0.25)
    assert evc.quality(*table, mu, m) == pytest.approx((count + m * S / N) / (n + m), abs=1e-5)


def test_the_null_predicts_the_maxima_of_fresh_shuffles():
    X = np.random.default_rng(0).random((10, 400))
    workers, limits = Workers(), Limits(max_length=3)
    binned = Binned(X.__getitem__, [False] * 10, np.ones(400), workers)
    mu = null_locations(binned, {0: 0.3}, limits, 100, 0, workers)[0]
    fresh = shuffled_maxima(binned, 0.3, limits, 200, 1, workers)
    assert (np.diff(fresh) >= 0).all()
    assert fresh.mean(axis=0) == pytest.approx(mu + 2 * 0.5772, abs=1.2)
    assert 0.005 < np.mean(fresh[:, 0] > evc.critical_chi(0.05, mu[0])) < 0.12
