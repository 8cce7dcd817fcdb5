"""The Rule Editor widget."""

import os

import numpy as np
from AnyQt.QtCore import QTimer
from AnyQt.QtWidgets import QFileDialog, QMessageBox
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg
from orangecontrib.rules.icons import icon_path

from ..learners.checks import domain_problem
from ..learners.given import GivenRulesLearner
from ..learners.starting_rules import starting_rules
from ..model.display import row_count
from ..model.endpoints import with_event
from ..model.export.saving import save
from ..model.line_counts import TextCounts
from ..model.markup import tag
from ..model.outcomes import Outcome, outcome_of
from ..model.reading.example import example_rule
from ..model.reading.lines import load_text, split_lines
from ..model.rule_model import row_weights
from .common.controls import ClassCombo, add_button, has_times
from .common.learner_base import RuleLearnerWidget
from .common.opening_size import open_at
from .common.reporting import report_texts
from .common.resolution_box import ResolutionMixin
from .common.text import wrapping_label
from .editor.live_counts import LiveCounts
from .editor.text_area import RuleTextArea

#: The counts follow every key, but the model waits for a pause of so many milliseconds.
APPLY_DELAY = 600
MODEL_HEADER = "# Taken from a model"
FILE_KINDS = "Rule text (*.txt *.rules);;All files (*)"
PLAIN_HINT = "Type a rule, in the form\nIF column = value AND column > number THEN class"


def _outcome_in(data: Table) -> Outcome:
    outcome = outcome_of(data.domain)
    columns = [*map(data.get_column, outcome.columns_read)]
    y = outcome.encode(np.column_stack(columns) if has_times(data) else columns[0])
    return outcome_of(data.domain, outcome.tally(y, row_weights(data)))


