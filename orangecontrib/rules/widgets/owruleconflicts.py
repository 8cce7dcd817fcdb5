"""The Rule Conflicts widget."""

import numpy as np
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, create_annotated_table
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output
from orangecontrib.rules.icons import icon_path
from orangewidget.utils.signals import LazyValue

from ..analysis.conflicts import RuleConflicts, conflicts_problem, rule_conflicts
from ..learners.weighing import RESOLUTIONS
from ..model.display import row_count
from .common.background import BackgroundWidget, show_error
from .common.model_inputs import RuleModelWidget
from .common.opening_size import open_at
from .common.reporting import report_items
from .common.text import add_text_size
from .conflicts.board import MATRIX_KEY, SUMMARY_KEY, Board
from .conflicts.matrix import matrix_html

#: A printed page holds no more of the matrix and of the selected rows.
REPORTED_RULES, REPORTED_ROWS = 30, 50


class OWRuleConflicts(RuleModelWidget, BackgroundWidget):
    name = "Rule Conflicts"
    description = "See where rules overlap, leave gaps and disagree, and four ways to settle that."
    icon = icon_path("RuleConflicts.svg")
    priority = 80
    keywords = "overlap, coverage, resolution, first match, vote, naive bayes, log-linear"

    class Inputs(RuleModelWidget.Inputs):
        data = Input("Data", Table, default=True)
        test_data = Input("Test Data", Table)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)

    class Error(RuleModelWidget.Error):
        foreign_test_data = Msg("Test Data: {}")
        not_weighed = Msg("{}")

    class Information(RuleModelWidget.Information):
        no_data = Msg("Connect Data with known classes, to weigh the rules on.")
        no_classes = Msg("Test Data has no known values of '{}', so there are no scores.")

    want_main_area = False
    graph_name = "board"

    selected_group: str | None = Setting("conflict", schema_only=True)
    #: By their text, so that the selection follows the rules into a new model.
    selected_rules: list[str] = Setting([], schema_only=True)
    sort_column: str = Setting("row", schema_only=True)
    sort_descending: bool = Setting(False, schema_only=True)
    text_size: int = Setting(100)
    auto_send: bool = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.test_data: Table | None = None
        self.conflicts: RuleConflicts | None = None

        open_at(self, 1440, 700)
        self.board = Board(sorting=self)
        self.board.selection_edited.connect(self._selection_edited)
        self.controlArea.layout().addWidget(self.board, 1)
        self.buttonsArea.layout().addWidget(self.status_panel, 1)
        add_text_size(self.buttonsArea, self, self.board.show_in)
        gui.auto_send(self.buttonsArea, self, "auto_send").button.setAutoDefault(False)
        self.handleNewSignals()

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.test_data
    @check_sql_input
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def handleNewSignals(self) -> None:
        self.cancel()
        self.clear_input_messages()
        errors = self.Error
        errors.foreign_test_data.clear()
        errors.not_weighed.clear()
        self._show(None)
        model = self.checked_model(self.model_input)
        if model is not None and (problem := conflicts_problem(model)):
            errors.not_weighed(problem)
            return
        if model is None or not model.rules or self.has_idle_link("Data", "Test Data"):
            return
        if self.test_data is not None and self.checked_data(model, self.test_data) is None:
            errors.foreign_test_data(str(errors.foreign_data))
            errors.foreign_data.clear()
            return
        data = getattr(model, "instances", None) if self.data is None else self.data
        self.Information.no_data(shown=data is None)
        if self.checked_data(model, data) is not None:
            self.work("Weighing the rules four ways…", rule_conflicts, model, data, self.test_data)

    def on_done(self, conflicts: RuleConflicts) -> None:
        unscored = len(conflicts.data) and np.isnan(conflicts.classes).all()
        self.Information.no_classes(conflicts.class_var.name, shown=bool(unscored))
        self._show(conflicts)

    def on_exception(self, error: Exception) -> None:
        show_error(self.Error.not_weighed, error)
        self._show(None)

    def _show(self, conflicts: RuleConflicts | None) -> None:
        self.conflicts = conflicts
        self.board.show_conflicts(conflicts)
        names = self.board.sheet.names if self.board.sheet else []
        rules = [index for index, name in enumerate(names) if name in self.selected_rules]
        # Fewer rules would share other rows, so a selection comes back whole or not at all.
        whole = len(rules) == len(self.selected_rules)
        self.board.select(self.selected_group, rules if whole else [])
        self.status_panel.show_result(self._headline())
        self.commit.now()

    def _headline(self) -> str:
        if self.conflicts is None:
            return ""
        total = row_count(self.conflicts.models[RESOLUTIONS[0]].class_counts.sum())
        rows = f"{total} {'training rows' if self.data is None else 'rows of Data'}"
        if self.test_data is None:
            return f"Weighed and scored on the same {rows}, which flatters. Connect Test Data."
        tested = f"{row_count(self.conflicts.count())} rows of Test Data"
        seen = f", of which {self.conflicts.n_seen} are training rows" * bool(self.conflicts.n_seen)
        return f"Weighed on {rows}, scored on {tested}{seen}"

    def _selection_edited(self) -> None:
        assert self.board.sheet is not None
        self.selected_group = self.board.group
        self.selected_rules = [self.board.sheet.names[index] for index in self.board.rules]
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        conflicts, rows = self.conflicts, self.board.selected_rows
        selected = annotated = None
        if conflicts is not None:
            selected = conflicts.data[rows] if len(rows) else None
            annotated = LazyValue[Table](
                lambda: create_annotated_table(conflicts.to_table(), rows),
                length=len(conflicts.data),
            )
        self.Outputs.selected_data.send(selected)
        self.Outputs.annotated_data.send(annotated)

    def send_report(self) -> None:
        board, conflicts = self.board, self.conflicts
        if conflicts is None or board.sheet is None or self.model_input is None:
            return
        report_items(self, "", {"Model": self.model_input.name, "Rows": self._headline()})
        self.report_raw("Rules", board.sheet.as_html(board.rule_view.lines, board.rules))
        self.report_raw("Rows that two rules share", matrix_html(conflicts, REPORTED_RULES))
        cut = f"The first {REPORTED_RULES} rules. " * (len(conflicts.rules) > REPORTED_RULES)
        self.report_paragraph(cut + MATRIX_KEY)
        scores = board.summary.sheet
        summary = scores.as_html(range(scores.n_selectable), board.summary.selected)
        self.report_raw(board.summary_title, summary)
        self.report_paragraph(SUMMARY_KEY)
        if rows := board.row_view.lines:
            self.report_raw(
                board.selection_text, board.row_view.sheet.as_html(rows[:REPORTED_ROWS])
            )
            if len(rows) > REPORTED_ROWS:
                self.report_paragraph(f"The first {REPORTED_ROWS} rows.")
