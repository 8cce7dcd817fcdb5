"""A rule that shows how to write one for a given table."""

import numpy as np
from Orange.data import Table, Variable

from ..conditions import Condition, Interval, ValueSet
from ..endpoints import Endpoints, endpoints
from ..matching.columns import dense_column
from ..rule import Rule
from ..text import is_dated

_ROWS_SEEN, _COLUMNS_SEEN = 2000, 50


def example_rule(data: Table) -> Rule | None:
    """Up to two conditions that many rows meet, and their commonest class or direction."""
    step = len(data) // _ROWS_SEEN + 1
    X, Y = data.X[::step], data.Y[::step]
    y = dense_column(Y if Y.ndim == 2 else Y[:, None], 0)
    covered = ~np.isnan(y)
    conditions: list[Condition] = []
    for index, variable in enumerate(data.domain.attributes[:_COLUMNS_SEEN]):
        column = dense_column(X, index)
        known = np.sort(column[covered & np.isfinite(column)])
        if len(conditions) < 2 and len(known) and known[0] < known[-1]:
            conditions.append(_typical(variable, known))
            covered &= conditions[-1].meets(column)
    if not conditions:
        return None
    if data.domain.has_discrete_class:
        return Rule(tuple(conditions), _commonest(y[covered]), data.domain)
    if ends := endpoints(data.domain):
        return Rule(tuple(conditions), _has_higher_rate(ends, data[::step], covered), data.domain)
    return Rule(tuple(conditions), int(y[covered].mean() >= np.nanmean(y)), data.domain)


def _has_higher_rate(ends: Endpoints, data: Table, covered: np.ndarray) -> int:
    """Whether the rows have more events for their time of follow-up; 1 if no event is named."""
    if ends.value is None:
        return 1
    y = ends.encode(*map(data.get_column, ends))
    (time, events), (all_time, all_events) = np.nansum(y[covered], 0), np.nansum(y, 0)
    return int(events * all_time >= all_events * time)


def _typical(variable: Variable, known: np.ndarray) -> Condition:
    """The commonest category, or a cut near the median of the sorted values, with a plain sign."""
    if variable.is_discrete:
        return ValueSet(variable, frozenset([_commonest(known)]))
    middle = float(known[len(known) // 2])
    cut = middle if is_dated(variable) else float(f"{middle:.3g}")
    if not known[0] <= cut <= known[-1]:
        cut = middle
    if cut == known[-1]:
        return Interval(variable, high=cut, high_closed=False)
    return Interval(variable, low=cut, low_closed=False)


def _commonest(codes: np.ndarray) -> int:
    return int(np.bincount(codes.astype(int)).argmax())
