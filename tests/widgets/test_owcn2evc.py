import ast

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from Orange.data import Domain, Table, TimeVariable
from Orange.preprocess import Discretize
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owcn2evc import ADVANCED, BASIC, OWCN2EVC
from tests.tables import visits
from tests.widgets.table_models import PRICES, choose, click, enter, tick

TITANIC = Table("titanic")
DATED = Table.from_numpy(
    Domain(PRICES.domain.attributes, TimeVariable("sold", have_date=1)), PRICES.X, PRICES.Y
)


class TestOWCN2EVC(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWCN2EVC)
        self.process_events()

    def fitted(self, data, widget=None):
        self.send_signal("Data", data, widget=widget)
        # The first fit on a machine compiles the search.
        return self.get_output("Model", widget=widget, wait=120_000)

    def test_defaults_are_the_learners(self):
        default = CN2EVCUnorderedLearner()
        assert self.get_output("Learner").params == default.params
        model = self.fitted(TITANIC)
        assert model.rules == default(TITANIC).rules
        assert self.widget.status_panel.headline.text().startswith(f"{len(model.rules)} rules")

    def test_every_control_reaches_the_learner(self):
        widget, defaults = self.widget, self.get_output("Learner").params
        known = {"monotone", "cuts", "ordered", "unknown", "keep"}  # tested in knowledge/
        assert set(defaults) - {"n_jobs", "preprocessors"} == {*BASIC, *ADVANCED, *known}
        assert widget.advanced_box.isHidden()
        widget.show()
        click(widget.advanced_button)
        self.process_events()
        assert not widget.advanced_box.isHidden()
        choose(widget.limit_combo, "Set a limit")
        assert not widget.controls.random_state.isEnabled()
        choose(widget.method_combo, "As published")
        basic = {"max_rules": 3, "max_rule_complexity": 2, "rule_sig": 0.2}
        advanced = {"nsampling": 7, "att_sig": 0.5, "min_coverage": 4, "min_improved": 6}
        advanced |= {"m": 1.5, "random_state": 9}
        for name, value in (basic | advanced).items():
            control = getattr(widget.controls, name)
            enter(control, control.textFromValue(value))
        enter(widget.controls.beam_width, 8)
        tick(widget.controls.negations)
        tick(widget.controls.add_sub_rules)
        choose(widget.groups_combo, "None")
        choose(widget.weights_combo, "Counts")
        basic |= {"groups": None, "weights": "counts", "refine": False, "negations": False}
        advanced |= {"width": 8, "add_sub_rules": False}
        assert self.get_output("Learner").params == defaults | basic | advanced
        assert widget.advanced_button.text() == "Advanced (8 changed)"
        click(widget.defaults_button)
        assert self.get_output("Learner").params == defaults | basic
        assert widget.controls.beam_width.value() == defaults["width"]
        choose(widget.limit_combo, "No limit")
        assert self.get_output("Learner").max_rules is None

    def test_the_method_of_an_old_workflow_is_shown_and_used(self):
        old = self.create_widget(OWCN2EVC, stored_settings={"refine": False, "__version__": 1})
        assert old.method_combo.currentText() == "As published"
        assert old.create_learner().refine is False

    def test_target_class_is_saved_and_leaves_with_its_data(self):
        self.fitted(TITANIC)
        choose(self.widget.target_combo, "yes")
        assert {rule.class_name for rule in self.get_output("Model").rules} == {"yes"}
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        reopened = self.create_widget(OWCN2EVC, stored_settings=saved)
        self.fitted(None, reopened)
        assert {rule.class_name for rule in self.fitted(TITANIC, reopened).rules} == {"yes"}
        assert self.fitted(Table("iris"), reopened).rules
        assert reopened.target_combo.currentText() == "All classes"

    def test_groups_are_saved_and_never_dropped_unseen(self):
        data = visits(np.random.default_rng(0))
        self.fitted(data)
        assert "same patient" in self.widget.status_panel.details.text()
        choose(self.widget.groups_combo, "patient")
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        reopened = self.create_widget(OWCN2EVC, stored_settings=saved)
        assert self.fitted(TITANIC, reopened) is None
        assert "groups names the column 'patient'" in str(*reopened.Error.active)
        assert reopened.groups_combo.currentText() == "patient"
        assert not self.fitted(data, reopened).rules

    def test_says_why_there_are_no_rules(self):
        model = self.fitted(TITANIC[TITANIC.Y == 0])
        assert not model.rules and self.widget.Warning.no_rules.is_shown()
        assert "every row is in the class no" in self.widget.status_panel.details.text()

    def test_unfit_data(self):
        no_target = TITANIC[:, :3]
        for data, cause in (
            (DATED, "is a date"),
            (TITANIC[:0], "no rows"),
            (no_target, "no target"),
        ):
            assert self.fitted(TITANIC) and not self.widget.Error.active
            assert self.fitted(data) is None
            assert cause in str(*self.widget.Error.active)

    def reopened(self):
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        return self.create_widget(OWCN2EVC, stored_settings=saved)

    @pytest.mark.slow
    def test_each_kind_of_target_remembers_whether_it_is_graded(self):
        check = self.widget.graded_check
        assert check.checkState() == Qt.PartiallyChecked
        assert any(rule.is_graded for rule in self.fitted(PRICES).rules) and check.isChecked()
        tick(check)
        assert not any(rule.is_graded for rule in self.get_output("Model").rules)
        self.fitted(TITANIC)
        assert not check.isChecked()
        tick(check)
        assert self.get_output("Learner").graded is True
        reopened = self.reopened()
        for data, graded in (PRICES, False), (TITANIC, True):
            self.fitted(data, reopened)
            assert reopened.graded_check.isChecked() is reopened.learner.graded is graded
        self.widget.saveSettings()
        old = self.create_widget(OWCN2EVC, {"__version__": 1}, reset_default_settings=False)
        assert old.create_learner().graded == "auto"

    def test_without_data_the_choice_holds_for_any_target(self):
        for graded in True, False, True:
            tick(self.widget.graded_check)
            assert self.get_output("Learner").graded is graded
            assert self.widget.graded_classes is self.widget.graded_numbers is graded

    @pytest.mark.slow
    def test_a_number_suspends_the_settings_for_classes(self):
        widget = self.widget
        self.fitted(TITANIC)
        tick(widget.graded_check)
        choose(widget.target_combo, "yes")
        choose(widget.method_combo, "As published")
        before = self.get_output("Model").rules
        assert not widget.graded_check.isEnabled() and not widget.graded_check.isChecked()
        assert self.fitted(PRICES).rules == CN2EVCUnorderedLearner()(PRICES).rules
        assert not widget.method_combo.isEnabled() and not widget.target_combo.isEnabled()
        assert widget.method_combo.currentText() == "Refined (default)"
        widget.create_report_html()
        assert "class" not in widget.report_html.split("Settings")[1].split("<h2>")[0]
        assert self.fitted(TITANIC).rules == before
        assert widget.target_combo.currentText() == "yes"

    @pytest.mark.slow
    def test_a_wild_target_gets_a_warning_with_its_row(self):
        typo = PRICES.copy()
        with typo.unlocked():
            typo.Y[122] *= 1000
        assert self.fitted(typo).error < 6000
        assert "123" in str(self.widget.Warning.doubtful_columns)

    @pytest.mark.slow
    def test_directions_for_a_number(self):
        self.fitted(PRICES)
        self.widget.entries.set("area", "monotone", 1)
        self.widget.settings_changed()
        assert self.get_output("Model").rules and self.widget.learner.monotone == {"area": 1}
        assert self.widget.entries.report() == [
            ("area", "The predicted 'price' only rises with it.")
        ]
        assert self.fitted(TITANIC) is None
        assert "directions are for 'price'" in str(*self.widget.Error.active)

    @pytest.mark.slow
    def test_a_number_in_oranges_own_widgets(self):
        model, learner = self.fitted(PRICES), self.get_output("Learner")
        scoring = self.create_widget(OWTestAndScore, {"resampling": 0, "n_folds": 0})
        self.send_signal(scoring.Inputs.train_data, PRICES, widget=scoring)
        self.send_signal(scoring.Inputs.learner, learner, 1, widget=scoring)
        results = self.get_output(scoring.Outputs.evaluations_results, scoring, wait=60_000)
        rmse = np.sqrt(np.mean((results.predicted[0] - results.actual) ** 2))
        assert rmse < 0.5 * PRICES.Y.std() and not scoring.Error.active
        predictions = self.create_widget(OWPredictions)
        self.send_signal(predictions.Inputs.data, PRICES, widget=predictions)
        self.send_signal(predictions.Inputs.predictors, model, 1, widget=predictions)
        table = self.get_output(predictions.Outputs.selected_predictions, predictions)
        assert np.array_equal(table.get_column(model.name), model(PRICES))

    def test_preprocessor(self):
        self.send_signal("Preprocessor", Discretize())
        assert all(v.is_discrete for v in self.fitted(Table("iris")).domain.attributes)

    def test_report(self):
        model = self.fitted(TITANIC)
        self.widget.create_report_html()
        for text in (
            "Most rules:</b> Automatic",
            "Method:</b> Refined",
            model.rules[0].premise,
        ):
            assert text in self.widget.report_html
