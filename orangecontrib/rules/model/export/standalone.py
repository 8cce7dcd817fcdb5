"""Scoring with only the standard library. `to_python` copies this file, but for this line."""

from __future__ import annotations

import re
import struct
import unicodedata
from collections.abc import Mapping
from datetime import datetime, time, timedelta, timezone
from math import exp, inf, isinf, isnan, nan, prod
from typing import Any, NamedTuple

#: Spellings of an unknown value, in lower case.
UNKNOWN = ("", "?", ".", "~", "na", "nan", "n/a", "#n/a", "<na>", "nat", "null")
#: A number in a column of dates is seconds since 1970 if its size is in this range.
SECONDS = (1e8, 1e11)
#: Sums and exponentials differ in the last digit between programs, which must not break a tie.
SLACK = 1e-12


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
        if self.kind == "category" and (category := self.category(text)) is not None:
            return category
        if text.strip().lower() in UNKNOWN:
            return None
        if self.kind == "category":
            return text
        if isinstance(value, timedelta):
            number = value.total_seconds()
        elif self.kind == "date":
            number = as_seconds(text)
        else:
            number = float(value) if hasattr(value, "as_integer_ratio") else as_number(text)
        if isnan(number):
            form = "2024-01-31 18:30" if self.kind == "date" else "1250.5"
            raise ValueError(
                f"The column {self.name!r} should hold a {self.kind}, such as {form}, not {text!r}."
            )
        number = as_decimal(number)
        return None if isinf(number) or number in self.codes else number

    def category(self, text: str) -> str | None:
        """The one category with this name, or with this name in another case, or of this value."""
        for spelling in text, text.strip():
            if spelling in self.categories:
                return spelling
        for key in (folded, category_number):
            wanted = key(text)
            found = [name for name in self.categories if key(name) == wanted]
            if len(found) == 1:
                return found[0]
        return None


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

    def firing(self, value: float | str | None) -> float:
        if value is None:
            return self.unknown
        return next((share for values, share in self.cases if value in values), self.otherwise)


class Rule(NamedTuple):
    text: str
    tests: tuple[Test, ...]
    target: int  # an index into the classes
    weight: float


class Scorer(NamedTuple):
    classes: tuple[str, ...]
    columns: tuple[Column, ...]
    rules: tuple[Rule, ...]
    resolution: str
    intercepts: tuple[float, ...]
    #: For the vote, the classes' shares in training.
    prior: tuple[float, ...] = ()
    #: For first match, the probabilities that each rule gives; last, those when none fires.
    outcomes: tuple[tuple[float, ...], ...] = ()
    #: For both, the class when no rule fires.
    default: int = 0
    #: A probability, and the class that is predicted from there up.
    threshold: tuple[float, int] | None = None
    #: For a score card, each rule's points.
    points: tuple[int, ...] | None = None

    def predict_proba(self, row: Mapping[str, Any]) -> dict[str, float]:
        """Each class's probability, for a dict of a row's values by column name."""
        return dict(zip(self.classes, self.decide(row)[1]))

    def predict(self, row: Mapping[str, Any]) -> str:
        """The predicted class, for a dict of a row's values by column name."""
        best, probabilities = self.decide(row)
        if self.threshold is not None:
            least, best = self.threshold
            if probabilities[best] < least - SLACK:
                best = max(self.candidates(), key=probabilities.__getitem__)
        return self.classes[best]

    def total_points(self, row: Mapping[str, Any]) -> int:
        """A score card's total, for a dict of a row's values by column name."""
        return round(sum(f * points for f, points in zip(self.firings(row), self.points or ())))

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
        scores = list(self.intercepts)
        for index, (rule, firing) in enumerate(zip(self.rules, self.firings(row))):
            if firing and self.resolution == "first-match":
                return rule.target, list(self.outcomes[index])
            scores[rule.target] += firing * rule.weight
        if self.resolution == "first-match":
            return self.default, list(self.outcomes[-1])
        top, total = max(scores), sum(scores)
        if self.resolution == "vote":
            leading = (k for k in self.candidates() if scores[k] >= top * (1 - SLACK))
            best = next(leading, self.default) if total > 0 else self.default
            return best, [(votes + p) / (total + 1) for votes, p in zip(scores, self.prior)]
        odds = [exp(score - top) for score in scores]
        return odds.index(max(odds)), [share / sum(odds) for share in odds]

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


def folded(text: str) -> str:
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
    unclear = re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text.strip())
    return as_decimal(as_number(text if unclear else text.replace(",", ".")))


def as_seconds(text: str) -> float:
    """Since 1970, of an ISO date or time. One without a zone is in UTC."""
    if SECONDS[0] <= abs(as_number(text)) < SECONDS[1]:
        return as_number(text)
    text = text.strip().replace("Z", "+00:00")
    try:
        if text[2:3] == ":":
            moment = datetime.combine(datetime(1970, 1, 1), time.fromisoformat(text))
        else:
            moment = datetime.fromisoformat(text)
    except ValueError:
        return nan
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()  # noqa: UP017
