"""The widget's four views, laid out and kept on one selection."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QItemSelectionModel, Qt, Signal
from AnyQt.QtGui import QFont
from AnyQt.QtWidgets import QLabel, QSplitter, QTableView, QVBoxLayout, QWidget

from ...analysis.conflicts import RuleConflicts
from ..common.text import wrapping_label
from ..kit.colors import ALERT_COLOR
from ..kit.sheet import widest
from ..kit.table import PAD, SheetView, Sorting
from ..rule_table.sheet import RuleSheet
from ..rule_table.view import RuleView
from .looks import DETAIL_WIDTH, DOT_WIDTH
from .matrix import AGREE_COLOR, MatrixView
from .tables import LINES, Summary, rows_sheet, rule_list, rules_title

MATRIX_KEY = (
    f'<span style="color:{ALERT_COLOR.name()}">■</span>&nbsp;different&nbsp;classes &nbsp;'
    f'<span style="color:{AGREE_COLOR.name()}">■</span>&nbsp;the&nbsp;same&nbsp;class'
)
SUMMARY_KEY = "Accuracy, then log loss. The lowest log loss is in bold."
#: With more rules than this, their list needs the window's whole height.
_FEW_RULES = 10


class Board(QSplitter):
    """The selection is one of `LINES`, or else the rows that all of `rules` cover."""

    selection_edited = Signal()

    def __init__(self, sorting: Sorting) -> None:
        super().__init__(Qt.Horizontal, childrenCollapsible=False)
        self.conflicts: RuleConflicts | None = None
        self.sheet: RuleSheet | None = None
        self.group: str | None = None
        self.rules: list[int] = []
        self._wanted = 0

        self.rule_view = RuleView()
        self.rule_view.selection_edited.connect(lambda: self._edit(None, self.rule_view.selected))
        self.matrix = MatrixView()
        self.matrix.cell_chosen.connect(lambda *pair: self._edit(None, sorted(set(pair))))
        self.summary, self.row_view = SheetView(), SheetView(sorting)
        self.summary.setSelectionMode(QTableView.SingleSelection)
        self.summary.selection_edited.connect(self._line_chosen)
        self.summary.setMinimumWidth(560)
        self.row_view.setSelectionMode(QTableView.NoSelection)

        self.summary_label, self.rows_label = _caption(""), _caption("")
        #: The list cannot always show both rules of a cell at once.
        self.pair_label = _caption("", Qt.PlainText)
        self._left, self._right = (QSplitter(Qt.Vertical, childrenCollapsible=False) for _ in "lr")
        self._left.addWidget(_column(_caption("<b>Rules</b>"), self.rule_view))
        self._left.setMinimumWidth(200)
        caption = _caption(f"<b>Rows that two rules share</b> &nbsp; {MATRIX_KEY}")
        self._matrix_part = _column(caption, self.matrix)
        self._right.addWidget(_column(self.rows_label, self.pair_label, self.row_view))
        self.addWidget(self._left)
        self.addWidget(_column(self.summary_label, self.summary, self._right))
        self.show_conflicts(None)
        self._place_matrix(0)

    def show_in(self, font: QFont) -> None:
        for label in self.findChildren(QLabel):
            label.setFont(font)
        for view in self.rule_view, self.matrix, self.summary, self.row_view:
            view.show_in(font)
        summary = self.summary
        lines = (len(LINES) + 1) * summary.verticalHeader().defaultSectionSize()
        header = summary.horizontalHeader().sizeHint().height()
        summary.setFixedHeight(lines + header + 2 * summary.frameWidth())
        self._divide(*self._fit_columns())

    def show_conflicts(self, conflicts: RuleConflicts | None) -> None:
        self.conflicts = conflicts
        self.sheet = None if conflicts is None else rule_list(conflicts)
        self.rule_view.show_lines(self.sheet, self.sheet.matching() if self.sheet else [], [])
        if conflicts is not None:
            self._place_matrix(len(conflicts.rules))
        self.matrix.show_conflicts(conflicts)
        lines = list(range(len(LINES) + 1 if conflicts else 0))
        self._scores = Summary(conflicts)
        self.summary.show_lines(self._scores, lines, [])
        self.row_view.show_lines(rows_sheet(conflicts), [], [])
        self.summary_label.setText(f"<b>{self.summary_title}</b> &nbsp; {SUMMARY_KEY}")
        needed, wanted = self._fit_columns()
        if conflicts is not None and wanted != self._wanted:  # else a dragged divider stays put
            self._divide(needed, wanted)
        self.select(None, [])

    @property
    def summary_title(self) -> str:
        return "Scores" + (f" on {self.conflicts.scored_on}" if self.conflicts else "")

    def select(self, group: str | None, rules: Sequence[int]) -> None:
        self.group, self.rules = group, list(rules)
        if self.rule_view.selected != self.rules:
            self.rule_view.select(self.rules)
            for rule in reversed(self.rules):
                self.rule_view.scrollTo(self.rule_view.model().index(rule, 0))
        self.matrix.mark(self.rules)
        self._select_in_summary()
        pair = self.rules if len(self.rules) <= 2 else []
        rules_of = self.conflicts.rules if self.conflicts else []
        self.pair_label.setText("\n".join(f"{index + 1}: {rules_of[index]}" for index in pair))
        self.pair_label.setVisible(bool(pair))
        self._show_rows()

    @property
    def summary_line(self) -> int | None:
        if self.group is not None:
            return list(LINES).index(self.group)
        return len(LINES) if self.rules else None

    @property
    def selected_rows(self) -> np.ndarray:
        """Their indices, in the data's order."""
        if self.conflicts is None or self.summary_line is None:
            return np.zeros(0, dtype=int)
        if self.group is None:
            return np.flatnonzero(self.conflicts.shared(self.rules))
        everything = np.ones(len(self.conflicts.data), dtype=bool)
        return np.flatnonzero(self.conflicts.groups.get(self.group, everything))

    @property
    def selection_text(self) -> str:
        if self.summary_line is None:
            return "Click a count, a cell or a rule to select rows"
        count = len(self.row_view.lines)
        title = rules_title(self.rules) if self.group is None else LINES[self.group]
        return f"{title}: {count} row{'s' * (count != 1)}"

    def _place_matrix(self, n_rules: int) -> None:
        """Below a short list, or else above the rows. Dividers that were dragged stay put."""
        few = n_rules <= _FEW_RULES
        side = self._left if few else self._right
        if self._matrix_part.parent() is not side:
            side.insertWidget(int(few), self._matrix_part)
            side.setSizes([3000, 3600] if few else [4000, 1000])

    def _divide(self, needed: int, wanted: int) -> None:
        """The tables take their room from the list, which can wrap."""
        self._wanted, total = wanted, self.window().width()
        spared = total - self.rule_view.least_width - 20
        right = min(max(needed, min(wanted, spared), round(0.56 * total)), round(0.75 * total))
        self.setSizes([total - right, right])

    def _fit_columns(self) -> tuple[int, int]:
        """The resolutions' columns line up in both tables.

        Returns the width that they need, and that at which every class has its whole name.
        """
        metrics, columns = self.summary.fontMetrics(), self.summary.sheet.columns
        detail, dot = (round(ems * metrics.height()) for ems in (DETAIL_WIDTH, DOT_WIDTH))

        def width_for(*texts: str) -> int:
            return widest(texts, metrics) + 2 * PAD + 2

        titles = width_for(*LINES.values())
        count = width_for("000", *(cell.text for cell in columns[1].cells)) + detail
        base, *scores = (max(width_for("100%") + detail, width_for(c.title)) for c in columns[2:])
        row = width_for("Row  ", str(len(self.conflicts.data) if self.conflicts else 0))
        rest = titles + count + base - row
        names = self.conflicts.class_var.values if self.conflicts else ["Class"]
        name = width_for(*names) + dot + 4
        true_class = min(name, rest - width_for("00 +00"))
        self.summary.widths = [titles, count, base, *scores]
        self.row_view.widths = [row, true_class, rest - true_class, *scores]
        self.summary.fit()
        self.row_view.fit()
        lacking = max(name + metrics.horizontalAdvance(">99%") - min(scores), 0)
        needed = titles + count + base + sum(scores) + 45
        return needed, needed + len(scores) * lacking

    def _select_in_summary(self) -> None:
        summary, line = self.summary, self.summary_line
        self._scores.set_rules(self.rules)
        summary.viewport().update()
        summary.select([] if line is None else [line])
        if line is not None:  # the arrow keys go on from there
            index = summary.model().index(line, 0)
            summary.selectionModel().setCurrentIndex(index, QItemSelectionModel.NoUpdate)

    def _show_rows(self) -> None:
        self.row_view.show_lines(self.row_view.sheet, self.selected_rows.tolist(), [])
        key = "The class predicted, and its probability. Mistakes are tinted."
        self.rows_label.setText(
            f"<b>{self.selection_text}</b> &nbsp; {key * bool(self.row_view.lines)}"
            if self.conflicts
            else "<b>Rows</b>"
        )

    def _line_chosen(self) -> None:
        if (lines := self.summary.selected) != [len(LINES)]:
            self._edit(list(LINES)[lines[0]] if lines else None, [])

    def _edit(self, group: str | None, rules: Sequence[int]) -> None:
        self.select(group, rules)
        self.selection_edited.emit()


def _caption(text: str, form: Qt.TextFormat = Qt.RichText) -> QLabel:
    label = wrapping_label(text=text, textFormat=form)
    label.setContentsMargins(0, 4, 0, 0)
    return label


def _column(*parts: QWidget) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for part in parts:
        layout.addWidget(part, stretch=part is parts[-1])
    return column
