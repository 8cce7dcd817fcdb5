"""Numeric targets and graded conditions, through the public learners."""

import copy
import pickle

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.evaluation import R2, RMSE, CrossValidation
from Orange.preprocess import Continuize, Normalize

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
    starting_rules,
)
from orangecontrib.rules.learners.column_notes import FEW_CODES, STRAY_TARGET, split_notes
from orangecontrib.rules.learners.weighing import reweigh
from orangecontrib.rules.model.conditions import Ramp

FEATURES = [
    *map(ContinuousVariable, ("age", "size", "noise")),
    DiscreteVariable("zone", ("a", "b", "c", "d")),
]
PRICE = ContinuousVariable("price")
PLANTED = "IF age rises from 30 to 60 THEN price is higher\nIF zone = b THEN price is lower"


def features(n=400, seed=0):
    rng = np.random.default_rng(seed)
    return np.column_stack([rng.uniform(0, 100, (n, 3)).round(1), rng.integers(0, 4, n)])


def table(X, y, target=PRICE, weights=None):
    return Table.from_numpy(Domain(FEATURES, target), X, np.asarray(y, float), W=weights)


def planted(n=400, seed=0):
    X, noise = features(n, seed), np.random.default_rng(seed + 1000).normal(size=n)
    return table(X, 50 + 10 * np.clip((X[:, 0] - 30) / 30, 0, 1) - 4 * (X[:, 3] == 1) + noise)


def fit(data, **parameters):
    return CN2EVCUnorderedLearner(**parameters)(data)


def texts(model):
    return [str(rule) for rule in model.rules]


def ramps(model):
    return [c for rule in model.rules for c in rule.conditions if isinstance(c, Ramp)]


def along(model, data, column, values):
    """Rows × values of predictions, with one column set to each value."""
    X = np.repeat(data.X[:40], len(values), axis=0)
    X[:, column] = np.tile(values, 40)
    return model(X).reshape(40, -1)


DATA = planted()


@pytest.fixture(scope="module")
def model():
    return fit(DATA)


def test_a_planted_ramp_comes_back(model):
    ramp, step = model.rules
    [condition] = ramp.conditions
    assert sorted([condition.start, condition.end]) == pytest.approx([30, 60], abs=3)
    assert abs(ramp.weight) == pytest.approx(10, abs=0.5)
    assert str(step) == "IF zone = b THEN price is lower"
    assert step.weight == pytest.approx(-4, abs=0.4)


@pytest.mark.parametrize("noise", [0, 1])
def test_planted_sharp_rules_come_back(noise):
    X = features()
    y = 8 * ((X[:, 0] > 60) & (X[:, 3] == 2)) - 5 * (X[:, 1] <= 30)
    found = fit(table(X, y + noise * np.random.default_rng(1).normal(size=len(X))))
    assert not ramps(found)
    assert [{v.name for v in r.variables} for r in found.rules] == [{"age", "zone"}, {"size"}]
    assert np.sqrt(np.mean((found(X) - y) ** 2)) < 0.5


def test_each_rule_is_consistent_with_the_model(model):
    predictions = model(DATA)
    assert predictions.mean() == pytest.approx(DATA.Y.mean())
    for rule, degrees in zip(model.rules, model.degrees(DATA).T):
        assert rule.coverage == pytest.approx(degrees.sum())
        assert rule.accuracy == pytest.approx(np.average(DATA.Y, weights=degrees))
        assert rule.quality == pytest.approx(np.average(predictions, weights=degrees))
    weights = [rule.weight for rule in model.rules]
    assert predictions == pytest.approx(model.intercepts[0] + model.firing(DATA) @ weights)


def test_the_stated_error_is_that_on_new_rows(model):
    fresh = planted(5000, seed=1)
    assert model.error == pytest.approx(np.sqrt(np.mean((model(fresh) - fresh.Y) ** 2)), rel=0.1)


