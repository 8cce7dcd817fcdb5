"""The loss for a time to an event: Σ weight · (exposure · exp(score) − event · score).

With Breslow's cumulative baseline hazard as the exposure, its minimum is that of Cox's model.
"""

import numpy as np
from scipy.special import xlogy

from .loss import Loss, Variance


class Poisson(Loss):
    """`labels` is 1 × rows of events per exposure, and `weights` are the exposures."""

    variance, is_signed = Variance(0.0, 1.0, 0.0), True

    def __init__(self, labels: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> None:
        super().__init__(labels, weights, rows)
        self.offset = float(np.sum(xlogy(self.hits(0), labels[0]) - self.hits(0)))
        self.stiffness = 4 * float(self.totals[0] / rows.sum())

    @property
    def prior(self) -> np.ndarray:
        return np.log(self.totals / self.weights.sum())

    def value(self, scores: np.ndarray, hits: np.ndarray, sizes: np.ndarray) -> float:
        linear = np.sum(hits * scores)
        np.exp(scores.clip(max=300), out=scores)
        return float(np.sum(sizes * scores[:, 0]) - linear)

    def means(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores.clip(-30, 30))

    def rise(self, means: np.ndarray, output: int, start: np.ndarray, step: float) -> np.ndarray:
        return means[:, output] * np.exp(start) * np.expm1(step)
