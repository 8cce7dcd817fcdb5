"""The columns that all parts of a drawing share, and the base of those parts."""

import math
from collections.abc import Sequence

import pyqtgraph as pg
from AnyQt.QtCore import QRectF
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsScene

from ...kit.drawing import (
    text_width,
)
from ..layout import Chart
from ..readout import class_tag
from ..style import Style
from .ruler import Axis, total_ruler

#: Below this many ems there is no room for the scales, so the text gets smaller.
NARROWEST = 42


class Frame:
    """From the left: rule numbers, conditions, the lines, and what each rule adds."""

    def __init__(self, chart: Chart, style: Style, width: float) -> None:
        em, rules = style.em, chart.case.model.rules
        self.style, self.width = style, width
        self.left, self.right = em, width - em
        self.label_left = self.left + text_width(str(len(rules)), style.small) + 0.8 * em
        scale = chart.scale
        labels = [f"{scale.label(line)} {class_tag(scale, rules[line])}" for line in scale.marks]
        longest = max((text_width(label, style.font) for label in labels), default=0)
        wanted = max(self.label_left + longest + 2, 17 * em)
        self.label_right = min(wanted, max(0.46 * width, width - 36 * em))
        # The margins hold a line's words on either side, and the numbers on the right.
        span, margin = chart.rule_span(), 7.0 * em
        if scale.in_own_unit:
            margin = max(
                margin, text_width(scale.number(-max(map(abs, span))), style.bold) + 3.4 * em
            )
        self.rule_axis = Axis(*span, self.label_right + 4.6 * em, self.right - margin)
        self.ruler = total_ruler(scale, self.rule_axis, 2.7 * em)

    @property
    def label_width(self) -> float:
        return self.label_right - self.label_left


class Part(pg.GraphicsObject):
    """A part of a drawing, across its whole width."""

    def __init__(self, style: Style, width: float) -> None:
        super().__init__()
        self.style, self.width, self.height = style, width, 0.0

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.Antialiasing)
        self.draw(painter)

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError


class ChartPart(Part):
    """A part of the drawing of a case."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(frame.style, frame.width)
        self.chart, self.frame = chart, frame


def stack(scene: QGraphicsScene, parts: Sequence[Part]) -> int:
    """Put the parts one under another, and return their height."""
    top = 0
    for part in parts:
        if part.scene() is None:
            scene.addItem(part)
        part.setPos(0, top)
        top += math.floor(part.height)
    return top
