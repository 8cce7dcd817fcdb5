"""The heading above a case's lines, and the readout below them."""

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QFontMetricsF, QPainter

from ....model.print_names import is_marked, label_of, unit_of
from ...kit.drawing import (
    LEFT,
    RIGHT,
    Paragraph,
    draw_line,
    draw_text,
    text_width,
)
from .. import readout
from ..layout import Chart
from .frame import ChartPart, Frame
from .ruler import ABOVE, Ruler


class Heading(ChartPart):
    """The case's title, which way is which, and the rules' axis."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame)
        style = self.style
        self._title = Paragraph(
            [(chart.title, style.ink)], style.title, frame.label_right - frame.left
        )
        self.height = round(max(4.1 * style.em, self._title.height + 2.6 * style.em))

    def draw(self, painter: QPainter) -> None:
        style, frame, scale = self.style, self.frame, self.chart.scale
        em, bottom = style.em, self.height - 0.5
        self._title.draw(painter, frame.left, 0.65 * em)
        if not scale.model.rules:
            return
        self._draw_directions(painter, 1.35 * em)
        y = bottom - 0.95 * em
        kinds = "Columns and rules" if scale.joined else "Rules"
        draw_text(painter, kinds, frame.left, y, style.small, style.muted, LEFT)
        # A longer unit would run into the ruler, and the total names it too.
        unit = scale.unit or unit_of(scale.model.outcome.variable)
        fits = (
            scale.unit
            or text_width(unit, style.small) < frame.right - frame.rule_axis.right - 2 * em
        )
        unit = unit if unit and fits else "effect"
        draw_text(painter, unit, frame.right, y, style.small, style.muted, RIGHT)
        ruler = frame.ruler
        if not scale.has_one_total:  # the left is not negative: it adds to another class
            ruler = Ruler(ruler.axis, [(x, label.removeprefix("−")) for x, label in ruler.ticks])
        ruler.draw(painter, style, bottom, ABOVE, 0.25)
        draw_line(painter, (frame.left, bottom, frame.right, bottom), style.wash(style.ink, 0.3))

    def _draw_directions(self, painter: QPainter, y: float) -> None:
        style, frame, scale = self.style, self.frame, self.chart.scale
        gap, axis = 0.7 * style.em, frame.rule_axis
        outcome, (against, target) = scale.model.outcome, scale.ends
        outcome = scale.times.outcome if scale.times else outcome
        two, is_signed = len(outcome.targets) == 2, scale.times or not scale.has_classes
        name = outcome.name if scale.times else label_of(outcome.variable)
        prefix = f"{name} is " if is_signed else f"{name} = "
        other_ink = style.inks[against] if two else style.muted
        other = prefix + outcome.targets[against] if two else "other classes"
        own = prefix + outcome.targets[target]
        texts = [f"← {other}" if axis.low < 0 else "", f"{own} →" if axis.high > 0 else ""]
        start = frame.left + self._title.width + 2 * gap
        room = frame.right - start - 2 * gap
        # A label is long, and is still worth naming once.
        if (
            text_width("".join(texts), style.bold) > room
            and is_marked(outcome.variable)
            and all(texts)
        ):
            texts[0] = texts[0].replace(prefix, "", 1)
        if text_width("".join(texts), style.bold) > room:
            texts = [text.replace(prefix, "", 1) for text in texts]
        if text_width("".join(texts), style.bold) > room:
            metrics = QFontMetricsF(style.bold)
            texts = [metrics.elidedText(text, Qt.ElideMiddle, room / 2) for text in texts]
        left, right = (text_width(text, style.bold) + gap for text in texts)
        x = min(max(axis.x(0), start + left), frame.right - right)
        draw_text(painter, texts[0], x - gap, y, style.bold, other_ink, RIGHT)
        draw_text(painter, texts[1], x + gap, y, style.bold, style.inks[target], LEFT)


class Readout(ChartPart):
    """The result in words. A saved picture has no side panel, so it gets the values too."""

    def __init__(self, chart: Chart, frame: Frame, with_values: bool = False) -> None:
        super().__init__(chart, frame)
        style = self.style
        impossible = readout.impossibility(chart)
        verdict = f"{readout.verdict(chart)} {readout.spread(chart)}".strip()
        texts = [
            (impossible, style.alert, style.bold),
            ("" if impossible else verdict, style.ink, style.font),
            (readout.credit_score(chart), style.ink, style.font),
            (readout.reasons(chart), style.ink, style.font),
            (readout.uncertainty(chart), style.ink, style.font),
            (readout.cut_off(chart.scale.model, chart.cut_off), style.ink, style.font),
            (readout.values_caption(chart) if with_values else "", style.muted, style.small),
        ]
        self.paragraphs = [
            Paragraph([(text, color)], font, frame.right - frame.left)
            for text, color, font in texts
            if text
        ]
        self.height = 0.9 * style.em + sum(p.height + 0.3 * style.em for p in self.paragraphs)

    def draw(self, painter: QPainter) -> None:
        style, top = self.style, 0.6 * self.style.em
        painter.fillRect(self.boundingRect(), style.panel)
        draw_line(painter, (self.frame.left, 0.5, self.frame.right, 0.5), style.grid)
        for paragraph in self.paragraphs:
            paragraph.draw(painter, self.frame.left, top)
            top += paragraph.height + 0.3 * style.em
