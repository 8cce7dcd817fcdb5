"""A read-only table: some lines of a `Sheet`, sorted and selected."""

from collections.abc import Sequence
from typing import Any, Protocol

from AnyQt.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    Qt,
    Signal,
)
from AnyQt.QtGui import QFont, QMouseEvent, QPainter, QPalette
from AnyQt.QtWidgets import (
    QApplication,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from ...model.markup import paragraphs
from .colors import ALERT_COLOR, faded
from .sheet import Sheet

#: In pixels, on either side of a cell.
PAD = 6
ROOT = QModelIndex()


class Sorting(Protocol):
    """A widget whose settings hold a table's order."""

    sort_column: Any
    sort_descending: bool


def tooltip_html(text: str) -> str | None:
    """Plain text, with its line breaks."""
    return paragraphs(text, style="white-space:pre-wrap") or None


class SheetModel(QAbstractTableModel):
    sheet = Sheet()
    lines: Sequence[int] = ()

    def rowCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.sheet.columns)

    def flags(self, index: QModelIndex) -> Qt.ItemFlags:
        if not index.isValid():
            return Qt.NoItemFlags
        if (line := self.lines[index.row()]) < self.sheet.n_selectable:
            return Qt.ItemIsEnabled | Qt.ItemIsSelectable
        is_blank = not any(column[line].text for column in self.sheet.columns)
        return Qt.NoItemFlags if is_blank else Qt.ItemIsEnabled

    def headerData(self, section: int, side: Qt.Orientation, role: int = Qt.DisplayRole) -> Any:
        if side != Qt.Horizontal or section >= len(self.sheet.columns):
            return None
        column = self.sheet.columns[section]
        if role == Qt.ToolTipRole:
            return tooltip_html(column.tooltip)
        return {Qt.DisplayRole: column.title, Qt.TextAlignmentRole: column.title_side}.get(role)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if role not in (Qt.DisplayRole, Qt.ToolTipRole) or not index.isValid():
            return None
        column = self.sheet.columns[index.column()]
        cell = column[self.lines[index.row()]]
        return column.text(cell) if role == Qt.DisplayRole else tooltip_html(cell.tooltip)


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        sheet, line = index.model().sheet, index.model().lines[index.row()]
        column, rect, palette = sheet.columns[index.column()], option.rect, option.palette
        cell, ink = column[line], palette.color(QPalette.Text)
        painter.save()
        painter.fillRect(rect, palette.base())
        if option.state & QStyle.State_Selected:
            # A tint, because the class colours would be lost on a solid highlight.
            painter.fillRect(rect, faded(palette.color(QPalette.Active, QPalette.Highlight), 0.3))
        elif cell.is_wrong:
            painter.fillRect(rect.adjusted(1, 0, -1, 0), faded(ALERT_COLOR, 0.25))
        elif line == sheet.footer:
            painter.fillRect(rect, faded(ink, 0.06))
        painter.setPen(faded(ink, 0.12))
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())
        painter.setRenderHint(QPainter.Antialiasing)
        if cell.moved:
            painter.fillRect(rect.adjusted(1, 1, -1, -2), faded(ALERT_COLOR, 0.35))
        if cell.text or cell.detail:
            painter.setPen(ink)
            painter.setFont(option.font)
            column.draw(painter, QRectF(rect).adjusted(PAD, 0, -PAD, -1), cell)
        painter.restore()


