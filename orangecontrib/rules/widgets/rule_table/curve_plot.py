"""Curves of risk over time, with the numbers at risk under the axis. Sizes are in `em`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, QSize, Qt
from AnyQt.QtGui import QColor, QFont, QPainter, QPaintEvent, QPalette, QPen, QPolygonF
from AnyQt.QtWidgets import QWidget

from ...model.display import fixed
from ..kit.colors import faded
from ..kit.drawing import CENTER, LEFT, RIGHT, Paragraph, draw_line, draw_text, text_width

_LINE = 1.2


class Trace(NamedTuple):
    name: str
    #: None draws it in grey, as the one to compare with.
    color: QColor | None
    #: The corners of its line.
    times: np.ndarray
    risks: np.ndarray
    #: At each of the chart's ticks.
    at_risk: np.ndarray


class Chart(NamedTuple):
    title: str
    note: str
    time_name: str
    ticks: np.ndarray
    end: float
    horizon: float
    curves: Sequence[Trace]


class CurvePlot(QWidget):
    chart: Chart | None = None

    def show_chart(self, chart: Chart | None) -> None:
        self.chart = chart
        self.setVisible(chart is not None)
        self.setAccessibleName("" if chart is None else chart.title)
        self.update()

    def sizeHint(self) -> QSize:
        # By the window's font, or a larger text size would leave no room for the table.
        return QSize(60, 16) * self.window().fontMetrics().height()

    def minimumSizeHint(self) -> QSize:
        return QSize(20, 11) * self.fontMetrics().height()

    def paintEvent(self, event: QPaintEvent) -> None:
        if (chart := self.chart) is None:
            return
        em, font = self.fontMetrics().height(), self.font()
        ink = self.palette().color(QPalette.Text)
        names = "Number at risk", *(curve.name for curve in chart.curves)
        counts = [fixed(curve.at_risk[0], 0) for curve in chart.curves]
        left = max(text_width(name, font) for name in names) + 3.5 * em
        left += max((text_width(count, font) for count in counts), default=0) / 2
        side = min(0.3 * self.width(), 22 * em)
        below = (3 * _LINE + 1.7) * em
        box = QRectF(left, em, self.width() - left - side - 3 * em, self.height() - em - below)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.Antialiasing)
            painter.fillRect(self.rect(), self.palette().base())
            self._draw_curves(painter, box, chart, ink)
            bold, top = QFont(font), 0.6 * em
            bold.setBold(True)
            for text, look in (chart.title, bold), (chart.note, font):
                paragraph = Paragraph([(text, ink)], look, side)
                paragraph.draw(painter, self.width() - side - em / 2, top)
                top += paragraph.height + em / 2

    def _draw_curves(self, painter: QPainter, box: QRectF, chart: Chart, ink: QColor) -> None:
        em, font, faint = self.fontMetrics().height(), self.font(), faded(ink, 0.7)
        highest = max((curve.risks.max(initial=0) for curve in chart.curves), default=0)
        step = next(s for s in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25) if highest <= 4.001 * s)

        def x_of(time: float) -> float:
            return box.left() + box.width() * time / (chart.end or 1)

        def y_of(risk: float) -> float:
            return box.bottom() - box.height() * risk / (4 * step)

        for risk in step * np.arange(5):
            y = y_of(risk)
            draw_line(painter, (box.left(), y, box.right(), y), faded(ink, 0.12 if risk else 0.6))
            draw_text(painter, f"{100 * risk:g}%", box.left() - em / 2, y, font, ink, RIGHT)
        draw_text(painter, "Risk", box.left() - 3.5 * em, box.center().y(), font, ink, RIGHT)
        if chart.horizon <= chart.end:
            x = x_of(chart.horizon)
            painter.setPen(QPen(faint, 1, Qt.DotLine))
            painter.drawLine(QPointF(x, box.top()), QPointF(x, box.bottom()))

        ticks = [f"{time:,.10g}" for time in chart.ticks]
        rows = [[fixed(n, 0) for n in curve.at_risk] for curve in chart.curves]
        widest = max(text_width(text, font) for row in (ticks, *rows) for text in row) + em / 2
        every = int(widest * len(ticks) // max(box.width(), 1)) + 1

        def write_row(texts: list[str], y: float) -> None:
            for time, text in list(zip(chart.ticks, texts))[::every]:
                draw_text(painter, text, x_of(time), y, font, ink, CENTER)

        for x in map(x_of, chart.ticks):
            draw_line(painter, (x, box.bottom(), x, box.bottom() + em / 4), faint)
        y = box.bottom() + 0.9 * em
        write_row(ticks, y)
        name = self.fontMetrics().elidedText(chart.time_name, Qt.ElideRight, int(box.left() - em))
        draw_text(painter, name, em / 2, y, font, ink, LEFT)
        y += _LINE * em
        draw_text(painter, "Number at risk", em / 2, y, font, faint, LEFT)
        for curve, row in zip(chart.curves, rows):
            y += _LINE * em
            color = curve.color or faded(ink, 0.55)
            draw_line(painter, (em / 2, y, 1.7 * em, y), color, em / 5)
            draw_text(painter, curve.name, 2.2 * em, y, font, ink, LEFT)
            write_row(row, y)
            corners = [QPointF(x_of(t), y_of(r)) for t, r in zip(curve.times, curve.risks)]
            painter.setPen(QPen(color, em / 6, Qt.SolidLine, Qt.FlatCap, Qt.RoundJoin))
            painter.drawPolyline(QPolygonF(corners))
