"""The Sequential Covering widget."""

from html import escape

from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.utils.annotated_data import ANNOTATED_DATA_SIGNAL_NAME
from Orange.widgets.utils.owlearnerwidget import OWBaseLearner
from Orange.widgets.widget import Output
from orangecontrib.rules.icons import icon_path

from ..learners.checks import MAX_CLASSES
from ..learners.sequential.learner import SequentialCoveringLearner
from ..model import FirstMatch, Vote
from ..model.display import row_count
from .common.learner_base import RuleLearnerWidget
from .common.opening_size import open_at
from .common.resolution_box import ResolutionMixin
from .covering.controls import CoveringControlsMixin
from .covering.picture import STEP_COLORS
from .covering.stepper import CoveringStepper


class OWSequentialCovering(CoveringControlsMixin, ResolutionMixin, RuleLearnerWidget):
    name = "Sequential Covering"
    description = "Learn rules one at a time, and step through how each covers the rows."
    icon = icon_path("SequentialCovering.svg")
    priority = 50
    keywords = "separate and conquer, rule induction, decision list, step by step"

    LEARNER = SequentialCoveringLearner
    want_main_area = True
    resizing_enabled = True
    graph_name = "stepper.view.picture"

    class Outputs(OWBaseLearner.Outputs):
        covered_data = Output("Covered Data", Table, default=True)
        remaining_data = Output("Remaining Data", Table)
        annotated_data = Output(ANNOTATED_DATA_SIGNAL_NAME, Table)

    resolution: str = Setting("first-match")
    #: Where the step-through view stands. A move of -1 is the finished rule.
    step_index: int = Setting(0, schema_only=True)
    move_index: int = Setting(-1, schema_only=True)

    def add_main_layout(self) -> None:
        self.add_covering_boxes(self.controlArea, self.settings_changed)
        self.add_resolution_box(self.controlArea, self._resolution_set)
        self._enable_default_class()
        self.stepper = CoveringStepper()
        self.stepper.moved.connect(self._moved)
        self.mainArea.layout().addWidget(self.stepper)
        self.stepper.view.setFocus()
        open_at(self, 1150, 720)

    def handleNewSignals(self) -> None:
        target = None if self.data is None else self.data.domain.class_var
        self.list_classes(target.values[:MAX_CLASSES] if target and target.is_discrete else None)
        self.show_classes(self.data)
        super().handleNewSignals()

    def create_learner(self) -> SequentialCoveringLearner:
        return SequentialCoveringLearner(
            **self.covering_arguments(),
            **self.resolution_arguments(),
            preprocessors=self.preprocessors,
        )

    def get_learner_parameters(self) -> list[tuple[str, str]]:
        return self.covering_parameters() + self.resolution_parameters()

    def model_changed(self) -> None:
        if self.model is None or self.learner is None:
            self.stepper.show_message(
                "Connect data to see it covered, rule by rule." if self.data is None else ""
            )
        else:
            position = self.step_index, self.move_index
            self.stepper.show_steps(self.model.steps, self.learner.measure, *position)
        self._send_rows()

    def _resolution_set(self) -> None:
        self._enable_default_class()
        self.settings_changed()

    def _enable_default_class(self) -> None:
        self.fields["default_class"].setEnabled(self.resolution in (FirstMatch.name, Vote.name))

    def _moved(self) -> None:
        self.step_index, move = self.stepper.step_index, self.stepper.move_index
        finished = move == len(self.stepper.steps[self.step_index].moves) - 1
        self.move_index = -1 if finished else move
        self._send_rows()

    def _send_rows(self) -> None:
        covered = remaining = annotated = None
        if self.stepper.steps and self.data is not None:
            step = self.stepper.steps[self.stepper.step_index]
            rows = step.rows(self.data, self.stepper.move_index)
            covered, remaining = (
                self.data[mask] if mask.any() else None for mask in (rows.covered, rows.remaining)
            )
            annotated = rows.annotate(self.data)
            annotated.domain.metas[-1].attributes["colors"] = dict(STEP_COLORS)
        self.Outputs.covered_data.send(covered)
        self.Outputs.remaining_data.send(remaining)
        self.Outputs.annotated_data.send(annotated)

    def send_report(self) -> None:
        super().send_report()
        if self.stepper.steps:
            self.report_plot(self.stepper.position_label.text())
            table = [["Rule", "Removed", "Covered", "Remaining"]]
            for step in self.stepper.steps:
                covered, removed, remaining = (row_count(of.sum()) for of in step.counts())
                table.append([escape(str(step.rule)), removed, covered, remaining])
            self.report_table("Steps", table, header_rows=1)
