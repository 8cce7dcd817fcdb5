"""A code for unknown is an empty cell: in training, in new data and in every export."""

import json
import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from Orange.data import DiscreteVariable, Domain, TimeVariable
from Orange.preprocess import Continuize, Discretize, Impute, Normalize
from Orange.preprocess.transformation import Identity, Lookup

from orangecontrib.rules import (
    Case,
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    RuleClassifier,
    ScoreCardLearner,
    from_json,
    reasons,
    restated,
    rule_features,
    rule_stability,
    to_json,
)
from orangecontrib.rules.model import Ramp
from tests.model.export.engines import (
    assert_python_scores,
    assert_scores,
    assert_workbook_scores,
    needs_office,
)
from tests.tables import probabilities, table, used

JOB = DiscreteVariable("job", ["clerk", "refused", "cook", "pilot"])
UNTIL, LAST_DAY = TimeVariable("until", have_date=1), 253402214400.0
UNKNOWN = {"Score": [-9, "-99.9"], "job": ["Refused", "not asked"], "until": "9999-12-31"}


def customers(blank=False):
    rng, n = np.random.default_rng(0), 1500
    score, job = rng.integers(0, 100, n) / 10, rng.integers(0, 4, n).astype(float)
    until = 86400.0 * rng.integers(19000, 19400, n)
    lacks_score, lacks_date = rng.random((2, n)) < 0.2
    log_odds = np.where(lacks_score, 1.5, score / 2 - 3) + 2 * (job == 1) - 2 * (job == 3)
    log_odds += np.where(lacks_date, -2, 2 * (until > 86400 * 19200))
    score[lacks_score] = np.nan if blank else rng.choice([-9, -99.9], n)[lacks_score]
    until[lacks_date], job[job == 1] = (np.nan, np.nan) if blank else (LAST_DAY, 1)
    y = np.random.default_rng(1).random(n) < 1 / (1 + np.exp(-log_odds))
    return table({"score": score, JOB: job, UNTIL: until}, y)


def new_rows(blank=False):
    scores = [2.5, 9.0, None, -9, -99.9, float(np.float32(-99.9))]
    jobs = ["clerk", "pilot", "pilot", "judge", None, "refused", " REFUSED", "not asked"]
    dates = ["2022-03-01", "2022-12-01", None, "9999-12-31"]
    if blank:
        scores[3:], jobs[5:], dates[3:] = [None] * 3, [None] * 3, [None]
    rows = [(s, j, dates[(i + k) % 4]) for i, s in enumerate(scores) for k, j in enumerate(jobs)]
    return pd.DataFrame(rows, columns=["score", "job", "until"])


def edited(data):
    """As Edit Domain reorders the jobs and marks the score as edited."""
    job = DiscreteVariable("job", JOB.values[::-1], compute_value=Lookup(JOB, np.arange(4.0)[::-1]))
    score = data.domain["score"].copy(Identity(data.domain["score"]))
    return data.transform(Domain([score, job, UNTIL], data.domain.class_var))


def learner(*preprocessors):
    return CN2EVCUnorderedLearner(10, unknown=UNKNOWN, preprocessors=list(preprocessors))


def with_ramps(model):
    """Across the codes, so that reading one as a number would show."""
    ramps = Ramp(model.domain["score"], -200, 8), Ramp(model.domain["until"], 1.7e9, 1.6e9)
    model.rules += [replace(model.rules[0], conditions=(ramp,)) for ramp in ramps]
    return model


@cache
def models():
    data = customers()
    return {
        "plain": learner()(data),
        "imputed": learner(Impute(), Normalize())(data),
        "one-hot": learner(Continuize())(data),
        "binned": learner(Discretize())(data),
        "edited": learner()(edited(data)),
        "extracted": ExtractedRulesLearner(learner(), resolution="naive-bayes")(data),
        "graded": with_ramps(learner()(data)),
    }


def test_the_model_is_that_of_the_table_with_empty_cells():
    coded, blank = models()["plain"], CN2EVCUnorderedLearner(10)(customers(blank=True))
    assert used(coded) == {"score", "job", "until"} and "score is missing" in str(coded)
    assert "refused" not in str(coded) and coded.date_spans == blank.date_spans
    expected = probabilities(blank, customers(blank=True))
    for rows in customers(), customers().to_sparse(), customers(blank=True):
        assert probabilities(coded, rows) == pytest.approx(expected)


