"""The labelled marks of an axis."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QRectF, QSizeF
from AnyQt.QtGui import QColor, QPainter

from ...kit.drawing import (
    CENTER,
    Paragraph,
    draw_line,
    text_width,
    unbroken,
)
from ..style import Style

#: In ems: from the axis to the labels, the most that leaders add to that, and between two labels.
_RISE, _LEADERS, _GAP = 0.6, 1.5, 0.8
#: The spaces at which a label may wrap. A sign and "to" stay with their numbers.
_BREAK = re.compile(r"(?<![<>≤≥])(?<! to) ")
#: Each mark's x and text, from left to right.
_Marks = Sequence[tuple[float, str]]


class Label(NamedTuple):
    mark: float
    text: Paragraph
    #: The axis is at a y of 0.
    box: QRectF
    #: Whether it reads from bottom to top.
    is_turned: bool


class MarkLabels:
    """Labels above and below an axis by turns.

    Crowded ones wrap, move aside and keep a leader. Where whole words have no room, they turn.
    """

    def __init__(self, marks: _Marks, style: Style, left: float, right: float) -> None:
        self._style, self._gap, self._limits = style, _GAP * style.em, (left, right)
        fit_above = all(
            x2 - x1 > text_width(text1 + text2, style.small) / 2 + self._gap
            for (x1, text1), (x2, text2) in zip(marks, marks[1:])
        )
        sides = [(marks, -1)] if fit_above else [(marks[::2], -1), (marks[1::2], 1)]
        self.placed = [label for own, side in sides for label in self._place(own, side)]
        self.above = -min(label.box.top() for label in self.placed)
        self.below = max(_RISE * style.em, *(label.box.bottom() for label in self.placed))

    def draw(
        self, painter: QPainter, y: float, color: QColor, ground: QColor | None = None
    ) -> None:
        em = self._style.em
        for x, text, box, is_turned in self.placed:
            side, edge = (-1, box.bottom()) if box.top() < 0 else (1, box.top())
            edge -= side * 0.2 * em * is_turned
            bend, box = y + side * 0.35 * em, box.translated(0, y)
            # So that no grid line runs through the text.
            painter.fillRect(box, ground or self._style.paper)
            draw_line(painter, (x, y, x, bend), color, 0.11 * em)
            draw_line(painter, (x, bend, self._leader_end(x, box), y + edge), color, 0.06 * em)
            painter.save()
            painter.translate(box.bottomLeft() if is_turned else box.topLeft())
            painter.rotate(-90 * is_turned)
            text.draw(painter, 0, 0)
            painter.restore()

    def _place(self, marks: _Marks, side: int) -> list[Label]:
        """`side` is −1 for above the axis, or 1."""
        style, (left, right), centres = self._style, self._limits, [x for x, _ in marks]
        texts, is_turned = self._wrapped([text for _, text in marks])
        sizes = [QSizeF(text.width, text.height) for text in texts]
        sizes = [size.transposed() if is_turned else size for size in sizes]
        gap = 0 if is_turned else self._gap
        edges = _apart(
            centres, [size.width() + gap for size in sizes], left - gap / 2, right + gap / 2
        )
        boxes = [
            QRectF(x, 0, size.width(), size.height()) for x, size in zip(edges + gap / 2, sizes)
        ]
        # A leader that goes far aside must climb too, or it would run along its neighbours.
        aside = max(abs(self._leader_end(x, box) - x) for x, box in zip(centres, boxes))
        rise = _RISE * style.em + min(aside / 3, _LEADERS * style.em)
        for box in boxes:
            box.moveTop(rise if side > 0 else -rise - box.height())
        return [Label(*parts, is_turned) for parts in zip(centres, texts, boxes)]

    def _wrapped(self, texts: list[str]) -> tuple[list[Paragraph], bool]:
        """As wide as they can be side by side; and whether they have to turn."""
        style, font, room = self._style, self._style.small, self._limits[1] - self._limits[0]
        words = [[unbroken(word, font, room) for word in _BREAK.split(text)] for text in texts]
        least = [min(max(text_width(word, font) for word in own), room - 1) for own in words]
        whole = [text_width(text, font) for text in texts]
        tried = (np.clip(most, least, whole) + 1 for most in np.arange(room, 0, -style.em))
        fitting = next((w for w in tried if sum(w) + self._gap * (len(w) - 1) <= room), None)
        widths = [room] * len(texts) if fitting is None else fitting
        return [
            Paragraph([(text if full < width else " ".join(own), style.ink)], font, width, CENTER)
            for text, own, full, width in zip(texts, words, whole, widths)
        ], fitting is None

    def _leader_end(self, x: float, box: QRectF) -> float:
        inset = min(box.width() / 2, 2 * self._style.em)
        return min(max(x, box.left() + inset), box.right() - inset)


def _apart(centres: list[float], widths: list[float], left: float, right: float) -> np.ndarray:
    """Left edges that keep the boxes apart and within the limits, near their centres."""
    before = np.cumsum(widths) - widths
    wanted = np.array(centres) - np.array(widths) / 2 - before
    # Pushing all to the right and all to the left both make room; their mean is even-handed.
    even = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    return before + np.clip(even, left, right - sum(widths))
