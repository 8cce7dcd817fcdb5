"""How names, numbers and dates are spelled in a rule, so that they read back exactly."""

import json
import math
import re
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta, tzinfo
from itertools import product
from zoneinfo import ZoneInfo

from Orange.data import Variable

from .lineage import is_rescaled

KEYWORDS = frozenset({"if", "and", "or", "then", "in", "is", "not", "true", "missing", "known"})
#: Normalize keeps a column's name, so without this mark a cut would read back in other units.
RESCALED = "(rescaled)"
_PLAIN_WORDS = re.compile(r"\w[\w./+%-]*( \w[\w./+%-]*)*")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
#: A day, an hour, a minute and a second.
_TIME_UNITS = (86_400, 3_600, 60, 1)


def spell_name(name: str) -> str:
    """A column's or value's name, in quotes if it could be taken for part of the rule."""
    if _PLAIN_WORDS.fullmatch(name) and KEYWORDS.isdisjoint(name.lower().split()):
        return name
    # Editors break lines at some invisible characters, and replace others.
    quoted = json.dumps(name, ensure_ascii=False)
    return "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in quoted)


def spell_column(variable: Variable) -> str:
    """A column's name, marked if its numbers are no longer in the units that it came in."""
    name = spell_name(variable.name)
    return f"{name} {RESCALED}" if is_rescaled(variable) else name


def is_dated(variable: Variable) -> bool:
    """Whether the column's values are shown as dates or times of day."""
    return bool(variable.is_time and (variable.have_date or variable.have_time))


def time_zone(variable: Variable) -> tzinfo:
    """The column's zone. pandas gives one of pytz, which would read each time as of the 1880s."""
    name = getattr(variable.timezone, "zone", None)
    return ZoneInfo(name) if name else variable.timezone


def roundest_moment(variable: Variable, low: float, high: float) -> float | None:
    """A local midnight in low ≤ x < high, or else a full hour, minute or second."""
    with suppress(OverflowError, ValueError):  # not a date that Python has
        # The clocks may change between the ends.
        shifts = [_shift(variable, seconds) for seconds in ((low + high) / 2, low, high)]
        for unit, shift in product(_TIME_UNITS, shifts):
            first, end = (math.ceil((seconds + shift) / unit) for seconds in (low, high))
            cut = (first + end - 1) // 2 * unit - shift
            if first < end and (cut + _shift(variable, cut)) % unit == 0:
                return cut
    return None


def spell_number(value: float) -> str:
    """All its digits, with no ".0" at the end and no sign on a zero."""
    return repr(float(value) + 0.0).removesuffix(".0")


def spell_cut(variable: Variable, value: float) -> str:
    """The shortest text that gives exactly this value back."""
    number = spell_number(value)
    if is_dated(variable):
        return _spell_moment(variable, value) or f"{number} seconds"
    return number


def _moment(variable: Variable, seconds: float) -> datetime:
    return (EPOCH + timedelta(seconds=seconds)).astimezone(time_zone(variable))


def _shift(variable: Variable, seconds: float) -> float:
    """How many seconds the column's clock is ahead of UTC at that moment."""
    return (_moment(variable, seconds).utcoffset() or timedelta()).total_seconds()


def _spell_moment(variable: Variable, seconds: float) -> str | None:
    try:
        moment = _moment(variable, seconds)
    except (OverflowError, ValueError):
        return None
    if moment.timestamp() != seconds:
        return None
    if moment.fold:  # the clocks went back, and show this time for the second time
        return moment.isoformat(sep=" ") if len(f"{moment:%z}") == len("+0100") else None
    moment = moment.replace(tzinfo=None)
    if not variable.have_date and moment.date() == EPOCH.date():
        return moment.time().isoformat()
    if moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(sep=" ")
