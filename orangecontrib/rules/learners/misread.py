"""Telling numbers and dates that were loaded as text from text that is meant as such."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_DIGITS = r"(?:\d+|\d{1,3}(?:[ ,.'’\xa0\u202f]\d{3})+)(?:[.,]\d+)?(?:e[-+]?\d+)?"
#: The group is the unit.
_NUMBER = re.compile(rf"[-+−]?(?:[$€£¥]\s*-?)?{_DIGITS}\s*([%$€£¥]|[^\W\d]{{0,8}})", re.I)
_DATE = re.compile(r"\d{1,4}([-./]) ?\d\d?\1 ?(?:\d\d|\d{4}|\d)(?:[ T]\d\d?:.*)?")
_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|\d{4}-\d\d-\d\d([ T]\d\d:.*)?|\??", re.I)


def count_numbers(texts: Iterable[str]) -> int:
    """How many of the texts are numbers with the same unit, or with none."""
    return _alike(_NUMBER, texts)


def count_dates(texts: Iterable[str]) -> int:
    return _alike(_DATE, texts)


def first_odd(texts: Sequence[object]) -> int | None:
    """The index of the first text that is not empty, a plain number or an ISO date."""
    odd = (i for i, t in enumerate(texts) if isinstance(t, str) and not _PLAIN.fullmatch(t.strip()))
    return next(odd, None)


def _alike(form: re.Pattern[str], texts: Iterable[str]) -> int:
    found = (form.fullmatch(text.strip()) for text in texts)
    return max(Counter(match[1] for match in found if match).values(), default=0)
