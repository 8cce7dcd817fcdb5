"""The table of the columns: a row for each, with what the user knows of it."""

from html import escape
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from AnyQt.QtGui import QColor, QFont, QKeyEvent
from AnyQt.QtWidgets import (
    QComboBox,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from ...model.reading.names import loose
from .entries import CUTS, DIRECTIONS, LISTS, MONOTONE, ORDERED, UNKNOWN, Entries

NAME, VALUES = "name", "values"
#: Each of the table's columns, with its title and its tooltip.
HEADINGS = {
    NAME: ("Column", "The data's features, and any other column that has an entry."),
    VALUES: ("Values", "From low to high. Edit Domain reorders a categorical column's values."),
    MONOTONE: (
        "Direction",
        "What the prediction may do as the column goes from low to high, all else being equal.",
    ),
    CUTS: (
        "Cuts",
        "The only places at which rules may cut the column, such as <tt>30; 45; 60</tt> or "
        "<tt>2024-01-31</tt>. A rule then reads ≤ 30 or &gt; 30.",
    ),
    ORDERED: ("Ordered", "The values are in order, so a rule takes only a run of neighbours."),
    UNKNOWN: (
        "Unknown",
        "Values that only mean that the value is not known, such as <tt>-9; -8</tt> or "
        "<tt>refused</tt>. They count as empty cells, also in new data and in every export.",
    ),
}
KINDS = tuple(HEADINGS)
_ARROWS = {0: "", 1: "↗ ", -1: "↘ "}
_FAULT, _UNSET = QColor(210, 40, 40), QColor(135, 135, 135)


def _direction(sign: int) -> str:
    return _ARROWS[sign] + DIRECTIONS[sign]


class ColumnsModel(QAbstractTableModel):
    """Reads only the rows on show, so thousands of columns cost nothing."""

    edited = Signal()

    def __init__(self, entries: Entries, parent: QWidget) -> None:
        super().__init__(parent)
        self._entries = entries
        self.names: list[str] = []

    def list_columns(self, containing: str, entered_only: bool) -> None:
        """Entries for columns that the data lacks come first, where they cannot be missed."""
        entered, wanted = self._entries.columns, loose(containing)
        features = dict.fromkeys(variable.name for variable in self._entries.features)
        names = [*(name for name in entered if name not in features), *features]
        self.beginResetModel()
        self.names = [n for n in names if (n in entered or not entered_only) and wanted in loose(n)]
        self.endResetModel()

    def clear(self, rows: list[int]) -> None:
        if names := self._entries.columns.keys() & {self.names[row] for row in rows}:
            for name in names:
                del self._entries.columns[name]
            self._changed(min(rows), max(rows))

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.names)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 0 if parent and parent.isValid() else len(KINDS)

    def headerData(self, section: int, orientation: Any, role: Any = Qt.DisplayRole) -> str | None:
        if orientation != Qt.Horizontal:
            return None
        kind = KINDS[section]
        title, tip = HEADINGS[kind]
        scripts = "" if kind in (NAME, VALUES) else f"<p>In scripts: <tt>{kind}</tt></p>"
        return {Qt.DisplayRole: title, Qt.ToolTipRole: f"<p>{tip}</p>{scripts}"}.get(role)

    def flags(self, index: QModelIndex) -> Any:
        flags, kind = Qt.ItemIsEnabled | Qt.ItemIsSelectable, KINDS[index.column()]
        if not index.isValid() or not self._takes(self.names[index.row()], kind):
            return flags
        return flags | (Qt.ItemIsUserCheckable if kind == ORDERED else Qt.ItemIsEditable)

    def data(self, index: QModelIndex, role: Any = Qt.DisplayRole) -> Any:
        name, kind = self.names[index.row()], KINDS[index.column()]
        entry = self._entries.get(name, kind)
        if role == Qt.DisplayRole:
            return self._text(name, kind)
        if role == Qt.EditRole:
            return entry
        if role == Qt.CheckStateRole and kind == ORDERED and self._takes(name, kind):
            return Qt.Checked if entry else Qt.Unchecked
        if role == Qt.ToolTipRole and (tip := self._fault(name, kind) or self._text(name, kind)):
            return f"<p>{escape(tip)}</p>"
        if role == Qt.ForegroundRole:
            if self._fault(name, kind):
                return _FAULT
            return _UNSET if kind in (MONOTONE, *LISTS) and not entry else None
        if role == Qt.FontRole and kind == NAME and name in self._entries.columns:
            font = QFont()
            font.setBold(True)
            return font
        return None

    def setData(self, index: QModelIndex, value: Any, role: Any = Qt.EditRole) -> bool:
        name, kind = self.names[index.row()], KINDS[index.column()]
        before = self._entries.get(name, kind)
        if role == Qt.CheckStateRole:
            value = Qt.CheckState(value) == Qt.Checked
        self._entries.set(name, kind, value)
        if self._entries.get(name, kind) != before:
            self._changed(index.row(), index.row())
        return True

    def _changed(self, first: int, last: int) -> None:
        self.dataChanged.emit(self.index(first, 0), self.index(last, len(KINDS) - 1))
        self.edited.emit()

    def _takes(self, name: str, kind: str) -> bool:
        """An entry that no longer suits its column stays in reach, to be removed."""
        if self._entries.get(name, kind):
            return True
        if kind == MONOTONE:
            return bool(self._entries.classes)
        variable = self._entries.feature(name)
        return variable is not None and kind in (ORDERED if variable.is_discrete else CUTS, UNKNOWN)

    def _text(self, name: str, kind: str) -> str:
        entry, variable = self._entries.get(name, kind), self._entries.feature(name)
        if kind == NAME:
            return name
        if kind == VALUES:
            if variable is None:
                return "" if self._entries.data is None else "not a feature"
            if variable.name != name:
                return f"taken for {variable.name}"
            return self._entries.summary(variable)
        if kind == ORDERED or not self._takes(name, kind):
            return ""
        if kind == MONOTONE:
            return _direction(entry or 0)
        return entry or ("any" if kind == CUTS else "none")

    def _fault(self, name: str, kind: str) -> str | None:
        entries = self._entries
        if name in entries.columns and entries.data is not None and entries.feature(name) is None:
            return f"The data has no feature '{name}'. Bring it back, or clear this row."
        if kind in LISTS and entries.get(name, kind):
            try:
                entries.listed(name, kind)
            except ValueError as error:
                return str(error)
        return None


