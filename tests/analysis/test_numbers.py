"""The analyses on a numeric target, and on graded conditions."""

import pickle

import numpy as np
import pytest
from Orange.data import ContinuousVariable, Domain, Table
from sklearn.model_selection import StratifiedKFold

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    rule_conflicts,
    rule_drift,
    rule_stability,
    size_curve,
)
from orangecontrib.rules.analysis.likeness import Like, correlations
from tests.analysis.test_drift import FORMS, moves
from tests.analysis.test_observations import weighted
from tests.tables import table

DOMAIN = Domain([ContinuousVariable(f"x{j}") for j in range(3)], ContinuousVariable("price"))
TYPED = GivenRulesLearner(
    "IF x0 rises from 0.2 to 0.8 THEN higher\nIF x1 > 0.5 THEN lower\nIF x2 > 0.9 THEN higher"
)


def prices(n_rows, seed=0, skewed=False):
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 3))
    noise = rng.lognormal(2, 0.8, n_rows) if skewed else rng.normal(0, 10, n_rows)
    y = 500 + 100 * np.interp(X[:, 0], [0.2, 0.8], [0, 1]) - 40 * (X[:, 1] > 0.5) + noise
    return Table.from_numpy(DOMAIN, X, y)


def in_classes(data):
    return table(dict(zip(DOMAIN.attributes, data.X.T)), data.Y > 530)


@pytest.mark.slow
def test_the_curves_last_point_is_the_cross_validated_rmse():
    data, learner = prices(200), CN2EVCUnorderedLearner(max_rules=2)
    errors = np.empty(200)
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(errors, [0] * 200):
        errors[test] = learner(data[train])(data[test]) - data.Y[test]
    curve = size_curve(learner, data, 3)
    assert curve.loss[-1] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert curve.discrimination[-1] == pytest.approx(1 - np.mean(errors**2) / data.Y.var())
    # For normal errors, a root mean square has this standard error.
    assert curve.loss_error[-1] == pytest.approx(curve.loss[-1] / np.sqrt(2 * 200), rel=0.3)
    assert curve.suggested_size == 2 and "RMSE" in curve.to_table().domain
    with pytest.raises(AttributeError, match="RMSE"):
        _ = curve.auc


@pytest.mark.slow
def test_a_wild_target_does_not_decide_the_curve():
    data, learner = prices(200), CN2EVCUnorderedLearner(max_rules=2)
    with data.unlocked():
        data.Y[0] *= 1000
    assert size_curve(learner, data, 3).loss == pytest.approx(size_curve(learner, data[1:], 3).loss)


def test_a_curve_needs_rows_that_differ():
    constant = Table.from_numpy(DOMAIN, prices(30).X, np.full(30, 0.1))
    for data, cause in (constant, "same"), (prices(4), "need 5 rows"):
        with pytest.raises(ValueError, match=cause):
            size_curve(CN2EVCUnorderedLearner(), data)


def test_degrees_correlate_as_numbers_do():
    rng = np.random.default_rng(0)
    degrees, counts = rng.normal(0.5, 0.5, (30, 5)).clip(0, 1), rng.integers(1, 4, 30)
    expected = np.corrcoef(np.repeat(degrees, counts, axis=0).T)[:2, 2:]
    assert correlations(degrees[:, :2], degrees[:, 2:], counts) == pytest.approx(expected)


def test_a_mirrored_ramp_has_the_same_ends_and_effect():
    texts = "x0 rises from 0.2 to 0.8 THEN higher", "x0 falls from 0.8 to 0.2 THEN lower"
    rising, falling = (GivenRulesLearner(f"IF {text}")(prices(200)) for text in texts)
    like = Like(falling.rules[0], True, falling)
    assert (like.cut("x0", "start"), like.cut("x0", "end")) == (0.2, 0.8)
    assert like.effect_for(rising.rules[0]) == pytest.approx(rising.rules[0].weight, rel=0.02)


