"""What is drawn around the rule text: line numbers, and each line's counts or error."""

from collections.abc import Iterable
from typing import NamedTuple

from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtGui import QColor, QPainter

from ...model.line_counts import Counts
from ...model.outcomes import Amounts, Outcome, Signed, Survival
from ...model.reading.lines import Line
from ..common.text import count_spelling
from ..kit.colors import class_colors, faded
from ..kit.sheet import ON_LEFT, ON_RIGHT
from .highlighter import Colors


def margin_columns(outcome: Outcome | None, is_ordered: bool = False) -> dict[str, float]:
    """Each column's title, and its width in widths of a digit."""
    if isinstance(outcome, Survival):
        risk = f"Risk by {outcome.horizon:,.12g}"
        return {"Covers": 8.5, risk: len(risk) + 1, "Overall": 8, "Hazard ratio": 13}
    if not isinstance(outcome, Amounts):
        return {"Covers": 8.5, "Accuracy": 10.5, "Base": 7, "Order" if is_ordered else "Weight": 8}
    _, mean, deviation = outcome.counts
    width = max(len(outcome.spell_weight(abs(mean) + 5 * deviation)) + 1, 8)
    return {"Covers": 8.5, "Mean": width, "Overall": width, "Effect": width}


class Row(NamedTuple):
    """A line on the screen. `top` and `height` are of all its wrapped parts."""

    number: int
    top: float
    height: float
    line: Line | None
    counts: Counts | None
    #: The rule's weight in the model, or its place or role there.
    weight: str
    #: Whether it is a rule's only or last line.
    ends_rule: bool
    #: Remarks on what plays no part in the model.
    skipped: tuple[str, ...]


def paint_guide(painter: QPainter, row: Row, width: float, colors: Colors) -> None:
    """A hairline under a rule, which leads the eye to its numbers."""
    if row.ends_rule:
        painter.fillRect(QRectF(0, round(row.top + row.height) - 1, width, 1), colors.guide)


class Margins:
    """Paints on the editor's frame, around `text`, the area of the text."""

    def __init__(
        self,
        painter: QPainter,
        frame: QRectF,
        text: QRectF,
        colors: Colors,
        outcome: Outcome | None,
    ) -> None:
        self._outcome = outcome
        self._painter, self._frame, self._text, self._colors = painter, frame, text, colors
        metrics = painter.fontMetrics()
        self._digit, self._height = metrics.horizontalAdvance("0"), metrics.height()

    def paint(self, rows: Iterable[Row], remarks: list[str], is_ordered: bool) -> None:
        painter, frame, text = self._painter, self._frame, self._text
        head = QRectF(frame.left(), frame.top(), frame.width(), text.top() - frame.top())
        painter.fillRect(frame, self._colors.panel)
        painter.fillRect(
            QRectF(head.left(), head.bottom() - 1, head.width(), 1), self._colors.guide
        )
        above_text = QRectF(text.left() + 4, head.top(), text.width() - 4, head.height())
        if remarks:
            self._write(above_text, f"* {' '.join(remarks)}", self._colors.notice)
        else:
            self._write(above_text, "Rules", self._colors.muted, ON_LEFT)
        for cell, title in zip(
            self._cells(head.top(), head.height()), margin_columns(self._outcome, is_ordered)
        ):
            self._write(cell, title, self._colors.muted)
        painter.setClipRect(QRectF(frame.left(), text.top(), frame.width(), text.height()))
        painter.setRenderHint(QPainter.Antialiasing)
        for row in rows:
            self._paint_row(row)

    def _paint_row(self, row: Row) -> None:
        colors, line = self._colors, row.line
        error = line.error if line else None
        paint_guide(self._painter, row, self._frame.right(), colors)
        if error:
            band = QRectF(self._frame.left(), row.top, self._frame.width(), row.height)
            self._painter.fillRect(band, faded(colors.error, 0.12))
        number = QRectF(0, row.top, self._text.left() - self._digit * 0.6, self._height)
        self._write(number, str(row.number), colors.error if error else colors.muted)
        covers, accuracy, base, weight = self._cells(row.top, self._height)
        whole = covers.united(weight).adjusted(self._digit, 0, 0, 0)
        if error:
            self._write(whole, f"✗ {error.reason}", colors.error, ON_LEFT)
        elif line and line.is_title:
            self._write(whole, "skipped as a title", colors.muted)
        elif row.skipped and not row.counts:
            self._write(whole, row.skipped[0], colors.muted)
        elif line and line.rule and row.counts and (outcome := self._outcome):
            if row.skipped:
                self._write(covers.adjusted(self._digit / 4, 0, 0, 0), "*", colors.notice, ON_LEFT)
            self._write(covers, count_spelling(line.rule)(row.counts.covered), colors.text)
            if row.counts.covered and not isinstance(outcome, Signed):
                color = class_colors(line.rule.domain.class_var)[line.rule.target]
                self._paint_bar(accuracy, row.counts.accuracy, color)
            self._write(accuracy.adjusted(0, 0, -4, 0), outcome.spell(row.counts.mean), colors.text)
            self._write(base, outcome.spell(row.counts.base_rate), colors.muted)
            self._write(weight, row.weight, colors.text)

    def _paint_bar(self, cell: QRectF, fraction: float, color: QColor) -> None:
        bar = cell.adjusted(1.5 * self._digit, 1, 0, -2)
        self._painter.setPen(Qt.NoPen)
        for width, fill in (1, faded(color, 0.13)), (fraction, faded(color, 0.5)):
            self._painter.setBrush(fill)
            self._painter.drawRoundedRect(bar.adjusted(0, 0, (width - 1) * bar.width(), 0), 2, 2)

    def _cells(self, top: float, height: float) -> list[QRectF]:
        cells, left = [], self._text.right()
        for digits in margin_columns(self._outcome).values():
            cells.append(QRectF(left, top, digits * self._digit, height))
            left = cells[-1].right()
        return cells

    def _write(
        self, cell: QRectF, text: str, color: QColor, side: Qt.AlignmentFlag = ON_RIGHT
    ) -> None:
        self._painter.setPen(color)
        shown = self._painter.fontMetrics().elidedText(text, Qt.ElideRight, int(cell.width()))
        self._painter.drawText(cell, side, shown)
