import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import Domain, Table, TimeVariable
from Orange.preprocess import Normalize

from orangecontrib.rules import SequentialCoveringLearner as Learner
from orangecontrib.rules.induction.search.measures import MEASURES, measure
from orangecontrib.rules.learners.sequential.learner import DIRECTIONS
from orangecontrib.rules.learners.weighing import RESOLUTIONS
from tests.learners.noise_tables import assert_keeps_the_level
from tests.learners.textbook_tables import blanked, mixed, mixed_tables, table

IRIS, TITANIC, MUSHROOMS = Table("iris"), Table("titanic"), Table("mushrooms9")
both_ways = pytest.mark.parametrize("direction", DIRECTIONS)


def premises(model):
    return [rule.premise for rule in model.rules]


def columns(model):
    return {variable.name for variable in model.used_variables}


@pytest.mark.slow
@given(mixed_tables, st.sampled_from(DIRECTIONS), st.sampled_from(MEASURES), st.booleans())
def test_steps_tell_what_happened(data, direction, name, with_unknowns):
    data = blanked(data) if with_unknowns else data
    learner = Learner(direction, name, width=2, rule_sig=1, max_class_rules=3)
    model = learner(data)
    assert [step.rule for step in model.steps] == [*model.rules, model.default_rule]
    y, k = data.Y.astype(int), len(data.domain.class_var.values)
    for index, step in enumerate(model.steps):
        for number, move in enumerate(step.moves):
            rows = step.rows(data, number)
            assert (np.sum(rows, axis=0) == 1).all()
            for mask, counts in zip(rows, step.counts(number)):
                assert np.array_equal(np.bincount(y[mask], minlength=k), counts)
            if not step.is_default:
                left, hit = ~rows.removed, y == step.rule.target
                n_s_N_S = np.sum([rows.covered, rows.covered & hit, left, left & hit], axis=1)
                expected = measure(MEASURES.index(name), *n_s_N_S.astype(float), float(learner.m))
                assert move.measure == pytest.approx(expected)
        assert np.array_equal(step.rule.distribution, model.resolution.decided[index])

    for step in model.steps[:-1]:
        assert step.rule.distribution.argmax() == step.rule.target and step.rule.coverage >= 2
        assert bool(step.moves[0].rule.conditions) == (direction == "specific-to-general")
        for before, after in pairwise(step.moves):
            wide, narrow = before.rule.covers(data), after.rule.covers(data)
            if direction == "general-to-specific":
                assert after.measure > before.measure and after.action in ("add", "narrow")
            else:
                assert after.measure > before.measure - 1e-8 and after.action in ("drop", "widen")
                wide, narrow = narrow, wide
            assert not (narrow & ~wide).any()


@given(st.integers(0, 1000), st.sampled_from(MEASURES))
def test_one_condition_is_the_best_by_brute_force(seed, name):
    rng = np.random.default_rng(seed)
    x, z = rng.random((2, 30))
    y = x + rng.normal(size=30) / 5 > 0.5
    learner = Learner(measure=name, class_order=[1], max_rule_complexity=1, rule_sig=1)
    [_, move] = learner(table(y, x=x, z=z)).steps[0].moves
    splits = [side for v in (x, z) for cut in v for side in (v <= cut, v > cut) if side.sum() >= 2]
    scores = [
        measure(
            MEASURES.index(name), 1.0 * rows.sum(), 1.0 * y[rows].sum(), 30.0, 1.0 * y.sum(), 20.0
        )
        for rows in splits
    ]
    assert move.measure == pytest.approx(max(scores))


@both_ways
def test_the_mushrooms(direction):
    model = Learner(direction)(MUSHROOMS)
    assert list(map(str, model.rules)) == ["IF Odour = pungent THEN Class = poisonous"]
    assert model.default_rule.class_name == "edible"
    assert "no rule was tested" in model.notes[0]
    assert "rule_sig" in Learner(direction, rule_sig=0.01)(MUSHROOMS).notes[0]
    assert "min_coverage" in Learner(direction, min_coverage=10)(MUSHROOMS).notes[0]


