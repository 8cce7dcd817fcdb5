"""95% intervals, by the infinitesimal jackknife.

Resampling changes the rows' weights. So a figure's derivatives by those weights tell how far it
varies over resamples, in one pass and with no random numbers.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, stdtrit

from ..samples import LEVEL, Shares


class Estimate(NamedTuple):
    """A figure and its 95% interval. What the rows cannot tell is NaN."""

    estimate: float
    low: float
    high: float


class Figure(NamedTuple):
    value: float
    #: Its derivative by each row's weight.
    influence: np.ndarray

    def less(self, other: "Figure") -> "Figure":
        return Figure(self.value - other.value, self.influence - other.influence)

    def over(self, other: "Figure") -> "Figure":
        divisor = other.value if other.value > 0 else np.nan
        ratio = self.value / divisor
        return Figure(ratio, (self.influence - ratio * other.influence) / divisor)


class Scale(NamedTuple):
    """One on which a figure is a mean, or else varies about equally to both sides."""

    forth: Callable
    back: Callable
    slope: Callable
    is_mean: bool = False


PLAIN = Scale(lambda x: x, lambda x: x, lambda x: 1.0)
MEAN = PLAIN._replace(is_mean=True)
POSITIVE = MEAN._replace(back=lambda x: x.clip(0))
ROOT = Scale(np.square, lambda x: np.sqrt(x.clip(0)), lambda x: 2 * x, is_mean=True)
SHARE = Scale(logit, expit, lambda x: 1 / (x * (1 - x)))
BELOW_ONE = Scale(lambda x: -np.log1p(-x), lambda x: -np.expm1(-x), lambda x: 1 / (1 - x))


class Units:
    """What a resample would draw whole: a row, a row with its copies, or a group.

    `numbers` is each row's unit, and `repeats` how many observations its weight stands for.
    `widening` is a factor on all standard errors.
    """

    def __init__(
        self, weights: np.ndarray, numbers: np.ndarray, repeats: np.ndarray, widening: float = 1
    ) -> None:
        self.weights, self._repeats, self._widening = weights, repeats, widening
        _, firsts, self._numbers = np.unique(numbers, return_index=True, return_inverse=True)
        self._counts = repeats[firsts].astype(float)

    def take(self, rows: np.ndarray) -> "Units":
        return Units(self.weights[rows], self._numbers[rows], self._repeats[rows], self._widening)

    def apart(self) -> "Units":
        """With each row as a unit."""
        return Units(self.weights, np.arange(len(self.weights)), self._repeats, self._widening)

    def count(self, marked: np.ndarray | None = None) -> float:
        """How many units there are, or how many have a marked row."""
        has_any = True if marked is None else np.bincount(self._numbers, marked) > 0
        return float(np.sum(self._counts * has_any))

    def interval(self, figure: Figure, scale: Scale = PLAIN) -> Estimate:
        value, (error, freedom, skew) = np.float64(figure.value), self._error(figure)
        if not error > 0:
            return Estimate(float(value), float(value + error), float(value + error))
        with np.errstate(all="ignore"):
            steps = stdtrit(freedom, 1 - LEVEL / 2) * np.array([1, -1])
            # Hall's correction: a sample that lacks its tail has a low mean and a low error too.
            if scale.is_mean and abs(skew) > 1e-6:
                steps = 3 * (np.cbrt(1 + skew * (steps - skew / 6)) - 1) / skew
            low, high = scale.back(scale.forth(value) - steps * error * scale.slope(value))
        return Estimate(float(value), float(low), float(high))

    def share(self, figure: Figure, size: float) -> Estimate:
        """Wilson's interval. `size` is that of the sample, for a share of none or all."""
        value = float(np.clip(figure.value, 0, 1))
        if 1e-12 < value < 1 - 1e-12 and (error := self._error(figure)[0]) != 0:
            size = value * (1 - value) / error**2
        return Estimate(value, *map(float, Shares(np.array(value), np.array(size)).interval))

    def _error(self, figure: Figure) -> tuple[float, float, float]:
        """The standard error, Satterthwaite's degrees of freedom, and the figure's skewness.

        The degrees are few where a few units give most of the error, such as rare events.
        """
        n = self.count()
        each = np.bincount(self._numbers, self.weights * figure.influence) / self._counts
        if n < 2 or not np.isfinite(largest := np.abs(each).max()):
            return np.nan, np.nan, np.nan
        if not largest:
            return 0.0, n - 1, 0.0
        squares = (each / largest) ** 2
        total, fourth = self._counts @ squares, self._counts @ squares**2
        freedom = 2 * total**2 / max(fourth - total**2 / n, 1e-300)
        skew = self._counts @ (squares * each / largest) / total**1.5
        return self._widening * largest * np.sqrt(total * n / (n - 1)), min(freedom, n - 1), skew
