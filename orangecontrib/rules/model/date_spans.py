"""The dates that a model was learned on. Outside them, a rule on a date is only a guess."""

from collections.abc import Iterable, Mapping

import numpy as np
from Orange.data import TimeVariable, Variable

from .lineage import is_rescaled, lineage
from .matching import Matcher
from .matching.names import quoted

_DAY = 86_400

#: By the name of a used column, the midnights in UTC before its first date and after its last.
Spans = Mapping[str, tuple[float, float]]


def date_spans(matcher: Matcher, used: Iterable[Variable]) -> Spans:
    spans = {}
    for variable in used:
        if len(days := _dates(matcher, variable) // _DAY):
            spans[variable.name] = float(days.min() * _DAY), float((days.max() + 1) * _DAY)
    return spans


def date_doubts(matcher: Matcher, used: Iterable[Variable], spans: Spans) -> list[str]:
    """A sentence for each column in which most rows lie outside the span."""
    doubts = []
    for variable in (v for v in used if v.name in spans):
        dates, (start, end) = _dates(matcher, variable), spans[variable.name]
        if 2 * np.sum((dates < start) | (dates >= end)) > len(dates):
            first, last = map(TimeVariable("day", have_date=1).str_val, (start, end - _DAY))
            doubts.append(
                f"Most dates in the column {quoted(variable.name)} lie outside those that the "
                f"model was learned on, {first} to {last}, so its rules on them may not hold. "
                "Learn without that column, or from one that repeats, such as the month."
            )
    return doubts


def _dates(matcher: Matcher, variable: Variable) -> np.ndarray:
    """The known dates of the column, or of the one that it was rescaled or binned from."""
    for column in lineage(variable):
        if column.is_time and column.have_date and not is_rescaled(column):
            dates = matcher.column_or_unknown(column)
            return dates[~np.isnan(dates)]
    return np.zeros(0)
