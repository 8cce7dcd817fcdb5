"""The upper part of the nomogram: the heading with the axis, and a line for each rule."""

from collections.abc import Mapping

from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QColor, QFontMetricsF, QPainter, QPen
from AnyQt.QtWidgets import QGraphicsSceneHoverEvent, QGraphicsSceneMouseEvent

from .. import readout
from ..layout import Sheet
from ..style import (
    CENTER,
    LEFT,
    RIGHT,
    Paragraph,
    draw_line,
    draw_text,
    fill_rounded,
    text_width,
    unbroken,
)
from .frame import Frame, Part

_DRAG_PIXELS = 4


class Heading(Part):
    """The case's title, which way is which, and the rules' axis."""

    def __init__(self, sheet: Sheet, frame: Frame) -> None:
        super().__init__(sheet, frame)
        style = self.style
        self._title = Paragraph(
            [(sheet.title, style.ink)], style.title, frame.label_right - frame.left
        )
        self.height = round(max(4.1 * style.em, self._title.height + 2.6 * style.em))

    def draw(self, painter: QPainter) -> None:
        style, frame, scale = self.style, self.frame, self.sheet.scale
        em, bottom = style.em, self.height - 0.5
        self._title.draw(painter, frame.left, 0.65 * em)
        if not scale.model.rules:
            return
        self._draw_directions(painter, 1.35 * em)
        y = bottom - 0.95 * em
        draw_text(painter, "Rules", frame.left, y, style.small, style.muted, LEFT)
        draw_text(painter, scale.unit, frame.right, y, style.small, style.muted, RIGHT)
        for value, label in frame.rule_ticks:
            x = frame.rule_axis.x(value)
            # With class totals the left is not negative: a rule there adds to another class.
            label = label if scale.has_probability_scale else label.removeprefix("−")
            draw_text(painter, label, x, y, style.small, style.muted, CENTER)
            draw_line(painter, (x, bottom - 0.25 * em, x, bottom), style.muted)
        draw_line(painter, (frame.left, bottom, frame.right, bottom), style.wash(style.ink, 0.3))

    def _draw_directions(self, painter: QPainter, y: float) -> None:
        style, frame, scale = self.style, self.frame, self.sheet.scale
        gap, axis = 0.7 * style.em, frame.rule_axis
        two = len(scale.classes) == 2
        other_ink = style.inks[1 - scale.target] if two else style.muted
        other = scale.class_text(1 - scale.target) if two else "other classes"
        texts = [f"← {other}" if axis.low < 0 else "", f"{scale.event} →" if axis.high > 0 else ""]
        start = frame.left + self._title.width + 2 * gap
        room = frame.right - start - 2 * gap
        if text_width("".join(texts), style.bold) > room:
            prefix = f"{scale.model.domain.class_var.name} = "
            texts = [text.replace(prefix, "", 1) for text in texts]
        if text_width("".join(texts), style.bold) > room:
            metrics = QFontMetricsF(style.bold)
            texts = [metrics.elidedText(text, Qt.ElideMiddle, room / 2) for text in texts]
        left, right = (text_width(text, style.bold) + gap for text in texts)
        x = min(max(axis.x(0), start + left), frame.right - right)
        draw_text(painter, texts[0], x - gap, y, style.bold, other_ink, RIGHT)
        draw_text(painter, texts[1], x + gap, y, style.bold, style.inks[scale.target], LEFT)


class Line(Part):
    """A row with a label on the left, over the grid."""

    def __init__(self, sheet: Sheet, frame: Frame, runs: list[tuple[str, QColor]]) -> None:
        super().__init__(sheet, frame)
        self.label = Paragraph(runs, self.style.font, frame.label_width)
        self.height = self.least_height = round(self.label.height + 0.7 * self.style.em)

    def set_height(self, height: int) -> None:
        self.prepareGeometryChange()
        self.height = height

    def draw_ground(self, painter: QPainter) -> None:
        style, frame, height = self.style, self.frame, self.height
        for value, _ in frame.rule_ticks:
            color = style.grid if value else style.wash(style.ink, 0.45)
            painter.fillRect(QRectF(frame.rule_axis.x(value) - 0.5, 0, 1, height), color)
        painter.fillRect(QRectF(frame.left, height - 1, frame.right - frame.left, 1), style.panel)
        self.label.draw(painter, frame.label_left, (height - self.label.height) / 2)


