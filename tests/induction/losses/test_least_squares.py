"""With the squared loss, the solver, the forecasts, the shares and the reference fit a number."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from orangecontrib.rules.induction.fit.pool import Pool
from orangecontrib.rules.induction.fit.selection import Stage
from orangecontrib.rules.induction.fit.shares import Sample, Sum, fitted_shares
from orangecontrib.rules.induction.fit.solver import LinearFit
from orangecontrib.rules.induction.losses.squared import Squared
from orangecontrib.rules.induction.refined.forecast import forecast
from orangecontrib.rules.induction.refined.reference.mixture import fit_reference
from tests.induction.problems import Small, problem_of

SEEDS = st.integers(0, 10**6)


class Numbers:
    """`Small`'s table and rules, with a numeric target that the rules lower and raise."""

    def __init__(self, seed):
        self.small = small = Small(seed, soft=True)
        self.rules = [rule._replace(target=int(rule.target > 0)) for rule in small.rules]
        self.firing = np.array([small.binned.firing(rule.terms) for rule in self.rules], float).T
        self.firing *= [2 * rule.target - 1 for rule in self.rules]
        rng, self.weights = np.random.default_rng(seed), small.binned.weights
        self.y = 5 + self.firing @ rng.uniform(-0.5, 2, 8) + rng.normal(size=200)
        self.loss = Squared(self.y[None], self.weights)

    def stage(self, n_rules):
        empty = Stage((), LinearFit.empty(self.loss, ridge=1e-9))
        return empty.changed(self.small.binned, self.rules[:n_rules])

    def least_squares(self, rules, lowest=0.0):
        design = np.column_stack([np.ones(200), self.firing[:, [*map(self.rules.index, rules)]]])
        root, bounds = np.sqrt(self.weights), ([-np.inf, *[lowest] * len(rules)], np.inf)
        return lsq_linear(design * root[:, None], self.y * root, bounds, "bvls"), design


@given(SEEDS)
def test_the_solver_gives_least_squares_with_weights_of_at_least_zero(seed):
    numbers = Numbers(seed)
    fit, (best, design) = numbers.stage(8).fit, numbers.least_squares(numbers.rules)
    assert fit.objective == pytest.approx(best.cost)
    assert fit.row_means(0) == pytest.approx(design @ best.x, abs=1e-4)


@given(SEEDS)
def test_forecasts_are_exact_since_the_loss_is_a_parabola(seed):
    numbers = Numbers(seed)
    stage, pool = numbers.stage(4), Pool(numbers.small.binned, numbers.small.workers)
    pool.append(new := numbers.rules[4])
    ahead = forecast(stage.fit, pool.slopes(stage.fit, np.arange(1)))
    for index, gain in enumerate([*ahead.swapping[0], ahead.adding[0]]):
        staying = [*stage.rules[:index], *stage.rules[index + 1 :]]
        best, _ = numbers.least_squares([*staying, new], lowest=-np.inf)
        exact = stage.fit.objective - best.cost if best.x[-1] > 0 else -np.inf
        assert gain == pytest.approx(exact, abs=0.05)


@given(SEEDS)
def test_row_gains_and_new_intercepts_follow_the_squares(seed):
    numbers = Numbers(seed)
    stage = numbers.stage(8)
    fit, fires = stage.fit, numbers.firing[:, numbers.rules.index(stage.rules[0])]
    off = numbers.y - fit.row_means(0) + fit.weights[0] * fires
    step = fit.weights[0] * (2 * stage.rules[0].target - 1)
    gains = numbers.weights * (off**2 - (off - step) ** 2) / 2
    assert fit.row_gains(0) == pytest.approx(gains, abs=1e-5)

    moved = fit.rebased(Squared(numbers.y[None] + 100, numbers.weights))
    assert moved.point == pytest.approx(fit.point + 100 * (np.arange(len(fit.point)) == 0))


def test_under_the_identity_link_an_unknown_value_counts_as_the_rows_that_meet_the_condition():
    met = np.arange(1000)[None] % 5 == 0
    model = Sum(*(np.array([value]) for value in (0.0, 0, 4.0, 0, 0, 0.5)))
    sample = Sample(met, np.zeros_like(met), Squared(4.0 * met, np.ones(1000)), 1.0)
    shares = fitted_shares(model, sample, np.array([True]), lambda: None)
    assert shares == pytest.approx([0.2], abs=0.01)


@pytest.mark.parametrize(
    ("truth", "most"),
    [(lambda x: 2 * x[0] - x[1], 0.3), (lambda x: 2.0 * ((x[0] > 0) != (x[1] > 0)), 0.7)],
    ids=["linear", "xor"],
)
def test_the_reference_takes_most_of_the_noise_out_of_a_number(truth, most):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6, 2000))
    y = truth(X) + rng.normal(size=2000)
    problem = problem_of(X, y > np.median(y))
    problem.loss = Squared(y[None], np.ones(2000))
    reference = fit_reference(problem, tested=False)
    assert np.std(reference.as_labels.labels(0) - truth(X)) < most
    assert 950 < reference.loss < 0.8 * problem.loss.of_prior
