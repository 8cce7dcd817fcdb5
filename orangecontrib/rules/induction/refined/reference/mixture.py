"""The reference itself: its members, mixed by how well they do out of fold."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...fit.problem import Problem
from .additive import additive_fit, joint_chance
from .boosting import boosted_fit
from .design import Design
from .folds import FOLDS, Folds

#: How firmly the members' weights are held to even shares. Small tables need that.
_EVENNESS = 10.0
#: Beyond so many rows × columns × outputs, a reference would take gigabytes.
_MOST_CELLS = 100_000_000


class Reference(NamedTuple):
    #: Classes × rows: the mean of the folds' models.
    probabilities: np.ndarray
    #: The log loss out of fold, in all.
    loss: float


def fit_reference(problem: Problem, tested: bool) -> Reference | None:
    """If `tested`, there is none unless the columns together are significant."""
    binned, workers = problem.binned, problem.workers
    cells = binned.n_rows * (binned.n_columns + 10) * (len(problem.class_counts) - 1)
    if problem.total < FOLDS or cells > _MOST_CELLS:
        return None
    workers.report(0.55, "Taking the noise out of the classes…")
    folds = Folds.of(problem.y, binned)
    design = Design(binned, [binned.firing(rule.terms) for rule in problem.kept])
    # EVC's test, which came first, uses up about the other half of the level.
    if tested and joint_chance(design, problem.y, binned) > problem.settings.rule_sig / 2:
        return None
    additive, relevance = additive_fit(design, folds)
    members = additive, boosted_fit(binned, folds, relevance, workers)
    held = np.array([folds.held_out(member.scores) for member in members])
    even = np.full(len(members), 1 / len(members))

    def objective(shares: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slopes = folds.loss(np.einsum("m,mkc->kc", shares, held))
        pull = _EVENNESS * (shares - even)
        return loss + pull @ (shares - even) / 2, np.einsum("kc,mkc->m", slopes, held) + pull

    found = minimize(objective, even, jac=True, bounds=[(0, None)] * len(members), tol=1e-5)
    mixed = sum(share * member.scores.mean(axis=0) for share, member in zip(found.x, members))
    p = folds.probabilities(np.asarray(mixed, dtype=float))
    return Reference(np.vstack([1 - p, p]) if len(p) == 1 else p, float(found.fun))
