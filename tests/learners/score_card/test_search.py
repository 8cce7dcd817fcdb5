"""The search against brute force."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from orangecontrib.rules.learners.score_card.points import RIDGE, Rows, best_of, whole_points
from orangecontrib.rules.learners.score_card.search import CardSearch


def random_rows(seed, n_rules):
    """Correlated rules, of which some speak against the class."""
    rng = np.random.default_rng(seed)
    latent = rng.normal(size=(300, 3)) @ rng.normal(size=(3, n_rules))
    firing = (latent + rng.normal(size=latent.shape) > rng.normal(size=n_rules)).astype(float)
    log_odds = firing @ rng.uniform(-0.3, 1.5, n_rules)
    weights = rng.integers(1, 4, 300).astype(float)
    return Rows(firing, weights, weights * expit(log_odds - log_odds.mean() - 1)).grouped()


def every_vector(n_rules, max_points):
    return np.array(list(product(range(max_points + 1), repeat=n_rules)))


def test_grouping_keeps_the_loss():
    rng = np.random.default_rng(0)
    rows = Rows(rng.choice([0, 0.3, 1], (200, 3)), np.ones(200), rng.random(200))
    grouped, weights = rows.grouped([0, 2]), np.array([1.0, -2])
    assert len(grouped.values) == 9
    expected = rows.loss(rows.values[:, [0, 2]] @ weights)
    assert grouped.loss(grouped.values @ weights) == pytest.approx(expected)


def test_the_line_is_the_best_one():
    rows, points = random_rows(0, 3), np.array([3, 1, 2])

    def loss(line):
        ridge = RIDGE * ((line[1] * points) ** 2).sum() / 2
        return rows.loss(line[0] + line[1] * rows.values @ points) + ridge

    fit, expected = best_of(rows, points[None]), minimize(loss, [0, 0])
    assert [fit.intercept, fit.unit] == pytest.approx(expected.x, abs=1e-4)
    assert fit.loss == pytest.approx(expected.fun)


@pytest.mark.parametrize("seed", range(20))
def test_the_points_are_the_best_whole_numbers(seed):
    rows, max_points = random_rows(seed, 4), 2 + seed % 4
    fit = whole_points(rows, max_points)
    assert fit.points.min() >= 0 and fit.points.max() <= max_points
    assert np.gcd.reduce(fit.points) == 1
    assert fit.loss == pytest.approx(best_of(rows, every_vector(4, max_points)).loss)


def test_the_points_are_not_rounded_weights():
    # Two rules that nearly always fire together each deserve 1.4 points, and so 3 between them.
    firing = every_vector(4, 1).astype(float)
    weights = np.where(firing[:, 0] == firing[:, 1], 500.0, 10.0)
    rows = Rows(firing, weights, weights * expit(firing @ [0.7, 0.7, 1.5, 0.5] - 1))
    assert sorted(whole_points(rows, 3).points) == [1, 1, 2, 3]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_the_card_is_the_best_of_all(seed):
    rows, prices = random_rows(seed, 8), np.full(8, 0.5)
    vectors = every_vector(8, 3)
    sizes = np.count_nonzero(vectors, axis=1)
    least = min(best_of(rows, vectors[sizes == size]).loss + 0.5 * size for size in range(4))
    assert CardSearch(rows, prices, 3).best(3).cost == pytest.approx(least)


def test_a_rule_must_earn_its_price_unless_it_is_kept():
    rows, prices = random_rows(1, 5), np.full(5, 1e4)
    assert CardSearch(rows, prices, 5).best(5).chosen == ()
    assert CardSearch(rows, prices, 5, kept=[3]).best(5).chosen == (3,)
