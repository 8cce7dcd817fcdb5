"""Reads one typed rule. The text is parsed, never evaluated."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from Orange.data import Domain

from ..conditions import Condition, Missing, Ramp, is_impossible, merged
from ..outcomes import Classes, Outcome, Survival, outcome_of
from ..rule import Rule
from . import scanner as signs
from .condition_parser import ConditionParser
from .names import Names
from .scanner import Scanner

#: The numbers before a rule in a printed model; or a list's number, label or bullet.
LABEL = re.compile(
    r"(?:(?:default|–|[-−+<>]?\d[\d.,]*(?:e[-+]\d+)?%?)\s+)+(?=if\b)"
    r"|(?:rule\s*#?\w{1,4}\s*[-–—.:)]?|r\d+|[a-z]\.|[ivx]+[.)])\s+(?=if\b)"
    r"|r(?:ule)?\s*#?[\d₀-₉]+\s*[.:)]|\(\d+\)|\[\d+\]|\d+\.?\s*[:)]|\d+\.(?!\d)|[a-z]\)"
    r"|[-–—*+](?![\d.>])|[•·◦▪‣\uf0b7]",
    re.IGNORECASE,
)
# Conditions are only ever joined by AND, so brackets around them change nothing.
_OPENING, _CLOSING = re.compile(r"\([\s(]*"), re.compile(r"[\s)]*")
_THEN = re.compile(rf",?\s*(?:{signs.THEN.pattern})", re.IGNORECASE)
_THEN_WORD = re.compile(r"then\b", re.IGNORECASE)
_IS = re.compile(r"==?|:=?|is\b", re.IGNORECASE)
_BEFORE_IS = re.compile(r"(?=[=:]|(?<=\s)is\b)", re.IGNORECASE)
#: Counts after a rule: in brackets, as other tools print them, or in a table's next cells. Those
#: begin with a figure, and may hold words, but no sign of another rule.
_FIGURES = (
    r"\([\d\s.,/%]+\)|\[[\d\s.,/%]+\]"
    rf"|(?<=\t)(?:[-+−–\d]|[<>]\d)(?:(?!{signs.THEN.pattern}|{signs.COMMENT.pattern}|=|\b(?:if|and|else)\b).)*+"
)
_END = re.compile(
    rf"[\s.;,)]*(?:(?P<figures>{_FIGURES})[\s.;,]*)?(?:$|{signs.COMMENT.pattern})", re.IGNORECASE
)
#: In a label, what shows that it is more than a list's number.
_WEIGHT = re.compile(r"\d[.,]\d|\d%|^\s*[-−+]\d|\d\s+\d")
_ELSE_IF = re.compile(r"(?:else\s*|el)if\b", re.IGNORECASE)
_DASH_AND_NUMBER = re.compile(r"[-–]\s+\d[\d.,]*(?=\s*[<>≤≥])")
_LATE_IF = re.compile(r"(?<!\w)if(?![\w./+%-])", re.IGNORECASE)
_STOP = re.compile(r"[.;,](?=\s)")
_FOREIGN = re.compile(
    r"^\s*[|:]|[<>=]\s*[\w.]+:\s*$"  # a tree's branch
    r"|\S:\s[^:=]*\(\d[\d./]*\)\s*$"  # a leaf of PART, J48 or C5.0
    r"|->\s+class\s[^=>]*\[[\d.]+\]"  # the class of a rule of C5.0
    r"|^\s*\d+\).*\((?:0\.\d+ ?){2,}\)[ *]*$"  # a node of rpart
)

_OF_RISK = "For a time to an event, write THEN risk is higher or THEN risk is lower."

#: What is skipped in a rule, and why.
SKIPPED_FIGURES = "Figures skipped: the data sets the weights."
SKIPPED_ELSE = "ELSE skipped: it needs first match."


class Parsed(NamedTuple):
    rule: Rule
    skipped: tuple[str, ...]


class RuleTextError(ValueError):
    """What is wrong with a line. `start` and `end` are the place of the word in it."""

    def __init__(self, reason: str, line: int, start: int, end: int) -> None:
        super().__init__(reason, line, start, end)
        self.reason, self.line, self.start, self.end = reason, line, start, end

    def __str__(self) -> str:
        return f"Line {self.line}: {self.reason}"


class _Chain(NamedTuple):
    """The conditions read so far. Readings share their beginnings, so none is copied."""

    earlier: "_Chain | None"
    last: Condition

    def conditions(self) -> tuple[Condition, ...]:
        chain, backwards = self, [self.last]
        while chain.earlier is not None:
            chain = chain.earlier
            backwards.append(chain.last)
        return tuple(reversed(backwards))


class RuleParser:
    """Rules on `domain`. If preprocessors made it, `typed_for` is the domain before them."""

    def __init__(self, domain: Domain, typed_for: Domain | None = None) -> None:
        self._domain = domain
        self._conditions = ConditionParser(domain, domain if typed_for is None else typed_for)
        self._outcome = outcome = outcome_of(domain)
        self._target, self._said = Names([outcome.name]), Names(outcome.targets)
        #: What follows THEN, as messages call it.
        self._noun = "class" if isinstance(self._outcome, Classes) else "direction"

    def parse(self, text: str, number: int = 1) -> Parsed:
        """The uncounted rule on a line, or a RuleTextError for line `number`."""
        line = Scanner(text)
        if dash := _DASH_AND_NUMBER.match(text, line.skip(0)):
            reason = (
                f"The dash in '{dash[0]}' could be a bullet or a minus. "
                "Put IF after a bullet, and no space after a minus."
            )
            raise RuleTextError(reason, number, *dash.span())
        for start, typed, at in self._premises(line):
            if conclusion := self._conclusion(line, at):
                target, end = conclusion
                conditions = merged(typed)
                if clash := _contradiction(typed, conditions):
                    raise RuleTextError(clash, number, line.skip(0), at)
                return Parsed(Rule(conditions, target, self._domain), _skipped(line, start, end))
        raise _explained(line, number, self._outcome)

    def _premises(self, line: Scanner) -> Iterator[tuple[int, tuple[Condition, ...], int]]:
        """Each way to read the line up to its class: its label's end, its conditions, their end."""
        for start in dict.fromkeys([0, line.take(LABEL, 0) or 0]):
            for at in dict.fromkeys([line.take(signs.IF, start) or start, start]):
                yield from ((start, *read) for read in self._conjunctions(line, at))
                # A line that opens with the word THEN is the end of a rule that was broken in two.
                broken = at == start and line.take(_THEN_WORD, at)
                if not broken and (end := line.take(_THEN, line.take(signs.TRUE, at) or at)):
                    yield start, (), end
            if end := line.take(signs.ELSE, start):
                yield start, (), line.take(_THEN, end) or end

    def _conjunctions(self, line: Scanner, at: int) -> Iterator[tuple[tuple[Condition, ...], int]]:
        stack: list[tuple[_Chain | None, int]] = [(None, at)]
        tried = set()
        while stack:
            earlier, at = stack.pop()
            if at in tried:
                continue
            tried.add(at)
            onward = []
            for start in dict.fromkeys([line.take(_OPENING, at) or at, at]):
                for condition, end in self._conditions.conditions(line, start):
                    chain, end = _Chain(earlier, condition), line.take(_CLOSING, end) or end
                    if after := line.take(_THEN, end):
                        yield chain.conditions(), after
                    elif after := line.take(signs.AND, end):
                        onward.append((chain, line.take(signs.AND, after) or after))
                    elif after := line.take(signs.OR, end):
                        reason = "A rule has no OR. Write two rules, or a set: column in {a, b}."
                        line.fail(end, after, reason)
                    else:
                        line.expected(end, f"AND, or THEN and a {self._noun},")
            stack += reversed(onward)

    def _conclusion(self, line: Scanner, at: int) -> tuple[int, int] | None:
        """The class in `target = value`, or in a bare `value`, and its end."""
        name, at = self._outcome.name, line.skip(at)
        starts = []
        for start in dict.fromkeys([at, line.take(_OPENING, at) or at]):
            named = line.names(start, self._target, _BEFORE_IS, None)
            starts += [after for _, end in named if (after := line.take(_IS, end))]
        if not starts:
            for _, end in line.names(at, self._target, signs.COLUMN_END, None):
                wanted = "= and one class" if self._noun == "class" else "'is higher' or 'is lower'"
                line.expected(end, f"{wanted} after '{name}',")
            for word, end in line.words(at, _BEFORE_IS, 0):
                if line.take(_IS, end) and not self._said.find(word.split()[0]):
                    reason = f"The target is '{name}', not '{signs.shortened(word)}'."
                    line.fail(at, end, _OF_RISK if isinstance(self._outcome, Survival) else reason)
        for start in [*starts, at]:
            for code, end in self._classes(line, start):
                if line.take(_END, end):
                    return code, end
                if after := line.take(signs.ELSE, end):
                    line.fail(line.skip(end), after, "Put ELSE on a line of its own.")
                line.expected(line.take(_STOP, end) or end, f"a new line after the {self._noun},")
        return None

    def _classes(self, line: Scanner, at: int) -> list[tuple[int, int]]:
        """Each class that could stand here, and its end, the likeliest first."""
        if isinstance(outcome := self._outcome, Classes):
            found = self._conditions.values(line, outcome.variable, at, signs.CLASS_END)
        else:
            reason = f"'{outcome.name}' is a number, so write THEN higher or THEN lower."
            reason = _OF_RISK if isinstance(outcome, Survival) else reason
            found = line.names(at, self._said, signs.CLASS_END, lambda _: reason)
        closed = line.take(signs.QUOTED, at) or at
        whole = [(code, end) for code, end in found if end >= closed]
        if found and not whole:
            start = line.skip(at)
            word = signs.shortened(line.text[start:closed])
            line.fail(start, closed, f"{word} is not a {self._noun}.")
        # A class may end in a full stop or hold a #. Of equal lengths, the quoted one stays first.
        return sorted(whole, key=lambda reading: -reading[1])


