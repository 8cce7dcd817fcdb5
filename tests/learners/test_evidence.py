"""Every learner tells weight from evidence, and makes no rules from noise."""

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import Table
from Orange.preprocess import Randomize

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
)
from orangecontrib.rules.induction.fit import classes
from tests.learners.noise_tables import assert_keeps_the_level
from tests.tables import counted_titanic, noise, probabilities, table

SEARCHING = {
    "refined": CN2EVCUnorderedLearner(),
    "published": CN2EVCUnorderedLearner(refine=False),
    "sequential": SequentialCoveringLearner(),
    "extracted": ExtractedRulesLearner(TreeLearner()),
}
TYPED = "petal length < 2 -> Iris-setosa\npetal width > 1.7 -> Iris-virginica"
searching = pytest.mark.parametrize("learn", SEARCHING.values(), ids=SEARCHING)


def balanced(y):
    return len(y) / 2 / np.bincount(y)[y]


@pytest.mark.slow
@searching
def test_balancing_weights_make_no_rules_from_noise(learn):
    def make(rng):
        y = (rng.random(1000) < 0.05).astype(int)
        return table(noise(rng, 1000, 8), y, balanced(y))

    assert_keeps_the_level(learn, make, 40)


@pytest.mark.slow
@searching
@pytest.mark.parametrize("how", ["twice", "oversampled", "weights"])
def test_copies_make_no_rules_from_noise(learn, how):
    def make(rng):
        columns, y = noise(rng, 200, 5), rng.random(200) < 0.3
        if how == "weights":
            return table(columns, y, rng.integers(1, 500, 200).astype(float))
        return table(columns, y)[np.repeat(np.arange(200), 2 if how == "twice" else 1 + 4 * y)]

    assert_keeps_the_level(learn, make, 20)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "n_rows", "n_columns", "n_tables", "level"),
    [
        ("refined", 60, 500, 200, 0.05),
        ("published", 60, 500, 20, 0.05),
        ("refined", 100, 100, 20, 0.05),
        ("published", 100, 100, 20, 0.05),
        ("extracted", 300, 8, 40, 0.05),
        ("sequential", 1000, 100, 30, 0.01),
    ],
)
def test_noise_gives_rules_about_as_often_as_the_level_says(
    name, n_rows, n_columns, n_tables, level
):
    def make(rng):
        columns = {f"x{j}": rng.normal(size=n_rows) for j in range(n_columns)}
        return table(columns, rng.integers(0, 2, n_rows))

    assert_keeps_the_level(SEARCHING[name], make, n_tables, level)


@pytest.mark.slow
@pytest.mark.parametrize(
    "learn",
    [*SEARCHING.values(), *(GivenRulesLearner(TYPED, r) for r in ("log-linear", "first-match"))],
    ids=[*SEARCHING, "typed", "typed list"],
)
@pytest.mark.parametrize("weight", [1 / 150, 40])
def test_the_scale_of_the_weights_changes_only_the_counts(learn, weight):
    iris = Table("iris")
    scaled = Table.from_numpy(iris.domain, iris.X, iris.Y, W=np.full(150, weight))
    model, plain = learn(scaled), learn(iris)
    assert model.rules and model.rules == plain.rules
    assert probabilities(model, iris) == pytest.approx(probabilities(plain, iris), abs=1e-4)
    assert [r.coverage for r in model.rules] == pytest.approx(
        [r.coverage * weight for r in plain.rules]
    )


@pytest.mark.parametrize("name", ["refined", "published", "sequential"])
def test_titanic_as_counts_is_titanic(name):
    assert str(SEARCHING[name](counted_titanic())) == str(SEARCHING[name](Table("titanic")))


@pytest.mark.parametrize("name", ["refined", "published"])
def test_balancing_keeps_the_rules_and_moves_the_probabilities(name):
    data = Table("saheart")
    weights = balanced(data.Y.astype(int))
    model = SEARCHING[name](Table.from_numpy(data.domain, data.X, data.Y, W=weights))
    assert model.rules == SEARCHING[name](data).rules
    p = probabilities(model, data)
    assert np.average(p[:, 1], weights=weights) == pytest.approx(0.5)
    for rule in model.rules:
        mean = np.average(p[:, rule.target], weights=weights * rule.covers(data))
        assert rule.quality == pytest.approx(mean)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["refined", "published", "sequential"])
@pytest.mark.parametrize("data", ["saheart", "heart_disease", "zoo"])
def test_row_order_changes_nothing(name, data):
    data = Table(data)
    model = SEARCHING[name](data)
    other = SEARCHING[name](data[np.random.default_rng(0).permutation(len(data))])
    assert str(other) == str(model)
    assert probabilities(other, data) == pytest.approx(probabilities(model, data), abs=1e-9)


@pytest.mark.parametrize("name", ["zoo", "titanic"])
def test_a_table_with_real_duplicates_is_the_same_four_times_over(name):
    data, learn = Table(name), SEARCHING["refined"]
    shuffled = Randomize(rand_seed=0)(data)
    again = np.tile(np.arange(len(data)), 4)
    assert learn(data[again]).rules == learn(data).rules
    assert not learn(shuffled[again]).rules


def test_an_empty_model_says_that_copies_count_once():
    rng = np.random.default_rng(0)
    data = table(noise(rng, 100, 3), np.arange(100) % 2)[np.tile(np.arange(100), 3)]
    assert "With its copies, the table holds the evidence of 100 rows" in str(
        SEARCHING["refined"](data)
    )


def test_sequential_covering_corrects_for_the_search_that_ran(monkeypatch):
    searches, null_laws = [], classes.null_laws

    def watched(binned, priors, limits, *arguments, **named):
        searches.append((limits.width, limits.min_coverage))
        return null_laws(binned, priors, limits, *arguments, **named)

    monkeypatch.setattr(classes, "null_laws", watched)
    SequentialCoveringLearner(width=50, min_coverage=10)(Table("heart_disease"))
    assert searches == [(50, 10)]
