"""Cross-validation for the reference: each member is fitted once per fold, all side by side."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...table.binning import Binned

FOLDS = 5

#: A small table is split several times, up to so many held-out rows, to even out their luck.
_CASES, _MOST_REPEATS = 1500, 4
#: On so many rows, fewer folds do as well.
_MANY_ROWS, _FEW_FOLDS = 3000, 3
#: A closer fit must take so many nats per row off the loss. Where classes can be separated, the
#: loss would go on creeping down.
_PROGRESS = 1e-4


class Fit(NamedTuple):
    """A member's fit in each fold."""

    #: Folds × outputs × rows, in log odds against the prior. Two classes have one output, the
    #: second class's. More classes have one each.
    scores: np.ndarray
    #: Out of fold, in all.
    loss: float


class Folds(NamedTuple):
    y: np.ndarray
    #: Folds × rows: the weight that a fold learns from.
    training: np.ndarray
    #: The held-out cases: their folds, rows and weights.
    cases: tuple[np.ndarray, np.ndarray, np.ndarray]
    #: Per output, the prior's score.
    prior: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, binned: Binned) -> "Folds":
        total = binned.weights.sum()
        repeats = int(np.clip(_CASES // total, 1, _MOST_REPEATS))
        n_folds = FOLDS if total < _MANY_ROWS else _FEW_FOLDS
        held = np.vstack([binned.units.folds(y, n_folds, seed) for seed in range(repeats)])
        fold, row = held.nonzero()
        logs = np.log(np.bincount(y, binned.weights))
        return cls(
            y,
            ((1 - held) * binned.weights).astype(np.float32),
            (fold, row, held[fold, row] * binned.weights[row] / repeats),
            (logs[1:] - logs[0] if len(logs) == 2 else logs).astype(np.float32),
        )

    def zeros(self) -> np.ndarray:
        return np.zeros((len(self.training), len(self.prior), len(self.y)), dtype=np.float32)

    def hits(self, rows: np.ndarray | slice) -> np.ndarray:
        """Outputs × rows: whether the row is of the output's class."""
        return self.y[rows] == np.arange(len(self.prior))[:, None] + (len(self.prior) == 1)

    def held_out(self, scores: np.ndarray) -> np.ndarray:
        """Outputs × cases."""
        fold, row, _ = self.cases
        return np.ascontiguousarray(scores[fold, :, row].T)

    def loss(self, held_out: np.ndarray) -> tuple[float, np.ndarray]:
        """The log loss of the cases' scores, and its gradient by them."""
        _, row, weights = self.cases
        p, hits = self.probabilities(held_out.astype(float)), self.hits(row)
        own = np.where(hits, p, 1 - p)[0] if len(p) == 1 else (p * hits).sum(axis=0)
        return -float(np.sum(weights * np.log(own + 1e-300))), (p - hits) * weights

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Of the outputs' classes, from … × outputs × rows."""
        odds = np.exp((scores + self.prior[:, None]).clip(-30, 30))
        return odds / (1 + odds if len(self.prior) == 1 else odds.sum(axis=-2, keepdims=True))

    def tested(self, scores: np.ndarray) -> Fit:
        return Fit(scores, self.loss(self.held_out(scores))[0])

    def gains(self, loss: float, former: float) -> bool:
        return bool(loss < former - _PROGRESS * self.cases[2].sum())

    def best_along(self, path: Iterable[np.ndarray], patience: int) -> Fit:
        """Of ever closer fits, the best out of fold. It stops after so many that are no better."""
        best, waited = Fit(self.zeros(), np.inf), 0
        for fit in map(self.tested, path):
            waited = 0 if self.gains(fit.loss, best.loss) else waited + 1
            best = fit if fit.loss < best.loss else best
            if waited == patience:
                break
        return best
