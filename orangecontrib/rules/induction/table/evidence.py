"""How much evidence each row is, which is not how much it weighs.

Balancing weights and copied rows make a table look larger than it is, and noise would pass for
rules. So induction sees each distinct row once, with its evidence in the place of its weight.
The rows come in an order that their contents give, so the table's own order reaches nothing.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

#: Identical rows are copies if chance explains less than this share of them.
_EXPLAINED = 0.1
#: Counts are spelled out as rows for that test, up to so many or the table's own size.
_TESTED_ROWS = 200_000
#: So many distinct rows do not share a factor by chance.
_MANY_ROWS = 20
_RANKED_ROWS = 30_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Evidence(NamedTuple):
    """A table's distinct rows. Each array but `group` has an entry for each of them."""

    #: Where the row stands in the table.
    rows: np.ndarray
    #: Per row of the table, the index of its distinct row.
    group: np.ndarray
    #: How many independent observations it stands for: a whole number.
    observations: np.ndarray
    #: Those, each by its importance within its class. A class's add up to its effective size.
    weights: np.ndarray
    #: Whether identical rows may be copies of one observation.
    has_copies: bool

    def folds(self, y: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
        """Folds × distinct rows: the evidence that each fold holds out. `y` is their classes."""
        dealt = np.repeat(np.arange(len(y)), self.observations)
        dealt = np.random.default_rng(seed).permutation(dealt)
        dealt = dealt[np.argsort(y[dealt], kind="stable")]
        cells = np.arange(len(dealt)) % n_folds * len(y) + dealt
        held = np.bincount(cells, minlength=len(y) * n_folds).reshape(n_folds, -1)
        return held * (self.weights / self.observations)


def are_counts(y: np.ndarray, weights: np.ndarray) -> bool:
    """Whether the weights count rows: they are whole, and the class alone does not give them."""
    of_class = np.zeros(y.max() + 1)
    of_class[y] = weights
    return bool(np.all(weights == np.round(weights)) and np.any(weights != of_class[y]))


def weigh_evidence(
    read: Callable[[int], np.ndarray], n_columns: int, y: np.ndarray, weights: np.ndarray
) -> Evidence:
    """`read(j)` gives column j as floats. `y` holds class indices, and weights are above 0."""
    keys = _keys(map(read, range(n_columns)), len(y))
    _, rows, group = np.unique(_keys([y], len(y), keys), return_index=True, return_inverse=True)
    counts = weights if are_counts(y, weights) else np.ones(len(y))
    observations: np.ndarray = np.bincount(group, counts)
    importance = weights / counts
    times = _multiples(observations, y[rows], keys[rows])
    counts, observations = counts / times[y], observations / times[y[rows]]
    has_copies = bool(observations.max() > 1) and _are_copies(
        (read(j)[rows] for j in range(n_columns)), keys[rows], observations
    )
    if has_copies:
        # A copy adds nothing, but a weight that someone gave still says how much its row matters.
        observations = np.ones(len(rows))
        counts = np.ones(len(y)) / np.bincount(group)[group]
        importance = np.bincount(group, weights * counts)[group]
    # Within its class, so that weights which only balance the classes all become 1.
    largest = np.zeros(y.max() + 1)
    np.maximum.at(largest, y, importance)
    importance = importance / largest[y]
    sums, squares = (np.bincount(y, counts * importance**power) for power in (1, 2))
    evidence = np.bincount(group, counts * importance) * (sums[y[rows]] / squares[y[rows]])
    # Sums in another order differ in their last digits, which could break a tie.
    evidence = np.where(observations > 1e6, evidence, evidence.astype(np.float32))
    rows, group = rows.astype(np.int32), group.astype(np.int32)
    return Evidence(
        rows,
        group,
        observations.astype(np.int64),
        evidence.clip(1e-30),
        has_copies or bool(times.max() > 1),
    )


def _multiples(counts: np.ndarray, y: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Per class, how many times over all its rows stand. The arguments are per distinct row.

    Chance does not give many rows counts with a common factor. A designed experiment does, but
    without noise, or on few rows, it is given the benefit of the doubt.
    """
    times, whole = np.ones(y.max() + 1), counts.astype(np.int64)
    if whole.max() > 1 and len(y) >= (_MANY_ROWS if _repeats(keys) else 5 * _MANY_ROWS):
        times[:] = np.gcd.reduce(whole)
        for target in np.flatnonzero(np.bincount(y) >= _MANY_ROWS):
            times[target] = np.gcd.reduce(whole[y == target])
    return times


def _are_copies(columns: Iterable[np.ndarray], keys: np.ndarray, counts: np.ndarray) -> bool:
    """Whether far more rows coincide than chance explains. The arguments are per distinct row.

    Chance shows in the rows that coincide once each column is shuffled by itself, and in those
    that differ only in their class, which no copy does.
    """
    size = int(min(counts.sum(), max(_TESTED_ROWS, 2 * len(counts))))
    marks = (np.arange(size) + 0.5) * (counts.sum() / size)
    rng = np.random.default_rng(0)
    drawn = rng.permutation(np.searchsorted(counts.cumsum(), marks))
    shuffled = _keys((np.roll(column[drawn], rng.integers(size)) for column in columns), size)
    by_chance = _repeats(shuffled) + _repeats(keys)
    return by_chance < _EXPLAINED * _repeats(drawn)


def _repeats(keys: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(keys)) == 0))


def _keys(
    columns: Iterable[np.ndarray], n_rows: int, start: np.ndarray | None = None
) -> np.ndarray:
    """A 64-bit hash of each row's values."""
    keys = np.ones(n_rows, dtype=np.uint64) if start is None else start.copy()
    for column in columns:
        # By rank where sorting is cheap, so that a column's units do not reach the order either.
        values = np.unique(column, return_inverse=True)[1] if n_rows <= _RANKED_ROWS else column
        values = values + 0.0  # one spelling for zero, and one for unknown
        values[np.isnan(values)] = np.nan
        keys ^= values.view(np.uint64)
        for _ in range(2):
            keys ^= keys >> np.uint64(32)
            keys *= _MIXER
    return keys
