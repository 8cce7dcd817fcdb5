"""Drawing a plot, the same on the screen and in a file."""

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from ..kit.colors import mix
from ..kit.drawing import CENTER, LEFT, RIGHT, Paragraph, draw_line, draw_text, text_width
from .plots import Plot, Series

#: They also differ in their marks and lines, for a page in black and white.
_COLORS = {"first": QColor("#1f7fc0"), "second": QColor("#e07000")}
_LINES = {"second": Qt.DashDotLine, "dashed": Qt.DashLine, "dotted": Qt.DotLine}
_LONGEST_TITLE = 120


class PlotDrawing:
    """All lengths go by the font's height."""

    def __init__(self, plot: Plot, area: QRectF, font: QFont, ink: QColor, paper: QColor) -> None:
        self._plot, self._area, self._font, self._ink, self._paper = plot, area, font, ink, paper
        self._em = em = QFontMetricsF(font).height()
        bold = QFont(font)
        bold.setBold(True)
        title = plot.title[:_LONGEST_TITLE] + "…" * (len(plot.title) > _LONGEST_TITLE)
        self._title = Paragraph([(title, ink)], bold, area.width() - em, CENTER)
        self._key = self._placed_key()
        top = area.top() + self._title.height + 0.9 * em
        bottom = area.bottom() - self._key[-1][1].y() - 4 * em
        self._y_ticks = plot.y.ticks(int(np.clip((bottom - top) / (1.8 * em), 2, 7)))
        left = area.left() + 2 * em + max(text_width(text, font) for _, text in self._y_ticks)
        right = area.right() - 1.5 * em
        self._frame = QRectF(left, top, max(right - left, em), max(bottom - top, em))
        widest = max(text_width(text, font) for _, text in plot.x.ticks(7)) + 0.6 * em
        self._x_ticks = plot.x.ticks(int(np.clip(self._frame.width() / widest, 2, 7)))

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.Antialiasing)
        centre = self._area.center().x()
        self._title.draw(painter, centre - self._title.width / 2, self._area.top() + self._em / 4)
        self._draw_axes(painter)
        for series in reversed(self._plot.series):
            self._draw_series(painter, series)
        origin = QPointF(self._area.left(), self._frame.bottom() + 3.3 * self._em)
        for series, (name, place) in zip(self._plot.series, self._key):
            start = origin + place
            painter.setPen(self._pen(series))
            painter.drawLine(start, start + QPointF(1.8 * self._em, 0))
            if series.ends:
                self._draw_mark(painter, series, start + QPointF(0.9 * self._em, 0))
            x = start.x() + 2.1 * self._em
            draw_text(painter, name, x, start.y(), self._font, self._ink, LEFT)

    def _placed_key(self) -> list[tuple[str, QPointF]]:
        """Each series' name and place, in as many lines as they need."""
        em, width, metrics = self._em, self._area.width(), QFontMetricsF(self._font)
        placed: list[tuple[str, QPointF]] = []
        x, y = em, 0.0
        for series in self._plot.series:
            name = metrics.elidedText(" ".join(series.name.split()), Qt.ElideMiddle, width - 4 * em)
            needed = 2.1 * em + text_width(name, self._font)
            if placed and x + needed > width - em / 2:
                x, y = em, y + 1.1 * em
            placed.append((name, QPointF(x, y)))
            x += needed + 0.9 * em
        return placed

    def _at(self, x: float, y: float) -> QPointF:
        frame, (_, across, up, _) = self._frame, self._plot
        return QPointF(
            frame.left() + frame.width() * (x - across.low) / (across.high - across.low),
            frame.bottom() - frame.height() * (y - up.low) / (up.high - up.low),
        )

    def _draw_axes(self, painter: QPainter) -> None:
        frame, em, font, ink = self._frame, self._em, self._font, self._ink
        faint, thin = mix(self._paper, ink, 0.12), em / 20
        for value, text in self._x_ticks:
            x = self._at(value, 0).x()
            draw_line(painter, (x, frame.top(), x, frame.bottom()), faint, thin)
            draw_text(painter, text, x, frame.bottom() + 0.8 * em, font, ink, CENTER)
        for value, text in self._y_ticks:
            y = self._at(0, value).y()
            draw_line(painter, (frame.left(), y, frame.right(), y), faint, thin)
            draw_text(painter, text, frame.left() - 0.4 * em, y, font, ink, RIGHT)
        painter.setPen(QPen(ink, thin))
        painter.drawPolyline(frame.topLeft(), frame.bottomLeft(), frame.bottomRight())
        middle = frame.center()
        draw_text(
            painter, self._plot.x.title, middle.x(), frame.bottom() + 2 * em, font, ink, CENTER
        )
        painter.save()
        painter.translate(self._area.left() + 0.8 * em, middle.y())
        painter.rotate(-90)
        draw_text(painter, self._plot.y.title, 0, 0, font, ink, CENTER)
        painter.restore()

    def _pen(self, series: Series) -> QPen:
        color = _COLORS.get(series.look, mix(self._paper, self._ink, 0.65))
        is_bold = series.look in _COLORS and not series.ends
        line = Qt.SolidLine if series.ends else _LINES.get(series.look, Qt.SolidLine)
        return QPen(color, self._em / (8 if is_bold else 13), line, Qt.FlatCap, Qt.RoundJoin)

    def _draw_series(self, painter: QPainter, series: Series) -> None:
        if series.ends is None:
            painter.strokePath(self._path(series), self._pen(series))
            return
        for x, y, low, high in zip(series.x, series.y, *series.ends):
            if not np.isnan(low):
                painter.setPen(self._pen(series))
                painter.drawLine(self._at(x, low), self._at(x, high))
            if not np.isnan(y):
                self._draw_mark(painter, series, self._at(x, y))

    def _path(self, series: Series) -> QPainterPath:
        """Cut at the frame's bottom and right, since an SVG of Qt's would ignore a clip."""
        path, frame, last = QPainterPath(), self._frame, None
        floor = frame.bottom() + 1e-6
        for x, y in zip(series.x, series.y):
            point = None if np.isnan(y) else self._at(min(x, self._plot.x.high), y)
            if last is not None and point is not None and min(last.y(), point.y()) <= floor:
                start, end = (_raised_to(floor, *ends) for ends in ((last, point), (point, last)))
                if path.isEmpty() or path.currentPosition() != start:
                    path.moveTo(start)
                path.lineTo(end)
            if x >= self._plot.x.high:
                break
            last = point
        return path

    def _draw_mark(self, painter: QPainter, series: Series, place: QPointF) -> None:
        radius, is_first = 0.22 * self._em, series.look == "first"
        painter.setPen(self._pen(series))
        painter.setBrush(_COLORS[series.look] if is_first else self._paper)
        corner = QPointF(radius, radius)
        draw = painter.drawEllipse if is_first else painter.drawRect
        draw(QRectF(place - corner, place + corner))


def _raised_to(floor: float, point: QPointF, other: QPointF) -> QPointF:
    """The point, or if it lies below the floor, where the line to the other crosses that."""
    if point.y() <= floor:
        return point
    return point + (other - point) * ((point.y() - floor) / (point.y() - other.y()))
