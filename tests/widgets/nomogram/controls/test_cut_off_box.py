import ast

from AnyQt.QtCore import QEvent, QPointF, Qt
from AnyQt.QtGui import QMouseEvent
from AnyQt.QtWidgets import QApplication
from Orange.classification import ThresholdClassifier
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate
from pytest import approx
from scipy.special import logit

from tests.nomogram_models import clinic, patients
from tests.widgets.nomogram.user import NomogramUser


class TestCutOff(NomogramUser, WidgetTest):
    """The four patients' probabilities are 92% and 12% for the ill, and 50% and 38% else."""

    def model_output(self):
        return self.get_output(self.widget.Outputs.model, widget=self.widget)

    def choose(self, source):
        simulate.combobox_activate_item(self.widget.source_combo, source)

    def mouse(self, kind, x):
        port, y = self.view.totals.viewport(), self.totals.cut_off_place().y()
        place = QPointF(self.view.totals.mapFromScene(QPointF(x, y)))
        event = QMouseEvent(kind, place, place, Qt.LeftButton, Qt.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(port, event)

    def test_without_one_the_model_passes_through(self):
        self.send(self.model, self.data)
        assert self.model_output() is self.model and self.totals.cut_off_place() is None
        self.send(None, self.data)
        assert self.model_output() is None

    def test_by_number(self):
        self.send(self.model, self.data[::-1])
        self.choose("By hand")
        self.widget.cut_off_spin.setValue(30)
        assert self.model_output().threshold == (0.3, 1) and self.model.threshold is None
        assert "1 hit (50% of 2) and 2 false alarms (100% of 2)" in self.words
        assert "predicts ill = yes" in self.words and self.case.probabilities[1] < 0.5
        assert self.output().get_column("predicted ill").tolist() == [1, 1, 0, 1]
        assert self.totals.cut_off_place().x() == approx(self.totals.axis.x(logit(0.3)))
        simulate.combobox_activate_item(self.widget.target_combo, "no")
        assert self.model_output().threshold == (0.3, 1)
        assert self.totals.cut_off_place().x() == approx(self.totals.axis.x(logit(0.7)))
        self.choose("None")
        assert self.model_output() is self.model

    def test_from_costs(self):
        self.send(self.model, self.data)
        self.choose("From costs")
        self.widget.miss_spin.setValue(9)
        assert self.model_output().threshold == (0.1, 1) and self.widget.cut_off_spin.value() == 10
        assert "2 hits" in self.words and "the errors cost 2." in self.words

    def test_a_drag_is_sent_when_it_ends(self):
        for classes in (("no", "yes"), ("no", "yes", "maybe")):
            model = clinic(classes=classes).with_threshold(0.5, "yes")
            self.open()
            self.send(model, patients(model))
            two = len(classes) == 2
            goal = self.totals.axis.x(logit(0.25)) if two else self.totals.bar.x(0.25)
            for start, expected in ((goal, 0.5), (self.totals.cut_off_place().x(), 0.25)):
                self.mouse(QEvent.MouseButtonPress, start)
                self.mouse(QEvent.MouseMove, goal)
                assert f"from {expected:.0%} up" in self.words and self.model_output() is model
                self.mouse(QEvent.MouseButtonRelease, goal)
                assert self.model_output().threshold == (expected, 1)
            self.widget.hide()

    def test_a_model_that_arrives_with_one_shows_it(self):
        for model in (self.model.with_threshold(0.2, 1), ThresholdClassifier(self.model, 0.2)):
            self.send(model)
            assert self.widget.cut_off_spin.value() == 20 and self.widget.cut_off_spin.isVisible()
            assert "ill = yes from 20% up" in self.words and "hit" not in self.words
            assert self.model_output().threshold == (0.2, 1)

    def test_rows_without_a_class_and_first_match(self):
        self.send(self.model.with_threshold(0.4, 1), self.data[:, :3])
        assert "flags 2 rows (50% of 4)" in self.words and "hit" not in self.words
        self.send(clinic("first-match"), self.data)
        self.widget.cut_off_spin.setValue(0)
        assert "2 hits" in self.view.message.text() and self.model_output().threshold == (0, 1)

    def test_it_is_saved_and_waits_for_its_class(self):
        self.send(self.model, self.data)
        self.choose("From costs")
        self.widget.false_alarm_spin.setValue(3)
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        self.widget.hide()
        self.open(**saved)
        self.send(clinic(classes=("a", "b")))
        assert self.widget.Warning.no_such_class.is_shown() and self.model_output() is None
        self.send(clinic(classes=("yes", "no")))
        assert self.model_output().threshold == (0.75, 0) and not self.widget.Warning.active
