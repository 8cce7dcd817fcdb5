"""Drawing a spread: a dot for each refit, a band over the middle 90%, and the model's own mark."""

import numpy as np
from AnyQt.QtCore import QLineF, QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFontMetrics, QPainter, QPen

from ..nomogram.style import mix
from ..rule_table.cells import Column, Look
from ..rule_table.delegate import PAD, RuleDelegate, faded, line_color
from ..rule_table.sheet import RuleSheet
from .columns import Strip

#: In heights of the font: a strip's height, its axis, and the longest name that is not cut short.
_HEIGHT, _AXIS, _NAME = 1.35, 8, 9
_LEFT = Qt.AlignLeft | Qt.AlignVCenter


class StripsDelegate(RuleDelegate):
    def column_width(self, column: Column, header: QFontMetrics) -> int:
        if column.look is not Look.STRIPS:
            return super().column_width(column, header)
        content = sum(self._text_widths(column)) + _AXIS * self.em
        return max(content, header.horizontalAdvance(column.title) + self.em) + 2 * PAD

    def cell_height(self, column: Column, line: int, width: int) -> float:
        if column.look is not Look.STRIPS:
            return super().cell_height(column, line, width)
        return _HEIGHT * self.em * len(_strips(column, line))

    def draw_cell(
        self, painter: QPainter, box: QRectF, sheet: RuleSheet, column: Column, line: int
    ) -> None:
        if column.look is not Look.STRIPS:
            super().draw_cell(painter, box, sheet, column, line)
            return
        strips, height, ink = _strips(column, line), _HEIGHT * self.em, painter.pen().color()
        names, texts = self._text_widths(column)
        top = box.center().y() - height * len(strips) / 2
        for index, strip in enumerate(strips):
            row = QRectF(box.x(), top + index * height, box.width(), height)
            painter.setPen(ink)
            painter.drawText(row, _LEFT, self.metrics.elidedText(strip.name, Qt.ElideRight, names))
            painter.drawText(
                row.adjusted(row.width() - texts + self.em / 2, 0, 0, 0), _LEFT, strip.text
            )
            axis = row.adjusted(names + self.em / 2, 0, -texts - self.em / 4, 0)
            self._draw_strip(painter, axis, strip, line_color(sheet, line), ink)

    def _draw_strip(
        self, painter: QPainter, box: QRectF, strip: Strip, color: QColor, ink: QColor
    ) -> None:
        def x_of(value: float) -> float:
            return float(np.interp(value, strip.axis, (box.left(), box.right())))

        em, y, spread = self.em, box.center().y(), strip.spread
        painter.setPen(QPen(faded(ink, 0.3), 1))
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
        if strip.neutral is not None:
            painter.setPen(QPen(faded(ink, 0.7), 1, Qt.DotLine))
            painter.drawLine(
                QLineF(x_of(strip.neutral), box.top(), x_of(strip.neutral), box.bottom())
            )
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

    def _text_widths(self, column: Column) -> tuple[int, int]:
        """Of the names before the axes, and of the figures after them."""
        strips = [strip for line in range(len(column.cells)) for strip in _strips(column, line)]
        names = min(self.widest([strip.name for strip in strips]) + 1, _NAME * self.em)
        return names, self.widest([strip.text for strip in strips]) + self.em // 2


def _strips(column: Column, line: int) -> tuple[Strip, ...]:
    return getattr(column[line], "strips", ())
