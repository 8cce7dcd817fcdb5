"""Shares and means as measured on a sample: their intervals, and tests between two samples."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit, xlogy

#: Intervals hold the truth in 95% of samples, and 5% of samples raise any false alarm.
LEVEL = 0.05


class Shares(NamedTuple):
    """Measured on a sample: two arrays of one shape. A share of no observations is NaN."""

    value: np.ndarray
    #: How many independent observations of equal weight would measure it as well.
    size: np.ndarray

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's, which stays wide for a few rows that all agree."""
        z, p, n = ndtri(1 - LEVEL / 2), self.value, self.size
        centre, reach = n * p + z**2 / 2, z * np.sqrt(n * p * (1 - p) + z**2 / 4)
        return ((centre - reach) / (n + z**2)).clip(0), ((centre + reach) / (n + z**2)).clip(max=1)

    def chance_of_gap(self, other: "Shares") -> np.ndarray:
        """The probability of so wide a gap, either way, between two samples of one population.

        This is the G test of their 2 × 2 table, with half a row's correction for continuity.
        """
        sizes = np.array([self.size, other.size])
        hits = sizes * [self.value, other.value]
        with np.errstate(divide="ignore", invalid="ignore"):
            pooled = hits.sum(axis=0) / sizes.sum(axis=0)
            expected = np.array([sizes * pooled, sizes * (1 - pooled)])
            gaps = np.array([hits, sizes - hits]) - expected
            seen = (expected + gaps - gaps.clip(-0.5, 0.5)).clip(0)
            G = 2 * (xlogy(seen, seen) - xlogy(seen, expected)).sum(axis=(0, 1))
        return 2 * ndtr(-np.sqrt(G.clip(0)))


class Means(NamedTuple):
    """Like `Shares`, for a number."""

    value: np.ndarray
    size: np.ndarray
    #: Of one observation.
    variance: np.ndarray

    @classmethod
    def of(cls, value: np.ndarray, size: np.ndarray, variance: np.ndarray, usual: float) -> "Means":
        """Adds an observation of the `usual` variance, since a few rows may agree by chance."""
        size = np.where(size > 0, size, np.nan)
        # Means that differ by a rounding error have not moved.
        return cls(value, size, variance + usual / size + (1e-12 * value) ** 2)

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Student's."""
        reach = stdtrit(self.size, 1 - LEVEL / 2) * np.sqrt(self.variance / self.size)
        return self.value - reach, self.value + reach

    def chance_of_gap(self, other: "Means") -> np.ndarray:
        """A t test with the larger of Welch's and the pooled variance.

        With a skewed target, either alone raises false alarms where one sample is small.
        """
        welch = self.variance / self.size + other.variance / other.size
        pooled = self.variance / other.size + other.variance / self.size
        with np.errstate(divide="ignore", invalid="ignore"):
            t = np.abs(self.value - other.value) / np.sqrt(np.maximum(welch, pooled))
        return 2 * stdtr(np.minimum(self.size, other.size), -t)


def beyond_chance(probabilities: np.ndarray) -> np.ndarray:
    """Which tests pass by Holm's method, which allows for how many there are. NaN is no test."""
    ordered = np.sort(probabilities[~np.isnan(probabilities)])
    failed = ordered[ordered * np.arange(len(ordered), 0, -1) > LEVEL]
    return probabilities < failed.min(initial=1)
