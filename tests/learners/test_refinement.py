"""The default learner finds planted rules, and nothing else."""

import numpy as np
import pytest
from Orange.data import Table

from benchmarks.planted import TRUTHS, planted
from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.induction.refined import refinement, samples
from tests.tables import category, cuts, noise, probabilities, table, used

learn = CN2EVCUnorderedLearner()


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


def test_at_the_limit_swaps_beat_stopping_early():
    def loss(model, data):
        return -np.log(probabilities(model, data)[np.arange(len(data)), data.Y.astype(int)]).mean()

    gains = []
    for data in map(Table, ["saheart", "heart_disease", "titanic"]):
        swapped = CN2EVCUnorderedLearner(max_rules=4)(data)
        gains.append(loss(learn.models_by_size(data)[4], data) - loss(swapped, data))
    assert np.mean(gains) > 0


@pytest.fixture
def small_samples(monkeypatch):
    """Samples of 500 and 2,000 rows. Returns the sizes that were drawn."""
    monkeypatch.setattr(samples, "_ROWS", 500)
    monkeypatch.setattr(samples, "_MOST_ROWS", 500)
    sizes = []

    def sampled(problem, size):
        sizes.append(size)
        return samples.sampled(problem, size)

    monkeypatch.setattr(refinement, "sampled", sampled)
    return sizes


@pytest.mark.parametrize(("max_rules", "drawn"), [(9, [500]), (None, [500, 2000])])
def test_rules_chosen_on_samples_are_weighed_on_all_rows(small_samples, max_rules, drawn):
    rng = np.random.default_rng(0)
    columns = noise(rng, 6000, 14)
    effects = sum((x > 0.5) * 1.5 for x in list(columns.values())[:12])
    y = np.where(np.arange(6000) < 1, 2, rng.logistic(size=6000) < effects - 9)
    data = table(columns, y)
    model = CN2EVCUnorderedLearner(max_rules)(data)
    assert small_samples == drawn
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


@pytest.mark.parametrize("refine", [True, False])
def test_covering_on_a_sample_still_finds_an_exact_cut(small_samples, refine):
    x = np.random.default_rng(0).random(8000)
    data = table({"x": x}, x > 0.98)
    assert np.array_equal(CN2EVCUnorderedLearner(refine=refine)(data)(data), data.Y)
