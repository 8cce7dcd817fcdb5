"""The bands into which one-condition rules cut their column."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby, pairwise
from typing import cast

import numpy as np

from ..conditions import Condition, Interval, Missing, Ramp, ValueSet
from ..rule_model import RuleModel
from ..text import spell_cut
from .trial_values import cuts, trial_values


@dataclass(frozen=True, eq=False)
class Band:
    """Values of one column to which some rules add the same, or amounts on a straight line."""

    values: Condition
    #: What they add at its low end, and at its high end.
    amount: float
    end_amount: float

    @property
    def is_level(self) -> bool:
        return self.amount == self.end_amount

    @property
    def ramp(self) -> Ramp:
        """Of a band that is not level: how far a value is from `amount` to `end_amount`."""
        return Ramp(self.values.variable, *cuts([self.values]))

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

    digits = 12 - math.floor(math.log10(max(map(abs, amounts.values())) or 1))

    def total(value: float, towards: float | None = None) -> float:
        """At the value, or as its limit from one side."""
        beside = value if towards is None else math.nextafter(value, towards)
        fired = [
            float(model.resolution.firing(c, np.array([value if type(c) is Ramp else beside]))[0])
            for c in conditions
        ]
        return round(float(np.dot(fired, list(amounts.values()))), digits)

    def level(values: Condition, value: float) -> Band:
        return Band(values, total(value), total(value))

    if variable.is_discrete:
        known = [level(ValueSet(variable, frozenset([k])), k) for k in range(len(variable.values))]
    else:
        # Each cut is a piece of its own, between the open ranges on its two sides.
        pieces = []
        for low, high in pairwise([-math.inf, *cuts(conditions), math.inf]):
            start, end = (cut if math.isfinite(cut) else None for cut in (low, high))
            between = Interval(variable, start, end, False, False)
            pieces.append(Band(between, total(low, high), total(high, low)))
            pieces.append(level(Interval(variable, high, high, True, True), high))
        known = _joined(pieces[:-1])
    return [*known, level(Missing(variable), math.nan)]


def _joined(pieces: list[Band]) -> list[Band]:
    """Level neighbours that add the same join. A cut that is left over joins a slope, if it can."""

    def both(first: Band, last: Band) -> Band:
        low, high = cast(Interval, first.values), cast(Interval, last.values)
        whole = replace(low, high=high.high, high_closed=high.high_closed)
        return Band(whole, first.amount, last.end_amount)

    def is_cut(band: Band) -> bool:
        return len(ends := cast(Interval, band.values).ends) == 2 and ends[0][0] == ends[1][0]

    joined: list[Band] = []
    for _, run in groupby(pieces, lambda piece: (piece.amount, piece.end_amount)):
        band = reduce(both, run)
        if joined and joined[-1].end_amount == band.amount and (is_cut(band) or is_cut(joined[-1])):
            band = both(joined.pop(), band)
        joined.append(band)
    return joined


def nearest_value(chosen: Sequence[Band], present: float) -> float:
    """A round value in one of the bands, as close to `present` as they allow."""
    conditions = [band.values for band in chosen]
    values = trial_values(list(enumerate(conditions)), present).values
    return float(values[np.any([c.meets(values) for c in conditions], axis=0).argmax()])
