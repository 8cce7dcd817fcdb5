"""Blocks of look-alike rows, weights, groups and row numbers, in learners and analyses."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_to_frame
from Orange.preprocess import Discretize, Normalize
from scipy.special import expit

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    RuleClassifier,
    ScoreCardLearner,
    SequentialCoveringLearner,
    rule_drift,
    rule_stability,
    size_curve,
)
from tests.learners.noise_tables import assert_keeps_the_level
from tests.tables import (
    category,
    counted_titanic,
    noise,
    probabilities,
    table,
    used,
    visits,
    with_meta,
)

learn = CN2EVCUnorderedLearner()
methods = pytest.mark.parametrize("learn", [learn, CN2EVCUnorderedLearner(refine=False)])
LEARNERS = {
    "refined": learn,
    "published": CN2EVCUnorderedLearner(refine=False),
    "sequential": SequentialCoveringLearner(),
    "extracted": ExtractedRulesLearner(TreeLearner()),
    "card": ScoreCardLearner(),
}
every_learner = pytest.mark.parametrize("learn", LEARNERS.values(), ids=LEARNERS)


def with_block(rng, n_rows, n_block, value, rate, other_rate):
    """The first `n_block` rows all have one value in their eight columns."""
    X = rng.lognormal(size=(8, n_rows))
    X[:, :n_block] = value
    y = rng.random(n_rows) < np.where(np.arange(n_rows) < n_block, rate, other_rate)
    return table({f"x{j}": x for j, x in enumerate(X)}, y)


def numbered(data, ids=None):
    ids = np.arange(len(data)) if ids is None else ids
    return data.add_column(ContinuousVariable("id"), ids)


@pytest.mark.slow
@methods
@pytest.mark.parametrize(
    ("n_rows", "n_block", "value", "rate", "other_rate"),
    [
        (3000, 1500, 0, 0.6, 0.12),
        (3000, 1500, 0, 1, 0.12),
        (3000, 1500, 0, 0, 0.12),
        (2120, 120, -9, 0.5, 0.1),
        (300, 76, np.nan, 0.05, 0.5),
    ],
    ids=["dormant", "all leave", "none leaves", "coded", "empty"],
)
def test_a_block_of_like_rows_gets_its_own_rate(learn, n_rows, n_block, value, rate, other_rate):
    data = with_block(np.random.default_rng(0), n_rows, n_block, value, rate, other_rate)
    p = probabilities(learn(data), data)[:, 1]
    assert p[0] == pytest.approx(data.Y[:n_block].mean(), abs=0.05 if n_block > 200 else 0.1)
    assert p[n_block:].mean() == pytest.approx(data.Y[n_block:].mean(), abs=0.04)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_any_large_block_gets_about_its_rate_among_weights_and_copies(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(200, 700, rng.integers(1, 4))
    X = rng.normal(size=(5, 800))
    y = rng.logistic(size=800) < X[0] - 1
    rows = rng.integers(0, 800, 1500) if rng.random() < 0.5 else np.arange(800)
    values = rng.permutation([0, -9, np.nan])[: len(sizes)]
    rates = rng.choice([0, 0.05, 0.3, 0.6, 0.9, 1], len(sizes))
    X = np.hstack([np.tile(values.repeat(sizes), (5, 1)), X[:, rows]])
    y = np.append(rng.random(sizes.sum()) < rates.repeat(sizes), y[rows])
    weights = [
        np.ones(len(y)),
        rng.uniform(0.5, 2, len(y)),
        rng.integers(500, 3000, len(y)),
        np.where(y, 2.5, 1),
    ][rng.integers(4)].astype(float)
    data = table({f"x{j}": x for j, x in enumerate(X)}, y, weights)
    p = probabilities(learn(data), data)[:, 1]
    for end, size in zip(sizes.cumsum(), sizes):
        block = slice(end - size, end)
        assert p[end - 1] == pytest.approx(np.average(y[block], weights=weights[block]), abs=0.1)


@methods
def test_shops_of_many_customers_are_as_their_counts(learn):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4, 40)).repeat(100, axis=1)
    data = table(dict(zip("abcd", X)), rng.random(4000) < expit(X[0]))
    cells, counts = np.unique(np.c_[data.X, data.Y], axis=0, return_counts=True)
    counted = Table.from_numpy(data.domain, cells[:, :-1], cells[:, -1], W=counts.astype(float))
    model = learn(data)
    assert np.abs(probabilities(model, data)[:, 1] - expit(X[0])).mean() < 0.05
    assert model.rules == learn(counted).rules


def test_drift_marks_a_block_whose_rate_has_moved():
    rng = np.random.default_rng(0)
    model = GivenRulesLearner("x0 <= 0 -> c1")(with_block(rng, 2000, 900, 0, 0.6, 0.12))
    assert rule_drift(model, with_block(rng, 2000, 900, 0, 0.05, 0.12)).accuracy_moved == [-1]
    assert rule_drift(model, with_block(rng, 2000, 900, 0, 0.6, 0.12)).accuracy_moved == [0]


def survey(rng, n_columns=4):
    columns = {category(f"q{j}", 3): rng.integers(0, 3, 600) for j in range(n_columns)}
    return table(columns, rng.integers(0, 2, 600), rng.integers(500, 3000, 600).astype(float))


@pytest.mark.slow
@every_learner
@pytest.mark.parametrize("n_columns", [4, 8])
def test_whole_survey_weights_make_no_rules_from_noise(learn, n_columns):
    assert_keeps_the_level(learn, lambda rng: survey(rng, n_columns), 20)
    assert "read as importance" in str(learn(survey(np.random.default_rng(0), n_columns)))


def test_weights_settles_what_the_weights_are():
    data = survey(np.random.default_rng(0))
    assert len(CN2EVCUnorderedLearner(weights="counts")(data).rules) > 3
    assert "importance" not in str(CN2EVCUnorderedLearner(weights="importance")(data))
    assert not CN2EVCUnorderedLearner(weights="importance")(counted_titanic()).rules
    with pytest.raises(ValueError, match="weights must be 'auto', 'counts' or 'importance'"):
        CN2EVCUnorderedLearner(weights="survey")
    with pytest.raises(ValueError, match="needs whole row weights"):
        CN2EVCUnorderedLearner(weights="counts")(table({"x": [1, 2]}, [0, 1], np.array([1, 1.5])))


@pytest.mark.slow
@every_learner
def test_a_row_number_does_not_hide_copies(learn):
    def make(rng):
        data = table(noise(rng, 400, 5), rng.integers(0, 2, 400))
        return numbered(data[rng.integers(0, 400, 400)])

    assert_keeps_the_level(learn, make, 20)


@pytest.mark.slow
@every_learner
@pytest.mark.parametrize(
    "form", ["1, 2, 3", "a gap", "an empty cell", "a repeat", "sparse", "mixed"]
)
def test_a_row_number_is_left_out(learn, form):
    data, rng = Table("saheart"), np.random.default_rng(0)
    data, ids = data[np.argsort(data.Y)], np.arange(462.0)
    ids[100] = {"an empty cell": np.nan, "a repeat": 99}.get(form, 100)
    ids[100:] += form == "a gap"
    with_id = numbered(data, rng.integers(1, 50, 462).cumsum() if form == "sparse" else ids)
    model = learn(with_id[rng.permutation(462)] if form == "mixed" else with_id)
    assert model.rules and "id" not in used(model)
    [note] = (note for note in model.notes if "numbers the rows: id." in note)
    assert "monotone={'id': 0}" in note


@pytest.mark.parametrize(
    "told", [{"monotone": {"ID": 0}}, {"cuts": {"id": [301]}}, {"keep": "id > 301 -> 1"}]
)
def test_a_row_number_comes_back_when_the_user_names_it(told):
    data = Table("saheart")
    model = CN2EVCUnorderedLearner(**told)(numbered(data[np.argsort(data.Y)]))
    assert "id" in used(model) and "Left out" not in str(model)


@pytest.mark.parametrize("step", [Normalize(), Discretize()])
def test_no_preprocessor_brings_a_row_number_back(step):
    data = Table("saheart")
    model = CN2EVCUnorderedLearner(preprocessors=[step])(numbered(data[np.argsort(data.Y)]))
    assert model.rules and "id" not in used(model)


def test_a_table_sorted_by_a_measurement_keeps_it():
    rng = np.random.default_rng(0)
    income = np.sort(rng.choice(100_000, 300, replace=False))
    y = rng.logistic(size=300) < income / 20_000 - 2.5
    assert "income" in used(learn(table({"income": income, **noise(rng, 300, 2)}, y)))


@methods
def test_a_columns_name_changes_nothing(learn):
    data = Table("saheart")
    renamed = [v.renamed("bp") if v.name == "sbp" else v for v in data.domain.attributes]
    other = Table.from_numpy(Domain(renamed, data.domain.class_var), data.X, data.Y)
    assert str(learn(other)) == str(learn(data)).replace("sbp", "bp")


@pytest.mark.slow
@every_learner
def test_a_patients_visits_make_no_rules_from_noise(learn):
    assert_keeps_the_level(learn, visits, 20)
    assert "same patient form a group" in str(learn(visits(np.random.default_rng(0))))


def test_groups_still_show_a_real_effect():
    data = visits(np.random.default_rng(0), effect=2, n_patients=300)
    model = learn(data)
    assert model.rules[0].premise.startswith("x0")
    assert "the evidence of 300 rows" in str(model)


def test_groups_can_be_named_or_turned_off():
    data = visits(np.random.default_rng(0))
    assert len(CN2EVCUnorderedLearner(groups=None)(data).rules) > 5
    patient = DiscreteVariable("who", [str(index) for index in range(100)])
    plain = data.transform(Domain(data.domain.attributes, data.domain.class_var))
    as_feature = plain.add_column(patient, np.arange(400) // 4)
    for steps in None, [Discretize()]:
        named = CN2EVCUnorderedLearner(groups="Who", preprocessors=steps)
        for learner in named, ExtractedRulesLearner(named), ScoreCardLearner(named):
            model = learner(as_feature)
            assert not model.rules and "the evidence of 100 rows" in str(model)


@pytest.mark.parametrize(
    ("name", "words"), [("patent", "not have. Did you mean 'patient'"), ("y", "is the target")]
)
def test_groups_that_cannot_be_found_are_an_error(name, words):
    with pytest.raises(ValueError, match=words):
        CN2EVCUnorderedLearner(groups=name)(visits(np.random.default_rng(0)))


@pytest.mark.parametrize("name", ["age", "sbp"])
def test_a_measurement_among_the_metas_is_no_group(name):
    data = Table("saheart")
    features = [variable for variable in data.domain.attributes if variable.name != name]
    moved = data.transform(Domain(features, data.domain.class_var, [data.domain[name]]))
    assert "group" not in str(learn(moved))


def test_the_price_that_the_class_was_made_from_is_no_group():
    rng = np.random.default_rng(0)
    size = rng.normal(size=3000)
    price = np.round(40 * (size + 0.3 * rng.normal(size=3000)))
    data = table({"size": size}, price > 0).add_column(ContinuousVariable("price"), price, True)
    assert "group" not in str(learn(data))


def test_rows_that_only_share_a_label_are_no_group():
    data = Table("saheart")
    assert str(learn(with_meta(data, "nurse", np.arange(462) % 50))) == str(learn(data))


def test_the_estimator_takes_groups_and_weights():
    frame = table_to_frame(visits(np.random.default_rng(0)))
    X, y = frame.drop(columns="y").assign(patient=np.arange(400) // 4), frame["y"]
    assert not RuleClassifier(groups="patient").fit(X, y).model_.rules
    frame = table_to_frame(titanic := counted_titanic())
    X, y = frame.drop(columns="survived"), frame["survived"]
    assert RuleClassifier().fit(X, y, titanic.W).model_.rules
    assert not RuleClassifier(weights="importance").fit(X, y, titanic.W).model_.rules


@pytest.mark.slow
def test_the_size_curve_keeps_a_patient_in_one_fold():
    eager = CN2EVCUnorderedLearner(rule_sig=1)
    curves = [size_curve(eager, visits(np.random.default_rng(seed))) for seed in range(4)]
    assert max(len(curve.sizes) for curve in curves) > 1
    assert np.mean([curve.auc[-1] for curve in curves]) == pytest.approx(0.5, abs=0.08)


@pytest.mark.slow
@pytest.mark.parametrize("steps", [None, [Normalize()]])
def test_refits_know_the_groups_that_a_half_would_not_show(steps):
    data = visits(np.random.default_rng(0), n_patients=30)
    found = rule_stability(CN2EVCUnorderedLearner(preprocessors=steps, n_jobs=1), data, 10)
    assert sum(bool(refit.rules) for refit in found.refits) <= 2


def test_drift_gives_groups_wider_intervals():
    data = visits(np.random.default_rng(0))
    model = GivenRulesLearner("x0 > 0 -> c1")(data)
    grouped, plain = rule_drift(model, data), rule_drift(model, data, groups=None)
    assert grouped.high - grouped.low == pytest.approx(2 * (plain.high - plain.low), rel=0.05)
