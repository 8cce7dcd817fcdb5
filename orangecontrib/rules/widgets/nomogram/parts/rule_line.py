"""The line of one rule."""

from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsSceneMouseEvent

from ....model import Rule
from ...kit.drawing import (
    LEFT,
    RIGHT,
    Runs,
    draw_line,
    draw_text,
    text_width,
    unbroken,
)
from .. import readout
from ..layout import Chart
from ..scale import MET, UNMET
from ..style import Style
from .frame import Frame
from .lines import LiveLine

_DRAG_PIXELS = 4


class RuleLine(LiveLine):
    """A rule's conditions, and its marker on a line from "not met" to "met"."""

    def __init__(self, chart: Chart, frame: Frame, index: int) -> None:
        style, rule = frame.style, chart.scale.model.rules[index]
        runs = premise_runs(rule, style, frame.label_width)
        if tag := readout.class_tag(chart.scale, rule):
            runs.append(
                (" " + unbroken(tag, style.font, frame.label_width), style.inks[rule.target])
            )
        super().__init__(chart, frame, index, runs)
        reach = chart.scale.reaches[index]
        ends = {mark.text: frame.rule_axis.x(mark.reach) for mark in chart.scale.marks[index]}
        self.unmet_x, self.met_x = ends[UNMET], ends[MET]
        self._direction = (1 if reach > 0 else -1) if reach else int(chart.scale.sides[index])
        #: The class whose colour the line has.
        self._class = chart.case.model.rules[index].target
        if chart.scale.has_one_total and chart.scale.weights[index] < 0:
            self._class = 1 - self._class
        self._dragged_to: float | None = None

    @property
    def fires(self) -> bool:
        case = self.chart.case
        return bool(case.firing[self.index] and not case.undecided[self.index])

    @property
    def marker(self) -> QPointF:
        share = self.chart.case.firing[self.index] if self._dragged_to is None else self._dragged_to
        return QPointF(self.unmet_x + share * (self.met_x - self.unmet_x), self.height / 2)

    def draw(self, painter: QPainter) -> None:
        style, frame, case, index = self.style, self.frame, self.chart.case, self.index
        em, y = style.em, self.height / 2
        color, ink = style.colors[self._class], style.inks[self._class]
        self.draw_highlight(painter, color if self.fires else None)
        self.draw_ground(painter)
        number_x = frame.label_left - 0.7 * em
        number_ink = style.alert if index in case.conflict else style.muted
        draw_text(painter, str(index + 1), number_x, y, style.small, number_ink, RIGHT)

        draw_line(painter, (self.unmet_x, y, self.met_x, y), style.wash(color, 0.62), 0.22 * em)
        draw_line(painter, (self.met_x, y - 0.27 * em, self.met_x, y + 0.27 * em), color, 0.15 * em)
        draw_line(painter, (self.unmet_x, y, self.marker.x(), y), color, 0.42 * em)
        away, anchor = 0.75 * em * self._direction, (LEFT if self._direction > 0 else RIGHT)
        met_ink = ink if self.fires else style.muted
        draw_text(painter, MET, self.met_x + away, y, style.small, met_ink, anchor)
        draw_text(painter, UNMET, self.unmet_x - away, y, style.small, style.muted, 1 - anchor)
        is_active = self.fires or case.undecided[index]
        self.draw_marker(painter, self.marker, self._class if is_active else None)

        scale = self.chart.scale
        if (place := scale.places(case)[index]) or case.firing[index]:
            added = scale.number(place * scale.ways[index], sign=True)
            font = style.bold if self.fires else style.font
            draw_text(painter, added, frame.right, y, font, ink if is_active else style.ink, RIGHT)

    def step_marker(self) -> None:
        self._move(not self.fires)

    def tooltip(self) -> str:
        return readout.rule_tooltip(self.chart, self.index)

    def mouseMoveEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        start = event.buttonDownPos(Qt.LeftButton).x()
        if self._dragged_to is None and abs(event.pos().x() - start) < _DRAG_PIXELS:
            return
        self._dragged_to = min(max(self._fraction_at(event.pos().x()), 0), 1)
        self._move(self._dragged_to > 0.5)
        self.update()

    def mouseReleaseEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        """A click by the line's ends means that end. On the marker or elsewhere, it toggles."""
        x, em = event.pos().x(), self.style.em
        if self._dragged_to is None:
            left, right = sorted((self.unmet_x, self.met_x))
            by_line = left - 4 * em < x < right + 4 * em and abs(x - self.marker.x()) > 0.7 * em
            self._move(self._fraction_at(x) > 0.5 if by_line else not self.fires)
        self._dragged_to = None
        self.update()

    def _fraction_at(self, x: float) -> float:
        return (x - self.unmet_x) * self._direction / max(abs(self.met_x - self.unmet_x), 1)

    def _move(self, fires: bool) -> None:
        if fires != self.fires or self.chart.case.undecided[self.index]:
            self.marker_moved.emit(self.index, bool(fires))


def premise_runs(rule: Rule, style: Style, width: float) -> Runs:
    """The conditions, which wrap only before an AND where they can."""
    font, room = style.font, width - text_width("AND ", style.font)
    runs = []
    for text in [str(condition) for condition in rule.conditions] or [rule.premise]:
        runs += [(" AND\N{NO-BREAK SPACE}", style.muted), (unbroken(text, font, room), style.ink)]
    return runs[1:]
