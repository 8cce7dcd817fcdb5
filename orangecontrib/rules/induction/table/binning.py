"""Columns as small integer codes, and the rows that a term covers."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..runtime.jit import kernel
from ..runtime.workers import Workers
from .row_sets import RowSets
from .terms import Term, Terms
from .units import Units

NUMERIC_BINS = 32
CATEGORY_BINS = 4096
_QUANTILE_ROWS = 20_000
_KEPT_CELLS = 4_000_000


class Grid(NamedTuple):
    """What the search's kernels read. Each column's last bin holds its unknown values."""

    codes: np.ndarray  # columns × rows
    offsets: np.ndarray  # where each column's bins start among all bins
    categorical: np.ndarray
    #: Columns × 2: how many bins each of a column's two operators may take; see `scan`.
    reach: np.ndarray


class Binned(RowSets):
    """A table's features, binned once.

    `read(j)` gives column j as floats, with NaN for unknown; it is called again when exact
    values are needed, so no copy of the table is kept. A column in `fixed_cuts` has those only.
    """

    def __init__(
        self,
        read: Callable[[int], np.ndarray],
        categorical: Sequence[bool],
        weights: np.ndarray,
        workers: Workers,
        fixed_cuts: Mapping[int, Sequence[float]] | None = None,
        units: Units | None = None,
    ) -> None:
        super().__init__(weights)
        self.units = units or Units(np.ones(len(weights), dtype=np.int64))
        #: Raises if the fit was cancelled.
        self.check = workers.check
        self.check()
        self.n_columns, self.fixed_cuts = len(categorical), fixed_cuts or {}
        self.unit_weights = bool(np.all(self.weights == 1))
        self._read = read
        self._values: dict[int, np.ndarray] = {}
        self._seen: dict[int, frozenset[int]] = {}
        self.categorical = np.array(categorical, dtype=bool)
        self.codes = np.empty((self.n_columns, self.n_rows), dtype=np.uint16)
        self._sample = self._drawn(_QUANTILE_ROWS) if self.n_rows > _QUANTILE_ROWS else None
        columns, cells = range(self.n_columns), 10 * self.codes.size
        runs = [columns[run] for run in workers.runs(self.n_columns, cells, 500)]
        binned = workers.map(lambda run: list(map(self._bin_column, run)), runs, cells)
        #: Per column: the cuts between its bins, or the bin of each category (-1 if unseen).
        self.bins = list(chain.from_iterable(binned))
        self._index()

    def values(self, column: int) -> np.ndarray:
        """The column's raw values."""
        if column in self._values:
            return self._values[column]
        self.check()
        values = self._read(column)
        if (len(self._values) + 1) * self.n_rows <= _KEPT_CELLS:
            self._values[column] = values
        return values

    def _drawn(self, size: int) -> np.ndarray:
        """Rows drawn in proportion to weight, one from each equal stretch of the total."""
        marks = (np.arange(size) + np.random.default_rng(0).random(size)) / size
        if self.unit_weights:
            return (marks * self.n_rows).astype(np.intp).clip(max=self.n_rows - 1)
        cumulative = np.cumsum(self.weights)
        return np.searchsorted(cumulative, marks * cumulative[-1]).clip(max=self.n_rows - 1)

    def subset(self, rows: np.ndarray, observations: np.ndarray) -> "Binned":
        """So many observations of some of the rows, in the same bins."""
        part = copy.copy(self)
        RowSets.__init__(part, self.weights[rows] * observations / self.units.observations[rows])
        part.units = self.units.take(rows)._replace(observations=observations)
        part.bins, part.codes = list(self.bins), self.codes.take(rows, axis=1)
        part._read, part._values = lambda column: self.values(column)[rows], {}
        part._index()
        return part

    def add_cuts(self, column: int, cuts: Iterable[float]) -> None:
        self.bins[column] = np.union1d(self.bins[column], list(cuts))
        _code(self.values(column), self.bins[column], self.codes[column])
        self._index()

    def term(self, column: int, member: np.ndarray) -> Term:
        """The term that the marked bins of a column make."""
        if member[-1]:
            return Term(column, missing=True)
        bins = self.bins[column]
        if self.categorical[column]:
            return Term(column, categories=frozenset(np.flatnonzero(member[bins]).tolist()))
        count = np.count_nonzero(member)
        if member[0]:
            return Term(column, high=float(bins[count - 1]))
        return Term(column, low=float(bins[-count]))

    def seen(self, column: int) -> frozenset[int]:
        """The categories that some row has."""
        if column not in self._seen:
            self._seen[column] = frozenset(np.flatnonzero(self.bins[column] >= 0).tolist())
        return self._seen[column]

    def charge(self, path: Terms) -> float:
        """What the path's sets of categories cost in χ; see `set_charge`."""
        total = 0.0
        for term in path:
            if term.categories is not None:
                chosen = len(set(self.bins[term.column][list(term.categories)].tolist()))
                total += set_charge(self.n_bins[term.column], chosen)
        return total

    def _meets(self, step: Term) -> np.ndarray:
        codes, bins = self.codes[step.column], self.bins[step.column]
        unknown = int(self.n_bins[step.column])
        if step.missing:
            return codes == unknown
        if step.ramp:
            (start, end), values = step.ramp, self.values(step.column)
            return values > start if end > start else values < start
        if step.categories is not None:
            member = np.zeros(unknown + 1, dtype=bool)
            member[bins[list(step.categories)]] = True
            if np.count_nonzero(member[bins]) > len(step.categories):  # it parts the rare ones' bin
                return np.isin(self.values(step.column), list(step.categories))
            return member[codes]
        cut = step.high if step.low is None else step.low
        position = int(np.searchsorted(bins, cut))  # type: ignore[arg-type]
        if position < len(bins) and bins[position] == cut:
            return codes <= position if step.low is None else (codes > position) & (codes < unknown)
        values = self.values(step.column)
        return values <= cut if step.low is None else values > cut

    def _bin_column(self, column: int) -> np.ndarray:
        values = self._read(column)
        self.check()
        if self.categorical[column]:
            known = ~np.isnan(values)
            categories = values[known].astype(np.intp)
            bins = _category_bins(np.bincount(categories, self.weights[known], minlength=1))
            self.codes[column] = bins.max() + 1
            self.codes[column, known] = bins[categories]
            return bins
        weights = None if self.unit_weights else self.weights
        cuts = np.zeros(0)
        if self._sample is not None:
            cuts = _quantile_cuts(values[self._sample], None)
        # A sample can miss the rare values of a column that has few, and each deserves a bin.
        if column in self.fixed_cuts:
            cuts = np.unique(np.array(self.fixed_cuts[column], dtype=float))
        elif len(cuts) < NUMERIC_BINS - 1:
            cuts = _quantile_cuts(values, weights)
        _code(values, cuts, self.codes[column])
        return cuts

    def _index(self) -> None:
        #: Per column, the bins of its known values.
        self.n_bins = np.array(
            [b.max() + 1 if c else len(b) + 1 for b, c in zip(self.bins, self.categorical)]
        )
        offsets = np.append(0, np.cumsum(self.n_bins + 1)).astype(np.int64)
        reach = np.repeat(self.n_bins[:, None], 2, axis=1).astype(np.int64)
        self.grid = Grid(self.codes, offsets, self.categorical, reach)


