"""Noticing numbers in other units than the model's, which shows only in their size."""

from collections.abc import Mapping, Sequence

import numpy as np
from Orange.data import Variable
from Orange.preprocess.transformation import Normalizer

from ..lineage import family
from .names import quoted

_FEWEST_ROWS = 10


def rescaled_twice(needed: Sequence[Variable], read: Mapping[Variable, np.ndarray]) -> list[str]:
    """A sentence if the columns look normalized as they were read, and no longer do afterwards."""
    spoiled = []
    for variable in family(needed):
        if isinstance(step := variable.compute_value, Normalizer):
            raw = next((v for v in family([step.variable]) if v in read), None)
            if raw is None or not raw.is_continuous:
                continue
            given = read[raw][~np.isnan(read[raw])]
            if len(given) < _FEWEST_ROWS or np.all(given % 1 == 0) or not _is_standard(given):
                return []
            if not _is_standard(step.transform(given)):
                spoiled.append(variable.name)
    return [
        f"The data seems to be normalized already, as in the column {quoted(name)}, and the model "
        "normalizes it again. Give it the raw data."
        for name in spoiled[:1]
    ]


def thousands_as_decimals(name: str, column: np.ndarray, typical: float) -> list[str]:
    """A sentence if 1.250 was read as 1.25, in a column that is typically in the thousands."""
    if round(typical, 2) != typical or np.any(np.abs(column) >= 1000):
        return []
    known = column[~np.isnan(column)]
    if np.any(known.round(3) != known) or np.all(known.round(2) == known):
        return []
    return [
        f"The points in the column {quoted(name)} seem to mark thousands, but are read as decimal "
        "points. Save the numbers without thousands separators."
    ]


def _is_standard(numbers: np.ndarray) -> bool:
    """Of about the size that either kind of Normalize gives."""
    return bool(abs(numbers.mean()) < 2 and 0.1 < numbers.std() < 2)
