"""What a sheet of rules is made of."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from ...analysis.drift import MARKS


class Look(Enum):
    NUMBER = auto()
    CONDITIONS = auto()
    CLASS = auto()
    #: A number with a bar, against the column's largest.
    WEIGHT = auto()
    #: A number with a bar, against 1.
    SHARE = auto()
    DISTRIBUTION = auto()
    #: Drawn by Rule Stability.
    STRIPS = auto()


@dataclass(frozen=True)
class Cell:
    text: str = ""
    #: What the cell sorts by. NaN sorts last.
    key: Any = float("nan")
    #: A fainter figure below the text.
    detail: str = ""
    #: The pieces of the text that are best kept on one line.
    parts: tuple[str, ...] = ()
    #: A key of `MARKS`.
    moved: int = 0
    #: Plain text.
    tooltip: str = ""

    @property
    def marked(self) -> str:
        return f"{MARKS[self.moved]} {self.text}" if self.moved else self.text


@dataclass(frozen=True)
class Column:
    #: Saved in workflows, as the column to sort by.
    name: str
    title: str
    tooltip: str
    #: A cell per rule, and maybe one for the last line.
    cells: list[Cell]
    look: Look = Look.NUMBER
    #: In a spreadsheet, the details and the moves get columns of their own.
    detail_title: str = ""
    moved_title: str = ""
    #: On the screen, a word before each detail.
    detail_name: str = ""

    @property
    def highest_first(self) -> bool:
        """How it sorts at first. Whoever sorts by a figure wants the highest."""
        return self.name != "order" and self.look not in (Look.CONDITIONS, Look.CLASS)

    def detail_of(self, cell: Cell) -> str:
        return f"{self.detail_name} {cell.detail}".lstrip() if cell.detail else ""

    def __getitem__(self, line: int) -> Cell:
        return self.cells[line] if line < len(self.cells) else Cell()