@kernel
def set_charge(n_categories: int, chosen: int) -> float:
    """The χ that choosing some categories costs, beyond choosing one of a few.

    A column of many values offers far more sets than another column offers cuts. Uncharged,
    it would set the maxima of the shuffles, and no rule on any other column could reach them.
    """
    if n_categories <= NUMERIC_BINS and not 1 < chosen < n_categories - 1:
        return 0.0
    sets = math.lgamma(n_categories + 1.0) - math.lgamma(chosen + 1.0)
    sets -= math.lgamma(n_categories - chosen + 1.0)
    return max(2 * (sets - math.log(min(n_categories, NUMERIC_BINS))), 0.0)


def _quantile_cuts(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    known = ~np.isnan(values)
    if weights is None:
        distinct, mass = np.unique(values[known], return_counts=True)
    else:
        distinct, inverse = np.unique(values[known], return_inverse=True)
        mass = np.bincount(inverse, weights[known])
    if len(distinct) <= NUMERIC_BINS:
        return distinct[:-1]
    # A very common value, such as 0, would otherwise use up most of the quantiles.
    cumulative = np.cumsum(np.minimum(mass, mass.sum() / NUMERIC_BINS))
    quantiles = np.arange(1, NUMERIC_BINS) / NUMERIC_BINS * cumulative[-1]
    # It gets a bin of its own, since its rows are often of another kind than their neighbours.
    common = np.flatnonzero(mass > 2 * mass.sum() / NUMERIC_BINS)
    ends = np.concatenate([np.searchsorted(cumulative, quantiles), common - 1, common])
    return distinct[np.unique(ends.clip(0, len(distinct) - 2))]


def _category_bins(counts: np.ndarray) -> np.ndarray:
    """A bin for each category. Among many, those too rare to judge share one."""
    own = counts > 0
    if own.sum() > NUMERIC_BINS:
        least = np.sort(counts)[-CATEGORY_BINS] if len(counts) >= CATEGORY_BINS else 0
        own = counts > max(least, 1)
    return np.where(own, np.cumsum(own) - 1, np.where(counts > 0, own.sum(), -1))


@kernel
def _code(values: np.ndarray, cuts: np.ndarray, codes: np.ndarray) -> None:
    for row in range(len(values)):
        value = values[row]
        below = 0
        for index in range(len(cuts)):
            below += value > cuts[index]
        codes[row] = below if value == value else len(cuts) + 1
