"""Checking parameters from a table of what each may be."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

#: For a parameter's name, its alternatives: each is a `Number`, a type, or a value such as None.
Constraints = Mapping[str, tuple[Any, ...]]


@dataclass(frozen=True)
class Number:
    """A finite number in a range. True and False are not numbers."""

    least: float
    most: float = math.inf
    whole: bool = False
    #: Whether `least` itself is left out.
    above: bool = False
    example: float | None = None

    def __contains__(self, value: Any) -> bool:
        if isinstance(value, bool) or not isinstance(value, Integral if self.whole else Real):
            return False
        number: Any = value
        large_enough = number > self.least if self.above else number >= self.least
        return large_enough and number <= self.most and number != math.inf

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        if self.above:
            span = f"above {self.least:g} and at most {self.most:g}"
        elif self.most == math.inf:
            span = f"of {self.least:g} or more"
        else:
            span = f"from {self.least:g} to {self.most:,.0f}"
        return f"{kind} {span}" + ("" if self.example is None else f" (such as {self.example:g})")


PROBABILITY = Number(0, 1, above=True, example=0.05)
#: The parameters that every learner with a beam search has.
SEARCH: Constraints = {
    "width": (Number(1, 1000, whole=True),),
    "max_rule_complexity": (Number(1, 100, whole=True),),
    "min_coverage": (Number(0),),
    "m": (Number(0),),
    "random_state": (Number(0, whole=True), None),
    "n_jobs": (Number(1, 1024, whole=True), -1, None),
}


def check_all(owner: object, constraints: Constraints) -> None:
    for name, allowed in constraints.items():
        check(name, getattr(owner, name), *allowed)


def check(name: str, value: Any, *allowed: Any) -> None:
    """Raise a ValueError that says what the parameter may be, unless it is one of those."""
    if not any(_is(value, alternative) for alternative in allowed):
        *others, last = map(_in_words, allowed)
        either = f"{', '.join(others)} or {last}" if others else last
        raise ValueError(f"{name} must be {either}, not {value!r}.")


def _is(value: Any, alternative: Any) -> bool:
    if isinstance(alternative, Number):
        return value in alternative
    if isinstance(alternative, type):
        return isinstance(bool(value) if isinstance(value, np.bool_) else value, alternative)
    return isinstance(value, str | Integral | None) and value == alternative


def _in_words(alternative: Any) -> str:
    if isinstance(alternative, type):
        words = {bool: "True or False", str: "text", Mapping: "a dict"}
        return words.get(alternative, f"a {alternative.__name__}")
    return str(alternative) if isinstance(alternative, Number) else repr(alternative)
