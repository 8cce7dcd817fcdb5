"""The lower part for the time to an event: a risk ruler for each time, and the case's curve."""

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QPen, QPolygonF
from scipy.special import expit

from ....model.links import round_step
from ....model.print_names import heading_of, unit_of, with_unit
from ...kit.drawing import CENTER, LEFT, RIGHT, Paragraph, draw_line, draw_text, text_width
from ..layout import Chart
from ..style import Style
from ..times import Times, spell_time
from .frame import Frame
from .ruler import ABOVE, BELOW, Axis, value_ruler
from .totals import LONGEST_UNIT, ClassTotals, CreditTotal, NumberTotal, OneTotal, Totals

#: In ems: the first ruler's place, and the distance between two.
_FIRST, _STEP = 6.1, 2.75
_CURVE_POINTS = 400
#: With fewer rows still followed, one event makes a curve leap.
_FEWEST_AT_RISK = 10


class RiskTotals(OneTotal):
    """The total's band, and under it the rulers. The curve is below the large type."""

    def __init__(self, chart: Chart, frame: Frame) -> None:
        assert chart.scale.times is not None
        self.times = times = chart.scale.times
        super().__init__(chart, frame)
        style, em = self.style, self.style.em
        self.rulers = {t: value_ruler(times.link(t), self.axis, style) for t in times.times}
        top = 4.2 * em + self._caption.height
        bottom = max(top + 9.8 * em, (_FIRST + _STEP * len(self.rulers)) * em)
        box = QRectF(frame.left, top, self.caption_width(), bottom - top)
        self.curves = RiskCurves(times, self.score, style, box)
        self.height = bottom + self.curves.overhang

    def caption_width(self) -> float:
        return min(0.3 * self.frame.width, 21 * self.style.em)

    def make_axis(self, span: tuple[float, float]) -> Axis:
        style, frame = self.style, self.frame
        self._left = frame.left + self.caption_width()
        names = max(text_width(self._name(time), style.bold) for time in self.times.times)
        return Axis(*span, self._left + names + 3.2 * style.em, frame.right - 5.2 * style.em)

    def cut_off_place(self) -> QPointF | None:
        place = super().cut_off_place()
        return None if place is None else QPointF(place.x(), self._y(self.times.horizon))

    def draw(self, painter: QPainter) -> None:
        style, em, band = self.style, self.style.em, self._band
        self.draw_answer(painter, 1.9 * em, 3.3 * em)
        self.curves.draw(painter)
        self._draw_band(painter, band)
        self.total_ruler.draw(painter, style, band.top(), ABOVE, 0.266)
        left, x = self.axis.left - self._name_gap(), self.axis.x(self.score)
        draw_text(painter, "Total", left, band.center().y(), style.font, style.ink, RIGHT)
        line = x, band.bottom(), x, self._y(self.times.times[-1])
        draw_line(painter, line, style.wash(style.ink, 0.3), 0.1 * em)
        for time, ruler in self.rulers.items():
            y, link = self._y(time), self.times.link(time)
            font = style.bold if time == self.times.horizon else style.font
            draw_line(painter, (self.axis.left, y, self.axis.right, y), style.muted, 0.1 * em)
            ruler.draw(painter, style, y, BELOW, 0.266)
            draw_text(painter, self._name(time), left, y, font, style.ink, RIGHT)
            risk = link.text(link.value(self.score))
            draw_text(painter, risk, self.frame.right, y, style.bold, style.inks[1], RIGHT)
            _draw_dot(painter, style, QPointF(x, y), style.inks[1], 0.4)
        self.draw_cut_off(painter, 0.6 * em)
        _draw_dot(painter, style, QPointF(x, band.center().y()), style.ink, 0.56)
        self._draw_total(painter, x)

    def _leaning(self, total: float) -> float:
        """The colours meet at an average row, since a risk of a half may be out of reach."""
        return expit(2 * (total - self.times.model.hazards.link_at(self.times.horizon).offset))

    def _y(self, time: float) -> float:
        return (_FIRST + _STEP * self.times.times.index(time)) * self.style.em

    def _name(self, time: float) -> str:
        name, column = f"Risk by {spell_time(time)}", self.times.outcome.time
        return name if len(unit_of(column)) > LONGEST_UNIT else with_unit(column, name)


