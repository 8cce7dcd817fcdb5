"""Orders in which people look for rules: by column, and then from low values to high."""

import math
from collections.abc import Sequence

from ...model import Condition, Interval, Ramp, Rule, ValueSet


def by_cuts(rule: Rule) -> list[tuple[str, float, float]]:
    """A key that sorts columns by name, and puts `age > 30` before `age > 100`."""
    return [(c.variable.name.casefold(), *_ends(c)) for c in rule.conditions]


def card_order(rules: Sequence[Rule]) -> list[int]:
    """The rules' indices. Those on the same columns stand together, the heaviest group first."""
    groups: dict[frozenset[str], list[int]] = {}
    for index in sorted(range(len(rules)), key=lambda index: -abs(rules[index].weight)):
        columns = frozenset(condition.variable.name for condition in rules[index].conditions)
        groups.setdefault(columns, []).append(index)
    return [
        index
        for group in groups.values()
        for index in sorted(group, key=lambda index: sorted(by_cuts(rules[index])))
    ]


def _ends(condition: Condition) -> tuple[float, float]:
    if isinstance(condition, Interval):
        low, high = condition.low, condition.high
        return -math.inf if low is None else low, math.inf if high is None else high
    if isinstance(condition, Ramp):
        start, end = condition.start, condition.end
        return (start, math.inf) if start < end else (-math.inf, start)
    if isinstance(condition, ValueSet):
        return min(condition.values, default=0), max(condition.values, default=0)
    return math.inf, math.inf
