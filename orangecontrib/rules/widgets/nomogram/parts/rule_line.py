"""The line of one rule."""

import math
from typing import cast

from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QColor, QFont, QPainter
from AnyQt.QtWidgets import QGraphicsSceneMouseEvent

from ....model import Rule
from ....model.conditions import Condition, Ramp
from ....model.print_names import condition_text, is_marked, label_of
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
from ..scale import MET, UNMET, ramp_of
from ..slopes import value_near
from ..style import Style
from .frame import Frame
from .lines import LiveLine
from .tracks import Tracks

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
        reach, floor = chart.scale.reaches[index], chart.scale.floors[index]
        self.unmet_x, self.met_x = frame.rule_axis.x(-floor), frame.rule_axis.x(reach - floor)
        self._direction = (1 if reach > 0 else -1) if reach else int(chart.scale.sides[index])
        #: The class whose colour the line has.
        self._class = chart.case.model.rules[index].target
        if chart.scale.has_one_total and reach:
            self._class = chart.scale.ends[int(reach > 0)]
        self._dragged_to: float | None = None

    @property
    def fires(self) -> bool:
        case = self.chart.case
        return bool(case.firing[self.index] and not case.undecided[self.index])

    @property
    def marker(self) -> QPointF:
        share = self.chart.case.firing[self.index] if self._dragged_to is None else self._dragged_to
        return QPointF(self.unmet_x + share * (self.met_x - self.unmet_x), self.line_y)

    @property
    def line_y(self) -> float:
        return self.height / 2

    def draw(self, painter: QPainter) -> None:
        style, frame, case, index = self.style, self.frame, self.chart.case, self.index
        em, y = style.em, self.line_y
        color, ink = style.colors[self._class], style.inks[self._class]
        ground = self.draw_highlight(painter, color if self.fires else None)
        self.draw_ground(painter)
        number_x = frame.label_left - 0.7 * em
        number_ink = style.alert if index in case.conflict else style.muted
        draw_text(
            painter, str(index + 1), number_x, self.height / 2, style.small, number_ink, RIGHT
        )

        draw_line(painter, (self.unmet_x, y, self.met_x, y), style.wash(color, 0.62), 0.22 * em)
        draw_line(painter, (self.met_x, y - 0.27 * em, self.met_x, y + 0.27 * em), color, 0.15 * em)
        draw_line(painter, (self.unmet_x, y, self.marker.x(), y), color, 0.42 * em)
        self.draw_ends(painter, ground)
        is_active = self.fires or case.undecided[index]
        self.draw_marker(painter, self.marker, self._class if is_active else None)

        scale = self.chart.scale
        if (place := scale.places(case)[index]) or case.firing[index]:
            added = scale.number(place * scale.ways[index], sign=True)
            font = style.bold if self.fires else style.font
            draw_text(painter, added, frame.right, y, font, ink if is_active else style.ink, RIGHT)

    def draw_ends(self, painter: QPainter, ground: QColor) -> None:
        style = self.style
        self._draw_word(painter, MET, 1, style.inks[self._class] if self.fires else style.muted)
        self._draw_word(painter, UNMET, -1, style.muted)

    def _draw_word(self, painter: QPainter, word: str, end: int, ink: QColor) -> None:
        """Beyond the end that is met (1), or the other (−1)."""
        way = end * self._direction
        x = (self.met_x if end > 0 else self.unmet_x) + 0.75 * self.style.em * way
        draw_text(painter, word, x, self.line_y, self.style.small, ink, LEFT if way > 0 else RIGHT)

    def step_marker(self) -> None:
        self._move(not self.fires)

    def tooltip(self) -> str:
        return readout.rule_tooltip(self.chart, self.index)

    def mouseMoveEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        start = event.buttonDownPos(Qt.LeftButton).x()
        if self._dragged_to is None and abs(event.pos().x() - start) < _DRAG_PIXELS:
            return
        self._dragged_to = min(max(self._fraction_at(event.pos().x()), 0), 1)
        self._move_to(self._dragged_to)
        self.update()

    def mouseReleaseEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        """A click by the line's ends means that end. On the marker or elsewhere, it toggles."""
        x, em = event.pos().x(), self.style.em
        if self._dragged_to is None:
            left, right = sorted((self.unmet_x, self.met_x))
            by_line = left - 4 * em < x < right + 4 * em and abs(x - self.marker.x()) > 0.7 * em
            if by_line:
                self._move_to(self._fraction_at(x))
            else:
                self.step_marker()
        self._dragged_to = None
        self.update()

    def _fraction_at(self, x: float) -> float:
        return (x - self.unmet_x) * self._direction / max(abs(self.met_x - self.unmet_x), 1)

    def _move_to(self, fraction: float) -> None:
        self._move(fraction > 0.5)

    def _move(self, fires: bool) -> None:
        if fires != self.fires or self.chart.case.undecided[self.index]:
            self.marker_moved.emit(self.index, bool(fires))


class GradedLine(RuleLine):
    """The line of a graded rule has its column's values, and the marker can rest at any."""

    def __init__(self, chart: Chart, frame: Frame, index: int) -> None:
        super().__init__(chart, frame, index)
        style, scale = frame.style, chart.scale
        self._ramp = cast(Ramp, ramp_of(scale.model.rules[index]))
        left = frame.label_left + self.label.width + 0.5 * style.em
        self.tracks = Tracks(scale.marks[index], frame.rule_axis.x, style, left, frame.right)
        needed = self.tracks.above + self.tracks.below + 0.5 * style.em
        self.height = self.least_height = max(self.least_height, round(needed))

    @property
    def line_y(self) -> float:
        return (self.height + self.tracks.above - self.tracks.below) / 2

    def draw_ends(self, painter: QPainter, ground: QColor) -> None:
        self.tracks.draw_labels(painter, self.line_y, self.style.colors[self._class], ground)
        if len(self.chart.scale.model.rules[self.index].conditions) > 1:
            self._draw_word(painter, UNMET, -1, self.style.muted)

    def _move_to(self, fraction: float) -> None:
        """The rule's other conditions are made to hold, and the other markers follow."""
        case, name = self.chart.case, self._ramp.variable.name
        if fraction <= 0 and not case.firing[self.index]:
            return
        met = case.with_markers({self.index: True}, others_stay=False).values
        for column, value in {**met, name: value_near(self._ramp, fraction)}.items():
            if value != case.values[column] and not math.isnan(value):
                self.value_picked.emit(column, value)


def premise_runs(rule: Rule, style: Style, width: float) -> Runs:
    """The conditions, which wrap only before an AND where they can."""
    font, room = style.font, width - text_width("AND ", style.font)
    runs = []
    for text in [_worded(condition, font, room) for condition in rule.conditions] or [rule.premise]:
        runs += [(" AND\N{NO-BREAK SPACE}", style.muted), (unbroken(text, font, room), style.ink)]
    return runs[1:]


def _worded(condition: Condition, font: QFont, room: float) -> str:
    """A long label may wrap, but its cut and its unit stay together."""
    text = condition_text(condition)
    if not is_marked(condition.variable):
        return text
    before, label, after = text.partition(f"{label_of(condition.variable)} ")
    return before + label + unbroken(after, font, room)
