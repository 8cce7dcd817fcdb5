"""What every widget that takes a rule model makes of its inputs."""

import numpy as np
from Orange.classification import CalibratedLearner, MajorityLearner, ThresholdLearner
from Orange.data import Table
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.common.model_inputs import RuleModelWidget

TITANIC = Table("titanic")
LEARNER = GivenRulesLearner("IF sex = female THEN yes\nIF status = first THEN yes")


class Viewer(RuleModelWidget):
    name = "Viewer"


class TestModelInputs(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(Viewer)

    def test_a_threshold_from_calibrated_learner_becomes_the_models_own(self):
        wrapped = ThresholdLearner(LEARNER, ThresholdLearner.OptimizeF1)(TITANIC)
        wrapped.threshold, wrapped.instances = 0.7, TITANIC
        model = self.widget.checked_model(wrapped)
        assert model.threshold == (wrapped.threshold, 1) and model.instances is TITANIC
        assert np.array_equal(model(TITANIC), wrapped(TITANIC))
        assert not np.array_equal(model(TITANIC), wrapped.base_model(TITANIC))
        assert not self.widget.Error.active

    def test_recalibrated_and_foreign_models_are_refused_each_with_its_reason(self):
        for learner, error in [
            (CalibratedLearner(LEARNER), self.widget.Error.recalibrated),
            (ThresholdLearner(CalibratedLearner(LEARNER)), self.widget.Error.recalibrated),
            (ThresholdLearner(MajorityLearner()), self.widget.Error.not_rules),
        ]:
            self.widget.clear_input_messages()
            assert self.widget.checked_model(learner(TITANIC)) is None
            assert list(self.widget.Error.active) == [error]