@pytest.mark.parametrize(
    "unit, origin", [(1000, 0), (1e-6, 0), (1.8, 32), (1, 1e7), (1e200, 0), (1e-200, 0)]
)
def test_unit_and_origin_change_no_rule(model, unit, origin):
    other = fit(table(DATA.X, DATA.Y * unit + origin))
    assert texts(other) == texts(model)
    assert (other(DATA) - origin) / unit == pytest.approx(model(DATA), abs=1e-3)
    assert other.error / unit == pytest.approx(model.error, rel=1e-3)
    assert max(len(line) for line in str(other).splitlines()) < 130


def test_the_order_of_the_rows_changes_no_rule(model):
    other = fit(DATA[np.random.default_rng(0).permutation(len(DATA))])
    assert texts(other) == texts(model)
    assert other(DATA) == pytest.approx(model(DATA))


@pytest.mark.slow
@pytest.mark.parametrize("law", ["normal", "lognormal"])
def test_at_most_one_shuffled_table_in_ten_gets_rules(law):
    X, rng = features(200), np.random.default_rng(0)
    y = getattr(rng, law)(size=len(X))
    assert sum(bool(fit(table(X, rng.permutation(y))).rules) for _ in range(50)) <= 5


def test_the_printout_is_in_the_targets_unit():
    def printed(unit):
        y = np.array([1, 2, 3, 4, 5, 6]) * unit
        X = np.column_stack([np.zeros((6, 3)), [1, 1, 1, 0, 0, 0]])
        lines = str(GivenRulesLearner("IF zone = b THEN lower")(table(X, y))).splitlines()
        return [" ".join(line.split()) for line in lines]

    assert printed(100_000)[:4] == [
        "1 rule for price (linear)",
        "effect coverage mean corrected overall rule",
        "-300,000 3 200,000 200,000 350,000 IF zone = b THEN price is lower",
        "Intercept: 500,000",
    ]
    assert printed(0.001)[2].startswith("-0.00300 3 0.00200 0.00200 0.00350 IF")
    assert "error of about 1.15 " in printed(1)[4]  # √(4/6 · (6 + 2)/(6 − 2))


def test_the_table_of_rules(model):
    rules = model.to_table(DATA)
    assert rules.get_column("effect").tolist() == [rule.weight for rule in model.rules]
    assert str(rules[1]["direction"]) == "lower"
    assert rules.get_column("overall mean") == pytest.approx(DATA.Y.mean())
    for name in "coverage", "mean":
        assert rules.get_column(f"{name} on data") == pytest.approx(rules.get_column(name))
    assert "lift" not in rules.domain


def test_it_answers_as_oranges_regression_models_do(model):
    predictions = model(DATA)
    assert predictions.shape == (len(DATA),)
    assert model(DATA[3]) == model(DATA.X[3]) == predictions[3]
    assert np.array_equal(model(DATA.X), predictions)
    assert model(DATA[:0]).shape == (0,)
    for ret in model.Probs, model.ValueProbs:
        with pytest.raises(ValueError, match="no probabilities"):
            model(DATA, ret)
    with pytest.raises(ValueError, match="predicts a number"):
        model.with_threshold(0.5, 1)


def test_pickles_and_copies_are_the_same_model(model):
    for other in pickle.loads(pickle.dumps(model)), copy.deepcopy(model):
        assert str(other) == str(model)
        assert np.array_equal(other(DATA), model(DATA))


def test_cross_validation_and_rank():
    learner = CN2EVCUnorderedLearner()
    results = CrossValidation(k=3)(DATA, [learner], suppresses_exceptions=False)
    assert R2(results)[0] > 0.9 and RMSE(results)[0] < 1.2
    age, size, noise, zone = learner.score_data(DATA)[0]
    assert age == pytest.approx(np.std(10 * np.clip((DATA.X[:, 0] - 30) / 30, 0, 1)), rel=0.05)
    assert age > zone > size == noise == 0


def test_an_unknown_value_counts_as_the_average_one(model):
    X = DATA.X.copy()
    X[:, 0] = np.nan
    assert model(X).mean() == pytest.approx(DATA.Y.mean(), abs=0.3)
    assert model.undecided(table(X, DATA.Y))[:, 0].all()


