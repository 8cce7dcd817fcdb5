"""The Rule Validation widget."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from AnyQt.QtWidgets import QDoubleSpinBox, QMenu
from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, MultiInput, Output, OWWidget
from orangecontrib.rules.icons import icon_path

from ..analysis.changes import display
from ..analysis.validation import wording
from ..analysis.validation.subgroups import MOST_SUBGROUPS
from ..analysis.validation.trial import FOLDS, MOST_FOLDS
from ..model.markup import paragraphs
from .common.background import BackgroundWidget, show_error
from .common.controls import (
    SPIN,
    ChoiceCombo,
    ClassCombo,
    add_button,
    form_box,
    has_times,
    narrow,
    path_to_save,
    show_row,
)
from .common.idle_links import idle_link
from .common.model_inputs import with_own_threshold
from .common.opening_size import open_at
from .common.text import add_text_size, wrapping_label
from .validation.pages import Pages
from .validation.plots import calibration_plot, decision_plot
from .validation.running import Request, Results, run
from .validation.saving import as_image, save_plot


class OWRuleValidation(BackgroundWidget):
    name = "Rule Validation"
    description = "Test a model or a learner as a journal asks, or set it beside another."
    icon = icon_path("RuleValidation.svg")
    priority = 47
    keywords = (
        "validation, tripod, auc, confidence interval, calibration, decision curve, net benefit, "
        "subgroups, fairness, compare, what changed"
    )

    class Inputs:
        data = Input("Data", Table)
        model = MultiInput("Model", Model)
        learner = MultiInput("Learner", Learner, default=True)

    class Outputs:
        measures = Output("Measures", Table, default=True)
        calibration = Output("Calibration", Table)
        decision_curve = Output("Decision Curve", Table)
        changes = Output("Rule Changes", Table)
        changed_rows = Output("Changed Rows", Table)

    class Error(OWWidget.Error):
        not_validated = Msg("{}")

    class Warning(OWWidget.Warning):
        doubtful = Msg("{}")
        partly_done = Msg("{}")
        not_saved = Msg("The plot was not saved: {}")

    class Information(OWWidget.Information):
        no_model = Msg("Connect data, and a model to test on it or a learner to cross-validate.")
        no_data = Msg("Connect data with a target: new rows for a model, all rows for a learner.")

    target_class: str | None = Setting(None, schema_only=True)
    #: For a time to an event. None is a round time near the median follow-up.
    time: float | None = Setting(None, schema_only=True)
    by: str | None = Setting(None, schema_only=True)
    groups: str | None = Setting("auto", schema_only=True)
    folds: int = Setting(FOLDS)
    swapped: bool = Setting(False, schema_only=True)
    #: For what changed. None leaves the decisions to the models.
    cut_off: float | None = Setting(None, schema_only=True)
    text_size: int = Setting(100)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.models: list[Model | None] = []
        self.learners: list[Learner | None] = []
        self.results = Results()
        self._add_controls()
        self.pages = Pages()
        self.mainArea.layout().addWidget(self.pages)
        add_text_size(gui.hBox(self.controlArea), self, self.pages.show_in)
        open_at(self, 1240, 700)
        self.handleNewSignals()

    def _add_controls(self) -> None:
        self._form = form = form_box(self.controlArea, "Test")
        self.target_combo = ClassCombo(self, self._change_target, "(automatic)")
        self.time_spin = self._optional_spin("time", "(automatic)", maximum=1e9)
        self.by_combo = ChoiceCombo(self, "by", self.restart, **narrow(12))
        self.groups_combo = ChoiceCombo(self, "groups", self.handleNewSignals, **narrow(12))
        self.folds_spin = gui.spin(
            None, self, "folds", 2, MOST_FOLDS, callback=self.handleNewSignals, **SPIN
        )
        self.cut_off_spin = self._optional_spin("cut_off", "(the models' own)", decimals=3)
        for label, control, tooltip in (
            ("Target class:", self.target_combo, "The class that counts as the event."),
            ("Risk by:", self.time_spin, "The time by which risks are checked. 0 is automatic."),
            ("Subgroups:", self.by_combo, "The measures are also given for each of its values."),
            ("Groups:", self.groups_combo, "Rows that belong together, as a patient's visits do."),
            ("Folds:", self.folds_spin, "Each part is predicted by a fit to the other parts."),
            ("Decide from:", self.cut_off_spin, "For What Changed: one cut-off for both models."),
        ):
            control.setToolTip(tooltip)
            form.addRow(label, control)
        self.order_box = gui.vBox(self.controlArea, "Order")
        self.order_label = wrapping_label(self.order_box)
        gui.checkBox(self.order_box, self, "swapped", "Swap them", callback=self.handleNewSignals)
        gui.vBox(self.controlArea, "Result").layout().addWidget(self.status_panel)
        gui.rubber(self.controlArea)

        self.save_button = add_button(self.controlArea, "Save Plot", lambda: None)
        self.save_button.setMenu(menu := QMenu(self))
        self._decision_actions = []
        for title, kind in (
            ("Calibration Plot", calibration_plot),
            ("Decision Curve", decision_plot),
        ):
            for suffix in "svg", "pdf":
                action = menu.addAction(f"{title} as {suffix.upper()}…")
                action.triggered.connect(lambda _, a=(title, kind, suffix): self.save_plot(*a))
                self._decision_actions += [action] * (kind is decision_plot)

    def _optional_spin(self, setting: str, unset: str, **properties: Any) -> QDoubleSpinBox:
        """Its lowest value stands for None."""

        def changed(value: float) -> None:
            setattr(self, setting, None if value == spin.minimum() else value)
            self.restart()

        spin = QDoubleSpinBox(specialValueText=unset, **{"maximum": 1e12, **properties}, **SPIN)
        spin.setValue(getattr(self, setting) or 0)
        spin.valueChanged.connect(changed)
        return spin

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.model
    def set_model(self, index: int, model: Model | None) -> None:
        self.models[index] = model

    @Inputs.model.insert
    def insert_model(self, index: int, model: Model | None) -> None:
        self.models.insert(index, model)

    @Inputs.model.remove
    def remove_model(self, index: int) -> None:
        del self.models[index]

    @Inputs.learner
    def set_learner(self, index: int, learner: Learner | None) -> None:
        self.learners[index] = learner

    @Inputs.learner.insert
    def insert_learner(self, index: int, learner: Learner | None) -> None:
        self.learners.insert(index, learner)

    @Inputs.learner.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    @property
    def predictors(self) -> list[Any]:
        given = [*filter(None, [*map(with_own_threshold, self.models), *self.learners])]
        return given[::-1] if self.swapped else given

    @property
    def _is_timed(self) -> bool:
        return has_times(self.data) or any(getattr(model, "ends", None) for model in self.models)

    def handleNewSignals(self) -> None:
        self.results = Results()
        self._list_choices()
        self.restart()

    def _change_target(self) -> None:
        """Another event means other fits, and another class does not."""
        (self.handleNewSignals if self._is_timed else self.restart)()

    def _list_choices(self) -> None:
        domain, predictors = Domain([]) if self.data is None else self.data.domain, self.predictors
        columns = [*domain.metas, *domain.attributes]
        few = [v.name for v in columns if len(getattr(v, "values", ())) <= MOST_SUBGROUPS]
        self.by_combo.set_choices({None: "(none)"} | {name: name for name in few})
        names = {variable.name: variable.name for variable in columns}
        self.groups_combo.set_choices({"auto": "(automatic)", None: "(none)"} | names)
        self.target_combo.list_classes(self.data)
        has_classes = domain.has_discrete_class and not self._is_timed
        show_row(self._form, self.target_combo, has_classes or (self._is_timed and not self.models))
        show_row(self._form, self.time_spin, self._is_timed)
        show_row(self._form, self.folds_spin, bool(self.learners))
        show_row(self._form, self.cut_off_spin, self._request().compares)
        is_number = any(getattr(m, "error", None) is not None for m in self.models)
        self.cut_off_spin.setSingleStep(1 if is_number else 0.05)
        self.order_box.setVisible(len(predictors) == 2)
        places = zip(("First", "Second"), predictors)
        self.order_label.setText("\n".join(f"{place}: {one.name}" for place, one in places))

    def _request(self) -> Request:
        return Request(
            self.predictors,
            self.data,
            None if self.target_combo.isHidden() else self.target_class,
            self.by_combo.chosen,
            self.time if self._is_timed else None,
            self.groups_combo.chosen,
            self.folds,
            self.cut_off,
        )

    def restart(self) -> None:
        self.cancel()
        count, problem = len(self.models) + len(self.learners), idle_link(self, "Model", "Learner")
        if count > 2:
            problem = f"{count} models and learners are connected, and this takes one or two."
        self.Information.no_model(shown=not count)
        self.Information.no_data(shown=count and self.data is None)
        self._show(Results(self.results.trial, problem=problem))
        if self.predictors and self.data is not None and not problem:
            is_fitting = self.learners and self.results.trial is None
            headline = "Cross-validating…" if is_fitting else "Testing…"
            self.work(headline, run, self._request(), self.results.trial)

    def on_done(self, results: Results) -> None:
        self._show(results)

    def on_exception(self, error: Exception) -> None:
        show_error(self.Error.not_validated, error)
        self.status_panel.show_result("No results")

    def _show(self, results: Results) -> None:
        self.results = _, found, comparison, problem = results
        self.Error.not_validated.clear()
        self.Warning.clear()
        if problem:
            (self.Warning.partly_done if found or comparison else self.Error.not_validated)(problem)
        doubts = results.trial.doubts if results.trial and found else []
        self.Warning.doubtful("\n".join(doubts), shown=bool(doubts))
        headline = wording.headline(found) if found else "Compared" if comparison else "No results"
        details = wording.details(found) if found else []
        self.status_panel.show_result(headline, details)
        self.pages.show_results(
            found, comparison, problem or " ".join(map(str, self.Information.active))
        )
        self.save_button.setEnabled(found is not None)
        has_risks = found is not None and found.has_risks
        for action in self._decision_actions:
            action.setEnabled(has_risks)
        self.Outputs.measures.send(found and found.to_table())
        self.Outputs.calibration.send(found and found.calibration_table())
        self.Outputs.decision_curve.send(found.decision_table() if found and has_risks else None)
        self.Outputs.changes.send(comparison and comparison.to_table())
        self.Outputs.changed_rows.send(comparison and comparison.changed_rows)

    def save_plot(self, title: str, kind: Callable, suffix: str) -> None:
        found, name = self.results.validation, f"{title.lower().replace(' ', '-')}.{suffix}"
        path = path_to_save(self, f"Save {title}", suffix.upper(), Path(name))
        if found is not None and path is not None:
            self.Warning.not_saved.clear()
            try:
                save_plot(kind, found, path)
            except (OSError, ValueError) as error:
                self.Warning.not_saved(getattr(error, "strerror", error))

    def send_report(self) -> None:
        _, found, comparison, problem = self.results
        if found is not None:
            self.report_raw("Methods", paragraphs(*wording.methods(found)))
            self.report_raw("Results", paragraphs(*wording.results(found), *found.notes))
            self.report_raw(wording.measure_grid(found).as_html())
            for view in self.pages.calibration, self.pages.decisions:
                if view.plot is not None:
                    self.report_raw(as_image(view.plot))
            if grid := wording.subgroup_grid(found):
                self.report_raw("Subgroups", grid.as_html())
        if comparison is not None:
            self.report_raw("What changed", display.as_html(comparison))
        if problem:
            self.report_raw(paragraphs(problem))
