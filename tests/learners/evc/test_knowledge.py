"""What the user knows binds both methods."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table, TimeVariable
from Orange.preprocess import Discretize, Normalize, ProjectPCA

from orangecontrib.rules import CN2EVCUnorderedLearner, RuleClassifier, read_rules, restated
from orangecontrib.rules.model import ValueSet
from tests.tables import category, cuts, probabilities, table, used

GRADE, JOB = category("grade", 6), category("job", 5)
few = settings(max_examples=8)
seeds = st.integers(0, 10**6)
both = pytest.mark.parametrize("refine", [True, False], ids=["refined", "published"])


def wavy(seed, n_classes=2, n_rows=500):
    """Nothing in it is monotone. Some cells are empty, and no row has the grade v2."""
    rng = np.random.default_rng(seed)
    x, z = rng.random((2, n_rows))
    grade, job = rng.choice([0, 1, 3, 4, 5], n_rows), rng.integers(0, 5, n_rows)
    score = 2 * np.sin(9 * x) + 3 * x * z + 2 * (grade % 2) + 2 * (job != 3) + 2 * z
    score += rng.logistic(size=n_rows)
    y = np.searchsorted(np.quantile(score, np.arange(1, n_classes) / n_classes), score)
    X = np.array([x, z, grade, job])
    X[rng.random(X.shape) < 0.03] = np.nan
    return table(dict(zip(["x", "z", GRADE, JOB], X)), y)


def sets(model, name):
    conditions = (c for rule in model.rules for c in rule.conditions if isinstance(c, ValueSet))
    return [sorted(c.values) for c in conditions if c.variable.name == name]


@pytest.mark.slow
@both
@few
@given(seeds, st.sampled_from([2, 3]), st.sampled_from([1, -1]), st.sampled_from([None, 0]))
def test_raising_a_monotone_column_never_moves_a_row_the_wrong_way(
    refine, seed, n_classes, sign, target
):
    data = wavy(seed, n_classes)
    monotone = {"x": sign, "grade": -sign}
    learner = CN2EVCUnorderedLearner(
        refine=refine, monotone=monotone, ordered=["grade"], target_class=target
    )
    try:
        model = learner(data)
    except ValueError as error:
        assert target is None and "To insist" in str(error)
        learner.target_class = n_classes - 1
        model = learner(data)
    assert model.rules
    for column, values, direction in (0, np.linspace(0, 1, 60), sign), (2, range(6), -sign):
        curves, X = [], data.X[:150].copy()
        for value in values:
            X[:, column] = value
            curves.append(model(X, model.Probs)[:, -1 if target is None else target])
        assert (direction * np.diff(curves, axis=0)).min() > -1e-12


@both
def test_a_constraint_binds_the_search_and_does_not_just_drop_rules(refine):
    rng = np.random.default_rng(0)
    x = rng.random(3000)
    data = table({"x": x}, rng.random(3000) < np.where((x > 0.6) & (x <= 0.9), 0.9, 0.1))
    learner = partial(CN2EVCUnorderedLearner, refine=refine)
    [free], [bound] = (learner(1, monotone={"x": s})(data).rules[0].conditions for s in (0, 1))
    assert (free.low, free.high) == pytest.approx((0.6, 0.9), abs=0.03)
    assert None in (bound.low, bound.high)
    assert (bound.low or bound.high) == pytest.approx(0.6, abs=0.04)


@pytest.mark.slow
@both
@few
@given(seeds, st.lists(st.floats(0.05, 0.95), max_size=3))
def test_only_the_given_cuts_occur(refine, seed, given_cuts):
    model = CN2EVCUnorderedLearner(refine=refine, cuts={"x": given_cuts, "z": [0.5]})(wavy(seed))
    assert set(cuts(model, "x")) <= set(given_cuts)
    assert cuts(model, "z") == [0.5]


@pytest.mark.slow
@both
@few
@given(seeds)
def test_an_ordered_column_gives_runs_of_neighbours(refine, seed):
    runs = sets(CN2EVCUnorderedLearner(refine=refine, ordered=["grade"])(wavy(seed)), "grade")
    assert runs
    assert all(run == list(range(run[0], run[-1] + 1)) for run in runs)


@pytest.mark.slow
@both
@few
@given(seeds, st.sampled_from([None, ["grade"]]))
def test_no_negations(refine, seed, ordered):
    model = CN2EVCUnorderedLearner(refine=refine, negations=False, ordered=ordered)(wavy(seed))
    assert sets(model, "job")
    assert not any("≠" in rule.premise or "not in" in rule.premise for rule in model.rules)


@pytest.mark.slow
@both
@few
@given(seeds, st.sampled_from([2, 3, "auto"]))
def test_kept_rules_are_there(refine, seed, max_rules):
    data, text = wavy(seed), "x >= 0.123 and job = v1 -> c1\nz < 0.5 and grade in {v0, v4} -> c0"
    model = CN2EVCUnorderedLearner(max_rules, refine=refine, keep=text)(data)
    assert set(read_rules(text, data.domain)) <= set(model.rules)
    assert len(model.rules) == max_rules or max_rules == "auto" and len(model.rules) > 3
    assert len(set(model.rules)) == len(model.rules)


@pytest.mark.slow
@both
@pytest.mark.parametrize("run", ["{v0, v1} -> c0", "{v3} -> c1", "{v2, v3, v4, v5} -> c1"])
def test_a_kept_rule_on_an_ordered_column(refine, run):
    data, text = wavy(0), f"grade in {run}"
    model = CN2EVCUnorderedLearner(refine=refine, keep=text, ordered=["grade"])(data)
    [kept] = (rule for rule in model.rules if rule == read_rules(text, data.domain)[0])
    assert kept.weight > 0
    mean = probabilities(model, data)[kept.covers(data), kept.target].mean()
    assert mean == pytest.approx(kept.quality, abs=0.02)


@both
def test_a_kept_rule_that_is_true_takes_the_weight_from_its_learned_twin(refine):
    model = CN2EVCUnorderedLearner(refine=refine, keep="sex = female -> yes")(Table("titanic"))
    alone = [rule for rule in model.rules if [v.name for v in rule.variables] == ["sex"]]
    assert [rule.premise for rule in alone][:1] == ["sex = female"]


@both
def test_a_kept_rule_of_weight_zero_says_why(refine):
    text = "sex = male -> yes\nstatus = crew and age = child -> no"
    model = CN2EVCUnorderedLearner(refine=refine, keep=text)(Table("titanic"))
    assert [rule.weight for rule in model.rules[-2:]] == [0, 0]
    assert "its class is no commoner" in str(model) and "it covers no row" in str(model)


@both
def test_kept_rules_stay_where_nothing_is_significant(refine):
    data = table({"x": np.arange(100) / 100}, np.arange(100) % 2, n_classes=3)
    model = CN2EVCUnorderedLearner(refine=refine, keep="x > 0.5 -> c1\nx > 0.7 -> c2")(data)
    assert {rule.premise for rule in model.rules} == {"x > 0.5", "x > 0.7"}
    assert model.notes[0].startswith("Only the kept rules")


def test_names_and_cuts_are_read_as_people_type_them():
    day = TimeVariable("Day of visit", have_date=True)
    times, x = day.parse("2024-01-01") + 86400 * np.arange(200), np.arange(200) % 7 / 2
    data = table({day: times, "x": x}, (times > day.parse("2024-03-15")) & (x > 1.5))
    model = CN2EVCUnorderedLearner(cuts={"day of visit ": ["15.3.2024"], "X": "1,5"})(data)
    assert cuts(model, "Day of visit") == [day.parse("2024-03-15")]
    assert cuts(model, "x") == [1.5]


def test_knowledge_keeps_its_units_and_direction_behind_preprocessors():
    data = Table("saheart")
    known = {"cuts": {"age": [40, 55]}, "keep": "ldl > 5 -> 1"}
    model = CN2EVCUnorderedLearner(preprocessors=[Normalize()], **known)(data)
    plain = CN2EVCUnorderedLearner(**known)(data)
    assert {"age > 40", "ldl > 5"} <= {rule.premise for rule in plain.rules}
    for premise in "age > 40", "ldl > 5":
        [rule] = (rule for rule in plain.rules if rule.premise == premise)
        assert any((other.covers(data) == rule.covers(data)).all() for other in restated(model))
    binned = CN2EVCUnorderedLearner(
        preprocessors=[Discretize()], monotone={"age": -1}, target_class="1"
    )(data)
    assert "age" not in used(binned) and "ldl" in used(binned)


@pytest.mark.parametrize(
    ("knowledge", "words"),
    [
        ({"monotone": {"grades": 1}}, "'grades'.*does not have.*Did you mean 'grade'"),
        ({"monotone": {"y": 1}}, "'y'.*not a feature"),
        ({"monotone": {"x": 2}}, "'x'.*not 2"),
        ({"monotone": {"x": 1, "X": -1}}, "two things of 'x'"),
        ({"monotone": {"job": 1}}, "'job'.*no order.*ordered"),
        ({"monotone": ["x"]}, "monotone must be a dict"),
        ({"monotone": {"x": 1}, "preprocessors": [ProjectPCA(2)]}, "'x'.*preprocessor"),
        ({"cuts": {"job": [1]}}, "'job'.*categorical"),
        ({"cuts": {"x": ["high"]}}, "'x'.*'high'"),
        ({"cuts": {"x": [np.nan]}}, "'x'.*finite"),
        ({"ordered": ["x"]}, "'x'.*numeric"),
        ({"ordered": "grade"}, "ordered must be a list"),
        ({"keep": "w > 1 -> c1"}, "rules to keep.*'w'"),
        ({"keep": "x < 0.5 -> c1", "monotone": {"x": 1}}, "x < 0.5.*against.*'x'"),
        ({"keep": "x > 0.5 -> c0", "monotone": {"x": 1}}, "x > 0.5.*against.*'x'"),
        ({"keep": "x > 0.5 -> c1", "cuts": {"x": [0.4]}}, "x > 0.5.*cuts does not allow"),
        ({"keep": "grade in {v0, v2} -> c1", "ordered": ["grade"]}, "skips a value of 'grade'"),
        ({"keep": "job != v1 -> c1", "negations": False}, "negation of 'job'"),
        ({"keep": "x > 0.5 -> c1\nz > 0.5 -> c1", "max_rules": 1}, "2 rules.*max_rules is 1"),
    ],
)
def test_knowledge_that_cannot_hold_is_named(knowledge, words):
    with pytest.raises(ValueError, match=words):
        CN2EVCUnorderedLearner(**knowledge)(wavy(0, n_rows=50))


def test_a_direction_for_the_wrong_class_is_refused_unless_the_class_is_named():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"rate": rng.integers(5, 30, 2000), "other": rng.random(2000)})
    y = np.where(rng.random(2000) < (X.rate - 4) / 40, "bad", "good")
    with pytest.raises(ValueError, match="probability of 'good'.*rises with 'rate'.*plainly falls"):
        RuleClassifier(monotone={"rate": 1}).fit(X, y)
    for told in {"monotone": {"rate": 1}, "target_class": "bad"}, {"monotone": {"rate": -1}}:
        assert "rate" in used(RuleClassifier(**told).fit(X, y).model_)
    insisting = RuleClassifier(monotone={"rate": 1}, target_class="good").fit(X, y)
    assert "rate" not in used(insisting.model_)
    for sign in 1, -1:  # a column that says nothing contradicts nothing
        assert RuleClassifier(monotone={"other": sign}).fit(X, y).model_.rules
