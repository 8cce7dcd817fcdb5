"""The default model is short, and each of its rules is true when it is read alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import DiscreteVariable, Table
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from benchmarks.reading import is_misleading
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from tests.tables import category, noise, probabilities, table

learn = CN2EVCUnorderedLearner()


def normal(seed, n_rows, n_columns, log_odds):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_columns, n_rows))
    return table({f"x{j}": x for j, x in enumerate(X)}, rng.logistic(size=n_rows) < log_odds(X))


def listed(rule, name):
    return {v for c in rule.conditions if c.variable.name == name for v in c.values}


@pytest.mark.slow
@pytest.mark.parametrize("max_rules", ["auto", 30])
@pytest.mark.parametrize("name", ["titanic", "saheart", "heart_disease", "iris", "zoo"])
def test_no_rule_misleads_on_real_tables(name, max_rules):
    data = Table(name)
    rules = CN2EVCUnorderedLearner(max_rules)(data).rules
    assert rules and not [rule for rule in rules if is_misleading(rule, data)]


def test_third_class_did_not_survive_the_titanic():
    data = Table("titanic")
    typed = GivenRulesLearner("status in {first, third} -> yes\nstatus = first -> yes", "vote")
    assert [is_misleading(rule, data) for rule in typed(data).rules] == [True, False]
    third = data.domain["status"].values.index("third")
    surviving = [rule for rule in learn(data).rules if rule.class_name == "yes"]
    assert surviving and not any(third in listed(rule, "status") for rule in surviving)


def test_no_rule_lists_the_crew_among_the_children():
    rules = [str(rule) for rule in CN2EVCUnorderedLearner(10)(Table("titanic")).rules]
    of_children = [rule for rule in rules if "age = child" in rule]
    assert of_children and not any("crew" in rule for rule in of_children)


@pytest.mark.slow
@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_no_rule_misleads_where_columns_hide_each_others_effects(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_classes = int(rng.choice([300, 2000, 12_000])), int(rng.integers(2, 4))
    group = rng.integers(0, 5, n_rows)
    x = rng.normal(size=n_rows) + rng.normal(size=5)[group]
    scores = rng.normal(size=(n_classes, 5))[:, group] + rng.normal(size=(n_classes, 1)) * x
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=0)
    data = table({category("group", 5): group, "x": x}, y)
    assert not [rule for rule in learn(data).rules if is_misleading(rule, data)]


def test_a_cut_that_covers_nearly_all_speaks_of_the_few_others():
    rng = np.random.default_rng(0)
    age = rng.integers(14, 60, 5000)
    data = table({"age": age}, rng.random(5000) < np.where(age > 16, 0.2, 0.05))
    assert [str(rule) for rule in learn(data).rules] == ["IF age ≤ 16 THEN y = c0"]


def test_saheart_and_iris_are_short_unless_the_user_sets_the_size():
    saheart = Table("saheart")
    assert 6 <= len(learn(saheart).rules) <= 11 < len(CN2EVCUnorderedLearner(30)(saheart).rules)
    rules = learn(Table("iris")).rules
    assert 3 <= len(rules) <= 8 and min(rule.accuracy for rule in rules) > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("n_rows", [3000, 30_000])
@pytest.mark.parametrize("seed", range(4))
def test_no_weekday_stands_on_both_sides(seed, n_rows):
    rng = np.random.default_rng(seed)
    day, rates = rng.integers(0, 7, n_rows), rng.permutation(np.linspace(0.1, 0.6, 7))
    days = DiscreteVariable("day", ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
    data = table({days: day, **noise(rng, n_rows, 2)}, rng.random(n_rows) < rates[day])
    model = learn(data)
    sides = [{v for r in model.rules if r.target == k for v in listed(r, "day")} for k in (0, 1)]
    assert not sides[0] & sides[1]
    assert np.abs(probabilities(model, data)[:, 1] - rates[day]).mean() < 0.045


@pytest.mark.parametrize("n_rows", [4000, 15_000])
def test_a_set_of_agents_lists_about_a_dozen(n_rows):
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, 151)
    agent = rng.choice(150, n_rows, p=shares / shares.sum())
    data = table(
        {category("agent", 150): agent}, rng.logistic(size=n_rows) < rng.normal(size=150)[agent]
    )
    sizes = [len(listed(rule, "agent")) for rule in learn(data).rules]
    assert sizes and max(min(size, 150 - size) for size in sizes) <= 15


@pytest.mark.slow
def test_noise_columns_get_next_to_no_rules():
    models = [learn(normal(seed, 500, 20, lambda x: x[0] - 0.8 * x[1])) for seed in range(20)]
    columns = [{c.variable.name for c in rule.conditions} for m in models for rule in m.rules]
    assert sum(not names <= {"x0", "x1"} for names in columns) < 0.5 * len(models)
    assert min(len(model.rules) for model in models) >= 4


@pytest.mark.slow
def test_a_hundred_rows_of_a_thousand_columns():
    losses, gaps = [], []
    for seed in range(8):
        data = normal(seed, 2100, 1000, lambda x: 2 * x[0] + 1.5 * x[1])
        model, unseen = learn(data[:100]), data[100:]
        losses.append(log_loss(unseen.Y, probabilities(model, unseen)))
        for rule, counts in zip(model.rules, model.distributions(unseen)):
            gaps.append(rule.quality - counts[rule.target] / counts.sum())
    assert np.mean(losses) < 0.6 and abs(np.mean(gaps)) < 0.04


@pytest.mark.slow
def test_more_rows_of_weak_effects_never_give_a_worse_model():
    def make(seed, n_rows):
        return normal(seed, n_rows, 20, lambda x: -3.5 + 0.12 * x.sum(axis=0))

    unseen = make(99, 100_000)
    # Scored by the true risk, which takes the luck of the test's own labels out.
    risk = expit(-3.5 + 0.12 * unseen.X.sum(axis=1))
    y, weights = np.repeat([1, 0], len(risk)), np.append(risk, 1 - risk)
    aucs = [
        roc_auc_score(y, np.tile(probabilities(model, unseen)[:, 1], 2), sample_weight=weights)
        for model in (learn(make(0, n_rows)) for n_rows in (30_000, 30_001, 60_000, 120_000))
    ]
    assert min(aucs) >= 0.6 and aucs[-1] > aucs[0]
