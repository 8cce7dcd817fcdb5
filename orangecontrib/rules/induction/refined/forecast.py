"""What a move would take off the loss, to second order, with all other weights free to adapt."""

from typing import NamedTuple

import numpy as np

from ..fit.pool import Slopes
from ..fit.solver import LinearFit


class Forecast(NamedTuple):
    """Gains in nats, and −inf where the candidate's weight would be negative."""

    #: Per candidate, if it is added.
    adding: np.ndarray
    #: Candidates × rules, if it takes the rule's place.
    swapping: np.ndarray
    #: Per candidate, if it takes the place of the two rules that it is most like, and those.
    merging: np.ndarray
    pairs: np.ndarray


def forecast(fit: LinearFit, slopes: Slopes) -> Forecast:
    inverse = fit.covariance
    # `spans` says how the model's own weights could stand in for each candidate.
    spans = slopes.mixed @ inverse
    rest = (slopes.curvature - (spans * slopes.mixed).sum(axis=1)).clip(min=0) + fit.ridge
    # A few surprising rows of an unlikely class gain less than a parabola says; see `residual_chi`.
    skewness = slopes.skew / (slopes.curvature + fit.ridge) * (1 - 2 * slopes.part)
    u = (skewness * slopes.descent / rest).clip(min=1e-4)
    rest *= u * u / (2 * ((1 + u) * np.log1p(u) - u))
    first, weights, variances = len(fit.intercepts), fit.weights, fit.variances
    spans, descent = spans[:, first:], slopes.descent

    # A rule that leaves hands its part of the span back to the candidate.
    handed, freed = spans * weights / variances, spans**2 / variances
    swapping = _gain(descent[:, None] + handed, rest[:, None] + freed) - fit.worths
    adding, steepness = _gain(descent, rest), _steepness(fit)
    swapping = _cautious(adding[:, None], swapping, fit.worths, steepness)
    if len(weights) < 2:
        nothing = np.full(len(rest), -np.inf), np.zeros((len(rest), 2), dtype=int)
        return Forecast(adding, swapping, *nothing)
    pairs = np.argsort(-freed, axis=1, kind="stable")[:, :2]
    (i, j), own = pairs.T, np.take_along_axis(spans, pairs, axis=1).T
    shared = inverse[first + i, first + j]
    determinant = (variances[i] * variances[j] - shared**2).clip(min=1e-300)

    def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        crossed = shared * (a[0] * b[1] + a[1] * b[0])
        return (variances[j] * a[0] * b[0] + variances[i] * a[1] * b[1] - crossed) / determinant

    both = weights[pairs].T
    merging = _gain(descent + product(own, both), rest + product(own, own))
    lost = product(both, both) / 2
    merging = _cautious(adding, merging - lost, lost, steepness[pairs].max(axis=1))
    return Forecast(adding, swapping, merging, pairs)


def _steepness(fit: LinearFit) -> np.ndarray:
    """Per rule, the log of how much the loss's curvature grows as its weight goes to 0."""
    outputs, signs = fit.loss.aim(fit.targets)
    means = fit.means if fit.loss.is_signed else fit.means[:, outputs]
    curvatures = fit.loss.variance.at(means) * fit.sizes[:, None]
    skews, totals = (
        np.einsum("gr,gr->r", fit.firing, own)
        for own in (curvatures * fit.loss.variance.skewness(means), curvatures)
    )
    falling = -signs * skews / (totals + fit.ridge)
    return falling.clip(min=0) * fit.weights


def _cautious(
    adding: np.ndarray, replacing: np.ndarray, lost: np.ndarray, steepness: np.ndarray
) -> np.ndarray:
    """A parabola understates what a nearly pure rule is worth, by a factor that grows with it.

    So the part of the `lost` that the candidate does not make up for is raised by that factor.
    """
    left = (adding.clip(min=0) - replacing).clip(0, lost + 1e-300)
    u = (steepness * np.sqrt(left / (lost + 1e-300))).clip(1e-4, 5)
    return replacing - left * (2 * (np.expm1(u) - u) / (u * u) - 1)


def _gain(descent: np.ndarray, curvature: np.ndarray) -> np.ndarray:
    return np.where(descent > 0, descent**2 / curvature / 2, -np.inf)
