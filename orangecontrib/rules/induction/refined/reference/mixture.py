"""The reference itself: its members, mixed by how well they do out of fold."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ...fit.problem import Problem
from .additive import Design, additive_scores, joint_chance
from .boosting import boosted_scores
from .folds import Folds

#: How firmly the members' weights are held to even shares. Small tables need that.
_EVENNESS = 10.0


class Reference(NamedTuple):
    #: Classes × rows: the mean of the folds' models.
    probabilities: np.ndarray
    #: The log loss out of fold, in all.
    loss: float


def fit_reference(problem: Problem, tested: bool) -> Reference | None:
    """If `tested`, there is none unless the columns together are significant."""
    binned, workers = problem.binned, problem.workers
    workers.report(0.55, "Taking the noise out of the classes…")
    folds = Folds.of(problem.y, binned)
    design = Design(binned, [binned.firing(rule.terms) for rule in problem.kept])
    # EVC's test, which came first, uses up about the other half of the level.
    if tested and joint_chance(design, problem.y, binned) > problem.settings.rule_sig / 2:
        return None
    members = (
        partial(additive_scores, design, folds),
        partial(boosted_scores, binned, folds, workers),
    )
    scores = np.array([member() for member in members])
    (_, y, weights), held = folds.tested(scores[0]), [folds.tested(s)[0] for s in scores]
    even = np.full(len(members), 1 / len(members))

    def objective(shares: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slopes = folds.loss(np.einsum("m,mkc->kc", shares, held), y, weights)
        pull = _EVENNESS * (shares - even)
        return loss + pull @ (shares - even) / 2, np.einsum("kc,mkc->m", slopes, held) + pull

    found = minimize(objective, even, jac=True, bounds=[(0, None)] * len(members))
    mixed = np.einsum("m,mkr->kr", found.x, scores.mean(axis=1))
    return Reference(folds.probabilities(mixed), float(found.fun))
