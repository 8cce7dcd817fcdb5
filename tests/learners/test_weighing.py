from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from Orange.data import Table
from Orange.preprocess import Normalize

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from orangecontrib.rules.induction.fit.solver import RIDGE
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.learners.training import Training
from orangecontrib.rules.learners.weighing import RESOLUTIONS, corrected, reweigh, weigh
from orangecontrib.rules.model import Interval, Rule
from orangecontrib.rules.model.reading.lines import read_rules

IRIS, TITANIC = Table("iris"), Table("titanic")


def training(data):
    return Training(data, Workers())


@pytest.mark.slow
@given(st.integers(0, 10_000), st.integers(1, 120), st.booleans())
def test_log_linear_weights_are_consistent_with_each_rule(seed, n_rules, blanks):
    rng, data = np.random.default_rng(seed), IRIS.copy()
    with data.unlocked():
        data.X[rng.random(data.X.shape) < 0.2 * blanks] = np.nan
    rules = []
    for _ in range(n_rules):
        columns = rng.choice(4, rng.integers(1, 3), replace=False).tolist()
        ranges = [Interval(IRIS.domain[j], *sorted(rng.choice(IRIS.X[:, j], 2))) for j in columns]
        rules.append(Rule(tuple(ranges), int(rng.integers(3)), IRIS.domain))
    model = weigh(training(data), rules, "log-linear", keep_unweighted=True)
    # The weights are fitted with the training shares of unknown values.
    model.rules = [training(data).counted(rule) for rule in model.rules]
    residuals = np.eye(3)[data.Y.astype(int)] - model(data, model.Probs)
    assert_allclose(residuals.sum(axis=0), 0, atol=0.01)
    for rule, firing in zip(model.rules, model.firing(data).T):
        optimism = max(rule.distribution[rule.target] - rule.coverage * rule.quality, 0)
        excess = firing @ residuals[:, rule.target] - optimism - RIDGE * rule.weight
        assert excess < 0.01 and (rule.weight == 0 or excess > -0.01)
    weights = [rule.weight for rule in model.rules]
    assert len(weights) == n_rules and weights == sorted(weights, reverse=True) and weights[-1] >= 0
    assert len(weigh(training(data), rules, "log-linear").rules) == np.count_nonzero(weights)


@pytest.mark.parametrize("resolution", RESOLUTIONS)
@pytest.mark.parametrize("n_rows", [1, 50, 100])
def test_absent_classes_and_empty_rules(resolution, n_rows):
    text = "petal width > 1 -> Iris-virginica\npetal width > 9 -> Iris-setosa\nELSE Iris-setosa"
    rules = read_rules(text, IRIS.domain)
    rules += [replace(rules[0], target=1, quality=1.0)]
    rows = training(IRIS[:n_rows])
    model = weigh(rows, rules, resolution, keep_unweighted=True)
    assert np.isfinite([rule.weight for rule in model.rules]).all()
    assert_allclose(model(IRIS, model.Probs).sum(axis=1), 1)
    assert np.isfinite([rule.quality for rule in corrected(rows, rules)]).all()


def test_a_category_without_training_rows_is_literal_or_undecided():
    crew = TITANIC.X[:, 0] == TITANIC.domain["status"].values.index("crew")
    rules = read_rules("status = crew -> yes", TITANIC.domain)
    assert weigh(training(TITANIC[~crew]), rules, "vote")(TITANIC[crew]).all()
    assert weigh(training(TITANIC[~crew]), rules, "naive-bayes").undecided(TITANIC[crew]).all()


def test_correction_spares_a_true_rule_and_removes_a_lucky_one():
    data, _ = planted(1000)
    rows = training(data)
    lucky = max(
        (Rule((Interval(v, 0.9),), 1, data.domain) for v in data.domain.attributes[8:]),
        key=lambda rule: rows.counted(rule).accuracy,
    )
    [true] = read_rules("x0 > 0.6 and x1 > 0.4 -> yes", data.domain)
    qualities = [rule.quality for rule in corrected(rows, [lucky, true])]
    assert rows.counted(lucky).accuracy > data.Y.mean() == pytest.approx(qualities[0])
    assert 0 < rows.counted(true).accuracy - qualities[1] < 0.06


def test_reweighing_typed_rules_is_typing_them_there():
    text = "petal length < 2 -> Iris-setosa\npetal width > 1.6 -> Iris-virginica"
    model = GivenRulesLearner(text, preprocessors=[Normalize()])(IRIS[::2])
    for resolution in RESOLUTIONS:
        again = reweigh(model, IRIS[1::2], resolution)
        typed = GivenRulesLearner(text, resolution)(IRIS[1::2])
        assert_allclose(again(IRIS, again.Probs), typed(IRIS, typed.Probs), atol=1e-6)


def test_reweighing_keeps_a_searched_rules_correction():
    data, _ = planted(400)
    rows = training(data)
    rules = corrected(rows, read_rules("x0 > 0.6 and x1 > 0.4 -> yes", data.domain))
    model = weigh(rows, rules, "log-linear")
    assert reweigh(model, data, "vote").rules[0].quality == rules[0].quality
    part = reweigh(model, data[:390], "vote")
    assert part.rules[0].quality < m_estimate(part.rules[0], part.class_counts) - 0.02


def m_estimate(rule, class_counts):
    prior = class_counts[rule.target] / class_counts.sum()
    return (rule.distribution[rule.target] + 2 * prior) / (rule.coverage + 2)


def test_reweighing_on_the_training_rows_keeps_a_numbers_error():
    data = Table("housing")[::3]
    model = CN2EVCUnorderedLearner()(data)
    typed = GivenRulesLearner("\n".join(map(str, model.rules)))(data)
    assert typed.error < model.error <= reweigh(model, data, "linear").error < 1.1 * model.error
