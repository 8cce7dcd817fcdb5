"""Reads one typed condition.

Names need no quotes, even those with signs in them, so a text can often be cut in several ways.
Each method gives every reading that starts at a place, with the place where it ends.
"""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from Orange.data import Domain, Variable

from ..conditions import Condition, Interval, Missing, Ramp, ValueSet, merged
from ..lineage import is_rescaled, rescalings, source
from ..text import spell_column, spell_name
from . import scanner as signs
from .literals import read_cut
from .names import Names, loose
from .scanner import Scanner, shortened

Readings = Iterator[tuple[Condition, int]]

_MIRRORED = {"≤": "≥", "≥": "≤", "<": ">", ">": "<"}
_LONGEST_CUT = 50
_FIRST_CUT = re.compile(rf"[^<>=≤≥⩽⩾≦≧＜＞]{{1,{_LONGEST_CUT}}}")
_NUMERIC = re.compile(r"[-−+.]?\d[-\d\s.,:/]*")
_RANGE = re.compile(r"([(\[\]])([^()\[\]]{1,120})([)\]\[])")
_OPEN, _CLOSE, _COMMA = re.compile(r"[{(\[]"), re.compile(r"[})\]]"), re.compile("[,;]")
_UNKNOWN = re.compile(r"\?|(?:missing|unknown|null|empty|nan|n/a)\b", re.IGNORECASE)


class Column(NamedTuple):
    """A column, where its name stands in the line, and whether it is marked as rescaled."""

    variable: Variable
    start: int
    end: int
    marked: bool


