"""The marks of a line, and the slopes between them that graded conditions give."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from ...model import Interval
from ...model.conditions import Ramp
from ...model.links import round_step
from ...model.text import is_dated, roundest_moment, spell_cut
from ...model.what_if.bands import Band

_DAY = 86400


@dataclass(frozen=True)
class Mark:
    """A place on an axis, in the model's unit, and the bands that stand there."""

    reach: float
    text: str
    bands: tuple[Band, ...] = ()
    #: At an end of a slope, the column's value.
    value: float | None = None
    #: If a slope starts here, its values, and how far it goes.
    ramp: Ramp | None = None
    rise: float = 0.0
    #: Where a column's sum turns back, its axis goes on along the next track.
    track: int = 0


def ramp_marks(ramp: Ramp, reach: float) -> list[Mark]:
    """The two ends of a graded rule's line."""
    start, end = (spell_cut(ramp.variable, value) for value in (ramp.start, ramp.end))
    before, after = "≤≥" if ramp.end > ramp.start else "≥≤"
    return [Mark(0, f"{before} {start}", ramp=ramp, rise=reach), Mark(reach, f"{after} {end}")]


def sloping_marks(bands: Sequence[Band]) -> list[Mark]:
    """For a numeric column's bands in their order. On one track, the marks go one way."""
    path: list[Mark] = []
    for band in bands:
        first, *rest = _ends(band)
        if path and path[-1].reach == first.reach and isinstance(band.values, Interval):
            last = path.pop()
            if first.ramp and last.value is None:
                first = replace(last, ramp=first.ramp, rise=first.rise)
            elif first.ramp:
                text = first.text.removeprefix("> ")
                first = replace(first, text=text, bands=(*last.bands, band))
        path += [first, *rest]
    marks, way, track = path[:1], 0.0, 0
    for mark in path[1:]:
        last = marks[-1]
        step = mark.reach - last.reach
        if step * way < 0 or not isinstance(mark.bands[0].values, Interval):
            track += 1
            if last.ramp:  # the turning point stands on both tracks
                marks[-1:] = replace(last, ramp=None), replace(last, track=track)
            else:
                step = 0
        marks.append(replace(mark, track=track))
        way = step
    return marks


def _ends(band: Band) -> list[Mark]:
    if band.is_level:
        return [Mark(band.amount, str(band), (band,))]
    ramp, values = band.ramp, cast(Interval, band.values)
    low = "> " * (not values.low_closed) + spell_cut(ramp.variable, ramp.start)
    high = "< " * (not values.high_closed) + spell_cut(ramp.variable, ramp.end)
    return [
        Mark(band.amount, low, (band,), ramp.start, ramp, band.end_amount - band.amount),
        Mark(band.end_amount, high, (band,), ramp.end),
    ]


def round_values(ramp: Ramp, most: float) -> list[tuple[float, float]]:
    """Up to about `most` round values between the ends, from the start on, and their degrees."""
    low, high = sorted((ramp.start, ramp.end))
    unit = _DAY if is_dated(ramp.variable) and high - low > _DAY else 1
    step = unit * round_step((high - low) / unit, most, whole=is_dated(ramp.variable))
    multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
    values = [float(f"{n * step:.15g}") for n in multiples]
    if unit == _DAY:  # the column's own midnights, which are not those of UTC
        values = [roundest_moment(ramp.variable, v - _DAY / 2, v + _DAY / 2) or v for v in values]
    values = [value for value in values if low < value < high]
    found = [(value, (value - ramp.start) / (ramp.end - ramp.start)) for value in values]
    return sorted(found, key=lambda pair: pair[1])


def value_near(ramp: Ramp, degree: float) -> float:
    """The round value, or the end, that a drag to this degree means."""
    stops = [(ramp.start, 0.0), *round_values(ramp, 100), (ramp.end, 1.0)]
    return min(stops, key=lambda stop: abs(stop[1] - degree))[0]
