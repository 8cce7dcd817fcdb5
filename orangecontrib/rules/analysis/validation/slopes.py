"""Calibration slopes: the factor by which a model's scores would fit the outcomes best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...model.follow_up import from_each_on
from ...model.outcomes.classes import LEAST_PROBABILITY
from .intervals import Figure
from .measures import mean, unknown

_MOST_STEPS = 60


class _Fit(NamedTuple):
    likelihood: float
    #: Parameters × rows: the derivatives of the likelihood's gradient by the rows' weights.
    scores: np.ndarray
    information: np.ndarray


def linear_slope(y: np.ndarray, predictions: np.ndarray, weights: np.ndarray) -> Figure:
    x, y = (values - np.average(values, weights=weights) for values in (predictions, y))
    return mean(x * y, weights).over(mean(x * x, weights))


def logistic_slope(y: np.ndarray, chances: np.ndarray, weights: np.ndarray) -> Figure:
    """`chances` is classes × rows. Each class has a free intercept."""
    # A forest's few probabilities of 0 would otherwise decide the slope.
    logs = np.log(chances.clip(min=chances[chances > 1e-15].min(initial=LEAST_PROBABILITY)))
    present, y = np.unique(y.astype(np.intp), return_inverse=True)
    x = logs[present[1:]] - logs[present[0]]
    x -= np.average(x, axis=1, weights=weights)[:, None]
    is_own = y == np.arange(1, len(present))[:, None]

    def fit(parameters: np.ndarray) -> _Fit:
        odds = parameters[0] * x + parameters[1:, None]
        top = odds.max(axis=0, initial=0)
        p = np.exp(odds - top)
        p /= (total := p.sum(axis=0) + np.exp(-top))
        centre, weighted = (p * x).sum(axis=0), p * weights
        across = (weighted * (x - centre)).sum(axis=1)
        information = np.block(
            [
                [np.sum(weighted * x * x) - weights @ centre**2, across],
                [across[:, None], np.diag(weighted.sum(axis=1)) - weighted @ p.T],
            ]
        )
        likelihood = weights @ ((odds * is_own).sum(axis=0) - top - np.log(total))
        return _Fit(
            likelihood, np.vstack([((is_own - p) * x).sum(axis=0), is_own - p]), information
        )

    counts = np.log(np.bincount(y, weights))
    return _best_slope(fit, np.append(0, counts[1:] - counts[0]), weights)


def cox_slope(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Figure:
    """With Breslow's handling of ties."""
    x, events = scores - np.average(scores, weights=weights), y[:, 1]
    ranks = np.unique(y[:, 0], return_inverse=True)[1]
    counts = np.bincount(ranks, weights * events)

    def fit(parameters: np.ndarray) -> _Fit:
        logs = parameters[0] * x - np.max(parameters[0] * x)
        hazards = np.exp(logs)
        sums, first, second = (from_each_on(ranks, weights * hazards * x**k) for k in range(3))
        centres, steps = first / sums, counts / sums
        expected = hazards * (x * steps.cumsum()[ranks] - np.cumsum(steps * centres)[ranks])
        return _Fit(
            weights @ (events * logs) - counts @ np.log(sums),
            (events * (x - centres[ranks]) - expected)[None],
            np.array([[counts @ (second / sums - centres**2)]]),
        )

    return _best_slope(fit, np.zeros(1), weights)


def _best_slope(
    fit: Callable[[np.ndarray], _Fit], parameters: np.ndarray, weights: np.ndarray
) -> Figure:
    """Newton's method. Scores that part the outcomes perfectly have no best slope."""
    best, step = fit(parameters), None
    least = 1e-9 * best.information[0, 0]
    with np.errstate(all="ignore"):
        for _ in range(_MOST_STEPS):
            inverse = np.linalg.pinv(best.information, hermitian=True)
            if not 0 < least * inverse[0, 0] < 1:
                break
            step = inverse @ (best.scores @ weights) if step is None else step / 2
            if np.all(np.abs(step) <= 1e-7 * (1 + np.abs(parameters))):
                return Figure(float(parameters[0] + step[0]), inverse[0] @ best.scores)
            tried = fit(parameters + step)
            if tried.likelihood >= best.likelihood - 1e-12 * abs(best.likelihood):
                best, parameters, step = tried, parameters + step, None
    return unknown(weights)
