"""The nomogram without a case, to be read on paper with a ruler."""

import math
from collections.abc import Sequence

from AnyQt.QtCore import QRectF
from AnyQt.QtGui import QColor, QFont, QPainter
from scipy.special import logit

from ...score_card.unknowns import code_sentences
from .. import readout
from ..layout import CutOff
from ..scale import USEFUL_LOG_ODDS, Scale, round_step
from ..style import CENTER, Paragraph, Style, draw_line, draw_text, text_width, unbroken
from .frame import Axis, Part
from .marks import MarkLabels, fitting_ticks
from .rule_line import premise_runs

NO_RULER = (
    "Votes do not turn into a probability along one ruler, so they have no blank nomogram. "
    "Choose the log-linear resolution in the learner, or print the report's card."
)
#: In the order in which they get a label, while there is room.
_PERCENTS = (50, 10, 90, 30, 70, 1, 99, 5, 95, 20, 80, 40, 60, 0.1, 99.9, 2, 98, 0.5, 99.5)
_FINE_PERCENTS = (*range(1, 10), *range(10, 90, 5), *range(90, 100))
_Runs = list[tuple[str, QColor]]
#: An x, and its label.
_Ticks = Sequence[tuple[float, str]]


class Text(Part):
    def __init__(self, text: str, font: QFont, color: QColor, style: Style, width: float) -> None:
        super().__init__(style, width)
        self.words = Paragraph([(text, color)], font, width - 2 * style.em)
        self.height = self.words.height + 1.2 * style.em

    def draw(self, painter: QPainter) -> None:
        self.words.draw(painter, self.style.em, 0.7 * self.style.em)


class Row(Part):
    """A label on the left of a horizontal line, which has `above` and `below` it for its marks."""

    def __init__(self, page: "Page", runs: _Runs, font: QFont, above: float, below: float) -> None:
        super().__init__(page.style, page.width)
        self._label = Paragraph(runs, font, page.label_width)
        self._offset = (above - below) / 2
        self.height = (
            max(above + below, self._label.height + 2 * abs(self._offset)) + 0.4 * page.style.em
        )

    @property
    def line_y(self) -> float:
        return self.height / 2 + self._offset

    def draw(self, painter: QPainter) -> None:
        self._label.draw(painter, self.style.em, self.line_y - self._label.height / 2)


class Ruler(Row):
    """Labelled ticks and fine ones; `side` is −1 to have them above the line, or 1."""

    def __init__(
        self, page: "Page", label: str, ticks: _Ticks, fine: Sequence[float], side: int
    ) -> None:
        style, em = page.style, page.style.em
        room = (1.9 * em, 0.5 * em) if side < 0 else (0.5 * em, 1.9 * em)
        super().__init__(page, [(label, style.ink)], style.bold, *room)
        self.ticks, self._fine, self._side = ticks, fine, side
        self._ends = page.points.left, page.points.right

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, y, step = self.style, self.line_y, self._side * self.style.em
        draw_line(painter, (self._ends[0], y, self._ends[1], y), style.ink, 0.09 * style.em)
        for x in self._fine:
            draw_line(painter, (x, y, x, y + 0.3 * step), style.ink, 0.05 * style.em)
        for x, label in self.ticks:
            draw_line(painter, (x, y, x, y + 0.55 * step), style.ink, 0.09 * style.em)
            draw_text(painter, label, x, y + 1.15 * step, style.small, style.ink, CENTER)


class BlankAxis(Row):
    """A column's bands or a rule's two ends, over faint lines that come down from the points."""

    def __init__(self, page: "Page", line: int) -> None:
        style, scale = page.style, page.scale
        self.line, self._page = line, page
        self.marks = sorted(
            (page.points.x(abs(m.reach) * scale.factor), m.text) for m in scale.marks[line]
        )
        left = style.em + page.label_width + 0.5 * style.em
        self._labels = MarkLabels(self.marks, style, left, page.width - 0.5 * style.em)
        runs = [(scale.label(line), style.ink)]
        if line not in scale.joined:
            runs = premise_runs(scale.model.rules[line], style, page.label_width)
        super().__init__(page, runs, style.font, self._labels.above, self._labels.below)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, page, y = self.style, self._page, self.line_y
        for x, _ in page.point_ticks:
            painter.fillRect(QRectF(x - 0.4, 0, 0.8, self.height), style.grid)
        painter.fillRect(QRectF(style.em, 0, self.width - 1.5 * style.em, 0.8), style.grid)
        color = style.inks[page.scale.owners[self.line]]
        draw_line(painter, (self.marks[0][0], y, self.marks[-1][0], y), color, 0.13 * style.em)
        self._labels.draw(painter, y, color)


