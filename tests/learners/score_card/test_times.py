"""Score cards for the time to an event."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.rules import (
    GivenRulesLearner,
    ScoreCardLearner,
    from_json,
    risk_table,
    rule_stability,
    to_json,
)
from tests.follow_ups import followed, risk_by

TYPED = GivenRulesLearner("IF a > 0.5 THEN risk is higher\nIF b > 0.7 THEN risk is lower")


def test_a_cards_risks_allow_for_censoring():
    data = followed(3000, longest=250)
    card = ScoreCardLearner(TYPED, horizon=150)(data)
    assert card.event_by.time == 150
    assert [rule.premise for rule in card.rules] == ["a > 0.5", "b ≤ 0.7"]
    assert [rule.weight for rule in card.rules] == pytest.approx([1.4, 1], abs=0.2)
    totals, risks = card.firing(data) @ card.points, card(data, card.Probs)[:, 1]
    assert_allclose(risk_table(card).X, risk_table(card, data).X)
    table = risk_table(card).X
    assert table[:, 3].sum() == len(data)
    for total, predicted, observed, rows in table[table[:, 3] > 0]:
        assert rows == np.sum(totals == total)
        assert observed == pytest.approx(risk_by(data[totals == total], 150))
        assert risks[totals == total] == pytest.approx(predicted)
        assert predicted == pytest.approx(observed, abs=0.05)


def test_a_total_that_nobody_was_followed_for_has_no_observed_risk_also_in_json():
    data = followed(300)
    with data.unlocked():
        data.Y[(data.X[:, 0] <= 0.5) & (data.X[:, 1] > 0.7)] = 20, 0
    card = ScoreCardLearner(TYPED, horizon=100)(data)
    _, _, observed, rows = risk_table(card).X[0]
    assert np.isnan(observed) and rows > 20
    assert_allclose(risk_table(from_json(to_json(card))).X, risk_table(card).X)


def test_the_target_class_names_the_event():
    data = followed(300)
    targets = [data.domain["days"], DiscreteVariable("status", ("dead", "alive"))]
    Y = np.column_stack([data.Y[:, 0], 1 - data.Y[:, 1]])
    coded = Table.from_numpy(Domain(data.domain.attributes, targets), data.X, Y)
    card = ScoreCardLearner(TYPED, target_class="dead")(coded)
    assert card.event_by.time == TYPED(data).outcome.horizon
    assert_allclose(risk_table(card).X, risk_table(ScoreCardLearner(TYPED)(data)).X)
    with pytest.raises(ValueError, match="Which value of 'status' is the event"):
        ScoreCardLearner(TYPED)(coded)


def test_a_card_without_rules_gives_everyones_risk():
    data = followed(300)
    card = ScoreCardLearner(GivenRulesLearner(""), horizon=100)(data)
    [[_, predicted, observed, rows]] = risk_table(card).X
    assert not card.rules and rows == 300 and observed == pytest.approx(risk_by(data, 100))
    assert predicted == pytest.approx(observed, abs=0.01)


@pytest.mark.parametrize("text", ["", TYPED.text])
def test_a_horizon_past_the_follow_up_is_refused(text):
    with pytest.raises(ValueError, match="past the last follow-up"):
        ScoreCardLearner(GivenRulesLearner(text), horizon=401)(followed(100))


@pytest.mark.slow
def test_a_cards_refits_have_its_horizon():
    data = followed(300)
    found = rule_stability(ScoreCardLearner(TYPED), data, 4)
    assert {refit.event_by.time for refit in found.refits} == {found.model.event_by.time}
    low, high = found.spread(data)
    assert low.shape == (300, 2) and np.all((low > 0) & (low <= high) & (high < 1))
