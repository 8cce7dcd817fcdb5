"""Reading values and firing rules, with only the standard library.

`to_python` copies this file from its imports on, so it must run on older Pythons too. `matching`
reads values with the same functions, so a model and its export agree.
"""

from __future__ import annotations

import re
import struct
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta, timezone
from math import inf, isinf, isnan, log, nan, prod
from typing import Any, NamedTuple

#: Orange's spellings of an unknown value, and those of spreadsheets and databases, in lower case.
UNKNOWN = ("", "?", ".", "~", "na", "nan", "n/a", "#n/a", "<na>", "nat", "null")
#: A number in a column of dates is seconds since 1970 if its size is in this range.
#: Years, 20240131 and a spreadsheet's day numbers are below it, and milliseconds above.
SECONDS = (1e8, 1e11)
#: Sums and exponentials differ in the last digit between programs, which must not break a tie.
SLACK = 1e-12
#: A credit score takes a smaller probability as this, so that it is finite.
LEAST_PROBABILITY = 1e-9


class Column(NamedTuple):
    name: str
    kind: str  # "number", "date" or "category"
    categories: tuple[str, ...] = ()
    #: Numbers, or dates in seconds, that mean unknown.
    codes: tuple[float, ...] = ()

    def read(self, value: Any) -> float | str | None:
        """A number, a date's seconds since 1970, or a category's name; None if it is unknown."""
        if value is None:
            return None
        text = str(value)
        if self.kind == "category":
            [index] = find_categories([text], self.categories, category_number)
            if index is not None:
                return self.categories[index]
        if is_unknown(text):
            return None
        if self.kind == "category":
            return text
        if isinstance(value, timedelta):
            number = value.total_seconds()
        elif self.kind == "date":
            number = as_number(text)
            number = number if SECONDS[0] <= abs(number) < SECONDS[1] else as_seconds(text)
        else:
            number = float(value) if hasattr(value, "as_integer_ratio") else as_number(text)
        if isnan(number):
            form = "2024-01-31 18:30" if self.kind == "date" else "1250.5"
            raise ValueError(
                f"The column {self.name!r} should hold a {self.kind}, such as {form}, not {text!r}."
            )
        number = as_decimal(number)
        return None if isinf(number) or number in self.codes else number


class Range(NamedTuple):
    low: float = -inf
    high: float = inf
    low_closed: bool = True
    high_closed: bool = True

    def __contains__(self, x: Any) -> bool:
        above = x >= self.low if self.low_closed else x > self.low
        return above and (x <= self.high if self.high_closed else x < self.high)


class Test(NamedTuple):
    """How far a value meets a condition, from 0 to 1."""

    column: str
    #: Pairs of a range or of categories, and how far the values in it meet the condition.
    cases: tuple[tuple[Range | tuple[str, ...], float], ...]
    otherwise: float
    unknown: float
    #: For a graded condition, where it is 0 and where it is 1. It has no cases.
    ramp: tuple[float, float] | None = None

    def firing(self, value: Any) -> float:
        if value is None:
            return self.unknown
        if self.ramp:
            start, end = self.ramp
            return min(max((value - start) / (end - start), 0.0), 1.0)
        return next((share for values, share in self.cases if value in values), self.otherwise)


class Rule(NamedTuple):
    text: str
    tests: tuple[Test, ...]
    target: int  # an index into the classes
    weight: float


