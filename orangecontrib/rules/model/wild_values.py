"""Finding values of a numeric target that are slips of the keyboard, and not a long tail."""

import numpy as np

#: More rows than this are a part of the data.
_MOST_WILD = 3
#: A wild value needs so many other rows to stand apart from.
_ROWS_PER_WILD = 10
#: The tail is measured on so many of the next values, or on a third of the rows.
_TAIL = 20
#: A wild value's gap is so many of the tail's usual ones, but within these limits as a ratio.
_USUAL_GAPS, _LEAST_RATIO, _SURE_RATIO = 4, 7, 300


def wild_rows(y: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The few rows that are many times as far from the median as any other.

    In a tail, the logarithm of the ratio of the i-th largest distance to the next is about
    exponential, with the mean ξ/i. The next values give ξ (Hill's estimator), so a skewed target
    needs a wider gap. Each row stands for so many as `sizes` says.
    """
    distances = np.abs(y - np.median(y))
    far = np.unique(distances[distances > 0])[::-1][: _MOST_WILD + _TAIL + 1]
    n_tail = min(_TAIL, len(y) // 3)
    gaps = -np.diff(np.log(far))
    for count in range(min(_MOST_WILD, len(gaps)), 0, -1):
        wild, tail = distances > far[count], gaps[count : count + n_tail]
        index = np.mean(tail * np.arange(1, len(tail) + 1)) if len(tail) else 0.0
        needed = np.clip(_USUAL_GAPS * index, np.log(_LEAST_RATIO), np.log(_SURE_RATIO))
        is_few = sizes[wild].sum() <= min(_MOST_WILD, sizes.sum() / _ROWS_PER_WILD)
        if is_few and gaps[count - 1] > needed:
            return wild
    return np.zeros(len(y), dtype=bool)
