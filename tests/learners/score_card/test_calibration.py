"""A card's risks hold on its rows, and are the same wherever they show."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit
from scipy.stats import binomtest

from orangecontrib.rules import ScoreCardLearner, read_rules, reasons, risk_table
from orangecontrib.rules.learners.score_card import ordering
from orangecontrib.rules.learners.score_card.calibration import Totals
from orangecontrib.rules.model import LogLinear, RiskByTotal
from orangecontrib.rules.model.reasons import Explanation
from tests.cards import BENDS, FLAGS, bent_card, flagged, typed

kinds = pytest.mark.parametrize("kind", ["two", "three", "time"])


def assert_holds(card, data=None, level=0.05):
    _, predicted, observed, rows = risk_table(card, data).X.T
    assert np.all(np.diff(predicted) > 0) and np.sum(rows >= 500) >= 2
    for risk, seen, count in np.column_stack([predicted, observed, rows])[rows >= 500]:
        chance = binomtest(round(seen * count), round(count), risk).pvalue
        assert abs(risk - seen) <= 0.03 or chance > level


def tangled(seed):
    """Each pattern of the columns has a risk of its own."""
    luck = np.random.default_rng(seed).normal(0, 1.2, 32)
    return lambda X: expit(luck[(X @ 2 ** np.arange(5)).astype(int)] + 0.6 * X.sum(axis=1) - 1)


@pytest.mark.slow
@pytest.mark.parametrize("name", BENDS)
@pytest.mark.parametrize("source", [None, typed(FLAGS)], ids=["default", "typed"])
def test_risks_that_bend_hold_on_the_training_rows_and_on_new_ones(name, source):
    card = ScoreCardLearner(source)(flagged(BENDS[name], 30_000))
    # The default source may find rules whose totals do lie on a line.
    assert source is None or isinstance(card.resolution, RiskByTotal)
    assert_holds(card)
    assert_holds(card, flagged(BENDS[name], 10_000, seed=1), level=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("max_points", [1, 5, 40])
@pytest.mark.parametrize("seed", range(6))
def test_risks_hold_whatever_the_interactions(seed, max_points):
    data = flagged(tangled(seed), 20_000, seed, unknown=0.02)
    card = ScoreCardLearner(typed(FLAGS), max_points=max_points)(data)
    assert_holds(card)
    totals = card.firing(data) @ card.points
    assert_allclose(totals, totals.round(), atol=1e-9)
    assert 0 < min(card.points) <= max(card.points) <= max_points


@pytest.mark.slow
@pytest.mark.parametrize("patience", [600, 2])
def test_points_change_if_the_highest_total_has_a_lower_risk(patience, monkeypatch):
    monkeypatch.setattr(ordering, "_PATIENCE", patience)
    data = flagged(lambda X: np.array([0.1, 0.7, 0.5])[X[:, :2].sum(axis=1).astype(int)])
    card = ScoreCardLearner(typed(FLAGS))(data)
    assert len(card.rules) == 1
    assert_holds(card)


@pytest.mark.slow
@pytest.mark.parametrize("n_rows", [200, 8000])
def test_a_true_line_mostly_stays(n_rows):
    def risk(X):
        return expit(0.6 * X @ [3, 2, 2, 1, 1] - 2)

    cards = (ScoreCardLearner(typed(FLAGS))(flagged(risk, n_rows, seed)) for seed in range(10))
    assert sum(isinstance(card.resolution, LogLinear) for card in cards) >= 8


def test_a_total_with_few_rows_or_none_follows_its_neighbours():
    rows = np.array([2000, 2000, 2, 2000, 2000])
    seen = Totals(np.array([0, 1, 2, 3, 5]), rows, rows, np.array([0.05, 0.5, 0, 0.6, 0.62]))
    risks = seen.curve(6)
    assert risks[[0, 1, 3, 5]] == pytest.approx([0.05, 0.5, 0.6, 0.62], abs=0.02)
    assert np.all(np.diff(risks) > 0) and risks[6] < 0.75


@kinds
def test_each_row_gets_the_risk_of_its_total(kind):
    card, data = bent_card(kind)
    assert isinstance(card.resolution, RiskByTotal)
    assert_holds(card)
    listed = dict(risk_table(card).X[:, :2])
    expected = [listed[total] for total in np.rint(card.firing(data) @ card.points)]
    for model in card, pickle.loads(pickle.dumps(card)):
        probabilities = model(data, model.Probs)
        assert probabilities[:, 1].tolist() == expected
        assert_allclose(probabilities.sum(axis=1), 1)
    cut_off = np.median(expected)
    assert np.array_equal(card.with_threshold(cut_off, 1)(data) == 1, expected >= cut_off)


@kinds
@pytest.mark.parametrize("target", [0, 1])
def test_reasons_add_up_to_the_change_in_log_odds(kind, target):
    card, data = bent_card(kind)
    effects = Explanation(card, data.X[:200], target).effects.sum(axis=1)
    usual = card.decide(np.array([[rule.conditions[0].frequency for rule in card.rules]]))[1]
    odds = logit(card(data[:200], card.Probs)[:, target]) - logit(usual[0, target])
    assert_allclose(effects, odds, atol=1e-8)
    assert all(map(bool, np.array(reasons(card, data[:200], target), object)[odds > 0]))


def test_the_link_and_its_inverse_from_either_class():
    link = bent_card("two")[0].resolution.link
    totals = np.linspace(-9, 9, 50)
    assert_allclose(link.total(link.value(totals)), totals, atol=1e-7)
    assert_allclose(link.seen_from(0).value(-totals), 1 - link.value(totals), atol=1e-12)
    for total, label in link.ticks(-9, 9):
        assert link.value(total) == pytest.approx(float(label) / 100)


def test_the_printed_model_reads_back_as_its_rules():
    card, data = bent_card("two")
    text = str(card.with_credit_score(good="no"))
    assert f"{card.resolution.risks[0]:.1%}, " in text and "Intercepts" not in text
    assert list(map(str, read_rules(text, data.domain))) == list(map(str, card.rules))
