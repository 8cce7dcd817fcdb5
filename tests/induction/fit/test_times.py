"""Breslow's baseline and the alternating fit, against Cox's partial likelihood over risk sets."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

from orangecontrib.rules.induction.fit.solver import RIDGE, LinearFit
from orangecontrib.rules.induction.fit.times import FollowUp


@given(st.integers(0, 10**6))
def test_the_weights_and_the_baseline_are_coxs_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    firing, signs = rng.random((3, 80)) < 0.4, np.array([1, -1, 1])
    times = np.floor(5 * rng.exponential(np.exp(-(signs * [1.0, 1.0, 0.2]) @ firing)))
    events, weights = rng.random(80) < 0.7, rng.choice([1.0, 2.0], 80)
    at_risk = times >= times[:, None]

    def partial_loss(w):
        scores = (signs * w) @ firing
        sums = at_risk @ (weights * np.exp(scores))
        return (weights * events) @ (np.log(sums) - scores) + RIDGE * w @ w / 2

    follow_up = FollowUp.of(times, events)
    fit = LinearFit.empty(follow_up.loss(weights)).adding(firing, signs > 0, np.zeros(3))
    fit = follow_up.converged(fit.solved())
    best = minimize(partial_loss, np.zeros(3), bounds=[(0, None)] * 3, tol=1e-12)
    assert fit.weights == pytest.approx(best.x, abs=2e-3)

    hazards = np.exp((signs * fit.weights) @ firing)
    jumps = weights * events / (at_risk @ (weights * hazards))
    assert follow_up.baseline(weights, hazards)[follow_up.ranks] == pytest.approx(jumps @ at_risk)