@pytest.mark.parametrize(
    "name", ["plain", "imputed", "one-hot", "binned", "edited", "extracted", "graded"]
)
def test_new_data_a_pickle_json_and_python(name):
    model = models()[name]
    expected = probabilities(model, new_rows())
    # Behind Edit Domain, a code that the training table lacked is only an unseen category.
    known = ((new_rows().job != "not asked") | (name != "edited")).to_numpy()
    assert np.array_equal(expected[known], probabilities(model, new_rows(blank=True))[known])
    loaded = from_json(to_json(model))
    for copy in model, pickle.loads(pickle.dumps(model)), loaded, from_json(to_json(loaded)):
        assert probabilities(copy, new_rows()) == pytest.approx(expected, abs=1e-12)
    assert_python_scores(model, new_rows())


def test_sql(dialect):
    assert_scores(dialect, models(), new_rows())
    assert_scores(dialect, models(), new_rows(), types={"score": "REAL", "until": "DATE"})


@pytest.mark.slow
@needs_office
def test_the_workbook(tmp_path):
    frame = new_rows().reset_index()  # an empty row would get no score
    frame["until"] = frame["until"].astype("datetime64[s]")
    names = "plain", "imputed", "graded"
    assert_workbook_scores(tmp_path, [(models()[name], frame) for name in names])


def test_the_json_lists_the_codes_and_prints_the_same():
    model = models()["plain"]
    score, job, until = json.loads(to_json(model))["columns"]
    assert (score["unknown"], until["unknown"]) == ([-99.9, -9], [LAST_DAY])
    assert (job["unknown"], job["values"]) == (["not asked", "refused"], ["clerk", "cook", "pilot"])
    assert str(from_json(to_json(model))) == str(model)


def test_arrays_cases_reasons_and_rule_features():
    model = models()["plain"]
    coded, blank = np.array([[-9, 0, LAST_DAY]]), np.array([[np.nan, 0, np.nan]])
    assert np.array_equal(probabilities(model, coded), probabilities(model, blank))
    coded, blank = (Case.of_values(model, {"score": value}) for value in (-9, np.nan))
    assert np.array_equal(coded.probabilities, blank.probabilities)
    for model in models()["plain"], models()["imputed"]:
        assert reasons(model, new_rows(), "c1") == reasons(model, new_rows(blank=True), "c1")
        coded, blank = (rule_features(model, customers(blank)).X for blank in (False, True))
        assert np.array_equal(coded, blank, equal_nan=True)
    assert all(rule.domain == customers().domain for rule in restated(models()["plain"]))


def test_kept_rules_cuts_cards_stability_and_the_estimator():
    told = CN2EVCUnorderedLearner(
        6, unknown=UNKNOWN, keep="score ≤ 2 -> c0", cuts={"score": [2, 5]}
    )
    data = customers()
    [kept] = (rule for rule in told(data).rules if str(rule) == "IF score ≤ 2 THEN y = c0")
    assert kept.coverage == np.sum((data.X[:, 0] >= 0) & (data.X[:, 0] <= 2))
    card, stable = ScoreCardLearner(told)(data), rule_stability(told, data, refits=2).model
    frame = pd.concat([new_rows()] * 5)
    fitted = RuleClassifier(unknown=UNKNOWN).fit(frame, frame.score == -9)
    for ask in card.firing, stable.stability.spread, fitted.predict_proba:
        assert np.array_equal(ask(new_rows()), ask(new_rows(blank=True)))
    assert "score is missing" in str(fitted.model_) and not card.notes


def test_codes_that_were_imputed_over_cannot_be_exported():
    model = CN2EVCUnorderedLearner(unknown={"score": -9})(Impute()(customers()))
    with pytest.raises(ValueError, match="'score' was preprocessed before its codes"):
        to_json(model)


@pytest.mark.parametrize(
    ("unknown", "cause"),
    [
        ([-9], "unknown must be a dict or None"),
        ({"scor": -9}, "unknown names the column 'scor'.*Did you mean 'score'"),
        ({"y": "c0"}, "not a feature"),
        ({"score": "n/a"}, "In unknown for 'score'"),
        ({"score": [np.nan]}, "must be finite"),
        ({"score": range(101)}, "the limit is 100"),
    ],
)
def test_bad_codes_are_named(unknown, cause):
    with pytest.raises(ValueError, match=cause):
        CN2EVCUnorderedLearner(unknown=unknown)(customers())
