import ast

import numpy as np
from Orange.data import Table
from Orange.preprocess import Discretize
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owcn2evc import ADVANCED, BASIC, OWCN2EVC
from tests.tables import visits
from tests.widgets.table_models import choose, click, enter, tick

TITANIC = Table("titanic")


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
            (Table("housing"), "numeric"),
            (TITANIC[:0], "no rows"),
            (no_target, "no target"),
        ):
            assert self.fitted(TITANIC) and not self.widget.Error.active
            assert self.fitted(data) is None
            assert cause in str(*self.widget.Error.active)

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
