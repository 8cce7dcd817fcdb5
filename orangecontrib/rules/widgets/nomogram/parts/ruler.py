"""Rulers, for the screen and for paper. Only the model's link says what a total means."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from AnyQt.QtGui import QPainter

from ....model.links import Link, round_step
from ....model.risk_by_total import ByTotal
from ...kit.drawing import CENTER, draw_line, draw_text, text_width
from ..scale import Scale
from ..style import Style

ABOVE, BELOW = -1, 1
#: In ems: the room for a total's label.
SPACING = 3.2


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto pixels from `left` to `right`."""

    low: float
    high: float
    left: float
    right: float

    @property
    def width(self) -> float:
        return self.right - self.left

    def x(self, value: float) -> float:
        return self.left + (value - self.low) / (self.high - self.low) * self.width

    def value(self, x: float) -> float:
        """The value at `x`, or at the nearer end."""
        fraction = min(max((x - self.left) / self.width, 0), 1)
        return self.low + fraction * (self.high - self.low)


@dataclass(frozen=True)
class Ruler:
    axis: Axis
    #: Each tick's x and label.
    ticks: Sequence[tuple[float, str]]
    #: The x of each short tick. Only paper has them, and there the ruler is drawn in ink.
    fine: Sequence[float] | None = None

    def draw(self, painter: QPainter, style: Style, y: float, side: int, length: float) -> None:
        """`side` is ABOVE or BELOW, and `length` is a tick's, in ems."""
        em, step = style.em, side * style.em
        color, width, distance = style.muted, 1.0, 0.95
        if self.fine is not None:
            color, width, distance = style.ink, 0.09 * em, 1.15
            draw_line(painter, (self.axis.left, y, self.axis.right, y), color, width)
            for x in self.fine:
                draw_line(painter, (x, y, x, y + 0.3 * step), color, 0.05 * em)
        for x, label in self.ticks:
            draw_line(painter, (x, y, x, y + length * step), color, width)
            draw_text(painter, label, x, y + distance * step, style.small, color, CENTER)


def total_ruler(scale: Scale, axis: Axis, spacing: float, zero: float = 0) -> Ruler:
    """Round numbers of the scale's unit, counted from `zero` and `spacing` pixels apart or more."""
    low, high = ((end - zero) * scale.factor for end in (axis.low, axis.high))
    if scale.in_own_unit:
        spacing *= max(len(scale.number(max(-low, high))) / 4.2, 1)
    step = round_step(high - low, axis.width / spacing, whole=not scale.decimals)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ticks = [(axis.x(n * step / scale.factor + zero), scale.tick(n * step)) for n in multiples]
    return Ruler(axis, ticks)


def points_ruler(axis: Axis, most_steps: float) -> Ruler:
    """For paper. Its own axis is this one, widened to round numbers of points."""
    step = round_step(axis.high - axis.low, most_steps, whole=True)
    first, last = math.floor(axis.low / step + 1e-9), math.ceil(axis.high / step - 1e-9)
    axis = Axis(first * step, last * step, axis.left, axis.right)
    ticks = [(axis.x(n * step), f"{n * step:g}".replace("-", "−")) for n in range(first, last + 1)]
    parts = min(int(step), 4 if f"{step:e}".startswith("2") else 5)
    fine = [axis.x(n * step / parts) for n in range(first * parts, last * parts)]
    return Ruler(axis, ticks, fine)


def value_ruler(link: Link, axis: Axis, style: Style, on_paper: bool = False) -> Ruler:
    """What the totals mean."""
    if isinstance(link, ByTotal):  # between round risks, a reader could not guess the table's
        ticks = [(link.start + n * link.step, _percent(risk)) for n, risk in enumerate(link.risks)]
    else:
        ticks = link.ticks(axis.low, axis.high, fine=on_paper)
    ticks = [(total, label if on_paper else label + link.symbol) for total, label in ticks]
    return _spaced(ticks, axis, style, on_paper)


def credit_ruler(scale: Scale, axis: Axis, style: Style, on_paper: bool = False) -> Ruler:
    """The credit scores that the totals mean, where a total is not the score itself."""
    if (table := scale.table) is not None and (credit := scale.model.credit_scale) is not None:
        labels = [scale.tick(round(score)) for score in credit.score(table.probabilities)]
        return _spaced([*zip(scale.table_totals, labels)], axis, style, on_paper)
    # Beyond these, a probability is too near 0 or 1 to tell the score.
    ends = np.clip([axis.low, axis.high], *scale.limits)
    low, high = sorted(map(scale.credit_at, ends))
    step = round_step(high - low or 1, axis.width / (SPACING * style.em), whole=True)
    parts = (4 if f"{step:e}".startswith("2") else 5) if on_paper and step >= 5 else 1
    counts = range(math.ceil(parts * low / step), math.floor(parts * high / step) + 1)
    ticks = [
        (scale.lead_at(score := n * step / parts), "" if n % parts else scale.tick(score))
        for n in counts
    ]
    return _spaced(ticks, axis, style, on_paper)


def _percent(risk: float) -> str:
    decimals = 0 if 0.1 <= risk <= 0.9 else 1 if 0.001 <= risk <= 0.999 else 2
    return f"{100 * risk:.{decimals}f}"


def _spaced(totals: Sequence[tuple[float, str]], axis: Axis, style: Style, on_paper: bool) -> Ruler:
    """A tick gets its label if the more wanted ones, which come first, leave room for it."""
    places = ((axis.x(total), label) for total, label in totals)
    wanted = [(x, label) for x, label in places if axis.left - 1e-6 <= x <= axis.right + 1e-6]
    ticks: list[tuple[float, str]] = []
    for x, label in wanted:
        if label and all(
            abs(x - other) > text_width(label + text, style.small) / 2 + style.em / 2
            for other, text in ticks
        ):
            ticks.append((x, label))
    return Ruler(axis, ticks, [x for x, _ in wanted] if on_paper else None)