def test_the_share_of_an_unknown_value_goes_by_degree():
    X = features(2000)
    X[:, 0] = np.random.default_rng(0).uniform(0, 40, len(X))  # never halfway up the ramp
    found = GivenRulesLearner("IF age rises from 0 to 100 THEN higher")(table(X, X[:, 0]))
    assert found(np.full(4, np.nan)) == pytest.approx(20, abs=1)


def test_graded_is_off_on_request_and_for_classes():
    assert not ramps(fit(DATA, graded=False))
    X = features(2000)
    is_yes = np.random.default_rng(1).random(len(X)) < 1 / (1 + np.exp((50 - X[:, 0]) / 15))
    classes = table(X, is_yes, DiscreteVariable("y", ("no", "yes")))
    plain, graded = fit(classes), fit(classes, graded=True)
    assert not ramps(plain) and plain.error is None
    assert ramps(graded) and len(graded.rules) < len(plain.rules)
    rule, degrees = graded.rules[0], graded.degrees(classes)[:, 0]
    fitted = graded(classes, graded.Probs)[:, rule.target]
    assert rule.quality == pytest.approx(np.average(fitted, weights=degrees))


def test_a_ramp_on_dates_ends_at_midnights():
    rng = np.random.default_rng(0)
    seconds = rng.uniform(1.5e9, 1.6e9, (400, 1))
    domain = Domain([TimeVariable("sold", have_date=True, have_time=True)], PRICE)
    data = Table.from_numpy(domain, seconds, seconds[:, 0] / 1e7 + rng.normal(size=400))
    found = fit(data)
    assert ramps(found) and all(c.start % 86400 == c.end % 86400 == 0 for c in ramps(found))
    assert set(GivenRulesLearner("\n".join(texts(found)))(data).rules) == set(found.rules)


def test_the_codes_of_categories_get_no_ramp():
    X = features()
    data = table(X, X[:, 3] * 2.5 + np.random.default_rng(1).normal(size=len(X)))
    for parameters in (
        {"ordered": ["zone"]},
        {"preprocessors": [Continuize(multinomial_treatment=Continuize.AsOrdinal)]},
    ):
        found = fit(data, **parameters)
        assert found.rules and not ramps(found)


@pytest.mark.slow
@pytest.mark.parametrize("sign", [1, -1])
def test_monotone(sign):
    X = features()
    data = table(X, np.abs(X[:, 0] - 50) + np.random.default_rng(1).normal(size=len(X)))
    steps = sign * np.diff(along(fit(data, monotone={"age": sign}), data, 0, np.arange(101)))
    assert steps.min() >= 0 and steps.max() > 0


def test_cuts_are_the_only_ends():
    found = fit(DATA, cuts={"age": [25, 45, 65]})
    assert ramps(found) and {end for c in ramps(found) for end in (c.start, c.end)} <= {25, 45, 65}
    assert "age" not in [v.name for v in fit(DATA, cuts={"age": []}).used_variables]


def test_kept_rules_stay():
    kept = "IF age rises from 31 to 59 THEN price is higher", "IF zone = b THEN price is higher"
    found = fit(DATA, keep="\n".join(kept))
    weights = {str(rule): rule.weight for rule in found.rules}
    assert weights[kept[0]] == pytest.approx(10, abs=0.6) and weights[kept[1]] == 0
    assert any("that side of the overall mean" in note for note in found.notes)


@pytest.mark.parametrize(
    "parameters, words",
    [
        ({"keep": PLANTED, "monotone": {"age": -1}}, "goes against the direction"),
        ({"keep": PLANTED, "cuts": {"age": [30]}}, "cuts does not allow"),
        ({"target_class": "higher"}, "target_class"),
        ({"refine": False}, "numeric, and the published method"),
        ({"refine": False, "graded": True}, "only yes-or-no"),
        ({"graded": "yes"}, "graded must be"),
    ],
)
def test_parameters_that_cannot_hold(parameters, words):
    with pytest.raises(ValueError, match=words):
        fit(DATA, **parameters)


