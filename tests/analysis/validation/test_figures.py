"""The figures against independent code, and their derivatives against brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit, softmax
from sklearn import metrics

from benchmarks.protocol import slope as protocol_slope
from orangecontrib.rules.analysis.validation.calibration import Calibration
from orangecontrib.rules.analysis.validation.intervals import Units
from orangecontrib.rules.analysis.validation.kinds import (
    MEASURES,
    Classes,
    Numbers,
    Risks,
    RisksByTime,
)
from orangecontrib.rules.model.follow_up import kaplan_meier

KINDS = "risks", "classes", "numbers", "times"


def sample(kind, seed=0, n=300, ties=False, weighted=False, n_folds=1):
    rng = np.random.default_rng(seed)
    x, weights = rng.normal(size=n), rng.uniform(0.5, 3, n) if weighted else np.ones(n)
    x, rows = x.round() if ties else x, (weights, np.arange(n) % n_folds)
    if kind == "risks":
        return Risks(rng.random(n) < expit(x - 0.5), expit(1.4 * x - 0.3), *rows)
    if kind == "numbers":
        return Numbers(np.abs(5 + x + rng.normal(size=n)), 5.2 + 1.2 * x, *rows)
    if kind == "classes":
        scores = np.outer(x, [-1, 0.2, 1])
        y = (scores + rng.gumbel(size=(n, 3))).argmax(axis=1)
        return Classes(y, softmax(1.3 * scores, axis=1), *rows)
    times, lost = rng.exponential(np.exp(-x)), rng.uniform(0, 3, n)
    times, lost = (np.ceil(4 * t) / 4 if ties else t for t in (times, lost))
    y = np.column_stack([np.minimum(times, lost), times <= lost])
    return RisksByTime(y, -np.expm1(-np.exp(0.8 * x)), *rows, 1.0)


def values(tested):
    return {key: figure.value for key, figure in tested.figures().items()}


def reweighted(tested, weights):
    return type(tested)(**(vars(tested) | {"weights": weights}))


def rows_as_units(tested):
    n = len(tested.y)
    return Units(tested.weights, np.arange(n), np.ones(n))


@pytest.mark.parametrize("ties", [False, True])
def test_two_classes_as_scikit_learn_has_them(ties):
    y, p, weights, _ = vars(tested := sample("risks", ties=ties, weighted=True)).values()
    found, weighed = values(tested), {"sample_weight": weights}
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(y, p, **weighed))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(y, p, **weighed))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, p, **weighed))
    assert found["observed_expected"] == pytest.approx(weights @ y / (weights @ p))


def test_many_classes_as_scikit_learn_has_them():
    y, p, *_ = vars(tested := sample("classes")).values()
    found = values(tested)
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(y, p, multi_class="ovr"))
    assert found["brier"] == pytest.approx(np.sum((np.eye(3)[y] - p) ** 2) / len(y))
    assert found["log_loss"] == pytest.approx(metrics.log_loss(y, p))
    assert found["slope"] == pytest.approx(protocol_slope(y, p), abs=0.005)


def test_numbers_as_scikit_learn_has_them():
    y, p, weights, _ = vars(tested := sample("numbers", weighted=True)).values()
    found, weighed = values(tested), {"sample_weight": weights}
    assert found["r2"] == pytest.approx(metrics.r2_score(y, p, **weighed))
    assert found["rmse"] ** 2 == pytest.approx(metrics.mean_squared_error(y, p, **weighed))
    assert found["mae"] == pytest.approx(metrics.mean_absolute_error(y, p, **weighed))
    assert found["slope"] == pytest.approx(np.polyfit(p, y, 1, w=np.sqrt(weights))[0])
    assert "observed_expected" not in Numbers(y - 5, p - 5, weights, tested.folds).figures()


@pytest.mark.slow
def test_the_slope_and_its_error_as_statsmodels_has_them():
    sm = pytest.importorskip("statsmodels.api")
    tested, groups = sample("risks"), np.arange(300) // 3
    model = sm.GLM(tested.y, sm.add_constant(logit(tested.predictions)), sm.families.Binomial())
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups, "use_correction": False})
    slope, influence = tested.figures()["slope"]
    assert slope == pytest.approx(fit.params[1])
    assert np.linalg.norm(np.bincount(groups, influence)) == pytest.approx(fit.bse[1], rel=1e-4)

    timed = sample("times", ties=True)
    scores = np.log(-np.log1p(-timed.predictions))[:, None]
    cox = sm.PHReg(timed.y[:, 0], scores, timed.y[:, 1] * (timed.y[:, 0] <= 1), ties="breslow")
    assert values(timed)["slope"] == pytest.approx(cox.fit().params[0], rel=1e-3)


@pytest.mark.slow
def test_a_horizon_as_scikit_survival_has_it():
    survival = pytest.importorskip("sksurv.metrics")
    tested = sample("times")
    y, risks = np.rec.fromarrays([tested.y[:, 1] == 1, tested.y[:, 0]]), tested.predictions
    found = values(tested)
    assert found["auc"] == pytest.approx(survival.cumulative_dynamic_auc(y, y, risks, 1.0)[1])
    assert found["brier"] == pytest.approx(survival.brier_score(y, y, 1 - risks, 1.0)[1][0])
    harrell = survival.concordance_index_censored(y.f0, y.f1, risks, tied_tol=0)[0]
    assert found["concordance"] == pytest.approx(harrell, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["risks", "times"])
def test_hits_and_false_alarms_give_the_net_benefit_of_dcurves(kind):
    dca = pytest.importorskip("dcurves").dca
    tested, cut_offs = sample(kind, ties=kind == "times"), np.array([0.1, 0.2, 0.35, 0.5])
    frame, timing = pd.DataFrame({"risk": tested.predictions}), {}
    if kind == "times":
        frame["time"], frame["y"] = tested.y.T
        timing = {"time": 1.0, "time_to_outcome_col": "time"}
    else:
        frame["y"] = tested.y.astype(int)
    theirs = dca(frame, "y", ["risk"], list(cut_offs), **timing).query("model == 'risk'")
    hits, alarms = tested.flagged(cut_offs)
    np.testing.assert_allclose(hits - alarms * cut_offs / (1 - cut_offs), theirs["net_benefit"])


@given(st.integers(0, 1000), st.booleans())
def test_the_flagged_rows_have_kaplan_meiers_risk(seed, ties):
    tested = sample("times", seed, 25, ties, weighted=True)
    cut_offs = np.unique([0, *tested.predictions[:6], 1])
    for cut_off, hits, alarms in zip(cut_offs, *tested.flagged(cut_offs)):
        weights = tested.weights * (tested.predictions >= cut_off)
        share = weights.sum() / tested.weights.sum()
        [risk] = kaplan_meier(tested.y, weights, [1.0]).known_risk if share else [0]
        assert (hits, alarms) == pytest.approx((share * risk, share * (1 - risk)), nan_ok=True)


@given(st.sampled_from(KINDS), st.integers(0, 1000), st.booleans())
def test_an_influence_is_the_derivative_by_the_rows_weight(kind, seed, ties):
    tested = sample(kind, seed, 80, ties, weighted=True, n_folds=1 + seed % 3)
    step = 1e-4 * np.random.default_rng(seed).normal(size=80)
    up, down = (values(reweighted(tested, tested.weights + way * step)) for way in (1, -1))
    for key, (_, influence) in tested.figures().items():
        assert (up[key] - down[key]) / 2 == pytest.approx(influence @ step, rel=1e-3, abs=1e-11)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_the_intervals_are_those_of_resampling(kind):
    tested, rng = sample(kind, n=1000), np.random.default_rng(1)
    drawn = pd.DataFrame([values(tested.take(rng.integers(1000, size=1000))) for _ in range(600)])
    for key, figure in tested.figures().items():
        _, *ends = rows_as_units(tested).interval(figure, MEASURES[key].scale)
        resampled = drawn[key].quantile([0.025, 0.975])
        np.testing.assert_allclose(ends, resampled, atol=0.12 * np.ptp(resampled), err_msg=key)


@pytest.mark.parametrize("kind", KINDS)
def test_a_count_is_so_many_rows_and_importance_has_no_unit(kind):
    tested, counts = sample(kind, n=60), np.arange(60) % 4 + 1.0
    counted, repeated = (
        reweighted(tested, counts),
        tested.take(np.repeat(range(60), counts.astype(int))),
    )
    scaled = reweighted(tested, 1000 * counts)

    def intervals(tested, units):
        return [units.interval(f, MEASURES[key].scale) for key, f in tested.figures().items()]

    expected = intervals(repeated, rows_as_units(repeated))
    np.testing.assert_allclose(
        intervals(counted, Units(counts, np.arange(60), counts)), expected, 1e-6
    )
    same = [intervals(weighed, rows_as_units(weighed)) for weighed in (counted, scaled)]
    np.testing.assert_allclose(*same, 1e-6)


@pytest.mark.parametrize(
    "y, risks",
    [
        ([0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.6, 0.7, 0.8]),
        ([0, 0, 0, 1, 1, 1], [0.2, 0.2, 0.2, 0.2, 0.8, 0.8]),
        ([0, 1, 0, 1, 0, 1], [0.4] * 6),
    ],
    ids=["parted", "one pure side", "flat"],
)
def test_a_slope_that_has_no_best_value_is_unknown(y, risks):
    assert np.isnan(
        values(Risks(np.array(y) == 1, np.array(risks), np.ones(6), np.zeros(6, int)))["slope"]
    )


def test_a_perfect_three_percent_is_drawn_as_three():
    risks = np.repeat([0.03, 0.5, 0.997], 1000)
    tested = Risks(
        np.tile(np.arange(1000), 3) < 1000 * risks, risks, np.ones(3000), np.zeros(3000, int)
    )
    bins = Calibration.of(tested, rows_as_units(tested), tested.weights)
    np.testing.assert_allclose([bins.predicted, bins.observed], [[0.03, 0.5, 0.997]] * 2)
    np.testing.assert_allclose([bins.low[0], bins.high[0]], [0.0211, 0.0425], atol=1e-4)  # Wilson's


@given(st.sampled_from(KINDS), st.integers(0, 1000), st.booleans())
def test_the_bins_share_out_all_rows_in_order(kind, seed, ties):
    tested = sample(kind, seed, 200, ties)
    bins = Calibration.of(tested, rows_as_units(tested), tested.weights)
    assert bins.rows.sum() == 200 and np.all(np.diff(bins.predicted) > 0) and len(bins.rows) <= 10
    assert bins.rows @ bins.predicted == pytest.approx(tested.to_calibrate().predictions.sum())
    assert not np.any((bins.low > bins.observed + 1e-12) | (bins.high < bins.observed - 1e-12))


def test_one_certain_mistake_does_not_decide_the_slope():
    tested = sample("risks")
    before = values(tested)["slope"]
    tested.predictions[tested.y.argmax()] = 0
    assert values(tested)["slope"] == pytest.approx(before, abs=0.12)
