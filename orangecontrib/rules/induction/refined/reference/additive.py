"""The reference's smooth member: ridge regression that learns which columns matter.

One ridge over all columns would leave some of each noise column in the reference, and the rules
would copy it. So a column's ridge is divided by its relevance, which a former fit has shown. This
is automatic relevance determination.
"""

import numpy as np
from scipy.special import gammaincc

from ...losses.loss import Loss
from ...table.binning import Binned
from .design import Design
from .folds import Fit, Folds

#: The first ridge tried, the factor between two, and how many steps it may take from the first.
_RIDGE, _RIDGE_STEP, _MOST_RIDGE_STEPS = 10.0, 3.0, 6
#: A column keeps this much of the mean relevance, so that it can come back.
_LEAST_RELEVANCE = 0.01
_MOST_PASSES = 6
#: Only scales the solver's steps.
_TYPICAL_CURVATURE = 0.15
#: The solver stops after so many steps, or when one gains less than so many nats per row.
_MOST_STEPS, _LEAST_GAIN = 40, 1e-4
_LONGEST_STEP = 4.0
_DRAWS = 100


def additive_fit(
    design: Design, folds: Folds, passes: int = _MOST_PASSES
) -> tuple[Fit, np.ndarray]:
    """The fit, and folds × columns of relevance, whose mean is about 1.

    Relevance is learned anew for as long as the loss out of fold falls. Each fold has only its own,
    so that loss stays honest.
    """
    solver, n_outputs = _Solver(design, folds), len(folds.prior)
    best = solver.at_best_ridge()
    relevance = np.ones((design.columns[-1] + 1, len(folds.training)))
    for _ in range(min(passes, _MOST_PASSES)):
        variances = design.variances(solver.coefficients).reshape(*relevance.shape, -1).sum(axis=2)
        tried = variances / (variances.mean(axis=0) + 1e-30) + _LEAST_RELEVANCE
        solver.relevance[: len(design.columns)] = tried[design.columns].repeat(n_outputs, axis=1)
        fit = solver.at_best_ridge()
        if fit.loss >= best.loss:
            break
        best, relevance, former = fit, tried, best
        if not folds.gains(best.loss, former.loss):
            break
    return best, relevance.T


def joint_chance(design: Design, loss: Loss, binned: Binned) -> float:
    """How often shuffled labels go with all the features, taken together, as well as these do.

    This is the score test of the ridge (Goeman's global test). It finds weak effects that add up.
    """
    units, rng = binned.units, np.random.default_rng(0)
    rows = units.sample(int(units.observations.sum()), 0)
    weights = (binned.weights / units.observations)[rows]
    means = loss.means(loss.prior[:, None])[:, 0]
    surprises = [
        (loss.hits(k) - loss.weights * mean) / binned.weights for k, mean in enumerate(means)
    ]

    def statistic(sources: np.ndarray) -> float:
        hits = np.array([np.bincount(rows, weights * own[sources], len(own)) for own in surprises])
        residuals = hits - hits.sum(axis=1, keepdims=True) * (binned.weights / weights.sum())
        return float(np.sum(design.sums(residuals.astype(np.float32)) ** 2))

    null = [statistic(units.shuffled(rows, rows, rng)) for _ in range(_DRAWS)]
    observed = statistic(rows)
    # A gamma law of the same mean and variance reaches further out than the draws do.
    scale = np.var(null, ddof=1) / (np.mean(null) + 1e-300)
    return float(gammaincc(np.mean(null) / scale, observed / scale)) if scale > 1e-9 else 1.0


class _Solver:
    """All folds at once. Each fit starts from the last. A model is one output of one fold."""

    def __init__(self, design: Design, folds: Folds) -> None:
        self._design, self._folds, self._scores = design, folds, folds.zeros()
        shape = len(design.squares), len(folds.training) * len(folds.prior)
        self.coefficients, self.relevance = np.zeros(shape, np.float32), np.ones(shape, np.float32)
        self._power = 0

    def at_best_ridge(self) -> Fit:
        """Goes from the last ridge to its neighbours for as long as that gains out of fold."""
        best = self._fit()
        for direction in -1, 1:
            start = self._power
            while abs(self._power + direction) <= _MOST_RIDGE_STEPS:
                state = self._power, self.coefficients, self._scores
                self._power += direction
                if not self._folds.gains((fit := self._fit()).loss, best.loss):
                    self._power, self.coefficients, self._scores = state
                    break
                best = fit
            if self._power != start:
                break
        return best

    def _fit(self) -> Fit:
        """By conjugate gradients, with a Newton step along each direction."""
        design, folds, scores = self._design, self._folds, self._scores
        n_folds, n_outputs, n_rows = scores.shape
        ridge = np.float32(_RIDGE * _RIDGE_STEP**self._power) / self.relevance
        scale = 1 / (np.float32(_TYPICAL_CURVATURE) * design.squares[:, None].astype("f") + ridge)
        least = _LEAST_GAIN * folds.training.sum()

        def by_fold(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return np.einsum("fm,fm->m", first, second).reshape(n_folds, -1).sum(axis=1)

        direction = former = np.zeros_like(ridge)
        former_norm = np.ones(n_folds, np.float32)
        for _ in range(_MOST_STEPS):
            means = folds.means(scores)
            residuals = (folds.labels - means) * folds.training[:, None]
            descent = design.sums(residuals.reshape(-1, n_rows)) - ridge * self.coefficients
            scaled = scale * descent
            momentum = (by_fold(scaled, descent - former) / former_norm).clip(min=0)
            direction = scaled + momentum.repeat(n_outputs) * direction
            former, former_norm = descent, by_fold(scaled, descent) + np.float32(1e-20)

            change = design.scores(direction).reshape(scores.shape)
            spread = folds.loss.variance.along(means, change)
            curvature = np.einsum("fr,fr->f", spread, folds.training)
            slope = by_fold(descent, direction)
            step = slope / (curvature + by_fold(ridge * direction, direction) + np.float32(1e-20))
            step /= np.maximum(np.abs(step) * np.abs(change).max(axis=(1, 2)) / _LONGEST_STEP, 1)
            self.coefficients = self.coefficients + step.repeat(n_outputs) * direction
            self._scores = scores = scores + step[:, None, None] * change
            if step @ slope / 2 < least:
                break
        return folds.tested(scores)
