import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

from orangecontrib.rules import CN2EVCUnorderedLearner, RuleClassifier, RuleRegressor, RuleSurvival
from tests.follow_ups import followed

DATA = followed(300)
X = pd.DataFrame(DATA.X, columns=list("abc"))
Y = np.array([*map(tuple, DATA.Y[:, ::-1])], dtype=[("died", bool), ("days", float)])


@pytest.fixture(scope="module")
def fitted():
    return pickle.loads(pickle.dumps(RuleSurvival(max_rules=2).fit(X, Y)))


@pytest.mark.slow
def test_it_is_the_main_learner_whichever_field_comes_first(fitted):
    expected = CN2EVCUnorderedLearner(max_rules=2)(DATA)(DATA)
    assert expected.std() > 0.5 and fitted.predict(X) == pytest.approx(expected)
    frame = pd.DataFrame(Y)[["days", "died"]].convert_dtypes()
    assert RuleSurvival(max_rules=2).fit(DATA.X, frame).predict(DATA.X) == pytest.approx(expected)


def test_its_survival_functions_are_the_models_risks(fitted):
    times, functions = [0, 30.5, 200], fitted.predict_survival_function(X[:5])
    risks = np.array([fitted.model_.risk(X[:5], time) for time in times]).T
    assert np.array([function(times) for function in functions]) == pytest.approx(1 - risks)
    curves = fitted.predict_survival_function(X[:5], return_array=True)
    assert curves[3] == pytest.approx(functions[3](fitted.unique_times_))
    with pytest.raises(ValueError, match="last follow-up"):
        functions[0](401)


@pytest.mark.slow
def test_scikit_survival_agrees_and_can_score_it(fitted):
    metrics = pytest.importorskip("sksurv.metrics")
    theirs = metrics.concordance_index_censored(Y["died"], Y["days"], fitted.predict(X))[0]
    assert fitted.score(X, Y) == pytest.approx(theirs)
    brier = metrics.as_integrated_brier_score_scorer(RuleSurvival(), np.arange(20, 200, 20))
    assert -0.22 < brier.fit(X, Y).score(X, Y) < 0


@pytest.mark.slow
def test_a_grid_search_goes_by_the_concordance():
    assert GridSearchCV(RuleSurvival(), {"max_rules": [1, 2]}, cv=2).fit(X, Y).best_score_ > 0.62


@pytest.mark.parametrize("kind", [RuleClassifier, RuleRegressor])
def test_the_other_estimators_point_to_it(kind):
    with pytest.raises(ValueError, match="Use RuleSurvival"):
        kind().fit(X, Y)


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (Y["days"], "two fields"),
        (pd.DataFrame(Y).astype(float), "a boolean"),
        (pd.DataFrame(Y).assign(days=np.nan), "NaN"),
        (pd.DataFrame(Y).assign(days=-1), "negative"),
        (pd.DataFrame(Y).assign(died=False), "No row has the event"),
    ],
)
def test_a_bad_y_is_refused_with_the_cause(y, cause):
    with pytest.raises(ValueError, match=cause):
        RuleSurvival().fit(X, y)
