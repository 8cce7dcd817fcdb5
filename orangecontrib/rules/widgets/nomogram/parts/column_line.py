"""The axis of one column, on which its one-condition rules add up."""

from collections.abc import Mapping

from AnyQt.QtCore import QPointF
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsSceneMouseEvent

from ....model.what_if.bands import nearest_value
from ...kit.drawing import (
    RIGHT,
    draw_line,
    draw_text,
    unbroken,
)
from .. import readout
from ..layout import Chart
from ..scale import Mark
from .frame import Frame
from .lines import HiddenLine, Line, LiveLine
from .marks import MarkLabels
from .rule_line import RuleLine


class ColumnLine(LiveLine):
    def __init__(self, chart: Chart, frame: Frame, index: int) -> None:
        style, scale = frame.style, chart.scale
        runs = [(scale.label(index), style.ink)]
        if tag := readout.column_tag(scale, index):
            runs.append((f" {tag}", style.inks[scale.targets[index]]))
        numbers = readout.rule_numbers(scale.members(index))
        runs.append(("  " + unbroken(numbers, style.font, frame.label_width), style.muted))
        super().__init__(chart, frame, index, runs)
        self.marks = scale.marks[index]
        places = [(frame.rule_axis.x(mark.reach), mark.text) for mark in self.marks]
        left = frame.label_left + self.label.width + 0.5 * style.em
        self.labels = MarkLabels(places, style, left, frame.right)
        needed = self.labels.above + self.labels.below + 0.5 * style.em
        self.height = self.least_height = max(self.least_height, round(needed))

    @property
    def reach(self) -> float:
        """Where the case stands: what the rules add together."""
        scale = self.chart.scale
        return round(float(scale.places(self.chart.case)[scale.members(self.index)].sum()), 10)

    @property
    def marker(self) -> QPointF:
        y = (self.height + self.labels.above - self.labels.below) / 2
        return QPointF(self.frame.rule_axis.x(self.reach), y)

    def draw(self, painter: QPainter) -> None:
        style, axis, scale = self.style, self.frame.rule_axis, self.chart.scale
        reach, y, owner = self.reach, self.marker.y(), int(scale.targets[self.index])
        if scale.has_one_total:
            owner = scale.target if reach >= 0 else 1 - scale.target
        self.draw_highlight(painter, None)
        self.draw_ground(painter)
        ends = axis.x(self.marks[0].reach), y, axis.x(self.marks[-1].reach), y
        draw_line(painter, ends, style.muted, 0.11 * style.em)
        self.labels.draw(painter, y, style.muted)
        if reach:
            draw_line(
                painter, (axis.x(0), y, axis.x(reach), y), style.colors[owner], 0.3 * style.em
            )
            text = scale.number(reach * scale.ways[self.index], sign=True)
            draw_text(painter, text, self.frame.right, y, style.bold, style.inks[owner], RIGHT)
        self.draw_marker(painter, self.marker, owner if reach else None)

    def step_marker(self) -> None:
        self._pick(next((m for m in self.marks if m.reach > self.reach + 1e-9), self.marks[0]))

    def tooltip(self) -> str:
        return readout.column_tooltip(self.chart, self.index)

    def mouseMoveEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        if event.pos().x() > self.frame.label_right:
            reach = self.frame.rule_axis.value(event.pos().x())
            self._pick(min(self.marks, key=lambda mark: abs(mark.reach - reach)))

    mouseReleaseEvent = mouseMoveEvent

    def _pick(self, mark: Mark) -> None:
        name = mark.bands[0].values.variable.name
        present = self.chart.case.values[name]
        if (value := nearest_value(mark.bands, present)) != present:
            self.value_picked.emit(name, value)


def make_lines(chart: Chart, frame: Frame, kept: Mapping[int, LiveLine]) -> list[Line]:
    """`kept` are lines of the same frame, by their first rules' indices, that are used again."""
    lines: list[Line] = [
        kept.get(index)
        or (ColumnLine if index in chart.scale.joined else RuleLine)(chart, frame, index)
        for index in chart.lines
    ]
    for line in lines:
        line.chart = chart
        line.update()
    return [*lines, HiddenLine(chart, frame)] if chart.hidden else lines
