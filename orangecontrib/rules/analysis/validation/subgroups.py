"""The subgroups that a column makes."""

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ...learners.parameters import named_column
from ...model import Interval
from ...model.matching.names import quoted
from ...model.print_names import condition_text, label_of, with_unit
from ...model.text import spell_cut
from ...rounding import roundest
from ..answers import Target

MOST_SUBGROUPS = 100
#: A subgroup gets figures only with so many independent rows with the event, and without it.
FEWEST = 10
#: A number with more values than this is cut into quarters.
_FEW_NUMBERS = 12


def subgroup_column(table: Table, by: str | Variable, target: Target) -> Variable:
    domain, targets = table.domain, target.ends or [target.variable]
    others = {v.name: "is the target. Name another, such as the centre or sex." for v in targets}
    columns = [v for v in (*domain.variables, *domain.metas) if v.name not in others]
    return named_column("by", str(getattr(by, "name", by)), columns, others)


def subgroups(table: Table, variable: Variable) -> dict[str, np.ndarray]:
    """For each subgroup's name, a boolean per row. Those with an unknown value come last."""
    column = table.get_column(variable)
    if variable.is_string:
        column = pd.Series(column, dtype="string").str.strip().replace("", None)
    codes, values = pd.factorize(column, sort=True)
    if variable.is_continuous and len(values) > _FEW_NUMBERS:
        found = {condition_text(c): c.meets(column) for c in _quarters(variable, column, values)}
    elif len(values) > MOST_SUBGROUPS:
        raise ValueError(
            f"{quoted(variable.name)} has {len(values):,} values, and the limit is "
            f"{MOST_SUBGROUPS} subgroups. Merge rare ones with Edit Domain, or choose another."
        )
    else:
        found = {_name(variable, value): codes == code for code, value in enumerate(values)}
    if np.any(codes < 0):
        found[f"{label_of(variable)} is missing"] = codes < 0
    return found


def _name(variable: Variable, value: float | str) -> str:
    if variable.is_continuous:
        return with_unit(variable, spell_cut(variable, float(value)))
    return variable.values[int(value)] if variable.is_discrete else str(value)


def _quarters(variable: Variable, column: np.ndarray, values: np.ndarray) -> list[Interval]:
    ends = np.nanquantile(column, [0.25, 0.5, 0.75], method="lower")
    places = np.unique(np.searchsorted(values, ends).clip(max=len(values) - 2))
    cuts = [
        float(low) if variable.is_time else roundest(float(low), float(high))
        for low, high in zip(values[places], values[places + 1])
    ]
    return [Interval(variable, low, high) for low, high in zip([None, *cuts], [*cuts, None])]
