"""The kinds of column that draw a rule. Sizes are in `em`, the height of the table's font."""

from dataclasses import dataclass

from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetrics, QPainter

from ...model import markup
from ...model.display import row_count
from ...model.text import spell_name
from ..kit.colors import faded
from ..kit.drawing import Paragraph, Runs, unbroken
from ..kit.sheet import FAINT, ON_LEFT, ON_RIGHT, Cell, Column, draw_dot, widest

_BAR_EMS = 2.2


@dataclass(frozen=True)
class WrappedColumn(Column):
    """Text, after a dot if the cell has a colour."""

    highest_first: bool = False
    is_number: bool = False

    def width(self, metrics: QFontMetrics) -> int:
        return min(super().width(metrics) + 2, 9 * metrics.height()) + metrics.height()

    def height(self, cell: Cell, font: QFont, width: int) -> float:
        indent = 0 if cell.color is None else QFontMetrics(font).height()
        return _wrapped(cell, font, width - indent, QColor()).height

    def draw(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        indent = 0 if cell.color is None else painter.fontMetrics().height()
        text = _wrapped(cell, painter.font(), box.width() - indent, painter.pen().color())
        text.draw(painter, box.x() + indent, box.center().y() - text.height / 2)
        if cell.color is not None:
            draw_dot(painter, box, cell.color)


@dataclass(frozen=True)
class ConditionsColumn(WrappedColumn):
    stretch: int = 2
    title_side = ON_LEFT


@dataclass(frozen=True)
class BarColumn(Column):
    """A number with a bar, against the column's largest or else against 1."""

    is_fraction: bool = False

    def width(self, metrics: QFontMetrics) -> int:
        return super().width(metrics) + round((_BAR_EMS + 0.3) * metrics.height())

    def draw(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        em = painter.fontMetrics().height()
        room = _BAR_EMS * em
        painter.drawText(box.adjusted(0, 0, -room - 0.3 * em, 0), ON_RIGHT, cell.text)
        bar = QRectF(box.right() - room, box.center().y() - 0.3 * em, room, 0.6 * em)
        if self.is_fraction:
            painter.fillRect(bar, faded(painter.pen().color(), 0.12))
        # A negative weight, which naive Bayes can give, speaks against the class: it gets no bar.
        if cell.key > 0:
            full = 1 if self.is_fraction else max(other.key for other in self.cells)
            bar.setWidth(room * cell.key / full)
            painter.fillRect(bar, cell.color)


@dataclass(frozen=True)
class DistributionColumn(Column):
    """A cell's parts are each class's name, count and colour."""

    is_number: bool = False

    def width(self, metrics: QFontMetrics) -> int:
        text, em = super().width(metrics), metrics.height()
        return 5 * em if text > 9 * em else max(text, 5 * em)

    def draw(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        metrics = painter.fontMetrics()
        em = metrics.height()
        bar = QRectF(box.x(), box.center().y() - 0.3 * em, 0, 0.6 * em)
        # The counts of many classes do not fit; the tooltip has them.
        if widest([max((other.text for other in self.cells), key=len)], metrics) <= box.width():
            bar.translate(0, 0.55 * em)
            painter.setPen(faded(painter.pen().color(), FAINT))
            above = QRectF(box.x(), bar.y() - em, box.width(), em)
            painter.drawText(above, Qt.AlignCenter, cell.text)
        for width, color in _segments(cell, box.width()):
            bar.setWidth(width)
            painter.fillRect(bar, color)
            bar.moveLeft(bar.right())

    def html(self, cell: Cell) -> str:
        look = "display:inline-block;height:8px"
        segments = (
            markup.tag("span", style=f"{look};width:{width:.1f}px;background:{color.name()}")
            for width, color in _segments(cell, 80)
        )
        return markup.joined(markup.tag("div", *segments, style="white-space:nowrap"), cell.text)

    def for_spreadsheet(self, cells: list[Cell]) -> list[list[str]]:
        return [
            [f"Count ({spell_name(name)})", *(row_count(cell.parts[index][1]) for cell in cells)]
            for index, (name, _, _) in enumerate(self.cells[0].parts)
        ]


def _wrapped(cell: Cell, font: QFont, width: float, ink: QColor) -> Paragraph:
    """Lines break between the cell's parts, and inside one only if it is too long for a line."""
    runs: Runs = []
    for part in cell.parts:
        # The AND is fainter, so that the conditions stand out.
        joint = "AND" if part.startswith("AND ") else ""
        rest = unbroken(part, font, width).removeprefix(joint)
        runs += [(joint, faded(ink, 0.6)), (f"{rest} ", ink)]
    return Paragraph(runs or [(cell.text, ink)], font, width)


def _segments(cell: Cell, length: float) -> list[tuple[float, QColor]]:
    total = sum(count for _, count, _ in cell.parts)
    return [(length * count / total, color) for _, count, color in cell.parts if count]
