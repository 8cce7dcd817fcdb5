"""The main learner among scikit-learn's tools."""

import inspect
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from Orange.data import Table
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import recall_score
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from orangecontrib.rules import CN2EVCUnorderedLearner, RuleClassifier, RuleRegressor
from tests.test_docs import blocks

GRADES = ["poor", "fair", "good", "best"]


def loans(n=400):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "rate": np.where(rng.random(n) < 0.1, np.nan, rng.random(n).round(2)),
            "job": rng.choice(["clerk", "cook", "pilot", None], n),
            "grade": pd.Categorical(rng.choice(GRADES, n), GRADES, ordered=True),
            "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(99, size=n), "D"),
            "owns": rng.random(n) < 0.5,
            "cards": pd.array(rng.choice([0, 1, 2, 3, None], n), dtype="Int64"),
            "name": [f"Person {i}" for i in range(n)],
        }
    )


LOANS = loans()


def noisy():
    rng = np.random.default_rng(0)
    X = rng.random((600, 2))
    return X, (rng.random(600) < np.where(X[:, 0] > 0.7, 0.35, 0.02)).astype(int)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast:RuntimeWarning:sklearn")
@parametrize_with_checks([RuleClassifier(), RuleRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_it_has_the_learners_parameters_and_gives_its_model():
    ours, learners = (
        {name: p.default for name, p in inspect.signature(kind).parameters.items()}
        for kind in (RuleClassifier, CN2EVCUnorderedLearner)
    )
    assert ours == learners
    iris = Table("iris")
    X = pd.DataFrame(iris.X, columns=[variable.name for variable in iris.domain.attributes])
    y = pd.Series(np.array(iris.domain.class_var.values)[iris.Y.astype(int)], name="iris")
    fitted, model = RuleClassifier(max_rules=3).fit(X, y), CN2EVCUnorderedLearner(max_rules=3)(iris)
    assert str(fitted.model_) == str(model)
    for rows in X, X.iloc[:, ::-1], iris.X, sp.csc_array(iris.X), iris.X.tolist():
        assert fitted.predict_proba(rows) == pytest.approx(model(iris, model.Probs))


@pytest.mark.slow
@pytest.mark.parametrize(
    "column, truth",
    [
        ("rate", LOANS.rate > 0.5),
        ("job", LOANS.job == "cook"),
        ("job", LOANS.job.isna()),
        ("grade", LOANS.grade >= "good"),
        ("opened", LOANS.opened > "2024-02-10"),
        ("owns", LOANS.owns),
        ("cards", LOANS.cards.fillna(0) >= 2),
    ],
)
def test_each_kind_of_column_is_learned_from_and_read_again(column, truth, tmp_path):
    y = np.where(truth, "bad", "good")
    fitted = RuleClassifier().fit(LOANS, y)
    assert column in {variable.name for variable in fitted.model_.used_variables}
    assert fitted.score(LOANS, y) > 0.9
    LOANS.to_csv(tmp_path / "loans.csv")
    expected = fitted.predict_proba(LOANS)
    for rows in pd.read_csv(tmp_path / "loans.csv"), LOANS.to_numpy():
        assert fitted.predict_proba(rows) == pytest.approx(expected)
    assert fitted.predict_proba(LOANS[7:8]) == pytest.approx(expected[7:8])


def test_columns_are_typed_by_their_values():
    texts = LOANS.astype(str).assign(grade=LOANS.grade, clock=LOANS.index.map("10:{:02}".format)[0])
    domain = RuleClassifier().fit(texts, LOANS.owns).model_.domain
    assert domain["rate"].is_continuous and domain["cards"].is_continuous
    assert (domain["opened"].have_date, domain["opened"].have_time) == (1, 0)
    assert (domain["clock"].have_date, domain["clock"].have_time) == (0, 1)
    assert domain["grade"].values == tuple(GRADES) and domain["owns"].values == ("False", "True")


def test_peoples_names_are_neither_learned_from_nor_saved():
    assert b"Person" not in pickle.dumps(RuleClassifier().fit(LOANS, LOANS.owns))


def test_ordered_categories_give_runs_of_neighbours():
    fitted = RuleClassifier().fit(LOANS[["grade"]], LOANS.grade.isin(["poor", "good"]))
    sets = [c.values for rule in fitted.model_.rules for c in rule.conditions]
    assert sets and all(max(codes) - min(codes) < len(codes) for codes in sets)
    assert fitted.ordered is None


def test_the_target_class_is_a_label():
    X, y = noisy()
    rules = RuleClassifier(target_class=1).fit(X, y + 1).model_.rules
    assert {rule.class_name for rule in rules} == {"1"}
    with pytest.raises(ValueError, match="not a class"):
        RuleClassifier(target_class=0).fit(X, y + 1)


def test_weights_are_counted_and_the_input_is_left_alone():
    X, y = noisy()
    X[0, 1] = np.inf
    with pytest.warns(RuntimeWarning, match="infinity"):
        fitted = RuleClassifier().fit(X, y, sample_weight=1 + y)
    assert fitted.model_.class_counts.tolist() == [np.sum(y == 0), 2 * y.sum()]
    assert X[0, 1] == np.inf


@pytest.mark.parametrize(
    "X, y, cause",
    [
        (LOANS[["rate", "rate"]], LOANS.owns, "several columns named 'rate'"),
        (LOANS, LOANS.job, "class is unknown"),
        (LOANS[["name"]], LOANS.owns, "as text: name"),
    ],
)
def test_bad_input(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        RuleClassifier().fit(X, y)


def test_in_a_pipeline_in_a_grid_search():
    steps = make_pipeline(StandardScaler().set_output(transform="pandas"), RuleClassifier())
    grid = {"ruleclassifier__min_coverage": [10**4, 1]}
    search = GridSearchCV(steps, grid, scoring="neg_log_loss", cv=2).fit(*noisy())
    assert search.best_params_ == {"ruleclassifier__min_coverage": 1}


@pytest.mark.slow
def test_with_a_tuned_threshold_and_boosted():
    X, y = noisy()
    tuned = TunedThresholdClassifierCV(RuleClassifier(), cv=2).fit(X, y)
    assert tuned.best_threshold_ < 0.5 and recall_score(y, tuned.predict(X)) > 0.7
    boosted = AdaBoostClassifier(RuleClassifier(), n_estimators=2).fit(X, X[:, 0] > 0.5)
    assert boosted.score(X, X[:, 0] > 0.5) > 0.95


@pytest.mark.slow
def test_it_needs_no_qt():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['AnyQt', 'PyQt5', 'PyQt6']));"
        "from orangecontrib.rules import RuleClassifier;"
        "X, y = [[i] for i in range(40)], [i > 19 for i in range(40)];"
        "assert list(RuleClassifier().fit(X, y).predict([[0], [39]])) == [False, True]"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_the_manuals_example(capsys):
    exec("\n".join(blocks("doc/scikit-learn.md", "python")), {})
    assert "IF worst" in capsys.readouterr().out


@pytest.mark.slow
def test_the_regressor_takes_every_kind_of_frame():
    polars, arrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    X = LOANS[["rate", "job", "opened", "owns"]]
    y = (100 * X.rate.fillna(0.5) + 30 * (X.job == "pilot")).round().astype("Int64").rename("fee")
    fitted = RuleRegressor().fit(X, y)
    assert fitted.score(X, y) > 0.95 and "THEN fee is" in str(fitted.model_)
    for rows, target in (
        (polars.from_pandas(X), polars.from_pandas(y)),
        (arrow.Table.from_pandas(X), y.tolist()),
    ):
        assert RuleRegressor().fit(rows, target).predict(rows) == pytest.approx(fitted.predict(X))


@pytest.mark.parametrize(
    "column, cause",
    [("name", "use RuleClassifier"), ("opened", "dates"), ("cards", "NaN"), ("rate", "NaN")],
)
def test_the_regressor_refuses_what_is_not_a_known_number(column, cause):
    with pytest.raises(ValueError, match=cause):
        RuleRegressor().fit(LOANS[["owns"]], LOANS[column])
