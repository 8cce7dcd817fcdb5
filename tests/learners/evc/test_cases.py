"""Inputs that break rule learners, with and without refinement."""

import re
from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from tests.learners.noise_tables import assert_keeps_the_level
from tests.tables import category, cuts, noise, probabilities, table, used


@pytest.fixture(params=[True, False], ids=["refined", "published"])
def learner(request):
    return partial(CN2EVCUnorderedLearner, refine=request.param)


@pytest.fixture
def learn(learner):
    return learner()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def accuracy(model, data):
    return np.mean(model(data) == data.Y)


def test_one_cut_between_five_and_six(learn):
    x = np.repeat(np.arange(1, 11), 10)
    [cut] = cuts(learn(table({"x": x}, x > 5)), "x")
    assert 5 <= cut < 6


def test_a_column_of_zeros_and_ones_that_is_the_class(learn):
    x = np.arange(60) % 2
    data = table({"x": x}, x)
    assert accuracy(learn(data), data) == 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["heart_disease", "zoo", "iris"])
def test_column_order_changes_nothing(learn, name):
    data = Table(name)
    other = data.transform(Domain(data.domain.attributes[::-1], data.domain.class_var))
    assert np.array_equal(probabilities(learn(data), data), probabilities(learn(other), data))


def test_unusable_columns_are_passed_over(learn, rng):
    x = rng.random(200)
    columns = {
        "constant": np.ones(200),
        "unknown": np.full(200, np.nan),
        category("unknown category", 3): np.full(200, np.nan),
        category("one category", 1): np.zeros(200),
        "x": x,
    }
    data = table(columns, x > 0.5)
    with data.unlocked():  # Orange's constructors would make these unknown
        data.X[x > 0.95, -1], data.X[x < 0.05, -1] = np.inf, -np.inf
    model = learn(data)
    assert used(model) == {"x"}
    assert accuracy(model, data) == 1


@pytest.mark.parametrize("end", [np.inf, -np.inf])
def test_infinity_can_be_what_tells(learn, rng, end):
    y = np.arange(100) % 3 == 0
    data = table({"x": rng.random(100)}, y)
    with data.unlocked():
        data.X[y] = end
    model = learn(data)
    assert accuracy(model, data) == 1
    assert cuts(model, "x") and np.isfinite(cuts(model, "x")).all()


def test_being_unknown_can_be_what_tells(learn, rng):
    y = np.arange(100) % 3 == 0
    model = learn(table({"x": np.where(y, np.nan, rng.random(100))}, y))
    assert "IF x is missing THEN y = c1" in map(str, model.rules)


@pytest.mark.parametrize("n_values", [1000, 3000])
def test_many_categories_are_not_memorised(learn, rng, n_values):
    x = rng.random(3000)
    y = rng.random(3000) < np.where(x > 0.5, 0.8, 0.2)
    model = learn(table({category("id", n_values): rng.permutation(3000) % n_values, "x": x}, y))
    assert used(model) == {"x"}


def test_half_of_200_values_make_a_set(learn, rng):
    codes, meaning_yes = rng.integers(0, 200, 4000), rng.permutation(200) < 100
    data = table({category("c", 200): codes, **noise(rng, 4000, 3)}, meaning_yes[codes])
    model = learn(data)
    assert len(model.rules) <= 2
    assert all(re.fullmatch(r"c (not )?in \{.*\}", rule.premise) for rule in model.rules)
    assert accuracy(model, data) == 1


def test_weights_with_numeric_columns(learn, rng):
    x, counts = rng.random(300), rng.integers(0, 4, 300)
    y = rng.random(300) < np.where(x > 0.5, 0.9, 0.1)
    repeated = table({"x": x.repeat(counts)}, y.repeat(counts))
    model = learn(table({"x": x}, y, counts.astype(float)))
    assert np.array_equal([r.distribution for r in model.rules], model.distributions(repeated))
    gaps = probabilities(model, repeated) - probabilities(learn(repeated), repeated)
    assert np.abs(gaps).mean() < 0.02


def test_sparse_gives_the_dense_model(learn):
    dense = Table("zoo")
    sparse = dense.to_sparse()
    model = learn(dense)
    assert model.rules and str(learn(sparse)) == str(model)
    assert probabilities(model, sparse) == pytest.approx(probabilities(model, dense))


