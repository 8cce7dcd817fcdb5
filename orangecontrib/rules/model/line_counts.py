"""The coverage and accuracy of each line of a rule text, quickly enough to follow typing."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from Orange.data import Table

from .endpoints import with_event
from .matching.columns import Columns
from .outcomes import Survival, outcome_of
from .reading.lines import MAX_LINES, Line, RuleReader
from .rule import Rule
from .rule_model import row_weights
from .wild_values import wild_rows

_CACHED_BITS = 2**29


class _Figures(NamedTuple):
    covered: float
    right: float
    #: The share of all rows that are in its class.
    base_rate: float


class Counts(_Figures):
    """The rows that a rule covers, by degree, and those of them that are in its class.

    For a number, `right` is the sum of their targets, and `base_rate` the mean of all rows. For
    a time to an event, `mean` and `base_rate` are Kaplan–Meier risks by the outcome's horizon.
    """

    #: Only for a time to an event. It is no field, since scripts unpack the three.
    events: float | None = None

    @property
    def mean(self) -> float:
        return self.right / self.covered if self.covered else float("nan")

    @property
    def accuracy(self) -> float:
        return self.mean

    @property
    def lift(self) -> float:
        return self.mean / self.base_rate if self.base_rate else float("nan")


class TextCounts(NamedTuple):
    #: Each line, with its counts if it is a rule. A default rule counts the uncovered rows.
    lines: list[tuple[Line, Counts | None]]
    total: float
    #: The rows that no rule but a default rule covers, even in part.
    uncovered: float


class LineCounter:
    """Counts on the rows that learners use. A rule that it has seen costs next to nothing.

    `event` is the value that means the event, if the targets are a time and an event.
    """

    def __init__(self, data: Table, event: str | None = None) -> None:
        data = with_event(data, event)
        outcome = outcome_of(data.domain)
        Y = np.column_stack([data.get_column(variable) for variable in outcome.columns_read])
        y = Y if isinstance(outcome, Survival) else Y[:, 0]
        self._weights = np.where(np.isfinite(Y).all(axis=1), row_weights(data), 0)
        if data.domain.has_continuous_class and len(rows := np.flatnonzero(self._weights)):
            sizes = np.where(self._weights % 1, 1, self._weights)[rows]
            self._weights[rows[wild_rows(y[rows], sizes)]] = 0
        self._y = outcome.encode(y)
        #: With the tally of all rows, so that it can spell the counts.
        self.outcome = outcome_of(data.domain, outcome.tally(self._y, self._weights))
        self._columns = Columns(data.domain, data.X)
        self._reader = RuleReader(data.domain)
        size = min(2 * MAX_LINES, _CACHED_BITS // max(len(data), 1))
        self._covered = lru_cache(size)(self._cover)

    def count(self, text: str, check: Callable[[], object] = lambda: None) -> TextCounts:
        """`check` is called for each line, and may raise to cancel."""
        lines: list[tuple[Line, Counts | None]] = []
        union = np.packbits(np.zeros(len(self._y), dtype=bool))
        for line in self._reader.lines(text):
            check()
            counts = None
            if line.rule and line.rule.conditions:
                bits, counts = self._covered(line.rule)
                union |= bits
            lines.append((line, counts))
        left = self._distribution(np.unpackbits(~union, count=len(self._y)))
        for index, (line, _) in enumerate(lines):
            if line.rule and not line.rule.conditions:
                lines[index] = line, self._counts(left, line.rule)
        return TextCounts(lines, float(self._weights.sum()), self.outcome.size(left))

    def _cover(self, rule: Rule) -> tuple[np.ndarray, Counts]:
        degree = rule.degree(self._columns)
        return np.packbits(degree > 0), self._counts(self._distribution(degree), rule)

    def _counts(self, tally: np.ndarray, rule: Rule) -> Counts:
        outcome, output = self.outcome, rule.output
        base_rate = outcome.mean(outcome.counts, output)
        if isinstance(outcome, Survival):
            size = outcome.size(tally)
            counts = Counts(size, size * outcome.mean(tally, 0), base_rate)
            counts.events = outcome.events(tally)
            return counts
        return Counts(outcome.size(tally), outcome.total(tally, output), base_rate)

    def _distribution(self, rows: np.ndarray) -> np.ndarray:
        return self.outcome.tally(self._y, self._weights * rows)
