"""Hashes that order a table's rows and columns by their contents, and not by place or name."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np

#: Up to so many rows a column is hashed by rank, so that its unit does not change the order.
_RANKED_ROWS = 30_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def mixed(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """New 64-bit keys, from old ones and a number for each."""
    values = values + 0.0  # one spelling for zero, and one for unknown
    values[np.isnan(values)] = np.nan
    keys = keys ^ values.view(np.uint64)
    for _ in range(2):
        keys ^= keys >> np.uint64(32)
        keys *= _MIXER
    return keys


def row_keys(columns: Iterable[np.ndarray], n_rows: int) -> np.ndarray:
    """Equal rows get equal keys."""
    keys = np.ones(n_rows, dtype=np.uint64)
    for column in columns:
        keys = mixed(keys, column)
    return keys


def content_order(
    read: Callable[[int], np.ndarray], n_columns: int, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The columns in an order that their contents give, and a key per row to sort the rows by.

    Only columns that could be swapped without changing the table keep the order that they had.
    """
    keys, marks = row_keys([y], len(y)), np.zeros(n_columns, dtype=np.uint64)
    columns = list(range(n_columns))
    # Columns that go with the class alike are told apart by the rows' other cells, then by place.
    for by_place in False, False, True:
        known, keys = keys, keys.copy()
        for column in columns:
            values = read(column)
            if len(y) <= _RANKED_ROWS:
                values = np.unique(values, return_inverse=True)[1]
            mark = marks[column : column + 1]
            mark[:] = mixed(known + np.uint64(column * by_place), values).sum()
            keys += mixed(mark, values)
        counts = Counter(marks.tolist())
        columns = [column for column in columns if counts[int(marks[column])] > 1]
    return np.argsort(marks, kind="stable"), keys