@pytest.mark.slow
def test_sparse_is_not_made_dense(learner, rng):
    X = sp.random(2000, 1000, 0.002, "lil", random_state=0)
    y = rng.random(2000) < 0.3
    X[:, 7] = y[:, None]
    variables = [ContinuousVariable(f"w{j}") for j in range(1000)]
    data = Table.from_numpy(Domain(variables, category("y", 2)), X.tocsr(), y.astype(float))
    with pytest.MonkeyPatch.context() as patch:
        for kind in (sp.csr_matrix, sp.csc_matrix):

            def by_column(matrix, *args, original=kind.toarray, **kwargs):
                assert matrix.shape[1] == 1
                return original(matrix, *args, **kwargs)

            patch.setattr(kind, "toarray", by_column)
        model = learner(nsampling=3)(data)
        assert accuracy(model, data) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("n_rows", "rate", "n_tables"), [(200, 0.5, 300), (20_000, 0.4, 40), (100_000, 0.005, 40)]
)
def test_random_classes_give_no_rules(learn, n_rows, rate, n_tables):
    def make(rng):
        return table(noise(rng, n_rows, 8), rng.random(n_rows) < rate)

    assert_keeps_the_level(learn, make, n_tables)


def test_the_mushrooms_name_their_best_rule_and_the_level_that_lets_it_in(learner):
    data = Table("mushrooms9")
    model = learner()(data)
    assert not model.rules
    rule, level = re.search(r"The best is (.*), with a chance.*=([\d.]+)\)", str(model)).groups()
    assert "pungent" in rule
    assert learner(rule_sig=float(level))(data).rules


@pytest.mark.slow
def test_the_named_level_always_lets_a_rule_in(learner):
    named = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        data = table(noise(rng, 60, 4), rng.integers(0, 2 + seed % 2, 60))
        if found := re.search(r"\(rule_sig=([\d.]+)\) to let it in", str(learner()(data))):
            named += 1
            assert learner(rule_sig=float(found[1]))(data).rules
    assert named > 10


def test_a_class_above_the_last_quantile(learn, rng):
    x = rng.random(100_000)
    data = table({"x": x, **noise(rng, 100_000, 4)}, x > 0.995)
    model = learn(data)
    assert used(model) == {"x"}
    assert cuts(model, "x") == pytest.approx([0.995], abs=1e-4)
    assert model(data)[data.Y == 1].mean() > 0.99


def test_a_rare_corner(learn, rng):
    x, z = rng.random((2, 100_000))
    data = table({"x": x, "z": z, **noise(rng, 100_000, 3)}, (x > 0.93) & (z <= 0.071))
    model = learn(data)
    assert used(model) == {"x", "z"}
    assert cuts(model, "x") == pytest.approx([0.93], abs=1e-3)
    assert cuts(model, "z") == pytest.approx([0.071], abs=1e-3)
    assert model(data)[data.Y == 1].mean() > 0.99


@pytest.mark.slow
@pytest.mark.parametrize("n_rows", [100, 500, 3000, 20_000])
def test_an_exact_cut_beside_noise(learn, n_rows):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        x = rng.random(n_rows)
        data = table({"x": x, **noise(rng, n_rows, 6)}, x > 0.42)
        model = learn(data)
        assert used(model) == {"x"}
        assert len(cuts(model, "x")) == 1
        assert accuracy(model, data) == 1


@pytest.mark.slow
@pytest.mark.parametrize(("n_classes", "rules_each"), [(24, 2), (60, 1)])
def test_many_classes_each_get_their_rules(learn, rng, n_classes, rules_each):
    n_rules = n_classes * rules_each
    cell = rng.permutation(40 * n_rules) % n_rules
    columns = {category("a", 10): cell // 6, category("b", 6): cell % 6}
    data = table(columns | noise(rng, len(cell), 2), (rng.permutation(n_rules) % n_classes)[cell])
    model = learn(data)
    assert {rule.target for rule in model.rules} == set(range(n_classes))
    assert accuracy(model, data) == 1


@pytest.mark.parametrize("name", ["iris", "zoo"])
def test_every_class_of_a_small_table_gets_a_rule(learn, name):
    data = Table(name)
    assert {rule.target for rule in learn(data).rules} == set(data.Y)


def test_a_class_of_one_percent(learn, rng):
    x = rng.random(2000)
    data = table({"x": x, **noise(rng, 2000, 3)}, np.where(x > 0.99, 2, x > 0.5))
    assert accuracy(learn(data), data) > 0.999


def test_a_class_value_with_no_rows(learn, rng):
    x = rng.random(200)
    data = table({"x": x}, 2 * (x > 0.5), n_classes=4)
    p = probabilities(learn(data), data)
    assert p.shape == (200, 4)
    assert p.sum(axis=1) == pytest.approx(1)
    assert 0 < p[:, [1, 3]].min() <= p[:, [1, 3]].max() < 0.001
    assert np.array_equal(p.argmax(axis=1), data.Y)


def test_one_class_only(learn, rng):
    data = table(noise(rng, 50, 2), np.ones(50))
    model = learn(data)
    assert "every row is in the class c1" in str(model)
    assert probabilities(model, data)[:, 1] == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize(
    ("features", "targets", "y", "words"),
    [
        (1, [], np.zeros((4, 0)), "no target.*Select Columns"),
        (1, [category("y", 2), category("z", 2)], np.zeros((4, 2)), "2 targets.*Keep one"),
        (0, [category("y", 2)], np.zeros(4), "no features.*Select Columns"),
        (1, [category("y", 2)], np.zeros(0), "no rows.*Check"),
        (1, [category("y", 2)], np.full(4, np.nan), "No row has a known value.*Fill"),
        (1, [category("y", 501)], np.zeros(4), "501 classes; the limit is 500"),
    ],
)
def test_an_unfit_table_is_refused_with_the_mend(features, targets, y, words):
    domain = Domain([ContinuousVariable("x")][:features], targets)
    with pytest.raises(ValueError, match=words):
        CN2EVCUnorderedLearner()(Table.from_numpy(domain, np.zeros((len(y), features)), y))


def test_dates_are_cut_and_printed_as_dates(learn):
    day = TimeVariable("day", have_date=True)
    times = day.parse("2024-01-01") + 86400 * np.arange(200)
    model = learn(table({day: times}, times > day.parse("2024-03-15")))
    assert {rule.premise for rule in model.rules} <= {"day > 2024-03-15", "day ≤ 2024-03-15"}
    assert model.rules


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-9), (1e12, 100), (-1e12, 1e12)])
def test_a_printed_cut_selects_the_same_rows(learn, rng, offset, scale):
    u = rng.random(300)
    data = table({"x": offset + scale * u}, u > 0.37)
    model = learn(data)
    assert accuracy(model, data) == 1
    for rule in model.rules:
        _, sign, number = rule.premise.split()
        assert np.array_equal((data.X[:, 0] > float(number)) == (sign == ">"), rule.covers(data))


