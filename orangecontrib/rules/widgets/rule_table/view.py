"""A table of rules, whose rows are as high as their conditions need."""

import math

from AnyQt.QtCore import Signal
from AnyQt.QtGui import QKeyEvent, QKeySequence
from AnyQt.QtWidgets import QApplication, QTableView

from ..kit.table import PAD, SheetView, Sorting


class RuleView(SheetView):
    copy_requested = Signal()

    def __init__(self, sorting: Sorting | None = None) -> None:
        super().__init__(sorting)
        self.setVerticalScrollMode(QTableView.ScrollPerPixel)

    @property
    def least_width(self) -> int:
        """At which every column shows."""
        bar = self.verticalScrollBar().sizeHint().width()
        return sum(self.widths) + bar + 2 * self.frameWidth()

    def measure(self) -> None:
        metrics = self.fontMetrics()
        # Beside its title, a header needs room for the arrow that shows the sorting.
        arrow = metrics.height() // 3
        self.widths = [
            max(column.width(metrics), metrics.size(0, column.title).width() + arrow) + 2 * PAD
            for column in self.sheet.columns
        ]

    def fit(self) -> None:
        super().fit()
        font, margin = self.font(), self.fontMetrics().height() / 3
        columns = [(c, self.columnWidth(i) - 2 * PAD) for i, c in enumerate(self.sheet.columns)]
        for row, line in enumerate(self.lines):
            heights = (column.height(column[line], font, width) for column, width in columns)
            self.setRowHeight(row, math.ceil(max(heights) + margin))

    def selectAll(self) -> None:
        if self.lines:
            self.select(sorted(line for line in self.lines if line < self.sheet.n_selectable))
            self.selection_edited.emit()

    def copy(self) -> None:
        """The selected lines on show, or else all, separated by tabs.

        Each text begins with a word of ours, so a spreadsheet takes none for a formula.
        """
        lines = [line for line in self.lines if line in self.selected] or self.lines
        columns = [
            texts
            for column in self.sheet.columns
            for texts in column.for_spreadsheet([column[line] for line in lines])
        ]
        if columns:
            QApplication.clipboard().setText("".join("\t".join(r) + "\n" for r in zip(*columns)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.Copy):
            self.copy_requested.emit()
        else:
            super().keyPressEvent(event)
