"""Cuts in the raw units for people to read, and so with few digits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np
from Orange.data import Variable

from ..conditions import Condition, Interval, merged
from ..matching import Matcher
from ..rule_model import RuleModel
from .exact import on_raw_columns
from .undoing import RESCALING_ERROR, Undone, rounded

#: How far rounding may move a cut, in the units of its rescaled column.
_ROUNDING = 0.002


def in_raw_units(model: RuleModel) -> RuleModel:
    """With short cuts, which keep the training rows on their sides where the model has those.

    A ValueError names the columns that cannot be undone.
    """
    raw, data = on_raw_columns(model), getattr(model, "original_data", None)
    undone = (Undone(c) for rule in model.rules for c in rule.conditions)
    tests = {test.origin.name: test for test in undone}

    @cache
    def training_values(origin: Variable) -> np.ndarray:
        if data is None:
            return np.zeros(0)
        column = Matcher(data, raw.original_domain).column_or_unknown(origin)
        return np.unique(column[~np.isnan(column)])

    def shortened(condition: Condition) -> Condition:
        test = tests[condition.variable.name]
        return _with_short_cuts(condition, test, training_values(test.origin))

    raw.rules = [replace(r, conditions=tuple(map(shortened, r.conditions))) for r in raw.rules]
    return raw


def interval_on(
    variable: Variable, conditions: Sequence[Condition], values: np.ndarray
) -> Interval | None:
    """Conditions on columns made from `variable` as one range of it, if they are one.

    Rounding its cuts leaves the sorted `values` on their sides.
    """
    tests = [Undone(condition, lambda column: column == variable) for condition in conditions]
    undone = [test.on_known_values() for test in tests if test.origin == variable]
    intervals = merged(condition for condition in undone if isinstance(condition, Interval))
    return cast(Interval, _with_short_cuts(intervals[0], tests[0], values)) if intervals else None


def _with_short_cuts(condition: Condition, test: Undone, values: np.ndarray) -> Condition:
    """The `condition` that undoing `test` gave, without the digits that only the undoing made."""
    if not (test.is_rescaled or test.sorter):
        return condition
    unit = abs(test.unscaled(1.0) - test.unscaled(0.0)) if test.is_rescaled else 0.0
    return rounded(condition, values, lambda cut: _ROUNDING * unit + RESCALING_ERROR * abs(cut))
