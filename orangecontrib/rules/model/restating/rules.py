"""A model's rules for a person to edit, in the columns and units before preprocessing."""

from dataclasses import replace

import numpy as np
from Orange.data import Domain, Table, Variable

from ..conditions import Condition, ValueSet, merged
from ..matching.columns import Columns
from ..matching.names import name_list
from ..rule import Rule
from ..rule_model import RuleModel
from .undoing import RESCALING_ERROR, Undone, rounded

#: How far rounding may move a cut, in standard deviations of its column.
_ROUNDING = 0.005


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
    classes = getattr(domain.class_var, "values", ())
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
        raise _refusal(lost, "skip a bin, which an interval cannot do")
    for c, test in tests.items():
        plain[c] = _on_feature(plain[c], features[test.origin.name])
        if test.origin.is_continuous and (test.is_rescaled or test.sorter):
            plain[c] = _rounded(plain[c], columns, test.unscaled(0.0))
    return [
        Rule(merged(plain[c] for c in rule.conditions), classes.index(rule.class_name), domain)
        for rule in rules
    ]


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
    spread = _ROUNDING * column.std() if len(column) else 0.0
    return rounded(condition, column, lambda cut: spread + RESCALING_ERROR * np.hypot(cut, centre))
