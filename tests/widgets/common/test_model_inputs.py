"""What every widget that takes a rule model makes of its inputs."""

import numpy as np
import pandas as pd
from Orange.classification import CalibratedLearner, MajorityLearner, ThresholdLearner
from Orange.data import Table, table_from_frame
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

    def test_data_is_checked_in_every_row_and_the_message_names_the_column(self):
        model = GivenRulesLearner("IF age > 50 AND gender = male THEN 1")(Table("heart_disease"))

        def checked(weight=1, **columns):
            self.widget.clear_input_messages()
            data = table_from_frame(pd.DataFrame(columns), force_nominal=True)
            with data.unlocked():
                data.set_weights(weight)
            return self.widget.checked_data(model, data)

        assert checked(Age=[40, 60], gender="Male") and not list(self.widget.Warning.active)
        assert checked(age=[40, 60], gender="M")
        assert "'gender'" in str(self.widget.Warning.doubtful_data)
        for bad, cause in [
            ({"age": [40, 60]}, "'gender'"),
            ({"age": ["40", "old"], "gender": "male"}, "row 2 has 'old'"),
            ({"age": [40, 60], "gender": "male", "weight": -1}, "negative"),
        ]:
            assert checked(**bad) is None and cause in str(self.widget.Error.foreign_data)

    def test_recalibrated_and_foreign_models_are_refused_each_with_its_reason(self):
        for learner, error in [
            (CalibratedLearner(LEARNER), self.widget.Error.recalibrated),
            (ThresholdLearner(CalibratedLearner(LEARNER)), self.widget.Error.recalibrated),
            (ThresholdLearner(MajorityLearner()), self.widget.Error.not_rules),
        ]:
            self.widget.clear_input_messages()
            assert self.widget.checked_model(learner(TITANIC)) is None
            assert list(self.widget.Error.active) == [error]