class _Editors(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: Any, index: QModelIndex) -> QWidget:
        if (kind := KINDS[index.column()]) in LISTS:
            example = "30; 45; 60" if kind == CUTS else "-9; -8"
            return QLineEdit(parent, placeholderText=f"such as {example}")
        combo = QComboBox(parent)
        for sign in DIRECTIONS:
            combo.addItem(_direction(sign), sign)
        combo.activated.connect(self._chosen)
        return combo

    def setEditorData(self, editor: QWidget, index: QModelIndex) -> None:
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findData(index.data(Qt.EditRole) or 0))
        else:
            editor.setText(index.data(Qt.EditRole) or "")

    def setModelData(self, editor: QWidget, model: ColumnsModel, index: QModelIndex) -> None:
        is_combo = isinstance(editor, QComboBox)
        model.setData(index, editor.currentData() if is_combo else editor.text())

    def _chosen(self) -> None:
        combo = self.sender()
        self.commitData.emit(combo)
        self.closeEditor.emit(combo)  # or scrolling the table would turn it


class ColumnsView(QTableView):
    """One click edits a cell, and Delete clears the selected rows."""

    def __init__(self, model: ColumnsModel) -> None:
        super().__init__(
            selectionBehavior=QTableView.SelectRows,
            editTriggers=QTableView.EditKeyPressed | QTableView.AnyKeyPressed,
            tabKeyNavigation=False,
            wordWrap=False,
        )
        self.setModel(model)
        self.setItemDelegate(_Editors(self))
        self.clicked.connect(self._edit)
        metrics, header = self.fontMetrics(), self.horizontalHeader()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + 10)
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        header.setSectionResizeMode(QHeaderView.Stretch)
        for kind, widest in (MONOTONE, f"{_direction(1)} ▾▾"), (ORDERED, HEADINGS[ORDERED][0]):
            header.setSectionResizeMode(KINDS.index(kind), QHeaderView.Fixed)
            header.resizeSection(KINDS.index(kind), metrics.horizontalAdvance(widest) + 20)
        self.setMinimumWidth(70 * metrics.averageCharWidth())

    def finish_editing(self) -> None:
        """Take what is half typed. Listing the columns anew would discard it."""
        self.selectionModel().clearCurrentIndex()

    def clear_selected(self) -> None:
        rows = [index.row() for index in self.selectionModel().selectedRows()]
        self.finish_editing()
        self.model().clear(rows)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key_Delete, Qt.Key_Backspace):
            self.clear_selected()
        else:
            super().keyPressEvent(event)

    def _edit(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemIsEditable and self.indexWidget(index) is None:
            self.edit(index)
            if isinstance(editor := self.indexWidget(index), QComboBox):
                editor.showPopup()
