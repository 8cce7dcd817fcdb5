"""What a user should hear about a table's columns, whichever learner took it.

Notes are saved and exported with the model, so they name columns and rows, and quote no cell
but a well-known code such as -9999.
"""

from collections.abc import Collection, Iterator

import numpy as np
from Orange.data import Table, Variable

from ..model import RuleModel
from ..model.lineage import origin
from ..model.matching import Matcher
from ..model.matching.names import name_list
from ..model.privacy import READ_AS_TEXT
from ..model.text import spell_cut, spell_name
from ..model.unknown_codes import codes_of
from .checks import NUMBER, count_alike, first_odd
from .sampling import FEWEST_NUMBERED_ROWS, LEFT_OUT_NUMBERING
from .suspects import give_away, likely_codes
from .training import Training

NUMBERS_THE_ROWS = "The rules use a column that numbers the rows"
LIKELY_CODES = "These values stand apart, like codes for unknown"
GIVES_AWAY = "One column alone tells the class almost perfectly"
LONE_CLASS = "Left out, as the only row of its class"
#: How the notes begin. Widgets warn of them.
TABLE_FAULTS = (
    *(NUMBERS_THE_ROWS, LEFT_OUT_NUMBERING, READ_AS_TEXT),
    *(LIKELY_CODES, GIVES_AWAY, LONE_CLASS),
)

_ROWS_READ = 1000


def column_notes(
    model: RuleModel, training: Training, given: Matcher, named: Collection[str]
) -> Iterator[str]:
    """`given` reads the table from before preprocessing. The user spoke of the columns `named`."""
    data, used = given.data, model.used_variables
    if lone := [spell_name(model.domain.class_var.values[value]) for value in training.lone]:
        yield (
            f"{LONE_CLASS}: {name_list(lone)}. One row can carry no rule. If it is a row of "
            "totals, remove it from the file."
        )
    if counters := [v.name for v in used if _numbers_the_rows(v, training)]:
        yield (
            f"{NUMBERS_THE_ROWS}: {name_list(counters)}. If it is an id, it only tells how the "
            "table was sorted. Make it a meta with Select Columns."
        )
    elif variable := give_away(training, used):
        yield (
            f"{GIVES_AWAY}: {spell_name(variable.name)}. If it is known only after the outcome, "
            "as a follow-up time is, make it a meta with Select Columns."
        )
    watched = [*used, *(v for v in model.domain.attributes if v.name in named and v not in used)]
    if coded := [text for variable in watched if (text := _codes(variable, given))]:
        yield (
            f"{LIKELY_CODES}: {name_list(coded)}. If they are, enter them under Unknown in "
            "CN2 EVC Rules; in a script, the parameter is unknown."
        )
    texts = (v for v in data.domain.metas if v.is_string)
    if misread := [f"{v.name} (row {row:,})" for v in texts if (row := _spoiled_row(data, v))]:
        yield (
            f"{READ_AS_TEXT}: {name_list(misread)}. Mend such "
            "cells in the file: a point for decimals, no units, and nothing or ? for unknown."
        )


def _codes(variable: Variable, given: Matcher) -> str | None:
    """Such as "score (-9, -8)". They are looked for in the units of the data as given."""

    def is_as_given(column: Variable) -> bool:
        return column in given.data.domain or bool(codes_of(column))

    variable = origin(variable, until=is_as_given)
    if not (is_as_given(variable) and variable.is_continuous):
        return None
    codes = [spell_cut(variable, c) for c in likely_codes(variable, given.column(variable))]
    return f"{variable.name} ({', '.join(codes)})" if codes else None


def _numbers_the_rows(variable: Variable, training: Training) -> bool:
    """Whether the column is distinct whole numbers that run in order, or leave few gaps."""
    if not variable.is_continuous or variable.is_time or variable not in training.domain:
        return False
    values = training.columns[variable]
    if len(values) < FEWEST_NUMBERED_ROWS or not np.all(values == np.floor(values)):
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
    if 2 * count_alike(NUMBER, cells) <= len(cells) or (index := first_odd(column)) is None:
        return None
    return index + 1
