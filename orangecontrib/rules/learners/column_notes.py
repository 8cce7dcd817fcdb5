"""What a user should hear about a table's columns, whichever learner took it.

Notes are saved and exported with the model, so they name columns and rows, and quote no cell.
"""

import numpy as np
from Orange.data import Table, Variable

from ..model import RuleModel
from ..model.matching.names import name_list
from ..model.privacy import READ_AS_TEXT
from .misread import count_numbers, first_odd
from .sampling import LEFT_OUT_NUMBERING
from .training import Training

NUMBERS_THE_ROWS = "The rules use a column that numbers the rows"
#: How the notes begin. Widgets warn of them.
TABLE_FAULTS = (NUMBERS_THE_ROWS, LEFT_OUT_NUMBERING, READ_AS_TEXT)

_ROWS_READ = 1000
_FEWEST_NUMBERED_ROWS = 20


def column_notes(model: RuleModel, training: Training, data: Table) -> list[str]:
    """`data` is the table as it was given, before preprocessing."""
    notes = []
    counters = [v.name for v in model.used_variables if _numbers_the_rows(v, training)]
    if counters:
        notes.append(
            f"{NUMBERS_THE_ROWS}: {name_list(counters)}. If it is an id, it only tells how the "
            "table was sorted. Make it a meta with Select Columns."
        )
    texts = (v for v in data.domain.metas if v.is_string)
    if misread := [f"{v.name} (row {row:,})" for v in texts if (row := _spoiled_row(data, v))]:
        notes.append(
            f"{READ_AS_TEXT}: {name_list(misread)}. Mend such "
            "cells in the file: a point for decimals, no units, and nothing or ? for unknown."
        )
    return notes


def _numbers_the_rows(variable: Variable, training: Training) -> bool:
    """Whether the column is distinct whole numbers that run in order, or leave few gaps."""
    if not variable.is_continuous or variable.is_time or variable not in training.domain:
        return False
    values = training.columns[variable]
    if len(values) < _FEWEST_NUMBERED_ROWS or not np.all(values == np.floor(values)):
        return False
    if not np.isfinite(values).all():
        return False
    steps = np.diff(values)
    if np.all(steps > 0) or np.all(steps < 0):
        return True
    return bool(np.ptp(values) < 2 * len(values) and np.diff(np.sort(values)).all())


def _spoiled_row(data: Table, variable: Variable) -> int | None:
    """In a text column of mostly numbers, the first row that Orange could not take for one."""
    column = data.get_column(variable)
    cells = [c for c in column[:_ROWS_READ] if isinstance(c, str) and c.strip() not in ("", "?")]
    if 2 * count_numbers(cells) <= len(cells) or (index := first_odd(column)) is None:
        return None
    return index + 1
