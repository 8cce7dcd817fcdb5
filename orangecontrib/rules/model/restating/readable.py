"""Rules in the columns and units from before preprocessing, with short cuts for people to read."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import cast

import numpy as np
from Orange.data import Domain, Table, Variable

from ..conditions import Condition, Interval, ValueSet, merged
from ..endpoints import EventBy
from ..matching import Matcher
from ..matching.columns import Columns
from ..matching.names import name_list
from ..outcomes import Amounts, Classes, Survival, outcome_of
from ..rule import Rule
from ..rule_model import RuleModel
from .exact import on_raw_columns
from .undoing import RESCALING_ERROR, Undone, rounded

#: How far rounding may move a cut, in the units of its rescaled column.
_ROUNDING = 0.002
#: The same for rules to edit, in standard deviations of the data's column.
_ROUNDING_IN_DATA = 0.005
_KINDS = {Classes: "classes", Amounts: "a number", Survival: "a time to an event"}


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
        return with_short_cuts(condition, test, training_values(test.origin))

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
    return cast(Interval, with_short_cuts(intervals[0], tests[0], values)) if intervals else None


def with_short_cuts(condition: Condition, test: Undone, values: np.ndarray) -> Condition:
    """The `condition` that undoing `test` gave, without the digits that only the undoing made."""
    if not (test.is_rescaled or test.sorter):
        return condition
    unit = abs(test.unscaled(1.0) - test.unscaled(0.0)) if test.is_rescaled else 0.0
    return rounded(condition, values, lambda cut: _ROUNDING * unit + RESCALING_ERROR * abs(cut))


def restated(model: RuleModel, data: Table | None = None) -> list[Rule]:
    """The model's rules, uncounted and with the default rule last, on the columns of `data`.

    Without data, that is the table which the learner was given. Rescaling, discretising and
    one-hot columns are undone; imputation is left out. A ValueError names any other column.
    """
    data = getattr(model, "original_data", None) if data is None else data
    domain = model.original_domain if data is None else data.domain
    return restated_rules(model.rules_with_default, domain, data)


def restated_rules(rules: list[Rule], domain: Domain, data: Table | None) -> list[Rule]:
    """The rules of one model on `domain`. With `data` in that domain, their cuts are rounded."""
    outcome = outcome_of(domain)
    has_target = outcome.variable is not None
    if isinstance(outcome, Survival):  # those of a model for one time say no and yes
        rules = [replace(r, domain=domain) if _is_for_one_time(r) else r for r in rules]
    ours = type(outcome_of(rules[0].domain) if rules else outcome)
    if has_target and ours is not type(outcome):
        raise ValueError(
            f"The model predicts {_KINDS[ours]}, "
            f"but the data's target holds {_KINDS[type(outcome)]}."
        )
    classes = outcome.targets if has_target else ()
    if absent := sorted({rule.class_name for rule in rules}.difference(classes)):
        raise ValueError(f"The data's target lacks the model's classes: {name_list(absent)}.")

    def is_feature(variable: Variable) -> bool:
        return features.get(variable.name) == variable

    features = {variable.name: variable for variable in domain.attributes}
    columns = None if data is None else Columns(domain, data.X)
    tests = {c: Undone(c, is_feature) for rule in rules for c in rule.conditions}
    if lost := {c.variable.name for c, test in tests.items() if not is_feature(test.origin)}:
        raise _refusal(lost, "fit no feature of the data")
    plain = {c: raw for c, test in tests.items() if (raw := test.on_known_values())}
    if lost := {c.variable.name for c in tests.keys() - plain.keys()}:
        raise _refusal(lost, "skip a bin or are graded over categories, which a rule cannot do")
    for c, test in tests.items():
        plain[c] = _on_feature(plain[c], features[test.origin.name])
        if test.origin.is_continuous and (test.is_rescaled or test.sorter):
            plain[c] = _rounded(plain[c], columns, test.unscaled(0.0))
    return [
        Rule(merged(plain[c] for c in rule.conditions), classes.index(rule.class_name), domain)
        for rule in rules
    ]


def _is_for_one_time(rule: Rule) -> bool:
    return isinstance(getattr(rule.domain.class_var, "compute_value", None), EventBy)


def _refusal(names: set[str], why: str) -> ValueError:
    return ValueError(
        f"The model's conditions on {name_list(sorted(names))} {why}. "
        "Connect the data in the form that the model saw."
    )


def _on_feature(condition: Condition, variable: Variable) -> Condition:
    if isinstance(condition, ValueSet):  # the data may list the values in another order
        names = {condition.variable.values[code] for code in condition.values}
        return ValueSet(variable, frozenset(i for i, v in enumerate(variable.values) if v in names))
    return replace(condition, variable=variable)


def _rounded(condition: Condition, columns: Columns | None, centre: float) -> Condition:
    column = np.zeros(0) if columns is None else columns[condition.variable]
    column = np.sort(column[np.isfinite(column)])
    spread = _ROUNDING_IN_DATA * column.std() if len(column) else 0.0
    return rounded(condition, column, lambda cut: spread + RESCALING_ERROR * np.hypot(cut, centre))
