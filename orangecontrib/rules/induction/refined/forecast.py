"""What a move would take off the loss, to second order, with all other weights free to adapt."""

from typing import NamedTuple

import numpy as np

from ..fit.pool import Slopes
from ..fit.solver import LogLinearFit


class Forecast(NamedTuple):
    """Gains in nats, and −inf where the candidate's weight would be negative."""

    #: Per candidate, if it is added.
    adding: np.ndarray
    #: Candidates × rules, if it takes the rule's place.
    swapping: np.ndarray
    #: Per candidate, if it takes the place of the two rules that it is most like, and those.
    merging: np.ndarray
    pairs: np.ndarray


def covariance(fit: LogLinearFit) -> np.ndarray:
    """The inverse Hessian. The first intercept and the weights at 0 stand still, and have zeros."""
    free = np.flatnonzero(np.append(np.arange(len(fit.intercepts)), fit.weights))
    inverse = np.zeros_like(fit.hessian)
    inverse[np.ix_(free, free)] = np.linalg.inv(fit.hessian[np.ix_(free, free)])
    return inverse


def dropping(fit: LogLinearFit, inverse: np.ndarray) -> np.ndarray:
    """Per rule, what leaving it out would add to the loss."""
    return fit.weights**2 / _variances(fit, inverse) / 2


def forecast(fit: LogLinearFit, inverse: np.ndarray, slopes: Slopes) -> Forecast:
    # `spans` says how the model's own weights could stand in for each candidate.
    spans = slopes.mixed @ inverse
    rest = (slopes.curvature - (spans * slopes.mixed).sum(axis=1)).clip(min=0) + fit.ridge
    # A few surprising rows of an unlikely class gain less than a parabola says; see `residual_chi`.
    u = (slopes.skew / (slopes.curvature + fit.ridge) * slopes.descent / rest).clip(min=1e-4)
    rest *= u * u / (2 * ((1 + u) * np.log1p(u) - u))
    first, weights, variances = len(fit.intercepts), fit.weights, _variances(fit, inverse)
    spans, descent = spans[:, first:], slopes.descent

    # A rule that leaves hands its part of the span back to the candidate.
    handed, freed = spans * weights / variances, spans**2 / variances
    swapping = _gain(descent[:, None] + handed, rest[:, None] + freed) - dropping(fit, inverse)
    if len(weights) < 2:
        nothing = np.full(len(rest), -np.inf), np.zeros((len(rest), 2), dtype=int)
        return Forecast(_gain(descent, rest), swapping, *nothing)
    pairs = np.argsort(-freed, axis=1, kind="stable")[:, :2]
    (i, j), own = pairs.T, np.take_along_axis(spans, pairs, axis=1).T
    shared = inverse[first + i, first + j]
    determinant = (variances[i] * variances[j] - shared**2).clip(min=1e-300)

    def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        crossed = shared * (a[0] * b[1] + a[1] * b[0])
        return (variances[j] * a[0] * b[0] + variances[i] * a[1] * b[1] - crossed) / determinant

    both = weights[pairs].T
    merging = _gain(descent + product(own, both), rest + product(own, own))
    return Forecast(_gain(descent, rest), swapping, merging - product(both, both) / 2, pairs)


def _variances(fit: LogLinearFit, inverse: np.ndarray) -> np.ndarray:
    return np.where(fit.weights > 0, inverse.diagonal()[len(fit.intercepts) :], 1.0)


def _gain(descent: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    return np.where(descent > 0, descent**2 / curvature / 2, -np.inf)
