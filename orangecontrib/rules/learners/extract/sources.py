"""The rules of Orange's own CN2 models, and of trees. A tree has a rule for each leaf."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from Orange.classification import rules as stock
from Orange.classification.tree import SklTreeClassifier
from Orange.data import Domain, Table, Variable
from Orange.tree import MappedDiscreteNode, Node, NumericNode, TreeModel

from ...model import Condition, Interval, Rule, ValueSet

#: The base of Orange's CN2 learners, and of the CN2 Rule Induction widget's.
StockCN2: TypeAlias = stock._RuleLearner
#: A rule's conditions and class.
_Found = tuple[tuple[Condition, ...], int]
#: Each rule is counted on every row, and nobody reads so many.
MAX_RULES = 10_000


class SourceRules(NamedTuple):
    """Rules in order of priority, on the source's own columns. A column may be tested often."""

    rules: list[Rule]
    #: The class that the source gives a row which no rule covers, if it names one.
    default_class: str | None = None
    #: The relative precision with which the source compares numbers; 0 is exactly.
    precision: float = 0.0


def _rules(found: Iterable[_Found], domain: Domain) -> list[Rule]:
    rules = []
    for conditions, target in found:
        rules.append(Rule(conditions, int(target), domain))
        if len(rules) > MAX_RULES:
            raise ValueError(
                f"The source has over {MAX_RULES:,} rules, which is the limit. "
                "Limit its depth, or ask it for more rows in a leaf or rule."
            )
    return rules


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
    return SourceRules(_rules(found, model.domain), model.domain.class_var.values[_class(default)])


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


def read_tree(model: TreeModel) -> SourceRules:
    return SourceRules(_rules(_leaves(model), model.domain))


def read_skl_tree(model: SklTreeClassifier) -> SourceRules:
    precision = float(np.finfo(np.float32).eps)
    return SourceRules(_rules(_skl_leaves(model), model.domain), precision=precision)


def _leaves(model: TreeModel) -> Iterator[_Found]:
    pending: list[tuple[Node | None, Node, tuple]] = [(model.root, model.root, ())]
    while pending:
        node, parent, path = pending.pop()
        if node is None:  # an empty branch
            yield path, int(np.argmax(parent.value))
        elif not node.children:
            yield path, int(np.argmax(node.value))
        else:
            branches = list(zip(node.children, _tests(node)))
            pending += [(child, node, (*path, test)) for child, test in reversed(branches)]


def _tests(node: Node) -> list[Condition]:
    if isinstance(node, NumericNode):
        cut = float(node.threshold)
        return [Interval(node.attr, high=cut), Interval(node.attr, low=cut)]
    branches = np.arange(len(node.children))
    of_value = node.mapping if isinstance(node, MappedDiscreteNode) else branches
    return [
        ValueSet(node.attr, frozenset(np.flatnonzero(of_value == branch).tolist()))
        for branch in branches
    ]


def _skl_leaves(model: SklTreeClassifier) -> Iterator[_Found]:
    tree, classes = model.skl_model.tree_, model.skl_model.classes_
    pending: list[tuple[int, tuple]] = [(0, ())]
    while pending:
        node, path = pending.pop()
        if tree.children_left[node] < 0:
            yield path, classes[tree.value[node, 0].argmax()]
            continue
        variable = model.domain.attributes[tree.feature[node]]
        cut, goes_left = _exact_cut(float(tree.threshold[node]))
        below = Interval(variable, high=cut, high_closed=goes_left)
        above = Interval(variable, low=cut, low_closed=not goes_left)
        pending.append((tree.children_right[node], (*path, above)))
        pending.append((tree.children_left[node], (*path, below)))


def _exact_cut(threshold: float) -> tuple[float, bool]:
    """Where `float32(x) ≤ threshold`, scikit-learn's test, turns false, and if it holds there."""
    last = np.float32(threshold)
    if float(last) > threshold:
        last = np.nextafter(last, np.float32(-np.inf))
    cut = (float(last) + float(np.nextafter(last, np.float32(np.inf)))) / 2
    return cut, float(np.float32(cut)) <= threshold
