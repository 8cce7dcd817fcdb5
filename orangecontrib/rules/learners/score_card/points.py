"""The best whole points for given rules. The log odds are `intercept + unit × total`."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...induction.losses.cross_entropy import two_class_losses
from ...model.links import LOG_ODDS

#: Keeps the weight of a pure rule finite.
RIDGE = 0.01
_SHORTLIST = 8


class Rows(NamedTuple):
    """`values` is rows × columns. Of each row's `weights`, `hits` is the part in the class."""

    values: np.ndarray
    weights: np.ndarray
    hits: np.ndarray

    def grouped(self, columns: list[int] | slice = slice(None)) -> "Rows":
        """These columns, with the rows that agree in them as one."""
        values = self.values[:, columns]
        # Sorting one number per row is many times faster than sorting the rows.
        keys = (values * _irrationals(values.shape[1])).sum(axis=1)
        _, first, group = np.unique(keys, return_index=True, return_inverse=True)
        return Rows(values[first], np.bincount(group, self.weights), np.bincount(group, self.hits))

    def loss(self, log_odds: np.ndarray) -> np.ndarray:
        """The negative log likelihood; the last axis of `log_odds` is the rows."""
        return two_class_losses(log_odds, self.hits, self.weights)


class Fit(NamedTuple):
    """Whole `points`, one for each rule, with the line that suits their totals best."""

    points: np.ndarray
    intercept: float
    unit: float
    loss: float


def whole_points(rows: Rows, max_points: int) -> Fit:
    """From 0 to `max_points` for each column of `rows`, with no common factor.

    Near the best free weights the loss is a quadratic form, which ranks many vectors at once.
    The search starts from every scale of those weights, and moves one or two points at a time.
    """
    n_rules = rows.values.shape[1]
    weights, curvature = _free_weights(rows)
    if not weights.any():
        return best_of(rows, np.zeros((1, n_rules), dtype=int))
    scales = np.arange(1, max_points + 0.5, 0.25)
    best = np.rint(np.outer(scales, weights / weights.max())).astype(int)
    while True:
        near = (best[:, None] + _steps(n_rules)).reshape(-1, n_rules)
        near = near[(near.min(axis=1) >= 0) & (near.max(axis=1) <= max_points) & near.any(axis=1)]
        pulled = near @ curvature
        likeness = pulled @ weights / np.sqrt((pulled * near).sum(axis=1))
        # Multiples of a vector are equally alike, and so count once.
        _, distinct = np.unique(-(likeness / likeness.max()).round(12), return_index=True)
        before, best = best, near[distinct[:_SHORTLIST]]
        best //= np.gcd.reduce(best, axis=1, keepdims=True)
        if np.array_equal(before[0], best[0]) and len(before) == len(best):
            return best_of(rows, best)


def best_of(rows: Rows, points: np.ndarray) -> Fit:
    """Of these vectors of points, vectors × rules, the one with the least loss."""
    totals = points @ rows.values.T
    ridge = RIDGE * np.maximum((points**2).sum(axis=1, keepdims=True), 1)
    lines, losses = _logistic(rows, totals[:, :, None], ridge)
    best = int(np.argmin(np.where(lines[:, 1] >= 0, losses, np.inf)))
    intercept, unit = lines[best].tolist()
    return Fit(points[best], intercept, unit, float(losses[best]))


def _free_weights(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Weights with none negative, and the loss's curvature in them once the intercept adapts."""
    active = np.ones(rows.values.shape[1])
    while True:
        [line], _ = _logistic(rows, (rows.values * active)[None], np.array([[RIDGE]]))
        if line[1:].min(initial=0) >= 0:
            break
        active[line[1:].argmin()] = 0
    p = LOG_ODDS.value(line[0] + rows.values @ line[1:])
    spread = rows.weights * p * (1 - p)
    centred = rows.values - spread @ rows.values / spread.sum()
    return line[1:], (centred.T * spread) @ centred + RIDGE * np.eye(len(active))


def _logistic(rows: Rows, X: np.ndarray, ridge: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Many regressions by Newton's method. `X` is fits × rows × terms, and `ridge` fits × 1.

    Returns the coefficients, fits × (1 + terms) with the intercept first, and the losses.
    """
    X = np.concatenate([np.ones((*X.shape[:2], 1)), X], axis=2)
    ridge = ridge * (np.arange(X.shape[2]) > 0) + 1e-12

    def objective(lines: np.ndarray) -> np.ndarray:
        return rows.loss((X @ lines[:, :, None])[:, :, 0]) + (ridge * lines**2).sum(axis=1) / 2

    lines = np.zeros_like(ridge)
    lines[:, 0] = LOG_ODDS.total(rows.hits.sum() / rows.weights.sum())
    losses = objective(lines)
    for _ in range(100):
        p = LOG_ODDS.value(X @ lines[:, :, None])[:, :, 0]
        gradient = ((rows.weights * p - rows.hits)[:, None] @ X)[:, 0] + ridge * lines
        hessian = X.transpose(0, 2, 1) @ (X * (rows.weights * p * (1 - p))[:, :, None])
        hessian += ridge[:, :, None] * np.eye(X.shape[2])
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        if (step * gradient).sum(axis=1).max() < 1e-10 * (1 + losses.max()):
            break
        while (worse := (tried := objective(lines - step)) > losses * (1 + 1e-12) + 1e-12).any():
            step[worse] /= 2
        lines, losses = lines - step, tried
    return lines, losses


@cache
def _steps(n_rules: int) -> np.ndarray:
    """Every way to move at most two rules by a point each."""
    one = np.vstack([np.zeros(n_rules), np.eye(n_rules), -np.eye(n_rules)]).astype(int)
    return np.unique((one[:, None] + one).reshape(-1, n_rules), axis=0)


@cache
def _irrationals(count: int) -> np.ndarray:
    return np.random.default_rng(0).random(count)
