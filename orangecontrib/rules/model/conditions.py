"""The conditions of a rule, each a test of one column of raw values, and their merging."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from Orange.data import Variable

from .standalone import as_decimal
from .text import spell_column, spell_cut, spell_name


@dataclass(frozen=True)
class Condition:
    """A test of one column. What it has seen in training plays no part in its equality."""

    variable: Variable
    #: How far an undecided value meets it: its `frequency`, unless the model has fitted another.
    share: float = field(default=0.5, compare=False, kw_only=True)
    #: None stands for `share`.
    training_share: float | None = field(default=None, compare=False, kw_only=True)
    #: Categories that count as unknown, because no training row had them.
    unseen: frozenset[int] = field(default=frozenset(), compare=False, kw_only=True)

    @property
    def frequency(self) -> float:
        """Of the training rows with a known value, the share that meets the condition."""
        return self.share if self.training_share is None else self.training_share

    def meets(self, column: np.ndarray) -> np.ndarray:
        """Which values meet the condition for certain."""
        raise NotImplementedError

    def degree(self, column: np.ndarray) -> np.ndarray:
        """How far each known value meets the condition. Counts go by this."""
        return self.meets(column)

    def undecided(self, column: np.ndarray) -> np.ndarray:
        """Which values leave the condition open."""
        if self.variable.is_discrete:
            return ~self._among(column, range(len(self.variable.values)))
        return np.isnan(column)

    def firing(self, column: np.ndarray) -> np.ndarray:
        """How far each value meets the condition: its `degree`, or `share` if it is undecided."""
        met, undecided = self.degree(column), self.undecided(column)
        return np.where(undecided, self.share, met) if undecided.any() else met

    def fitted(self, column: np.ndarray, weights: np.ndarray, literal: bool = False) -> Self:
        """A copy that knows this training column. If `literal`, no category counts as unseen."""
        unseen: frozenset[int] = frozenset()
        if self.variable.is_discrete and not literal:
            seen = np.flatnonzero(np.bincount(column[~np.isnan(column)].astype(np.intp)))
            unseen = frozenset(range(len(self.variable.values))).difference(seen.tolist())
        fresh = replace(self, unseen=unseen)
        known = np.sum(weights * ~fresh.undecided(column))
        share = np.sum(weights * fresh.degree(column)) / known if known else 0.0
        return replace(fresh, share=float(share), training_share=float(share))

    def _among(self, column: np.ndarray, categories: Iterable[int]) -> np.ndarray:
        count = len(self.variable.values)
        table = np.zeros(count + 1, dtype=bool)
        table[[code for code in categories if code not in self.unseen]] = True
        return table[np.where((column >= 0) & (column < count), column, count).astype(np.intp)]


@dataclass(frozen=True)
class Interval(Condition):
    """A range of a numeric or date column. An end that is None is absent."""

    low: float | None = None
    high: float | None = None
    low_closed: bool = False
    high_closed: bool = True

    def __post_init__(self) -> None:
        # An absent end has one spelling, so that equal intervals compare equal.
        if self.low is None:
            object.__setattr__(self, "low_closed", False)
        if self.high is None:
            object.__setattr__(self, "high_closed", True)
        # A cut on a value of single precision is read as that value is.
        for name, end in ("low", self.low), ("high", self.high):
            if end is not None:
                object.__setattr__(self, name, as_decimal(float(end)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()

    @property
    def ends(self) -> list[tuple[float, bool]]:
        """Each cut, the low one first, and whether its own number goes with those below it."""
        both = (self.low, not self.low_closed), (self.high, self.high_closed)
        return [(cut, is_below) for cut, is_below in both if cut is not None]

    def meets(self, column: np.ndarray) -> np.ndarray:
        high = np.inf if self.high is None else self.high
        met = column <= high if self.high_closed else column < high
        if self.low is not None:
            met &= column >= self.low if self.low_closed else column > self.low
        return met

    def __str__(self) -> str:
        name = spell_column(self.variable)
        low, high = (
            None if end is None else spell_cut(self.variable, end) for end in (self.low, self.high)
        )
        below = "≤" if self.high_closed else "<"
        if low is None:
            return f"{name} is known" if high is None else f"{name} {below} {high}"
        if high is None:
            return f"{name} {'≥' if self.low_closed else '>'} {low}"
        if low == high and self.low_closed and self.high_closed:
            return f"{name} = {low}"
        return f"{low} {'≤' if self.low_closed else '<'} {name} {below} {high}"


@dataclass(frozen=True)
class Ramp(Condition):
    """A graded condition on a numeric or date column: 0 at `start`, 1 at `end`, a line between.

    It stays level beyond them, and falls if `end` is the lower. A value *meets* it from halfway on.
    """

    start: float
    end: float

    def degree(self, column: np.ndarray) -> np.ndarray:
        return np.minimum(np.fmax((column - self.start) / (self.end - self.start), 0), 1)

    def meets(self, column: np.ndarray) -> np.ndarray:
        return self.degree(column) >= 0.5

    def __str__(self) -> str:
        start, end = (spell_cut(self.variable, value) for value in (self.start, self.end))
        way = "rises" if self.end > self.start else "falls"
        return f"{spell_column(self.variable)} {way} from {start} to {end}"


@dataclass(frozen=True, eq=False)
class ValueSet(Condition):
    """Some of the values of a categorical column, by their indices. Compared by their names."""

    values: frozenset[int]

    def meets(self, column: np.ndarray) -> np.ndarray:
        return self._among(column, self.values)

    def _meaning(self) -> tuple[Variable, frozenset[str]]:
        names = self.variable.values
        return self.variable, frozenset(names[code] for code in self.values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ValueSet) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    def __str__(self) -> str:
        name = spell_name(self.variable.name)
        others = set(range(len(self.variable.values))) - self.values
        if not others and len(self.values) != 1:
            return f"{name} is known"
        negated = 0 < len(others) < len(self.values)
        listed = [
            spell_name(self.variable.values[code])
            for code in sorted(others if negated else self.values)
        ]
        if len(listed) == 1:
            return f"{name} {'≠' if negated else '='} {listed[0]}"
        return f"{name} {'not in' if negated else 'in'} {{{', '.join(listed)}}}"


@dataclass(frozen=True)
class Missing(Condition):
    """Met by an empty cell. An unseen category leaves it open, as it does any condition."""

    def meets(self, column: np.ndarray) -> np.ndarray:
        return np.isnan(column)

    def undecided(self, column: np.ndarray) -> np.ndarray:
        return super().undecided(column) & ~np.isnan(column)

    def __str__(self) -> str:
        return f"{spell_name(self.variable.name)} is missing"


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """One condition of a kind per column, in the order in which they first appear."""
    kept: dict[tuple[str, type], Condition] = {}
    for condition in conditions:
        key = condition.variable.name, type(condition)
        kept[key] = _both(kept[key], condition) if key in kept else condition
    return tuple(kept.values())


def is_impossible(condition: Condition) -> bool:
    """Whether no value at all meets the condition."""
    match condition:
        case ValueSet(values=values):
            return not values
        case Interval(low=low, high=high) if low is not None and high is not None:
            closed = condition.low_closed and condition.high_closed
            return low > high or (low == high and not closed)
    return False


def _both(first: Condition, second: Condition) -> Condition:
    if isinstance(first, ValueSet) and isinstance(second, ValueSet):
        return ValueSet(first.variable, first.values & second.values)
    if isinstance(first, Interval) and isinstance(second, Interval):
        lows = [(c.low, not c.low_closed) for c in (first, second) if c.low is not None]
        highs = [(c.high, c.high_closed) for c in (first, second) if c.high is not None]
        low, low_open = max(lows, default=(None, True))
        high, high_closed = min(highs, default=(None, True))
        return Interval(first.variable, low, high, not low_open, high_closed)
    return first
