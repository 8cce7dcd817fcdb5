"""The baseline hazard, and the links from a log hazard ratio to a risk."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np

from .follow_up import from_each_on
from .links import LOG, Identity, LogOdds, round_step

_MOST_STEPS, _MOST_GRID_STEPS = 2000, 200


def round_times(step: float, count: int) -> np.ndarray:
    """So many times from 0 on, without the last digits that multiplying gives."""
    return np.array([float(f"{step * index:.12g}") for index in range(count)])


def round_grid(last: float, most: int) -> np.ndarray:
    """Round times from 0 to at most `last`, in at most so many steps."""
    step = round_step(last or 1, most)
    times = round_times(step, int(last / step) + 2)
    return times[times <= last]


@dataclass(frozen=True, eq=False)
class Baseline:
    """The cumulative hazard of a row whose score is 0. It is known up to the last of the times."""

    times: np.ndarray
    hazards: np.ndarray
    #: Whether it runs straight from each time to the next. Otherwise it steps up at each.
    is_grid: bool = False

    @classmethod
    def of(cls, y: np.ndarray, weights: np.ndarray, scores: np.ndarray | float = 0.0) -> Self:
        """Breslow's estimate."""
        times, ranks = np.unique(y[:, 0], return_inverse=True)
        steps = np.bincount(ranks, weights * y[:, 1])
        hazards = np.cumsum(steps / from_each_on(ranks, weights * np.exp(scores)))
        kept = np.flatnonzero(steps)
        if len(kept) >= _MOST_STEPS:
            kept = kept[np.linspace(0, len(kept) - 1, _MOST_STEPS - 1).round().astype(int)]
        kept = np.union1d(kept, [len(times) - 1])
        return cls(times[kept], hazards[kept])

    @property
    def last(self) -> float:
        return float(self.times[-1])

    def at(self, times: Any) -> Any:
        if self.is_grid:
            return np.interp(times, self.times, self.hazards)
        return np.append(0.0, self.hazards)[np.searchsorted(self.times, times, "right")]

    def checked(self, time: Any) -> float:
        """A time that a user gave. Raises a ValueError unless the follow-up reaches it."""
        if isinstance(time, bool) or not isinstance(time, Real) or not float(time) >= 0:
            raise ValueError(f"The time must be a number, 0 or more, not {time!r}.")
        if float(time) > self.last:
            raise ValueError(
                f"The time {float(time):,.12g} is past the last follow-up, {self.last:,.12g}, so "
                "the data says nothing of the risk by then. Choose an earlier time."
            )
        return float(time)

    def on_grid(self) -> Self:
        """At round times only, so that it holds no row's own time."""
        if self.is_grid:
            return self
        times = round_grid(self.last, _MOST_GRID_STEPS)
        # Many events may come at the start, as after an operation.
        times = np.union1d(times, round_grid(times[:3][-1], 20))
        return type(self)(times, self.at(times), is_grid=True)


class LogHazard(Identity):
    unit = reading = "log hazard ratio"


LOG_HAZARD = LogHazard()


@dataclass(frozen=True)
class Risk(LogOdds):
    """The risk by some time is 1 − exp(−exp(`offset` + total)).

    Of two classes, no event and the event, the total is the second score less the first.
    """

    offset: float = 0.0

    unit, reading = "log hazard", "risk"
    steepest, relative = 1 / math.e, LOG
    #: `sign` is −1 for the first class, and 1 for the second.
    formula = (  # type: ignore[assignment]
        ("signed", "sign * score"),
        ("survival", "exp(0 - exp(sum(signed)))"),
        ("probability", "(1 + sign) / 2 - sign * survival"),
    )

    def inverse(self, scores: np.ndarray) -> np.ndarray:
        risks = self.value(scores[:, 1] - scores[:, 0])
        return np.column_stack([1 - risks, risks])

    def value(self, total: Any) -> Any:
        return -np.expm1(-np.exp(np.minimum(self.offset + total, 700)))

    def total(self, value: Any) -> Any:
        with np.errstate(divide="ignore"):
            return np.log(-np.log1p(-np.asarray(value))) - self.offset

    def ticks(self, low: float, high: float, fine: bool = False) -> list[tuple[float, str]]:
        percents = self._FINE_PERCENTS if fine else self._PERCENTS
        return [(float(self.total(percent / 100)), f"{percent:g}") for percent in percents]

    def landmarks(self) -> list[float]:
        return [float(self.total(LogOdds().value(odds))) for odds in super().landmarks()]

    def in_points(self, zero: float, factor: float) -> str:
        return f"1 − exp(−exp((total − {zero - factor * self.offset:.5g}) / {factor:.5g}))"


RISK = Risk()
