"""The Rule Table's view: a `RuleSheet` sorted, filtered and selected."""

from html import escape
from typing import Any

from AnyQt.QtCore import (
    QAbstractTableModel,
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    Qt,
    Signal,
)
from AnyQt.QtGui import QFont, QKeyEvent, QKeySequence, QMouseEvent
from AnyQt.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from .cells import Look
from .delegate import RuleDelegate
from .sheet import RuleSheet

_CONDITIONS = 1
_ROOT = QModelIndex()


def tooltip_html(text: str) -> str:
    return f"<p style='white-space:pre-wrap'>{escape(text)}</p>"


class SheetModel(QAbstractTableModel):
    """Some of a sheet's lines, in any order."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sheet: RuleSheet | None = None
        self.lines: list[int] = []

    def set_lines(self, sheet: RuleSheet | None, lines: list[int]) -> None:
        self.beginResetModel()
        self.sheet, self.lines = sheet, lines
        self.endResetModel()

    def rowCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: QModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() or self.sheet is None else len(self.sheet.columns)

    def flags(self, index: QModelIndex) -> Qt.ItemFlags:
        if self.sheet and index.isValid() and self.lines[index.row()] < len(self.sheet.rules):
            return Qt.ItemIsEnabled | Qt.ItemIsSelectable
        return Qt.ItemIsEnabled

    def headerData(self, section: int, side: Qt.Orientation, role: int = Qt.DisplayRole) -> Any:
        if self.sheet is None or side != Qt.Horizontal:
            return None
        column = self.sheet.columns[section]
        if role == Qt.TextAlignmentRole:
            return Qt.AlignVCenter | (Qt.AlignHCenter if section != _CONDITIONS else Qt.AlignLeft)
        return {Qt.DisplayRole: column.title, Qt.ToolTipRole: f"<p>{column.tooltip}</p>"}.get(role)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if self.sheet is None or not index.isValid():
            return None
        cell = self.sheet.columns[index.column()][self.lines[index.row()]]
        if role == Qt.DisplayRole:
            return cell.marked
        if role == Qt.ToolTipRole and cell.tooltip:
            return tooltip_html(cell.tooltip)
        return None


class RuleView(QTableView):
    """Selects whole rules. A selected rule stays selected while a filter hides it."""

    selection_edited = Signal()
    column_clicked = Signal(int)
    copy_requested = Signal()

    def __init__(self, delegate: type[RuleDelegate] = RuleDelegate) -> None:
        super().__init__()
        self.selected: list[int] = []
        self._arranging = False
        self.setModel(SheetModel(self))
        self.setItemDelegate(delegate(self))
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setSelectionMode(QTableView.ExtendedSelection)
        self.setVerticalScrollMode(QTableView.ScrollPerPixel)
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setShowGrid(False)
        # A bar that came and went would change the wrapping that called for it.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.Fixed)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(10)
        header.sectionClicked.connect(self.column_clicked)
        # Measuring the columns is slow, and only the width left for the conditions ever changes.
        self._widths: list[int] = []

    @property
    def lines(self) -> list[int]:
        """The lines on show, from top to bottom."""
        return self.model().lines

    @property
    def chosen_lines(self) -> list[int]:
        """Those of them that are selected, or else all."""
        return [line for line in self.lines if line in self.selected] or self.lines

    @property
    def least_width(self) -> int:
        """At which every column shows."""
        return (
            sum(self._widths) + self.verticalScrollBar().sizeHint().width() + 2 * self.frameWidth()
        )

    def show_lines(self, sheet: RuleSheet | None, lines: list[int], selected: list[int]) -> None:
        is_new = sheet is not self.model().sheet
        self.model().set_lines(sheet, lines)
        self._select(selected)
        if is_new:
            self._measure()
        self._fit()

    def show_in(self, font: QFont) -> None:
        self.setFont(font)
        self.horizontalHeader().setFont(font)
        self._measure()
        self._fit()

    def show_sorting(self, column: int | None, descending: bool) -> None:
        header = self.horizontalHeader()
        header.setSortIndicatorShown(column is not None)
        if column is not None:
            header.setSortIndicator(column, Qt.DescendingOrder if descending else Qt.AscendingOrder)

    def selectAll(self) -> None:
        if sheet := self.model().sheet:
            self._select(sorted(line for line in self.lines if line < len(sheet.rules)))
            self.selection_edited.emit()

    def selectionChanged(self, added: QItemSelection, removed: QItemSelection) -> None:
        super().selectionChanged(added, removed)
        if not self._arranging:
            self._read_selection()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        # A click that changes nothing on show still lets go of the hidden rules.
        self._read_selection()

    def _select(self, lines: list[int]) -> None:
        selection, chosen, model = QItemSelection(), set(lines), self.model()
        for row, line in enumerate(self.lines):
            if line in chosen:
                selection.select(model.index(row, 0), model.index(row, model.columnCount() - 1))
        self.selected, self._arranging = lines, True
        self.selectionModel().select(selection, QItemSelectionModel.ClearAndSelect)
        self._arranging = False

    def _read_selection(self) -> None:
        chosen = {self.lines[index.row()] for index in self.selectionModel().selectedRows()}
        if QApplication.keyboardModifiers() & Qt.ControlModifier:
            chosen |= set(self.selected) - set(self.lines)
        if chosen != set(self.selected):
            self.selected = sorted(chosen)
            self.selection_edited.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.Copy):
            self.copy_requested.emit()
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        handled = super().viewportEvent(event)
        if event.type() == QEvent.Resize and event.size().width() != event.oldSize().width():
            self._fit()
        return handled

    def _measure(self) -> None:
        sheet, header = self.model().sheet, self.horizontalHeader()
        self._widths = [
            self.itemDelegate().column_width(column, header.fontMetrics())
            for column in (sheet.columns if sheet else ())
        ]

    def _fit(self) -> None:
        """Conditions and strips share the width that is left. A row is as high as it needs."""
        if not self._widths:
            return
        widths = list(self._widths)
        looks = [column.look for column in self.model().sheet.columns]
        elastic = [i for i, look in enumerate(looks) if look in (Look.CONDITIONS, Look.STRIPS)]
        spare = max(self.viewport().width() - sum(widths), 0)
        for index in elastic[1:]:
            widths[index] += spare // (len(elastic) + 1)
        widths[_CONDITIONS] += max(self.viewport().width() - sum(widths), 0)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width)
        heights = self.itemDelegate().row_heights(self.model().sheet, self.lines, widths)
        for row, height in enumerate(heights):
            self.setRowHeight(row, height)
