"""How names, numbers and dates are spelled in a rule, so that they read back exactly."""

import json
import re
from datetime import UTC, datetime, time, timedelta

from Orange.data import Variable

KEYWORDS = frozenset({"if", "and", "or", "then", "in", "is", "not", "true", "missing", "known"})
_PLAIN_WORDS = re.compile(r"\w[\w./+%-]*( \w[\w./+%-]*)*")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def spell_name(name: str) -> str:
    """A column's or value's name, in quotes if it could be taken for part of the rule."""
    if _PLAIN_WORDS.fullmatch(name) and KEYWORDS.isdisjoint(name.lower().split()):
        return name
    return json.dumps(name, ensure_ascii=False)


def spell_cut(variable: Variable, value: float) -> str:
    """The shortest text that gives exactly this value back."""
    if variable.is_time and (variable.have_date or variable.have_time):
        moment = _spell_moment(variable, value)
        if moment:
            return moment
    return repr(float(value) + 0.0).removesuffix(".0")


def _spell_moment(variable: Variable, seconds: float) -> str | None:
    try:
        moment = (_EPOCH + timedelta(seconds=seconds)).astimezone(variable.timezone)
    except (OverflowError, ValueError):
        return None
    if moment.timestamp() != seconds:
        return None
    moment = moment.replace(tzinfo=None)
    if not variable.have_date and moment.date() == _EPOCH.date():
        return moment.time().isoformat()
    if moment.time() == time():
        return moment.date().isoformat()
    return moment.isoformat(sep=" ")