def test_specific_to_general_starts_from_a_whole_row():
    start = Learner("specific-to-general")(MUSHROOMS).steps[0].moves[0].rule
    assert len(start.conditions) == 7 and list(start.distribution) == [0, 1]


@pytest.mark.parametrize(
    ("order", "first"),
    [("rarest-first", 1), ("commonest-first", 2), ("as-listed", 0), (["C2"], 2), ((0, 2), 0)],
)
def test_class_order(order, first):
    y = np.repeat([0, 1, 2], [40, 20, 60])
    assert Learner(class_order=order)(table(y, x=y * 1.0)).rules[0].target == first


def test_share_default_class_and_limit():
    c = np.repeat([0, 1, 2], [60, 40, 200])
    data = table(c < 2, a=(c == 0) * 1, b=(c == 1) * 1)
    learner = Learner(class_share=0.6, default_class="c1", class_order=[1])
    assert [rule.target for rule in learner(data).rules].count(1) == 1
    assert learner(data).default_rule.class_name == "c1"
    assert "60% covered: that is enough" in learner(data).steps[0].outcome
    assert premises(Learner(class_share=0.61)(data)) == ["a = v1", "b = v1"]
    assert "max_class_rules" in Learner(max_class_rules=1)(data).notes[0]


@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_resolutions_share_the_steps(resolution):
    model = Learner(resolution=resolution, class_weights={"yes": 3})(TITANIC)
    assert model.resolution.name == resolution
    assert [step.rule for step in model.steps[:-1]] == Learner()(TITANIC).rules
    assert np.mean(model(TITANIC) == TITANIC.Y) > 0.75
    assert all(rule.quality < rule.accuracy for rule in model.rules)
    assert ("intercepts" in model.steps[-1].outcome) == (model.default_rule is None)
    if resolution == "vote":
        assert {rule.class_name: rule.weight for rule in model.rules} == {"yes": 3, "no": 1}


@both_ways
def test_simple_cuts(direction):
    x = np.repeat(np.arange(1.0, 11), 10)
    assert premises(Learner(direction)(table(x > 5, x=x))) == ["x ≤ 5"]
    assert premises(Learner(direction)(table(x > 5, flag=(x > 5) * 1.0))) == ["flag ≤ 0"]
    odd = {"constant": np.ones(100), "unknown": np.full(100, np.nan)}
    data = table(x > 5, x=x, **odd)
    with data.unlocked():  # a new table would make them unknown
        data.X[x == 1, 0], data.X[x == 10, 0] = -np.inf, np.inf
    assert premises(Learner(direction)(data)) == ["x ≤ 5"]
    for scale in 1e-9, 1e12:
        data = table(x > 5, x=x * scale)
        assert np.array_equal(Learner(direction)(data)(data), data.Y)


@pytest.mark.slow
@both_ways
@pytest.mark.parametrize(
    ("truth", "expected"),
    [
        (lambda x, z: x > 0.995, {"x": 0.995}),
        (lambda x, z: (x > 0.93) & (z <= 0.071), {"x": 0.93, "z": 0.071}),
        (lambda x, z: x > 0.42, {"x": 0.42}),
    ],
)
def test_bins_cost_no_precision(direction, truth, expected):
    x, z, noise = np.random.default_rng(0).random((3, 20_000))
    data = table(truth(x, z), x=x, z=z, noise=noise)
    model = Learner(direction)(data)
    cuts = {c.variable.name: c.low or c.high for c in model.rules[0].conditions}
    assert cuts == pytest.approx(expected, abs=0.002) and "noise" not in columns(model)
    assert np.sum(model(data) != data.Y) <= 2


