import threading

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.widgets.tests.base import WidgetTest
from orangecanvas.registry.discovery import WidgetSpecificationError
from orangecanvas.styles import breeze_dark
from orangewidget.workflow.discovery import widget_desc_from_module

from orangecontrib.rules.learners.base import RuleLearner
from orangecontrib.rules.widgets.common import learner_base
from orangecontrib.rules.widgets.kit.colors import contrast
from orangecontrib.rules.widgets.owruleeditor import OWRuleEditor
from tests.widgets.table_models import click, tick, titanic_model

TITANIC = Table("titanic")


class GatedLearner(RuleLearner):
    """Reports progress until its gate opens, so that a test decides when a fit ends."""

    def __init__(self, gate, error):
        super().__init__()
        self.gate, self.error, self.ended = gate, error, threading.Event()

    def __call__(self, data, progress_callback):
        try:
            while not self.gate.wait(0.002):
                progress_callback(0.4, "Waiting <here>")
        finally:
            self.ended.set()
        if self.error:
            raise self.error
        model = titanic_model(data)
        model.notes = ["A <b>note"]
        return model


class Widget(learner_base.RuleLearnerWidget):
    name = "Gated"
    LEARNER = GatedLearner

    def add_main_layout(self):
        self.gate, self.error_to_raise, self.seen = threading.Event(), None, []
        self.gate.set()

    def create_learner(self):
        return GatedLearner(self.gate, self.error_to_raise)

    def model_changed(self):
        self.seen.append(self.model)

    def get_learner_parameters(self):
        return [("Odd", "<i>"), ("Switch", False)]


def test_the_base_is_no_widget():
    with pytest.raises(WidgetSpecificationError):
        widget_desc_from_module(learner_base)


