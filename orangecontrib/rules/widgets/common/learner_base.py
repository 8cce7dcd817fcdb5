"""The base of the add-on's learner widgets."""

from typing import Any

from Orange.base import Learner
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Msg

from ...learners.column_notes import split_notes
from ...model import RuleModel, display
from ...model.matching.names import name_list
from .background import BackgroundWidget, show_error
from .controls import has_times
from .reporting import report_data, report_items, report_rules
from .text import grey_placeholders, lines_under_summary


class RuleLearnerWidget(OWBaseLearner, BackgroundWidget, openclass=True):  # type: ignore[call-arg]
    """Fits in the background, and says what came of it.

    A subclass sets `name` and `LEARNER`, and implements:

    - `add_main_layout`, which runs inside this class's `__init__`. Its controls call
      `settings_changed`. For a main area, set `want_main_area` and `resizing_enabled`.
    - `create_learner`. It may return None, or raise a ValueError, which is shown as an error.
    - `get_learner_parameters`: plain-text pairs for the report.
    - `model_changed`, if it shows the model, and `idle_text`, if it can have no learner.

    New inputs are applied at once, in `handleNewSignals`: to update controls from `self.data`,
    override it and call `super()` last. `commit.now()` fits again whatever auto-apply says.
    """

    class Error(OWBaseLearner.Error):
        not_learned = Msg("{}")

    class Warning(OWBaseLearner.Warning):
        no_rules = Msg("The model has no rules, so it predicts the same for every row.")
        doubtful_columns = Msg("{}")

    class Information(OWBaseLearner.Information):
        text_columns = Msg(
            "Unused, because Orange loaded them as text: {}.\n"
            "If one holds numbers or categories, change its type in File or Edit Domain."
        )

    learner: Learner | None
    model: RuleModel | None

    def __init__(self) -> None:
        self._applied = False
        super().__init__()
        grey_placeholders(self)

    def model_changed(self) -> None:
        """Called when `self.model` has arrived, and when it has become None."""

    def idle_text(self) -> str:
        """The headline while there is no model, no fit and no error."""
        return "Connect data to see its rules" if self.data is None else "No model"

    def add_bottom_buttons(self) -> None:
        self.status_panel.show_result("Connect data to see its rules")
        gui.vBox(self.controlArea, "Model").layout().addWidget(self.status_panel)
        self.apply_button = gui.auto_apply(self.buttonsArea, self, commit=self.commit)
        if self.want_main_area:
            gui.rubber(self.controlArea)

    @OWBaseLearner.Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        """Orange's refuses two targets. A learner that takes no time and event says so itself."""
        super().set_data(None if has_times(data) else data)
        if has_times(data):
            self.data = data

    def handleNewSignals(self) -> None:
        self.commit.now()

    def restart(self) -> None:
        self.commit.now()

    def settings_changed(self, *_: Any) -> None:
        if not self.auto_apply:
            self.Warning.outdated_learner()
            self.cancel_work()
        self.commit.deferred()

    def apply(self) -> None:
        """Orange calls this once the widget is built, which may be after its inputs came."""
        if not self._applied:
            self.commit.now()

    @gui.deferred
    def commit(self) -> None:
        self._applied = True
        self.cancel()
        self.Error.not_learned.clear()
        try:
            self.update_learner()
        except ValueError as error:
            self.learner = None
            self.Outputs.learner.send(None)
            self.Error.not_learned(str(error))
        self.update_model()

    def update_model(self) -> None:
        self._set_model(None)
        if self.data is not None and self.learner is not None:
            self.work("Learning…", self.learner, self.data)

    def on_done(self, model: RuleModel) -> None:
        model.name, model.instances = self.effective_learner_name(), self.data
        self._set_model(model)

    def on_exception(self, error: Exception) -> None:
        show_error(self.Error.not_learned, error)
        self._show_model()

    def learner_name_changed(self) -> None:
        for named, output in (self.learner, self.Outputs.learner), (self.model, self.Outputs.model):
            if named is not None:
                named.name = self.effective_learner_name()
                output.send(named)

    def _set_model(self, model: RuleModel | None) -> None:
        self.model = model
        self._show_model()
        self.model_changed()
        self.Outputs.model.send(model)

    def _show_model(self) -> None:
        self.Warning.no_rules(shown=self.model is not None and not self.model.rules)
        faults, notes = split_notes(self.model)
        warning = "\n".join(faults)
        self.Warning.doubtful_columns(warning, shown=bool(warning))
        metas = () if self.data is None else self.data.domain.metas
        texts = [v.name for v in metas if v.is_string and f" {v.name} (" not in warning]
        self.Information.text_columns(name_list(texts), shown=bool(texts))
        if self.model is not None:
            self.status_panel.show_result(
                display.summary(self.model), lines_under_summary(self.model) + notes
            )
        elif self.Error.active:
            self.status_panel.show_result("No model", map(str, self.Error.active))
        else:
            self.status_panel.show_result(self.idle_text())

    def report_settings(self) -> None:
        report_items(self, "Settings", self.get_learner_parameters())

    def send_report(self) -> None:
        report_items(self, "", {"Name": self.effective_learner_name()})
        self.report_settings()
        report_data(self, self.data)
        if self.commit.dirty:
            self.report_paragraph("The last changes to the settings have not been applied.")
        report_rules(self, self.model)