@pytest.mark.slow
def test_a_planted_ramp_is_stable_and_the_band_is_the_refits():
    data = prices(600)
    found = rule_stability(CN2EVCUnorderedLearner(max_rules=2, n_jobs=1), data, 6)
    assert found.recurrence.tolist() == [1, 1]
    assert [cut.label for cut in found.cuts[0]] == ["x0, from", "x0, to"]
    ends = sorted(cut.spread.ends for cut in found.cuts[0])
    assert np.ravel(ends) == pytest.approx([0.2, 0.2, 0.8, 0.8], abs=0.11)
    for effect in found.effects:
        assert effect.ends == pytest.approx((effect.value,) * 2, rel=0.25)
    expected = np.quantile([refit(data) for refit in found.refits], (0.05, 0.95), axis=0)
    band = pickle.loads(pickle.dumps(found.model)).stability.spread(data)
    assert np.array(band) == pytest.approx(expected[:, :, None])
    assert "x0, from" in str(found) and len(found.to_table()) == 2


def test_drift_counts_by_degree_and_leaves_out_unknown_targets():
    model, data = TYPED(prices(200)), weighted(prices(90, 1), np.linspace(0.5, 2, 90)).copy()
    with data.unlocked():
        data.Y[:10] = np.nan
    drift, counted = rule_drift(model, data), model.degrees(data).T * data.W
    assert drift.coverage == pytest.approx(counted.sum(axis=1))
    assert drift.accuracy == pytest.approx(
        [np.average(data.Y[10:], weights=w[10:]) for w in counted]
    )
    assert drift.base_rate[0] == pytest.approx(np.average(data.Y[10:], weights=data.W[10:]))
    assert "accuracy" not in str(drift) and "mean moved" in drift.to_table().domain


@pytest.mark.slow
@pytest.mark.parametrize("form", ["plain", "copied", "survey", "classes"])
def test_drift_seldom_raises_a_false_alarm_and_its_intervals_hold(form):
    shaped = in_classes if form == "classes" else FORMS[form]
    learner = TYPED
    if form == "classes":
        learner = GivenRulesLearner("IF x0 rises from 0.2 to 0.8 THEN y = c1", "naive-bayes")

    def make(n_rows, seed):
        return shaped(prices(n_rows, seed, skewed=True))

    models = [learner(make(100, seed)) for seed in range(60)]
    drifts = [rule_drift(model, make(300, 100 + seed)) for seed, model in enumerate(models)]
    assert sum(moves(drift).any() for drift in drifts) <= 5
    large = rule_drift(models[0], make(20_000, 999))
    truth = dict(zip(large.rules, large.accuracy))
    held = [low <= truth[r] <= high for d in drifts for r, low, high in zip(d.rules, d.low, d.high)]
    assert 0.9 <= np.mean(held) < 1


def test_drift_finds_the_mean_that_moved_also_with_a_saved_model():
    model, data = TYPED(prices(2000)), prices(2000, 1)
    with data.unlocked():
        data.Y[data.X[:, 2] > 0.9] -= 20
        data.Y[data.X[:, 2] < 0.1] += 20  # which keeps the other rules' means
    for fitted in model, pickle.loads(pickle.dumps(model)):
        drift = rule_drift(fitted, data)
        assert not drift.coverage_moved.any()
        assert {r.premise: m for r, m in zip(drift.rules, drift.accuracy_moved) if m} == {
            "x2 > 0.9": -1
        }


def test_drift_without_rows_targets_or_rules():
    model, data = TYPED(prices(100)), prices(50, 1)
    for rows in data[:0], data[:, :3]:
        drift = rule_drift(model, rows)
        assert np.isnan([drift.accuracy, drift.low]).all() and not drift.accuracy_moved.any()
    assert not rule_drift(model, data[:1]).accuracy_moved.any()
    assert len(rule_drift(GivenRulesLearner("")(data), data).to_table()) == 0


def test_conflicts_need_classes_and_sharp_rules():
    data = prices(100)
    with pytest.raises(ValueError, match="Only rules for classes"):
        rule_conflicts(TYPED(data), data)
    data = in_classes(data)
    with pytest.raises(ValueError, match="graded=False"):
        rule_conflicts(GivenRulesLearner("IF x0 rises from 0 to 1 THEN y = c1")(data), data)
