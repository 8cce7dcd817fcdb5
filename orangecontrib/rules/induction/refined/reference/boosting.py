"""The reference's member for interactions: boosted shallow trees with random cuts.

Each node takes the best of a few splits that are drawn, and not sought. That follows less of the
noise, and many such steps add up to a smooth slope. The draws have a fixed seed.
"""

import math
from collections.abc import Iterator

import numpy as np

from ...runtime.jit import kernel, kernel_part
from ...runtime.workers import Workers
from ...table.binning import Binned
from .folds import Folds

_DEPTH = 4
_RATE = 0.2
_LEAF_RIDGE = 1.0
_MOST_ROUNDS = 400
_ROUNDS_AT_ONCE = 8
#: A level of a tree draws a split for every second column, but at least and at most so many.
_FEWEST_SPLITS, _MOST_SPLITS = 6, 500


def boosted_scores(binned: Binned, folds: Folds, workers: Workers) -> np.ndarray:
    """Each fold's scores, after the best number of rounds."""
    return folds.best_along(_rounds(binned, folds, workers), patience=2)


def _rounds(binned: Binned, folds: Folds, workers: Workers) -> Iterator[np.ndarray]:
    scores, rng = folds.zeros(), np.random.default_rng(0)
    n_splits = min(max(binned.n_columns // 2, _FEWEST_SPLITS), _MOST_SPLITS)
    shape = len(scores), _ROUNDS_AT_ONCE, len(folds.prior), _DEPTH, n_splits

    def boost(fold: int) -> None:
        _boost(
            binned.codes,
            (folds.y, folds.training[fold], folds.prior),
            splits[fold],
            scores[fold],
            np.empty((len(folds.prior), binned.n_rows, 2)),
            np.empty((n_splits, 2 << _DEPTH, 2)),
            np.empty(1 << _DEPTH, dtype=np.int64),
            np.empty(binned.n_rows, dtype=np.uint8),
        )

    for _ in range(_MOST_ROUNDS // _ROUNDS_AT_ONCE):
        splits = _drawn_splits(binned, shape, rng)
        workers.map(boost, range(len(scores)), math.prod(shape) * binned.n_rows)
        yield scores


def _drawn_splits(binned: Binned, shape: tuple[int, ...], rng: np.random.Generator) -> np.ndarray:
    """`shape` × (column, first bin, last bin): a random row's value, and for numbers one side."""
    columns = rng.integers(binned.n_columns, size=shape)
    own = binned.codes[columns, rng.integers(binned.n_rows, size=shape)].astype(np.int64)
    last = binned.n_bins[columns] - 1
    alone = binned.categorical[columns] | (own > last)
    upwards = (own == last) | (own > 0) & (rng.random(shape) < 0.5)
    first, end = np.where(alone | upwards, own, 0), np.where(alone | ~upwards, own, last)
    return np.stack([columns, first, end], axis=-1).astype(np.int64)


@kernel
def _boost(
    codes: np.ndarray,
    labels: tuple[np.ndarray, ...],
    splits: np.ndarray,
    scores: np.ndarray,
    derivatives: np.ndarray,
    sums: np.ndarray,
    chosen: np.ndarray,
    node_of: np.ndarray,
) -> None:
    """Add a tree for each round and output of `splits` to one fold's `scores`.

    The last four arrays are to work in.
    """
    y, weights, prior = labels
    n_outputs = len(scores)
    for turn in range(len(splits)):
        for row in range(len(y)):
            total = 1.0 * (n_outputs == 1)
            for k in range(n_outputs):
                derivatives[k, row, 0] = math.exp(scores[k, row] + prior[k])
                total += derivatives[k, row, 0]
            for k in range(n_outputs):
                p = derivatives[k, row, 0] / total
                derivatives[k, row, 0] = weights[row] * ((y[row] == k + (n_outputs == 1)) - p)
                derivatives[k, row, 1] = weights[row] * p * (1 - p)
        for k in range(n_outputs):
            _grow(codes, splits[turn, k], derivatives[k], scores[k], sums, chosen, node_of)


@kernel_part
def _grow(
    codes: np.ndarray,
    splits: np.ndarray,
    derivatives: np.ndarray,
    scores: np.ndarray,
    sums: np.ndarray,
    chosen: np.ndarray,
    node_of: np.ndarray,
) -> None:
    """One tree, a level at a time. Node i of a level has the children 2i and 2i + 1."""
    for row in range(len(scores)):
        node_of[row] = 0
    for depth in range(_DEPTH):
        level = splits[depth]
        for split in range(len(level)):
            for child in range(2 << depth):
                sums[split, child, 0] = sums[split, child, 1] = 0.0
        for row in range(len(scores)):
            descent, curvature = derivatives[row, 0], derivatives[row, 1]
            for split in range(len(level) if curvature else 0):
                child = _child(codes, level, split, row, node_of[row])
                sums[split, child, 0] += descent
                sums[split, child, 1] += curvature
        for node in range(1 << depth):
            best = -1.0
            for split in range(len(level)):
                gain = 0.0
                for child in range(2 * node, 2 * node + 2):
                    descent = sums[split, child, 0]
                    gain += descent * descent / (sums[split, child, 1] + _LEAF_RIDGE)
                if gain > best:
                    best, chosen[node] = gain, split
        for row in range(len(scores)):
            split = chosen[node_of[row]]
            node_of[row] = child = _child(codes, level, split, row, node_of[row])
            if depth == _DEPTH - 1:
                scores[row] += _RATE * sums[split, child, 0] / (sums[split, child, 1] + _LEAF_RIDGE)


@kernel_part
def _child(codes: np.ndarray, level: np.ndarray, split: int, row: int, node: int) -> np.uint64:
    code = codes[np.uint64(level[split, 0]), row]
    return np.uint64(2 * node + ((level[split, 1] <= code) & (code <= level[split, 2])))
