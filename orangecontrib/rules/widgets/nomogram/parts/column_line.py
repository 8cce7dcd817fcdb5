"""The axis of one column, on which its one-condition rules add up."""

import math
from collections.abc import Mapping

import numpy as np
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
from ..scale import ramp_of
from ..slopes import Mark, value_near
from .frame import Frame
from .lines import HiddenLine, Line, LiveLine
from .rule_line import GradedLine, RuleLine
from .tracks import Tracks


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
        self._name = scale.model.rules[index].conditions[0].variable.name
        left = frame.label_left + self.label.width + 0.5 * style.em
        self.tracks = Tracks(self.marks, frame.rule_axis.x, style, left, frame.right)
        needed = self.tracks.above + self.tracks.below + 0.5 * style.em
        self.height = self.least_height = max(self.least_height, round(needed))

    @property
    def reach(self) -> float:
        """Where the case stands: what the rules add together."""
        scale = self.chart.scale
        total = scale.places(self.chart.case)[scale.members(self.index)].sum()
        return 0.0 if abs(total) < 1e-10 * scale.length(self.index) else float(total)

    @property
    def _value(self) -> float:
        return self.chart.case.values[self._name]

    @property
    def _top(self) -> float:
        """The y of the first track."""
        return (self.height + self.tracks.above - self.tracks.below) / 2

    @property
    def marker(self) -> QPointF:
        value, marks = self._value, self.marks
        holding = [m for m in marks if m.ramp and m.ramp.start < value < m.ramp.end] or [
            m for m in marks if any(band.values.meets(np.array([value]))[0] for band in m.bands)
        ]
        offset = self.tracks.offsets[holding[0].track if holding else 0]
        return QPointF(self.frame.rule_axis.x(self.reach), self._top + offset)

    def draw(self, painter: QPainter) -> None:
        style, axis, scale = self.style, self.frame.rule_axis, self.chart.scale
        reach, y, owner = self.reach, self.marker.y(), int(scale.targets[self.index])
        if scale.has_one_total:
            owner = scale.ends[reach >= 0]
        self.draw_highlight(painter, None)
        self.draw_ground(painter)
        self.tracks.draw(painter, self._top, style.muted, 0.11 * style.em)
        if reach:
            draw_line(
                painter, (axis.x(0), y, axis.x(reach), y), style.colors[owner], 0.3 * style.em
            )
            text = scale.number(reach * scale.ways[self.index], sign=True)
            draw_text(painter, text, self.frame.right, y, style.bold, style.inks[owner], RIGHT)
        self.draw_marker(painter, self.marker, owner if reach else None)

    def step_marker(self) -> None:
        if any(mark.ramp for mark in self.marks):  # by value, since the sum may turn back
            values = sorted(v for v in map(self._value_of, self.marks) if not math.isnan(v))
            self._pick(next((value for value in values if value > self._value), values[0]))
            return
        passed = self.reach + 1e-7 * self.chart.scale.length(self.index)
        further = (mark for mark in self.marks if mark.reach > passed)
        self._pick(self._value_of(next(further, self.marks[0])))

    def tooltip(self) -> str:
        return readout.column_tooltip(self.chart, self.index)

    def mouseMoveEvent(self, event: QGraphicsSceneMouseEvent) -> None:
        if event.pos().x() <= self.frame.label_right:
            return
        reach = self.frame.rule_axis.value(event.pos().x())
        track = np.abs(np.array(self.tracks.offsets) + self._top - event.pos().y()).argmin()
        marks = [mark for mark in self.marks if mark.track == track]
        for mark in marks:
            if mark.ramp and 0.01 < (degree := (reach - mark.reach) / mark.rise) < 0.99:
                self._pick(value_near(mark.ramp, degree))
                return
        self._pick(self._value_of(min(marks, key=lambda mark: abs(mark.reach - reach))))

    mouseReleaseEvent = mouseMoveEvent

    def _value_of(self, mark: Mark) -> float:
        return nearest_value(mark.bands, self._value if mark.value is None else mark.value)

    def _pick(self, value: float) -> None:
        if value != self._value:
            self.value_picked.emit(self._name, value)


def make_lines(chart: Chart, frame: Frame, kept: Mapping[int, LiveLine]) -> list[Line]:
    """`kept` are lines of the same frame, by their first rules' indices, that are used again."""

    def new_line(index: int) -> LiveLine:
        if index in chart.scale.joined:
            return ColumnLine(chart, frame, index)
        return (GradedLine if ramp_of(chart.scale.model.rules[index]) else RuleLine)(
            chart, frame, index
        )

    lines: list[Line] = [kept.get(index) or new_line(index) for index in chart.lines]
    for line in lines:
        line.chart = chart
        line.update()
    return [*lines, HiddenLine(chart, frame)] if chart.hidden else lines
