"""Links: how a sum of weights becomes what people read, such as a probability."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.special import expit, logit, softmax


class Link(ABC):
    """A model has a score for each output, such as a class. A *total* is one number on a ruler."""

    #: The unit of a score, and the name of what people read.
    unit: str
    reading: str

    @abstractmethod
    def inverse(self, scores: np.ndarray) -> np.ndarray:
        """From rows × outputs of scores, what people read for each."""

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

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores, axis=1)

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
