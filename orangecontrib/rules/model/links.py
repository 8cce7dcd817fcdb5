"""Links: how a sum of weights becomes what people read, such as a probability."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.special import expit, exprel, log_softmax, logit


class Arithmetic:
    """What a formula may use besides + − * /. This class computes, on rows × outputs.

    An export puts a `Notation` in its place, which writes the same formula out as code.
    """

    def exp(self, values: Any) -> Any:
        return np.exp(values)

    def max(self, values: Any) -> Any:
        """Over the outputs, of values that have a name."""
        return values.max(axis=1, keepdims=True)

    def sum(self, values: Any) -> Any:
        """Over the outputs, of values that have a name."""
        return values.sum(axis=1, keepdims=True)

    def named(self, name: str, values: Any) -> Any:
        """The same values, which exported code computes as a step of this name."""
        return values

    def constant(self, name: str, values: np.ndarray) -> Any:
        """A number for each output, which is the same in all rows."""
        return values


class Link(ABC):
    """A model has a score for each output, such as a class. A *total* is one number on a ruler."""

    #: The unit of a score, and the name of what people read.
    unit: str
    reading: str

    @abstractmethod
    def formula(self, scores: Any, math: Arithmetic) -> Any:
        """From the outputs' scores, what people read for each. Predicting and exports use it."""

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        """The `formula` for rows × outputs of scores."""
        return self.formula(scores, Arithmetic())

    def slopes(self, scores: np.ndarray, usual: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Rows × outputs: factors that turn `scores − usual` into the change of one output's total.

        `own` marks that output in each row. By default, its total is its score.
        """
        return own.astype(float)

    @abstractmethod
    def value(self, total: Any) -> Any:
        """What people read for a total, or for an array of them."""

    @abstractmethod
    def total(self, value: Any) -> Any:
        """The inverse of `value`."""

    @abstractmethod
    def text(self, value: float) -> str:
        """A value as it is printed."""

    @abstractmethod
    def ticks(self) -> list[tuple[float, str]]:
        """Totals and their labels on a ruler, the most wanted first."""


class LogOdds(Link):
    """The probabilities are the softmax of the scores. A total is one class's log odds."""

    unit, reading = "log odds", "probability"
    _PERCENTS = (50, 10, 90, 1, 99, 30, 70, 0.1, 99.9, 5, 95, 20, 80, 40, 60, 2, 98, 0.01, 99.99)

    def formula(self, scores: Any, math: Arithmetic) -> Any:
        odds = math.named("odds", math.exp(scores - math.max(scores)))
        return odds / math.sum(odds)

    def slopes(self, scores: np.ndarray, usual: np.ndarray, own: np.ndarray) -> np.ndarray:
        """Log odds are not linear in the scores, but logarithmic means make the sum exact."""
        among_others = (log_softmax(np.where(own, -1e9, s), axis=1) for s in (scores, usual))
        rivals = logarithmic_mean(*among_others)
        return np.where(own, 1, -rivals / rivals.sum(axis=1, keepdims=True))

    def value(self, total: Any) -> Any:
        return expit(total)

    def total(self, value: Any) -> Any:
        return logit(value)

    def text(self, value: float) -> str:
        """It never rounds to certainty."""
        return "<0.1%" if value < 0.001 else ">99.9%" if value > 0.999 else f"{value:.1%}"

    def ticks(self) -> list[tuple[float, str]]:
        return [(logit(percent / 100), f"{percent:g}%") for percent in self._PERCENTS]


LOG_ODDS = LogOdds()


def logarithmic_mean(log_a: np.ndarray, log_b: np.ndarray) -> np.ndarray:
    """(a − b) / (log a − log b)."""
    return np.exp(np.maximum(log_a, log_b)) * exprel(-np.abs(log_a - log_b))
