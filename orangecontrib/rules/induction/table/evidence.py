"""How much evidence each row is, which is not how much it weighs.

Balancing weights, copied rows and repeated visits make a table look larger than it is, and noise
would pass for rules. So induction sees each distinct row once, with its evidence in the place of
its weight. Within a class, evidence is in proportion to weight. So it changes how sure a model is,
and never where it points.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from .hashing import content_order, mixed, row_keys
from .units import Agreement, Units

#: Blocks of identical rows are copies if there are so many, and so many for each that chance gives.
_FEWEST_COPIES, _COPIES_PER_CHANCE = 10, 5
#: A block of so many times the usual size is not a copy, but a kind of row: all zeros, or empty.
_OUTSIZED = 10
#: Whole weights are counts if this share of the rows is distinct, or some weight is this small.
_DISTINCT, _SMALL_COUNT = 0.9, 2
#: So many distinct rows do not share a factor by chance.
_MANY_ROWS = 20


class Evidence(NamedTuple):
    """A table's distinct rows and its columns, each in an order that their contents give."""

    columns: np.ndarray
    #: Per distinct row: where it stands in the table, and what it stands for.
    rows: np.ndarray
    units: Units
    #: Per distinct row, its evidence. A class's add up to its effective size.
    weights: np.ndarray
    #: Per row of the table: the index of its distinct row, and how many observations it is.
    places: np.ndarray
    counts: np.ndarray
    #: Whether the table's weights count observations, and whether some of its rows are copies.
    are_counts: bool
    has_copies: bool
    #: By what factor the groups raise a mean's variance. The evidence is divided by it.
    inflation: float


def may_be_counts(y: np.ndarray, weights: np.ndarray) -> bool:
    """Whether the weights are whole, and the class alone does not give them."""
    y = _classes(y)
    of_class = np.zeros(y.max() + 1)
    of_class[y] = weights
    return bool(np.any(weights != of_class[y]) and np.all(weights == np.round(weights)))


def weigh_evidence(
    read: Callable[[int], np.ndarray],
    n_columns: int,
    y: np.ndarray,
    weights: np.ndarray,
    meaning: str = "auto",
    groups: np.ndarray | None = None,
) -> Evidence:
    """`read(j)` gives column j as floats. `y` holds class indices, or floats for a number.

    Weights are above 0. Their `meaning` is "counts", "importance" or "auto". `groups` are
    numbered from 0 up.
    """
    features = row_keys(map(read, range(n_columns)), len(y))
    labels, y = y, _classes(y)
    ranks = y if labels is y else np.unique(labels, return_inverse=True)[1]
    keys = mixed(features, ranks) if groups is None else mixed(mixed(features, ranks), groups)
    _, rows, places = np.unique(keys, return_index=True, return_inverse=True)
    are_counts = meaning == "counts" or (
        meaning == "auto"
        and may_be_counts(y, weights)
        and (len(rows) >= _DISTINCT * len(y) or weights.min() <= _SMALL_COUNT)
    )
    counts, has_copies = weights if are_counts else np.ones(len(y)), False
    if meaning != "counts" and (are_counts or len(rows) < len(y)):
        times = _multiples(np.bincount(places, counts), y[rows], features[rows])
        counts, has_copies = counts / times[y], bool(times.max() > 1)
        # A group's own correlation allows for the copies in it.
        if groups is None or are_counts:
            columns = (read(j)[rows] for j in range(n_columns))
            if largest := _largest_copy(columns, features[rows], np.bincount(places, counts)):
                repeats = np.bincount(places)[places]
                is_copied = _copied(features, repeats, largest * times[y])
                counts = 1 / np.where(is_copied, repeats, 1 if are_counts else times[y])
                are_counts, has_copies = False, len(rows) < len(y)

    observations = np.bincount(places, counts).round()
    # The copies of one observation share its importance, which is their whole weight.
    is_single = (observations == 1)[places]
    importance = np.where(is_single, np.bincount(places, weights)[places], weights / counts)
    # Within its class, so that weights which only balance the classes all become 1.
    highest = np.zeros(y.max() + 1)
    np.maximum.at(highest, y, importance)
    importance /= highest[y]
    sums, squares = (np.bincount(y, counts * importance**power) for power in (1, 2))
    evidence = np.bincount(places, counts * importance) * (sums[y[rows]] / squares[y[rows]])

    order, keys = content_order(lambda j: read(j)[rows], n_columns, ranks[rows])
    units, inflation = Units(observations.astype(np.int64)), 1.0
    if groups is None:
        by_content = np.argsort(keys)
    else:
        of_row = groups[rows]
        of_group = np.zeros(of_row.max() + 1, dtype=np.uint64)
        np.add.at(of_group, of_row, mixed(keys, observations))
        by_content = np.lexsort((keys, of_row, of_group[of_row]))
        correlation = Agreement.of(of_row, labels[rows], observations).correlation
        mean_size = np.sum(np.bincount(of_row, evidence) ** 2) / evidence.sum()
        inflation = 1 + max(mean_size - 1, 0) * correlation
        numbers = np.argsort(np.argsort(of_group, kind="stable"))
        units = Units(units.observations, numbers[of_row], correlation)
    # Sums in another order differ in their last digits, which could break a tie.
    evidence /= inflation
    evidence = np.where(observations > 1e6, evidence, evidence.astype(np.float32)).clip(1e-30)
    return Evidence(
        order,
        rows[by_content].astype(np.int32),
        units.take(by_content),
        evidence[by_content],
        np.argsort(by_content).astype(np.int32)[places],
        counts,
        are_counts,
        has_copies,
        float(inflation),
    )


