"""The graded conditions that a table offers: straight lines between round numbers."""

from collections.abc import Callable, Collection
from functools import cache

import numpy as np

from ...rounding import roundest
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from .binning import Binned
from .row_sets import ramped
from .terms import Term, Terms

#: A ramp's ends are taken from about so many numbers of its column.
_KNOTS = 11
#: So small a part of the rows may lie beyond the first or the last of those.
_TAIL = 0.005
_SAMPLE_ROWS = 20_000
#: By how many knots an edit may move an end.
_SHIFTS = (-3, -2, -1, 1, 2, 3)


class Ramps:
    """`rounded(column, low, high)` is the roundest number with low ≤ x < high.

    `ordered` columns are categories that count as numbers, and get no ramps.
    """

    def __init__(
        self,
        binned: Binned,
        rounded: Callable[[int, float, float], float] = lambda _, low, high: roundest(low, high),
        ordered: Collection[int] = (),
    ) -> None:
        self._binned, self._rounded = binned, rounded
        numeric = np.flatnonzero(~binned.categorical & (binned.n_bins > 2)).tolist()
        self._columns = [column for column in numeric if column not in ordered]
        self._knots, self._shapes = cache(self._find_knots), cache(self._find_shapes)

    def best(
        self, binned: Binned, derivatives: np.ndarray, count: int, within: Terms = ()
    ) -> list[Term]:
        """Of each column's best ramp for the `derivatives` of the rows `within`, the best few.

        `binned` is the table or a sample of it. A row counts by the mean of its bin.
        """
        found, rows = [], binned.rows(within)
        for column in self._columns:
            binned.check()
            ends, shapes = self._shapes(column)
            sums = np.zeros((binned.n_bins[column] + 1, 2))
            _add_by_bin(rows, binned.codes[column], derivatives, sums)
            curvature, descent = sums[: shapes.shape[1]].T.copy()
            centred = shapes - (shapes @ curvature / (curvature.sum() + 1e-300))[:, None]
            z = centred @ descent / np.sqrt(centred**2 @ curvature + 1e-3)
            if len(z):
                best = int(np.abs(z).round(9).argmax())
                ramp = ends[best] if z[best] > 0 else ends[best][::-1]
                found.append((-round(abs(z[best]), 9), column, ramp))
        return [Term(column, ramp=ramp) for _, column, ramp in sorted(found)[:count]]

    def near(self, step: Term) -> list[Term]:
        """For a cut, ramps around it. For a ramp, itself with one end moved, and cuts within it."""
        if step.column not in self._columns or step.missing:
            return []
        knots, column = self._knots(step.column), step.column
        if step.ramp:
            first, last = knots.searchsorted(sorted(step.ramp)).tolist()
            pairs = [pair for n in _SHIFTS for pair in ((first + n, last), (first, last + n))]
            rises, cuts = step.ramp[0] < step.ramp[1], self._binned.bins[column]
            middle = float(cuts[np.abs(cuts - sum(step.ramp) / 2).argmin()])
            steps = [Term(column, low=middle) if rises else Term(column, high=middle)]
        else:
            rises, steps = step.high is None, []
            at = int(knots.searchsorted(step.low if rises else step.high, "right"))  # type: ignore[call-overload]
            reaches = 1, 2, 4, len(knots)
            pairs = [(at - down, at - 1 + up) for down in reaches for up in reaches]
        places = np.clip(pairs, 0, len(knots) - 1).tolist()
        ends = dict.fromkeys((float(knots[i]), float(knots[j])) for i, j in places if i < j)
        return steps + [Term(column, ramp=pair if rises else pair[::-1]) for pair in ends]

    def _known(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """The finite values and the bins of some rows. The rows' order is random."""
        values, codes = self._binned.values(column), self._binned.codes[column]
        rows = np.flatnonzero(np.isfinite(values[:_SAMPLE_ROWS]))
        return values[rows], codes[rows]

    def _find_knots(self, column: int) -> np.ndarray:
        cuts, (values, _) = self._binned.bins[column], self._known(column)
        if column in self._binned.fixed_cuts or not len(values):
            return cuts
        if len(cuts) <= _KNOTS:
            return np.unique(values)
        low, high = np.quantile(values, [_TAIL, 1 - _TAIL], method="nearest")
        edges = np.unique([low, *cuts[np.isfinite(cuts)], high])
        middles = np.linspace(0, len(edges) - 1, _KNOTS).round().astype(int)
        lows, highs = (edges.take(middles + shift, mode="clip") for shift in (-1, 1))
        windows = zip(lows.tolist(), np.nextafter(highs, np.inf).tolist())
        return np.unique([self._rounded(column, *window) for window in windows])

    def _find_shapes(self, column: int) -> tuple[list[tuple[float, float]], np.ndarray]:
        """Each rising ramp's ends, and ramps × bins of its degree at the bin's mean."""
        knots, (values, codes) = self._knots(column), self._known(column)
        size = self._binned.n_bins[column]
        means = np.bincount(codes, values, size) / np.bincount(codes, minlength=size).clip(min=1)
        starts, ends = (knots[places] for places in np.triu_indices(len(knots), 1))
        shapes = ramped(means, starts[:, None], ends[:, None])  # type: ignore[arg-type]
        return list(zip(starts.tolist(), ends.tolist())), shapes


@kernel
def _add_by_bin(
    rows: np.ndarray, codes: np.ndarray, derivatives: np.ndarray, sums: np.ndarray
) -> None:
    """The first two derivatives of a bit set's rows."""
    for index in range(len(rows)):
        word = rows[index]
        while word:
            row = np.uint64(64 * index) + lowest_bit(word)
            word &= word - ONE
            sums[codes[row], 0] += derivatives[row, 0]
            sums[codes[row], 1] += derivatives[row, 1]
