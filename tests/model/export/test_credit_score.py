"""Each export gives the model's own credit score."""

import json
from functools import cache

import numpy as np
import pytest
from Orange.data import Table, table_to_frame

from orangecontrib.rules import GivenRulesLearner, from_json, to_json, to_sql
from tests.model.export.engines import TABLE, module, needs_office, recalculated, run
from tests.model.export.test_totals import TEXT, card_and_totals


@cache
def jobs():
    """Models with their frames: a card, three classes, certainty, and a risk by some time."""
    card, frame, _ = card_and_totals(TEXT)
    iris = Table("iris")
    flowers = GivenRulesLearner("petal length > 5 -> Iris-virginica")(iris)
    flowers = flowers.with_credit_score(good="Iris-versicolor", base=-5, odds=0.5, doubling=2.5)
    certain = flowers.with_credit_score(good="Iris-setosa")
    certain.resolution = type(certain.resolution)(np.array([0.0, 0.0, 800.0]))
    patients = Table("heart-attack")
    timed = GivenRulesLearner("IF age > 70 THEN higher")(patients).at_time(365)
    return [
        (card.with_credit_score(good="0"), frame),
        (flowers, table_to_frame(iris[::5]).iloc[:, :-1]),
        (certain, table_to_frame(iris[::5]).iloc[:, :-1]),
        (timed.with_credit_score(good="no"), table_to_frame(patients[:30])[["age"]]),
    ]


def assert_scores(found, model, frame):
    assert list(map(float, found)) == pytest.approx(model.credit_score(frame), abs=1e-6)


def test_in_sql(dialect):
    for model, frame in jobs():
        [(header, *rows)] = run(dialect, frame, [to_sql(model, TABLE, dialect)])
        assert header[-1] == "credit_score"
        assert_scores([row[-1] for row in rows], model, frame)


def test_in_python():
    for model, frame in jobs():
        assert_scores(map(module(model)["credit_score"], frame.to_dict("records")), model, frame)


def test_in_json():
    for model, frame in jobs():
        loaded = from_json(to_json(model))
        assert loaded.credit_scale == model.credit_scale
        assert_scores(loaded.credit_score(frame), model, frame)


@pytest.mark.slow
@needs_office
def test_in_the_workbook(tmp_path):
    for (model, frame), (header, *rows) in zip(jobs(), recalculated(tmp_path, jobs(), 40)):
        column = header.index("credit_score")
        assert_scores([row[column] for row in rows[: len(frame)]], model, frame)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"doubling": -20}, "credit_score is wrong. doubling is the points"),
        ({"good": "fine"}, "credit_score.good must be one of"),
        ({"odds": None}, "credit_score.odds is missing"),
    ],
)
def test_a_damaged_scale_is_named(change, message):
    description = json.loads(to_json(jobs()[0][0]))
    description["credit_score"] |= change
    with pytest.raises(ValueError, match=message):
        from_json(json.dumps(description))
