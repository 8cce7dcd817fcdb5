"""The lower part of the nomogram: the total, and the probabilities or the number."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QLinearGradient, QPainter, QPen

from ....model.print_names import unit_of
from ...kit.colors import faded, mix
from ...kit.drawing import (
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
from .. import readout
from ..layout import Chart
from .frame import ChartPart, Frame
from .ruler import ABOVE, BELOW, SPACING, Axis, credit_ruler, total_ruler, value_ruler

#: How far from the cut-off's marker, in ems, the mouse still takes hold of it.
_GRIP = 0.9
#: In characters. Beside a ruler there is no room for more, and a caption names the unit too.
LONGEST_UNIT = 12


class Totals(ChartPart):
    """The target's probability or number in large type, beside the scales of a subclass."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame)
        style, scale = self.style, chart.scale
        event = unbroken(scale.heading, style.font, self.caption_width())
        subject = f"{scale.link.reading} that " if scale.has_classes else "predicted "
        runs = [(subject, style.muted), (event, style.ink)]
        self._caption = Paragraph(runs, style.font, self.caption_width())
        self.height = 5 * style.em + self._caption.height

    def caption_width(self) -> float:
        return 13.5 * self.style.em

    def draw(self, painter: QPainter) -> None:
        self.draw_answer(painter, 2.4 * self.style.em, 4 * self.style.em)

    def draw_answer(self, painter: QPainter, y: float, caption_top: float) -> None:
        style, frame, target = self.style, self.frame, self.chart.scale.target
        painter.fillRect(self.boundingRect(), style.panel)
        ink = style.inks[target] if self.chart.scale.has_classes else style.ink
        ink = ink if self.chart.case.possible else style.muted
        text = self.chart.scale.reading(self.chart.case.probabilities[target])
        draw_text(painter, text, frame.left, y, style.huge, ink, LEFT)
        self._caption.draw(painter, frame.left, caption_top)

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


class OneTotal(Totals):
    """A band with the total above it, and below it what the link makes of that."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame)
        em, scale = self.style.em, chart.scale
        self.score = scale.lead(chart.case.scores)
        #: As it is shown, but in the model's unit.
        self.total = self.score - scale.zero
        span = scale.total_span(self.score, *filter(np.isfinite, scale.link.total(self._marked())))
        self.axis = self.make_axis(span)
        self.height = max(self.height, 7.9 * em)
        self._band = QRectF(self.axis.left, 3.75 * em, self.axis.width, 0.8 * em)
        self.total_ruler = total_ruler(scale, self.axis, SPACING * em, scale.zero)
        self.value_ruler = value_ruler(scale.link, self.axis, self.style)

    def make_axis(self, span: tuple[float, float]) -> Axis:
        em, scale, frame = self.style.em, self.chart.scale, self.frame
        # Long numbers need room for the large type, and for the last tick's label.
        more = max(7, *(len(scale.reading(scale.link.value(end))) for end in span)) - 7
        #: Where the large type may end.
        self._left = frame.left + (13 + more) * em
        return Axis(*span, self._left + 8 * em, frame.right - (1.2 + more / 3) * em)

    def _marked(self) -> list[float]:
        """The other values that the ruler must hold."""
        case, cut_off = self.chart.case, self.chart.cut_off
        ends = [*(self.chart.spread or ())]
        if (unknown := case.probability_range) is not None:
            ends += [unknown.low, unknown.high]
        marked = [end[self.chart.scale.target] for end in ends]
        return marked + ([self._for_cut_off(cut_off.threshold.probability)] if cut_off else [])

    def cut_off_place(self) -> QPointF | None:
        if self.chart.cut_off is None:
            return None
        probability = self._for_cut_off(self.chart.cut_off.threshold.probability)
        return QPointF(self._x(probability), self._band.center().y())

    def cut_off_at(self, x: float) -> float:
        return self._for_cut_off(float(self.chart.scale.link.value(self.axis.value(x))))

    def _for_cut_off(self, probability: float) -> float:
        """From the cut-off's class to the ruler's, or back."""
        assert self.chart.cut_off is not None
        same = self.chart.cut_off.threshold.target == self.chart.scale.target
        return probability if same else 1 - probability

    def _x(self, value: float) -> float:
        total = self.chart.scale.link.total(value)
        return self.axis.x(float(np.clip(total, self.axis.low, self.axis.high)))

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, band, em = self.style, self._band, self.style.em
        self._draw_band(painter, band)
        self._draw_rulers(painter, band.top() - 0.95 * em, band.bottom() + 0.95 * em)
        self.draw_cut_off(painter, 0.85 * em)
        painter.setPen(QPen(style.paper, 0.14 * em))
        painter.setBrush(style.ink)
        x = self.axis.x(self.score)
        painter.drawEllipse(QPointF(x, band.center().y()), 0.56 * em, 0.56 * em)
        self._draw_total(painter, x)
        self._draw_value(painter, x, band.bottom() + 0.95 * em + 1.4 * em)

    def _draw_rulers(self, painter: QPainter, above: float, below: float) -> None:
        style, scale, band = self.style, self.chart.scale, self._band
        left = self.axis.left - self._name_gap()
        draw_text(
            painter, scale.link.reading.capitalize(), left, below, style.small, style.ink, RIGHT
        )
        self.value_ruler.draw(painter, style, band.bottom(), BELOW, 0.266)
        if not scale.in_own_unit:
            draw_text(
                painter,
                "Score" if scale.credit else "Total",
                left,
                above,
                style.small,
                style.ink,
                RIGHT,
            )
            self.total_ruler.draw(painter, style, band.top(), ABOVE, 0.266)

    def _name_gap(self) -> float:
        return 1.6 * self.style.em

    def _draw_value(self, painter: QPainter, x: float, y: float) -> None:
        scale = self.chart.scale
        value = scale.reading(scale.link.value(self.score))
        self._name_cut_off(painter, self._draw_tag(painter, value, x, y, -1))

    def _draw_total(self, painter: QPainter, x: float) -> None:
        style, scale, em = self.style, self.chart.scale, self.style.em
        total = scale.amount(self.total, sign=not (scale.points or scale.in_own_unit))
        if scale.in_own_unit and len(unit_of(scale.model.outcome.variable)) > LONGEST_UNIT:
            total = scale.number(self.total)
        above = self._band.top() - (0 if scale.in_own_unit else 0.95 * em)
        tag = self._draw_tag(painter, total, x, above - 1.4 * em, 1)
        parts, y = readout.total_sum(self.chart), tag.center().y()
        left, right = tag.left() - 0.5 * em, tag.right() + 0.5 * em
        if left - text_width(parts, style.small) > self._left:
            draw_text(painter, f"{parts} =", left, y, style.small, style.muted, RIGHT)
        else:
            draw_text(painter, f"= {parts}", right, y, style.small, style.muted, LEFT)

    def _leaning(self, total: float) -> float:
        """From 0 to 1: how far this total lies towards the right end's colour."""
        return self.chart.scale.link.value(total)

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

    def _draw_band(self, painter: QPainter, band: QRectF) -> None:
        style, axis, target = self.style, self.axis, self.chart.scale.target
        gradient = QLinearGradient(band.topLeft(), band.topRight())
        for place in np.linspace(0, 1, 25):
            p = self._leaning(axis.low + place * (axis.high - axis.low))
            color = style.colors[self.chart.scale.ends[int(p > 0.5)]]
            gradient.setColorAt(place, mix(style.wash(style.ink, 0.13), color, abs(2 * p - 1)))
        painter.setPen(Qt.NoPen)
        painter.setBrush(gradient)
        painter.drawRoundedRect(band, 0.2 * style.em, 0.2 * style.em)
        _draw_spreads(painter, self, target, self._x, band)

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


