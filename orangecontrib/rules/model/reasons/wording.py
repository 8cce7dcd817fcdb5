"""A value in words, beside the cut that makes it matter."""

import math
from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Variable

from ..conditions import Condition, Interval
from ..restating.rules import restated_rules
from ..rule import Rule
from ..text import RESCALED, is_dated, spell_cut
from ..units import is_rescaled

#: By whether the value lies above the cut, and whether it may also equal it.
_SIDES = {(1, 0): "above", (1, 1): "at least", (0, 0): "below", (0, 1): "at most"}
_DATED_SIDES = {(1, 0): "after", (1, 1): "not before", (0, 0): "before", (0, 1): "not after"}


def column_label(variable: Variable) -> str:
    return f"{variable.name} {RESCALED}" if is_rescaled(variable) else variable.name


def value_text(variable: Variable, value: float) -> str:
    """Empty for an unknown value."""
    if math.isnan(value):
        return ""
    if variable.is_discrete:
        return variable.values[int(value)]
    exact = spell_cut(variable, value)
    return exact if variable.is_time or len(exact) < 16 else f"{value:.6g}"


def interval_on(variable: Variable, conditions: Sequence[Condition], rule: Rule) -> Interval | None:
    """Some of the rule's conditions as one range of `variable`, from which they are computed."""
    if variable.is_discrete:
        return None
    domain = Domain([variable], rule.domain.class_var)
    try:
        [raw] = restated_rules([Rule(tuple(conditions), rule.target, rule.domain)], domain, None)
    except ValueError:  # such as bins with a gap
        return None
    return next((c for c in raw.conditions if isinstance(c, Interval)), None)


def phrases(variable: Variable, values: np.ndarray, interval: Interval | None) -> list[str]:
    """Such as "age is 61, above 50", for each value."""
    name, sides = column_label(variable), _DATED_SIDES if is_dated(variable) else _SIDES
    texts = [value_text(variable, value) or "unknown" for value in values.tolist()]
    if interval is None:
        return [f"{name} is {text}" for text in texts]
    # Each end, its text, and whether the end itself goes with the values above it.
    ends = [
        (cut, value_text(variable, cut), with_above)
        for cut, with_above in (
            (interval.low, interval.low_closed),
            (interval.high, not interval.high_closed),
        )
        if cut is not None
    ]

    def phrase(value: float, text: str) -> str:
        below, above = "", ""
        for cut, spelled, with_above in ends:
            if value > cut or (value == cut and with_above):
                below = "" if spelled == text else f"{sides[1, with_above]} {spelled}"
            elif value <= cut:
                above = "" if spelled == text else f"{sides[0, not with_above]} {spelled}"
                break
        bounds = f"{below} and {above}" if below and above else below or above
        return f"{name} is {text}, {bounds}" if bounds else f"{name} is {text}"

    return list(map(phrase, values.tolist(), texts))