class OWRuleEditor(ResolutionMixin, RuleLearnerWidget):  # type: ignore[call-arg]
    name = "Rule Editor"
    description = "Type if-then rules, and have the data count and weigh them."
    icon = icon_path("RuleEditor.svg")
    priority = 60
    keywords = "given rules, expert rules, type, write, manual, if then"

    LEARNER = GivenRulesLearner
    want_main_area = True
    resizing_enabled = True

    class Inputs(RuleLearnerWidget.Inputs):  # type: ignore[name-defined]
        start_model = Input("Model", Model)

    class Error(RuleLearnerWidget.Error):
        refused = Msg("{}")

    class Warning(RuleLearnerWidget.Warning):
        not_restated = Msg("{}")
        optimistic = Msg(
            "Rules that were learned from this data will look too good when tested on it.\n"
            "That holds for cross-validation too. Test them on rows that their model never saw."
        )

    class Information(RuleLearnerWidget.Information):
        text_kept = Msg("Your text was kept. To get the input model's rules, press From Model.")

    text: str = Setting("", schema_only=True)
    #: The text last taken from a model. It may be replaced unasked, since nobody typed it.
    model_text: str = Setting("", schema_only=True)
    #: With a time and an event, the value that means the event.
    target_class: str | None = Setting(None, schema_only=True)
    last_path: str = Setting("")
    font_size: int = Setting(12)

    def __init__(self) -> None:
        self.start_model: Model | None = None
        self.counts: TextCounts | None = None
        self._offered = ""
        super().__init__()
        open_at(self, 1220, 600)
        self._show_origin()

    def add_main_layout(self) -> None:
        self.event_box = gui.vBox(self.controlArea, "Target class (event)")
        self.event_combo = ClassCombo(self, self._event_chosen, "")
        self.event_box.layout().addWidget(self.event_combo)
        self.event_box.hide()
        self.add_resolution_box(self.controlArea, self.settings_changed)
        box = gui.vBox(self.controlArea, "Text")
        row = gui.hBox(box)
        self.load_button = add_button(row, "Load…", self.load)
        self.save_button = add_button(row, "Save…", self.save)
        self.model_button = add_button(box, "From Model", self.take_model)
        self.model_button.setToolTip("Write out the rules of the model on the Model input.")
        self.model_button.setEnabled(False)
        gui.spin(box, self, "font_size", 7, 28, label="Font size:", callback=self._set_font_size)

        self.editor = RuleTextArea(self.text)
        self.editor.edited.connect(self._edited)
        self.editor.refused.connect(self.Error.refused)
        self.editor.cursorPositionChanged.connect(self._show_footer)
        self.mainArea.layout().addWidget(self.editor, 1)
        self.footer = wrapping_label(self.mainArea, margin=4)
        self._set_font_size()
        self.editor.setFocus()

        self.live_counts = LiveCounts(self)
        self.live_counts.counted.connect(self._counted)
        self.live_counts.failed.connect(self.footer.setText)
        self.apply_timer = QTimer(self, singleShot=True, interval=APPLY_DELAY)
        self.apply_timer.timeout.connect(self.settings_changed)
        self._show_data()

    @Inputs.start_model
    def set_start_model(self, model: Model | None) -> None:
        self.start_model = model

    def handleNewSignals(self) -> None:
        self.Error.refused.clear()
        self.show_classes(self.data, takes_numbers=True)
        self._list_events()
        self._show_data()
        self._offered = self._rules_of_model()
        self.model_button.setEnabled(bool(self._offered))
        if self._offered not in ("", self.text) and not self._holds_typed_text():
            self.take_model()
        self._show_origin()
        self.apply_timer.stop()
        super().handleNewSignals()

    def _list_events(self) -> None:
        self.event_box.setVisible(has_times(self.data))
        if self.data is not None and has_times(self.data):
            # "Risk is higher" in the model's rules is about the model's event.
            if self.target_class is None and (ends := getattr(self.start_model, "ends", None)):
                self.target_class = ends.value if ends.event in self.data.domain else None
            self.event_combo.list_classes(self.data)

    def _event_chosen(self) -> None:
        self._show_data()
        self.settings_changed()

    def create_learner(self) -> GivenRulesLearner | None:
        if not self.text.strip():
            return None
        learner = GivenRulesLearner(
            preprocessors=self.preprocessors,
            typed_for=None if self.data is None else self.data.domain,
            target_class=self.target_class,
            **self.resolution_arguments(),
        )
        # A text past the limits must fail in each fit, as a typo does. None would keep no rules.
        learner.text = self.text
        return learner

    def model_changed(self) -> None:
        self.editor.show_model(self.model)
        if self.counts is not None:
            self._show_footer()

    def idle_text(self) -> str:
        return super().idle_text() if self.text.strip() else "Type a rule"

    def load(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Load Rules", self.last_path, FILE_KINDS)[0]:
            self.last_path = path
            try:
                self._put(load_text(path))
            except (OSError, ValueError) as error:
                self.Error.refused(f"The file was not loaded. {error}")

    def save(self) -> None:
        start = self.last_path or "rules.txt"
        if path := QFileDialog.getSaveFileName(self, "Save Rules", start, FILE_KINDS)[0]:
            self.last_path = path
            self.Error.refused.clear()
            try:
                save(path, self.text.replace("\n", os.linesep).encode())
            except OSError as error:
                self.Error.refused(f"The file was not saved. {error.strerror or error}")

    def take_model(self) -> None:
        if self._put(self._offered):
            self.model_text = self._offered
            self._show_origin()

    def _holds_typed_text(self) -> bool:
        return self.text.strip() not in ("", self.model_text.strip())

    def _put(self, text: str) -> bool:
        replace = self._should_replace() if self._holds_typed_text() else True
        if replace is not None:
            self.Error.refused.clear()
            self.editor.put(text, replace)
        return replace is not None

    def _should_replace(self) -> bool | None:
        """Whether new rules replace the typed ones or go below them; None if the user cancels."""
        box = QMessageBox(
            QMessageBox.Question, self.name, "The editor already holds rules.", parent=self
        )
        below = box.addButton("Add Below", QMessageBox.AcceptRole)
        replace = box.addButton("Replace", QMessageBox.DestructiveRole)
        box.addButton(QMessageBox.Cancel)
        box.setDefaultButton(below)
        box.exec()
        return {below: False, replace: True}.get(box.clickedButton())

    def _usable_data(self) -> Table | None:
        if self.data is None or domain_problem(self.data.domain):
            return None
        try:
            row_weights(self.data)
            return with_event(self.data, self.target_class)
        except ValueError:  # the fit shows why
            return None

    def _rules_of_model(self) -> str:
        self.Warning.not_restated.clear()
        if self.start_model is None:
            return ""
        try:
            rules = starting_rules(self.start_model, self._usable_data())
        except ValueError as error:
            self.Warning.not_restated(str(error))
            return ""
        if not any(rule.conditions for rule in rules):
            self.Warning.not_restated("The input model has no rules to start from.")
            return ""
        return "\n".join([MODEL_HEADER, *map(str, rules), ""])

    def _show_origin(self) -> None:
        taken = set(split_lines(self.model_text)).intersection(split_lines(self.text)) - {""}
        self.Warning.optimistic(shown=bool(taken))
        self.Information.text_kept(shown=self._offered not in ("", self.model_text))

    def _show_data(self) -> None:
        data = self._usable_data()
        self.editor.completer.set_domain(None if data is None else data.domain)
        self.editor.set_outcome(None if data is None else _outcome_in(data))
        example = None if data is None else example_rule(data)
        self.editor.hint = f"Type a rule, such as\n{example}" if example else PLAIN_HINT
        self.live_counts.set_data(data)
        self.live_counts.request(self.text)

    def _set_font_size(self) -> None:
        self.editor.set_font_size(self.font_size)
        self.footer.setFont(self.editor.font())

    def _edited(self, text: str) -> None:
        self.text = text
        self.Error.refused.clear()
        self._show_origin()
        self.live_counts.request(text)
        self.apply_timer.start()

    def _counted(self, counts: TextCounts | None) -> None:
        self.counts = counts
        self.editor.show_counts(counts)
        self._show_footer()

    def _show_footer(self) -> None:
        """The error on the cursor's line, or else the first one, or else the coverage."""
        if self.counts is None:
            advice = "Connect data with a target to check the rules."
            if has_times(self.data):
                advice = "The rules are checked once the time and the event are clear."
            self.footer.setText(advice if self._usable_data() is None else "")
            return
        here = self.editor.textCursor().blockNumber() + 1
        errors = [line.error for line, _ in self.counts.lines if line.error]
        total, left = self.counts.total, self.counts.uncovered
        if errors:
            self.footer.setText(str(min(errors, key=lambda error: error.line != here)))
        else:
            covered = f"{row_count(total - left)} of" if left else "all"
            coverage = f"The rules cover {covered} {row_count(total)} rows."
            self.footer.setText(" ".join([coverage, *self.editor.remarks]))

    def get_learner_parameters(self) -> list[tuple[str, str]]:
        event = [("Event", self.event_combo.currentText())] if has_times(self.data) else []
        return event + self.resolution_parameters()

    def send_report(self) -> None:
        if self.apply_timer.isActive():
            self.apply_timer.stop()
            self.settings_changed()
        super().send_report()
        self.report_raw("Text", tag("pre", self.text, style="white-space:pre-wrap"))
        for message in self.Error.not_learned, self.Warning.optimistic:
            if message.is_shown():
                report_texts(self, str(message))

    def onDeleteWidget(self) -> None:
        self.apply_timer.stop()
        self.live_counts.shutdown()
        super().onDeleteWidget()