def _classes(y: np.ndarray) -> np.ndarray:
    """Where the target is a number, all rows are weighed as one class."""
    return np.zeros(len(y), dtype=np.intp) if y.dtype.kind == "f" else y


def _multiples(counts: np.ndarray, y: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Per class, how many times over all its rows stand. The arguments are per distinct row.

    Chance does not give many rows counts with a common factor. A designed experiment does, so
    equal counts without noise need more rows.
    """
    times, whole = np.ones(y.max() + 1), counts.astype(np.int64)
    is_designed = whole.min() == whole.max() and len(np.unique(features)) == len(features)
    if len(y) >= _MANY_ROWS * (5 if is_designed else 1):
        times[:] = np.gcd.reduce(whole)
        for target in np.flatnonzero(np.bincount(y) >= _MANY_ROWS):
            times[target] = np.gcd.reduce(whole[y == target])
    return times


def _largest_copy(columns: Iterable[np.ndarray], features: np.ndarray, counts: np.ndarray) -> float:
    """How large a block of copies can be, or 0 if there are none. Arguments are per distinct row.

    A block is the rows with identical features. Chance shows in the blocks of several classes,
    which no copies are, and in how often a row turns up once each column is shuffled by itself.
    """
    blocks, block, n_classes = np.unique(features, return_inverse=True, return_counts=True)
    sizes = counts[(n_classes[block] == 1) & (counts > 1)]
    if len(sizes) < max(_FEWEST_COPIES, _COPIES_PER_CHANCE * int(np.sum(n_classes > 1))):
        return 0.0
    rng, n_rows = np.random.default_rng(0), len(features)
    shuffled = row_keys((column[rng.permutation(n_rows)] for column in columns), n_rows)
    # Rows that fill this share of what the columns allow repeat in half that share of the blocks.
    by_chance = np.isin(shuffled, blocks).mean() * len(blocks) / 2
    return _OUTSIZED * float(np.median(sizes)) * (len(sizes) > _COPIES_PER_CHANCE * by_chance)


def _copied(features: np.ndarray, repeats: np.ndarray, largest: np.ndarray) -> np.ndarray:
    """Per row of the table, whether its block is one observation."""
    _, block, sizes = np.unique(features, return_inverse=True, return_counts=True)
    return (sizes[block] == repeats) & (repeats <= largest)
