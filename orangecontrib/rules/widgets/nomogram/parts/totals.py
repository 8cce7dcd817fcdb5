"""The lower part of the nomogram: the total, the probabilities and the readout."""

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QLinearGradient, QPainter, QPen
from scipy.special import expit, logit

from ....model.contributions import percent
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
    mix,
    text_width,
    unbroken,
)
from .frame import Axis, Frame, Part

#: In the order in which they get a label, while there is room.
_PERCENTS = (50, 10, 90, 1, 99, 30, 70, 0.1, 99.9, 5, 95, 20, 80, 40, 60, 2, 98, 0.01, 99.99)


class Totals(Part):
    """The target's probability in large type, beside the scales of a subclass."""

    def __init__(self, sheet: Sheet, frame: Frame) -> None:
        super().__init__(sheet, frame)
        style, scale = self.style, sheet.scale
        event = unbroken(scale.event, style.font, self.caption_width())
        runs = [("probability that ", style.muted), (event, style.ink)]
        self._caption = Paragraph(runs, style.font, self.caption_width())
        self.height = 5 * style.em + self._caption.height

    def caption_width(self) -> float:
        return 13.5 * self.style.em

    def draw(self, painter: QPainter) -> None:
        style, frame, target = self.style, self.frame, self.sheet.scale.target
        painter.fillRect(self.boundingRect(), style.panel)
        ink = style.inks[target] if self.sheet.case.possible else style.muted
        text = percent(self.sheet.case.probabilities[target])
        draw_text(painter, text, frame.left, 2.4 * style.em, style.huge, ink, LEFT)
        self._caption.draw(painter, frame.left, 4 * style.em)


class ProbabilityScale(Totals):
    """Two classes: one ruler, with the total above it and the probability below."""

    def __init__(self, sheet: Sheet, frame: Frame) -> None:
        super().__init__(sheet, frame)
        em, scale = self.style.em, sheet.scale
        self.total = scale.lead(sheet.case.scores)
        span = scale.total_span(self.total)
        self.axis = Axis(*span, frame.left + 21 * em, frame.right - 1.2 * em)
        self.height = max(self.height, 7.9 * em)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, axis, scale = self.style, self.axis, self.sheet.scale
        em = style.em
        band = QRectF(axis.left, 3.75 * em, axis.right - axis.left, 0.8 * em)
        above, below = band.top() - 0.85 * em, band.bottom() + 0.85 * em
        for text, y in (("Total", above), ("Probability", below)):
            draw_text(painter, text, axis.left - 1.6 * em, y, style.small, style.ink, RIGHT)
        self._draw_band(painter, band)
        x = axis.x(self.total)
        for value, label in scale.ticks(axis.low, axis.high, band.width() / (3.2 * em)):
            self._draw_tick(painter, axis.x(value), band.top(), above, label)
        for place, label in self.probability_ticks():
            self._draw_tick(painter, place, band.bottom(), below, label)

        painter.setPen(QPen(style.paper, 0.14 * em))
        painter.setBrush(style.ink)
        painter.drawEllipse(QPointF(x, band.center().y()), 0.56 * em, 0.56 * em)
        total = f"{scale.number(self.total, sign=True)} {scale.unit}"
        tag = self._draw_tag(painter, total, x, above - 1.45 * em, 1)
        self._draw_tag(painter, percent(expit(self.total)), x, below + 1.45 * em, -1)
        parts, y = readout.total_sum(self.sheet), tag.center().y()
        left, right = tag.left() - 0.5 * em, tag.right() + 0.5 * em
        if left - text_width(parts, style.small) > self.frame.left + 13 * em:
            draw_text(painter, f"{parts} =", left, y, style.small, style.muted, RIGHT)
        else:
            draw_text(painter, f"= {parts}", right, y, style.small, style.muted, LEFT)

    def probability_ticks(self) -> list[tuple[float, str]]:
        """The places and labels of as many round percentages as fit."""
        ticks: list[tuple[float, str]] = []
        for value in _PERCENTS:
            x, label = self.axis.x(logit(value / 100)), f"{value:g}%"
            clear = all(
                abs(x - other) > text_width(label + text, self.style.small) / 2 + self.style.em / 2
                for other, text in ticks
            )
            if clear and self.axis.left <= x <= self.axis.right:
                ticks.append((x, label))
        return ticks

    def _draw_band(self, painter: QPainter, band: QRectF) -> None:
        style, axis, target = self.style, self.axis, self.sheet.scale.target
        gradient = QLinearGradient(band.topLeft(), band.topRight())
        for share in np.linspace(0, 1, 25):
            p = expit(axis.low + share * (axis.high - axis.low))
            color = style.colors[target if p > 0.5 else 1 - target]
            gradient.setColorAt(share, mix(style.wash(style.ink, 0.13), color, abs(2 * p - 1)))
        painter.setPen(Qt.NoPen)
        painter.setBrush(gradient)
        painter.drawRoundedRect(band, 0.2 * style.em, 0.2 * style.em)
        spread = self.sheet.case.probability_range
        if spread is not None:
            ends = np.clip(logit([spread.low[target], spread.high[target]]), axis.low, axis.high)
            _draw_range(painter, axis.x(ends[0]), axis.x(ends[1]), band, style.ink)

    def _draw_tick(self, painter: QPainter, x: float, edge: float, y: float, label: str) -> None:
        draw_line(painter, (x, edge, x, edge + (y - edge) * 0.28), self.style.muted)
        draw_text(painter, label, x, y, self.style.small, self.style.muted, CENTER)

    def _draw_tag(self, painter: QPainter, text: str, x: float, y: float, down: int) -> QRectF:
        """A label that points at the ruler."""
        style, em = self.style, self.style.em
        width = text_width(text, style.bold) + em
        left = min(x - width / 2, self.frame.right + 0.5 * em - width)
        box = QRectF(left, y - 0.72 * em, width, 1.44 * em)
        fill_rounded(painter, box, style.ink, 0.3 * em)
        base = y + down * 0.68 * em
        tip = QPointF(x, base + down * 0.34 * em)
        painter.drawPolygon([QPointF(x - 0.34 * em, base), QPointF(x + 0.34 * em, base), tip])
        draw_text(painter, text, box.center().x(), y, style.bold, style.paper, CENTER)
        return box


