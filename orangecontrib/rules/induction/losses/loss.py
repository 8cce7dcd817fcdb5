"""The interface of a loss: a generalised linear model's, with its canonical link."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

#: The outputs' hits are kept if they have no more cells than this.
_KEPT_CELLS = 1_000_000


class Variance(NamedTuple):
    """A row's second derivative by a score, at the mean μ: constant + linear·μ + square·μ².

    By two different scores it is square·μ₁·μ₂.
    """

    constant: float
    linear: float
    square: float

    def at(self, mean: Any) -> Any:
        return self.constant + mean * (self.linear + self.square * mean)

    def skewness(self, mean: Any) -> Any:
        """The third derivative over the second."""
        return self.linear + 2 * self.square * mean

    def along(self, means: np.ndarray, change: np.ndarray) -> np.ndarray:
        """The second derivative along a change of all scores. Both are … × outputs × rows."""
        weighed = means * change
        curvature = self.linear * (weighed * change).sum(axis=-2)
        curvature += self.square * weighed.sum(axis=-2) ** 2
        return curvature + self.constant * (change**2).sum(axis=-2) if self.constant else curvature


class Loss(ABC):
    """Σ weight · (A(f) − label · f) + `offset` over the rows, for a convex function A.

    A row has a score f and a label for each *output*. Its *mean* is A′(f), the label that the model
    expects, and its *hits* are weight · label. `labels` is outputs × rows.
    """

    variance: Variance
    #: The part of the loss that no score changes, and the loss if each mean were its label.
    offset = least = 0.0
    #: How many further outputs are implied, with a score of 0. See `compact`.
    implied = 0
    #: A row's usual curvature, as a multiple of that for classes. Ridges are in proportion to it.
    stiffness = 1.0
    #: 1 if only the differences between scores matter, so that one intercept may be held fixed.
    redundant = 0
    #: Whether there is one output, which rules for the target 0 lower and those for 1 raise.
    #: Otherwise a rule's target is the output that it raises.
    is_signed = False

    def __init__(self, labels: np.ndarray, weights: np.ndarray, rows: Any = None) -> None:
        self.weights, self._labels, self.n_outputs = weights, labels, len(labels)
        #: How many rows each one counts as, where `weights` holds something else.
        self.rows = weights if rows is None else rows
        self._hits: dict[int, np.ndarray] = {}

    @property
    @abstractmethod
    def prior(self) -> np.ndarray:
        """The scores of the model without rules."""

    @abstractmethod
    def value(self, scores: np.ndarray, hits: np.ndarray, sizes: np.ndarray) -> float:
        """The loss of groups of rows, without the offset. `scores` is overwritten by the means.

        `scores` and `hits` are groups × outputs, and `sizes` holds each group's weight.
        """

    @abstractmethod
    def means(self, scores: np.ndarray) -> np.ndarray:
        """Of moderate scores, … × outputs × rows, in their own precision."""

    @abstractmethod
    def rise(self, means: np.ndarray, output: int, start: np.ndarray, step: float) -> np.ndarray:
        """Per group, how A grows by a `step` in one score, once that has moved by `start`."""

    def is_flawless(self, means: np.ndarray, hits: np.ndarray) -> bool:
        """Whether the groups' labels are predicted so well that they can hold no noise."""
        return False

    def aim(self, targets: Any) -> tuple[Any, Any]:
        """The output that rules for a target change, and the sign of that change."""
        return (0 * targets, 2 * targets - 1) if self.is_signed else (targets, 0 * targets + 1)

    def with_labels(self, labels: np.ndarray) -> "Loss":
        return type(self)(labels, self.weights, self.rows)

    def compact(self) -> "Loss":
        """The same loss with as few outputs as it needs."""
        return self

    def expanded(self, means: np.ndarray) -> np.ndarray:
        """Outputs × rows of a compact loss's means, with those that are implied."""
        return means

    def labels(self, output: int) -> np.ndarray:
        return self._labels[output]

    def hits(self, output: int) -> np.ndarray:
        if (hits := self._hits.get(output)) is None:
            hits = self.weights * self.labels(output)
            if self.n_outputs * len(hits) <= _KEPT_CELLS:
                self._hits[output] = hits
        return hits

    def grouped(self, group: np.ndarray, n_groups: int) -> tuple[np.ndarray, np.ndarray]:
        """The hits and the sizes of the groups, from each row's `group`."""
        hits = [np.bincount(group, self.hits(k), n_groups) for k in range(self.n_outputs)]
        return np.column_stack(hits), np.bincount(group, self.weights, n_groups)

    @cached_property
    def as_one_group(self) -> tuple[np.ndarray, np.ndarray]:
        return self.grouped(np.zeros(len(self.weights), dtype=np.intp), 1)

    @property
    def totals(self) -> np.ndarray:
        """Each output's hits."""
        return self.as_one_group[0][0]

    @cached_property
    def of_prior(self) -> float:
        return self.value(np.array([self.prior]), *self.as_one_group) + self.offset

    def derivatives(self, target: int, means: np.ndarray) -> np.ndarray:
        """Rows × (curvature, descent, skew, rows), by a rule's weight, at its output's means.

        Descent is minus the first derivative, and skew is the third.
        """
        result, (output, sign) = np.empty((len(means), 4)), self.aim(target)
        curvature, descent, skew, rows = result.T  # filled in place, since rows can be millions
        rows[:], descent[:] = self.rows, self.hits(output) - self.weights * means
        np.multiply(self.weights, self.variance.at(means), out=curvature)
        np.multiply(curvature, self.variance.skewness(means), out=skew)
        if sign < 0:
            result[:, 1:3] *= -1
        return result
