"""The loss for classes: −Σ weight · label · log p, where p is the softmax of the scores."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import xlogy

from ..runtime.jit import kernel
from .loss import Loss, Variance


class CrossEntropy(Loss):
    """`labels` is a class index per row, or probabilities. Every class must have some weight."""

    variance, redundant = Variance(0.0, 1.0, -1.0), 1

    def __init__(self, labels: np.ndarray, weights: np.ndarray, rows: Any = None) -> None:
        super().__init__(labels, weights, rows)
        if labels.ndim == 1:
            self.n_outputs = int(labels.max()) + 1
        else:
            self.least = -float(np.sum(weights * xlogy(labels, labels)))

    @cached_property
    def prior(self) -> np.ndarray:
        return np.log(self.totals)

    def value(self, scores: np.ndarray, hits: np.ndarray, sizes: np.ndarray) -> float:
        return _cross_entropy(scores, hits, sizes, self.implied)

    def means(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores.clip(-30, 30))
        return odds / (1 + odds if self.implied else odds.sum(axis=-2, keepdims=True))

    def rise(self, means: np.ndarray, output: int, start: np.ndarray, step: float) -> np.ndarray:
        is_other = 1.0 * (np.arange(self.n_outputs) != output)
        others = np.einsum("gk,k->g", means, is_other)  # 1 − own can round to 0
        own = means[:, output] * np.exp(start) + 1e-300
        return -np.log((others + own) / (others + own * math.exp(step)))

    def is_flawless(self, means: np.ndarray, hits: np.ndarray) -> bool:
        """The likeliest class is wrong a hundredth as often as the commonest one, or less."""
        total, right = self.totals.sum(), hits[np.arange(len(hits)), means.argmax(axis=1)].sum()
        return bool(total - right <= 0.01 * (total - self.totals.max()))

    def compact(self) -> Loss:
        return _SecondOfTwo(self.labels(1)[None], self.weights) if self.n_outputs == 2 else self

    def labels(self, output: int) -> np.ndarray:
        return self._labels[output] if self._labels.ndim == 2 else 1.0 * (self._labels == output)

    def grouped(self, group: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
        if self._labels.ndim == 2:
            return super().grouped(group, n_groups)
        cells = group * self.n_outputs + self._labels
        hits = np.bincount(cells, self.weights, n_groups * self.n_outputs).reshape(n_groups, -1)
        return hits, hits.sum(axis=1)


class _SecondOfTwo(CrossEntropy):
    """Logistic regression: the one score is the second class's log odds."""

    implied, redundant = 1, 0

    @cached_property
    def prior(self) -> np.ndarray:
        return np.log(self.totals) - np.log(self.weights.sum() - self.totals)

    def expanded(self, means: np.ndarray) -> np.ndarray:
        return np.vstack([1 - means, means])


def two_class_losses(log_odds: np.ndarray, hits: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The same loss for many models at once. `log_odds` is … × groups."""
    return np.logaddexp(0, log_odds) @ sizes - log_odds @ hits


@kernel
def _cross_entropy(scores: np.ndarray, hits: np.ndarray, sizes: np.ndarray, implied: int) -> float:
    n_groups, n_classes = scores.shape
    loss = 0.0
    for group in range(n_groups):
        top, total = 0.0 if implied else -math.inf, 0.0
        for k in range(n_classes):
            top = max(top, scores[group, k])
        if implied:
            loss += (sizes[group] - hits[group, 0]) * top
            total = math.exp(-top)
        for k in range(n_classes):
            loss -= hits[group, k] * (scores[group, k] - top)
            scores[group, k] = math.exp(scores[group, k] - top)
            total += scores[group, k]
        loss += sizes[group] * math.log(total)
        for k in range(n_classes):
            scores[group, k] /= total
    return loss
