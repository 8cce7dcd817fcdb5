"""What could come next in a rule that is being typed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from Orange.data import Domain, Variable

from ..outcomes import outcome_of
from ..text import spell_column, spell_name
from . import scanner as signs
from .names import Names, loose
from .parser import LABEL

_MOST = 200
_JOINING = ("AND", "THEN")
_CLOSED_QUOTES = re.compile(r'"(?:[^"\\]|\\.)*"')
_SETS = re.compile(r"\{[^}]*")
_JOINT = re.compile(f"(?P<then>{signs.THEN.pattern})|{signs.AND.pattern}", re.IGNORECASE)
_COMMENT = re.compile(rf"(?:^|\s)(?:{signs.COMMENT.pattern})")


class Completion(NamedTuple):
    """Any of `choices` may take the place of the text from `start` on."""

    start: int
    choices: list[str]


class Completions:
    """Column names, values and joining words, spelled so that they read back."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._columns = Names([variable.name for variable in domain.attributes])
        self._spelled = [spell_column(variable) for variable in domain.attributes]

    def after(self, text: str) -> Completion:
        """For the text of a line up to the cursor."""
        masked = _mask(_CLOSED_QUOTES, text)
        masked = _mask(re.compile('".*'), masked)
        if _COMMENT.search(masked):
            return Completion(len(text), [])
        line = signs.Scanner(masked)
        start = line.take(LABEL, 0) or 0
        after_if, after_else = line.take(signs.IF, start), line.take(signs.ELSE, start)
        start, concluding = after_if or after_else or start, bool(after_else and not after_if)
        for joint in _JOINT.finditer(_mask(_SETS, masked), start):
            start, concluding = joint.end(), concluding or bool(joint["then"])
        start = line.take(re.compile(r"[\s(]*"), start) or start

        operator = signs.OPERATOR.search(masked, start)
        outcome = outcome_of(self._domain)
        if concluding and operator:
            return _matching(text, line.skip(operator.end()), map(spell_name, outcome.targets))
        if concluding and Names(outcome.targets).find(text[start:]):  # a bare class is whole too
            return Completion(start, [])
        if concluding:
            return _matching(text, start, map(outcome.conclusion, range(len(outcome.targets))))
        if not operator and (graded := self._graded(text, start)):
            return graded
        if not operator:
            return _matching(text, start, self._spelled)
        variable, rest = self._column(text[start : operator.start()]), line.skip(operator.end())
        if variable is None and not signs.OPERATOR.search(masked, rest):  # 3 < column
            return _matching(text, rest, self._spelled if operator[0][0] in "<>≤≥" else ())
        if operator[0].lower().endswith(("missing", "known")):
            return _matching(text, rest, _JOINING if text[rest:] else ())
        values = [spell_name(value) for value in getattr(variable, "values", ())]
        if masked.rfind("{") > max(masked.rfind("}"), start):
            return _matching(text, line.skip(max(map(masked.rfind, "{,")) + 1), values)
        found = _matching(text, rest, values)
        last = masked.rfind(" ") + 1
        if last > rest and text[last:] and not found.choices:
            return _matching(text, last, _JOINING)
        return found

    def _graded(self, text: str, start: int) -> Completion | None:
        """After a numeric column's name, and in the rest of a graded condition."""
        last, way = text.rfind(" ") + 1, signs.RAMP.search(text, start)
        variable = self._column(text[start : way.start() if way else last])
        is_name = _matching(text, start, self._spelled).choices or self._column(text[start:])
        if is_name or not (variable and variable.is_continuous and text[last:]):
            return None
        if not way or way.start() == last:
            return _matching(text, last, ("rises from", "falls from"))
        has_end = signs.TO.search(text[:last], way.end())
        return _matching(text, last, _JOINING if has_end else ())

    def _column(self, typed: str) -> Variable | None:
        found = self._columns.find(signs.MARK.sub("", typed).strip().strip('"'))
        return self._domain.attributes[found[0]] if found else None


def _mask(pattern: re.Pattern[str], text: str) -> str:
    """The text with these parts made plain, so that signs inside them do not count."""
    return pattern.sub(lambda match: "_" * len(match[0]), text)


def _matching(text: str, start: int, choices: Iterable[str]) -> Completion:
    """Those that begin as typed, then those with a later word that does; none once it is whole."""
    if text[start - 1 : start].isalnum():  # a choice would be glued to IF or AND
        return Completion(start, [])
    typed = loose(text[start:]).strip('"')
    begun, inner = [], []
    for choice in choices:
        key = loose(choice).strip('"')
        if key == typed:
            return Completion(start, [])
        if key.startswith(typed):
            begun.append(choice)
        elif any(loose(word).lstrip('"').startswith(typed) for word in choice.split()):
            inner.append(choice)
    return Completion(start, (begun + inner)[:_MOST])
