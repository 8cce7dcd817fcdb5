"""The default learner finds planted rules, and nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from Orange.data import Table
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from benchmarks.planted import TRUTHS, planted
from orangecontrib.rules import CN2EVCUnorderedLearner
from tests.tables import category, cuts, noise, probabilities, table, used

learn = CN2EVCUnorderedLearner()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", TRUTHS)
def test_planted_rules_and_no_others(make, seed):
    n_rules, n_columns = TRUTHS[make]
    model = learn(make(10_000, seed)[0])
    unseen, truth = make(10_000, seed=99)
    assert n_rules <= len(model.rules) <= n_rules + 1
    assert used(model) == {f"x{j}" for j in range(n_columns)}
    assert np.sqrt(np.mean((probabilities(model, unseen)[:, -1] - truth) ** 2)) < 0.04


def test_planted_cuts():
    model = learn(planted(10_000)[0])
    for j, cut in enumerate([0.6, 0.4, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5]):
        assert cuts(model, f"x{j}") == pytest.approx([cut], abs=0.02)


@pytest.mark.parametrize("n_noise", [0, 3, 100])
@pytest.mark.parametrize("levels", [2, 10, "categories"])
def test_an_exactly_balanced_xor(levels, n_noise):
    side = 2 if levels == "categories" else levels
    a, b = np.arange(400) % side, np.arange(400) // side % side
    names = [category(n, 2) for n in "xz"] if levels == "categories" else "xz"
    columns = dict(zip(names, (a, b))) | noise(np.random.default_rng(0), 400, n_noise)
    data = table(columns, (a < side / 2) != (b < side / 2))
    model = learn(data)
    assert used(model) == {"x", "z"}
    assert np.array_equal(model(data), data.Y)


def test_a_noisy_xor_beside_a_plain_rule():
    rng = np.random.default_rng(0)
    columns = noise(rng, 4000, 20)
    a, b, c = (columns[f"noise{j}"] > 0.5 for j in (3, 11, 17))
    data = table(columns, rng.logistic(size=4000) < 2 * (a != b) + 2 * c - 2)
    assert used(learn(data)) == {"noise3", "noise11", "noise17"}


@pytest.mark.parametrize("name", ["iris", "zoo", "titanic", "saheart"])
def test_no_near_twins(name):
    data = Table(name)
    model = learn(data)
    targets = np.array([rule.target for rule in model.rules])
    likeness = np.corrcoef(model.firing(data).T) * (targets[:, None] == targets)
    assert np.triu(likeness, 1).max() < 0.9


@pytest.mark.slow
def test_at_the_limit_swaps_beat_stopping_early():
    def loss(model, data):
        return -np.log(probabilities(model, data)[np.arange(len(data)), data.Y.astype(int)]).mean()

    gains = []
    for data in map(Table, ["saheart", "heart_disease", "titanic"]):
        swapped = CN2EVCUnorderedLearner(max_rules=4)(data)
        gains.append(loss(learn.models_by_size(data)[4], data) - loss(swapped, data))
    assert np.mean(gains) > 0


@pytest.mark.slow
@pytest.mark.parametrize("max_rules", [9, None])
def test_a_large_tables_rules_are_weighed_on_all_its_rows(max_rules):
    rng, n_rows = np.random.default_rng(0), 40_000
    columns = noise(rng, n_rows, 14)
    effects = sum((x > 0.5) * 1.5 for x in list(columns.values())[:12])
    y = np.where(np.arange(n_rows) < 300, 2, rng.logistic(size=n_rows) < effects - 9)
    data = table(columns, y)
    model = CN2EVCUnorderedLearner(max_rules)(data)
    assert len(used(model)) >= (max_rules or 12)
    assert ("limit of 9" in str(model)) == (max_rules == 9)
    p = probabilities(model, data)
    for rule in model.rules:
        assert p[rule.covers(data), rule.target].mean() == pytest.approx(rule.quality, abs=1e-3)


def test_no_rule_only_patches_the_shrunken_weight_of_a_pure_one():
    rules = learn(Table("zoo")).rules
    for name, premise in ("mammal", "milk = 1"), ("bird", "feathers = 1"):
        assert [rule.premise for rule in rules if rule.class_name == name] == [premise]


def test_a_rule_is_not_left_in_halves():
    a, b, e = np.indices((3, 3, 4)).reshape(3, -1).repeat(12, axis=1)
    columns = {category("a", 3): a, category("b", 3): b, category("e", 4): e}
    assert len(learn(table(columns, (a == b) | (e == 0))).rules) == 4


def test_the_lines_of_noughts_and_crosses_come_back():
    boards = np.random.default_rng(0).integers(0, 3, (1500, 3, 3))
    lines = [*boards.transpose(1, 0, 2), *boards.transpose(2, 0, 1)]
    lines += [boards.diagonal(axis1=1, axis2=2), boards[:, ::-1].diagonal(axis1=1, axis2=2)]
    columns = {category(f"square{j}", 3): x for j, x in enumerate(boards.reshape(-1, 9).T)}
    rules = learn(table(columns, (np.array(lines) == 0).all(axis=2).any(axis=0))).rules
    assert len(rules) <= 9
    assert [(len(rule.conditions), rule.accuracy) for rule in rules].count((3, 1)) >= 7


def noisy(n_rows, seed):
    """Six weak and smooth effects, beside skewed noise."""
    rng = np.random.default_rng(seed)
    X = np.vstack([rng.normal(size=(6, n_rows)), rng.lognormal(size=(4, n_rows))])
    y = rng.logistic(size=n_rows) < np.array([0.6, 0.5, 0.4, 0.3, 0.3, 0.2]) @ X[:6] - 0.8
    return table({f"x{j}": x for j, x in enumerate(X)}, y)


@pytest.mark.slow
def test_small_noisy_tables_give_calibrated_models_without_tails():
    unseen, slopes, gains = noisy(20_000, 99), [], []
    for seed in range(12):
        data = noisy(190, seed)
        model = learn(data)
        p = probabilities(model, unseen)[:, 1]
        gains.append(log_loss(unseen.Y, np.full(len(p), data.Y.mean())) - log_loss(unseen.Y, p))
        slopes += [*LogisticRegression(C=1e6).fit(logit(p)[:, None], unseen.Y).coef_[0]][
            : len(model.rules)
        ]
        for rule in model.rules:
            for condition in rule.conditions if len(rule.conditions) > 1 else ():
                rest = replace(rule, conditions=tuple(set(rule.conditions) - {condition}))
                assert rule.coverage < 0.95 * rest.covers(data).sum()
    assert min(gains) > -1e-6 and np.mean(gains) > 0.03
    assert 0.8 < np.median(slopes) < 1.25


def test_a_columns_units_change_nothing():
    data = Table("saheart")
    rescaled = Table.from_numpy(data.domain, data.X * np.where(data.X.max(0) > 1, 8, 1), data.Y)
    assert (
        np.abs(probabilities(learn(rescaled), rescaled) - probabilities(learn(data), data)).mean()
        < 0.02
    )
