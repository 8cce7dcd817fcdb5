"""The correction against its formulas, as SciPy computes them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats

from orangecontrib.rules.induction.chance import evc
from orangecontrib.rules.induction.chance.null import null_laws, shuffled_maxima
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.search.beam import Limits
from orangecontrib.rules.induction.table.binning import Binned

cells = st.integers(1, 3000)
locations, scales = st.floats(0, 40), st.floats(2, 9)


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


@given(st.floats(0, 200), locations, scales)
def test_chance_is_the_gumbel_tail(chi, mu, beta):
    near = min(chi, mu + evc.FAR_TAIL * beta)
    expected = stats.gumbel_r.sf((near - mu) / beta + (chi - near) / 2)
    assert math.exp(evc.log_chance(chi, mu, beta)) == pytest.approx(expected, rel=1e-9)


@given(st.floats(1e-9, 0.99), locations, scales)
def test_critical_chi_inverts_chance(p, mu, beta):
    assert math.exp(evc.log_chance(evc.critical_chi(p, mu, beta), mu, beta)) == pytest.approx(p)


@given(st.floats(0, 100) | st.floats(0, 1e6), locations, scales)
def test_corrected_chi_even_where_p_underflows(chi, mu, beta):
    log_p = evc.log_chance(chi, mu, beta)
    expected = min(special.ndtri_exp(log_p) ** 2, chi) if log_p < math.log(0.5) else 0
    assert evc.corrected_chi(chi, mu, beta) == pytest.approx(expected, rel=1e-6, abs=1e-6)


@given(tables(), locations, scales, st.sampled_from([0.0, 2.0]))
def test_quality_is_the_accuracy_whose_g_is_the_corrected_chi(table, mu, beta, m):
    n, s, N, S = table
    corrected, count = evc.corrected_chi(evc.chi(*table), mu, beta), n * S / N
    if corrected > 1e-9:
        count = optimize.brentq(lambda x: g(n, x, N, S) - corrected, count, s - 0.25)
    assert evc.quality(*table, mu, beta, m) == pytest.approx(
        (count + m * S / N) / (n + m), abs=1e-5
    )


@pytest.mark.slow
@pytest.mark.parametrize(("n_columns", "n_rows"), [(10, 400), (150, 60)])
def test_the_null_predicts_the_maxima_of_fresh_shuffles(n_columns, n_rows):
    X = np.random.default_rng(0).random((n_columns, n_rows))
    workers, limits = Workers(), Limits(max_length=4)
    binned = Binned(X.__getitem__, [False] * n_columns, np.ones(n_rows), workers)
    law = null_laws(binned, {0: 0.3}, limits, 100, 0, workers)[0]
    fresh = shuffled_maxima(binned, 0.3, limits, 200, 1, workers)
    assert (np.diff(fresh) >= 0).all()
    for maxima, (mu, beta) in zip(fresh.T, law):
        assert 0.3 < np.mean(maxima > evc.critical_chi(0.5, mu, beta)) < 0.7
        assert np.mean(maxima > evc.critical_chi(0.05, mu, beta)) < 0.09


def test_the_law_is_fitted_by_its_moments_with_the_published_scale_at_least():
    maxima = stats.gumbel_r([5, 30], [1, 7]).rvs((20_000, 2), random_state=0)
    assert evc.gumbel_law(maxima) == pytest.approx(np.array([[5 - 0.577, 2], [30, 7]]), abs=0.2)
