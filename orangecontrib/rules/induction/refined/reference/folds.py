"""Cross-validation for the reference: each member is fitted once per fold, all side by side."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...table.binning import Binned

FOLDS = 5

#: A small table is split several times, up to so many held-out rows, to even out their luck.
_CASES, _MOST_REPEATS = 1500, 4


class Folds(NamedTuple):
    """A member's `scores` are folds × outputs × rows, in log odds against the prior.

    Two classes have one output, the second class's. More classes have one each.
    """

    y: np.ndarray
    #: Folds × rows: the weight that a fold learns from, and the weight that it is tested on.
    training: np.ndarray
    held_out: np.ndarray
    #: Per output, the prior's score.
    prior: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray, binned: Binned) -> "Folds":
        repeats = int(np.clip(_CASES // binned.units.observations.sum(), 1, _MOST_REPEATS))
        held_out = np.vstack([binned.units.folds(y, FOLDS, seed) for seed in range(repeats)])
        held_out *= binned.weights
        logs = np.log(np.bincount(y, binned.weights))
        prior = logs[1:] - logs[0] if len(logs) == 2 else logs
        return cls(y, (binned.weights - held_out).clip(min=0), held_out / repeats, prior)

    def zeros(self) -> np.ndarray:
        return np.zeros((len(self.training), len(self.prior), len(self.y)))

    def tested(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The held-out cases: their scores (outputs × cases), classes and weights."""
        fold, row = self.held_out.nonzero()
        return scores[fold, :, row].T, self.y[row], self.held_out[fold, row]

    def loss(
        self, scores: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> tuple[float, np.ndarray]:
        """The log loss of scores (… × outputs × rows), and its gradient by them."""
        p = self.probabilities(scores)
        hits = y == np.arange(p.shape[-2])[:, None]
        loss = -np.sum(weights * np.log((p * hits).sum(axis=-2) + 1e-300))
        gradient = (p - hits)[..., -len(self.prior) :, :] * weights[..., None, :]
        return float(loss), gradient

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """… × classes × rows."""
        odds = np.exp((scores + self.prior[:, None]).clip(-300, 300))
        if len(self.prior) == 1:
            odds = np.concatenate([np.ones_like(odds), odds], axis=-2)
        return odds / odds.sum(axis=-2, keepdims=True)

    def best_along(self, path: Iterable[np.ndarray], patience: int) -> np.ndarray:
        """Of ever closer fits, the best out of fold. It stops after so many that are no better."""
        best, lowest, waited = self.zeros(), np.inf, 0
        for scores in path:
            loss = self.loss(*self.tested(scores))[0]
            # Where classes can be separated, the loss would go on creeping down.
            waited = 0 if loss < lowest - 1e-4 * self.held_out.sum() else waited + 1
            if loss < lowest:
                best, lowest = scores.copy(), loss
            if waited == patience:
                break
        return best