class ClassTotals(Totals):
    """A row per class, with its total and its exact probability."""

    def __init__(self, sheet: Sheet, frame: Frame) -> None:
        super().__init__(sheet, frame)
        style, scale, em = self.style, sheet.scale, self.style.em
        self._left = frame.left + self.caption_width() + em
        room = frame.right - self._left
        self._names = [
            Paragraph([(name, ink)], style.bold, 0.26 * room)
            for name, ink in zip(scale.classes, style.inks)
        ]
        scores, starts = sheet.case.scores, scale.model.intercepts
        #: By heading, a number for each class.
        self.columns = {
            "start": [scale.number(value) for value in starts],
            "rules": [scale.number(value, sign=True) if value else "" for value in scores - starts],
            "total": [scale.number(value) for value in scores],
        }
        if not scale.model.resolution.is_log_odds:
            self.columns = {"votes": self.columns["total"]}
        elif room < 30 * em:
            del self.columns["rules"]
        rows = sum(name.height + 0.3 * em for name in self._names)
        self.height = max(self.height, 2.5 * em + rows)

    def caption_width(self) -> float:
        return min(0.24 * self.frame.width, 15 * self.style.em)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, case, em = self.style, self.sheet.case, self.style.em
        names_end = self._left + max(name.width for name in self._names)
        places = [names_end + 4.2 * em * (number + 1) for number in range(len(self.columns))]
        bar = Axis(0, 1, places[-1] + 1.2 * em, self.frame.right - 4.8 * em)
        for x, heading in zip([*places, self.frame.right], [*self.columns, "probability"]):
            draw_text(painter, heading, x, 1.2 * em, style.small, style.muted, RIGHT)
        top = 2.1 * em
        for index, name in enumerate(self._names):
            y = top + name.height / 2
            name.draw(painter, self._left, top)
            for x, numbers in zip(places, self.columns.values()):
                font, ink = (
                    (style.bold, style.ink) if x == places[-1] else (style.font, style.muted)
                )
                draw_text(painter, numbers[index], x, y, font, ink, RIGHT)
            self._draw_bar(painter, bar, y, index)
            font = style.bold if index == case.predicted else style.font
            text = percent(case.probabilities[index])
            draw_text(painter, text, self.frame.right, y, font, style.ink, RIGHT)
            top += name.height + 0.3 * em

    def _draw_bar(self, painter: QPainter, bar: Axis, y: float, index: int) -> None:
        style, case = self.style, self.sheet.case
        box = QRectF(bar.left, y - 0.4 * style.em, bar.right - bar.left, 0.8 * style.em)
        fill_rounded(painter, box, style.grid, 0.2 * style.em)
        box.setRight(bar.x(case.probabilities[index]))
        fill_rounded(painter, box, style.colors[index], 0.2 * style.em)
        spread = case.probability_range
        if spread is not None and spread.high[index] - spread.low[index] > 0.005:
            _draw_range(
                painter, bar.x(spread.low[index]), bar.x(spread.high[index]), box, style.ink
            )


class Readout(Part):
    """The result in words. A saved picture has no side panel, so it gets the values too."""

    def __init__(self, sheet: Sheet, frame: Frame, with_values: bool = False) -> None:
        super().__init__(sheet, frame)
        style = self.style
        impossible = readout.impossibility(sheet)
        texts = [
            (impossible, style.alert, style.bold),
            ("" if impossible else readout.verdict(sheet), style.ink, style.font),
            (readout.uncertainty(sheet), style.ink, style.font),
            (readout.values_caption(sheet) if with_values else "", style.muted, style.small),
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


def make_totals(sheet: Sheet, frame: Frame) -> Totals:
    return (ProbabilityScale if sheet.scale.has_probability_scale else ClassTotals)(sheet, frame)


def _draw_range(painter: QPainter, left: float, right: float, band: QRectF, color: QColor) -> None:
    y = band.center().y()
    draw_line(painter, (left, y, right, y), color, 2)
    for x in (left, right):
        draw_line(painter, (x, band.top() + 1, x, band.bottom() - 1), color, 2)
