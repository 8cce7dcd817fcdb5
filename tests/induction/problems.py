"""Small problems: one with weights, unknown values and random rules, and any of given columns."""

import numpy as np
from scipy.special import softmax

from orangecontrib.rules.induction.fit.classes import ClassProblem
from orangecontrib.rules.induction.fit.pool import Candidate
from orangecontrib.rules.induction.fit.problem import Settings
from orangecontrib.rules.induction.fit.selection import Stage
from orangecontrib.rules.induction.fit.solver import LinearFit
from orangecontrib.rules.induction.losses.cross_entropy import CrossEntropy
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.induction.table.binning import Binned
from orangecontrib.rules.induction.table.terms import Term


def problem_of(X, y, categorical=False, fixed_cuts=None, **settings):
    """X is columns × rows."""
    workers, kinds = Workers(), [categorical] * len(X)
    binned = Binned(lambda j: 1.0 * X[j], kinds, np.ones(len(y)), workers, fixed_cuts)
    targets = tuple(range(int(y.max()) + 1))
    return ClassProblem(binned, y.astype(np.int32), Settings(**settings), workers, targets)


class Small:
    def __init__(self, seed, soft, effect=2.0):
        rng = np.random.default_rng(seed)
        self.X, n_classes = rng.random((3, 200)), int(rng.integers(2, 4))
        p = softmax(effect * self.X[:n_classes], axis=0)
        labels = p if soft else (rng.random(200) > p.cumsum(axis=0)[:-1]).sum(axis=0)
        self.X[:2][rng.random((2, 200)) < 0.2] = np.nan
        self.workers, weights = Workers(), rng.choice([1.0, 2.0], 200)
        self.binned = Binned(lambda j: self.X[j].copy(), [False] * 3, weights, self.workers)
        self.loss = CrossEntropy(labels, weights)
        self.rules = [
            Candidate(
                (Term(k, low=rng.uniform(0.2, 0.7)), Term(2 - k // 2, high=rng.uniform(0.7, 1))),
                k,
                0.0 if soft else 1.0,
            )
            for k in (np.arange(8) % n_classes).tolist()
        ]

    def stage(self, n_rules):
        return Stage((), LinearFit.empty(self.loss)).changed(self.binned, self.rules[:n_rules])