class RiskCurves:
    """A case's predicted risk over time, and the Kaplan–Meier risk of all training rows."""

    def __init__(self, times: Times, total: float, style: Style, box: QRectF) -> None:
        self._times, self._style, self._box, em = times, style, box, style.em
        baseline, everyone = times.model.hazards.baseline, times.everyone
        is_followed = everyone.at_risk >= min(_FEWEST_AT_RISK, everyone.at_risk[0] / 10)
        end = everyone.times[is_followed].max(initial=times.times[-1]) or 1.0
        moments = np.union1d(np.linspace(0, end, _CURVE_POINTS), times.times)
        hazards = np.exp(total) * baseline.at(moments) / baseline.at(times.horizon)
        #: Each is rows of a time and a risk.
        self.case = np.column_stack([moments, -np.expm1(-hazards)])
        self.everyone = np.column_stack([everyone.times, everyone.risk])[everyone.times <= end]
        # Everyone's curve sets the scale, so that it seldom jumps from one case to the next.
        most = max(2 * self.everyone[:, 1].max(initial=0), self.case[-1, 1])
        top = next((top for top in (0.02, 0.1, 0.2, 0.5) if most <= top), 1.0)
        self._x = Axis(0, end, box.left() + 2.9 * em, box.right())
        self._y = Axis(0, top, box.bottom() - 2.7 * em, box.top() + 1.2 * em)
        name = [(heading_of(times.outcome.time), style.muted)]
        self._name = Paragraph(name, style.small, self._x.width, CENTER)
        self._line = Paragraph([("0", style.muted)], style.small, self._x.width).height
        #: How far a name of several lines reaches below the box.
        self.overhang = self._name.height - self._line

    def draw(self, painter: QPainter) -> None:
        style, em, across, up = self._style, self._style.em, self._x, self._y
        for risk in 0, up.high / 2, up.high:
            y, line = up.x(risk), style.grid if risk else style.muted
            draw_line(painter, (across.left, y, across.right, y), line)
            label_x = across.left - 0.3 * em
            draw_text(painter, f"{risk:.0%}", label_x, y, style.small, style.muted, RIGHT)
        room = text_width(spell_time(round(across.high, 1)), style.small) + 0.6 * em
        step = round_step(across.high, across.width / max(room, 2.5 * em))
        for time in step * np.arange(across.high // step + 1):
            x, y = across.x(time), up.left
            draw_line(painter, (x, y, x, y + 0.25 * em), style.muted)
            draw_text(painter, spell_time(time), x, y + 0.85 * em, style.small, style.muted, CENTER)
        left = across.x(across.high / 2) - self._name.width / 2
        self._name.draw(painter, left, up.left + 1.9 * em - self._line / 2)

        self._draw_curve(painter, self.everyone, style.muted, 0.12)
        self._draw_curve(painter, self.case, style.inks[1], 0.2)
        for time, risk in self.case[np.isin(self.case[:, 0], self._times.times)]:
            _draw_dot(painter, style, QPointF(across.x(time), up.x(risk)), style.inks[1], 0.32)
        x, y = self._box.left(), self._box.top()
        for text, color, width in (
            ("case", style.inks[1], 0.2),
            ("all (Kaplan–Meier)", style.muted, 0.12),
        ):
            draw_line(painter, (x, y, x + 0.8 * em, y), color, width * em)
            draw_text(painter, text, x + 1.1 * em, y, style.small, color, LEFT)
            x += 1.9 * em + text_width(text, style.small)

    def _draw_curve(
        self, painter: QPainter, points: np.ndarray, color: QColor, width: float
    ) -> None:
        painter.setPen(QPen(color, width * self._style.em, Qt.SolidLine, Qt.RoundCap, Qt.RoundJoin))
        places = [QPointF(self._x.x(time), self._y.x(risk)) for time, risk in points]
        painter.drawPolyline(QPolygonF(places))


def make_totals(chart: Chart, frame: Frame) -> Totals:
    if chart.scale.times is not None:
        return RiskTotals(chart, frame)
    if not chart.scale.has_classes:
        return NumberTotal(chart, frame)
    if not chart.scale.has_one_total:
        return ClassTotals(chart, frame)
    return (CreditTotal if chart.scale.needs_credit_ruler else OneTotal)(chart, frame)


def _draw_dot(painter: QPainter, style: Style, at: QPointF, color: QColor, radius: float) -> None:
    painter.setPen(QPen(style.paper, 0.25 * radius * style.em))
    painter.setBrush(color)
    painter.drawEllipse(at, radius * style.em, radius * style.em)