class CreditTotal(OneTotal):
    """One more ruler, for a credit score that is not the total itself."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame)
        self.height = max(self.height, 10.2 * self.style.em)
        self.credit_ruler = credit_ruler(chart.scale, self.axis, self.style)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, axis, em = self.style, self.axis, self.style.em
        y, name_x = 8.4 * em, axis.left - self._name_gap()
        draw_line(painter, (axis.left, y, axis.right, y), style.muted, 0.1 * em)
        self.credit_ruler.draw(painter, style, y, BELOW, 0.266)
        draw_text(painter, "Credit score", name_x, y, style.small, style.ink, RIGHT)
        painter.setPen(QPen(style.paper, 0.1 * em))
        painter.setBrush(style.ink)
        painter.drawEllipse(QPointF(axis.x(self.score), y), 0.4 * em, 0.4 * em)


class NumberTotal(OneTotal):
    """The band is the target's own scale, and a bar below it is the error to expect."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame)
        self.height = max(self.height, 6.3 * self.style.em + self._caption.height)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, scale = self.style, self.chart.scale
        if scale.error is not None:
            text = f"± {scale.reading(scale.error)} typical error"
            y = 4.8 * style.em + self._caption.height
            draw_text(painter, text, self.frame.left, y, style.bold, style.ink, LEFT)

    def _error_ends(self) -> list[float]:
        error = self.chart.scale.error
        return [] if error is None else [self.score - error, self.score + error]

    def _marked(self) -> list[float]:
        return super()._marked() + self._error_ends()

    def _name_gap(self) -> float:
        widths = (text_width(label, self.style.small) for _, label in self.value_ruler.ticks)
        return max(widths, default=0) / 2 + 0.6 * self.style.em

    def _leaning(self, total: float) -> float:
        axis, outcome = self.axis, self.chart.scale.model.outcome
        mean = outcome.mean(outcome.counts, 0)
        return 0.5 + np.nan_to_num(total - mean) / (
            2 * np.fmax(abs(axis.high - mean), abs(mean - axis.low))
        )

    def _draw_value(self, painter: QPainter, x: float, y: float) -> None:
        if not (ends := self._error_ends()):
            return
        style, (left, right), half = self.style, map(self.axis.x, ends), 0.2 * self.style.em
        name_x = self.axis.left - self._name_gap()
        draw_text(painter, "Error", name_x, y, style.small, style.ink, RIGHT)
        fill_rounded(painter, QRectF(left, y - half, right - left, 2 * half), style.muted, half)


