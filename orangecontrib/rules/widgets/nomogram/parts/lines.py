"""What all lines share, and the line of the rules that are not shown."""

from AnyQt.QtCore import QPointF, QRectF, Qt, Signal
from AnyQt.QtGui import QColor, QPainter, QPen
from AnyQt.QtWidgets import QGraphicsSceneHoverEvent, QGraphicsSceneMouseEvent

from ...kit.drawing import (
    CENTER,
    RIGHT,
    Paragraph,
    Runs,
    draw_line,
    draw_text,
    fill_rounded,
)
from .. import readout
from ..layout import Chart
from .frame import ChartPart, Frame


class Line(ChartPart):
    """A row with a label on the left, over the grid."""

    def __init__(self, chart: Chart, frame: Frame, runs: Runs) -> None:
        super().__init__(chart, frame)
        self.label = Paragraph(runs, self.style.font, frame.label_width)
        self.height = self.least_height = round(self.label.height + 0.7 * self.style.em)

    def set_height(self, height: int) -> None:
        self.prepareGeometryChange()
        self.height = height

    def draw_ground(self, painter: QPainter) -> None:
        style, frame, height = self.style, self.frame, self.height
        for x, label in frame.ruler.ticks:
            color = style.wash(style.ink, 0.45) if label == "0" else style.grid
            painter.fillRect(QRectF(x - 0.5, 0, 1, height), color)
        painter.fillRect(QRectF(frame.left, height - 1, frame.right - frame.left, 1), style.panel)
        self.label.draw(painter, frame.label_left, (height - self.label.height) / 2)


class HiddenLine(Line):
    """The rules that have no line of their own, together."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame, [(readout.hidden_label(chart), frame.style.muted)])

    def draw(self, painter: QPainter) -> None:
        style, axis, y = self.style, self.frame.rule_axis, self.height / 2
        self.draw_ground(painter)
        reach, size = self.chart.hidden_reach(), 0.32 * style.em
        x = axis.x(reach)
        draw_line(painter, (axis.x(0), y, x, y), style.muted, 0.3 * style.em)
        fill_rounded(painter, QRectF(x - size, y - size, 2 * size, 2 * size), style.muted, 2)
        if reach:
            text = self.chart.scale.number(reach, sign=True)
            draw_text(painter, text, self.frame.right, y, style.bold, style.muted, RIGHT)


class LiveLine(Line):
    """A line that answers to the mouse and the keys. `index` is that of its first rule."""

    #: A rule's index, and whether it is to fire.
    marker_moved = Signal(int, bool)
    #: A column's name, and the value that the user picked on its axis.
    value_picked = Signal(str, float)

    def __init__(self, chart: Chart, frame: Frame, index: int, runs: Runs) -> None:
        super().__init__(chart, frame, runs)
        self.index, self.hovered, self.has_key_focus = index, False, False
        self.setAcceptHoverEvents(True)
        self.setCursor(Qt.PointingHandCursor)

    def step_marker(self) -> None:
        """Ask for the marker's next place."""
        raise NotImplementedError

    def tooltip(self) -> str:
        raise NotImplementedError

    def draw_highlight(self, painter: QPainter, shade: QColor | None) -> QColor:
        """Returns the colour of the line's ground."""
        style, em = self.style, self.style.em
        box = self.boundingRect().adjusted(0.5 * em, 1, -0.5 * em, -2)
        ground = style.panel if self.hovered else style.paper
        if shade is not None:
            ground = style.wash(shade, 0.2 if self.hovered else 0.12)
        if shade is not None or self.hovered:
            fill_rounded(painter, box, ground, 0.3 * em)
        painter.setBrush(Qt.NoBrush)
        if set(self.chart.case.conflict).intersection(self.chart.scale.members(self.index)):
            painter.setPen(QPen(style.alert, 2))
            painter.drawRoundedRect(box, 0.3 * em, 0.3 * em)
        if self.has_key_focus:
            painter.setPen(QPen(style.ink, 1, Qt.DashLine))
            painter.drawRoundedRect(box, 0.3 * em, 0.3 * em)
        return ground

    def draw_marker(self, painter: QPainter, center: QPointF, owner: int | None) -> None:
        """Filled with the colour of the class `owner`; small and hollow if that is None."""
        style, members = self.style, self.chart.scale.members(self.index)
        undecided = self.chart.case.undecided[members].any()
        color = style.muted if owner is None else style.colors[owner]
        if undecided:
            radius, edge, fill = 0.56, color, style.paper
        elif owner is not None:
            radius, edge, fill = 0.54, style.paper, color
        else:
            radius, edge, fill = 0.33, color, style.paper
        radius = (radius + 0.07 * self.hovered) * style.em
        painter.setPen(QPen(edge, 0.12 * style.em))
        painter.setBrush(fill)
        painter.drawEllipse(center, radius, radius)
        if undecided:
            draw_text(painter, "?", center.x(), center.y(), style.small, style.ink, CENTER)

    def hoverEnterEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        self.hovered = True
        self.setToolTip(self.tooltip())
        self.update()

    def hoverLeaveEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        self.hovered = False
        self.update()

    def mousePressEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        event.setAccepted(event.button() == Qt.LeftButton)
