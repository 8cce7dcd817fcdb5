"""Yes-or-no tests of one column, which a reader can repeat with a filter, and their words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from Orange.data import Variable

from ...model import Interval
from ...model.contributions import in_words
from ...model.print_names import label_of, with_unit
from ...model.text import is_dated, spell_cut, spell_number
from ..words import shortened

_MOST_LISTED = 12
#: Whole numbers that span no more are likely codes, such as 0 and 1.
_CODES = 10


class Cut(NamedTuple):
    """Cuts sort by their place on the axis."""

    value: float
    #: Whether its own number goes with those below it.
    is_below: bool


Span = tuple[Cut, Cut]
START, END = Cut(-math.inf, False), Cut(math.inf, True)


@dataclass(frozen=True, eq=False)
class Column:
    """The code after a categorical column's last stands for the categories that are new."""

    variable: Variable
    values: np.ndarray

    @property
    def label(self) -> str:
        return shortened(label_of(self.variable))

    @cached_property
    def unknown(self) -> np.ndarray:
        return np.isnan(self.values)

    @cached_property
    def codes(self) -> np.ndarray:
        """An unknown value has the code after that of the new categories."""
        return np.where(self.unknown, len(self.variable.values) + 1, self.values).astype(np.intp)

    @cached_property
    def whole_range(self) -> tuple[float, float] | None:
        """The least and the greatest value, if all are whole numbers."""
        known = self.values[~self.unknown]
        if is_dated(self.variable) or not len(known) or np.any(known != np.rint(known)):
            return None
        return float(known.min()), float(known.max())


@dataclass(frozen=True)
class Clause:
    """This one is met by an unknown value, and the others never are."""

    column: Column

    def meets(self) -> np.ndarray:
        return self.column.unknown

    def words(self, in_full: bool = False) -> str:
        """What follows "is". Unless `in_full`, a long list is cut short."""
        return "missing"

    def bare_words(self) -> str:
        """For one of several bands of a column."""
        return self.words()


@dataclass(frozen=True)
class Categories(Clause):
    codes: frozenset[int]

    def meets(self) -> np.ndarray:
        table = np.zeros(len(self.column.variable.values) + 2, dtype=bool)
        table[list(self.codes)] = True
        return table[self.column.codes]

    def words(self, in_full: bool = False) -> str:
        values = self.column.variable.values
        is_negated = len(values) in self.codes
        names = [name for code, name in enumerate(values) if (code in self.codes) != is_negated]
        if not names:
            return "known" if is_negated else "none of its values"
        if not in_full:
            names = [*map(shortened, names)]
            if len(names) > _MOST_LISTED + 1:
                names[_MOST_LISTED:] = [f"one of {len(names) - _MOST_LISTED:,} others"]
        names = [name or '""' for name in names]
        if is_negated and len(names) == 2:
            return f"neither {in_words(names, 'nor')}"
        return "not " * is_negated + in_words(names, "or")


@dataclass(frozen=True)
class Numbers(Clause):
    #: In order, and apart from each other.
    spans: tuple[Span, ...]
    #: More cuts, which show how a graded condition goes on.
    bends: tuple[Cut, ...] = field(default=(), compare=False)

    @property
    def cuts(self) -> list[Cut]:
        return [cut for span in self.spans for cut in span if math.isfinite(cut.value)]

    def meets(self) -> np.ndarray:
        met = np.zeros(len(self.column.values), dtype=bool)
        for low, high in self.spans:
            start = None if low == START else low.value
            test = Interval(
                self.column.variable, start, high.value, not low.is_below, high.is_below
            )
            met |= test.meets(self.column.values)
        return met

    def opposite(self) -> "Numbers":
        edges = [START, *(cut for span in self.spans for cut in span), END]
        return Numbers(self.column, united(zip(edges[::2], edges[1::2])))

    def words(self, in_full: bool = False) -> str:
        if not self.cuts:
            return "known" if self.spans else "in an empty range"
        return with_unit(self.column.variable, in_words([*map(self._span_words, self.spans)], "or"))

    def bare_words(self) -> str:
        return self._span_words(self.spans[0]).removeprefix("from ")

    def _span_words(self, span: Span) -> str:
        if is_dated(self.column.variable):
            return _period(self.column.variable, span)
        low, high = _on_whole_numbers(span, whole := self.column.whole_range)
        first, last = (_number(cut.value, whole[1] if whole else 0) for cut in (low, high))
        if low == START:
            return f"{'at most' if high.is_below else 'under'} {last}"
        if high == END:
            return f"{'over' if low.is_below else 'at least'} {first}"
        if first == last:
            return first
        if whole and not low.is_below and high == (low.value + 1, True):
            return f"{first} or {last}"
        start = f"{'over' if low.is_below else 'from'} {first}"
        if not high.is_below:
            return f"{start} to under {last}"
        return f"{start} {'up to' if low.is_below else 'to'} {last}"


def united(spans: Iterable[Span]) -> tuple[Span, ...]:
    """The numbers that lie in any of them."""
    result: list[Span] = []
    for low, high in sorted(span for span in spans if span[0] < span[1]):
        if result and low <= result[-1][1]:
            result[-1] = result[-1][0], max(high, result[-1][1])
        else:
            result.append((low, high))
    return tuple(result)


def premise(clauses: Sequence[Clause], in_full: bool = False) -> str:
    """Such as "age is over 60 years and contract is monthly"."""
    parts = [f"{clause.column.label} is {clause.words(in_full)}" for clause in clauses]
    if any(word in part for part in parts for word in (" or ", " nor ", " and ", ", ")):
        return ", and ".join(parts)
    return in_words(parts)


def _on_whole_numbers(span: Span, whole_range: tuple[float, float] | None) -> Span:
    """The same rows, as people say it: over 1 up to 9 is 2 to 9, and of 0 and 1, over 0 is 1."""
    if whole_range is None:
        return span
    (low, high), (least, most) = span, whole_range
    first = float(np.floor(low.value) + 1 if low.is_below else np.ceil(low.value))
    last = float(np.floor(high.value) if high.is_below else np.ceil(high.value) - 1)
    if (most - least <= _CODES or last == 0) and max(first, least) == min(last, most):
        return Cut(max(first, least), False), Cut(min(last, most), True)
    is_open = low == START or high == END
    if first > last or (is_open and all(cut.value == np.rint(cut.value) for cut in span)):
        return span
    return Cut(first, False), Cut(last, True)


def _number(value: float, greatest: float) -> str:
    """A column of years has no commas."""
    is_large = max(abs(value), greatest) >= 1e4 and 1 <= abs(value) < 1e15
    return f"{value:,}".removesuffix(".0") if is_large else spell_number(value)


def _period(variable: Variable, span: Span) -> str:
    def end(cut: Cut, side: str, is_included: bool) -> str:
        moment = spell_cut(variable, cut.value)
        if ":" in moment:
            moment = moment.removesuffix(":00") if moment.count(":") == 2 else moment
        elif variable.have_time:  # or "after" would seem to leave out the whole day
            moment += " 00:00"
        return f"{'at or ' if ':' in moment else 'on or '}" * is_included + f"{side} {moment}"

    low, high = span
    if low.value == high.value:
        return end(low, "", False).strip()
    parts = [] if low == START else [end(low, "after", not low.is_below)]
    return " and ".join(parts if high == END else [*parts, end(high, "before", high.is_below)])