class TestRuleLearnerWidget(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(Widget)
        self.panel = self.widget.status_panel
        self.send_signal("Data", TITANIC)
        self.first = self.get_output("Model")

    def start_held_fit(self):
        self.widget.gate.clear()
        self.addCleanup(self.widget.gate.set)
        self.widget.settings_changed()
        self.process_events(lambda: self.panel.details.text() == "Waiting <here>")
        return self.widget.learner

    def rename(self, name):
        QTest.keyClicks(self.widget.name_line_edit, name)
        QTest.keyClick(self.widget.name_line_edit, Qt.Key_Return)

    def test_shows_the_model(self):
        assert self.panel.headline.text().startswith("4 rules")
        assert self.panel.details.text() == "A <b>note"
        assert self.panel.details.textFormat() == Qt.PlainText
        assert self.widget.seen[-1] is self.first
        self.send_signal("Data", None)
        assert self.get_output("Model") is None and self.widget.seen[-1] is None
        assert "Connect data" in self.panel.headline.text()

    def test_cancel_leaves_no_model_and_restart_brings_one(self):
        learner = self.start_held_fit()
        assert self.widget.progressBarValue == 40 and self.widget.isInvalidated()
        click(self.panel.cancel_button)
        assert learner.ended.wait(5)
        assert self.get_output("Model") is None
        assert self.panel.headline.text() == "Cancelled"
        self.widget.gate.set()
        click(self.panel.restart_button)
        assert self.get_output("Model") not in (None, self.first)

    def test_a_new_fit_cancels_the_old(self):
        learner = self.start_held_fit()
        self.send_signal("Data", TITANIC[::2])
        assert learner.ended.wait(5)
        self.widget.gate.set()
        assert self.get_output("Model").class_counts.sum() == 1101

    def test_a_change_with_auto_apply_off_cancels_the_fit_and_waits(self):
        learner = self.start_held_fit()
        tick(self.widget.apply_button.checkbox)
        self.widget.settings_changed()
        assert learner.ended.wait(5)
        self.widget.gate.set()
        self.rename("mine")
        assert self.get_output("Learner") is learner and self.get_output("Model") is None
        assert self.widget.Warning.outdated_learner.is_shown()
        click(self.widget.apply_button.button)
        assert self.get_output("Learner") is not learner
        assert self.get_output("Model").name == "mine"
        assert not self.widget.Warning.outdated_learner.is_shown()

    def test_renaming_needs_no_fit(self):
        self.rename("mine")
        assert self.get_output("Model") is self.first
        assert self.first.name == self.get_output("Learner").name == "mine"

    def test_renaming_during_a_fit(self):
        self.start_held_fit()
        self.rename("mine")
        self.widget.gate.set()
        assert self.get_output("Model").name == "mine"

    def test_errors_show_and_clear(self):
        for error, text in (ValueError("Bad {<b>}"), "Bad {<b>}"), (KeyError(1), "KeyError: 1"):
            self.widget.error_to_raise = error
            self.widget.settings_changed()
            assert self.get_output("Model") is None
            assert str(self.widget.Error.not_learned) == self.panel.details.text() == text
        self.widget.error_to_raise = None
        self.widget.settings_changed()
        assert self.get_output("Model") and not self.widget.Error.active

    def test_the_default_name_shows_on_a_dark_theme(self):
        self.addCleanup(QApplication.setPalette, QApplication.palette())
        QApplication.setPalette(breeze_dark())
        self.process_events()
        palette = self.widget.name_line_edit.palette()
        assert palette.base().color().lightness() < 128
        assert contrast(palette.placeholderText().color(), palette.base().color()) > 3

    def test_no_learner(self):
        for create, refused in (lambda: None, False), (lambda: int("x"), True):
            self.widget.create_learner = create
            self.widget.settings_changed()
            assert self.get_output("Learner") is None and self.get_output("Model") is None
            assert self.widget.Error.not_learned.is_shown() == refused

    def test_text_columns_are_named_and_the_report_keeps_text_as_text(self):
        domain = Domain(
            TITANIC.domain.attributes, TITANIC.domain.class_var, [StringVariable("<u>")]
        )
        self.send_signal("Data", TITANIC.transform(domain))
        self.wait_until_finished()
        assert "<u>" in str(self.widget.Information.text_columns)
        self.widget.create_report_html()
        html = self.widget.report_html
        assert "&lt;u&gt;" in html and "&lt;i&gt;" in html and "<u>" not in html
        assert "Switch:</b> No" in html and "IF sex = female THEN survived = yes" in html
        self.send_signal("Data", TITANIC)
        assert not self.widget.Information.active


class TestFaultsInTheTable(WidgetTest):
    def said(self, text, data):
        """The warnings, and all else that the widget says."""
        widget = self.create_widget(OWRuleEditor, stored_settings={"text": text})
        self.send_signal("Data", data, widget=widget)
        assert self.get_output("Model", widget=widget, wait=120_000)
        rest = [*map(str, widget.Information.active), widget.status_panel.details.text()]
        warnings = " ".join(map(str, widget.Warning.active))
        self.send_signal("Data", None, widget=widget)
        assert not list(widget.Warning.active)
        return warnings, " ".join(rest)

    def test_a_row_number_is_warned_of_once_and_only_if_used(self):
        data = Table("iris").add_column(ContinuousVariable("serial"), np.arange(150.0))
        warnings, rest = self.said("serial < 50 -> Iris-setosa", data)
        assert "numbers the rows: serial" in warnings and "serial" not in rest
        assert not self.said("petal length < 2 -> Iris-setosa", data)[0]

    def test_numbers_read_as_text_are_warned_of_once(self):
        data = Table("iris").add_column(StringVariable("dose"), ["1.5"] * 149 + ["n/a"])
        data = data.add_column(StringVariable("remark"), ["fine"] * 150)
        warnings, rest = self.said("petal length < 2 -> Iris-setosa", data)
        assert "dose (" in warnings and "dose" not in rest
        assert "remark" in rest and "remark" not in warnings
