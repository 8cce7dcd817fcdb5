"""Exact cuts, so that bins cost no precision, and round numbers to print them with."""

import math
from decimal import Decimal

import numpy as np

from ...rounding import roundest
from ..runtime import bits
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from .binning import Binned
from .terms import Term, Terms

#: Cuts whose log-likelihoods differ by less are as good as each other, and the roundest wins.
TIE = 0.5
#: The log-likelihood that moving a cut must gain. Less would chase noise.
_CLEAR_GAIN = 2.0


def neighbours(values: np.ndarray, cut: float) -> tuple[float, float]:
    """The observed values on either side of a cut."""
    return _neighbours(np.require(values, float, ["C", "W"]), float(cut))


def is_cut(step: Term) -> bool:
    return step.low is not None or step.high is not None


def best_cut(binned: Binned, path: Terms, index: int, gain: np.ndarray) -> tuple[Term, float]:
    """The step at `index` with its best cut given the other steps, and what moving it gains.

    `gain` is what covering each row adds to the log-likelihood.
    """
    binned.check()
    step = path[index]
    column, rising = step.column, step.low is None
    others, codes = binned.rows(path[:index] + path[index + 1 :]), binned.codes[column]
    # The total gain of the other steps' rows below each border between bins.
    sums = np.zeros(binned.n_bins[column] + 1)
    present = sum_by_bin(others, binned.rows([step]), codes, gain, sums)
    by_bin = np.append(0, sums[:-1].cumsum())
    # Covering the rows above a cut is, but for a constant, not covering those below it.
    sign = 1 if rising else -1
    by_bin, present = sign * by_bin, present if rising else present - by_bin[-1]

    border = int(by_bin.argmax())
    first = max(border - 1, 0)
    near = _rows_in_bins(binned, column, first, border, others)
    near_values = binned.values(column).take(near)
    order = near_values.argsort()
    values, totals = near_values[order], by_bin[first] + sign * gain[near[order]].cumsum()
    ends = np.flatnonzero(values[:-1] < values[1:])
    if not len(ends):
        return step, 0.0
    totals = totals[ends]
    best = int(totals.argmax())
    worse = np.flatnonzero(totals < totals[best] - TIE)
    place = np.searchsorted(worse, best)
    start = worse[place - 1] + 1 if place else 0
    stop = worse[place] - 1 if place < len(worse) else len(ends) - 1
    cut = roundest(float(values[ends[start]]), float(values[ends[stop] + 1]))
    reached = totals[np.searchsorted(values[ends], cut, side="right") - 1]
    return Term(column, high=cut) if rising else Term(column, low=cut), float(reached - present)


def rounder_cut(
    binned: Binned, path: Terms, index: int, gain: np.ndarray, tolerance: float
) -> Term:
    """The step at `index` with the roundest cut nearby that the data cannot tell from its own."""
    step = path[index]
    rising = step.low is None
    cut: float = step.high if rising else step.low  # type: ignore[assignment]
    if not math.isfinite(cut):
        return step
    # No further than the next bin, or a cut would drift to where the rule has no rows to object.
    place = int(np.searchsorted(binned.bins[step.column], cut))
    near = _rows_in_bins(binned, step.column, max(place - 1, 0), place + 1, binned.everything)
    if not len(near):  # a sample can miss these bins
        return step
    values = binned.values(step.column).take(near)
    gains = gain.take(near) * binned.mask(path[:index] + path[index + 1 :]).take(near)
    gains *= 1 if rising else -1
    lowest, highest, least = values.min(), values.max(), gains[values <= cut].sum() - tolerance
    exact = Decimal(repr(cut))
    for exponent in range(exact.adjusted(), int(exact.normalize().as_tuple().exponent), -1):
        other = float(exact.scaleb(-exponent).to_integral_value().scaleb(exponent))
        if lowest <= other < highest and gains[values <= other].sum() >= least:
            return Term(step.column, high=other) if rising else Term(step.column, low=other)
    return step


def sharpened(binned: Binned, path: Terms, gain: np.ndarray) -> Terms:
    """The path with each cut moved wherever that gains clearly."""
    for index in range(len(path)):
        if _may_move(binned, path[index]):
            step, gained = best_cut(binned, path, index, gain)
            if gained >= _CLEAR_GAIN:
                path = (*path[:index], step, *path[index + 1 :])
    return path


def rounded(binned: Binned, path: Terms, gain: np.ndarray, tolerance: float) -> Terms:
    """The path with each cut as round as it can be for a loss of `tolerance`."""
    for index in range(len(path)):
        binned.check()
        if _may_move(binned, path[index]):
            step = rounder_cut(binned, path, index, gain, tolerance)
            path = (*path[:index], step, *path[index + 1 :])
    return path


def _may_move(binned: Binned, step: Term) -> bool:
    return is_cut(step) and step.column not in binned.fixed_cuts


def _rows_in_bins(
    binned: Binned, column: int, first: int, last: int, among: np.ndarray
) -> np.ndarray:
    codes, last = binned.codes[column], min(last, int(binned.n_bins[column]) - 1)
    return np.flatnonzero((codes >= first) & (codes <= last) & bits.unpack(among, binned.n_rows))


@kernel
def _neighbours(values: np.ndarray, cut: float) -> tuple[float, float]:
    below, above = -math.inf, math.inf
    for value in values:
        if (value > below) & (value <= cut):
            below = value
        if (value < above) & (value > cut):
            above = value
    return below, above


@kernel
def sum_by_bin(
    rows: np.ndarray, part: np.ndarray, codes: np.ndarray, gain: np.ndarray, sums: np.ndarray
) -> float:
    """Add the gain of each of `rows` to its bin. Returns the total of those also in `part`."""
    total = 0.0
    for index in range(len(rows)):
        word = rows[index]
        while word:
            bit = lowest_bit(word)
            word &= word - ONE
            row = np.uint64(64 * index) + bit
            sums[codes[row]] += gain[row]
            total += gain[row] * ((part[index] >> bit) & ONE)
    return total
