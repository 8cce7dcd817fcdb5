"""Drawing a spread: a dot for each refit, a band over the middle 90%, and the model's own mark."""

from dataclasses import dataclass

import numpy as np
from AnyQt.QtCore import QLineF, QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from ...analysis.stability import Spread
from ..kit.colors import faded, mix
from ..kit.sheet import ON_LEFT, Cell, Column, widest

#: In heights of the font: a strip's height, its axis, and the longest name that is not cut short.
_HEIGHT, _AXIS, _NAME = 1.35, 8, 9


@dataclass(frozen=True)
class Strip:
    """A spread on an axis."""

    spread: Spread
    text: str
    axis: tuple[float, float]
    #: What is measured, where that differs from line to line.
    name: str = ""
    #: Where a rule would say nothing.
    neutral: float | None = None


@dataclass(frozen=True)
class StripsColumn(Column):
    """A cell's parts are its strips."""

    stretch: int = 1
    is_number: bool = False

    def width(self, metrics: QFontMetrics) -> int:
        content = sum(self._text_widths(metrics)) + _AXIS * metrics.height()
        return max(content, metrics.horizontalAdvance(self.title) + metrics.height())

    def height(self, cell: Cell, font: QFont, width: int) -> float:
        return _HEIGHT * QFontMetrics(font).height() * len(cell.parts)

    def draw(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        metrics, ink = painter.fontMetrics(), painter.pen().color()
        em, (names, texts) = metrics.height(), self._text_widths(metrics)
        top = box.center().y() - _HEIGHT * em * len(cell.parts) / 2
        for index, strip in enumerate(cell.parts):
            row = QRectF(box.x(), top + index * _HEIGHT * em, box.width(), _HEIGHT * em)
            painter.setPen(ink)
            painter.drawText(row, ON_LEFT, metrics.elidedText(strip.name, Qt.ElideRight, names))
            figures = row.adjusted(row.width() - texts + em / 2, 0, 0, 0)
            painter.drawText(figures, ON_LEFT, strip.text)
            axis = row.adjusted(names + em / 2, 0, -texts - em / 4, 0)
            _draw_strip(painter, axis, strip, cell.color, ink)

    def _text_widths(self, metrics: QFontMetrics) -> tuple[int, int]:
        """Of the names before the axes, and of the figures after them."""
        strips, em = [strip for cell in self.cells for strip in cell.parts], metrics.height()
        names = min(widest([strip.name for strip in strips], metrics) + 1, _NAME * em)
        return names, widest([strip.text for strip in strips], metrics) + em // 2


def _draw_strip(painter: QPainter, box: QRectF, strip: Strip, color: QColor, ink: QColor) -> None:
    def x_of(value: float) -> float:
        return float(np.interp(value, strip.axis, (box.left(), box.right())))

    em, y, spread = painter.fontMetrics().height(), box.center().y(), strip.spread
    painter.setPen(QPen(faded(ink, 0.3), 1))
    painter.drawLine(QLineF(box.left(), y, box.right(), y))
    if strip.neutral is not None:
        painter.setPen(QPen(faded(ink, 0.7), 1, Qt.DotLine))
        painter.drawLine(QLineF(x_of(strip.neutral), box.top(), x_of(strip.neutral), box.bottom()))
    painter.setPen(Qt.NoPen)
    low, high = map(x_of, spread.ends)
    if not np.isnan(low):
        painter.setBrush(faded(color, 0.3))
        band = QRectF(low - 0.2 * em, y - 0.45 * em, high - low + 0.4 * em, 0.9 * em)
        painter.drawRoundedRect(band, 3, 3)
    painter.setBrush(faded(mix(color, ink, 0.25), 0.75))
    for index, value in enumerate(spread.refitted):
        if strip.axis[0] <= value <= strip.axis[1]:
            # Steps of the golden ratio keep equal values apart.
            jitter = ((0.5 + 0.618 * index) % 1 - 0.5) * 0.65 * em
            painter.drawEllipse(QPointF(x_of(value), y + jitter), 0.11 * em, 0.11 * em)
    if not np.isnan(spread.value):
        x = x_of(spread.value)
        painter.fillRect(QRectF(x - em / 14, y - 0.55 * em, em / 7, 1.1 * em), ink)
