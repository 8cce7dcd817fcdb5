"""Each loss against its formula, and against finite differences of that."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

from orangecontrib.rules.induction.losses.cross_entropy import CrossEntropy
from orangecontrib.rules.induction.losses.poisson import Poisson
from orangecontrib.rules.induction.losses.squared import Squared

N_ROWS = 12


def three_classes(rng, weights):
    labels = rng.dirichlet(np.ones(3), N_ROWS).T
    return CrossEntropy(labels, weights), lambda f: -(labels * log_softmax(f, axis=0)).sum(axis=0)


def second_of_two(rng, weights):
    y = np.arange(N_ROWS) % 2
    return CrossEntropy(y, weights).compact(), lambda f: np.logaddexp(0, f[0]) - y * f[0]


def number(rng, weights):
    labels = rng.normal(3, 2, (1, N_ROWS))
    return Squared(labels, weights), lambda f: (labels[0] - f[0]) ** 2 / 2


def events(rng, weights):
    exposures, d = rng.uniform(0.1, 2, N_ROWS), np.arange(N_ROWS) % 2
    loss = Poisson((d / exposures)[None], weights * exposures, weights)
    return loss, lambda f: exposures * np.exp(f[0]) - d * (f[0] + np.log(exposures) + 1)


def drawn(make, seed):
    """A loss, each row's loss by the formula, and outputs × rows of scores."""
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.5, 2, N_ROWS)
    loss, formula = make(rng, weights)
    return loss, lambda f: weights * formula(f), rng.normal(size=(loss.n_outputs, N_ROWS))


LOSSES = st.sampled_from([three_classes, second_of_two, number, events])
SEEDS = st.integers(0, 10**6)


@given(LOSSES, SEEDS)
def test_the_value_is_the_formula_and_no_constant_beats_the_prior(make, seed):
    loss, by_row, scores = drawn(make, seed)
    means = scores.T.copy()
    value = loss.value(means, *loss.grouped(np.arange(N_ROWS), N_ROWS)) + loss.offset
    assert value == pytest.approx(by_row(scores).sum())
    assert np.allclose(means.T, loss.means(scores))

    prior = loss.prior[:, None] + 0 * scores
    assert loss.of_prior == pytest.approx(by_row(prior).sum())
    assert loss.least <= loss.of_prior <= by_row(prior + scores[:, :1] / 100).sum()


@given(LOSSES, SEEDS)
def test_the_variance_gives_the_derivatives(make, seed):
    loss, by_row, scores = drawn(make, seed)
    h, first = 0.01, np.arange(loss.n_outputs)[:, None] == 0
    a, b, c, d, e = (by_row(scores + n * h * first) for n in range(-2, 3))
    curvature, descent, skew, _ = loss.derivatives(int(loss.is_signed), loss.means(scores)[0]).T
    assert descent == pytest.approx((b - d) / (2 * h), abs=1e-4, rel=1e-2)
    assert curvature == pytest.approx((b - 2 * c + d) / h**2, abs=1e-4, rel=1e-4)
    assert skew == pytest.approx((e - 2 * d + 2 * b - a) / (2 * h**3), abs=1e-4, rel=1e-4)

    change = scores[:, ::-1]
    along = (by_row(scores + h * change) - 2 * c + by_row(scores - h * change)) / h**2
    found = loss.weights * loss.variance.along(loss.means(scores), change)
    assert found == pytest.approx(along, abs=1e-3, rel=1e-3)
