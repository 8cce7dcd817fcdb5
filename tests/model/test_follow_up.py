import numpy as np
import pytest

from orangecontrib.rules.model.follow_up import (
    concordance,
    kaplan_meier,
    partial_losses,
    uncensored,
)
from orangecontrib.rules.model.hazards import Baseline, Risk


def follow_up(seed, n=60):
    rng = np.random.default_rng(seed)
    y = np.column_stack([rng.integers(15, size=n), rng.random(n) < 0.6]).astype(float)
    return y, rng.normal(size=n).round(seed % 3), rng.integers(1, 4, n).astype(float)


@pytest.mark.parametrize("seed", range(6))
def test_concordance_counts_every_pair(seed):
    y, scores, weights = follow_up(seed)
    times, events = y.T
    later = (times[:, None] < times) | ((times[:, None] == times) & (events == 0))
    pairs = later * np.outer(weights * events, weights)
    agreeing = (np.sign(scores[:, None] - scores) + 1) / 2
    assert concordance(y, scores, weights) == pytest.approx(np.sum(pairs * agreeing) / pairs.sum())


def test_concordance_of_equal_scores_and_of_no_pairs():
    y, scores, _ = follow_up(0)
    assert concordance(y, 0 * scores) == 0.5
    assert np.isnan(concordance(y * [1, 0], scores))
    assert np.isnan(concordance(y[:0], scores[:0]))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_curves_and_concordance_are_those_of_scikit_survival(seed):
    metrics = pytest.importorskip("sksurv.metrics")
    curves = pytest.importorskip("sksurv.nonparametric")
    y, scores, weights = follow_up(seed)
    expected = metrics.concordance_index_censored(y[:, 1] == 1, y[:, 0], scores)[0]
    assert concordance(y, scores) == pytest.approx(expected)
    copies = y.repeat(weights.astype(int), axis=0)
    times, survival = curves.kaplan_meier_estimator(copies[:, 1] == 1, copies[:, 0])
    curve = kaplan_meier(y, weights, times)
    assert curve.risk == pytest.approx(1 - survival)
    assert curve.at_risk.tolist() == [np.sum(copies[:, 0] >= time) for time in times]


def test_a_risk_is_unknown_once_no_row_is_followed():
    y, times = np.array([[1.0, 1], [2, 0], [np.nan, np.nan]]), np.arange(4)
    found = kaplan_meier(y, np.ones(3), times).known_risk
    np.testing.assert_array_equal(found, [0, 0.5, 0.5, np.nan])
    assert kaplan_meier(y[:1], np.ones(1), times).known_risk.tolist() == [0, 1, 1, 1]
    assert np.isnan(kaplan_meier(y, np.zeros(3), times).known_risk).all()


@pytest.mark.parametrize("time", [0, 4, 7.5, 14])
def test_weights_passed_on_give_the_kaplan_meier_risk(time):
    y, _, weights = follow_up(1)
    passed = uncensored(y, weights, time)
    assert passed.sum() == pytest.approx(weights.sum())
    share = np.average(y[:, 1] * (y[:, 0] <= time), weights=passed)
    assert share == pytest.approx(kaplan_meier(y, weights, [time]).risk[0])


def test_partial_losses_go_by_the_risk_sets():
    y, scores, _ = follow_up(2)
    means = [np.exp(scores[y[:, 0] >= time]).mean() for time in y[:, 0]]
    assert partial_losses(y, scores + 3) == pytest.approx(y[:, 1] * (np.log(means) - scores))


def test_a_long_baseline_is_thinned_and_its_grid_is_round():
    y = np.column_stack([np.random.default_rng(0).uniform(0, 99, 9000), np.ones(9000)])
    baseline = Baseline.of(y, np.ones(9000))
    assert len(baseline.times) <= 2000 and baseline.last == y[:, 0].max()
    grid, times = baseline.on_grid(), np.arange(90.0)
    assert not np.any(grid.times[grid.times > 1] % 0.5) and grid.last <= baseline.last
    risks = kaplan_meier(y, np.ones(9000), times).risk
    assert -np.expm1(-grid.at(times)) == pytest.approx(risks, abs=0.001)


def test_the_link_goes_both_ways():
    link, totals = Risk(-1.5), np.linspace(-4, 3, 8)
    assert link.value(totals) == pytest.approx(1 - np.exp(-np.exp(totals - 1.5)))
    assert link.total(link.value(totals)) == pytest.approx(totals)
    assert all(100 * link.value(at) == pytest.approx(float(text)) for at, text in link.ticks(-5, 5))
