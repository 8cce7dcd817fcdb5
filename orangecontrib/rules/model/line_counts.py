"""The coverage and accuracy of each line of a rule text, quickly enough to follow typing."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from Orange.data import Table

from .matching.columns import Columns, dense_column
from .reading.lines import MAX_LINES, Line, RuleReader
from .rule import Rule
from .rule_model import row_weights

_CACHED_BITS = 2**29


class Counts(NamedTuple):
    """The rows that a rule covers, and those of them that are in its class."""

    covered: float
    right: float
    #: The share of all rows that are in its class.
    base_rate: float

    @property
    def accuracy(self) -> float:
        return self.right / self.covered if self.covered else float("nan")

    @property
    def lift(self) -> float:
        return self.accuracy / self.base_rate if self.base_rate else float("nan")


class TextCounts(NamedTuple):
    #: Each line, with its counts if it is a rule. A default rule counts the uncovered rows.
    lines: list[tuple[Line, Counts | None]]
    total: float
    #: The rows that no rule but a default rule covers.
    uncovered: float


class LineCounter:
    """Counts on the rows with a known class. A rule that it has seen costs next to nothing."""

    def __init__(self, data: Table) -> None:
        y = dense_column(data.Y, 0) if data.Y.ndim == 2 else data.Y
        self._weights = np.where(np.isnan(y), 0, row_weights(data))
        self._y = np.nan_to_num(y).astype(np.intp)
        self._n_classes = len(data.domain.class_var.values)
        in_class = self._distribution(np.ones(len(y), dtype=bool))
        self._base_rates = in_class / (in_class.sum() or np.nan)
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
        return TextCounts(lines, float(self._weights.sum()), float(left.sum()))

    def _cover(self, rule: Rule) -> tuple[np.ndarray, Counts]:
        met = rule.meets(self._columns)
        return np.packbits(met), self._counts(self._distribution(met), rule)

    def _counts(self, distribution: np.ndarray, rule: Rule) -> Counts:
        right, base_rate = distribution[rule.target], self._base_rates[rule.target]
        return Counts(float(distribution.sum()), float(right), float(base_rate))

    def _distribution(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self._y, self._weights * rows, self._n_classes)
