"""The Score Card widget."""

from pathlib import Path

from AnyQt.QtGui import QPageLayout
from AnyQt.QtPrintSupport import QPrintDialog, QPrinter
from AnyQt.QtWidgets import QDoubleSpinBox
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg
from orangecontrib.rules.icons import icon_path

from ..analysis.inputs import seen_rows, training_rows
from ..learners.score_card.learner import MAX_POINTS, MAX_RULES, ScoreCardLearner
from ..model.markup import paragraphs
from ..model.print_names import unit_doubts
from .common.controls import (
    SPIN,
    ClassCombo,
    add_button,
    form_box,
    has_times,
    path_to_save,
    show_row,
)
from .common.idle_links import idle_link
from .common.learner_base import RuleLearnerWidget
from .common.opening_size import open_at
from .common.reporting import report_items
from .common.text import wrapping_label
from .kit.page import PageView, print_on
from .nomogram.card.risks import tested
from .nomogram.card.saving import save_score_card
from .nomogram.card.text import score_card

DEFAULT_SOURCE = "CN2 EVC Rules, with its defaults"


class OWScoreCard(RuleLearnerWidget):
    name = "Score Card"
    description = "Learn a few rules with small whole points, to print and add up by hand."
    icon = icon_path("ScoreCard.svg")
    priority = 35
    keywords = "score card, scorecard, scoring sheet, risk score, points, checklist, bedside"

    LEARNER = ScoreCardLearner
    want_main_area = True
    resizing_enabled = True

    class Inputs:  # not Orange's, whose Data is not the default for a new link
        data = Input("Data", Table, default=True)
        test_data = Input("Test Data", Table)
        preprocessor = Input("Preprocessor", Preprocess)
        source = Input("Learner", Learner)

    class Warning(RuleLearnerWidget.Warning):
        not_saved = Msg("The card was not saved: {}")
        not_tested = Msg("Test Data is not used. {}")
        doubtful_test = Msg("Test Data: {}")
        seen_rows = Msg("{} of Test Data's {} rows are training rows, which flatter the card.")

    max_rules: int = Setting(5)
    max_points: int = Setting(5)
    target_class: str | None = Setting(None, schema_only=True)
    #: For the time to an event. None is the learner's choice.
    horizon: float | None = Setting(None, schema_only=True)

    source: Learner | None = None
    test_data: Table | None = None
    #: The test data, if the card can be tested on it.
    _tested_on: Table | None = None
    _test_is_new = False
    #: The inputs that the card was learned from.
    _learned_from: tuple = ()

    def __init__(self) -> None:
        super().__init__()
        self.model_changed()
        open_at(self, 1200, 680)

    def add_main_layout(self) -> None:
        self._form = form = form_box(self.controlArea, "Card")
        self.source_label = wrapping_label(text=DEFAULT_SOURCE)
        self.source_label.setToolTip("Connect a rule learner to take the rules from it.")
        form.addRow("Rules from:", self.source_label)
        self.target_combo = ClassCombo(self, self.settings_changed, "(automatic)")
        self.target_combo.setToolTip("The class that the points are for, against the rest.")
        form.addRow("Target class:", self.target_combo)
        self.horizon_spin = QDoubleSpinBox(maximum=1e9, specialValueText="(automatic)", **SPIN)
        self.horizon_spin.setToolTip("The card gives the risk by this time. 0 is automatic.")
        self.horizon_spin.setValue(self.horizon or 0)
        self.horizon_spin.valueChanged.connect(self._set_horizon)
        form.addRow("Horizon:", self.horizon_spin)
        for label, setting, most in (
            ("Most rules:", "max_rules", MAX_RULES),
            ("Most points per rule:", "max_points", MAX_POINTS),
        ):
            spin = gui.spin(None, self, setting, 1, most, callback=self.settings_changed, **SPIN)
            form.addRow(label, spin)
        self._follow_data()

        self.paper_box = gui.hBox(self.controlArea)
        add_button(self.paper_box, "Save PDF…", self.save_pdf)
        add_button(self.paper_box, "Print…", self.print_card)
        self.view = PageView()
        self.mainArea.layout().addWidget(self.view)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        super().set_data(data)

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        super().set_preprocessor(preprocessor)

    @Inputs.test_data
    @check_sql_input
    def set_test_data(self, data: Table | None) -> None:
        self.test_data, self._test_is_new = data, True

    @Inputs.source
    def set_source(self, learner: Learner | None) -> None:
        self.source = learner
        default = "–" if idle_link(self, "Learner") else DEFAULT_SOURCE
        self.source_label.setText(default if learner is None else learner.name)

    def handleNewSignals(self) -> None:
        inputs = self.data, self.source, self.preprocessors, bool(idle_link(self, "Learner"))
        are_same = [*map(id, inputs)] == [*map(id, self._learned_from)]
        only_test, self._test_is_new = self._test_is_new and are_same, False
        if only_test:
            self.model_changed()
        else:
            self._learned_from = inputs
            self._follow_data()
            super().handleNewSignals()

    def _follow_data(self) -> None:
        self.target_combo.list_classes(self.data)
        # Without data, the learner may still get a time and an event from Test and Score.
        is_timed = has_times(self.data) or (self.data is None and bool(self.horizon))
        show_row(self._form, self.horizon_spin, is_timed)

    def _set_horizon(self, time: float) -> None:
        self.horizon = time or None
        self.settings_changed()

    def create_learner(self) -> ScoreCardLearner:
        if idle := idle_link(self, "Learner"):
            raise ValueError(idle)
        return ScoreCardLearner(
            self.source,
            self.max_rules,
            self.max_points,
            self.target_class,
            self.preprocessors,
            self.horizon,
        )

    def model_changed(self) -> None:
        self.Warning.not_saved.clear()
        self._check_test_data()
        self.paper_box.setEnabled(self.model is not None)
        waiting = paragraphs("Connect data to see its card.") if self.data is None else ""
        self.view.show_page(self._html() or waiting)

    def _check_test_data(self) -> None:
        model, data, self._tested_on = self.model, self.test_data, None
        for message in self.Warning.not_tested, self.Warning.doubtful_test, self.Warning.seen_rows:
            message.clear()
        if model is None or data is None:
            return
        try:
            tested(model, data)
        except ValueError as error:
            self.Warning.not_tested(str(error))
            return
        self._tested_on = data
        doubts = model.check_data(data) + unit_doubts(model, data)
        self.Warning.doubtful_test("\n".join(doubts), shown=bool(doubts))
        seen = seen_rows(data, training_rows(model))
        self.Warning.seen_rows(f"{seen:,}", f"{len(data):,}", shown=bool(seen))

    def save_pdf(self) -> None:
        model, data = self.model, self._tested_on
        path = path_to_save(self, "Save Score Card", "PDF", Path("score-card.pdf"))
        if model is not None and path is not None:
            self.Warning.not_saved.clear()
            try:
                save_score_card(model, path, data)
            except (OSError, ValueError) as error:
                self.Warning.not_saved(getattr(error, "strerror", error))

    def print_card(self) -> None:
        printer, html = QPrinter(QPrinter.HighResolution), self._html()
        printer.setPageOrientation(QPageLayout.Landscape)
        if QPrintDialog(printer, self).exec():
            print_on(printer, html)

    def get_learner_parameters(self) -> list[tuple[str, object]]:
        return [
            ("Rules from", self.source_label.text()),
            ("Target class", self.target_combo.currentText()),
            *[("Horizon", self.horizon_spin.text())] * has_times(self.data),
            ("Most rules", self.max_rules),
            ("Most points per rule", self.max_points),
        ]

    def send_report(self) -> None:
        super().send_report()
        if self.test_data is not None:
            items = {"Name": self.test_data.name, "Rows": len(self.test_data)}
            report_items(self, "Test Data", items)
        if self.model is not None:
            self.report_raw("Score card", self._html())

    def _html(self) -> str:
        return "" if self.model is None else score_card(self.model, data=self._tested_on)
