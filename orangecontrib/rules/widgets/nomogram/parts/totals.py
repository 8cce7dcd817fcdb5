"""The lower part of the nomogram: the total and the probabilities."""

from collections.abc import Callable
from itertools import accumulate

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
from .frame import Axis, Frame, SheetPart
from .marks import fitting_ticks

#: In the order in which they get a label, while there is room.
_PERCENTS = (50, 10, 90, 1, 99, 30, 70, 0.1, 99.9, 5, 95, 20, 80, 40, 60, 2, 98, 0.01, 99.99)
#: How far from the cut-off's marker, in ems, the mouse still takes hold of it.
_GRIP = 0.9


class Totals(SheetPart):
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

    def cut_off_place(self) -> QPointF | None:
        """The middle of the cut-off's marker, if there is one."""
        raise NotImplementedError

    def cut_off_at(self, x: float) -> float:
        """The probability of the cut-off's class that stands at `x`."""
        raise NotImplementedError

    def holds_cut_off(self, point: QPointF) -> bool:
        place, reach = self.cut_off_place(), _GRIP * self.style.em
        if place is None:
            return False
        return abs(point.x() - place.x()) < reach and abs(point.y() - place.y()) < 1.5 * reach

    def draw_cut_off(self, painter: QPainter, reach: float) -> None:
        """A bar across the scale, with a grip at either end."""
        if (place := self.cut_off_place()) is None:
            return
        style, x, y = self.style, place.x(), place.y()
        draw_line(painter, (x, y - reach, x, y + reach), style.ink, 0.15 * style.em)
        painter.setPen(QPen(style.paper, 1))
        painter.setBrush(style.ink)
        half = 0.42 * style.em
        for side in (-1, 1):
            base = y + side * reach
            corners = (x - half, base), (x + half, base), (x, base - side * 1.2 * half)
            painter.drawPolygon([QPointF(*corner) for corner in corners])


