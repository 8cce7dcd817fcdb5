"""A value in words, beside the cut that makes it matter."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from Orange.data import Variable

from ..conditions import Interval
from ..print_names import label_of, with_unit
from ..text import is_dated, spell_cut, spell_number

#: By whether the value lies above the cut, and whether it may also equal it.
_SIDES = {(1, 0): "above", (1, 1): "at least", (0, 0): "below", (0, 1): "at most"}
_DATED_SIDES = {(1, 0): "after", (1, 1): "not before", (0, 0): "before", (0, 1): "not after"}


def value_text(variable: Variable, value: float) -> str:
    """Empty for an unknown value."""
    return "" if math.isnan(value) else _speller(variable)(value)


def phrases(variable: Variable, values: np.ndarray, interval: Interval | None) -> list[str]:
    """Such as "age is 61, above 50", for each value."""
    name, spell = label_of(variable), _speller(variable)
    unit = with_unit(variable, "")
    sides = _DATED_SIDES if is_dated(variable) else _SIDES
    cuts = [(cut, spell(cut), is_below) for cut, is_below in (interval.ends if interval else ())]

    def bounds(passed: int, text: str = "") -> str:
        """The nearest cut on either side, unless it only repeats the value's `text`."""
        near = [(cut, 1) for cut in cuts[:passed][-1:]] + [(cut, 0) for cut in cuts[passed:][:1]]
        words = [f"{sides[up, below != up]} {cut}" for (_, cut, below), up in near if cut != text]
        return f", {' and '.join(words)}" if words else ""

    passed = np.zeros(len(values), dtype=int)
    for cut, _, is_below in cuts:
        passed += values > cut if is_below else values >= cut
    usual, spelled = [bounds(count) for count in range(3)], [text for _, text, _ in cuts]
    texts = ["" if math.isnan(value) else spell(value) for value in values.tolist()]
    return [
        f"{name} is {text}{unit}{bounds(count, text) if text in spelled else usual[count]}"
        if text
        else f"{name} is unknown"
        for text, count in zip(texts, passed.tolist())
    ]


def against_usual(variable: Variable, side: float) -> str:
    """What follows a value whose graded condition has no cut to name."""
    if variable.is_discrete or abs(side) < 1e-9:
        return ""
    words = ("earlier", "later") if is_dated(variable) else ("lower", "higher")
    return f", {words[side > 0]} than usual"


def _speller(variable: Variable) -> Callable[[float], str]:
    """Asks the variable's kind once, which takes longer than spelling a number."""
    if variable.is_discrete:
        names = (*variable.values, "a new category")
        return lambda code: names[int(code)]
    return partial(spell_cut, variable) if variable.is_time else _number


def _number(value: float) -> str:
    exact = spell_number(value)
    return exact if len(exact) < 16 else f"{value:.6g}"
