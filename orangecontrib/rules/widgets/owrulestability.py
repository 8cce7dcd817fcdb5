"""The Rule Stability widget."""

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output, OWWidget
from orangecontrib.rules.icons import icon_path

from ..analysis.stability import MAX_REFITS, RuleStability, rule_stability
from ..learners.base import RuleLearner
from ..learners.column_notes import split_notes
from ..model import RuleModel, display
from .common.background import show_error
from .common.controls import SPIN
from .common.opening_size import open_at
from .common.refitting_base import RefittingWidget
from .common.reporting import report_data, report_items, report_texts
from .common.text import add_text_size, wrapping_label
from .rule_table.view import RuleView
from .stability.columns import stability_sheet

MEANING = (
    "Each refit learns from a random half of the rows. A rule recurs where a refit has a "
    "similar rule: one that covers nearly the same rows, or nearly all the others."
)
KEY = "A dot is a similar rule, the band holds their middle 90%, and the bar is the model's own."


class OWRuleStability(RefittingWidget):
    name = "Rule Stability"
    description = "See which rules come back when the model is learned again from other rows."
    icon = icon_path("RuleStability.svg")
    priority = 45
    keywords = "bootstrap, resampling, refit, recurrence, uncertainty, spread, band"

    class Outputs:
        model = Output("Model", RuleModel, dynamic=False)
        rules = Output("Rules", Table)

    class Error(RefittingWidget.Error):
        other_learner = Msg(
            "This learner is not a rule learner of this add-on. Connect CN2 EVC Rules, "
            "or pass the learner through Extract Rules."
        )

    class Warning(OWWidget.Warning):
        doubtful_columns = Msg("{}")

    want_main_area = False
    graph_name = "view"

    refits: int = Setting(50)
    sort_column: str = Setting("order", schema_only=True)
    sort_descending: bool = Setting(False, schema_only=True)
    text_size: int = Setting(100)

    def __init__(self) -> None:
        super().__init__()
        self.stability: RuleStability | None = None

        self.view = RuleView(sorting=self)
        self.view.copy_requested.connect(self.copy_to_clipboard)
        self.controlArea.layout().addWidget(self.view, 1)
        wrapping_label(self.controlArea, text=f"{MEANING} {KEY}")
        bar = self.buttonsArea
        bar.layout().addWidget(self.status_panel, 1)
        gui.widgetLabel(bar, "Refits:")
        spin = gui.spin(bar, self, "refits", 10, MAX_REFITS, 10, callback=self.restart, **SPIN)
        spin.setToolTip("More refits give steadier figures, and take longer.")
        add_text_size(bar, self, self.view.show_in)
        open_at(self, 1240, 640)
        self.handleNewSignals()

    def handleNewSignals(self) -> None:
        self.cancel()
        self._show(None)
        if self.check_inputs(RuleLearner):
            self.work("Learning…", rule_stability, self.learner, self.data, self.refits)

    def on_done(self, stability: RuleStability) -> None:
        stability.model.instances = self.data
        self._show(stability)

    def on_exception(self, error: Exception) -> None:
        show_error(self.Error.not_learned, error)
        self.status_panel.show_result("No model")

    def _show(self, stability: RuleStability | None) -> None:
        self.stability = stability
        sheet = stability_sheet(stability) if stability else None
        self.view.show_lines(sheet, sheet.matching() if sheet else [], [])
        faults, _ = split_notes(stability.model if stability else None)
        self.Warning.doubtful_columns("\n".join(faults), shown=bool(faults))
        headline = display.summary(stability.model) if stability else "No model"
        self.status_panel.show_result(headline, self._notes())
        self.Outputs.model.send(stability and stability.model)
        self.Outputs.rules.send(stability and stability.to_table())

    def _notes(self) -> list[str]:
        if self.stability is None:
            return []
        model = self.stability.model
        return ([] if model.rules else split_notes(model)[1]) + self.stability.notes

    def copy_to_clipboard(self) -> None:
        self.view.copy()

    def send_report(self) -> None:
        if self.stability is None:
            return
        summary = display.summary(self.stability.model)
        report_items(
            self, "", {"Learner": self.learner.name, "Model": summary, "Refits": self.refits}
        )
        self.report_raw(self.view.sheet.as_html(self.view.lines))
        notes = split_notes(self.stability.model)[0] + self._notes()
        report_texts(self, MEANING, "Brackets hold the middle 90% of the similar rules.", *notes)
        report_data(self, self.data)
