import pytest
from Orange.classification import KNNLearner
from Orange.data import Table
from Orange.widgets.model.owrules import OWRuleLearner
from Orange.widgets.model.owtree import OWTreeLearner
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.owextractrules import OWExtractRules
from tests.widgets.table_models import choose, tick

TITANIC = Table("titanic")


class TestOWExtractRules(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWExtractRules)
        self.tree = self.create_widget(OWTreeLearner).create_learner()
        self.process_events()

    def fitted(self, source, data=TITANIC):
        self.send_signals([("Learner", source), ("Data", data)])
        return self.get_output("Model", wait=120_000)

    def test_the_tree_widgets_learner(self):
        assert self.fitted(self.tree, None) is None
        assert self.get_output("Learner").learner is self.tree
        assert self.fitted(self.tree).resolution.name == "log-linear"
        tick(self.widget.controls.simplify)
        choose(self.widget.resolution_combo, "First match")
        assert (self.get_output("Model")(TITANIC) == self.tree(TITANIC)(TITANIC)).all()
        saved = self.widget.settingsHandler.pack_data(self.widget)
        reopened = self.create_widget(OWExtractRules, stored_settings=saved)
        assert not reopened.controls.simplify.isChecked()
        assert reopened.resolution_combo.currentText() == "First match"

    def test_the_cn2_widgets_learner(self):
        cn2 = self.create_widget(OWRuleLearner).create_learner()
        choose(self.widget.resolution_combo, "First match")
        assert (self.fitted(cn2)(TITANIC) == cn2(TITANIC)(TITANIC)).all()
        assert not self.widget.controls.simplify.isEnabled()

    def test_no_learner_another_kind_and_unfit_data(self):
        assert self.fitted(self.tree).rules
        assert self.fitted(None) is None and self.get_output("Learner") is None
        assert self.widget.status_panel.headline.text() == "Connect a learner"
        assert self.fitted(KNNLearner()) is None and self.get_output("Learner") is None
        assert "not from KNNLearner" in str(*self.widget.Error.active)
        assert self.fitted(self.tree, Table("housing")) is None
        assert "numeric" in str(*self.widget.Error.active)
        assert self.fitted(self.tree).rules and not self.widget.Error.active

    @pytest.mark.slow
    def test_says_that_it_needs_yes_or_no_rules(self):
        model = self.fitted(GivenRulesLearner("age rises from 30 to 60 -> 1"), Table("saheart"))
        assert model is None
        assert "yes-or-no" in str(*self.widget.Error.active)

    def test_report(self):
        self.tree.name = "<i>oak"
        model = self.fitted(self.tree)
        self.widget.create_report_html()
        for text in "&lt;i&gt;oak", "Simplified:</b> Yes", model.rules[0].premise:
            assert text in self.widget.report_html