class ProbabilityScale(Totals):
    """Two classes: one ruler, with the total above it and the probability below."""

    def __init__(self, sheet: Sheet, frame: Frame) -> None:
        super().__init__(sheet, frame)
        em, scale = self.style.em, sheet.scale
        self.log_odds = scale.lead(sheet.case.scores)
        #: As it is shown, but in the model's unit.
        self.total = self.log_odds - scale.zero
        span = scale.total_span(self.log_odds, *filter(np.isfinite, logit(self._marked())))
        self.axis = Axis(*span, frame.left + 21 * em, frame.right - 1.2 * em)
        self.height = max(self.height, 7.9 * em)
        self._ruler = QRectF(self.axis.left, 3.75 * em, self.axis.right - self.axis.left, 0.8 * em)

    def _marked(self) -> list[float]:
        """The other probabilities that the ruler must hold."""
        case, cut_off = self.sheet.case, self.sheet.cut_off
        ends = [*(case.spread or ())]
        if (unknown := case.probability_range) is not None:
            ends += [unknown.low, unknown.high]
        marked = [end[self.sheet.scale.target] for end in ends]
        return marked + ([self._for_cut_off(cut_off.threshold.probability)] if cut_off else [])

    def cut_off_place(self) -> QPointF | None:
        if self.sheet.cut_off is None:
            return None
        probability = self._for_cut_off(self.sheet.cut_off.threshold.probability)
        return QPointF(self._x(probability), self._ruler.center().y())

    def cut_off_at(self, x: float) -> float:
        return self._for_cut_off(float(expit(self.axis.value(x))))

    def _for_cut_off(self, probability: float) -> float:
        """From the cut-off's class to the ruler's, or back."""
        assert self.sheet.cut_off is not None
        same = self.sheet.cut_off.threshold.target == self.sheet.scale.target
        return probability if same else 1 - probability

    def _x(self, probability: float) -> float:
        return self.axis.x(float(np.clip(logit(probability), self.axis.low, self.axis.high)))

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, axis, scale = self.style, self.axis, self.sheet.scale
        em = style.em
        band = self._ruler
        above, below = band.top() - 0.95 * em, band.bottom() + 0.95 * em
        for text, y in (("Total", above), ("Probability", below)):
            draw_text(painter, text, axis.left - 1.6 * em, y, style.small, style.ink, RIGHT)
        self._draw_ruler(painter, band)
        x = axis.x(self.log_odds)
        for place, label in self.total_ticks():
            self._draw_tick(painter, place, band.top(), above, label)
        for place, label in self.probability_ticks():
            self._draw_tick(painter, place, band.bottom(), below, label)
        self.draw_cut_off(painter, 0.85 * em)

        painter.setPen(QPen(style.paper, 0.14 * em))
        painter.setBrush(style.ink)
        painter.drawEllipse(QPointF(x, band.center().y()), 0.56 * em, 0.56 * em)
        total = f"{scale.number(self.total, sign=not scale.points)} {scale.unit}"
        tag = self._draw_tag(painter, total, x, above - 1.4 * em, 1)
        chance = self._draw_tag(painter, percent(expit(self.log_odds)), x, below + 1.4 * em, -1)
        self._name_cut_off(painter, chance)
        parts, y = readout.total_sum(self.sheet), tag.center().y()
        left, right = tag.left() - 0.5 * em, tag.right() + 0.5 * em
        if left - text_width(parts, style.small) > self.frame.left + 13 * em:
            draw_text(painter, f"{parts} =", left, y, style.small, style.muted, RIGHT)
        else:
            draw_text(painter, f"= {parts}", right, y, style.small, style.muted, LEFT)

    def total_ticks(self) -> list[tuple[float, str]]:
        axis, scale = self.axis, self.sheet.scale
        most = self._ruler.width() / (3.2 * self.style.em)
        ticks = scale.ticks(axis.low - scale.zero, axis.high - scale.zero, most)
        return [(axis.x(total + scale.zero), label) for total, label in ticks]

    def probability_ticks(self) -> list[tuple[float, str]]:
        wanted = [(logit(value / 100), f"{value:g}%") for value in _PERCENTS]
        return fitting_ticks(wanted, self.axis, self.style)

    def _name_cut_off(self, painter: QPainter, tag: QRectF) -> None:
        """Under its marker, or beside the case's tag if that stands there."""
        if (place := self.cut_off_place()) is None:
            return
        style, x = self.style, place.x()
        half = text_width("cut-off", style.small) / 2 + 0.3 * style.em
        left, right = tag.left() - half, tag.right() + half
        if left < x < right:
            x = left if x < tag.center().x() or right > self.frame.right - half else right
        x = min(x, self.frame.width - half)
        draw_text(painter, "cut-off", x, tag.center().y(), style.small, style.ink, CENTER)

    def _draw_ruler(self, painter: QPainter, band: QRectF) -> None:
        style, axis, target = self.style, self.axis, self.sheet.scale.target
        gradient = QLinearGradient(band.topLeft(), band.topRight())
        for share in np.linspace(0, 1, 25):
            p = expit(axis.low + share * (axis.high - axis.low))
            color = style.colors[target if p > 0.5 else 1 - target]
            gradient.setColorAt(share, mix(style.wash(style.ink, 0.13), color, abs(2 * p - 1)))
        painter.setPen(Qt.NoPen)
        painter.setBrush(gradient)
        painter.drawRoundedRect(band, 0.2 * style.em, 0.2 * style.em)
        _draw_spreads(painter, self, target, self._x, band)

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
        totals, starts = scale.totals(sheet.case.scores), scale.starts
        added = scale.sums(scale.places(sheet.case)).round(10)
        #: By heading, a number for each class.
        self.columns = {
            "start": [scale.number(value) for value in starts],
            "rules": [scale.number(value, sign=True) if value else "" for value in added],
            "total": [scale.number(value) for value in totals],
        }
        if not scale.model.resolution.is_log_odds:
            self.columns = {"votes": self.columns["total"]}
        elif room < 30 * em:
            del self.columns["rules"]
        rows = sum(name.height + 0.3 * em for name in self._names)
        self.height = max(self.height, 2.5 * em + rows)
        names_end = self._left + max(name.width for name in self._names)
        self._places = [names_end + 4.2 * em * (number + 1) for number in range(len(self.columns))]
        self.bar = Axis(0, 1, self._places[-1] + 1.2 * em, frame.right - 4.8 * em)
        self._tops = list(accumulate((n.height + 0.3 * em for n in self._names), initial=2.1 * em))

    def cut_off_place(self) -> QPointF | None:
        if self.sheet.cut_off is None:
            return None
        probability, target = self.sheet.cut_off.threshold
        return QPointF(self.bar.x(probability), self._tops[target] + self._names[target].height / 2)

    def cut_off_at(self, x: float) -> float:
        return self.bar.value(x)

    def caption_width(self) -> float:
        return min(0.24 * self.frame.width, 15 * self.style.em)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, case, em = self.style, self.sheet.case, self.style.em
        places = self._places
        for x, heading in zip([*places, self.frame.right], [*self.columns, "probability"]):
            draw_text(painter, heading, x, 1.2 * em, style.small, style.muted, RIGHT)
        for index, (name, top) in enumerate(zip(self._names, self._tops)):
            y = top + name.height / 2
            name.draw(painter, self._left, top)
            for x, numbers in zip(places, self.columns.values()):
                font, ink = (
                    (style.bold, style.ink) if x == places[-1] else (style.font, style.muted)
                )
                draw_text(painter, numbers[index], x, y, font, ink, RIGHT)
            self._draw_bar(painter, self.bar, y, index)
            font = style.bold if index == self.sheet.predicted else style.font
            text = percent(case.probabilities[index])
            draw_text(painter, text, self.frame.right, y, font, style.ink, RIGHT)
        self.draw_cut_off(painter, 0.75 * em)

    def _draw_bar(self, painter: QPainter, bar: Axis, y: float, index: int) -> None:
        style, case = self.style, self.sheet.case
        box = QRectF(bar.left, y - 0.4 * style.em, bar.right - bar.left, 0.8 * style.em)
        fill_rounded(painter, box, style.grid, 0.2 * style.em)
        box.setRight(bar.x(case.probabilities[index]))
        fill_rounded(painter, box, style.colors[index], 0.2 * style.em)
        _draw_spreads(painter, self, index, bar.x, box)


def make_totals(sheet: Sheet, frame: Frame) -> Totals:
    return (ProbabilityScale if sheet.scale.has_probability_scale else ClassTotals)(sheet, frame)


def _draw_spreads(
    painter: QPainter, totals: Totals, index: int, x_of: Callable[[float], float], bar: QRectF
) -> None:
    """For one class: a band for the spread over refits, and a bracket for unknown values."""
    style, case = totals.style, totals.sheet.case
    if case.spread is not None:
        left, right = (x_of(end[index]) for end in case.spread)
        veil, margin = QColor(style.ink), 0.2 * style.em
        veil.setAlphaF(0.25)
        painter.setPen(QPen(style.ink, 1))
        painter.setBrush(veil)
        box = QRectF(left, bar.top() - margin, right - left, bar.height() + 2 * margin)
        painter.drawRoundedRect(box, margin, margin)
    if (unknown := case.probability_range) is not None:
        left, right, y = x_of(unknown.low[index]), x_of(unknown.high[index]), bar.center().y()
        if right - left > 2:
            draw_line(painter, (left, y, right, y), style.ink, 2)
            for x in (left, right):
                draw_line(painter, (x, bar.top() + 1, x, bar.bottom() - 1), style.ink, 2)
