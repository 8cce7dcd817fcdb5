"""Values that mean unknown, such as -9999. They are a step in the recipe of the model's column."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from Orange.data import DiscreteVariable, Variable
from Orange.preprocess.transformation import Transformation

from ..rounding import as_decimals


class UnknownCodes(Transformation):
    """The column, unknown where it has one of the `codes`: numbers, or the names of categories."""

    def __init__(self, variable: Variable, codes: Iterable[Any]) -> None:
        super().__init__(variable)
        self.codes = tuple(sorted(set(codes)))

    def transform(self, c: np.ndarray) -> np.ndarray:
        if not self.variable.is_discrete:
            return np.where(np.isin(as_decimals(c), self.codes), np.nan, c)
        is_kept = np.array([*(name not in self.codes for name in self.variable.values), False])
        places = np.where(is_kept, is_kept.cumsum() - 1, np.nan)
        return places[np.nan_to_num(c, nan=-1).astype(np.intp)]

    def __eq__(self, other: Any) -> bool:
        return super().__eq__(other) and self.codes == other.codes

    def __hash__(self) -> int:
        return hash((super().__hash__(), self.codes))


def with_codes(variable: Variable, codes: Iterable[Any]) -> Variable:
    """A column of the same name, in which the codes are unknown. They are no categories of it."""
    if not (codes := list(codes)):
        return variable
    if not variable.is_discrete:
        coded = variable.copy(UnknownCodes(variable, codes))
        if variable.is_time:
            coded.timezone = variable.timezone
        return coded
    # New data may have a code that these rows lack.
    values = list(dict.fromkeys([*variable.values, *codes]))
    read = DiscreteVariable(variable.name, values, compute_value=variable.compute_value)
    read.attributes.update(variable.attributes)
    kept = [name for name in values if name not in codes]
    return DiscreteVariable(variable.name, kept, compute_value=UnknownCodes(read, codes))


def codes_of(variable: Variable) -> tuple[Any, ...]:
    """Those that the column's last step takes for unknown."""
    step = variable.compute_value
    return step.codes if isinstance(step, UnknownCodes) else ()
