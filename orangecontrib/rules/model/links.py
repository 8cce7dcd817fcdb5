"""Links: how a sum of weights becomes what people read, such as a probability."""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.special import expit, exprel, log_softmax, logit, logsumexp, softmax

#: Named steps from `score` to the answer, which is the last. Each is an expression with + - * /
#: and `exp`, for one output. `max(name)` and `sum(name)` go over all outputs.
Formula = tuple[tuple[str, str], ...]


class Link(ABC):
    """A model has a score for each output, such as a class. A *total* is one number on a ruler."""

    #: The unit of a score, and the name of what people read.
    unit: str
    reading: str
    #: What follows the number of a tick.
    symbol = ""
    #: A ruler shows the totals within ± this, and others only where a case lies further out.
    reach = math.inf
    #: The largest slope of `value`. It bounds what rounding to whole points can do.
    steepest = math.inf
    #: With several outputs, what each one's score stands for, before they are compared.
    relative: "Link"
    #: The `inverse` for exports, which write it out as SQL, Python and cells.
    formula: Formula

    @abstractmethod
    def inverse(self, scores: np.ndarray) -> np.ndarray:
        """From rows × outputs of scores, what people read for each."""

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
    def ticks(self, low: float, high: float, fine: bool = False) -> list[tuple[float, str]]:
        """Totals and their labels for a ruler, the most wanted first.

        Paper takes `fine` ones, whose labels may be empty.
        """

    @abstractmethod
    def landmarks(self) -> list[float]:
        """The totals that a card's lookup table lists."""

    def in_points(self, zero: float, factor: float) -> str:
        """For a card, the formula of `value`, where a total in points is zero + factor × total."""
        raise NotImplementedError


class Log(Link):
    """What people read is the exponential of the score."""

    unit, reading = "log weight", "weight"
    formula = (("weight", "exp(score)"),)

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores)

    def value(self, total: Any) -> Any:
        return np.exp(total)

    def total(self, value: Any) -> Any:
        return np.log(value)

    def text(self, value: float) -> str:
        return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"

    def ticks(self, low: float, high: float, fine: bool = False) -> list[tuple[float, str]]:
        powers = range(math.floor(low / math.log(10)), math.ceil(high / math.log(10)))
        values = [m * 10.0**power for m in (1, 2, 5, 3, 7, 1.5, 4, 6, 8, 9) for power in powers]
        return [(math.log(value), self.text(value)) for value in values]

    def landmarks(self) -> list[float]:
        return [math.log(p / 100) for p in (100, 90, 80, 70, 60, 50, 40, 30, 20, 15, 10, 5, 2, 1)]


LOG = Log()


class Identity(Link):
    """What people read is the score itself, in the target's unit."""

    unit, reading, steepest = "", "prediction", 1.0
    formula = (("prediction", "score"),)

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        return scores

    def value(self, total: Any) -> Any:
        return total

    def total(self, value: Any) -> Any:
        return value

    def text(self, value: float) -> str:
        return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"

    def ticks(self, low: float, high: float, fine: bool = False) -> list[tuple[float, str]]:
        step = round_step(high - low, 12)
        parts = (4 if f"{step:e}".startswith("2") else 5) if fine else 1
        counts = range(math.ceil(parts * low / step), math.floor(parts * high / step) + 1)
        decimals = max(-math.floor(math.log10(step)), 0)
        return [
            (
                total := n * step / parts,
                "" if n % parts else f"{total:z,.{decimals}f}".replace("-", "−"),
            )
            for n in sorted(counts, key=lambda n: n % (2 * parts))
        ]

    def landmarks(self) -> list[float]:
        return []


IDENTITY = Identity()


class LogOdds(Link):
    """The probabilities are the softmax of the scores. A total is one class's log odds."""

    unit, reading, symbol = "log odds", "probability", "%"
    reach, steepest, relative = 7.0, 0.25, LOG
    formula = ("odds", "exp(score - max(score))"), ("probability", "odds / sum(odds)")
    _PERCENTS = (50, 10, 90, 1, 99, 30, 70, 0.1, 99.9, 5, 95, 20, 80, 40, 60, 2, 98, 0.01, 99.99)
    _FINE_PERCENTS = (
        *(50, 10, 90, 30, 70, 1, 99, 5, 95, 20, 80, 40, 60, 0.1, 99.9, 2, 98, 0.5, 99.5),
        *(*range(1, 10), *range(10, 90, 5), *range(90, 100)),
    )

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores, axis=1)

    def normalized(self, scores: np.ndarray) -> np.ndarray:
        """One row's scores, shifted so that they are log probabilities."""
        return scores - logsumexp(scores)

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

    def ticks(self, low: float, high: float, fine: bool = False) -> list[tuple[float, str]]:
        percents = self._FINE_PERCENTS if fine else self._PERCENTS
        return [(logit(percent / 100), f"{percent:g}") for percent in percents]

    def landmarks(self) -> list[float]:
        return [logit(percent / 100) for percent in (1, 2, 5, *range(10, 100, 10), 95, 98, 99)]

    def in_points(self, zero: float, factor: float) -> str:
        return f"1 / (1 + exp(({zero:.5g} − total) / {factor:.5g}))"


LOG_ODDS = LogOdds()


def round_step(length: float, most: float, whole: bool = False) -> float:
    """A round number that goes into `length` about `most` times or fewer."""
    rough = length / max(most, 2)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= rough)
    return max(step, 1) if whole else step


def logarithmic_mean(log_a: np.ndarray, log_b: np.ndarray) -> np.ndarray:
    """(a − b) / (log a − log b)."""
    return np.exp(np.maximum(log_a, log_b)) * exprel(-np.abs(log_a - log_b))