class SheetView(QTableView):
    """Selects whole lines. A selected line stays selected while a filter hides it.

    Its headers sort it only if it is given a `sorting`.
    """

    selection_edited = Signal()
    column_clicked = Signal(int)

    def __init__(self, sorting: Sorting | None = None) -> None:
        super().__init__()
        self.sheet, self._sorting = Sheet(), sorting
        #: The lines on show, from top to bottom, and the selected ones.
        self.lines: list[int] = []
        self.selected: list[int] = []
        #: Each column's least width. The rest is shared by their `stretch`.
        self.widths: list[int] = []
        self._is_selecting = False
        self.setModel(SheetModel(self))
        self.setItemDelegate(_Delegate(self))
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setShowGrid(False)
        # A bar that came and went would change the columns' widths, and so the rows' heights.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.Fixed)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(10)
        header.setSectionsClickable(sorting is not None)
        header.sectionClicked.connect(self.column_clicked)
        self.column_clicked.connect(self._sort_by)

    @property
    def sorted_column(self) -> int | None:
        return None if self._sorting is None else self.sheet.index_of(self._sorting.sort_column)

    def show_lines(self, sheet: Sheet | None, lines: list[int], selected: list[int]) -> None:
        is_new, self.sheet = sheet is not self.sheet, sheet or Sheet()
        header, column, model = self.horizontalHeader(), self.sorted_column, self.model()
        header.setSortIndicatorShown(column is not None)
        if self._sorting is not None and column is not None:
            descending, footer = self._sorting.sort_descending, self.sheet.footer
            body = sorted(line for line in lines if line != footer)
            lines = self.sheet.columns[column].ordered(body, descending) + lines[len(body) :]
            header.setSortIndicator(column, Qt.DescendingOrder if descending else Qt.AscendingOrder)
        model.beginResetModel()
        model.sheet, model.lines, self.lines = self.sheet, lines, lines
        model.endResetModel()
        self.select(selected)
        if is_new:
            self.measure()
        self.fit()

    def show_in(self, font: QFont) -> None:
        self.setFont(font)
        self.horizontalHeader().setFont(font)
        self.measure()
        self.fit()

    def select(self, lines: list[int]) -> None:
        """Unlike the user's selecting, it sends no signal."""
        selection, chosen, model = QItemSelection(), set(lines), self.model()
        for row, line in enumerate(self.lines):
            if line in chosen:
                selection.select(model.index(row, 0), model.index(row, model.columnCount() - 1))
        self.selected, self._is_selecting = lines, True
        self.selectionModel().select(selection, QItemSelectionModel.ClearAndSelect)
        self._is_selecting = False

    def measure(self) -> None:
        """Called for a new sheet or font. Rows have one line of text, unless a subclass wraps."""
        self.verticalHeader().setDefaultSectionSize(round(1.6 * self.fontMetrics().height()))

    def fit(self) -> None:
        stretches = [column.stretch for column in self.sheet.columns]
        spare = max(self.viewport().width() - sum(self.widths), 0)
        unit, rest = divmod(spare, sum(stretches) or 1)
        for column, (width, stretch) in enumerate(zip(self.widths, stretches)):
            self.setColumnWidth(column, width + unit * stretch + rest * (stretch > 1))

    def viewportEvent(self, event: QEvent) -> bool:
        handled = super().viewportEvent(event)
        if event.type() == QEvent.Resize and event.size().width() != event.oldSize().width():
            self.fit()
        return handled

    def selectionChanged(self, added: QItemSelection, removed: QItemSelection) -> None:
        super().selectionChanged(added, removed)
        if not self._is_selecting:
            self._read_selection()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        # A click that changes nothing on show still lets go of the hidden lines.
        self._read_selection()

    def _read_selection(self) -> None:
        chosen = {self.lines[index.row()] for index in self.selectionModel().selectedRows()}
        if QApplication.keyboardModifiers() & Qt.ControlModifier:
            chosen |= set(self.selected) - set(self.lines)
        if chosen != set(self.selected):
            self.selected = sorted(chosen)
            self.selection_edited.emit()

    def _sort_by(self, index: int) -> None:
        sorting, column = self._sorting, self.sheet.columns[index]
        assert sorting is not None
        again = column.name == sorting.sort_column
        sorting.sort_descending = not sorting.sort_descending if again else column.highest_first
        sorting.sort_column = column.name
        self.show_lines(self.sheet, self.lines, self.selected)
