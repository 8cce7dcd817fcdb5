"""The Rule Table widget."""

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QFont
from AnyQt.QtWidgets import QComboBox, QLineEdit, QSplitter
from Orange.data import ContinuousVariable, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME, lazy_annotated_table
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output
from orangecontrib.rules.icons import icon_path
from orangewidget.report.report import get_html_img
from orangewidget.utils.signals import LazyValue

from ..analysis.drift import RuleDrift, coverage_with_default, rule_drift
from ..analysis.inputs import seen_rows, training_rows
from ..model import FirstMatch, RuleModel, display
from ..model.contributions import fixed_target
from ..model.features import feature_domain
from ..model.odds_ratios import odds_ratios, why_no_odds_ratios
from ..model.rule_model import row_weights
from .common.controls import ChoiceCombo, add_button, narrow
from .common.model_inputs import RuleModelWidget
from .common.opening_size import open_at
from .common.reporting import report_items, report_texts
from .common.text import add_text_size, lines_under_summary, wrapping_label
from .rule_table.columns import data_columns, model_columns
from .rule_table.curve_plot import CurvePlot
from .rule_table.curves import risk_chart
from .rule_table.odds import odds_column, odds_note
from .rule_table.sheet import RuleSheet
from .rule_table.view import RuleView

ROW_MODES = {
    "any": "any selected rule covers",
    "all": "all selected rules cover",
    "none": "no selected rule covers",
    "first": "a selected rule decides",
}
GRADED_NOTE = (
    "A rule with 'rises' or 'falls' applies more and more between its two ends. "
    "It counts each row by that degree, and selects the rows from halfway on."
)