def _skipped(line: Scanner, start: int, end: int) -> tuple[str, ...]:
    """For a rule that was read from `start` to `end`."""
    after = _END.match(line.text, line.skip(end))
    reasons = {
        SKIPPED_FIGURES: (after and after["figures"]) or _WEIGHT.search(line.text[:start]),
        SKIPPED_ELSE: line.take(_ELSE_IF, start),
    }
    return tuple(reason for reason, applies in reasons.items() if applies)


def _explained(line: Scanner, number: int, outcome: Outcome) -> RuleTextError:
    """The farthest failure, unless the line's shape shows a better reason."""
    (start, end, word_reason), text = line.failure, line.text
    reason, late_if = word_reason(), _LATE_IF.search(text, start)
    nothing_read = start <= line.skip(line.take(LABEL, 0) or 0)
    conclusion = outcome.conclusion(0) if outcome.targets else "a class"
    form = f"Write each rule as IF column > 5 AND column = value THEN {conclusion}."
    if _FOREIGN.search(text) and not signs.IF.match(text.lstrip()):
        reason = f"This looks like a tree or a list that another program printed. {form}"
        start, end = line.skip(0), len(text.rstrip())
    elif after := line.take(signs.AND, 0) or line.take(_THEN_WORD, 0):
        start, end = line.skip(0), after
        reason = f"'{text[start:end]}' goes on with a rule, but no unfinished rule stands above it."
    elif not signs.THEN.search(text):
        reason += f" {form}"
        if nothing_read:
            reason += " If this line is no rule, start it with #."
    elif nothing_read and late_if and late_if.start() > start:
        end = late_if.start()
        extra = signs.shortened(text[start:end].rstrip())
        reason = f"'{extra}' stands before IF. Remove it, or move it to the end, after #."
    return RuleTextError(reason, number, start, end)


def _contradiction(typed: tuple[Condition, ...], conditions: tuple[Condition, ...]) -> str | None:
    if len({c for c in typed if isinstance(c, Ramp)}) > 1:
        return "A rule can have only one condition that rises or falls. Use < or > in the others."
    per_column = Counter(condition.variable.name for condition in conditions)
    for condition in conditions:
        name = condition.variable.name
        # An empty set may stand, since a rule can print one.
        empty_set = condition.variable.is_discrete and condition in typed
        is_also_known = isinstance(condition, Missing) and per_column[name] > 1
        if is_also_known or (is_impossible(condition) and not empty_set):
            return f"No value of '{name}' can meet what this rule asks of it."
    return None