@both_ways
@pytest.mark.parametrize(("n_rows", "copies"), [(12, 1), (30, 1), (1000, 1), (2000, 2), (300, 10)])
def test_names_are_not_memorised(direction, n_rows, copies):
    rng = np.random.default_rng(1)
    x = rng.random(n_rows)
    y = (x > 0.5) ^ (rng.random(n_rows) < 0.1)
    model = Learner(direction)(table(y, a_name=np.arange(n_rows) // copies, x=x))
    assert columns(model) == {"x"} and len(model.rules) <= 4


@both_ways
def test_many_values_make_a_set(direction):
    c = np.random.default_rng(0).integers(0, 200, 4000)
    data = table(c % 2, c=c)
    model = Learner(direction)(data)
    assert len(model.rules) == 1 and np.array_equal(model(data), data.Y)


@pytest.mark.slow
@pytest.mark.parametrize(("n_rows", "share"), [(200, 0.5), (5000, 0.005)])
def test_noise_rarely_gives_a_rule(n_rows, share):
    def make(rng):
        features = {f"x{j}": rng.random(n_rows) for j in range(5)}
        return table(rng.random(n_rows) < share, **features)

    assert_keeps_the_level(Learner(), make, 100, level=0.01)


def test_each_of_many_classes_gets_its_rules():
    x = np.random.default_rng(0).random(4800)
    data = table((x * 48).astype(int) % 24, x=x)
    model = Learner()(data)
    assert len({rule.target for rule in [*model.rules, model.default_rule]}) == 24
    assert np.mean(model(data) == data.Y) > 0.97


@pytest.mark.slow
@both_ways
def test_weights_sparseness_column_order_and_threads_change_nothing(direction):
    data = mixed(0, 300)
    learner = Learner(direction)
    expected = learner(data).rules
    assert expected and learner(data.to_sparse()).rules == expected
    backwards = Domain(data.domain.attributes[::-1], data.domain.class_var)
    assert learner(data.transform(backwards)).rules == expected
    assert Learner(direction, n_jobs=1)(data).rules == expected

    cells, counts = np.unique(np.column_stack([TITANIC.X, TITANIC.Y]), axis=0, return_counts=True)
    weighted = Table.from_numpy(TITANIC.domain, cells[:, :3], cells[:, 3], W=counts)
    model = learner(weighted)
    assert np.mean(model(TITANIC) == learner(TITANIC)(TITANIC)) > 0.9
    assert np.array_equal(model.distributions(TITANIC), [r.distribution for r in model.rules])


@both_ways
def test_unknown_values_dates_and_absent_classes(direction):
    x = np.random.default_rng(0).random(100)
    data = table(2 * (x < 0.3), n_classes=4, x=np.where(x < 0.3, np.nan, x))
    model = Learner(direction)(data)
    assert premises(model) == ["x is missing"]
    assert model(data, model.Probs).shape == (100, 4)
    dated = Domain([TimeVariable("day", have_date=1)], data.domain.class_var)
    days = Table.from_numpy(dated, 86400.0 * np.arange(100)[:, None], np.arange(100) > 70)
    assert premises(Learner(direction)(days)) == ["day > 1970-03-12"]
    assert "every row is in the class" in Learner(direction)(IRIS[:50]).notes[0]


def test_steps_take_raw_rows_and_stay_out_of_pickles():
    model = Learner(preprocessors=[Normalize()])(IRIS)
    rows = model.steps[1].rows(IRIS)
    assert rows.removed.sum() == 50 and rows.covered.sum() == model.steps[1].rule.coverage
    state = rows.annotate(IRIS).get_column("Step")
    assert np.array_equal(state == 0, rows.covered) and np.array_equal(state == 1, rows.removed)
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.steps is None and np.array_equal(loaded(IRIS), model(IRIS))


@both_ways
def test_progress_and_cancel(direction):
    fractions = []
    Learner(direction)(IRIS, fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == 1

    def cancel(_, message):
        if message.startswith("Covering"):
            raise InterruptedError

    with pytest.raises(InterruptedError):
        Learner(direction)(IRIS, cancel)


@pytest.mark.parametrize(
    "bad",
    [
        {"direction": "up"},
        {"measure": "gini"},
        {"class_order": "random"},
        {"class_order": ["Iris-sentosa"]},
        {"default_class": 3},
        {"class_share": 95},
        {"rule_sig": 0},
        {"resolution": "sum"},
        {"max_class_rules": 0},
    ],
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Learner(**bad)(IRIS)
