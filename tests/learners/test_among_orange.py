"""Our learners behind Orange's preprocessors, and inside its own learners and widgets."""

import pickle

import numpy as np
import pytest
from Orange.classification import SklTreeLearner
from Orange.data import Domain, Table, table_to_frame
from Orange.data.sql.table import AUTO_DL_LIMIT, SqlTable
from Orange.preprocess import Impute, ProjectCUR, ProjectPCA, impute
from Orange.widgets.data.owimpute import Method, OWImpute
from Orange.widgets.data.owpreprocess import PREPROCESS_ACTIONS, ImputeEditor
from Orange.widgets.data.owrank import OWRank
from Orange.widgets.evaluate.owparameterfitter import OWParameterFitter
from Orange.widgets.evaluate.owpermutationplot import OWPermutationPlot
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.model.owadaboost import OWAdaBoost
from Orange.widgets.model.owcalibratedlearner import OWCalibratedLearner
from Orange.widgets.model.owsavemodel import OWSaveModel
from Orange.widgets.model.owstack import OWStackedLearner
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.visualize.ownomogram import OWNomogram
from Orange.widgets.visualize.owscoringsheetviewer import OWScoringSheetViewer

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    RuleTextError,
    SequentialCoveringLearner,
)
from orangecontrib.rules.widgets.owruleconflicts import OWRuleConflicts
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram
from orangecontrib.rules.widgets.owruletable import OWRuleTable
from tests.follow_up_tables import patients
from tests.tables import probabilities

HEART = Table("heart_disease")
TEXT = "IF chest pain = asymptomatic THEN 1\nIF major vessels colored > 0 THEN 1"
WAIT = 120_000


