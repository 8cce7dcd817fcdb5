"""Reads one typed rule. The text is parsed, never evaluated."""

import re
from collections import Counter
from collections.abc import Iterator

from Orange.data import Domain

from . import scanner as signs
from .condition_parser import ConditionParser
from .conditions import Condition
from .merging import is_impossible, merged
from .names import Names
from .rule import Rule
from .scanner import Scanner

#: The numbers before a rule in a printed model; or a list's number, label or bullet.
LABEL = re.compile(
    r"(?:(?:default|–|[-−]?\d[\d.,]*%?)\s+)+(?=if\b)"
    r"|(?:r(?:ule)?\s*#?\d+\s*[.:)]|\(\d+\)|\d+\s*[:)]|\d+\.(?!\d)|[a-z]\))"
    r"|[-–—*+](?![\d.>])|[•·◦▪‣\uf0b7]",
    re.IGNORECASE,
)
# Conditions are only ever joined by AND, so brackets around them change nothing.
_OPENING, _CLOSING = re.compile(r"\([\s(]*"), re.compile(r"[\s)]*")
_THEN = re.compile(rf",?\s*(?:{signs.THEN.pattern})", re.IGNORECASE)
_IS = re.compile(r"==?|:=?|is\b", re.IGNORECASE)
_BEFORE_IS = re.compile(r"(?=[=:]|(?<=\s)is\b)", re.IGNORECASE)
_END = re.compile(rf"[\s.;,)]*(?:$|{signs.COMMENT.pattern})")


class RuleTextError(ValueError):
    """What is wrong with a line. `start` and `end` are the place of the word in it."""

    def __init__(self, reason: str, line: int, start: int, end: int) -> None:
        super().__init__(reason, line, start, end)
        self.reason, self.line, self.start, self.end = reason, line, start, end

    def __str__(self) -> str:
        return f"Line {self.line}: {self.reason}"


class RuleParser:
    """Rules on `domain`. If preprocessors made it, `typed_for` is the domain before them."""

    def __init__(self, domain: Domain, typed_for: Domain | None = None) -> None:
        self._domain = domain
        self._conditions = ConditionParser(domain, domain if typed_for is None else typed_for)
        self._target = Names([domain.class_var.name])

    def parse(self, text: str, number: int = 1) -> Rule:
        """The uncounted rule on a line, or a RuleTextError for line `number`."""
        line = Scanner(text)
        for typed, at in self._premises(line):
            target = self._conclusion(line, at)
            if target is not None:
                conditions = merged(typed)
                if reason := _contradiction(typed, conditions):
                    raise RuleTextError(reason, number, line.skip(0), at)
                return Rule(conditions, target, self._domain)
        start, end, word_reason = line.failure
        raise RuleTextError(word_reason(), number, start, end)

    def _premises(self, line: Scanner) -> Iterator[tuple[tuple[Condition, ...], int]]:
        """Each way to read the line up to its class."""
        for start in dict.fromkeys([0, line.take(LABEL, 0) or 0]):
            for at in dict.fromkeys([line.take(signs.IF, start) or start, start]):
                yield from self._conjunctions(line, at)
                if end := line.take(_THEN, line.take(signs.TRUE, at) or at):
                    yield (), end
            if end := line.take(signs.ELSE, start):
                yield (), line.take(_THEN, end) or end

    def _conjunctions(self, line: Scanner, at: int) -> Iterator[tuple[tuple[Condition, ...], int]]:
        stack: list[tuple[tuple[Condition, ...], int]] = [((), at)]
        tried = set()
        while stack:
            earlier, at = stack.pop()
            if at in tried:
                continue
            tried.add(at)
            onward = []
            for start in dict.fromkeys([line.take(_OPENING, at) or at, at]):
                for condition, end in self._conditions.conditions(line, start):
                    conditions, end = (*earlier, condition), line.take(_CLOSING, end) or end
                    if after := line.take(_THEN, end):
                        yield conditions, after
                    elif after := line.take(signs.AND, end):
                        onward.append((conditions, line.take(signs.AND, after) or after))
                    elif after := line.take(signs.OR, end):
                        reason = "A rule has no OR. Write two rules, or a set: column in {a, b}."
                        line.fail(end, after, reason)
                    else:
                        line.expected(end, "AND, or THEN and a class,")
            stack += reversed(onward)

    def _conclusion(self, line: Scanner, at: int) -> int | None:
        """The class in `target = value`, or in a bare `value`."""
        target, at = self._domain.class_var, line.skip(at)
        starts = []
        for start in dict.fromkeys([at, line.take(_OPENING, at) or at]):
            named = line.names(start, self._target, _BEFORE_IS, None)
            starts += [after for _, end in named if (after := line.take(_IS, end))]
        if not starts:
            for word, end in line.words(at, _BEFORE_IS, 0):
                if line.take(_IS, end):
                    reason = f"The target is '{target.name}', not '{signs.shortened(word)}'."
                    line.fail(at, end, reason)
        for start in [*starts, at]:
            # The longest first, since a class may end in a full stop or hold a #.
            for code, end in self._conditions.values(line, target, start, signs.CLASS_END)[::-1]:
                if line.take(_END, end):
                    return code
                line.expected(end, "the end of the rule")
        return None


def _contradiction(typed: tuple[Condition, ...], conditions: tuple[Condition, ...]) -> str | None:
    per_column = Counter(condition.variable.name for condition in conditions)
    for condition in conditions:
        name = condition.variable.name
        # An empty set may stand, since a rule can print one.
        empty_set = condition.variable.is_discrete and condition in typed
        if per_column[name] > 1 or (is_impossible(condition) and not empty_set):
            return f"No value of '{name}' can meet what this rule asks of it."
    return None
