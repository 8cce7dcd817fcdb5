"""From a source's rules to the lines that a card may have, which are all for one class."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from ...model import Condition, Interval, Missing, Ramp, Rule, ValueSet
from ...model.conditions import merged
from ...rounding import roundest
from ..evc.knowledge import Knowledge

Premise = tuple[Condition, ...]

#: How far along a graded condition its steps lie, and how far rounding may move them.
_STEPS, _PLAY = (0.5, 0.25, 0.75), 0.12
_DAY = 86_400


def in_steps(rule: Rule, knowledge: Knowledge) -> list[Rule]:
    """Yes-or-no rules that stand for a graded one, the halfway step first. Others stay whole."""
    choices = (_steps(c, knowledge) if isinstance(c, Ramp) else [c] for c in rule.conditions)
    return [replace(rule, conditions=merged(premise)) for premise in product(*choices)]


def _steps(ramp: Ramp, knowledge: Knowledge) -> list[Condition]:
    variable, span = ramp.variable, ramp.end - ramp.start
    places, play = [ramp.start + part * span for part in _STEPS], _PLAY * abs(span)
    if allowed := knowledge.cuts.get(variable.name):
        places += [cut for cut in allowed if 0 <= (cut - ramp.start) / span <= 1]
        cuts = [min(allowed, key=lambda cut: abs(cut - place)) for place in places]
    elif variable.is_time:
        unit = _DAY if 2 * play > _DAY else 1
        cuts = [float(round(place / unit) * unit) for place in places]
    else:
        cuts = [roundest(place - play, place + play) for place in places]
    return [
        Interval(variable, low=cut) if span > 0 else Interval(variable, high=cut)
        for cut in dict.fromkeys(cuts)
    ]


def candidates(rules: list[Rule], target: int, knowledge: Knowledge, whole: bool) -> list[Rule]:
    """The rules for `target`, the others turned round, and parts of both unless `whole`.

    The shortest come first, so that they win a tie.
    """
    found = [
        Rule(worded, target, rule.domain)
        for rule in rules
        for premise in _premises(rule, target, whole)
        for worded in product(*(knowledge.wordings(condition, target) for condition in premise))
        if worded
    ]
    return sorted(dict.fromkeys(found), key=lambda rule: len(rule.conditions))


def as_one_line(rule: Rule, target: int, knowledge: Knowledge) -> Rule | None:
    """The one rule for `target` that says what this rule says, if there is such."""
    if rule.target == target:
        return Rule(rule.conditions, target, rule.domain)
    if len(rule.conditions) > 1:
        return None
    turned = opposites(rule.conditions[0])
    worded = knowledge.wordings(turned[0], target) if len(turned) == 1 else []
    return Rule((worded[0],), target, rule.domain) if len(worded) == 1 else None


def opposites(condition: Condition) -> list[Condition]:
    """Conditions of which exactly one holds wherever this one fails."""
    variable = condition.variable
    if isinstance(condition, Interval):
        low, high = condition.low, condition.high
        below = Interval(variable, high=low, high_closed=not condition.low_closed)
        above = Interval(variable, low=high, low_closed=not condition.high_closed)
        sides: list[Condition] = [s for s, end in ((below, low), (above, high)) if end is not None]
        return sides or [Missing(variable)]
    if not variable.is_discrete:
        return [Interval(variable)]
    every = frozenset(range(len(variable.values)))
    if not isinstance(condition, ValueSet):
        return [ValueSet(variable, every)]
    inside, outside = (values - condition.unseen for values in (condition.values, every))
    outside -= inside
    if not outside:
        return [Missing(variable)]
    # Unseen categories count as unknown on either side, so they go where they are not printed.
    return [replace(condition, values=every - inside if len(inside) < len(outside) else outside)]


def _premises(rule: Rule, target: int, whole: bool) -> Iterator[Premise]:
    conditions = rule.conditions
    if rule.target == target:
        yield conditions
        if not whole:
            for index, condition in enumerate(conditions):
                yield (condition,)
                yield conditions[:index] + conditions[index + 1 :]
        return
    # Points against "A and B" are the same points for "not A", and for "A and not B".
    for order in conditions, conditions[::-1]:
        for index, condition in enumerate(order):
            for opposite in opposites(condition):
                yield (opposite,)
                yield (*order[:index], opposite)