class ClassTotals(Totals):
    """A row per class, with its total and its exact probability."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        super().__init__(chart, frame)
        style, scale, em = self.style, chart.scale, self.style.em
        self._left = frame.left + self.caption_width() + em
        room = frame.right - self._left
        self._names = [
            Paragraph([(name, ink)], style.bold, 0.26 * room)
            for name, ink in zip(scale.classes, style.inks)
        ]
        totals, starts = scale.totals(chart.case.scores), scale.starts
        added = scale.sums(scale.places(chart.case)).round(10)
        #: By heading, a number for each class.
        self.columns = {
            "start": [scale.number(value) for value in starts],
            "rules": [scale.number(value, sign=True) if value else "" for value in added],
            "total": [scale.number(value) for value in totals],
        }
        if scale.counts_votes:
            self.columns = {"votes": self.columns["total"]}
        elif scale.table is not None:  # the other classes divide what the table leaves
            own = enumerate(self.columns["total"])
            self.columns = {"points": [text * (k == scale.table.target) for k, text in own]}
        elif room < 30 * em:
            del self.columns["rules"]
        rows = sum(name.height + 0.3 * em for name in self._names)
        self.height = max(self.height, 2.5 * em + rows)
        names_end = self._left + max(name.width for name in self._names)
        self._places = [names_end + 4.2 * em * (number + 1) for number in range(len(self.columns))]
        self.bar = Axis(0, 1, self._places[-1] + 1.2 * em, frame.right - 4.8 * em)
        self._tops = list(accumulate((n.height + 0.3 * em for n in self._names), initial=2.1 * em))

    def cut_off_place(self) -> QPointF | None:
        if self.chart.cut_off is None:
            return None
        probability, target = self.chart.cut_off.threshold
        return QPointF(self.bar.x(probability), self._tops[target] + self._names[target].height / 2)

    def cut_off_at(self, x: float) -> float:
        return self.bar.value(x)

    def caption_width(self) -> float:
        return min(0.24 * self.frame.width, 15 * self.style.em)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, case, em = self.style, self.chart.case, self.style.em
        places, link = self._places, self.chart.scale.link
        for x, heading in zip([*places, self.frame.right], [*self.columns, link.reading]):
            draw_text(painter, heading, x, 1.2 * em, style.small, style.muted, RIGHT)
        for index, (name, top) in enumerate(zip(self._names, self._tops)):
            y = top + name.height / 2
            name.draw(painter, self._left, top)
            for x, numbers in zip(places, self.columns.values()):
                font, ink = (
                    (style.bold, style.ink) if x == places[-1] else (style.font, style.muted)
                )
                draw_text(painter, numbers[index], x, y, font, ink, RIGHT)
            self._draw_bar(painter, y, index)
            font = style.bold if index == self.chart.predicted else style.font
            text = link.text(case.probabilities[index])
            draw_text(painter, text, self.frame.right, y, font, style.ink, RIGHT)
        self.draw_cut_off(painter, 0.75 * em)

    def _draw_bar(self, painter: QPainter, y: float, index: int) -> None:
        style, case, bar = self.style, self.chart.case, self.bar
        box = QRectF(bar.left, y - 0.4 * style.em, bar.width, 0.8 * style.em)
        fill_rounded(painter, box, style.grid, 0.2 * style.em)
        box.setRight(bar.x(case.probabilities[index]))
        fill_rounded(painter, box, style.colors[index], 0.2 * style.em)
        _draw_spreads(painter, self, index, bar.x, box)


def _draw_spreads(
    painter: QPainter, totals: Totals, index: int, x_of: Callable[[float], float], bar: QRectF
) -> None:
    """For one class: a band for the spread over refits, and a bracket for unknown values."""
    style, case = totals.style, totals.chart.case
    if (spread := totals.chart.spread) is not None:
        left, right = (x_of(end[index]) for end in spread)
        margin = 0.2 * style.em
        painter.setPen(QPen(style.ink, 1))
        painter.setBrush(faded(style.ink, 0.25))
        box = QRectF(left, bar.top() - margin, right - left, bar.height() + 2 * margin)
        painter.drawRoundedRect(box, margin, margin)
    if (unknown := case.probability_range) is not None:
        left, right, y = x_of(unknown.low[index]), x_of(unknown.high[index]), bar.center().y()
        if right - left > 2:
            draw_line(painter, (left, y, right, y), style.ink, 2)
            for x in (left, right):
                draw_line(painter, (x, bar.top() + 1, x, bar.bottom() - 1), style.ink, 2)
