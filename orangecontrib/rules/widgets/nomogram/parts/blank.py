"""The nomogram without a case, to be read on paper with a ruler."""

from dataclasses import replace

from AnyQt.QtCore import QRectF
from AnyQt.QtGui import QColor, QFont, QPainter

from ....model.links import Link
from ...kit.drawing import Paragraph, Runs, text_width, unbroken
from .. import readout
from ..card.unknowns import code_sentences
from ..layout import CutOff
from ..scale import UNMET, Scale, ramp_of
from ..style import Style
from .frame import Part
from .rule_line import premise_runs
from .ruler import ABOVE, BELOW, SPACING, Axis, Ruler, credit_ruler, points_ruler, value_ruler
from .tracks import Tracks

NO_RULER = (
    "Votes do not turn into a probability along one ruler, so they have no blank nomogram. "
    "Choose the log-linear resolution in the learner, or print the report's card."
)


class Text(Part):
    def __init__(self, page: "Page", text: str, font: QFont, color: QColor) -> None:
        super().__init__(page.style, page.width)
        self.words = Paragraph([(text, color)], font, page.width - 2 * page.style.em)
        self.height = self.words.height + 1.2 * page.style.em

    def draw(self, painter: QPainter) -> None:
        self.words.draw(painter, self.style.em, 0.7 * self.style.em)


class Row(Part):
    """A label on the left of a horizontal line, which has `above` and `below` it for its marks."""

    def __init__(self, page: "Page", runs: Runs, font: QFont, above: float, below: float) -> None:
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


class RulerRow(Row):
    def __init__(self, page: "Page", label: str, ruler: Ruler, side: int) -> None:
        style, em = page.style, page.style.em
        room = (1.9 * em, 0.5 * em) if side == ABOVE else (0.5 * em, 1.9 * em)
        super().__init__(page, [(label, style.ink)], style.bold, *room)
        self.ruler, self._side = ruler, side

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        self.ruler.draw(painter, self.style, self.line_y, self._side, 0.55)


class BlankAxis(Row):
    """A column's bands or a rule's two ends, over faint lines that come down from the points."""

    def __init__(self, page: "Page", line: int) -> None:
        style, scale = page.style, page.scale
        self.line, self._page = line, page
        marks = scale.marks[line]
        if line not in scale.joined and len(scale.model.rules[line].conditions) > 1:
            marks = [replace(m, text=f"{m.text} or {UNMET}") if m.ramp else m for m in marks]
        left, right = style.em + page.label_width + 0.5 * style.em, page.width - 0.5 * style.em
        self.tracks = Tracks(
            marks, lambda reach: page.points.axis.x(abs(reach) * scale.factor), style, left, right
        )
        runs = [(scale.label(line), style.ink)]
        if line not in scale.joined:
            runs = premise_runs(scale.model.rules[line], style, page.label_width)
        super().__init__(page, runs, style.font, self.tracks.above, self.tracks.below)

    def draw(self, painter: QPainter) -> None:
        super().draw(painter)
        style, page, y = self.style, self._page, self.line_y
        for x, _ in page.points.ticks:
            painter.fillRect(QRectF(x - 0.4, 0, 0.8, self.height), style.grid)
        painter.fillRect(QRectF(style.em, 0, self.width - 1.5 * style.em, 0.8), style.grid)
        owner = page.scale.ends[1] if page.scale.has_one_total else page.scale.owners[self.line]
        self.tracks.draw(painter, y, style.inks[owner], 0.13 * style.em)


