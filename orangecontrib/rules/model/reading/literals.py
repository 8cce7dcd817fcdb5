"""Numbers and dates as people type them. What could mean two things is refused."""

import re
from contextlib import suppress
from datetime import date, datetime, time

from Orange.data import Variable

from ..standalone import may_mark_thousands
from ..text import EPOCH, is_dated, time_zone

_SIGNS = str.maketrans({"−": "-", "–": "-", "∞": "inf"})
_PLAIN = re.compile(r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?)", re.I)
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}([,.'’ \u00a0\u2009\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?"
)
#: No rule prints a zero at the end, so this was typed, and perhaps for thousands.
_PADDED = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d\d0")
_RANGE = re.compile(r"(\d[\d.,]*?)\s*(?:[-–]|\.\.+|to)\s*(\d[\d.,]*)")
_NOT_OF_THE_DAY = re.compile(
    r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b"
)
_CLOCK = re.compile(
    r"(?:^|(?<=[\sT]))(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?|(?=\s*[ap]\.?m))\s*(?:([ap])\.?m\.?)?"
    r"\s*(z|utc|[-+]\d\d:?\d\d)?$",
    re.I,
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)


def read_cut(variable: Variable, text: str) -> float:
    """The value of a numeric or date column that the text stands for, or a ValueError."""
    if not variable.is_time:
        number = read_number(text)
        if _PADDED.fullmatch(text) and variable.str_val(number) != text:
            raise ValueError(
                f"'{text}' could have a decimal point or a thousands separator. "
                f"Write {number:g} or {text.replace('.', '')}."
            )
        return number
    # On a date column a bare 2020 is not taken for seconds since 1970.
    if text.endswith(" seconds") or (not is_dated(variable) and _PLAIN.fullmatch(text)):
        return read_number(text.removesuffix(" seconds"))
    moment = _read_moment(text, bool(variable.have_date))
    return moment.replace(tzinfo=moment.tzinfo or time_zone(variable)).timestamp()


def read_number(text: str) -> float:
    number = text.translate(_SIGNS)
    if may_mark_thousands(number):
        raise ValueError(
            f"'{text}' could have a decimal comma or a thousands separator. "
            f"Write {float(number.replace(',', '.')):g} or {number.replace(',', '')}."
        )
    if not _PLAIN.fullmatch(number) and (grouped := _GROUPED.fullmatch(number)):
        number = number.replace(grouped[1], "")
    number = number.replace(",", ".")
    if not _PLAIN.fullmatch(number):
        raise ValueError(f"'{text}' is not a number.{_advice(text)}")
    return float(number)


def _advice(text: str) -> str:
    if ends := _RANGE.fullmatch(text):
        return f" For a range, write: between {ends[1]} and {ends[2]}."
    if re.match(r"(?:greater|more|less|at|above|below|over|under|equal)\b", text, re.I):
        return " Compare with a sign: <, ≤, =, ≥ or >."
    if re.fullmatch(r"[$€£]\s*[\d.,]+|[\d.,]+\s*[^\d\s]+", text):
        return " Write it in the column's units, without their name or sign."
    return ""


def _read_moment(text: str, needs_date: bool) -> datetime:
    clock = _CLOCK.search(text)
    day_text = text[: clock.start()].rstrip("T, ") if clock else text
    days = _days(day_text) if day_text or needs_date else [EPOCH.date()]
    if len(days) > 1:
        raise ValueError(
            f"'{text}' could have the day or the month first. Write {days[0]} or {days[1]}."
        )
    if days:
        with suppress(ValueError):
            return datetime.combine(days[0], _time(*clock.groups()) if clock else time())
    if needs_date:
        raise ValueError(
            f"'{text}' is not a full date. Write it as 2024-01-31, with any time after."
        )
    raise ValueError(f"'{text}' is not a time. Write it as 14:30.")


def _time(hours: str, rest: str, half: str | None, zone: str | None) -> time:
    hour = int(hours)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half.lower() == "p")
    return time.fromisoformat(f"{hour:02}{rest}{(zone or '').upper().replace('UTC', 'Z')}")


def _days(text: str) -> list[date]:
    """Every day that the text could mean."""
    if re.fullmatch(r"\d{8}", text):
        text = f"{text[:4]}-{text[4:6]}-{text[6:]}"
    parts = re.findall(r"\d+|[^\s\d,./‐‑–−-]+", _NOT_OF_THE_DAY.sub("", text.lower()))
    if len(parts) != 3:
        return []
    first, second, third = parts
    orders = [parts] if len(first) == 4 and first.isdigit() else []
    days = set()
    for year, month, day in orders or [[third, second, first], [third, first, second]]:
        named = [n for n, name in enumerate(_MONTHS, 1) if month[2:] and name.startswith(month)]
        if len(year) == 4:
            with suppress(ValueError, OverflowError):
                days.add(date(int(year), named[0] if named else int(month), int(day)))
    return sorted(days)