class ConditionParser:
    """Conditions on the features of `domain`, with cuts in the units of `typed_for`."""

    def __init__(self, domain: Domain, typed_for: Domain) -> None:
        self._domain, self._typed_for = domain, typed_for
        self._columns = Names([variable.name for variable in domain.attributes])
        self._values = cache(lambda name: Names(domain[name].values))

    def conditions(self, line: Scanner, at: int) -> Readings:
        graded = []
        for column in self._columns_at(line, at):
            operators = _operators(line, column.end)
            if line.take(signs.RAMP, column.end):
                graded.append(column)
            elif not operators:
                name = column.variable.name
                line.expected(column.end, f"a sign such as =, ≠ or < after the column '{name}',")
            for operator, end in operators:
                yield from self._compared(line, column, operator, end)
        yield from self._cut_first(line, line.skip(at))
        # Last, since a longer name may hold the word.
        for column in graded:
            yield from self._graded(line, column)

    def values(
        self, line: Scanner, variable: Variable, at: int, ends: re.Pattern[str]
    ) -> list[tuple[int, int]]:
        names = self._values(variable.name)

        def unknown(word: str) -> str:
            problem = f"has no value '{word}'" if word else "needs a value here"
            return f"'{variable.name}' {problem}. {names.advice(word)}"

        return line.names(at, names, ends, unknown)

    def is_value(self, variable: Variable, word: str) -> bool:
        return bool(self._values(variable.name).find(word))

    def _columns_at(self, line: Scanner, at: int, quiet: bool = False) -> Iterator[Column]:
        unknown = None if quiet else self._no_column
        for index, end in line.names(at, self._columns, signs.COLUMN_END, unknown):
            mark = line.take(signs.MARK, end)
            yield Column(self._domain.attributes[index], line.skip(at), mark or end, bool(mark))

    def _no_column(self, word: str) -> str:
        if not word or (not word[0].isalnum() and signs.OPERATOR.match(word)):
            return "Expected a column's name."
        texts = [variable for variable in self._domain.metas if variable.is_string]
        target = "the target, so it belongs after THEN."
        if self._domain.class_var is None:
            target = "a target, so a condition cannot test it."
        for variables, reason in (
            (self._domain.class_vars, f"is {target}"),
            (texts, "was loaded as text. Change its type in File or Edit Domain."),
            (self._domain.metas, "is a meta. Make it a feature with Select Columns."),
            (self._typed_for.attributes, "was removed or replaced by a preprocessor."),
        ):
            if any(loose(variable.name) == loose(word) for variable in variables):
                return f"'{word}' {reason}"
        if re.match(r"not\b|¬", word, re.IGNORECASE):
            return f"There is no column '{word}'. To negate, use ≠, not in or the opposite sign."
        advice = self._columns.advice(word)
        for variable in self._domain.attributes:
            if variable.is_discrete and self.is_value(variable, word):
                name = spell_name(variable.name)
                advice = f"For the value, write {name} = {word}, or list it in {name} in {{…}}."
                break
        return f"There is no column '{word}'. {advice}"

    def _compared(self, line: Scanner, column: Column, operator: str, at: int) -> Readings:
        variable = column.variable
        known: Condition
        if variable.is_discrete:
            known = ValueSet(variable, frozenset(range(len(variable.values))))
        else:
            known = Interval(variable)
        if operator in ("is missing", "is known"):
            yield (known if operator == "is known" else Missing(variable)), at
            return
        if variable.is_discrete:
            yield from self._categorical(line, variable, operator, at)
        else:
            yield from self._numeric(line, column, operator, at)
        if operator in ("=", "≠") and line.take(_OPEN, at):  # x = {a, b}
            yield from self._compared(line, column, "in" if operator == "=" else "not in", at)
        if operator in ("=", "≠") and (end := line.take(_UNKNOWN, at)):
            yield (known if operator == "≠" else Missing(variable)), end

    def _categorical(self, line: Scanner, variable: Variable, operator: str, at: int) -> Readings:
        if operator in ("=", "≠"):
            values = self.values(line, variable, at, signs.VALUE_END)
            readings = [(frozenset([code]), end) for code, end in values]
        elif operator in ("in", "not in"):
            readings = self._members(line, variable, at)
        else:
            earlier = source(variable)
            kind = "was discretised" if earlier and earlier.is_continuous else "is categorical"
            advice = self._values(variable.name).advice
            line.fail(
                at - 1,
                at,
                lambda: f"'{variable.name}' {kind}, so it takes =, ≠ or in {{…}}. {advice('')}",
            )
            return
        for codes, end in readings:
            if operator in ("≠", "not in"):
                codes = frozenset(range(len(variable.values))) - codes
            yield ValueSet(variable, codes), end

    def _members(
        self, line: Scanner, variable: Variable, start: int
    ) -> list[tuple[frozenset[int], int]]:
        at = line.take(_OPEN, start)
        if at is None:
            line.expected(start, "a set such as {a, b}")
            return []
        codes = set()
        while not (end := line.take(_CLOSE, at)):
            values = self.values(line, variable, at, signs.MEMBER_END)
            if not values:
                return []
            code, at = values[0]
            codes.add(code)
            if not line.take(_COMMA, at) and not line.take(_CLOSE, at):
                line.expected(at, "a comma or }")
                return []
            at = line.take(_COMMA, at) or at
        return [(frozenset(codes), end)]

    def _numeric(self, line: Scanner, column: Column, operator: str, at: int) -> Readings:
        variable = column.variable
        if operator == "in":
            yield from self._range(line, column, line.skip(at))
        elif operator == "between":
            for low, middle in self._cuts(line, column, at):
                if not (after := line.take(signs.AND, middle)):
                    line.expected(middle, "AND")
                    continue
                for high, end in self._cuts(line, column, after):
                    yield Interval(variable, low, high, True, True), end
        elif operator in ("≠", "not in"):
            reason = f"'{variable.name}' is numeric, so write two rules: one with < and one with >."
            line.fail(line.skip(at), line.skip(at), reason)
        else:
            for cut, end in self._cuts(line, column, at):
                yield _bounded(variable, operator, cut), end

    def _graded(self, line: Scanner, column: Column) -> Readings:
        """`x rises from 3 to 5`, and `x falls from 5 to 3`."""
        variable, begin = column.variable, line.skip(column.end)
        at = line.take(signs.RAMP, begin) or begin
        way = line.text[begin:at].lower()
        if variable.is_discrete:
            yield from self._categorical(line, variable, way, at)
            return
        at = line.take(signs.FROM, at) or at
        for start, middle in self._cuts(line, column, at, signs.START_END):
            if not (after := line.take(signs.TO, middle)):
                line.expected(middle, f"'to' and where '{variable.name}' {way} to,")
                continue
            for end, last in self._cuts(line, column, after):
                if fault := _ramp_fault(way, start, end):
                    line.fail(line.skip(after), last, fault)
                else:
                    yield Ramp(variable, start, end), last

    def _range(self, line: Scanner, column: Column, at: int) -> Readings:
        match = _RANGE.match(line.text, at)
        splits = [re.split(s, match[2]) for s in (";", r",\s", r"\.\.", ",")] if match else []
        ends = next((parts for parts in splits if len(parts) == 2), None)
        if match is None or ends is None:
            line.expected(at, "an interval such as [1.5, 3) or (1,5; 3]")
            return
        low, high = (self._cut(line, column, end.strip(), at, match.end()) for end in ends)
        if low is not None and high is not None:
            closed = match[1] == "[", match[3] == "]"
            yield Interval(column.variable, low, high, *closed), match.end()

    def _cut_first(self, line: Scanner, at: int) -> Readings:
        """`3 < x`, and `3 < x ≤ 5`."""
        middle = line.take(_FIRST_CUT, at) or at
        word = line.text[at:middle].strip()
        for operator, after in _operators(line, middle) if word else ():
            if operator not in _MIRRORED:
                continue
            for column in self._columns_at(line, after, quiet=not _NUMERIC.fullmatch(word)):
                if column.variable.is_discrete:
                    yield from self._categorical(line, column.variable, operator, after)
                    continue
                cut = self._cut(line, column, word, column.start, column.end)
                if cut is None:
                    continue
                first = _bounded(column.variable, _MIRRORED[operator], cut)
                for other, place in _operators(line, column.end):
                    if other in _MIRRORED:
                        for second, end in self._numeric(line, column, other, place):
                            yield merged([first, second])[0], end
                yield first, column.end

    def _cuts(
        self, line: Scanner, column: Column, at: int, ends: re.Pattern[str] = signs.VALUE_END
    ) -> Iterator[tuple[float, int]]:
        start = line.skip(at)
        if line.take(ends, start) or line.take(signs.OPERATOR, start):
            line.expected(start, "a date or time" if column.variable.is_time else "a number")
        for word, end in line.words(start, ends, _LONGEST_CUT):
            if (cut := self._cut(line, column, shortened(word), start, end)) is not None:
                yield cut, end

    def _cut(self, line: Scanner, column: Column, word: str, start: int, end: int) -> float | None:
        """The typed number in the units that the column has now."""
        variable = typed = column.variable
        if variable.compute_value is not None and variable.name in self._typed_for:
            typed = self._typed_for[variable.name]
        steps = rescalings(typed, variable)
        try:
            _check_units(typed, column.marked, steps is not None)
            cut = read_cut(typed, word)
        except ValueError as error:
            line.fail(start, end, str(error))
            return None
        for step in steps or ():
            cut = float(step.transform(cut))
        return cut


