"""A tree as rules: one per leaf, whose conditions are the tests on the way to it."""

from collections.abc import Iterator

import numpy as np
from Orange.classification.tree import SklTreeClassifier
from Orange.tree import MappedDiscreteNode, Node, NumericNode, TreeModel

from ...model import Condition, Interval, ValueSet
from .source import SourceRules, rules_of

Leaves = Iterator[tuple[tuple[Condition, ...], int]]


def read_tree(model: TreeModel) -> SourceRules:
    return SourceRules(rules_of(_leaves(model), model.domain))


def read_skl_tree(model: SklTreeClassifier) -> SourceRules:
    precision = float(np.finfo(np.float32).eps)
    return SourceRules(rules_of(_skl_leaves(model), model.domain), precision=precision)


def _leaves(model: TreeModel) -> Leaves:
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


def _skl_leaves(model: SklTreeClassifier) -> Leaves:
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
