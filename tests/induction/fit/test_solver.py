"""The solver against L-BFGS-B on the rows themselves, and against its optimality conditions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

from orangecontrib.rules.induction.fit.solver import LinearFit
from orangecontrib.rules.induction.losses.cross_entropy import CrossEntropy

seeds = st.integers(0, 10**6)


class Rules:
    """Random rules, some pure, some partly firing and two of them copies. Labels may be soft."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.n_classes, n, k = int(rng.integers(2, 5)), 150, 6
        self.y = np.arange(n) % self.n_classes
        self.row_weights = rng.choice([0.5, 1, 2], n)
        self.targets = rng.integers(0, self.n_classes, k)
        hits = self.y[:, None] == self.targets
        self.firing = (rng.random((n, k)) < np.where(hits, 0.5, rng.choice([0, 0.2], k))) * 1.0
        self.firing[:15, 2] *= 0.25
        self.firing[:, 1], self.targets[1] = self.firing[:, 0], self.targets[0]
        self.optimism = rng.uniform(0, 12, k)
        self.ridge, self.labels = rng.choice([0.001, 0.05]), np.eye(self.n_classes)[self.y]
        labels = self.y
        if seed % 2:
            self.labels = 0.8 * self.labels + 0.2 * rng.dirichlet(np.ones(self.n_classes), n)
            labels = self.labels.T
        fit = LinearFit.empty(CrossEntropy(labels, self.row_weights), ridge=self.ridge)
        for part in slice(0, 2), slice(2, k):
            fit = fit.adding(self.firing.T[part], self.targets[part], self.optimism[part])
        self.fit = fit.solved()
        self.point = np.concatenate([self.fit.intercepts, self.fit.weights])

    def log_probabilities(self, point, firing):
        intercepts, weights = np.split(point, [self.n_classes])
        votes = np.eye(self.n_classes)[self.targets]
        return log_softmax(intercepts + (firing * weights) @ votes, axis=1)

    def row_likelihoods(self, point, firing):
        return self.row_weights * (self.log_probabilities(point, firing) * self.labels).sum(axis=1)

    def objective(self, point):
        weights = point[self.n_classes :]
        penalty = weights @ (self.optimism + self.ridge * weights / 2)
        return penalty - self.row_likelihoods(point, self.firing).sum()


@given(seeds)
def test_no_other_solver_does_better(seed):
    rules = Rules(seed)
    bounds = [(None, None)] * rules.n_classes + [(0, None)] * 6
    other = minimize(rules.objective, np.zeros(len(bounds)), method="L-BFGS-B", bounds=bounds)
    assert rules.fit.objective == pytest.approx(rules.objective(rules.point))
    assert rules.fit.objective <= other.fun + 1e-5


@given(seeds)
def test_each_rule_gets_at_least_its_corrected_count_and_exactly_that_if_weighted(seed):
    rules = Rules(seed)
    p = np.exp(rules.log_probabilities(rules.point, rules.firing))
    assert rules.fit.means[rules.fit.group] == pytest.approx(p)
    for rule, (target, weight) in enumerate(zip(rules.targets, rules.fit.weights)):
        rows = rules.row_weights * rules.firing[:, rule]
        corrected = rows @ rules.labels[:, target] - rules.optimism[rule] - rules.ridge * weight
        assert rows @ p[:, target] > corrected - 0.01
        assert weight == 0 or rows @ p[:, target] < corrected + 0.01


@given(seeds)
def test_row_gains_are_what_covering_a_row_changes(seed):
    rules = Rules(seed)
    on, off = rules.firing.copy(), rules.firing.copy()
    on[:, 2], off[:, 2] = 1, 0
    expected = rules.row_likelihoods(rules.point, on) - rules.row_likelihoods(rules.point, off)
    assert rules.fit.row_gains(2) == pytest.approx(expected, abs=1e-5)


@given(seeds)
def test_rebasing_matches_other_class_totals_with_the_same_weights(seed):
    rules = Rules(seed)
    weights = rules.row_weights * np.random.default_rng(seed).lognormal(size=4)[rules.y]
    fit = rules.fit.rebased(CrossEntropy(rules.y, weights))
    p = np.exp(rules.log_probabilities(np.append(fit.intercepts, rules.fit.weights), rules.firing))
    assert weights @ p == pytest.approx(np.bincount(rules.y, weights))
    assert fit.means[fit.group] == pytest.approx(p)


@given(seeds)
def test_likeness_is_the_weighted_correlation(seed):
    rules = Rules(seed)
    covariances = np.cov(rules.firing.T, aweights=rules.row_weights)
    correlations = covariances[0] / np.sqrt(covariances[0, 0] * covariances.diagonal())
    signs = np.where(rules.targets == rules.targets[0], 1, -1 if rules.n_classes == 2 else 0)
    likeness = rules.fit.likeness(rules.firing[:, 0] > 0, rules.targets[0])
    assert likeness == pytest.approx(signs * correlations, abs=1e-5)


def test_worths_are_near_what_leaving_a_rule_out_costs():
    rng = np.random.default_rng(0)
    firing = rng.random((3, 2000)) < 0.4
    y = rng.logistic(size=2000) < np.array([0.3, 0.5, 0.8]) @ firing - 0.6
    fit = LinearFit.empty(CrossEntropy(y.astype(int), np.ones(2000)))
    fit = fit.adding(firing, [1] * 3, [1.0] * 3).solved()
    rest = [fit.keeping(np.delete(np.arange(3), i)).solved().objective for i in range(3)]
    assert fit.worths == pytest.approx(np.array(rest) - fit.objective, rel=0.05)