def test_negations_min_coverage_and_m(model):
    assert not any("≠" in t or "not in" in t for t in texts(fit(DATA, negations=False)))
    large = fit(DATA, min_coverage=150).rules
    assert large and min(rule.coverage for rule in large) >= 150
    pulled = fit(DATA, m=100)
    assert texts(pulled) == texts(model)
    for rule, free in zip(pulled.rules, model.rules):
        mean, kept = DATA.Y.mean(), free.coverage / (free.coverage + 100)
        assert rule.quality - mean == pytest.approx(kept * (free.quality - mean), rel=0.02)


def test_codes_for_unknown():
    coded, blank = DATA.X.copy(), DATA.X.copy()
    coded[::10, 0], blank[::10, 0] = -9999, np.nan
    coded, blank = table(coded, DATA.Y), table(blank, DATA.Y)
    assert fit(coded, unknown={"age": [-9999]})(coded) == pytest.approx(fit(blank)(blank))


def test_counts_are_copies_and_importance_has_no_scale():
    counts = np.random.default_rng(0).integers(1, 4, len(DATA))
    weighted = fit(table(DATA.X, DATA.Y, weights=counts), weights="counts")
    copied = fit(DATA[np.repeat(np.arange(len(DATA)), counts)], weights="counts")
    assert weighted(DATA) == pytest.approx(copied(DATA))
    small, large = (fit(table(DATA.X, DATA.Y, weights=counts * s)) for s in (0.001, 1000.5))
    assert small(DATA) == pytest.approx(large(DATA)) and small.error == pytest.approx(large.error)


@pytest.mark.slow
def test_groups_are_not_taken_for_evidence():
    rng, owners = np.random.default_rng(0), np.repeat(np.arange(40), 10)
    X = features(40)[owners] + rng.normal(size=(400, 4)) * [0.1, 0.1, 0.1, 0]
    y = rng.normal(size=40)[owners] + rng.normal(size=400) / 10
    domain = Domain(FEATURES, PRICE, [ContinuousVariable("owner")])
    data = Table.from_numpy(domain, X, y, owners[:, None])
    assert fit(data, groups=None).rules
    assert not fit(data, groups="owner").rules and not fit(data).rules


def test_models_by_size(model):
    models = CN2EVCUnorderedLearner().models_by_size(DATA)
    assert [len(one.rules) for one in models] == [0, 1, 2]
    assert texts(models[-1]) == texts(model)
    assert models[0].error > models[1].error > models[2].error


def test_typed_rules_get_the_least_squares():
    found = GivenRulesLearner(PLANTED + "\nIF size > 1000 THEN lower")(DATA)
    design = np.column_stack([np.ones(len(DATA)), found.firing(DATA)[:, :2]])
    best = np.linalg.lstsq(design, DATA.Y, rcond=None)[0]
    weights = [*found.intercepts, *(rule.weight for rule in found.rules)]
    assert weights == pytest.approx([*best, 0], abs=0.02)
    assert found.notes == ["Covers no row: line 3."]
    wrong = GivenRulesLearner("IF zone = b THEN higher")(DATA)
    assert wrong.rules[0].weight == 0 and "in that direction" in wrong.notes[0]


def test_a_model_can_be_edited_and_weighed_anew(model):
    assert reweigh(model, DATA, "linear")(DATA) == pytest.approx(model(DATA), abs=0.05)
    doubled = table(DATA.X, 2 * DATA.Y)
    assert reweigh(model, doubled, "linear")(DATA) == pytest.approx(2 * model(DATA), abs=0.3)
    assert set(GivenRulesLearner(str(model))(DATA).rules) == set(model.rules)
    rescaled = fit(DATA, preprocessors=[Normalize()])
    edited = GivenRulesLearner("\n".join(map(str, starting_rules(rescaled))))(DATA)
    assert edited.firing(DATA) == pytest.approx(rescaled.firing(DATA), abs=0.02)


@pytest.mark.parametrize(
    "learner",
    [
        SequentialCoveringLearner(),
        ExtractedRulesLearner(TreeLearner()),
        *(GivenRulesLearner(PLANTED, name) for name in ("first-match", "vote", "naive-bayes")),
    ],
)
def test_the_classrooms_tools_need_classes(learner):
    assert "needs a categorical one" in learner.incompatibility_reason(DATA.domain)
    with pytest.raises(ValueError, match="'price' is numeric"):
        learner(DATA)


