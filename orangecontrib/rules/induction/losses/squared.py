"""The loss for a number: Σ weight · (label − score)² / 2."""

from typing import Any

import numpy as np

from .loss import Loss, Variance


class Squared(Loss):
    """`labels` is 1 × rows. With the noise's standard deviation as their unit, it is in nats."""

    variance, is_signed, stiffness = Variance(1.0, 0.0, 0.0), True, 4.0

    def __init__(self, labels: np.ndarray, weights: np.ndarray, rows: Any = None) -> None:
        super().__init__(labels, weights, rows)
        self.offset = float(np.sum(weights * labels**2)) / 2

    @property
    def prior(self) -> np.ndarray:
        return self.totals / self.weights.sum()

    def value(self, scores: np.ndarray, hits: np.ndarray, sizes: np.ndarray) -> float:
        return float(np.sum(scores * (sizes[:, None] * scores / 2 - hits)))

    def means(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def rise(self, means: np.ndarray, output: int, start: np.ndarray, step: float) -> np.ndarray:
        return step * (means[:, output] + start + step / 2)
