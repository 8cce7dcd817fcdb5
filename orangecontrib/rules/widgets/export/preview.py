"""An export as text, or a workbook's rules as a table."""

from collections.abc import Sequence

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QFontDatabase
from AnyQt.QtWidgets import QPlainTextEdit, QStackedWidget, QTableWidget, QTableWidgetItem

from ...model.display import fixed, row_count
from ...model.export.sheets import Cell

_MOST_SHOWN = 200_000


class Preview(QStackedWidget):
    """`text` is the whole export, or the table as a spreadsheet would paste it."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.page = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.NoWrap)
        self.page.setFont(QFontDatabase.systemFont(QFontDatabase.FixedFont))
        self.grid = QTableWidget(editTriggers=QTableWidget.NoEditTriggers)
        self.grid.verticalHeader().hide()
        self.grid.setHorizontalScrollMode(QTableWidget.ScrollPerPixel)
        self.addWidget(self.page)
        self.addWidget(self.grid)

    def show_text(self, text: str) -> None:
        self.text = text
        rest = "\n… Copy or save it to get the rest." * (len(text) > _MOST_SHOWN)
        self.page.setPlainText(text[:_MOST_SHOWN] + rest)
        self.setCurrentWidget(self.page)

    def show_table(self, rows: Sequence[Sequence[Cell]]) -> None:
        self.text = "".join("\t".join(map(_pasted, row)) + "\n" for row in rows)
        head, *body = rows
        self.grid.setColumnCount(len(head))
        self.grid.setRowCount(len(body))
        self.grid.setHorizontalHeaderLabels(head)
        for i, row in enumerate(body):
            for j, cell in enumerate(row):
                item = QTableWidgetItem(cell if isinstance(cell, str) else "")
                if isinstance(cell, int | float):
                    whole = isinstance(cell, int) or head[j] == "coverage"
                    item.setText(row_count(cell) if whole else _figure(cell))
                    item.setTextAlignment(Qt.AlignRight | Qt.AlignVCenter)
                self.grid.setItem(i, j, item)
        self.grid.resizeColumnsToContents()
        others = self.grid.horizontalHeader().length() - self.grid.columnWidth(0)
        self.grid.setColumnWidth(0, max(self.width() - others - 30, 250))
        self.grid.resizeRowsToContents()
        self.setCurrentWidget(self.grid)


def _figure(value: float) -> str:
    """Three decimals, unless a target in a large unit would have none but zeros."""
    return f"{value:.3g}" if 0 < abs(value) < 0.01 else fixed(value, 3)


def _pasted(cell: Cell) -> str:
    """A spreadsheet would take a name such as =A1 for a formula."""
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    text = " ".join(cell.split())
    return text if text[:1].isalnum() else f"'{text}"
