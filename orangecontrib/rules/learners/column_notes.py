"""What a user should hear about a table's columns, whichever learner took it.

Notes are saved and exported with the model, so they name columns and rows, and quote no cell
but a well-known code such as -9999.
"""

from collections.abc import Collection, Iterator, Sequence

import numpy as np
from Orange.data import Table, Variable

from ..model import RuleModel
from ..model.lineage import origin
from ..model.matching import Matcher
from ..model.matching.names import name_list
from ..model.outcomes import Survival
from ..model.privacy import READ_AS_TEXT
from ..model.text import spell_cut, spell_name
from ..model.unknown_codes import codes_of
from .checks import NUMBER, count_alike, first_odd
from .sampling import FEWEST_NUMBERED_ROWS, LEFT_OUT_NUMBERING
from .time_notes import CHANGES_OVER_TIME, UNKNOWN_FOLLOW_UP, time_notes
from .training import Training

NUMBERS_THE_ROWS = "The rules use a column that numbers the rows"
LIKELY_CODES = "These values stand apart, like codes for unknown"
GIVES_AWAY = "One column alone tells the class almost perfectly"
LONE_CLASS = "Left out, as the only row of its class"
STRAY_TARGET = "Left out, as the target is infinite or far from all others"
FEW_CODES = "The target is numeric, but has only a few values"
#: How the notes begin. Widgets warn of them.
_TABLE_FAULTS = (
    *(NUMBERS_THE_ROWS, LEFT_OUT_NUMBERING, READ_AS_TEXT),
    *(LIKELY_CODES, GIVES_AWAY, LONE_CLASS, STRAY_TARGET, FEW_CODES),
    *(UNKNOWN_FOLLOW_UP, CHANGES_OVER_TIME),
)

_ROWS_READ = 1000
#: A numeric target of no more whole numbers than this may be codes for classes.
_FEW_CODES = 5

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


def column_notes(
    model: RuleModel, training: Training, given: Matcher, named: Collection[str]
) -> Iterator[str]:
    """`given` reads the table from before preprocessing. The user spoke of the columns `named`."""
    data, used = given.data, model.used_variables
    if training.domain.has_continuous_class:
        yield from _on_numeric_target(training, data)
    elif isinstance(training.outcome, Survival):
        yield from time_notes(model, training)
    elif lone := [spell_name(model.domain.class_var.values[value]) for value in training.lone]:
        yield (
            f"{LONE_CLASS}: {name_list(lone)}. One row can carry no rule. If it is a row of "
            "totals, remove it from the file."
        )
    if counters := [v.name for v in used if _numbers_the_rows(v, training)]:
        yield (
            f"{NUMBERS_THE_ROWS}: {name_list(counters)}. If it is an id, it only tells how the "
            "table was sorted. Make it a meta with Select Columns."
        )
    elif variable := _give_away(training, used):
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


def _on_numeric_target(training: Training, data: Table) -> Iterator[str]:
    if len(rows := training.strays):
        if len(data) != len(training.data):  # a preprocessor removed rows
            rows = np.flatnonzero(np.isin(data.ids, training.data.ids[rows]))
        numbers = name_list([str(row + 1) for row in rows])
        yield (
            f"{STRAY_TARGET}: row{'s' * (len(rows) > 1)} {numbers}. If it is a typing error, mend "
            "it in the file. If it is true, try the target's logarithm."
        )
    values = np.unique(training.y)
    if 1 < len(values) <= min(_FEW_CODES, len(training.y) / 3) and not np.any(values % 1):
        yield (f"{FEW_CODES}. If they are codes for classes, make it categorical with Edit Domain.")


def split_notes(model: RuleModel | None) -> tuple[list[str], list[str]]:
    """The notes that tell of a fault in the table, and the others. Each comes once."""
    notes = dict.fromkeys(() if model is None else model.notes)
    faults = [n for n in notes if n.startswith(_TABLE_FAULTS)]
    return faults, [note for note in notes if note not in faults]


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


def _give_away(training: Training, used: Sequence[Variable]) -> Variable | None:
    """The used column that alone tells the class nearly perfectly, if all others are weak."""
    if not training.domain.has_discrete_class:
        return None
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
    """Balanced accuracy, with chance at 0, of a leave-one-out vote within each bin of a column."""
    ordered = [np.sort(values) for values in of_class]
    edges = np.unique(np.concatenate([v if is_discrete else v[:: -len(v) // 8] for v in ordered]))
    bins = [np.searchsorted(edges, values) for values in ordered]
    counts = np.column_stack([np.bincount(b, minlength=len(edges)) for b in bins])
    sizes, chance = counts.sum(axis=0), 1 / len(of_class)
    second, first = np.sort(counts / sizes)[:, -2:, None].swapaxes(0, 1)
    is_right = (counts - 1) / (sizes - 1) > np.where(counts / sizes == first, second, first)
    return float(np.mean((counts * is_right).sum(axis=0) / sizes) - chance) / (1 - chance)