def test_awkward_names_print_and_read_back(learn, rng):
    variables = [ContinuousVariable(name) for name in ("a=False", "x > 5", "AND")]
    variables.append(DiscreteVariable("starost (leta)", [">= 3s", "<b>"]))
    X = rng.integers(0, 2, (4, 600))
    data = table(dict(zip(variables, X)), X[0] & X[1] | X[2] & X[3])
    model = learn(data)
    assert len(used(model)) == 4
    assert set(GivenRulesLearner(str(model))(data).rules) == set(model.rules)
    assert "<b>" not in model._repr_html_()


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(8))
def test_huge_and_tiny_weights_on_separable_classes(learn, seed):
    rng = np.random.default_rng(seed)
    X = rng.random((3, 300))
    data = table(dict(zip("abc", X)), X.argmax(axis=0), 10 ** rng.uniform(-6, 6, 300))
    model = learn(data)
    assert np.average(probabilities(model, data), 0, data.W) == pytest.approx(
        model.class_counts / data.W.sum()
    )
    assert model.rules and np.average(model(data) == data.Y, weights=data.W) > 0.8


@pytest.mark.slow
def test_classes_that_are_narrower_than_a_bin(learn, rng):
    x = rng.random(4800)
    data = table({"x": x, **noise(rng, 4800, 2)}, (48 * x).astype(int) % 24)
    model = learn(data)
    assert used(model) == {"x"}
    assert accuracy(model, data) > 0.99
    assert np.mean([rule.accuracy for rule in model.rules]) > 0.95


def test_a_noisy_set_of_100_values_is_found_whole(learn, rng):
    codes = rng.integers(0, 200, 10_000)
    data = table({category("c", 200): codes}, (codes % 2 == 0) != (rng.random(10_000) < 0.1))
    assert np.mean(learn(data)(data) == (codes % 2 == 0)) > 0.99


@pytest.mark.parametrize("n_classes", [3, 5, 7, 12, 40])
def test_ordered_classes_get_an_interval_each(rng, n_classes):
    x = rng.random(2000)
    rules = CN2EVCUnorderedLearner()(table({"x": x}, (n_classes * x).astype(int))).rules
    assert sorted(rule.target for rule in rules) == list(range(n_classes))
    assert min(rule.accuracy for rule in rules) > 0.97


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("n_rows", [1000, 5000])
def test_a_smooth_effect_gives_cuts_that_all_point_to_the_rare_class(seed, n_rows):
    rng = np.random.default_rng(seed)
    x = rng.normal(900, 450, n_rows)
    rules = CN2EVCUnorderedLearner()(
        table({"x": x}, rng.logistic(size=n_rows) < x / 200 - 10)
    ).rules
    assert len(rules) > 1
    assert all(re.fullmatch(r"IF x > [\d.]+ THEN y = c1", str(rule)) for rule in rules)


def test_a_column_of_levels_is_cut_at_its_values(learn, rng):
    edema, children = rng.choice([0, 0.5, 1], 600), rng.choice([0, 1, 2, 3, 5, 9], 600)
    model = learn(table({"edema": edema}, edema == 1))
    assert cuts(model, "edema") == [0.5]
    assert cuts(learn(table({"children": children}, children == 9)), "children") == [5]
    assert learn(table({"children": children}, children == 2)).rules[0].premise == "children = 2"
