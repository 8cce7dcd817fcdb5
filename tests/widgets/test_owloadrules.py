from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtWidgets import QFileDialog
from Orange.data import Table
from Orange.preprocess import Continuize, Discretize, Impute, Normalize
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    ScoreCardLearner,
    from_json,
    to_json,
)
from orangecontrib.rules.widgets.owloadrules import OWLoadRules
from tests.widgets.table_models import PRICE_RULES, PRICES

TITANIC = Table("titanic")
MODEL = GivenRulesLearner("sex = female -> yes")(TITANIC).with_threshold(0.25, "yes")


class TestOWLoadRules(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWLoadRules)
        self.path = Path(self.enterContext(TemporaryDirectory()), "rules.json")
        self.path.write_text(to_json(MODEL), encoding="utf-8")
        self.process_events()

    def opened(self):
        with patch.object(QFileDialog, "getOpenFileName", return_value=(str(self.path), "")):
            self.widget.open_button.click()
        return self.get_output("Model")

    def test_a_number(self):
        model = GivenRulesLearner(PRICE_RULES)(PRICES)
        self.path.write_text(to_json(model), encoding="utf-8")
        assert np.allclose(self.opened()(PRICES), model(PRICES))
        assert f"{model.error:,.0f} (RMSE)" in self.widget.status_panel.details.text()

    def test_it_loads_and_remembers_the_file(self):
        assert "Open a JSON file" in self.widget.status_panel.details.text()
        assert str(self.opened()) == str(MODEL)
        assert "yes from a probability of 0.25" in self.widget.status_panel.details.text()
        saved = self.widget.settingsHandler.pack_data(self.widget)
        reopened = self.create_widget(OWLoadRules, stored_settings=saved)
        self.process_events()
        assert np.array_equal(self.get_output("Model", widget=reopened)(TITANIC), MODEL(TITANIC))
        reopened.create_report_html()
        assert "rules.json" in reopened.report_html and "sex = female" in reopened.report_html

    def test_the_file_moves_with_the_workflow(self):
        self.opened()
        self.widget.workflowEnvChanged("basedir", str(self.path.parent), None)
        saved = self.widget.settingsHandler.pack_data(self.widget)
        moved = self.enterContext(TemporaryDirectory())
        self.path.rename(Path(moved, self.path.name))
        reopened = self.create_widget(OWLoadRules, stored_settings=saved, env={"basedir": moved})
        self.process_events()
        assert str(self.get_output("Model", widget=reopened)) == str(MODEL)

    def test_a_bad_or_absent_file_clears_the_output(self):
        assert self.opened() is not None
        self.path.write_text(to_json(MODEL)[:200])
        self.widget.reload_button.click()
        assert self.get_output("Model") is None and "cut short" in str(*self.widget.Error.active)
        self.path.unlink()
        self.widget.reload_button.click()
        assert "rules.json cannot be read" in str(*self.widget.Error.active)
        self.path.write_text("\ufeff" + to_json(MODEL), encoding="utf-8", newline="\r\n")
        assert self.opened() is not None and not self.widget.Error.active

    @pytest.mark.slow
    def test_every_widget_takes_a_loaded_model(self):
        data = Table("heart_disease")
        learners = [
            CN2EVCUnorderedLearner(refine=False, max_rules=4, preprocessors=steps)
            for steps in ([], [Discretize()], [Continuize(), Impute(), Normalize()])
        ]
        for learner in *learners, ScoreCardLearner(learners[0]):
            model = from_json(to_json(learner(data)))
            for name in "OWRuleTable", "OWRuleNomogram", "OWRuleConflicts", "OWRuleEditor":
                kind = getattr(import_module(f"orangecontrib.rules.widgets.{name.lower()}"), name)
                widget = self.create_widget(kind)
                for signal, value in ("Model", model), ("Data", data):
                    self.send_signal(signal, value, widget=widget)
                    self.wait_until_finished(widget, timeout=120_000)
                    widget.create_report_html()
                assert not widget.Error.active
                assert model.used_variables[0].name in widget.report_html
