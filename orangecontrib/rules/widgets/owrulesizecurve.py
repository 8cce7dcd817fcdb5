"""The Rule Size Curve widget."""

from collections.abc import Callable
from copy import copy

from AnyQt.QtCore import QSignalBlocker
from AnyQt.QtWidgets import QLabel, QSpinBox
from Orange.data import Table
from Orange.util import wrap_callback
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output, OWWidget
from orangecontrib.rules.icons import icon_path

from ..analysis.size_curve import SizeCurve, size_curve
from ..learners.evc import CN2EVCUnorderedLearner
from ..model import RuleModel, display
from .common.background import error_text, show_error
from .common.controls import SPIN, add_button
from .common.opening_size import open_at
from .common.refitting_base import RefittingWidget
from .common.reporting import report_data, report_items, report_rules
from .size_curve.plot import SizePlot, rule_count


def limit_on(curve: SizeCurve, chosen: int | None) -> int:
    """The chosen or else the suggested size, within the curve. A learner's least limit is 1."""
    return max(min(chosen or curve.suggested_size, int(curve.sizes[-1])), 1)


def run(
    learner: CN2EVCUnorderedLearner,
    data: Table,
    folds: int,
    curve: SizeCurve | None,
    chosen: int | None,
    progress_callback: Callable,
) -> tuple[SizeCurve, CN2EVCUnorderedLearner, RuleModel]:
    """The curve, unless it is known already, and then a fit to all the rows."""
    report, done = progress_callback, 0.0
    if curve is None:
        done = folds / (folds + 1)
        curve = size_curve(learner, data, folds, progress_callback=wrap_callback(report, 0, done))
    learner = copy(learner)
    learner.max_rules = limit_on(curve, chosen)
    return curve, learner, learner(data, wrap_callback(report, done, 1))


class OWRuleSizeCurve(RefittingWidget):
    name = "Rule Size Curve"
    description = "See how well each number of rules predicts, and choose how many to keep."
    icon = icon_path("RuleSizeCurve.svg")
    priority = 40
    keywords = "model size, number of rules, cross validation, log loss, auc, rmse"

    class Outputs:
        learner = Output("Learner", CN2EVCUnorderedLearner, dynamic=False)
        model = Output("Model", RuleModel, dynamic=False)
        curve = Output("Curve", Table)

    class Error(RefittingWidget.Error):
        other_learner = Msg(
            "Only CN2 EVC Rules adds its rules one at a time, so only it has a size curve. "
            "Connect that learner, or none."
        )

    class Warning(OWWidget.Warning):
        no_gain = Msg("No number of rules predicts clearly better than no rules at all.")

    graph_name = "plot"

    #: None follows the curve's suggestion.
    max_rules: int | None = Setting(None, schema_only=True)
    folds: int = Setting(5)

    def __init__(self) -> None:
        super().__init__()
        self.curve: SizeCurve | None = None
        self.model: RuleModel | None = None

        self.limit_box = gui.vBox(self.controlArea, "Limit")
        row = gui.hBox(self.limit_box)
        gui.widgetLabel(row, "Most rules:")
        self.limit_spin = QSpinBox(minimum=1, **SPIN)
        self.limit_spin.setToolTip("The limit of the Learner and the Model. Or click the plot.")
        self.limit_spin.valueChanged.connect(self._choose)
        row.layout().addWidget(self.limit_spin)
        self.suggest_button = add_button(
            self.limit_box,
            "Use the Suggested Limit",
            lambda: self._choose(None),
            "<p>The fewest rules whose loss is in the blue band, "
            "which reaches one standard error above the lowest.</p>",
        )
        self.landmarks_label = QLabel()
        self.limit_box.layout().addWidget(self.landmarks_label)
        key = "The blue band is within one standard error of the lowest loss."
        self.limit_box.layout().addWidget(QLabel(key, wordWrap=True))
        box = gui.vBox(self.controlArea, "Cross-validation")
        spin = gui.spin(
            box, self, "folds", 2, 20, label="Folds:", callback=self.handleNewSignals, **SPIN
        )
        spin.setToolTip("Each part of the rows is predicted by rules learned from the other parts.")
        gui.vBox(self.controlArea, "Model").layout().addWidget(self.status_panel)
        gui.rubber(self.controlArea)

        self.plot = SizePlot()
        self.plot.limit_picked.connect(self._choose)
        self.mainArea.layout().addWidget(self.plot)
        open_at(self, 920, 620)
        self.handleNewSignals()

    def handleNewSignals(self) -> None:
        self._set_curve(None)
        self.restart()

    def restart(self) -> None:
        self.cancel()
        self.model = None
        self.Outputs.learner.send(None)
        self.Outputs.model.send(None)
        if not self.check_inputs(CN2EVCUnorderedLearner):
            self.status_panel.show_result("No model")
            return
        headline = "Learning…" if self.curve else "Cross-validating…"
        self.work(headline, run, self.learner, self.data, self.folds, self.curve, self.max_rules)

    def _choose(self, limit: int | None) -> None:
        self.max_rules = limit
        self._show_limit()
        self.restart()

    def on_done(self, result: tuple[SizeCurve, CN2EVCUnorderedLearner, RuleModel]) -> None:
        curve, learner, self.model = result
        if curve is not self.curve:
            self._set_curve(curve)
        self.model.instances = self.data
        # Of a model with rules, the notes would say that it reached the limit just chosen.
        notes = [] if self.model.rules else self.model.notes
        self.status_panel.show_result(display.summary(self.model), notes)
        self.Outputs.learner.send(learner)
        self.Outputs.model.send(self.model)

    def on_exception(self, error: Exception) -> None:
        show_error(self.Error.not_learned, error)
        self.status_panel.show_result("No model", [error_text(error)])

    def _set_curve(self, curve: SizeCurve | None) -> None:
        self.curve = curve
        self.plot.show_curve(curve)
        self.limit_box.setEnabled(curve is not None)
        self.landmarks_label.setText("\n".join(f"{k}: {v}" for k, v in self._landmarks().items()))
        self.Warning.no_gain(shown=curve is not None and curve.suggested_size == 0)
        self._show_limit()
        self.Outputs.curve.send(None if curve is None else curve.to_table())

    def _landmarks(self) -> dict[str, str]:
        curve = self.curve
        return {
            "Suggested": rule_count(curve.suggested_size) if curve else "–",
            f"Lowest {curve.measures[0] if curve else 'loss'}": rule_count(curve.best_size)
            if curve
            else "–",
        }

    def _show_limit(self) -> None:
        self.suggest_button.setEnabled(self.max_rules is not None)
        if self.curve is None:
            return
        limit = limit_on(self.curve, self.max_rules)
        with QSignalBlocker(self.limit_spin):
            self.limit_spin.setMaximum(max(int(self.curve.sizes[-1]), 1))
            self.limit_spin.setValue(limit)
        self.plot.show_limit(limit)

    def send_report(self) -> None:
        if self.curve is None:
            return
        items = {"Learner": self.learner.name, "Folds": self.folds, **self._landmarks()}
        report_items(self, "", {**items, "Most rules": self.limit_spin.value()})
        self.report_plot()
        report_data(self, self.data)
        report_rules(self, self.model)