def test_lists_votes_and_extraction_take_no_ramp():
    data = table(DATA.X, DATA.Y > 55, DiscreteVariable("y", ("no", "yes")))
    text = "IF age rises from 30 to 60 THEN y = yes"
    assert GivenRulesLearner(text)(data).rules[0].weight > 3
    for resolution in "first-match", "vote":
        with pytest.raises(ValueError, match="graded"):
            GivenRulesLearner(text, resolution)(data)
    with pytest.raises(ValueError, match="yes-or-no"):
        ExtractedRulesLearner(GivenRulesLearner(text))(data)


@pytest.mark.parametrize("value", [0, 0.1, -250_000])
@pytest.mark.parametrize("n", [1, 400])
def test_a_constant_target(value, n):
    data = table(DATA.X[:n], np.full(n, value))
    for found in fit(data), fit(data, keep=PLANTED), GivenRulesLearner(PLANTED)(data):
        assert found(DATA) == pytest.approx(value) and found.error == pytest.approx(0, abs=1e-6)
    assert not fit(data).rules and "same target" in fit(data).notes[0]


@pytest.mark.parametrize("n", [2, 3, 6, 400])
def test_pure_noise(n):
    y = np.random.default_rng(1).normal(size=n)
    found = fit(table(DATA.X[:n], y))
    assert found(DATA) == pytest.approx(y.mean(), abs=1e-4) and found.error >= y.std()
    assert found.notes[0].startswith("No rules") and "class" not in str(found)


@pytest.mark.parametrize("factor", [1000, -1000, np.inf, -np.inf])
def test_a_wild_value_bends_nothing(factor):
    data = DATA.copy()
    with data.unlocked():
        data.Y[3], data.Y[16] = np.nan, data.Y[16] * factor
    found, clean = fit(data), fit(DATA[np.delete(np.arange(len(data)), [3, 16])])
    [note], _ = split_notes(found)
    assert note.startswith(f"{STRAY_TARGET}: row 17.") and sum(map(str.isdigit, note)) == 2
    assert str(found) == f"{clean}\n{note}"


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_no_known_target(value):
    data = DATA.copy()
    with data.unlocked():
        data.Y[:] = value
    with pytest.raises(ValueError, match="No row has a known value"):
        fit(data)


def test_a_date_as_the_target_is_refused():
    with pytest.raises(ValueError, match="'sold' is a date"):
        fit(table(DATA.X, DATA.Y * 1e7, TimeVariable("sold", have_date=True)))


def test_a_few_codes_get_a_note(model):
    for y in DATA.Y > 55, DATA.X[:, 3] + 1:
        found = fit(table(DATA.X, y))
        assert found.rules and split_notes(found)[0][0].startswith(FEW_CODES)
    assert not model.notes


def test_an_effect_that_monotone_forbids_gives_no_rules_on_noise():
    rng = np.random.default_rng(0)
    X = rng.random((600, 3))
    y = 12 * X[:, 0] + 3 * (X[:, 1] > 0.6) + rng.normal(size=600)
    domain = Domain([*map(ContinuousVariable, "abc")], ContinuousVariable("y"))
    model = CN2EVCUnorderedLearner(monotone={"a": -1})(Table.from_numpy(domain, X, y))
    assert [[variable.name for variable in rule.variables] for rule in model.rules] == [["b"]]


@pytest.mark.slow
@pytest.mark.parametrize("sigma", [0.5, 1.5])
def test_a_long_tail_gets_no_rules_that_fence_in_a_few_rows(sigma):
    domain = Domain([ContinuousVariable(f"x{j}") for j in range(8)], ContinuousVariable("y"))
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(3000, 8))
        y = rng.lognormal(0.4 * X[:, 0] - 0.3 * (X[:, 1] > 0), sigma)
        model = CN2EVCUnorderedLearner(max_rules=3)(Table.from_numpy(domain, X, y))
        assert all(rule.coverage >= 5 * len(rule.conditions) for rule in model.rules)
        assert all(abs(rule.weight) < 10 * y.std() for rule in model.rules)
