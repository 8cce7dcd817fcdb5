"""How names, numbers and dates are spelled in a rule, so that they read back exactly."""

import json
import re
from datetime import UTC, datetime, time, timedelta

from Orange.data import Variable

from .units import is_rescaled

KEYWORDS = frozenset({"if", "and", "or", "then", "in", "is", "not", "true", "missing", "known"})
#: Normalize keeps a column's name, so without this mark a cut would read back in other units.
RESCALED = "(rescaled)"
_PLAIN_WORDS = re.compile(r"\w[\w./+%-]*( \w[\w./+%-]*)*")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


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


def spell_cut(variable: Variable, value: float) -> str:
    """The shortest text that gives exactly this value back."""
    number = repr(float(value) + 0.0).removesuffix(".0")
    if is_dated(variable):
        return _spell_moment(variable, value) or f"{number} seconds"
    return number


def _spell_moment(variable: Variable, seconds: float) -> str | None:
    try:
        moment = (EPOCH + timedelta(seconds=seconds)).astimezone(variable.timezone)
    except (OverflowError, ValueError):
        return None
    if moment.timestamp() != seconds:
        return None
    moment = moment.replace(tzinfo=None)
    if not variable.have_date and moment.date() == EPOCH.date():
        return moment.time().isoformat()
    if moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(sep=" ")