class Scorer(NamedTuple):
    #: For a number, the target's name alone.
    classes: tuple[str, ...]
    columns: tuple[Column, ...]
    rules: tuple[Rule, ...]
    resolution: str
    intercepts: tuple[float, ...]
    #: From the classes' scores to their probabilities.
    formula: Callable[[list[float]], list[float]] = list
    #: For the vote, the classes' shares in training.
    prior: tuple[float, ...] = ()
    #: For first match, the probabilities that each rule gives; last, those when none fires.
    by_rule: tuple[tuple[float, ...], ...] = ()
    #: For both, the class when no rule fires.
    default: int = 0
    #: A probability, and the class that is predicted from there up.
    threshold: tuple[float, int] | None = None
    #: For a score card, each rule's points.
    points: tuple[int, ...] | None = None
    #: For a card with a table of risks, the probabilities of each total from 0 up.
    by_total: tuple[tuple[float, ...], ...] = ()
    has_classes: bool = True
    #: The good class, the score at even odds, and the points for one unit of log odds.
    credit: tuple[int, float, float] | None = None

    def predict_proba(self, row: Mapping[str, Any]) -> dict[str, float]:
        """Each class's probability, for a dict of a row's values by column name."""
        return dict(zip(self.classes, self.decide(row)[1]))

    def predict(self, row: Mapping[str, Any]) -> str | float:
        """The predicted class or number, for a dict of a row's values by column name."""
        best, probabilities = self.decide(row)
        if not self.has_classes:
            return probabilities[0]
        if self.threshold is not None:
            least, best = self.threshold
            if probabilities[best] < least - SLACK:
                best = max(self.candidates(), key=probabilities.__getitem__)
        return self.classes[best]

    def total_points(self, row: Mapping[str, Any]) -> int:
        """A score card's total, for a dict of a row's values by column name."""
        return round(sum(f * points for f, points in zip(self.firings(row), self.points or ())))

    def credit_score(self, row: Mapping[str, Any]) -> float:
        """The lender's score, for a dict of a row's values by column name. Higher is safer."""
        assert self.credit is not None
        (index, offset, factor), others = self.credit, self.decide(row)[1]
        good, bad = (max(p, LEAST_PROBABILITY) for p in (others.pop(index), sum(others)))
        return offset + factor * log(good / bad)

    def candidates(self) -> list[int]:
        """The classes in the order that settles ties; with a threshold, those below it."""
        indices = range(len(self.classes))
        if self.threshold is not None:
            return [k for k in indices if k != self.threshold[1]] or [0]
        return sorted(indices, key=lambda k: -self.prior[k] if self.prior else 0)

    def firings(self, row: Mapping[str, Any]) -> list[float]:
        values = {c.name: c.read(row[self.key(c.name, row)]) for c in self.columns}
        return [prod(test.firing(values[test.column]) for test in r.tests) for r in self.rules]

    def decide(self, row: Mapping[str, Any]) -> tuple[int, list[float]]:
        if self.by_total:
            probabilities = list(self.by_total[self.total_points(row)])
            return probabilities.index(max(probabilities)), probabilities
        scores = list(self.intercepts)
        for index, (rule, firing) in enumerate(zip(self.rules, self.firings(row))):
            if firing and self.resolution == "first-match":
                return rule.target, list(self.by_rule[index])
            scores[rule.target] += firing * rule.weight
        if self.resolution == "first-match":
            return self.default, list(self.by_rule[-1])
        probabilities = self.formula(scores)
        if self.resolution == "vote":
            leading = (k for k in self.candidates() if scores[k] >= max(scores) * (1 - SLACK))
            return next(leading, self.default) if sum(scores) > 0 else self.default, probabilities
        return probabilities.index(max(probabilities)), probabilities

    def key(self, name: str, row: Mapping[str, Any]) -> str:
        """The row's key for a column: its name, or the only one in another case or spacing."""
        if name in row:
            return name
        keys = [key for key in dict(row) if folded(str(key)) == folded(name)]
        if len(keys) != 1 or self.is_ambiguous(name):
            raise ValueError(f"The row needs the column {name!r}. Give None for an unknown value.")
        return keys[0]

    def is_ambiguous(self, name: str) -> bool:
        return sum(folded(column.name) == folded(name) for column in self.columns) > 1


def is_unknown(text: str) -> bool:
    return text.strip().lower() in UNKNOWN


def find_categories(
    texts: Sequence[str], categories: Sequence[str], value_of: Callable[[str], float]
) -> list[int | None]:
    """For each text, the one category with this name, or this name in another case, or value."""
    found: list[int | None] = [None] * len(texts)
    for reading in str, str.strip, folded, value_of:
        if None in found:
            index = unique_keys(categories if reading is str.strip else map(reading, categories))
            found = [index.get(reading(t)) if k is None else k for t, k in zip(texts, found)]
    return found


def unique_keys(keys: Iterable[Hashable]) -> dict[Hashable, int]:
    """The index of each key that occurs once. NaN is no key."""
    places: dict[Hashable, int] = {}
    for index, key in enumerate(keys):
        places[key] = -1 if key in places else index
    return {key: index for key, index in places.items() if index >= 0 and key == key}


def folded(text: str) -> str:
    """A name apart from its letter case, its spacing and how its accents are encoded."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def as_number(text: str) -> float:
    try:
        return float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return {"false": 0.0, "true": 1.0}.get(folded(text), nan)


def single(number: float) -> float:
    """The nearest number of single precision."""
    return struct.unpack("f", struct.pack("f", number))[0] if abs(number) < 1e38 else number


def as_decimal(number: float) -> float:
    """Single precision's 0.30000001192092896 is 0.3."""
    if not (1e-15 < abs(number) < 1e6 and single(number) == number):
        return number
    shorter = (float(f"{number:.{digits}g}") for digits in (6, 7))
    return next((short for short in shorter if single(short) == number), number)


def is_date_like(text: str) -> bool:
    return bool(re.match(r"\s*\d{4}-\d\d", text))


def category_number(text: str) -> float:
    """A date is its seconds. A comma marks decimals, unless it could mark thousands."""
    if is_date_like(text):
        return as_seconds(text.strip() + "-01" * (len(text.strip()) == len("2024-01")))
    return as_decimal(as_number(text if may_mark_thousands(text) else text.replace(",", ".")))


def may_mark_thousands(text: str) -> bool:
    """Whether its comma could be for decimals or for thousands, as in 1,250."""
    return bool(re.fullmatch(r"\s*[-\N{MINUS SIGN}+]?[1-9]\d{0,2},\d{3}\s*", text))


def as_seconds(text: str) -> float:
    """Since 1970, of an ISO date or time of day."""
    text = text.strip().replace("Z", "+00:00")
    return iso_seconds(f"1970-01-01 {text}" if text[2:3] == ":" else text)


def iso_seconds(text: str) -> float:
    """Since 1970, of an ISO date with any time after it. One without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        return nan
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()  # noqa: UP017
