"""A source's rules on the columns of its input, with the meaning that they had in the source."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import IsDefined

from ...model import Condition, Rule
from ...model.conditions import is_impossible, merged
from ...model.lineage import GUESS_VALUES
from ...model.matching.columns import dense_column
from ...model.restating.exact import by_origin, on_one_column
from ...model.restating.undoing import RESCALING_ERROR, Undone, rounded
from ...model.unknown_codes import UnknownCodes
from .sources import SourceRules

#: By what fraction of the gap between two values a cut may move, where they are not rounded.
_OF_GAP = 1e-5


def on_input_columns(
    source: SourceRules, data: Table, check: Callable[[], None]
) -> tuple[list[Rule], Domain]:
    """The rules that some row could meet, with one condition per column, and their domain.

    One-hot coding and rescaling are undone. Any other derived column is kept.
    """
    given = {variable.name: variable for variable in data.domain.attributes}

    def is_kept(variable: Variable) -> bool:
        kept = (Discretizer, IsDefined, UnknownCodes, *GUESS_VALUES)
        return given.get(variable.name) == variable or isinstance(variable.compute_value, kept)

    conditions = dict.fromkeys(c for rule in source.rules for c in rule.conditions)
    columns = dict(given)
    restated: dict[Condition, Condition] = {}
    for tests in by_origin(Undone(replace(c, unseen=frozenset()), is_kept) for c in conditions):
        check()
        exact = on_one_column(tests)
        columns[tests[0].origin.name] = variable = exact[0].variable
        precision = max(source.precision, RESCALING_ERROR * tests[0].is_rescaled)
        if variable.is_continuous and precision:
            exact = _rounded(exact, data, precision, tests[0].unscaled(0.0))
        restated.update(zip((test.condition for test in tests), exact))

    domain = Domain(list(columns.values()), data.domain.class_var)
    rules = []
    for rule in source.rules:
        check()
        parts = merged(restated[c] for c in rule.conditions)
        if not any(map(is_impossible, parts)):
            target = domain.class_var.values.index(rule.class_name)
            rules.append(Rule(parts, target, domain, quality=rule.quality))
    return rules, domain


def _rounded(
    conditions: list[Condition], data: Table, precision: float, centre: float
) -> list[Condition]:
    """The roundest cuts that the source, which measures from `centre`, cannot tell from its own."""
    variable = conditions[0].variable
    column = dense_column(data.transform(Domain([variable])).X, 0)
    values = np.unique(column[np.isfinite(column)])
    fill = getattr(variable.compute_value, "value", np.nan)
    known = values[values != fill]
    units = (10.0**-digits for digits in range(10) if np.array_equal(known, known.round(digits)))
    unit = next(units, 0.0)
    values = np.union1d(values, [] if np.isnan(fill) else [fill])

    def reach(cut: float) -> float:
        place = int(np.searchsorted(values, cut))
        near = np.append(values[max(place - 1, 0) : place + 1], cut)
        blur = 2 * precision * np.abs(near - centre).max() + RESCALING_ERROR * abs(centre)
        # Single precision blurs dates by minutes, and new rows would fall within such a move.
        return min(blur, unit / 4 or _OF_GAP * np.ptp(near))

    return [rounded(condition, values, reach) for condition in conditions]
