"""The kinds of column in the tables of scores and of rows, which have one line of text."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtGui import QFont, QPainter

from ...analysis.conflicts import RuleConflicts
from ..kit.colors import faded, ink_on
from ..kit.drawing import fill_rounded
from ..kit.sheet import FAINT, ON_LEFT, ON_RIGHT, Cell, Column, draw_dot

#: In heights of the font.
DETAIL_WIDTH, DOT_WIDTH = 2.8, 0.9


class OneLineColumn(Column):
    """A cell's detail is at its right. Its parts, if any, are rule numbers with their colours."""

    def text(self, cell: Cell) -> str:
        return f"{cell.text} {cell.detail}".strip()

    def draw(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        if cell.parts:
            _draw_chips(painter, box, cell)
            return
        metrics, ink = painter.fontMetrics(), painter.pen().color()
        if cell.color is not None:
            draw_dot(painter, box, cell.color)
            box.setLeft(box.x() + DOT_WIDTH * metrics.height())
        if cell.detail:
            painter.save()
            font = QFont(painter.font())
            font.setBold(cell.is_best)
            painter.setFont(font)
            painter.setPen(ink if cell.is_best else faded(ink, FAINT))
            painter.drawText(box, ON_RIGHT, cell.detail)
            painter.restore()
            # Numbers line up in a column, whatever the width of their details.
            least = DETAIL_WIDTH * metrics.height() if self.is_number else 0
            box.setRight(box.right() - max(metrics.horizontalAdvance(cell.detail) + 3, least))
        painter.setPen(ink)
        if self.is_number:
            painter.drawText(box, ON_RIGHT | Qt.TextDontClip, cell.text)
        else:
            text = metrics.elidedText(cell.text, Qt.ElideMiddle, round(box.width()))
            painter.drawText(box, ON_LEFT | Qt.TextSingleLine, text)


@dataclass(frozen=True, kw_only=True)
class RowsColumn(OneLineColumn):
    """Its lines are the data's rows. They are many, so a cell is made only when it is on show."""

    #: From a `RuleConflicts`: one row's cell, and what all rows sort by.
    cell_of: Callable[[Any, int], Cell]
    keys_of: Callable[[Any], np.ndarray]
    conflicts: RuleConflicts | None = None
    is_number: bool = False

    def __getitem__(self, line: int) -> Cell:
        return self.cell_of(self.conflicts, line)

    def ordered(self, lines: list[int], descending: bool) -> list[int]:
        keys = self.keys_of(self.conflicts)[lines] if lines else np.zeros(0)
        return [lines[place] for place in np.argsort(-keys if descending else keys, kind="stable")]


def _draw_chips(painter: QPainter, box: QRectF, cell: Cell) -> None:
    """As many as fit, and the count of the rest."""
    metrics, ink = painter.fontMetrics(), painter.pen().color()
    em = metrics.height()
    for index, (text, color) in enumerate(cell.parts):
        left, width = len(cell.parts) - index, max(metrics.horizontalAdvance(text) + 4, 1.1 * em)
        reserve = metrics.horizontalAdvance(f"+{left - 1}") if left > 1 else 0
        if width + reserve > box.width():
            painter.setPen(ink)
            painter.drawText(box, ON_LEFT | Qt.TextDontClip, f"+{left}")
            return
        chip = QRectF(box.x(), box.center().y() - 0.58 * em, width, 1.16 * em)
        fill_rounded(painter, chip, color, 3)
        painter.setPen(ink_on(color))
        painter.drawText(chip, Qt.AlignCenter, text)
        box.setLeft(chip.right() + 2)
