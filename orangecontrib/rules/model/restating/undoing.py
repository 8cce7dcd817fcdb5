"""A condition on a preprocessed column as a test of the column that it was made from."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import Any

import numpy as np
from Orange.data import Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import IsDefined, ReplaceUnknowns
from Orange.preprocess.transformation import Indicator, Indicator1, Lookup, Normalizer

from ...rounding import roundest, roundest_near
from ..conditions import Condition, Interval, Missing, Ramp, ValueSet
from ..lineage import GUESS_VALUES, keeps_order, lineage

FAILED, MET, UNDECIDED = 0, 1, 2
#: More than the relative error that rescaling a number there and back can make.
RESCALING_ERROR = 1e-13


class Undone:
    """A condition, and the preprocessors' `steps` that lead to its column from `origin`.

    The origin is the first column on the way back that `is_origin`, or that cannot be undone.
    """

    def __init__(
        self, condition: Condition, is_origin: Callable[[Variable], bool] = lambda _: False
    ) -> None:
        self.condition = condition
        *made, self.origin = lineage(condition.variable, lambda v: is_origin(v) or not _can_undo(v))
        self.steps = [column.compute_value for column in reversed(made)]
        #: The first steps, whose results are still numbers in the origin's order.
        self._scales = list(takewhile(lambda step: not isinstance(step, _SORT), self.steps))
        self.sorter = next((step for step in self.steps if isinstance(step, _SORT)), None)

    def seen(self, values: Any) -> np.ndarray:
        """Values of the origin as the condition sees them. What is imputed by guess stays NaN."""
        values = np.array(values, dtype=float)
        for step in self.steps:
            if not isinstance(step, GUESS_VALUES):
                with np.errstate(invalid="ignore"):  # Lookup casts NaN
                    values = np.asarray(step.transform(values), dtype=float)
        return values

    def verdicts(self, values: Any) -> np.ndarray:
        """For each value of the origin: UNDECIDED, or a degree from FAILED to MET."""
        return verdicts(self.condition, self.seen(values))

    def meets(self, values: Any) -> np.ndarray:
        """Which values of the origin the condition's text names, seen in training or not."""
        return replace(self.condition, unseen=frozenset()).meets(self.seen(values))

    def on_known_values(self) -> Condition | None:
        """The condition on the origin that known values meet as far.

        None if it skips bins, or is graded over categories.
        """
        origin, condition = self.origin, self.condition
        if origin.is_continuous and self.sorter is None:
            return self._on_numbers()
        cells = np.arange(len(origin.values)) if origin.is_discrete else [-np.inf, *self.edges()]
        if not np.isin(self.verdicts(cells), (FAILED, MET, UNDECIDED)).all():
            return None
        met = np.flatnonzero(self.meets(cells))
        if isinstance(condition, Missing) or (not len(met) and self.meets([np.nan])[0]):
            return Missing(origin)
        if origin.is_discrete:
            return ValueSet(origin, frozenset(met.tolist()))
        if not len(met) or np.ptp(met) >= len(met):
            return None
        edges = [None, *self.edges(), None]
        return _shortest(Interval(origin, edges[met[0]], edges[met[-1] + 1], True, False))

    def edges(self) -> list[float]:
        """The numbers of the origin whose verdict may differ from that of the number before."""
        edges = list(getattr(self.sorter, "points", ()))
        if self.sorter is None and isinstance(self.condition, Interval):
            edges = [_after(cut) if is_below else cut for cut, is_below in self.condition.ends]
        return [self.unscaled(edge) for edge in edges]

    def unscaled(self, value: float) -> float:
        """The least number of the origin that rescaling takes to `value` or above."""
        return _unscaled(value, self._scales)

    def fills(self) -> list[float]:
        """The numbers of the origin that an unknown value may be taken for; NaN if for none."""
        for index, step in enumerate(self._scales):
            if isinstance(step, ReplaceUnknowns):
                fill = _unscaled(step.value, self._scales[:index])
                return [fill, _before(fill)]
        return [math.nan]

    @property
    def is_rescaled(self) -> bool:
        return any(isinstance(step, Normalizer) for step in self._scales)

    def _round_unscaled(self, value: float) -> float:
        low, high = self.unscaled(value), self.unscaled(_after(value))
        return roundest(low, high) if low < high else low

    def _on_numbers(self) -> Condition:
        condition = self.condition
        if self.is_rescaled and isinstance(condition, Ramp):
            return Ramp(self.origin, *map(self._round_unscaled, (condition.start, condition.end)))
        if not (self.is_rescaled and isinstance(condition, Interval)):
            return replace(condition, variable=self.origin)
        edges = iter(self.edges())
        low, high = (
            None if end is None else next(edges) for end in (condition.low, condition.high)
        )
        return _shortest(Interval(self.origin, low, high, True, False))


def rounded(condition: Condition, values: np.ndarray, reach: Callable[[float], float]) -> Condition:
    """With each cut moved by at most `reach(cut)`, and the sorted `values` left on their sides."""
    if isinstance(condition, Ramp):
        most = abs(condition.end - condition.start) / 100
        start, end = (
            roundest_near(cut, True, values[:0], min(reach(cut), most))[0]
            for cut in (condition.start, condition.end)
        )
        return replace(condition, start=start, end=end)
    if not isinstance(condition, Interval):
        return condition
    low, high = condition.low, condition.high
    if low is not None:
        low, below = roundest_near(low, not condition.low_closed, values, reach(low))
        condition = replace(condition, low=low, low_closed=not below)
    if high is not None:
        high, below = roundest_near(high, condition.high_closed, values, reach(high))
        condition = replace(condition, high=high, high_closed=below)
    return condition


def verdicts(condition: Condition, values: np.ndarray) -> np.ndarray:
    degree = condition.degree(values)  # an unknown value meets some conditions of Orange's CN2
    return np.where(degree > 0, degree, UNDECIDED * condition.undecided(values))


#: These sort numbers into categories.
_SORT = (Discretizer, IsDefined)


def _can_undo(variable: Variable) -> bool:
    step = variable.compute_value
    if isinstance(step, Indicator | Indicator1 | Lookup):
        return step.variable.is_discrete
    return keeps_order(step) or isinstance(step, _SORT)


def _unscaled(value: float, steps: list[Any]) -> float:
    value = float(value)
    for step in reversed(steps):
        if isinstance(step, Normalizer) and math.isfinite(value):
            # Dividing is off in the last digit, which would move a row that lies on the cut.
            guess = float(value / step.factor + step.offset)
            error = RESCALING_ERROR * (abs(guess) + abs(float(step.offset))) + 1e-300
            low, high = guess - error, guess + error
            while low < (middle := (low + high) / 2) < high:
                low, high = (low, middle) if step.transform(middle) >= value else (middle, high)
            value = high
    return value


def _shortest(interval: Interval) -> Interval:
    """Of one closed below and open above: `x < 3.0000000000000004` is `x ≤ 3`."""
    low, high = interval.low, interval.high
    if low is not None and len(repr(_before(low))) < len(repr(low)):
        interval = replace(interval, low=_before(low), low_closed=False)
    if high is not None and len(repr(_before(high))) < len(repr(high)):
        interval = replace(interval, high=_before(high), high_closed=True)
    return interval


def _before(value: float) -> float:
    return math.nextafter(value, -math.inf)


def _after(value: float) -> float:
    return math.nextafter(value, math.inf)
