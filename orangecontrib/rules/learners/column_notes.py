"""What a user should hear about a table's columns, whichever learner took it."""

import re

import numpy as np
from Orange.data import Table, Variable

from ..model import RuleModel
from ..model.matching.names import name_list
from .training import Training

#: How the notes begin. Widgets warn of them.
NUMBERS_THE_ROWS = "The rules use a column that numbers the rows"
READ_AS_TEXT = "Left out, as Orange read these numbers as text"

_NUMBER = re.compile(r"[-+$€£]?\s*\d[\d\s.,]*%?")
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
    if misread := [f"{v.name} ({odd!r})" for v in texts if (odd := _spoiler(data, v))]:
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


def _spoiler(data: Table, variable: Variable) -> str | None:
    """In a text column of mostly numbers, the first cell that Orange could not take for one."""
    cells = [
        cell.strip() for cell in data.get_column(variable)[:_ROWS_READ] if isinstance(cell, str)
    ]
    cells = [cell for cell in cells if cell not in ("", "?")]
    if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) <= len(cells):
        return None
    for cell in data.get_column(variable):
        try:
            float(cell)
        except (TypeError, ValueError):
            if str(cell).strip() not in ("", "?"):
                return str(cell)[:20]
    return None
