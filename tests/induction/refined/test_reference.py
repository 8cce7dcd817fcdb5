"""The reference learns what is there, and never sees the rows that judge it."""

import numpy as np
import pytest
from scipy.special import expit

from orangecontrib.rules.induction.fit.problem import Problem, Settings
from orangecontrib.rules.induction.refined.reference import additive, boosting
from orangecontrib.rules.induction.refined.reference.folds import Folds
from orangecontrib.rules.induction.refined.reference.mixture import fit_reference
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.table.binning import Binned
from orangecontrib.rules.induction.table.evidence import weigh_evidence


def problem_of(log_odds, n_rows, seed=0, n_columns=6):
    """The problem, its evidence, and its rows' true probabilities."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_columns, n_rows))
    truth = expit(log_odds(X))
    y = (rng.random(n_rows) < truth).astype(np.int32)
    evidence = weigh_evidence(X.__getitem__, n_columns, y, np.ones(n_rows))
    rows, workers = evidence.rows, Workers()
    binned = Binned(lambda j: X[j, rows], [False] * n_columns, evidence.weights, workers)
    return Problem(binned, y[rows], Settings(), workers), evidence, truth[rows]


@pytest.mark.parametrize(
    ("log_odds", "most"),
    [(lambda x: x[0] - x[1] / 2, 0.04), (lambda x: 3 * ((x[0] > 0) != (x[1] > 0)) - 1.5, 0.17)],
    ids=["smooth", "xor"],
)
def test_it_is_far_nearer_the_truth_than_the_labels(log_odds, most):
    problem, evidence, truth = problem_of(log_odds, 3000)
    reference = fit_reference(problem, evidence, tested=False)
    assert np.sqrt(np.mean((reference.probabilities[1] - truth) ** 2)) < most
    lowest = -np.log(np.where(problem.y, truth, 1 - truth)).sum()
    assert lowest - 5 < reference.loss < 1.2 * lowest


def test_a_folds_trees_do_not_depend_on_the_labels_that_it_holds_out(monkeypatch):
    monkeypatch.setattr(Folds, "best_along", lambda self, path, patience: next(path))
    problem, evidence, _ = problem_of(lambda x: x[0], 300)
    folds = Folds.of(problem.y, evidence)
    flipped = folds._replace(y=np.where(folds.held_out[0] > 0, 1 - folds.y, folds.y).astype("i4"))
    one, other = (boosting.boosted_scores(problem.binned, f, Workers()) for f in (folds, flipped))
    assert np.array_equal(one[0], other[0]) and not np.allclose(one[1], other[1])


def test_the_joint_test_keeps_its_level_and_finds_weak_effects():
    def chances(log_odds):
        for seed in range(60):
            problem, evidence, _ = problem_of(log_odds, 150, seed, n_columns=10)
            yield additive.joint_chance(additive.Design(problem.binned), problem.y, evidence)

    on_noise = np.array([*chances(lambda x: 0 * x[0] - 1)])
    assert np.mean(on_noise < 0.05) < 0.12 and 0.35 < np.mean(on_noise < 0.5) < 0.65
    assert np.mean(np.array([*chances(lambda x: 0.25 * x.sum(axis=0))]) < 0.05) > 0.7
