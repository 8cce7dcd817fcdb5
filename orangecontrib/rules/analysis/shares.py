"""Shares that were measured on a sample: their intervals, and whether two of them differ."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, xlogy

#: Intervals hold the truth in 95% of samples, and 5% of samples raise any false alarm.
LEVEL = 0.05


class Shares(NamedTuple):
    """Two arrays of one shape. A share of no observations is NaN."""

    value: np.ndarray
    #: How many independent observations of equal weight would measure it as well.
    size: np.ndarray

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's, which stays wide for a few rows that all agree."""
        z, p, n = ndtri(1 - LEVEL / 2), self.value, self.size
        centre, reach = n * p + z**2 / 2, z * np.sqrt(n * p * (1 - p) + z**2 / 4)
        return ((centre - reach) / (n + z**2)).clip(0), ((centre + reach) / (n + z**2)).clip(max=1)


def chance_of_gap(first: Shares, second: Shares) -> np.ndarray:
    """The probability of so wide a gap, either way, between two samples of one population.

    This is the G test of their 2 × 2 table, with half a row's correction for continuity.
    """
    sizes = np.array([first.size, second.size])
    hits = sizes * [first.value, second.value]
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = hits.sum(axis=0) / sizes.sum(axis=0)
        expected = np.array([sizes * pooled, sizes * (1 - pooled)])
        gaps = np.array([hits, sizes - hits]) - expected
        seen = (expected + gaps - gaps.clip(-0.5, 0.5)).clip(0)
        G = 2 * (xlogy(seen, seen) - xlogy(seen, expected)).sum(axis=(0, 1))
    return 2 * ndtr(-np.sqrt(G.clip(0)))


def beyond_chance(probabilities: np.ndarray) -> np.ndarray:
    """Which tests pass by Holm's method, which allows for how many there are. NaN is no test."""
    ordered = np.sort(probabilities[~np.isnan(probabilities)])
    failed = ordered[ordered * np.arange(len(ordered), 0, -1) > LEVEL]
    return probabilities < failed.min(initial=1)
