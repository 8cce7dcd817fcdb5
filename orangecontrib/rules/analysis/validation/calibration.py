"""Observed against predicted, in about ten bins of rows with similar predictions."""

from typing import NamedTuple

import numpy as np

from .intervals import MEAN, Units
from .kinds import Predicted, Risks

MOST_BINS, _LEAST_ROWS = 10, 15


class Calibration(NamedTuple):
    """The arrays have an entry for each bin, from the lowest predictions up."""

    #: Means. For a time to an event, `observed` is Kaplan–Meier's risk.
    predicted: np.ndarray
    observed: np.ndarray
    #: The 95% interval of `observed`.
    low: np.ndarray
    high: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, tested: Predicted, units: Units, counts: np.ndarray) -> "Calibration":
        """`counts` is how many rows each row stands for."""
        tested, lines = tested.to_calibrate(), []
        bins = _bins(tested, int(np.clip(counts.sum() // _LEAST_ROWS, 2, MOST_BINS)))
        for rows in (np.flatnonzero(bins == number) for number in np.unique(bins)):
            part, own = tested.take(rows), units.take(rows)
            if isinstance(part, Risks):
                observed = own.share(part.observed(), own.count(np.any(part.sides(), axis=0)) or 1)
            else:
                observed = own.interval(part.observed(), MEAN)
            lines.append((part.expected().value, *observed, counts[rows].sum()))
        return cls(*np.array(lines).T)


def _bins(tested: Predicted, count: int) -> np.ndarray:
    """Of about equal weight. Equal predictions stay together, and a few each have their own."""
    # Two sums that are equal may differ by a rounding error.
    spread = np.ptp(tested.predictions) or 1
    places = np.round((tested.predictions - tested.predictions.min()) / spread, 10)
    distinct, ranks = np.unique(places, return_inverse=True)
    if len(distinct) <= count:
        return ranks
    sizes = np.bincount(ranks, tested.weights)
    return (count * (sizes.cumsum() - sizes / 2) / sizes.sum()).astype(np.intp)[ranks]