def _ramp_fault(way: str, start: float, end: float) -> str | None:
    if not math.isfinite(end - start):
        return "A graded condition needs two finite ends."
    if start == end:
        return "The two ends are the same. For a step at one value, compare with > or <."
    if (way == "rises") != (end > start):
        order, other = ("higher", "falls") if way == "rises" else ("lower", "rises")
        return f"'{way}' must end {order} than it starts. Swap the ends, or write '{other}'."
    return None


def _check_units(variable: Variable, marked: bool, followable: bool) -> None:
    name = variable.name
    if not followable:
        raise ValueError(
            f"A preprocessor changed '{name}' in a way that would change what this cut means. "
            "Typed rules need no preprocessing: remove it."
        )
    if is_rescaled(variable) and not marked:
        raise ValueError(
            f"'{name}' is rescaled in this data, so the cut could be in the old units or the new. "
            f"For the new, write {spell_column(variable)}. For the old, use the data as it was, "
            "and give the preprocessor to the learner."
        )
    if marked and not is_rescaled(variable):
        raise ValueError(
            f"This cut is in rescaled units, but '{name}' is not rescaled in this data. "
            f"Write {spell_name(name)} with a cut in its own units."
        )


def _operators(line: Scanner, at: int) -> list[tuple[str, int]]:
    ends = ((operator, line.take(pattern, at)) for operator, pattern in signs.OPERATORS.items())
    found = [(operator, end) for operator, end in ends if end]
    # In `x is not applicable`, a value that is called "not applicable" comes first.
    return sorted(found, key=lambda reading: reading[0] == "≠")


def _bounded(variable: Variable, operator: str, cut: float) -> Interval:
    low = cut if operator in "=≥>" else None
    high = cut if operator in "=≤<" else None
    return Interval(variable, low, high, operator != ">", operator != "<")
