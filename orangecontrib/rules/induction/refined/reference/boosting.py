"""The reference's member for interactions: boosted shallow trees with random cuts.

Each tree is grown from a few splits that are drawn, and not sought. That follows less of the noise,
and many such steps add up to a smooth slope. It is quick too: the splits put each row into one of
a few cells, and the tree is grown on the cells. The draws have a fixed seed.
"""

from collections.abc import Iterator

import numpy as np

from ...losses.running import (
    Form,
    fill_derivatives,
    fill_divisors,
    form_of,
    kept,
    kept_step,
    scores_of,
    take_steps,
)
from ...runtime.bits import ONE, lowest_bit
from ...runtime.jit import kernel, kernel_part
from ...runtime.workers import Workers
from ...table.binning import Binned
from .folds import Fit, Folds

_SPLITS = 8
_CELLS = 1 << _SPLITS
_DEPTH, _RATE, _LEAF_RIDGE, _LONGEST_STEP = 4, 0.15, 1.0, 2.0
_MOST_ROUNDS = 600
_ROUNDS_AT_ONCE = 12
#: A column is drawn in proportion to its relevance plus this, since it may only matter in a pair.
_LEAST_RELEVANCE = 0.3


def boosted_fit(binned: Binned, folds: Folds, relevance: np.ndarray, workers: Workers) -> Fit:
    """After the best number of rounds. `relevance` is folds × columns."""
    return folds.best_along(_rounds(binned, folds, relevance, workers), patience=2)


def _rounds(
    binned: Binned, folds: Folds, relevance: np.ndarray, workers: Workers
) -> Iterator[np.ndarray]:
    form, rng = form_of(folds.loss), np.random.default_rng(0)
    state = folds.zeros() + kept(folds.loss, folds.prior)
    chances = (relevance + _LEAST_RELEVANCE).cumsum(axis=1)
    chances /= chances[:, -1:]

    def boost(fold: int) -> None:
        _boost(
            form,
            binned.codes,
            splits[fold],
            folds.labels,
            folds.training[fold],
            state[fold],
            np.empty(binned.n_rows, dtype=np.uint8),
            np.empty((3, binned.n_rows), dtype=np.float32),
            np.zeros((_CELLS, 2)),
            np.empty(_CELLS),
            np.empty((2 << _DEPTH, _SPLITS + 1, 2)),
            np.empty((3, _CELLS), dtype=np.uint64),
        )

    for _ in range(_MOST_ROUNDS // _ROUNDS_AT_ONCE):
        draws = rng.random((len(state), _ROUNDS_AT_ONCE, _SPLITS))
        splits = _splits(binned, np.array(list(map(np.searchsorted, chances, draws))), rng)
        workers.map(boost, range(len(state)), state.size * _ROUNDS_AT_ONCE)
        yield scores_of(folds.loss, state) - folds.prior


def _splits(binned: Binned, columns: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """… × (column, first bin, bins after it): a random row's value, and for numbers one side."""
    shape = columns.shape
    own = binned.codes[columns, rng.integers(binned.n_rows, size=shape)].astype(np.int64)
    last = binned.n_bins[columns] - 1
    alone = binned.categorical[columns] | (own > last)
    upwards = (own == last) | (own > 0) & (rng.random(shape) < 0.5)
    first, end = np.where(alone | upwards, own, 0), np.where(alone | ~upwards, own, last)
    return np.stack([columns, first, end - first], axis=-1).astype(np.int64)


@kernel
def _boost(
    form: Form,
    codes: np.ndarray,
    splits: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    state: np.ndarray,
    cell_of: np.ndarray,
    by_row: np.ndarray,
    by_cell: np.ndarray,
    steps: np.ndarray,
    by_node: np.ndarray,
    places: np.ndarray,
) -> None:
    """Add a tree to one fold's `state` for each round of `splits` and each output.

    The arrays from `cell_of` on are to work in.
    """
    n_outputs, n_rows = state.shape
    descents, curvatures = by_row[1], by_row[2]
    for turn in range(len(splits)):
        for row in range(n_rows):
            cell_of[row] = 0
        for split in range(_SPLITS):
            column, bit = codes[splits[turn, split, 0]], np.uint8(1 << split)
            first, width = np.uint16(splits[turn, split, 1]), np.uint16(splits[turn, split, 2])
            for row in range(n_rows):
                cell_of[row] |= bit * (np.uint16(column[row] - first) <= width)
        fill_divisors(form, state, by_row[0])
        for output in range(n_outputs):
            fill_derivatives(form, state[output], labels[output], weights, by_row)
            for cell in range(_CELLS):
                by_cell[cell, 0] = by_cell[cell, 1] = 0.0
            for row in range(n_rows):
                by_cell[cell_of[row], 0] += descents[row]
                by_cell[cell_of[row], 1] += curvatures[row]
            _grow(form, by_cell, steps, by_node, places)
            take_steps(form, state[output], cell_of, steps)


@kernel_part
def _grow(
    form: Form, by_cell: np.ndarray, steps: np.ndarray, by_node: np.ndarray, places: np.ndarray
) -> None:
    """From each cell's descent and curvature, its step in a new tree.

    Bit i of a cell says whether it meets split i. Node i has the children 2i and 2i + 1.
    """
    filled, node_of, chosen = places[0], places[1], places[2]
    n_filled = 0
    for cell in range(_CELLS):
        filled[n_filled], node_of[n_filled] = cell, 1
        n_filled += by_cell[cell, 1] != 0
    for depth in range(_DEPTH + 1):
        for node in range(1 << depth, 2 << depth):
            for split in range(_SPLITS + 1):
                by_node[node, split, 0] = by_node[node, split, 1] = 0.0
        # The sums of the side that meets each split, and last those of the whole node.
        for index in range(n_filled):
            cell, node = filled[index], node_of[index]
            word = cell * np.uint64(depth < _DEPTH) | np.uint64(_CELLS)
            while word:
                bit = lowest_bit(word)
                word &= word - ONE
                by_node[node, bit, 0] += by_cell[cell, 0]
                by_node[node, bit, 1] += by_cell[cell, 1]
        for node in range(1 << depth, 2 << depth):
            descent, curvature = by_node[node, _SPLITS, 0], by_node[node, _SPLITS, 1]
            if depth == _DEPTH:
                step = _RATE * descent / (curvature + _LEAF_RIDGE)
                by_node[node, 0, 0] = kept_step(form, min(max(step, -_LONGEST_STEP), _LONGEST_STEP))
                continue
            best = -1.0
            for split in range(_SPLITS):
                part, weight = by_node[node, split, 0], by_node[node, split, 1]
                gain = part * part / (weight + _LEAF_RIDGE)
                gain += (descent - part) * (descent - part) / (curvature - weight + _LEAF_RIDGE)
                if gain > best:
                    best, chosen[node] = gain, split
        for index in range(n_filled if depth < _DEPTH else 0):
            node = node_of[index]
            node_of[index] = node + node + ((filled[index] >> chosen[node]) & ONE)
    for cell in range(_CELLS):
        leaf = ONE
        for _ in range(_DEPTH):
            leaf = leaf + leaf + ((np.uint64(cell) >> chosen[leaf]) & ONE)
        steps[cell] = by_node[leaf, 0, 0]