def learners(**given):
    return [
        CN2EVCUnorderedLearner(max_rules=3, **given),
        GivenRulesLearner(TEXT, **given),
        SequentialCoveringLearner(max_class_rules=2, **given),
        ExtractedRulesLearner(SklTreeLearner(max_depth=2, random_state=0), **given),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("action", PREPROCESS_ACTIONS, ids=lambda action: action.name)
def test_behind_each_preprocessor(action):
    np.random.seed(0)
    params = {} if action.name == "Discretize" else {"k": 5, "n_components": 2, "rank": 2}
    # CUR draws its columns at random, and with a larger error it may keep none.
    step = action.viewclass.createinstance(params | {"max_error": 0.1} if params else params)
    is_cur = isinstance(step, ProjectCUR)  # which takes no unknown values, and does not pickle
    processed = step(Impute()(HEART) if is_cur else HEART)
    frame = table_to_frame(HEART).rename(columns=str.upper)
    for learner in learners(preprocessors=[lambda data: processed]):
        try:
            model = learner(HEART)
        except RuleTextError:  # typed rules may name a column that the step removed
            assert isinstance(learner, GivenRulesLearner)
            continue
        expected = probabilities(model, processed.transform(model.domain).X)
        assert probabilities(model, HEART) == pytest.approx(expected)
        saved = model if is_cur else pickle.loads(pickle.dumps(model))
        assert probabilities(saved, frame) == pytest.approx(expected)


def test_a_preprocessor_that_gives_up_is_named():
    with pytest.raises(ValueError, match="ProjectCUR.*put Impute before it"):
        GivenRulesLearner(preprocessors=[ProjectCUR(2)])(HEART)


def test_what_a_pickle_keeps_of_an_imputer():
    """The manual says so."""
    column = HEART.get_column("cholesterol")
    for method, keeps_values in (ImputeEditor.Average, False), (ImputeEditor.Random, True):
        step = ImputeEditor.createinstance({"method": method})
        saved = pickle.dumps(GivenRulesLearner(TEXT, preprocessors=[step])(HEART))
        assert (np.unique(column).tobytes() in saved) == keeps_values


def test_as_the_model_that_imputes():
    titanic = Table("titanic").copy()
    with titanic.unlocked():
        titanic.X[::50, 2] = np.nan
    method = impute.Model(GivenRulesLearner("IF status = crew THEN male"))
    assert method.supports_variable(titanic.domain["sex"])
    assert method.supports_variable(HEART.domain["age"])
    assert not impute.Model(SequentialCoveringLearner()).supports_variable(HEART.domain["age"])
    filled = titanic.transform(Domain([method(titanic, titanic.domain["sex"])]))
    assert {str(row[0]) for row in filled[::50]} == {"male"}
    with pytest.raises(ValueError, match="no features"):
        GivenRulesLearner()(titanic.transform(Domain([], titanic.domain.class_var)))


@pytest.mark.parametrize("takes_message", [False, True])
def test_a_type_error_in_a_callback_is_raised(takes_message):
    errors = [TypeError("my own mistake")]

    def callback(fraction, message=""):
        if errors:
            raise errors.pop()

    with pytest.raises(TypeError, match="my own mistake"):
        GivenRulesLearner(TEXT)(HEART, callback if takes_message else lambda f: callback(f))


def test_a_large_table_in_a_database_is_refused_before_it_is_read():
    class Large(SqlTable):
        domain = HEART.domain

        def __len__(self):
            return AUTO_DL_LIMIT

    learner = GivenRulesLearner(TEXT)
    for use in learner, learner(HEART):
        with pytest.raises(ValueError, match="in a database"):
            use(object.__new__(Large))


class TestWidgets(WidgetTest):
    # These would test Orange's widgets themselves.
    test_minimum_size = test_image_export = test_msg_base_class = test_zero_size_data = None

    def fed(self, kind, settings=None, **inputs):
        widget = self.create_widget(kind, stored_settings=settings)
        self.send_signals(
            [(getattr(widget.Inputs, k), v) for k, v in inputs.items()], widget=widget
        )
        self.wait_until_finished(widget, WAIT)
        return widget

    def output(self, widget, name):
        result = self.get_output(getattr(widget.Outputs, name), widget, WAIT)
        assert not list(widget.Error.active)
        return result

    @pytest.mark.slow
    def test_test_and_score(self):
        widget = self.fed(OWTestAndScore, {"n_folds": 0}, train_data=HEART)
        for index, learner in enumerate(learners()):
            self.send_signal(widget.Inputs.learner, learner, index, widget=widget)
        results = self.output(widget, "evaluations_results")
        assert ((results.predicted == results.actual).mean(axis=1) > 0.65).tolist() == [True] * 4

    @pytest.mark.slow
    def test_a_time_to_an_event_gets_a_concordance(self):
        data, learner = patients(), CN2EVCUnorderedLearner(max_rules=3)
        tested = self.fed(OWTestAndScore, {"n_folds": 0}, train_data=data)
        self.send_signal(tested.Inputs.learner, learner, 0, widget=tested)
        assert self.output(tested, "predictions") and not list(tested.Warning.active)
        predicted, model = self.fed(OWPredictions, data=data), learner(data)
        for index, predictor in enumerate([model, model.at_time(30)]):
            self.send_signal(predicted.Inputs.predictors, predictor, index, widget=predicted)
        assert self.output(predicted, "annotated").metas[:, 0].astype(float) == pytest.approx(
            model(data)
        )
        for widget in tested, predicted:
            scores = widget.score_table.model
            assert scores.horizontalHeaderItem(3).text() == "Concordance"
            assert 0.65 < float(scores.item(0, 3).text()) < 0.8

    def test_predictions_shows_what_is_wrong_with_the_data(self):
        widget = self.fed(OWPredictions, data=HEART)
        models = [learner(HEART) for learner in learners()]
        for index, model in enumerate(models):
            self.send_signal(widget.Inputs.predictors, model, index, widget=widget)
        results = self.output(widget, "evaluation_results")
        assert np.array_equal(results.predicted, [model(HEART) for model in models])
        self.send_signal(widget.Inputs.data, HEART[:, [0, 1, 13]], widget=widget)
        assert "'chest pain'" in str(widget.Error.predictor_failed)

    @pytest.mark.slow
    def test_calibrated_learner_and_stacking(self):
        for learner in learners():
            widget = self.fed(OWCalibratedLearner, data=HEART, base_learner=learner)
            assert np.mean(self.output(widget, "model")(HEART) == HEART.Y) > 0.65
        widget = self.fed(OWStackedLearner, data=HEART)
        self.send_signal(widget.Inputs.learners, learners()[1], 0, widget=widget)
        self.send_signal(widget.Inputs.aggregate, learners()[0], widget=widget)
        assert np.mean(self.output(widget, "model")(HEART) == HEART.Y) > 0.65

    @pytest.mark.slow
    def test_a_numeric_target(self):
        data, learner = Table("iris")[::2], CN2EVCUnorderedLearner()
        data = data.transform(Domain(data.domain.attributes[:3], data.domain.attributes[3]))
        widget = self.fed(OWTestAndScore, {"n_folds": 0}, train_data=data)
        self.send_signal(widget.Inputs.learner, learner, 0, widget=widget)
        results = self.output(widget, "evaluations_results")
        assert np.corrcoef(results.predicted[0], results.actual)[0, 1] > 0.9
        widget, model = self.fed(OWPredictions, data=data), learner(data)
        self.send_signal(widget.Inputs.predictors, model, 0, widget=widget)
        assert np.array_equal(self.output(widget, "evaluation_results").predicted[0], model(data))
        widget = self.fed(OWRank, {"selected_methods": set()}, data=data)
        self.send_signal(widget.Inputs.scorer, learner, 0, widget=widget)
        self.wait_until_finished(widget, WAIT)
        assert self.output(widget, "scores").X[:, -1].argmax() == 2
        settings = {"type": OWParameterFitter.MANUAL, "manual_steps": "1, 2"}
        widget = self.fed(OWParameterFitter, settings, data=data, learner=learner)
        assert not list(widget.Error.active) and widget.graph.getPlotItem().items

    def test_adaboost_is_refused(self):
        for learner in learners():
            widget = self.fed(OWAdaBoost, data=HEART, learner=learner)
            assert "cannot be a part of AdaBoost" in str(widget.Error.fitting_failed)

    def test_impute(self):
        data = HEART[:, [2, 8, 12]]
        for learner in learners()[::2]:
            settings = {"_default_method_index": int(Method.Model)}
            widget = self.fed(OWImpute, settings, data=data, learner=learner)
            self.process_events(lambda widget=widget: not widget.isInvalidated(), WAIT)
            filled = self.output(widget, "data")
            assert filled.X.shape == data.X.shape and np.isnan(data.X).any()
            assert not np.isnan(filled.X).any()

    def test_rank(self):
        for learner in learners():
            widget = self.fed(OWRank, {"selected_methods": set()}, data=HEART)
            self.send_signal(widget.Inputs.scorer, learner, 0, widget=widget)
            self.wait_until_finished(widget, WAIT)
            assert np.nanmax(self.output(widget, "scores").X) > 0

    @pytest.mark.slow
    def test_permutation_plot_and_parameter_fitter(self):
        given = learners()[1]
        widget = self.fed(OWPermutationPlot, {"n_permutations": 2}, data=HEART, learner=given)
        assert not list(widget.Error.active) and widget.graph.getPlotItem().items
        assert self.fed(
            OWParameterFitter, data=HEART, learner=given
        ).Warning.no_parameters.is_shown()
        settings = {"type": OWParameterFitter.MANUAL, "manual_steps": "1, 2"}
        widget = self.fed(OWParameterFitter, settings, data=HEART[::3], learner=learners()[0])
        assert not list(widget.Error.active) and widget.graph.getPlotItem().items

    def test_viewers_of_other_models_refuse_and_save_model_saves(self):
        model = learners()[1](HEART)
        assert self.fed(OWNomogram, classifier=model).Error.invalid_classifier.is_shown()
        assert self.fed(OWScoringSheetViewer, classifier=model).Error.invalid_classifier.is_shown()
        assert (
            pickle.loads(pickle.dumps(self.fed(OWSaveModel, model=model).data)).rules == model.rules
        )

    def test_our_widgets_take_raw_data_behind_a_projection(self):
        model = GivenRulesLearner("IF PC1 > 0 THEN 1", preprocessors=[Impute(), ProjectPCA(2)])(
            HEART
        )
        for kind in OWRuleTable, OWRuleNomogram, OWRuleConflicts:
            widget = self.fed(kind, model=model, data=HEART)
            assert not list(widget.Error.active) and not list(widget.Warning.active)
