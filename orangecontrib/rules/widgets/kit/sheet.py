"""What a table shows: columns of cells. A column measures, draws and sorts its own."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetrics, QPainter

from ...analysis.drift import MARKS, MOVES
from ...model import markup
from .colors import faded

ON_LEFT, ON_RIGHT = Qt.AlignLeft | Qt.AlignVCenter, Qt.AlignRight | Qt.AlignVCenter
#: The opacity of a cell's detail.
FAINT = 0.72
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


@dataclass(frozen=True)
class Cell:
    """All its texts are plain."""

    text: str = ""
    #: What the cell sorts by. NaN sorts last.
    key: Any = math.nan
    #: A second, fainter figure.
    detail: str = ""
    tooltip: str = ""
    #: That of the cell's class.
    color: QColor | None = None
    #: What its kind of column draws, such as a rule's conditions.
    parts: Sequence[Any] = ()
    #: What a spreadsheet gets, if that is not the text.
    copied: str = ""
    #: A key of `MARKS`.
    moved: int = 0
    is_wrong: bool = False
    is_best: bool = False

    @property
    def marked(self) -> str:
        return f"{MARKS[self.moved]} {self.text}" if self.moved else self.text


@dataclass(frozen=True)
class Column:
    """Numbers, each with its detail below it. A subclass draws something else."""

    #: Saved in workflows, as the column to sort by.
    name: str
    title: str
    tooltip: str
    #: By line. Later lines are blank.
    cells: Sequence[Cell] = ()
    #: In a spreadsheet, the details and the moves get columns of their own.
    detail_title: str = ""
    moved_title: str = ""
    #: On the screen, a word before each detail.
    detail_name: str = ""
    #: How it sorts at first. Whoever sorts by a figure wants the highest.
    highest_first: bool = True
    #: Its part of the table's spare width.
    #: One column may have more than 1, and gets the odd pixels.
    stretch: int = 0
    is_number: bool = True

    title_side: ClassVar[Qt.AlignmentFlag] = Qt.AlignCenter

    def __getitem__(self, line: int) -> Cell:
        return self.cells[line] if line < len(self.cells) else Cell()

    def ordered(self, lines: list[int], descending: bool) -> list[int]:
        """Lines without a value come last either way, and ties keep their order."""
        keys = {line: self[line].key for line in lines}
        blank = {line for line in lines if isinstance(key := keys[line], float) and math.isnan(key)}
        known = [line for line in lines if line not in blank]
        return sorted(known, key=keys.__getitem__, reverse=descending) + sorted(blank)

    def width(self, metrics: QFontMetrics) -> int:
        """The least that its cells need."""
        texts = [text for cell in self.cells for text in (cell.marked, self._detail(cell))]
        return widest(texts, metrics)

    def height(self, cell: Cell, font: QFont, width: int) -> float:
        return QFontMetrics(font).height() * (2 if self.detail_title else 1)

    def draw(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        """The painter comes with the table's font, and a pen in its text's colour."""
        shift = painter.fontMetrics().height() / 2 if cell.detail else 0
        painter.drawText(box.translated(0, -shift), ON_RIGHT, cell.marked)
        painter.setPen(faded(painter.pen().color(), FAINT))
        painter.drawText(box.translated(0, shift), ON_RIGHT, self._detail(cell))

    def text(self, cell: Cell) -> str:
        """For screen readers."""
        return cell.marked

    def html(self, cell: Cell) -> str:
        detail = markup.tag("b", cell.detail) if cell.is_best else cell.detail
        texts = (cell.marked, " (", detail, ")") if cell.text and detail else (cell.marked, detail)
        return markup.joined(*texts, " ✗" * cell.is_wrong)

    def for_spreadsheet(self, cells: list[Cell]) -> list[list[str]]:
        """One column or several, each with its title first."""
        columns = [[self.title.replace("\n", " "), *(cell.copied or cell.text for cell in cells)]]
        if self.detail_title:
            columns.append([self.detail_title, *(cell.detail for cell in cells)])
        if self.moved_title:
            columns.append([self.moved_title, *(MOVES[c.moved] if c.moved else "" for c in cells)])
        if self.is_number:  # many spreadsheets would take a comma for the decimal point
            return [[_THOUSANDS.sub("", text) for text in column] for column in columns]
        return columns

    @property
    def full_title(self) -> str:
        """With that of the details, for a report."""
        detail = self.detail_title.removeprefix(self.title.replace("\n", " ")).strip()
        return f"{self.title} ({detail})" if detail else self.title

    def _detail(self, cell: Cell) -> str:
        return f"{self.detail_name} {cell.detail}".lstrip() if cell.detail else ""


@dataclass
class Sheet:
    columns: Sequence[Column] = ()
    #: The lines before this one can be selected.
    n_selectable: int = 0
    #: A line that is tinted, and stays last when the others are sorted.
    footer: int | None = None

    def index_of(self, name: str | None) -> int | None:
        return next((i for i, column in enumerate(self.columns) if column.name == name), None)

    def as_html(self, lines: Sequence[int], selected: Sequence[int] = ()) -> str:
        return markup.table(
            [column.full_title for column in self.columns],
            ([column.html(column[line]) for column in self.columns] for line in lines),
            [markup.RIGHT if column.is_number else markup.LEFT for column in self.columns],
            [row for row, line in enumerate(lines) if line in selected],
        )


def widest(texts: Sequence[str], metrics: QFontMetrics) -> int:
    return max(map(metrics.horizontalAdvance, texts), default=0)


def draw_dot(painter: QPainter, box: QRectF, color: QColor) -> None:
    """A class's colour, at the left of the box."""
    radius = 0.33 * painter.fontMetrics().height()
    painter.setPen(Qt.NoPen)
    painter.setBrush(color)
    painter.drawEllipse(QPointF(box.x() + radius, box.center().y()), radius, radius)
