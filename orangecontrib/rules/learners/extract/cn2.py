"""The rules of Orange's own CN2 learners."""

import copy
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from Orange.classification import rules as stock
from Orange.data import Table, Variable

from ...model import Condition, Interval, ValueSet
from .source import SourceRules, rules_of

#: The base of them all, and of the CN2 Rule Induction widget's learner.
StockCN2: TypeAlias = stock._RuleLearner


class _Unequal(ValueSet):
    """The stock ≠, which an unknown value meets if nothing has imputed it."""

    def meets(self, column: np.ndarray) -> np.ndarray:
        return super().meets(column) | np.isnan(column)


def fit_cn2(learner: StockCN2, data: Table, check: Callable[[], None]) -> Any:
    """Calls `check` before each rule, since the stock CN2 reports no progress."""

    def data_stopping(*arguments: Any) -> bool:
        check()
        return learner.data_stopping(*arguments)

    watched = copy.copy(learner)
    watched.data_stopping = data_stopping
    data = data.to_dense()
    if not data.has_weights():
        return watched(data)
    # Its imputation fails on weighted numbers, though its search takes them.
    unweighted = Table.from_numpy(data.domain, data.X, data.Y)
    return watched.fit_storage(data.transform(learner.preprocess(unweighted).domain))


def read_cn2(model: Any) -> SourceRules:
    columns, (*rules, default) = model.domain.attributes, model.rule_list
    found = []
    for rule in rules:
        # Where nothing has imputed, its search also tries "≠ unknown", which every row meets.
        tests = [s for s in rule.selectors if not np.isnan(s.value)]
        if tests:
            conditions = tuple(_condition(columns[s.column], s.op, s.value) for s in tests)
            found.append((conditions, _class(rule)))
        elif rule.selectors:
            default = rule
    return SourceRules(
        rules_of(found, model.domain), model.domain.class_var.values[_class(default)]
    )


def _class(rule: stock.Rule) -> int:
    # Not `rule.prediction`: that breaks ties at random, and the model does not use it.
    return int(np.argmax(rule.probabilities) if rule.target_class is None else rule.target_class)


def _condition(variable: Variable, operator: str, value: float) -> Condition:
    if operator == "<=":
        return Interval(variable, high=float(value))
    if operator == ">=":
        return Interval(variable, low=float(value), low_closed=True)
    if operator == "==":
        return ValueSet(variable, frozenset({int(value)}))
    return _Unequal(variable, frozenset(range(len(variable.values))) - {int(value)})