class OWRuleTable(RuleModelWidget):
    name = "Rule Table"
    description = "Read, sort and test the rules of a model, and select the rows that they cover."
    icon = icon_path("RuleTable.svg")
    priority = 20
    keywords = "rule viewer, rule list, coverage, rule features, kaplan-meier, odds ratio"

    class Inputs(RuleModelWidget.Inputs):
        data = Input("Data", Table)

    class Outputs:
        selected_data = Output("Selected Data", Table, default=True)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)
        rules = Output("Rules", Table)
        rule_features = Output("Rule Features", Table)

    class Information(RuleModelWidget.Information):
        no_classes = Msg("The data has no known values of '{}', so the rules get no {} on it.")

    want_main_area = False

    #: By their text, so that the selection follows the rules into a new model.
    selected_rules: list[str] = Setting([], schema_only=True)
    row_mode: str = Setting("any", schema_only=True)
    sort_column: str | None = Setting(None, schema_only=True)
    sort_descending: bool = Setting(False, schema_only=True)
    filter_text: str = Setting("", schema_only=True)
    filter_class: str | None = Setting(None, schema_only=True)
    show_odds: bool = Setting(False)
    #: Of two classes, the one whose odds they are. None is the nomogram's default.
    odds_class: str | None = Setting(None, schema_only=True)
    text_size: int = Setting(100)
    keep_original: bool = Setting(False)
    auto_send: bool = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self._data_input: Table | None = None
        self.model: RuleModel | None = None
        #: The Data input or, without one, the rows that a learner widget fitted the model to.
        self.data: Table | None = None
        self.drift: RuleDrift | None = None
        self.sheet: RuleSheet | None = None
        self._add_filter_bar()
        self.view = RuleView(sorting=self)
        self.view.selection_edited.connect(self._selection_edited)
        self.view.column_clicked.connect(lambda: self.restore_button.setEnabled(True))
        self.view.copy_requested.connect(self.copy_to_clipboard)
        self.plot = CurvePlot()
        splitter = QSplitter(Qt.Vertical)
        splitter.addWidget(self.view)
        splitter.addWidget(self.plot)
        splitter.setCollapsible(0, False)
        splitter.setStretchFactor(0, 1)
        self.controlArea.layout().addWidget(splitter, 1)
        self.notes_label = wrapping_label(self.controlArea)
        self._add_output_bar()
        open_at(self, 1200, 640)
        self.handleNewSignals()

    def _add_filter_bar(self) -> None:
        bar = gui.hBox(self.controlArea)
        self.summary_label = wrapping_label(styleSheet="font-weight: bold")
        self.filter_edit = QLineEdit(self.filter_text)
        self.filter_edit.setClearButtonEnabled(True)
        self.filter_edit.setToolTip("Show the rules that hold all of these words.")
        self.filter_edit.textChanged.connect(self._filter_edited)
        self.class_combo = ChoiceCombo(self, "filter_class", self._arrange, **narrow(10))
        bar.layout().addWidget(self.summary_label, 2)
        gui.widgetLabel(bar, "Filter:")
        bar.layout().addWidget(self.filter_edit, 1)
        bar.layout().addWidget(self.class_combo)
        self.restore_button = add_button(
            bar, "Restore Order", self._restore_order, "List the rules in the model's own order."
        )
        self.copy_button = add_button(
            bar,
            "Copy",
            self.copy_to_clipboard,
            "Copy the selected rules, or all on show, for a spreadsheet.",
        )

    def _add_output_bar(self) -> None:
        bar = gui.hBox(self.controlArea)
        gui.widgetLabel(bar, "Output rows that")
        self.mode_combo = ChoiceCombo(self, "row_mode", self._rows_changed)
        self.mode_combo.setSizeAdjustPolicy(QComboBox.AdjustToContents)
        self.mode_combo.setToolTip("Which rows go to Selected Data.")
        self.selection_label = wrapping_label(indent=6)
        bar.layout().addWidget(self.mode_combo)
        bar.layout().addWidget(self.selection_label, 1)
        add_text_size(bar, self, self._show_in)
        bar = self.buttonsArea
        gui.checkBox(
            bar,
            self,
            "keep_original",
            "Keep columns in Rule Features",
            callback=self._send_features,
            tooltip="Rule Features has the data's own features too, before the rules' columns.",
        )
        gui.separator(bar, 16)
        self.odds_check = gui.checkBox(
            bar, self, "show_odds", "Odds ratios", callback=self._show_rules
        )
        self.odds_combo = ChoiceCombo(self, "odds_class", self._show_rules, **narrow(10))
        self.odds_combo.setToolTip("A rule for the other class has a ratio below 1.")
        bar.layout().addWidget(self.odds_combo)
        gui.rubber(bar)
        gui.auto_send(bar, self, "auto_send").button.setAutoDefault(False)

    def _show_in(self, font: QFont) -> None:
        self.view.show_in(font)
        self.plot.setFont(font)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self._data_input = data

    def handleNewSignals(self) -> None:
        self.clear_input_messages()
        self.model = model = self.checked_model(self.model_input)
        has_data = self._data_input is not None or self.has_idle_link("Data")
        data = self._data_input if has_data else getattr(model, "instances", None)
        self.data = self.checked_data(model, data)
        self.drift = None
        if model is not None and self.data is not None and has_data:
            self._test(model, self.data)
        self._show_rules()
        self._show_curves()
        self._send_features()
        self.commit.now()

    def _show_rules(self) -> None:
        self._list_odds_choices()
        self.sheet = None if self.model is None else self._sheet(self.model, self.data)
        notes = self._notes()
        self.notes_label.setText("\n".join(notes))
        self.notes_label.setVisible(bool(notes))
        self._list_choices()
        names = self.sheet.names if self.sheet else []
        saved = set(self.selected_rules)
        self.view.selected = [line for line, name in enumerate(names) if name in saved]
        self._arrange()
        self.Outputs.rules.send(self._rules_table())

    def _rules_table(self) -> Table | None:
        if self.model is None:
            return None
        table = (self.drift or self.model).to_table()
        if not self._has_odds():
            return table
        target = self.odds_combo.chosen
        column = ContinuousVariable("odds ratio" + ("" if target is None else f" for {target}"))
        return table.add_column(column, odds_ratios(self.model, target), to_metas=True)

    def _has_odds(self) -> bool:
        return self.show_odds and self.model is not None and not why_no_odds_ratios(self.model)

    def _list_odds_choices(self) -> None:
        model = self.model
        problem = model and why_no_odds_ratios(model)
        self.odds_check.setEnabled(not problem)
        self.odds_check.setToolTip(problem or "Show what each rule multiplies the odds by.")
        names: list[str | None] = [None]  # of more classes, each rule has its own
        if model is not None and self._has_odds() and (first := fixed_target(model)) is not None:
            names = [model.outcome.outputs[index] for index in (first, 1 - first)]
        self.odds_combo.set_choices({name: f"for {name}" for name in names})
        self.odds_combo.setVisible(len(names) == 2)

    def checked_data(self, model: RuleModel | None, data: Table | None) -> Table | None:
        data = super().checked_data(model, data)
        if model is not None and model.ends and data is not None:
            times = model.follow_up(data)[:, 0]
            if len(bad := np.flatnonzero((times < 0) | np.isinf(times))):
                self.Error.foreign_data(
                    f"The time '{model.ends.time.name}' is negative or infinite in row "
                    f"{bad[0] + 1} of Data. Mend it, or leave it empty."
                )
                return None
        return data

    def _test(self, model: RuleModel, data: Table) -> None:
        self.drift = rule_drift(model, data)
        if data:
            targets = model.classes_of(data).reshape(len(data), -1).T
            if len(absent := np.flatnonzero(np.isnan(targets).all(axis=1))):
                outcome = model.outcome
                self.Information.no_classes(outcome.columns_read[absent[0]].name, outcome.titles[0])

    def _sheet(self, model: RuleModel, data: Table | None) -> RuleSheet:
        odds = odds_column(model, self.odds_combo.chosen) if self._has_odds() else None
        columns, covered = model_columns(model, odds), None
        if data is not None and self.drift is not None:
            columns += data_columns(self.drift, row_weights(data).sum())
            covered = self.drift.covered
        elif data is not None:
            covered = coverage_with_default(model, data)
        return RuleSheet(model, columns, covered)

    def _notes(self) -> list[str]:
        model, drift, notes = self.model, self.drift, []
        if model is None or not model.rules:
            return []
        if drift is not None and self.data:
            if moved := np.count_nonzero(drift.coverage_moved | drift.accuracy_moved):
                rules = "1 rule has" if moved == 1 else f"{moved} rules have"
                notes.append(f"▲▼ On Data, {rules} moved by more than chance.")
            else:
                notes.append("On Data, no rule has moved by more than chance.")
            if seen := seen_rows(self.data, training_rows(model)):
                rows = "All" if seen == len(self.data) else f"{seen} of"
                notes[0] += f" {rows} its rows are training rows, which flatter the rules."
        if self._has_odds():
            notes.append(odds_note(model, self.odds_combo.chosen))
        if any(rule.is_graded for rule in model.rules):
            notes.append(GRADED_NOTE)
        if model.event_by:
            notes.append("Counts and accuracies are Kaplan–Meier's, and so allow for censoring.")
        if model.threshold is not None:
            probability, target = model.threshold
            name = model.outcome.event(target)
            notes.append(
                f"Threshold: {name} is predicted from a probability of {probability:.4g} up."
            )
        return notes + model.notes

    def _has_classes(self) -> bool:
        return self.model is None or self.model.domain.has_discrete_class

    def _list_choices(self) -> None:
        targets = self.model.outcome.targets if self.model else ()
        everything = "All classes" if self._has_classes() else "All rules"
        self.class_combo.set_choices({None: everything} | {name: name for name in targets})
        self.class_combo.setToolTip("Show only the rules that say this.")
        in_order = self.model is not None and isinstance(self.model.resolution, FirstMatch)
        self.mode_combo.set_choices(
            {mode: text for mode, text in ROW_MODES.items() if mode != "first" or in_order}
        )

    def _arrange(self) -> None:
        sheet, lines, summary = self.sheet, [], "No rule model"
        if sheet is not None:
            lines = sheet.matching(self.filter_text, self.class_combo.chosen)
            summary, n_rules = display.summary(sheet.model), len(sheet.model.rules)
            if len(lines) < n_rules:
                summary = f"{len(lines)} of {summary}"
            lines.append(n_rules)  # the footer
        self.view.show_lines(sheet, lines, self.view.selected)
        self.summary_label.setText("\n".join([summary, *lines_under_summary(self.model)]))
        self.restore_button.setEnabled(self.view.sorted_column is not None)
        self.copy_button.setEnabled(sheet is not None)
        self._describe_selection()

    def _selected_rows(self) -> np.ndarray:
        if self.sheet is None or not self.view.selected:
            return np.zeros(0, dtype=int)
        return self.sheet.rows(self.view.selected, self.mode_combo.chosen)

    def _describe_selection(self) -> None:
        if self.sheet is None:
            text = ""
        elif self.data is None:
            text = "No rows" if self.Warning.idle_link.is_shown() else "Connect Data to output rows"
        elif not self.view.selected:
            text = "No rule is selected"
        else:
            kind = "training rows" if self._data_input is None else "rows"
            text = f"{len(self._selected_rows())} of {len(self.data)} {kind}"
            if hidden := len(set(self.view.selected) - set(self.view.lines)):
                text += f" ({hidden} selected but filtered out)"
        self.selection_label.setText(text)

    def _show_curves(self) -> None:
        source = "the training rows" if self._data_input is None else "Data"
        selection = self.view.selected, self.mode_combo.chosen
        sheet = self.sheet
        self.plot.show_chart(risk_chart(sheet, *selection, self.data, source) if sheet else None)

    def _filter_edited(self, text: str) -> None:
        self.filter_text = text
        self._arrange()

    def _restore_order(self) -> None:
        self.sort_column = None
        self._arrange()

    def _selection_edited(self) -> None:
        assert self.sheet is not None
        self.selected_rules = [self.sheet.names[line] for line in self.view.selected]
        self._rows_changed()

    def _rows_changed(self) -> None:
        self._describe_selection()
        self._show_curves()
        self.commit.deferred()

    @gui.deferred
    def commit(self) -> None:
        data, rows = self.data, self._selected_rows()
        self.Outputs.selected_data.send(data[rows] if data is not None and len(rows) else None)
        self.Outputs.annotated_data.send(None if data is None else lazy_annotated_table(data, rows))

    def _send_features(self) -> None:
        model, data, features = self.model, self.data, None
        if model is not None and model.rules and data is not None:
            domain = feature_domain(model, data.domain, self.keep_original)
            features = LazyValue[Table](
                lambda: data.transform(domain), length=len(data), domain=domain
            )
        self.Outputs.rule_features.send(features)

    def copy_to_clipboard(self) -> None:
        self.view.copy()

    def send_report(self) -> None:
        if self.sheet is None:
            return
        rows = f"those that {self.mode_combo.currentText()}: {self.selection_label.text()}"
        items = {
            "Model": self.sheet.model.name,
            "Rules": self.summary_label.text(),
            "Classes": " : ".join(self.sheet.model.outcome.outputs)
            if self._has_classes()
            else None,
            "Filter": self.filter_text or None,
            "Class shown" if self._has_classes() else "Direction shown": self.class_combo.chosen,
            "Selected rows": rows if self.view.selected and self.data is not None else None,
        }
        report_items(self, "", items)
        self.report_raw(self.sheet.as_html(self.view.lines, self.view.selected))
        if self.plot.chart is not None:
            # A plot of its own, since the one on show may be dragged shut.
            plot = CurvePlot()
            plot.chart = self.plot.chart
            plot.resize(plot.sizeHint())
            self.report_raw(get_html_img(plot))
        report_texts(self, *(self._notes() or self.sheet.model.notes))