class HiddenLine(Line):
    """The rules that have no line of their own, together."""

    def __init__(self, sheet: Sheet, frame: Frame) -> None:
        super().__init__(sheet, frame, [(readout.hidden_label(sheet), frame.style.muted)])

    def draw(self, painter: QPainter) -> None:
        style, axis, y = self.style, self.frame.rule_axis, self.height / 2
        self.draw_ground(painter)
        reach, size = self.sheet.hidden_reach(), 0.32 * style.em
        x = axis.x(reach)
        draw_line(painter, (axis.x(0), y, x, y), style.muted, 0.3 * style.em)
        fill_rounded(painter, QRectF(x - size, y - size, 2 * size, 2 * size), style.muted, 2)
        if reach:
            text = self.sheet.scale.number(reach, sign=True)
            draw_text(painter, text, self.frame.right, y, style.bold, style.muted, RIGHT)


class RuleLine(Line):
    """A rule's conditions, and its marker on a line from "no" to "yes"."""

    #: The rule's index, and whether it is to fire.
    moved = Signal(int, bool)

    def __init__(self, sheet: Sheet, frame: Frame, index: int) -> None:
        super().__init__(sheet, frame, _label_runs(sheet, frame, index))
        self.index = index
        reach = sheet.scale.reaches[index]
        self.no_x, self.yes_x = frame.rule_axis.x(0), frame.rule_axis.x(reach)
        self._direction = (1 if reach > 0 else -1) if reach else int(sheet.scale.sides[index])
        #: The class whose colour the line has.
        self._class = sheet.case.model.rules[index].target
        if sheet.scale.has_probability_scale and sheet.scale.weights[index] < 0:
            self._class = 1 - self._class
        self._dragged_to: float | None = None
        self._hovered = False
        self.has_key_focus = False
        self.setAcceptHoverEvents(True)
        self.setCursor(Qt.PointingHandCursor)

    @property
    def fires(self) -> bool:
        case = self.sheet.case
        return bool(case.firing[self.index] and not case.undecided[self.index])

    @property
    def marker(self) -> QPointF:
        share = self.sheet.case.firing[self.index] if self._dragged_to is None else self._dragged_to
        return QPointF(self.no_x + share * (self.yes_x - self.no_x), self.height / 2)

    def draw(self, painter: QPainter) -> None:
        style, frame, case, index = self.style, self.frame, self.sheet.case, self.index
        em, y = style.em, self.height / 2
        color, ink = style.colors[self._class], style.inks[self._class]
        self._draw_highlight(painter, color)
        self.draw_ground(painter)
        number_x = frame.label_left - 0.7 * em
        number_ink = style.alert if index in case.conflict else style.muted
        draw_text(painter, str(index + 1), number_x, y, style.small, number_ink, RIGHT)

        draw_line(painter, (self.no_x, y, self.yes_x, y), style.wash(color, 0.62), 0.22 * em)
        draw_line(painter, (self.yes_x, y - 0.27 * em, self.yes_x, y + 0.27 * em), color, 0.15 * em)
        draw_line(painter, (self.no_x, y, self.marker.x(), y), color, 0.42 * em)
        away, anchor = 0.75 * em * self._direction, (LEFT if self._direction > 0 else RIGHT)
        yes_ink = ink if self.fires else style.muted
        draw_text(painter, "yes", self.yes_x + away, y, style.small, yes_ink, anchor)
        draw_text(painter, "no", self.no_x - away, y, style.small, style.muted, 1 - anchor)
        self._draw_marker(painter, color, ink)

        if case.firing[index]:
            scale = self.sheet.scale
            added = scale.number(scale.as_added(index, case.contributions[index]), sign=True)
            font = style.bold if self.fires else style.font
            draw_text(painter, added, frame.right, y, font, ink, RIGHT)

    def _draw_highlight(self, painter: QPainter, color: QColor) -> None:
        style, em = self.style, self.style.em
        box = self.boundingRect().adjusted(0.5 * em, 1, -0.5 * em, -2)
        if self.fires:
            fill_rounded(painter, box, style.wash(color, 0.2 if self._hovered else 0.12), 0.3 * em)
        elif self._hovered:
            fill_rounded(painter, box, style.panel, 0.3 * em)
        painter.setBrush(Qt.NoBrush)
        if self.index in self.sheet.case.conflict:
            painter.setPen(QPen(style.alert, 2))
            painter.drawRoundedRect(box, 0.3 * em, 0.3 * em)
        if self.has_key_focus:
            painter.setPen(QPen(style.ink, 1, Qt.DashLine))
            painter.drawRoundedRect(box, 0.3 * em, 0.3 * em)

    def _draw_marker(self, painter: QPainter, color: QColor, ink: QColor) -> None:
        style, center = self.style, self.marker
        undecided = self.sheet.case.undecided[self.index]
        if undecided:
            radius, edge, fill = 0.56, color, style.paper
        elif self.fires:
            radius, edge, fill = 0.54, style.paper, color
        else:
            radius, edge, fill = 0.33, style.muted, style.paper
        radius = (radius + 0.07 * self._hovered) * style.em
        painter.setPen(QPen(edge, 0.12 * style.em))
        painter.setBrush(fill)
        painter.drawEllipse(center, radius, radius)
        if undecided:
            draw_text(painter, "?", center.x(), center.y(), style.small, ink, CENTER)

    def hoverEnterEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        self._hovered = True
        self.setToolTip(readout.rule_tooltip(self.sheet, self.index))
        self.update()

    def hoverLeaveEvent(self, event: QGraphicsSceneHoverEvent) -> None:
        self._hovered = False
        self.update()

    def mousePressEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        event.setAccepted(event.button() == Qt.LeftButton)

    def mouseMoveEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        start = event.buttonDownPos(Qt.LeftButton).x()
        if self._dragged_to is None and abs(event.pos().x() - start) < _DRAG_PIXELS:
            return
        self._dragged_to = min(max(self._share_at(event.pos().x()), 0), 1)
        self._move(self._dragged_to > 0.5)
        self.update()

    def mouseReleaseEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        """A click by the line's ends means that end. On the marker or elsewhere, it toggles."""
        x, em = event.pos().x(), self.style.em
        if self._dragged_to is None:
            left, right = sorted((self.no_x, self.yes_x))
            by_line = left - 2.6 * em < x < right + 2.6 * em and abs(x - self.marker.x()) > 0.7 * em
            self._move(self._share_at(x) > 0.5 if by_line else not self.fires)
        self._dragged_to = None
        self.update()

    def _share_at(self, x: float) -> float:
        return (x - self.no_x) * self._direction / max(abs(self.yes_x - self.no_x), 1)

    def _move(self, fires: bool) -> None:
        if fires != self.fires or self.sheet.case.undecided[self.index]:
            self.moved.emit(self.index, bool(fires))


def make_lines(sheet: Sheet, frame: Frame, kept: Mapping[int, RuleLine]) -> list[Line]:
    """`kept` are lines of the same frame, by their rules' indices, that are used again."""
    lines: list[Line] = [kept.get(index) or RuleLine(sheet, frame, index) for index in sheet.lines]
    for line in lines:
        line.sheet = sheet
        line.update()
    return [*lines, HiddenLine(sheet, frame)] if sheet.hidden else lines


def _label_runs(sheet: Sheet, frame: Frame, index: int) -> list[tuple[str, QColor]]:
    style, rule = frame.style, sheet.case.model.rules[index]

    font, room = style.font, frame.label_width - text_width("AND ", style.font)
    runs = []
    for text in [str(condition) for condition in rule.conditions] or [rule.premise]:
        runs += [(" AND\N{NO-BREAK SPACE}", style.muted), (unbroken(text, font, room), style.ink)]
    if tag := readout.class_tag(sheet, rule):
        runs.append((" " + unbroken(tag, font, room), style.inks[rule.target]))
    return runs[1:]
