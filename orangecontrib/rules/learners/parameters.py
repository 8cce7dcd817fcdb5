"""A learner's parameters: each is a field of a dataclass, and is described in its docstring."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from Orange.data import Variable

from ..model.reading.names import Names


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
#: What the parameters of a beam search may be.
WIDTH, RULE_LENGTH = Number(1, 1000, whole=True), Number(1, 100, whole=True)
SEEDS = Number(0, whole=True), None
THREADS = Number(1, 1024, whole=True), -1, None


def parameter(default: Any, *allowed: Any, then: Callable[[Any], object] | None = None) -> Any:
    """A field, with what it may be. Each of `allowed` is a `Number`, a type, or a value.

    `then` checks a value further, unless it is the default, and raises for a bad one.
    """
    return field(default=default, metadata={"allowed": allowed, "then": then})


def check_all(learner: Any) -> None:
    for one in fields(learner) if is_dataclass(learner) else ():
        value = getattr(learner, one.name)
        if allowed := one.metadata.get("allowed"):
            check(one.name, value, *allowed)
        if (then := one.metadata.get("then")) and value is not one.default:
            then(value)


def descriptions(described: type) -> dict[str, str]:
    """Each parameter's text in the class's docstring, so that tooltips need none of their own."""
    found = re.findall(r"^(\w+)\n((?: {4}.*\n?)+)", inspect.getdoc(described) or "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in found}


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


def named_column(
    parameter: str, name: str, columns: Sequence[Variable], others: Mapping[str, str]
) -> Variable:
    """The one of `columns` that the user means. `others` says why each further name will not do."""
    names = Names([variable.name for variable in columns])
    if len(found := names.find(name)) == 1:
        return columns[found[0]]
    if found:
        reason = "fits several columns. Spell it exactly."
    else:
        reason = others.get(name) or f"the data does not have. {names.advice(name)}"
    raise ValueError(f"{parameter} names the column '{name}', which {reason}")
