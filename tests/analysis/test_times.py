"""The size curve, stability, drift and conflicts for the time to an event."""

import pickle

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    rule_conflicts,
    rule_drift,
    rule_stability,
    size_curve,
)
from orangecontrib.rules.analysis.observations import Observations
from orangecontrib.rules.learners.sampling import Sampling
from tests.follow_ups import followed, risk_by

TYPED = GivenRulesLearner("IF a > 0.5 THEN risk is higher\nIF b > 0.7 THEN risk is lower")


def with_named_event(data):
    """The event comes first, and its first value is the event."""
    targets = [DiscreteVariable("status", ("dead", "alive")), ContinuousVariable("days")]
    Y = np.column_stack([1 - data.Y[:, 1], data.Y[:, 0]])
    return Table.from_numpy(Domain(data.domain.attributes, targets), data.X, Y)


@pytest.mark.slow
def test_the_size_curve_gains_from_the_planted_rules_however_the_event_is_coded():
    data = followed(600)
    with data.unlocked():
        data.Y[:5, 0] = np.nan
    curve = size_curve(CN2EVCUnorderedLearner(max_rules=3), data)
    assert curve.measures == ("partial log loss", "concordance")
    assert (curve.loss[0], curve.discrimination[0]) == pytest.approx((0, 0.5))
    assert curve.loss[2] < curve.loss[1] < -0.05 and curve.discrimination[2] > 0.65
    assert 1 <= curve.suggested_size <= 2
    named = CN2EVCUnorderedLearner(max_rules=3, target_class="dead")
    assert size_curve(named, with_named_event(data)).loss == pytest.approx(curve.loss)


def test_the_size_curve_needs_an_event_for_each_fold():
    data = followed(100)
    with data.unlocked():
        data.Y[:, 1] = np.arange(100) < 4
    with pytest.raises(ValueError, match="5 folds need 5 events or more"):
        size_curve(CN2EVCUnorderedLearner(), data)


def test_folds_keep_groups_together_and_share_out_the_events():
    data = followed(100)
    twice = data[np.repeat(np.arange(100), 2)].add_column(
        StringVariable("patient"), np.repeat(np.arange(100), 2).astype(str)
    )
    twice = twice.copy()
    with twice.unlocked():
        twice.X[::2, 2] += 0.01
    rows = Observations.learnable(twice, Sampling.of(twice, groups="patient"))
    folds = rows.folds(5, 0)
    assert np.array_equal(folds[:, ::2], folds[:, 1::2])
    assert np.ptp(folds @ rows.y[:, 1]) <= 2


@pytest.mark.slow
def test_stability_spreads_hazard_ratios():
    data = with_named_event(followed(600))
    learner = CN2EVCUnorderedLearner(max_rules=2, graded=False, target_class="dead")
    found = rule_stability(learner, data, 6)
    assert found.recurrence[0] == 1
    table = found.to_table()
    low, own, high = (table.get_column(f"{end}hazard ratio")[0] for end in ("low ", "", "high "))
    assert np.log([low, high]) == pytest.approx(found.effects[0].ends)
    assert np.abs(np.log([low, own, high])) == pytest.approx(1.4, abs=0.4)
    low, high = pickle.loads(pickle.dumps(found.model)).stability.spread(data)
    assert low.shape == (600, 1) and np.all(low <= high)
    assert np.corrcoef(low[:, 0], found.model(data))[0, 1] > 0.8


def test_drift_gives_kaplan_meiers_risks():
    model, new = TYPED(followed(300)), followed(200, seed=1)
    with new.unlocked():
        new.Y[:9, 1] = np.nan
    expected = [risk_by(new[rows], model.outcome.horizon) for rows in model.coverage(new).T]
    drift = rule_drift(model, new)
    assert drift.accuracy == pytest.approx(expected)
    assert drift.base_rate == pytest.approx(risk_by(new, model.outcome.horizon))
    assert model.outcome.by_horizon in str(drift)
    by_then = rule_drift(model.at_time(model.outcome.horizon), new)
    own = [risk if rule.target else 1 - risk for rule, risk in zip(model.rules, expected)]
    assert by_then.accuracy == pytest.approx(own)


def test_drift_has_no_risk_without_follow_up_until_the_horizon():
    model, new = TYPED(followed(300)), followed(200, seed=1, longest=10)
    for data in new, new.transform(Domain(new.domain.attributes)):
        drift = rule_drift(model, data)
        assert np.isnan(drift.accuracy).all() and not drift.accuracy_moved.any()


@pytest.mark.slow
@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("at_time", [False, True])
def test_drift_marks_a_changed_risk_but_not_changed_censoring(saved, at_time):
    def moves(seed, **changed):
        model = TYPED(followed(400, seed))
        model = model.at_time(100) if at_time else model
        model = pickle.loads(pickle.dumps(model)) if saved else model
        drift = rule_drift(model, followed(400, seed + 100, **changed))
        return drift.accuracy_moved[[rule.target for rule in model.rules].index(1)]

    assert sum(moves(seed, longest=160) != 0 for seed in range(20)) <= 2
    assert moves(0, effect=0) == -1


def test_conflicts_are_refused_in_words():
    model = TYPED(data := followed(100))
    for refused in model, model.at_time(50):
        with pytest.raises(ValueError, match="time to an event"):
            rule_conflicts(refused, data)