class Page:
    """Lays out the parts, from the title to the way to read them. The scale is in points."""

    def __init__(self, scale: Scale, lines: list[int], style: Style, width: float) -> None:
        if not scale.model.resolution.is_log_odds:
            raise ValueError(NO_RULER)
        if not any(map(scale.length, lines)):
            raise ValueError("The model has no rule with a weight, so there is nothing to print.")
        self.scale, self.style, self.width, em = scale, style, width, style.em
        self._lines = [line for line in lines if scale.length(line)]
        longest = max(text_width(scale.label(line), style.font) for line in self._lines)
        self.label_width = min(max(longest + 2, 10.5 * em), 0.32 * width)
        self._ends = self.label_width + 3.6 * em, width - 2.6 * em
        most = max(map(self._most_points, self._lines))
        self.points, self.point_ticks, self._fine = self._ticks(0, most, 10.5)

    def parts(self, title: str) -> list[Part]:
        scale, style = self.scale, self.style
        parts: list[Part] = (
            [Text(title, style.title, style.ink, style, self.width)] if title else []
        )
        if scale.has_probability_scale:
            parts += self._one_total()
            ending = "Find the sum on Total points, and read the probability straight below it."
        else:
            parts += self._class_totals()
            ending = (
                "Do so for each class, from its start, and read its weight straight below its "
                "total. A class's probability is its weight divided by the sum of all the weights."
            )
        how = (
            "On each line, find the mark that fits the case, and read its points straight above, "
            f"on the Points ruler. Add up the points. {ending} "
            "The chart is for cases whose values are known, unless it has a mark for the unknown."
        )
        how = " ".join([how, *code_sentences(scale.model.used_variables)])
        if (threshold := scale.model.threshold) is not None:
            how += f" {readout.cut_off(scale.model, CutOff(threshold))}"
        return [*parts, Text(how, style.small, style.muted, style, self.width)]

    def _one_total(self) -> list[Part]:
        scale = self.scale
        # Totals beyond 0.1% and 99.9% would only take room from those that matter.
        low, high = scale.zero, scale.zero + sum(map(self._most_points, self._lines)) / scale.factor
        if low < USEFUL_LOG_ODDS and high > -USEFUL_LOG_ODDS:
            low, high = max(low, -USEFUL_LOG_ODDS), min(high, USEFUL_LOG_ODDS)
        total, log_odds = self._total_ruler(scale.zero, low, high)
        wanted = [(logit(value / 100), f"{value:g}") for value in (*_PERCENTS, *_FINE_PERCENTS)]
        event = unbroken(scale.event, self.style.bold, self.label_width)
        result = self._result_ruler(f"Probability (%) that {event}", wanted, log_odds)
        return [*self._axes(self._lines), total, result]

    def _result_ruler(self, label: str, wanted: list[tuple[float, str]], axis: Axis) -> Ruler:
        """A tick for each of the `wanted` values, and their labels as far as they fit."""
        fine = [axis.x(value) for value, _ in wanted if axis.low <= value <= axis.high]
        return Ruler(self, label, fitting_ticks(wanted, axis, self.style), fine, 1)

    def _class_totals(self) -> list[Part]:
        """For each class a weight, which is e to its total; the probabilities are their shares."""
        scale, style, parts = self.scale, self.style, []
        for index, start in enumerate(scale.starts):
            lines = [line for line in self._lines if scale.targets[line] == index]
            low = start + scale.zero - scale.model.intercepts.max()
            heading, points = scale.class_text(index), round(start * scale.factor)
            if lines:
                heading += f": start with {points} point{'s' * (points != 1)}"
            else:
                heading += f" has no rules. Its weight is {_weight(math.exp(low))}."
            parts.append(Text(heading, style.bold, style.inks[index], style, self.width))
            if not lines:
                continue
            high = low + sum(map(self._most_points, lines)) / scale.factor
            total, logs = self._total_ruler(low - points / scale.factor, low, high)
            powers = range(math.floor(logs.low / math.log(10)), math.ceil(logs.high / math.log(10)))
            weights = [
                m * 10.0**power for m in (1, 2, 5, 3, 7, 1.5, 4, 6, 8, 9) for power in powers
            ]
            wanted = [(math.log(weight), _weight(weight)) for weight in weights]
            parts += [*self._axes(lines), total, self._result_ruler("Weight", wanted, logs)]
        return parts

    def _most_points(self, line: int) -> float:
        return max(abs(mark.reach) for mark in self.scale.marks[line]) * self.scale.factor

    def _axes(self, lines: list[int]) -> list[Part]:
        ruler = Ruler(self, "Points", self.point_ticks, self._fine, -1)
        return [ruler, *(BlankAxis(self, line) for line in lines)]

    def _total_ruler(self, start: float, low: float, high: float) -> tuple[Ruler, Axis]:
        """For the log odds from `low` to `high`, of which 0 points are `start`; and their axis."""
        (left, right), factor = self._ends, self.scale.factor
        least, most = ((end - start) * factor for end in (low, high))
        points, ticks, fine = self._ticks(
            least, most, max((right - left) / (3.2 * self.style.em), 6)
        )
        low, high = (start + end / factor for end in (points.low, points.high))
        return Ruler(self, "Total points", ticks, fine, -1), Axis(low, high, left, right)

    def _ticks(self, least: float, most: float, count: float) -> tuple[Axis, _Ticks, list[float]]:
        """An axis with round ends that holds these points, its labelled ticks and its fine ones."""
        step = round_step(most - least, count, whole=True)
        first, last = math.floor(least / step + 1e-9), math.ceil(most / step - 1e-9)
        axis = Axis(first * step, last * step, *self._ends)
        ticks = [(axis.x(n * step), f"{n * step:g}") for n in range(first, last + 1)]
        parts = min(int(step), 4 if f"{step:e}".startswith("2") else 5)
        return axis, ticks, [axis.x(n * step / parts) for n in range(first * parts, last * parts)]


def _weight(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
