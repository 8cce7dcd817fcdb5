"""Cross-validation for the reference: each member is fitted once per fold, all side by side."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...losses.loss import Loss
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

    #: Folds × outputs × rows, less the prior's.
    scores: np.ndarray
    #: Out of fold, in all.
    loss: float


class Folds:
    """`strata` are dealt evenly to the folds.

    Attributes
    ----------
    loss, labels, prior
        The compact loss, its labels as outputs × rows, and its prior as outputs × 1.
    training
        Folds × rows: the weight that a fold learns from.
    """

    def __init__(self, loss: Loss, strata: np.ndarray, binned: Binned) -> None:
        self.loss = loss = loss.compact()
        labels = np.array([loss.labels(output) for output in range(loss.n_outputs)])
        self.labels, self.prior = labels.astype(np.float32), loss.prior[:, None].astype(np.float32)
        self._total = binned.weights.sum()
        repeats = int(np.clip(_CASES // self._total, 1, _MOST_REPEATS))
        n_folds = FOLDS if self._total < _MANY_ROWS else _FEW_FOLDS
        held = np.vstack([binned.units.folds(strata, n_folds, seed) for seed in range(repeats)])
        self.training = ((1 - held) * loss.weights).astype(np.float32)
        # A case is a row that a fold holds out.
        self._cases = _, rows = held.nonzero()
        self._sizes = held[self._cases] * loss.weights[rows] / repeats
        self._hits = np.ascontiguousarray(labels.T[rows] * self._sizes[:, None])

    def zeros(self) -> np.ndarray:
        return np.zeros((len(self.training), *self.labels.shape), dtype=np.float32)

    def means(self, scores: np.ndarray) -> np.ndarray:
        return self.loss.means(scores + self.prior)

    def held_out(self, scores: np.ndarray) -> np.ndarray:
        """Cases × outputs."""
        fold, row = self._cases
        return scores[fold, :, row]

    def by_row(self, held_out: np.ndarray) -> np.ndarray:
        """From the cases' first scores, each row's mean one, with the prior's."""
        rows = self._cases[1]
        return np.bincount(rows, held_out) / np.bincount(rows) + self.prior[0]

    def loss_of(self, held_out: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss of the cases' scores, and its gradient by them."""
        means = np.add(held_out, self.prior.T, dtype=float, order="C")
        loss = self.loss.value(means, self._hits, self._sizes) + self.loss.offset
        return loss, means * self._sizes[:, None] - self._hits

    def tested(self, scores: np.ndarray) -> Fit:
        return Fit(scores, self.loss_of(self.held_out(scores))[0])

    def gains(self, loss: float, former: float) -> bool:
        return bool(loss < former - _PROGRESS * self._total)

    def best_along(self, path: Iterable[np.ndarray], patience: int) -> Fit:
        """Of ever closer fits, the best out of fold. It stops after so many that are no better."""
        best, waited = Fit(self.zeros(), np.inf), 0
        for fit in map(self.tested, path):
            waited = 0 if self.gains(fit.loss, best.loss) else waited + 1
            best = fit if fit.loss < best.loss else best
            if waited == patience:
                break
        return best
