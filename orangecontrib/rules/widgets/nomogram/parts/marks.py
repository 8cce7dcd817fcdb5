"""The labelled marks of an axis."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QRectF
from AnyQt.QtGui import QColor, QPainter

from ..style import Paragraph, Style, draw_line, text_width
from .frame import Axis

#: In ems: from the axis to a label, and between two labels.
_RISE, _GAP = 0.6, 0.9


class MarkLabels:
    """Labels above and below an axis by turns. Crowded ones move aside, and keep a leader."""

    def __init__(
        self, marks: Sequence[tuple[float, str]], style: Style, left: float, right: float
    ) -> None:
        """`marks` has each one's x and text, from left to right."""
        self._style, gap = style, _GAP * style.em
        #: The mark's x, 1 for below or −1 for above, the label, and its left edge.
        self.placed: list[tuple[float, int, Paragraph, float]] = []
        fit_above = all(
            x2 - x1 > text_width(text1 + text2, style.small) / 2 + gap
            for (x1, text1), (x2, text2) in zip(marks, marks[1:])
        )
        for side, own in [(-1, marks)] if fit_above else [(-1, marks[::2]), (1, marks[1::2])]:
            widths = [text_width(text, style.small) + gap + 1 for _, text in own]
            most = max(_widest_that_fits(widths, right - left + gap) - gap, style.em)
            labels = [Paragraph([(text, style.ink)], style.small, most) for _, text in own]
            centres = [x for x, _ in own]
            edges = _apart(
                centres, [p.width + gap for p in labels], left - gap / 2, right + gap / 2
            )
            self.placed += [(x, side, p, e + gap / 2) for x, p, e in zip(centres, labels, edges)]
        self.above, self.below = (
            max((p.height for _, s, p, _ in self.placed if s == side), default=0) + _RISE * style.em
            for side in (-1, 1)
        )

    def draw(self, painter: QPainter, y: float, color: QColor) -> None:
        em = self._style.em
        for _, side, label, left in self.placed:  # so that no grid line runs through the text
            top = y + side * _RISE * em - label.height * (side < 0)
            painter.fillRect(QRectF(left, top, label.width, label.height), self._style.paper)
        for x, side, label, left in self.placed:
            end, top = y + side * 0.35 * em, y + side * _RISE * em
            draw_line(painter, (x, y, x, end), color, 0.11 * em)
            if abs(left + label.width / 2 - x) > 1:
                nearest = min(max(x, left + 0.25 * label.width), left + 0.75 * label.width)
                draw_line(painter, (x, end, nearest, top + side * 0.12 * em), color, 0.06 * em)
            label.draw(painter, left, top - label.height if side < 0 else top)


def fitting_ticks(
    wanted: Sequence[tuple[float, str]], axis: Axis, style: Style
) -> list[tuple[float, str]]:
    """Of these values and labels, the x and label of each that the earlier ones leave room for."""
    ticks: list[tuple[float, str]] = []
    for value, label in wanted:
        x = axis.x(value)
        if axis.low <= value <= axis.high and all(
            abs(x - other) > text_width(label + text, style.small) / 2 + style.em / 2
            for other, text in ticks
        ):
            ticks.append((x, label))
    return ticks


def _widest_that_fits(widths: list[float], room: float) -> float:
    """The width to which the widest labels must wrap, for all to stand side by side."""
    for count, width in enumerate(sorted(widths)):
        if width * (len(widths) - count) > room:
            return room / (len(widths) - count)
        room -= width
    return max(widths)


def _apart(centres: list[float], widths: list[float], left: float, right: float) -> np.ndarray:
    """Left edges that keep the boxes apart and within the limits, near their centres."""
    before = np.cumsum(widths) - widths
    wanted = np.array(centres) - np.array(widths) / 2 - before
    # Pushing all to the right and all to the left both make room; their mean is even-handed.
    even = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    return before + np.clip(even, left, right - sum(widths))
