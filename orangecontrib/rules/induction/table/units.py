"""What is independent among a table's rows: observations, or whole groups of them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

#: A column is taken for groups unasked only if it makes so many, and their rows agree in class by
#: so many standard errors, and some feature differs within them this much less than between them.
FEWEST_GROUPS, _STANDARD_ERRORS, _LIKENESS = 20, 4.0, 0.6


class Units(NamedTuple):
    """The arrays have an entry for each distinct row."""

    #: How many observations it stands for: a whole number.
    observations: np.ndarray
    #: Its group, numbered from 0 up. A group's rows stand together.
    groups: np.ndarray | None = None
    #: ρ: the correlation of the class between two observations of one group.
    correlation: float = 0.0

    def take(self, rows: np.ndarray) -> "Units":
        groups = None if self.groups is None else self.groups[rows]
        return Units(self.observations[rows], groups, self.correlation)

    def sample(self, size: int, seed: int) -> np.ndarray:
        """The row of each of so many observations. Groups come whole."""
        ends = self.observations.cumsum()
        if self.groups is not None:
            return np.searchsorted(ends, np.arange(size), side="right")
        marks = (np.arange(size) + np.random.default_rng(seed).random(size)) / size
        return np.searchsorted(ends, marks * ends[-1]).clip(max=len(ends) - 1)

    def shuffled(
        self, labels: np.ndarray, rows: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """The labels of a sample of `rows` in a random order, still correlated within groups."""
        labels = rng.permutation(labels)
        if self.groups is None:
            return labels
        # Two rows that both follow their group's first do so with probability ρ.
        first = np.searchsorted(self.groups[rows], self.groups[rows])
        follows = rng.random(len(rows)) < math.sqrt(self.correlation)
        return np.where(follows, rng.permutation(labels)[first], labels)

    def folds(self, y: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        """Folds × rows: the share of the row that each fold holds out. Classes are dealt evenly."""
        if self.groups is None:
            units = np.repeat(np.arange(len(y)), self.observations)
        else:
            _, units, place = np.unique(self.groups, return_index=True, return_inverse=True)
        dealt = np.random.default_rng(seed).permutation(units)
        dealt = dealt[np.argsort(y[dealt], kind="stable")]
        cells = np.arange(len(dealt)) % n_folds * len(y) + dealt
        held = np.bincount(cells, minlength=len(y) * n_folds).reshape(n_folds, -1)
        return held / self.observations if self.groups is None else 1.0 * held[:, units[place]]


class Agreement(NamedTuple):
    """How far the observations of a group agree in their outcome."""

    correlation: float
    #: Of observations that share a group.
    pairs: float

    @classmethod
    def of(cls, groups: np.ndarray, y: np.ndarray, counts: np.ndarray) -> "Agreement":
        """Each row stands for `counts` observations. `y` is class indices, or floats."""
        sizes = np.bincount(groups, counts)
        pairs = float(sizes @ (sizes - 1))
        # Over all pairs of a group, the product of their residuals.
        if y.dtype.kind == "f":
            residuals = y - np.average(y, weights=counts)
            squares = np.sum(counts * residuals**2)
            products = np.sum(np.bincount(groups, counts * residuals) ** 2) - squares
            variance = squares / counts.sum()
        else:  # those are one-hot less the prior
            prior = np.bincount(y, counts) / counts.sum()
            cells = np.unique(groups * len(prior) + y, return_inverse=True)[1]
            same = np.sum(np.bincount(cells, counts) ** 2) - counts.sum()
            products = same - 2 * np.sum(counts * prior[y] * (sizes[groups] - 1))
            products, variance = products + pairs * (prior @ prior), 1 - prior @ prior
        correlation = products / pairs / variance if pairs and variance else 0.0
        return cls(float(np.clip(correlation, 0, 1)), pairs / 2)


def are_groups(groups: np.ndarray, y: np.ndarray, columns: Iterable[np.ndarray]) -> bool:
    """Whether a column that nobody named ties rows together so that rules could memorise them.

    `groups` is its rank in each row. The groups must be many and small, and agree in class. They
    must also be more alike in some feature than neighbouring groups are, which a measurement
    such as an age or a price is not.
    """
    n_groups = int(groups.max()) + 1
    if n_groups < max(FEWEST_GROUPS, len(y) / n_groups) or n_groups == len(y):
        return False
    correlation, pairs = Agreement.of(groups, y, np.ones(len(y)))
    if correlation * math.sqrt(pairs) < _STANDARD_ERRORS:
        return False
    for column in columns:
        ranks = np.unique(column, return_inverse=True)[1]
        sizes = np.bincount(groups)
        means = np.bincount(groups, ranks) / sizes
        within = np.sum((ranks - means[groups]) ** 2) / (len(y) - n_groups)
        # The variance between two rows of neighbouring groups, less any trend along the groups.
        between = np.mean(np.diff(means, 2) ** 2) / 6 + within * (1 - np.mean(1 / sizes))
        if within < _LIKENESS * between:
            return True
    return False
