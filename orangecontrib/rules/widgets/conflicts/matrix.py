"""The matrix of how many rows each two rules share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from AnyQt.QtCore import QAbstractTableModel, QModelIndex, QRect, QRectF, Qt, Signal
from AnyQt.QtGui import QColor, QFont, QFontInfo, QKeyEvent, QPainter, QPalette, QPen, QResizeEvent
from AnyQt.QtWidgets import (
    QAbstractButton,
    QFrame,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from ...analysis.conflicts import RuleConflicts
from ...model.display import row_count
from ...model.markup import BOLD, Styled, table
from ..kit.colors import ALERT_COLOR, class_colors, ink_on, mix
from ..kit.drawing import text_width
from ..kit.table import ROOT, tooltip_html

AGREE_COLOR = QColor("#8c939c")
_SMALLEST_FONT = 9
_MOVES = Qt.Key_Left, Qt.Key_Right, Qt.Key_Up, Qt.Key_Down


def cell_color(conflicts: RuleConflicts, first: int, second: int, paper: QColor) -> QColor:
    """The stronger, the more of the smaller rule lies inside the other."""
    overlap, rules = conflicts.overlap, conflicts.rules
    if first == second:
        return class_colors(conflicts.class_var)[rules[first].target]
    if not overlap[first, second]:
        return paper
    inside = overlap[first, second] / min(overlap[first, first], overlap[second, second])
    agree = rules[first].target == rules[second].target
    return mix(paper, AGREE_COLOR if agree else ALERT_COLOR, 0.2 + 0.8 * inside)


def matrix_html(conflicts: RuleConflicts, n_rules: int) -> str:
    """Of the first so many rules."""

    def cell(first: int, second: int) -> Styled:
        color = cell_color(conflicts, first, second, QColor(Qt.white))
        style = f"background:{color.name()};color:{ink_on(color).name()};text-align:center"
        return Styled(row_count(conflicts.overlap[first, second]), f"{style};padding:2px 3px")

    indices = range(min(n_rules, len(conflicts.rules)))
    rows = ([Styled(str(i + 1), BOLD), *(cell(i, j) for j in indices)] for i in indices)
    return table(["", *(str(index + 1) for index in indices)], rows)


class _MatrixModel(QAbstractTableModel):
    conflicts: RuleConflicts | None = None

    def rowCount(self, parent: QModelIndex = ROOT) -> int:
        return 0 if parent.isValid() or self.conflicts is None else len(self.conflicts.rules)

    columnCount = rowCount

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        if self.conflicts is None or role not in (Qt.DisplayRole, Qt.ToolTipRole):
            return None
        count = row_count(self.conflicts.overlap[index.row(), index.column()])
        if role == Qt.DisplayRole:
            return count
        rules = {n + 1: self.conflicts.rules[n] for n in sorted((index.row(), index.column()))}
        agree = len({rule.target for rule in rules.values()}) == 1
        kind = "covered" if len(rules) == 1 else "in agreement" if agree else "in conflict"
        texts = (f"{number}: {rule}" for number, rule in rules.items())
        return tooltip_html("\n".join([f"{count} row{'s' * (count != '1')} {kind}", *texts]))


class MatrixView(QTableView):
    """Its cells shrink to fit, down to a size that can still be clicked."""

    cell_chosen = Signal(int, int)

    def __init__(self) -> None:
        super().__init__()
        self.marked: Sequence[int] = ()
        #: For the counts; None where the cells are too small for them.
        self.count_font: QFont | None = None
        self.number_font = self.font()
        self.setModel(_MatrixModel(self))
        self.setItemDelegate(_CellDelegate(self))
        self.setHorizontalHeader(_Numbers(Qt.Horizontal, self))
        self.setVerticalHeader(_Numbers(Qt.Vertical, self))
        self.setSelectionMode(QTableView.NoSelection)
        self.setFrameShape(QFrame.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.findChild(QAbstractButton).setMaximumSize(0, 0)  # the corner has no use
        self.pressed.connect(self._choose)

    @property
    def conflicts(self) -> RuleConflicts | None:
        return self.model().conflicts

    def show_conflicts(self, conflicts: RuleConflicts | None) -> None:
        self.model().beginResetModel()
        self.model().conflicts, self.marked = conflicts, ()
        self.model().endResetModel()
        self._fit()

    def show_in(self, font: QFont) -> None:
        self.setFont(font)
        self._fit()

    def mark(self, rules: Sequence[int]) -> None:
        """Frame the cell of one rule, or the cells where several cross."""
        self.marked = rules
        for part in self.viewport(), self.horizontalHeader(), self.verticalHeader():
            part.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        super().keyPressEvent(event)
        if event.key() in _MOVES and self.currentIndex().isValid():
            self._choose(self.currentIndex())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _choose(self, index: QModelIndex) -> None:
        self.cell_chosen.emit(index.row(), index.column())

    def _fit(self) -> None:
        if self.conflicts is None or not (n_rules := len(self.conflicts.rules)):
            return
        size = QFontInfo(self.font()).pixelSize()
        number, margin = "0" * len(str(n_rules)), 2 * size
        smallest = self._font(_SMALLEST_FONT)
        room = (np.array([self.width(), self.height()]) - margin) // n_rules
        height = int(np.clip(room.min(), _SMALLEST_FONT + 2, 9 * size))
        # Small cells may be wider than high, which leaves room for their numbers.
        width = min(int(room[0]), max(height, min(2 * height, 4 * size)))
        width = max(width, round(text_width(number, smallest)) + 2)
        largest = min(round(1.15 * size), height - 1)
        self.number_font = self._fitting(number, width - 3, largest) or smallest
        widest = max(map(row_count, self.conflicts.overlap.diagonal()), key=len)
        self.count_font = self._fitting(widest, width - 4, min(height // 3 + 5, 2 * size))
        self.horizontalHeader().setFixedHeight(margin)
        self.verticalHeader().setFixedWidth(margin)
        self.horizontalHeader().setDefaultSectionSize(width)
        self.verticalHeader().setDefaultSectionSize(height)

    def _font(self, size: int) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(size)
        return font

    def _fitting(self, text: str, width: int, largest: int) -> QFont | None:
        fonts = map(self._font, range(largest, _SMALLEST_FONT - 1, -1))
        return next((font for font in fonts if text_width(text, font) <= width), None)


class _Numbers(QHeaderView):
    """The rules' numbers, each with a strip of its class's colour."""

    def __init__(self, side: Qt.Orientation, view: MatrixView) -> None:
        super().__init__(side, view)
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.Fixed)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        view, box = self.parent(), QRectF(rect)
        if self.orientation() == Qt.Horizontal:
            strip = QRectF(box.x(), box.bottom() - 6, box.width() - 1, 4)
            box.setBottom(strip.top())
        else:
            strip = QRectF(box.right() - 6, box.y(), 4, box.height() - 1)
            box.setRight(strip.left())
        conflicts = view.conflicts
        painter.fillRect(strip, class_colors(conflicts.class_var)[conflicts.rules[section].target])
        font = QFont(view.number_font)
        font.setBold(section in view.marked)
        painter.setFont(font)
        painter.setPen(self.palette().color(QPalette.Text))
        painter.drawText(box, Qt.AlignCenter | Qt.TextDontClip, str(section + 1))


class _CellDelegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        view, first, second = self.parent(), index.row(), index.column()
        paper, ink = (option.palette.color(role) for role in (QPalette.Base, QPalette.Text))
        box = QRectF(option.rect).adjusted(0, 0, -1, -1)
        empty = mix(paper, ink, 0.04)
        color = cell_color(view.conflicts, first, second, empty)
        painter.save()
        painter.fillRect(box, color)
        if view.count_font is not None:
            painter.setFont(view.count_font)
            painter.setPen(mix(paper, ink, 0.4) if color == empty else ink_on(color))
            painter.drawText(box, Qt.AlignCenter, index.data())
        if {first, second} <= set(view.marked) and (first != second or len(view.marked) == 1):
            width = 2 if box.width() < 30 else 4
            painter.setPen(QPen(ink, width, join=Qt.MiterJoin))
            painter.drawRect(box.adjusted(width / 2, width / 2, -width / 2, -width / 2))
        painter.restore()
