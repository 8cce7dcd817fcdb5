"""The reference learns what is there, and never sees the rows that judge it."""

from copy import copy

import numpy as np
import pytest
from scipy.special import expit

from orangecontrib.rules.induction.refined.reference import additive, boosting
from orangecontrib.rules.induction.refined.reference.design import Design
from orangecontrib.rules.induction.refined.reference.folds import Folds
from orangecontrib.rules.induction.refined.reference.mixture import fit_reference
from tests.induction.problems import problem_of


def drawn(log_odds, n_rows, seed=0, n_columns=6):
    """The problem, and its rows' true probabilities."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_columns, n_rows))
    truth = expit(log_odds(X))
    return problem_of(X, rng.random(n_rows) < truth), truth


@pytest.mark.parametrize(
    ("log_odds", "most"),
    [(lambda x: x[0] - x[1] / 2, 0.04), (lambda x: 3 * ((x[0] > 0) != (x[1] > 0)) - 1.5, 0.17)],
    ids=["smooth", "xor"],
)
def test_it_is_far_nearer_the_truth_than_the_labels(log_odds, most):
    problem, truth = drawn(log_odds, 3000)
    reference = fit_reference(problem, tested=False)
    assert np.sqrt(np.mean((reference.as_labels.labels(1) - truth) ** 2)) < most
    lowest = -np.log(np.where(problem.y, truth, 1 - truth)).sum()
    assert lowest - 5 < reference.loss < 1.2 * lowest


def test_a_folds_trees_do_not_depend_on_the_labels_that_it_holds_out(monkeypatch):
    monkeypatch.setattr(Folds, "best_along", lambda self, path, patience: next(path))
    problem, _ = drawn(lambda x: x[0], 300)
    folds = Folds(problem.loss, problem.y, problem.binned)
    flipped = copy(folds)
    flipped.labels = np.where(folds.training[0] == 0, 1 - folds.labels, folds.labels)
    relevance = np.ones((len(folds.training), 6))
    one, other = (
        boosting.boosted_fit(problem.binned, f, relevance, problem.workers)
        for f in (folds, flipped)
    )
    assert np.array_equal(one[0], other[0]) and not np.allclose(one[1], other[1])


def test_every_fold_finds_the_columns_that_matter_among_many():
    problem, _ = drawn(lambda x: 2 * x[0] - 1.5 * x[1], 300, n_columns=100)
    folds = Folds(problem.loss, problem.y, problem.binned)
    _, relevance = additive.additive_fit(Design(problem.binned), folds)
    assert relevance[:, :2].min() > 3 * relevance[:, 2:].max()


def test_the_designs_products_are_those_of_one_matrix():
    problem, _ = drawn(lambda x: x[0], 80)
    design, values = Design(problem.binned), np.random.default_rng(0).random((3, 80), "f")
    matrix = design.scores(np.eye(len(design.squares), dtype="f"))
    assert design.sums(values) == pytest.approx(matrix @ values.T, abs=1e-3)
    assert design.squares == pytest.approx((matrix**2).sum(axis=1), rel=1e-4)


def test_the_joint_test_keeps_its_level_and_finds_weak_effects():
    def chances(log_odds):
        for seed in range(60):
            problem, _ = drawn(log_odds, 150, seed, n_columns=10)
            yield additive.joint_chance(Design(problem.binned), problem.loss, problem.binned)

    on_noise = np.array([*chances(lambda x: 0 * x[0] - 1)])
    assert np.mean(on_noise < 0.05) < 0.12 and 0.35 < np.mean(on_noise < 0.5) < 0.65
    assert np.mean(np.array([*chances(lambda x: 0.25 * x.sum(axis=0))]) < 0.05) > 0.7
