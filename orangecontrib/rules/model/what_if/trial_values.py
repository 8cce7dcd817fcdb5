"""A few values of each column that stand for all its values, as far as the rules can tell."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Variable

from ..conditions import Condition, Interval, Ramp
from ..rule import Rule
from ..text import is_dated

_DAY, _MINUTE = 86400.0, 60.0


@dataclass(frozen=True, eq=False)
class TrialValues:
    """How the rules that test one column take each of its trial values."""

    #: The present value first, then the others by their distance from it; NaN among them.
    values: np.ndarray
    #: By rule index: how far each value meets all the rule's conditions on this column.
    degrees: dict[int, np.ndarray]
    #: By rule index: which values fail one of them for certain.
    failed: dict[int, np.ndarray]
    #: Which values are known, and of a category that training saw.
    known: np.ndarray


def conditions_by_column(rules: Sequence[Rule]) -> dict[str, list[tuple[int, Condition]]]:
    """Each tested column's conditions, with the indices of their rules."""
    columns: dict[str, list[tuple[int, Condition]]] = {}
    for index, rule in enumerate(rules):
        for condition in rule.conditions:
            columns.setdefault(condition.variable.name, []).append((index, condition))
    return columns


def trial_values(
    conditions: Sequence[tuple[int, Condition]], present: float, to_limits: bool = False
) -> TrialValues:
    """The values beside a cut are round, or else, `to_limits`, the nearest numbers to it."""
    variable = conditions[0][1].variable
    if variable.is_discrete:
        values = np.arange(len(variable.values), dtype=float)
    else:
        ends = cuts(condition for _, condition in conditions)
        values = _around(variable, ends)
        if to_limits:
            values = np.r_[values, np.nextafter(ends, -np.inf), np.nextafter(ends, np.inf)]
        values = values[np.argsort(np.abs(values - present), kind="stable")]
    values = np.concatenate([[present], values, [np.nan]])
    degrees: dict[int, np.ndarray] = {}
    failed: dict[int, np.ndarray] = {}
    known = ~np.isnan(values)
    for index, condition in conditions:
        degree, undecided = condition.degree(values), condition.undecided(values)
        degrees[index] = degrees.get(index, 1.0) * degree
        failed[index] = failed.get(index, False) | ((degree == 0) & ~undecided)
        known &= ~undecided
    return TrialValues(values, degrees, failed, known)


def cuts(conditions: Iterable[Condition]) -> list[float]:
    """The finite ends of the intervals and ramps among the conditions, in order."""
    ends: set[float] = set()
    for condition in conditions:
        if isinstance(condition, Interval):
            ends.update(cut for cut, _ in condition.ends)
        elif isinstance(condition, Ramp):
            ends.update((condition.start, condition.end))
    return sorted(filter(math.isfinite, ends))


def _around(variable: Variable, ends: list[float]) -> np.ndarray:
    """Each cut, and a round value just to either side of it."""
    values = []
    for below, cut, above in zip([-math.inf, *ends], ends, [*ends[1:], math.inf]):
        if is_dated(variable):
            step = _DAY if variable.have_date else _MINUTE
        else:
            step = 10.0 ** (math.floor(math.log10(abs(cut))) - 1) if cut else 1.0
            step = max(step, 1.0) if cut == round(cut) else step
        values += [cut, _towards(cut, below, -step), _towards(cut, above, step)]
    return np.array(values or [0.0])


def _towards(cut: float, limit: float, step: float) -> float:
    while cut + step != cut:
        value = float(f"{cut + step:.15g}")
        if min(cut, limit) < value < max(cut, limit):
            return value
        step /= 10
    return math.nextafter(cut, limit)
