"""The risks of a score card whose totals do not lie on a straight line."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from .links import LogOdds

_LEAST_CHANGE = 1e-6


@dataclass(frozen=True, eq=False)
class ByTotal(LogOdds):
    """The class `target` has `risks[n]` at n points, where the link's total is `start + step × n`.

    Between whole points, as for an average row, the log odds run straight. The other classes
    divide what is left.
    """

    target: int
    start: float
    step: float
    #: They never fall, and lie between 0 and 1.
    risks: np.ndarray

    unit = "score"

    @property
    def _knots(self) -> tuple[np.ndarray, np.ndarray]:
        return self.start + self.step * np.arange(len(self.risks)), logit(self.risks)

    def value(self, total: Any) -> Any:
        return expit(_through(total, *self._knots))

    def total(self, value: Any) -> Any:
        return _through(logit(value), *self._knots[::-1])

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        others = np.delete(scores, self.target, axis=1)
        lead = scores[:, self.target] - logsumexp(others, axis=1)
        # A whole total gets its risk to the last digit, so that a cut-off may stand on it.
        points = (lead - self.start) / self.step
        nearest = np.rint(points).clip(0, len(self.risks) - 1).astype(np.intp)
        risks = np.where(abs(points - nearest) < 1e-6, self.risks[nearest], self.value(lead))
        return np.insert(softmax(others, axis=1) * (1 - risks[:, None]), self.target, risks, axis=1)

    def slopes(self, scores: np.ndarray, usual: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Only the score of `target` moves, so the slope is that from the usual row to this one."""
        change = (scores - usual)[:, [self.target]]
        change = np.where(abs(change) < _LEAST_CHANGE, _LEAST_CHANGE, change)
        is_moved = np.arange(scores.shape[1]) == self.target
        after, before = (
            logit((self.inverse(s) * own).sum(axis=1, keepdims=True).clip(1e-300))
            for s in (usual + change * is_moved, usual)
        )
        return is_moved * (after - before) / change

    def ticks(self, low: float, high: float, fine: bool = False) -> list[tuple[float, str]]:
        straight = super().ticks(low, high, fine)
        return [(float(self.total(expit(odds))), label) for odds, label in straight]

    def seen_from(self, target: int) -> Self:
        """For the ruler of one of two classes."""
        if target == self.target:
            return self
        return replace(self, target=target, start=-self._knots[0][-1], risks=1 - self.risks[::-1])


def _through(x: Any, xs: np.ndarray, ys: np.ndarray) -> Any:
    """The broken line through these points. Beyond them its slope is 1."""
    return np.interp(x, xs, ys) + x - np.clip(x, xs[0], xs[-1])
