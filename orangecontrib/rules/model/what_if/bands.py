"""The bands into which one-condition rules cut their column."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..conditions import Condition, Interval, Missing, ValueSet
from ..rule_model import RuleModel
from ..text import spell_cut
from .trial_values import cuts, trial_values


@dataclass(frozen=True, eq=False)
class Band:
    """Values of one column to which some rules add the same."""

    values: Condition
    amount: float

    def __str__(self) -> str:
        values, variable = self.values, self.values.variable
        if isinstance(values, ValueSet):
            return ", ".join(variable.values[code] for code in sorted(values.values))
        if not isinstance(values, Interval):
            return "unknown"
        low, high = (e if e is None else spell_cut(variable, e) for e in (values.low, values.high))
        if low is None:
            return "known" if high is None else f"{'≤' if values.high_closed else '<'} {high}"
        if high is None:
            return f"{'≥' if values.low_closed else '>'} {low}"
        if low == high:
            return str(low)
        start, end = "" if values.low_closed else "> ", "" if values.high_closed else "< "
        return f"{start}{low} to {end}{high}"


def bands(model: RuleModel, amounts: Mapping[int, float]) -> list[Band]:
    """In the column's order, with unknown values last.

    `amounts` has what each rule adds, by its index. The rules have one condition, on one column.
    """
    conditions = [model.rules[index].conditions[0] for index in amounts]
    variable = conditions[0].variable

    def total(value: float) -> float:
        fired = [float(model.resolution.firing(c, np.array([value]))[0]) for c in conditions]
        return round(float(np.dot(fired, list(amounts.values()))), 12)

    if variable.is_discrete:
        known = [
            Band(ValueSet(variable, frozenset([code])), total(code))
            for code in range(len(variable.values))
        ]
    else:
        # Each cut is a piece of its own, between the open ranges on its two sides.
        pieces, low = [], None
        for cut in cuts(conditions):
            below = Interval(variable, low, cut, False, False), math.nextafter(cut, -math.inf)
            pieces += [below, (Interval(variable, cut, cut, True, True), cut)]
            low = cut
        pieces.append((Interval(variable, low), math.nextafter(low or 0.0, math.inf)))
        known = []
        for amount, run in groupby(pieces, lambda piece: total(piece[1])):
            ranges = [piece for piece, _ in run]
            first, last = ranges[0], ranges[-1]
            whole = Interval(variable, first.low, last.high, first.low_closed, last.high_closed)
            known.append(Band(whole, amount))
    return [*known, Band(Missing(variable), total(math.nan))]


def nearest_value(chosen: Sequence[Band], present: float) -> float:
    """A round value in one of the bands, as close to `present` as they allow."""
    conditions = [band.values for band in chosen]
    values = trial_values(list(enumerate(conditions)), present).values
    return float(values[np.any([c.meets(values) for c in conditions], axis=0).argmax()])