class Page:
    """Lays out the parts, from the title to the way to read them. The scale is in points."""

    def __init__(self, scale: Scale, lines: list[int], style: Style, width: float) -> None:
        if scale.counts_votes:
            raise ValueError(NO_RULER)
        if not any(map(scale.length, lines)):
            raise ValueError("The model has no rule with a weight, so there is nothing to print.")
        self.scale, self.style, self.width, em = scale, style, width, style.em
        self._lines = [line for line in lines if scale.length(line)]
        longest = max(text_width(scale.label(line), style.font) for line in self._lines)
        if (times := scale.times) is not None:
            names = (f"Risk (%) {times.by(time)}" for time in times.times)
            longest = max(longest, *(text_width(name, style.bold) for name in names))
        self.label_width = min(max(longest + 2, 10.5 * em), 0.32 * width)
        self._ends = self.label_width + 3.6 * em, width - 2.6 * em
        most = max(map(self._most_points, self._lines))
        self.points = points_ruler(Axis(0, most, *self._ends), 10.5)

    def parts(self, title: str) -> list[Part]:
        scale, style = self.scale, self.style
        parts: list[Part] = [Text(self, title, style.title, style.ink)] if title else []
        if scale.credit is not None:
            start = f"Start with {scale.amount(scale.starts[scale.target])}"
            parts += [Text(self, start, style.bold, style.ink), *self._one_total()]
            ending = "With the start, that is the credit score. Read the probability below it."
        elif scale.has_one_total or scale.table:
            parts += self._one_total()
            reading = scale.link.reading + " and the credit score" * scale.needs_credit_ruler
            ending = f"Find the sum on Total points, and read the {reading} straight below it."
            if scale.times is not None:
                ending += f" The event is {scale.times.event}."
        else:
            parts += self._class_totals()
            ending = (
                "Do so for each class, from its start, and read its weight straight below its "
                "total. A class's probability is its weight divided by the sum of all the weights. "
                + readout.credit_formula(scale.model)
            ).rstrip()
        ending = f"{ending} {readout.credit_terms(scale.model)}".rstrip()
        how = (
            "On each line, find the mark that fits the case, and read its points straight above, "
            f"on the Points ruler. Add up the points. {ending} "
            "The chart is for cases whose values are known, unless it has a mark for the unknown."
        )
        if any(map(ramp_of, scale.model.rules)):
            how += (
                " On a thick line, a value between two marks has its place between them. "
                "If a graded rule has another condition that fails, it is not met."
            )
        how = " ".join(
            filter(None, [how, *code_sentences(scale.model.used_variables), readout.error(scale)])
        )
        if (threshold := scale.model.threshold) is not None:
            how += f" {readout.cut_off(scale.model, CutOff(threshold))}"
        return [*parts, Text(self, how, style.small, style.muted)]

    def _one_total(self) -> list[Part]:
        scale, link = self.scale, self.scale.link
        zero = scale.zero if scale.has_one_total else scale.table_totals[0]
        low = zero + (scale.starts[scale.target] if scale.credit else 0)
        high = low + sum(map(self._most_points, self._lines)) / scale.factor
        # Totals beyond the link's reach would only take room from those that matter.
        least, most = scale.limits
        if low < most and high > least:
            low, high = max(low, least), min(high, most)
        event = unbroken(scale.heading, self.style.bold, self.label_width)
        label = f"Predicted {event}"
        if scale.has_classes:
            label = f"{link.reading.capitalize()} ({link.symbol}) that {event}"
        links = {label: link}
        if (times := scale.times) is not None:
            links = {f"Risk (%) {times.by(time)}": times.link(time) for time in times.times}
        return [*self._axes(self._lines), *self._rulers(links, zero, low, high)]

    def _class_totals(self) -> list[Part]:
        """Each class's total gives a weight. A probability is a weight over the sum of all."""
        scale, style, link = self.scale, self.style, self.scale.link.relative
        parts: list[Part] = []
        for index, start in enumerate(scale.starts):
            lines = [line for line in self._lines if scale.targets[line] == index]
            low = start + scale.zero - scale.model.intercepts.max()
            heading, points = scale.model.outcome.event(index), round(start * scale.factor)
            if lines:
                heading += f": start with {points} point{'s' * (points != 1)}"
            else:
                heading += f" has no rules. Its weight is {link.text(link.value(low))}."
            parts.append(Text(self, heading, style.bold, style.inks[index]))
            if not lines:
                continue
            high = low + sum(map(self._most_points, lines)) / scale.factor
            zero, label = low - points / scale.factor, link.reading.capitalize()
            parts += [*self._axes(lines), *self._rulers({label: link}, zero, low, high)]
        return parts

    def _most_points(self, line: int) -> float:
        return max(abs(mark.reach) for mark in self.scale.marks[line]) * self.scale.factor

    def _axes(self, lines: list[int]) -> list[Part]:
        ruler = RulerRow(self, "Points", self.points, ABOVE)
        return [ruler, *(BlankAxis(self, line) for line in lines)]

    def _rulers(self, links: dict[str, Link], zero: float, low: float, high: float) -> list[Part]:
        """Total points over what they mean, for scores from `low` to `high`. `zero` has none."""
        factor = self.scale.factor
        wanted = Axis((low - zero) * factor, (high - zero) * factor, *self._ends)
        total = points_ruler(wanted, max(wanted.width / (SPACING * self.style.em), 6))
        scores = Axis(zero + total.axis.low / factor, zero + total.axis.high / factor, *self._ends)
        values = [
            RulerRow(self, label, value_ruler(link, scores, self.style, on_paper=True), BELOW)
            for label, link in links.items()
        ]
        if self.scale.needs_credit_ruler:
            credit = credit_ruler(self.scale, scores, self.style, on_paper=True)
            values.append(RulerRow(self, "Credit score", credit, BELOW))
        name = "Credit score" if self.scale.credit else "Total points"
        return [RulerRow(self, name, total, ABOVE), *values]
