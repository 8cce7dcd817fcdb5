"""One pass over some `rows`, less those in `without`, fills the sums of every bin."""

import numpy as np

from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel_part
from .scores import EXTRA, HITS, ROWS, SIZE


@kernel_part
def count_histogram(
    codes: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    without: np.ndarray,
    in_class: np.ndarray,
    weights: np.ndarray,
    room: np.ndarray,
    with_room: bool,
    histogram: np.ndarray,
) -> None:
    """Rows, rows of the class and, if `with_room`, the class's largest `room`, per bin."""
    for index in range(len(rows)):
        word = rows[index] & ~without[index]
        while word:
            row = np.uint64(64 * index) + lowest_bit(word)
            word &= word - ONE
            weight, side = weights[row], np.uint64(in_class[row])
            if with_room and side:
                own_room = room[row, 0]
                for column in range(len(codes)):
                    slot = starts[column] + codes[column, row]
                    histogram[slot, HITS] += weight
                    histogram[slot, EXTRA] = max(histogram[slot, EXTRA], own_room)
            else:
                for column in range(len(codes)):
                    histogram[starts[column] + codes[column, row], side] += weight
    # Each row made one addition, to its own side. SIZE is both sides.
    for slot in range(len(histogram)):
        histogram[slot, SIZE] += histogram[slot, HITS]
        histogram[slot, ROWS] = histogram[slot, SIZE]


@kernel_part
def residual_histogram(
    codes: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    without: np.ndarray,
    derivatives: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """The sums of `derivatives` (rows × 4) per bin."""
    for index in range(len(rows)):
        word = rows[index] & ~without[index]
        while word:
            row = np.uint64(64 * index) + lowest_bit(word)
            word &= word - ONE
            size, hits = derivatives[row, SIZE], derivatives[row, HITS]
            extra, weight = derivatives[row, EXTRA], derivatives[row, ROWS]
            for column in range(len(codes)):
                slot = starts[column] + codes[column, row]
                histogram[slot, SIZE] += size
                histogram[slot, HITS] += hits
                histogram[slot, EXTRA] += extra
                histogram[slot, ROWS] += weight
