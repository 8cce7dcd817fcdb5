"""Signs that a column is not what it seems: codes for unknown, and a give-away of the class."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Variable

from .training import Training

_NINES = [10**digits - less for digits in range(1, 11) for less in (1, 2, 3)]
_SIZES = [*_NINES, 77, 88, 777, 888, 7777, 8888, 99.9, 999.9, 9999.9, 99.99, 999.99]
_USUAL_CODES = np.array([-1, *_SIZES, *np.negative(_SIZES)])
_USUAL_DATES = np.array(
    ["0001", "1753", "1899-12-30", "1900", "1970", "2099-12-31", "2999-12-31", "9999-12-31"],
    "datetime64[s]",
).astype(float)
#: A column of no more values than this may be a scale that goes below 0.
_FEW_LEVELS = 12

#: Of how well one column tells the class, from 0 for chance to 1.
_NEARLY_PERFECT, _WEAK = 0.9, 0.5
_LEAST_CLASS_ROWS, _MOST_CLASS_ROWS = 10, 1000


def likely_codes(variable: Variable, column: np.ndarray) -> list[float]:
    """Values such as -9999 that many rows have, and that stand apart from all the others."""
    usual = _USUAL_DATES if variable.is_time else _USUAL_CODES
    ends = np.fmin.reduce(column), np.fmax.reduce(column)
    if variable.is_discrete or not any(end in usual for end in ends):
        return []
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    is_usual = np.isin(values, usual)
    if len(rest := values[~is_usual]) < 3:
        return []
    apart = np.maximum(rest[0] - values, values - rest[-1]) >= 0.75 * np.ptp(rest)
    if rest[0] >= 0 and len(rest) > _FEW_LEVELS:
        apart |= (values < -1) | ((values == -1) & (counts == counts.max()))
    return values[is_usual & apart & (counts >= max(3, len(column) / 200))].tolist()


def give_away(training: Training, used: Sequence[Variable]) -> Variable | None:
    """The used column that alone tells the class nearly perfectly, if all others are weak."""
    of_class = (np.flatnonzero(training.y == value) for value in training.present)
    classes = [
        rows[:: len(rows) // _MOST_CLASS_ROWS + 1]
        for rows in of_class
        if len(rows) >= _LEAST_CLASS_ROWS
    ]
    features = training.sampling.features(training.domain)
    if len(classes) < 2 or len(features) < 2:
        return None

    def strength(variable: Variable) -> float:
        training.workers.check()
        column = training.columns.read(variable)
        return _informedness([column[rows] for rows in classes], variable.is_discrete)

    found = next((v for v in used if v in training.domain and strength(v) >= _NEARLY_PERFECT), None)
    if found is None or any(strength(v) > _WEAK for v in features if v != found):
        return None
    return found


def _informedness(of_class: list[np.ndarray], is_discrete: bool) -> float:
    """The mean recall above chance's, when the other rows of its bin give each row its class."""
    ordered = [np.sort(values) for values in of_class]
    edges = np.unique(np.concatenate([v if is_discrete else v[:: -len(v) // 8] for v in ordered]))
    bins = [np.searchsorted(edges, values) for values in ordered]
    counts = np.column_stack([np.bincount(b, minlength=len(edges)) for b in bins])
    sizes, chance = counts.sum(axis=0), 1 / len(of_class)
    second, first = np.sort(counts / sizes)[:, -2:, None].swapaxes(0, 1)
    is_right = (counts - 1) / (sizes - 1) > np.where(counts / sizes == first, second, first)
    return float(np.mean((counts * is_right).sum(axis=0) / sizes) - chance) / (1 - chance)
