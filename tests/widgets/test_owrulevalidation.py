import tempfile
import threading
from pathlib import Path
from unittest.mock import patch
from xml.etree import ElementTree

import numpy as np
import pytest
from AnyQt.QtGui import QImage
from Orange.classification import MajorityLearner, NaiveBayesLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.regression import MeanLearner
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import (
    GivenRulesLearner,
    compare,
    save_calibration_plot,
    save_decision_curve,
    validate,
)
from orangecontrib.rules.widgets import owrulevalidation
from orangecontrib.rules.widgets.owrulevalidation import OWRuleValidation
from tests.widgets.table_models import choose, enter

HEART, ATTACK = Table("saheart"), Table("heart-attack")
TYPED = GivenRulesLearner("IF age > 50 THEN chd = 1\nIF famhist = Present THEN chd = 1")
OLD, NEW = TYPED(HEART[::2]), GivenRulesLearner("IF age > 45 THEN chd = 1")(HEART[::2])
ROWS = HEART[1::2]
OUTPUTS = "Measures", "Calibration", "Decision Curve", "Rule Changes", "Changed Rows"


class TestOWRuleValidation(WidgetTest):
    def setUp(self):
        self.open({"folds": 3})

    def open(self, settings):
        self.widget = self.create_widget(OWRuleValidation, stored_settings=settings)
        self.widget.show()

    def connect(self, data, *predictors):
        for key, one in enumerate(predictors):
            self.send_signal("Model" if hasattr(one, "domain") else "Learner", one, key)
        self.send_signal("Data", data)
        self.finish()

    def finish(self):
        self.wait_until_finished(timeout=120_000)  # the first fit on a machine compiles
        self.process_events()

    def sent(self):
        return [name for name in OUTPUTS if self.get_output(name) is not None]

    def assert_measures(self, expected):
        self.finish()
        np.testing.assert_allclose(self.get_output("Measures").X, expected.to_table().X)

    def test_it_says_what_to_connect(self):
        assert self.widget.Information.no_model.is_shown() and not self.sent()
        assert "Connect data" in self.widget.pages.measures.text()
        self.connect(None, OLD)
        assert list(self.widget.Information.active) == [self.widget.Information.no_data]
        assert self.widget.create_report_html() is None and not self.widget.save_button.isEnabled()

    def test_a_model_gives_the_scripts_figures(self):
        self.connect(ROWS, OLD)
        self.assert_measures(validate(OLD, ROWS))
        assert self.sent() == list(OUTPUTS[:3]) and not list(self.widget.Warning.active)
        choose(self.widget.by_combo, "famhist")
        choose(self.widget.target_combo, "0")
        self.assert_measures(validate(OLD, ROWS, "0", "famhist"))
        assert "Present" in self.widget.pages.subgroups.toPlainText()
        self.connect(None)
        assert not self.sent() and self.widget.pages.calibration.plot is None

    def test_training_rows_are_warned_of(self):
        self.connect(HEART, OLD)
        assert "training rows" in str(self.widget.Warning.doubtful)

    def test_only_folds_and_groups_fit_again(self):
        self.connect(HEART, TYPED, NaiveBayesLearner())
        trial = self.widget.results.trial
        choose(self.widget.by_combo, "famhist")
        options = {"by": "famhist", "second": NaiveBayesLearner()}
        self.assert_measures(validate(TYPED, HEART, folds=3, **options))
        assert self.widget.results.trial is trial
        enter(self.widget.folds_spin, 2)
        self.assert_measures(validate(TYPED, HEART, folds=2, **options))

    def test_it_can_be_cancelled_and_restarted(self):
        gate = threading.Event()

        class Slow(MajorityLearner):
            def fit_storage(self, data):
                gate.wait(10)
                return super().fit_storage(data)

        self.send_signal("Learner", Slow(), 0)
        self.send_signal("Data", HEART)
        self.widget.status_panel.cancel_button.click()
        gate.set()
        self.finish()
        assert not self.sent() and self.widget.status_panel.headline.text() == "Cancelled"
        self.widget.status_panel.restart_button.click()
        self.finish()
        assert "Measures" in self.sent()

    def test_two_rule_models_are_compared_in_the_order_shown(self):
        self.connect(ROWS, OLD, NEW)
        enter(self.widget.cut_off_spin, 0.3)
        self.finish()
        expected = compare(OLD, NEW, ROWS, cut_off=0.3)
        assert expected.changed.any() and self.sent() == list(OUTPUTS)
        np.testing.assert_array_equal(
            self.get_output("Changed Rows").ids, ROWS.ids[expected.changed]
        )
        assert "0 came, 1 went" in self.widget.pages.changes.toPlainText()
        self.widget.controls.swapped.click()
        self.assert_measures(validate(NEW, ROWS, second=OLD))
        assert "1 came, 0 went" in self.widget.pages.changes.toPlainText()

    def test_links_can_be_renewed_and_removed(self):
        self.connect(ROWS, OLD, MajorityLearner())
        self.send_signal("Learner", TYPED, 1)
        self.assert_measures(validate(OLD, ROWS, second=TYPED, folds=3))
        self.send_signal("Model", self.widget.Inputs.model.closing_sentinel, 0)
        self.assert_measures(validate(TYPED, ROWS, folds=3))
        self.send_signal("Learner", self.widget.Inputs.learner.closing_sentinel, 1)
        assert self.widget.Information.no_model.is_shown() and not self.sent()

    def test_rows_without_outcomes_still_show_what_changed(self):
        self.connect(ROWS.transform(Domain(ROWS.domain.attributes)), OLD, NEW)
        assert self.sent() == list(OUTPUTS[3:]) and not list(self.widget.Error.active)
        assert "no target 'chd'" in str(self.widget.Warning.partly_done)
        assert self.widget.pages.currentWidget() is self.widget.pages.changes

    def test_wrong_input_is_named_and_leaves_nothing_behind(self):
        self.connect(ROWS, OLD)
        for data, message in (Table("iris"), "none of the"), (ROWS[ROWS.Y == 0], "every row is"):
            self.connect(data)
            assert message in str(self.widget.Error.not_validated) and not self.sent()
        self.connect(ROWS)
        assert not list(self.widget.Error.active) and self.sent()
        self.connect(ROWS, OLD, NEW, TYPED)
        assert "takes one or two" in str(self.widget.Error.not_validated) and not self.sent()

    def test_a_saved_class_does_not_stop_a_number(self):
        self.open({"target_class": "1", "by": "gone", "time": 5.0, "folds": 2})
        self.connect(Table("palmer-penguins"), MeanLearner())
        assert self.sent() == list(OUTPUTS[:2]) and self.widget.pages.decisions.isHidden()

    def test_a_time_is_chosen_and_a_bad_one_named(self):
        learner = GivenRulesLearner("IF age > 70 THEN risk is higher")
        self.connect(ATTACK, learner)
        enter(self.widget.time_spin, 9000)
        self.finish()
        assert "Choose an earlier time" in str(self.widget.Error.not_validated)
        enter(self.widget.time_spin, 365)
        self.assert_measures(validate(learner, ATTACK, time=365, folds=3))

    def test_the_report_has_it_all_and_users_text_stays_text(self):
        centre = DiscreteVariable("<u>centre", ("<i>a</i>", "b & c"))
        model = TYPED(HEART[::2])
        model.name = "<blink>June"
        self.connect(ROWS.add_column(centre, np.arange(231) % 2, to_metas=True), model, NEW)
        choose(self.widget.by_combo, "<u>centre")
        self.finish()
        self.widget.create_report_html()
        pages = self.widget.pages
        screens = [page.toPlainText() for page in (pages.subgroups, pages.changes, pages.text)]
        assert all("<blink>June" in text for text in screens) and "<i>a</i>" in screens[0]
        report = self.widget.report_html
        assert not any(tag in report + pages.measures.text() for tag in ("<blink", "<u>", "<i>"))
        assert report.count("<img") + report.count("<svg") == 2
        assert all(part in report for part in ("Of 231 rows", "95% CI", "&lt;u&gt;centre", "went"))

    def test_plots_are_saved_and_a_failure_is_named(self):
        self.connect(ROWS, OLD)
        actions = self.widget.save_button.menu().actions()
        with tempfile.TemporaryDirectory() as folder:
            with patch.object(owrulevalidation, "path_to_save", lambda *a: Path(folder, a[-1])):
                for action in actions:
                    action.trigger()
            assert len(list(Path(folder).iterdir())) == 4
            assert Path(folder, "decision-curve.pdf").read_bytes().startswith(b"%PDF")
            svg = ElementTree.parse(Path(folder, "calibration-plot.svg")).getroot()
            assert svg.get("width") == "85mm" and "Observed risk" in "".join(svg.itertext())
        with patch.object(owrulevalidation, "path_to_save", lambda *a: Path(folder, a[-1])):
            actions[0].trigger()
        assert self.widget.Warning.not_saved.is_shown()


@pytest.mark.parametrize("save", [save_calibration_plot, save_decision_curve])
def test_a_script_draws_both_models(save, tmp_path):
    found = validate(OLD, ROWS, second=NEW)
    save(found, tmp_path / "plot.png", width=6)
    image = QImage(str(tmp_path / "plot.png"))
    above_key = (image.pixelColor(x, y).name() for x in range(0, 700, 2) for y in range(0, 600, 2))
    assert image.width() == 709 and {"#1f7fc0", "#e07000"} <= set(above_key)
    with pytest.raises(ValueError, match="End it in"):
        save(found, tmp_path / "plot.doc")
