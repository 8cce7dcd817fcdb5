import ast
import tempfile
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtGui import QImage
from AnyQt.QtTest import QTest
from Orange.classification import MajorityLearner
from Orange.data import Table
from Orange.widgets.tests.base import WidgetTest
from orangewidget.io import PngFormat

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.analysis.size_curve import size_curve
from orangecontrib.rules.widgets.owrulesizecurve import OWRuleSizeCurve
from orangecontrib.rules.widgets.size_curve.plot import LOSS_COLOR
from tests.widgets.table_models import PRICES, click, enter

TITANIC = Table("titanic")
SETTINGS = {"refine": False, "nsampling": 5}
OUTPUTS = "Learner", "Model", "Curve"


class TestOWRuleSizeCurve(WidgetTest):
    def setUp(self):
        self.learner = CN2EVCUnorderedLearner(max_rules=5, **SETTINGS)
        self.open({"folds": 2})

    def open(self, settings):
        self.widget = self.create_widget(OWRuleSizeCurve, stored_settings=settings)
        self.widget.show()

    def connect(self, data=TITANIC):
        self.send_signals([("Learner", self.learner), ("Data", data)])
        self.wait_until_finished(timeout=120_000)  # the first fit on a machine compiles
        self.process_events()

    def point(self, size):
        plot = self.widget.plot
        y = plot.auc_plot.vb.viewRect().center().y()
        return plot.mapFromScene(plot.auc_plot.vb.mapViewToScene(QPointF(size, y)))

    def click_at(self, size):
        QTest.mouseClick(self.widget.plot.viewport(), Qt.LeftButton, pos=self.point(size))

    def limit(self):
        limit = self.get_output("Learner").max_rules
        assert limit == self.widget.limit_spin.value() == self.widget.plot.limit
        return limit

    @pytest.mark.slow
    def test_the_curve_is_the_scripts_and_the_limit_starts_at_its_suggestion(self):
        self.connect()
        enter(self.widget.controls.folds, 3)
        curve = size_curve(self.learner, TITANIC, 3)
        np.testing.assert_array_equal(self.get_output("Curve").X, curve.to_table().X)
        assert self.limit() == curve.suggested_size

    @pytest.mark.slow
    def test_a_click_sets_the_limit_and_keeps_the_curve(self):
        self.connect()
        curve = self.get_output("Curve")
        self.click_at(2.3)
        assert self.limit() == 2 and self.learner.max_rules == 5
        expected = CN2EVCUnorderedLearner(max_rules=2, **SETTINGS)(TITANIC)
        assert str(self.get_output("Model")) == str(expected)
        assert self.get_output("Curve") is curve
        self.click_at(0)
        assert self.limit() == 1

    def test_a_drag_fits_when_it_ends(self):
        self.connect()
        viewport, before = self.widget.plot.viewport(), self.get_output("Model")
        QTest.mousePress(viewport, Qt.LeftButton, pos=self.point(1))
        QTest.mouseMove(viewport, self.point(3))
        assert self.widget.plot.limit == 3 and self.get_output("Model") is before
        QTest.mouseRelease(viewport, Qt.LeftButton, pos=self.point(3))
        assert self.limit() == 3

    @pytest.mark.slow
    def test_the_limit_is_saved_until_the_suggestion_is_asked_for(self):
        self.connect()
        enter(self.widget.limit_spin, 1)
        self.open(ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget))))
        self.connect()
        assert self.limit() == 1
        click(self.widget.suggest_button)
        assert self.limit() == self.widget.curve.suggested_size > 1

    @pytest.mark.slow
    def test_cancel_and_restart(self):
        self.connect()
        self.send_signal("Data", TITANIC[::2])
        click(self.widget.status_panel.cancel_button)
        assert [self.get_output(name) for name in OUTPUTS] == [None] * 3
        click(self.widget.status_panel.restart_button)
        assert self.get_output("Model").class_counts.sum() == 1101

    def test_default_learner(self):
        self.learner = None
        self.connect()
        expected = CN2EVCUnorderedLearner(max_rules=self.limit())
        assert self.get_output("Learner").params == expected.params

    def test_no_rules(self):
        data = TITANIC.copy()
        with data.unlocked():
            data.X[:] = 0
        self.connect(data)
        assert self.widget.Warning.no_gain.is_shown()
        assert not self.get_output("Model").rules and self.limit() == 1

    @pytest.mark.slow
    def test_a_number(self):
        self.learner = CN2EVCUnorderedLearner()
        self.connect(PRICES)
        self.click_at(1)
        plot = self.widget.plot
        assert len(self.get_output("Model").rules) == self.limit() == 1
        assert plot.loss_plot.getAxis("left").labelText == "RMSE (lower is better)"
        labels = [label.toPlainText() for *_, label in plot._marks]
        assert labels[0] == f"1 rule: RMSE {plot.curve.loss[1]:,.0f}" and "R²" in labels[1]
        self.widget.create_report_html()
        assert "Lowest RMSE" in self.widget.report_html

    @pytest.mark.slow
    def test_bad_inputs(self):
        widget, good = self.widget, self.learner
        for learner, data, message in (
            (good, None, widget.Information.no_data),
            (good, TITANIC[:, :3], widget.Error.not_learned),
            (good, TITANIC[:1], widget.Error.not_learned),
            (MajorityLearner(), TITANIC, widget.Error.other_learner),
        ):
            self.learner = good
            self.connect()
            assert not widget.Error.active
            self.learner = learner
            self.connect(data)
            self.click_at(1)
            assert message.is_shown() and widget.plot.curve is None
            assert [self.get_output(name) for name in OUTPUTS] == [None] * 3

    @pytest.mark.slow
    def test_report_and_image(self):
        self.connect()
        self.widget.create_report_html()
        assert "<img" in self.widget.report_html
        assert self.widget.model.rules[0].premise in self.widget.report_html
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "curve.png"))
            PngFormat.write(path, self.widget.plot)
            image = QImage(path)
        middle = image.width() // 2
        assert LOSS_COLOR in {image.pixelColor(middle, y).name() for y in range(image.height())}
