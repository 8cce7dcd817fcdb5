"""The reference's smooth member: ridge logistic regression on a few shapes of each column."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.special import gammaincc

from ...table.binning import Binned
from .folds import Folds

_RIDGES = (100, 30, 10, 3, 1, 0.3, 0.1, 0.03)
#: A category counts 1. A numeric column's line has this deviation, and its ramps this height.
_SCALE = 0.6
_RAMPS = 4
#: The intercept is a constant so large that the ridge hardly holds it.
_CONSTANT = 10.0
#: Only scales the solver's steps.
_TYPICAL_CURVATURE = 0.15
_DRAWS = 100


class Design:
    """The member's features: shapes of the columns, a constant, and `rules`, a number per row.

    It is rows × bins times bins × shapes, so that it costs one entry a cell.
    """

    def __init__(self, binned: Binned, rules: Sequence[np.ndarray] = ()) -> None:
        codes, offsets, self.check = binned.codes, binned.grid.offsets, binned.check
        cells = (codes + offsets[:-1, None]).T.ravel()
        starts = np.arange(0, len(cells) + 1, len(codes))
        shape = binned.n_rows, offsets[-1]
        self._in_bin = sp.csr_matrix((np.ones(len(cells)), cells, starts), shape)
        self._shapes = sp.block_diag(
            [sp.csr_matrix(_shapes(binned, j)) for j in range(len(codes))], format="csr"
        )
        self._by_bin, self._by_shape = self._in_bin.T, self._shapes.T
        self._others = np.array([np.full(binned.n_rows, _CONSTANT), *(r - r.mean() for r in rules)])
        squares = self._by_shape.power(2) @ (self._by_bin @ binned.weights)
        #: Per feature, its weighted sum of squares.
        self.squares = np.append(squares, (self._others**2 * binned.weights).sum(axis=1))

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """Models × rows, from features × models."""
        of_shapes, of_others = np.split(coefficients, [self._shapes.shape[1]])
        scores = (self._in_bin @ (self._shapes @ of_shapes)).T
        return scores + np.einsum("fm,fr->mr", of_others, self._others)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Features × models: each feature's product with `values`, which are models × rows."""
        of_shapes = self._by_shape @ (self._by_bin @ values.T)
        return np.vstack([of_shapes, np.einsum("fr,mr->fm", self._others, values)])


def additive_scores(design: Design, folds: Folds) -> np.ndarray:
    """Each fold's scores, at the best ridge."""
    return folds.best_along(_ridge_path(design, folds), patience=1)


def joint_chance(design: Design, y: np.ndarray, binned: Binned) -> float:
    """How often random classes go with all the features, taken together, as well as `y` does.

    This is the score test of the ridge (Goeman's global test). It finds weak effects that add up.
    """
    units, rng = binned.units, np.random.default_rng(0)
    rows, n_classes = units.sample(int(units.observations.sum()), 0), y.max() + 1
    weights = (binned.weights / units.observations)[rows]

    def statistic(labels: np.ndarray) -> float:
        design.check()
        hits = np.bincount(labels * len(y) + rows, weights, n_classes * len(y))
        hits = hits.reshape(n_classes, -1)
        residuals = hits - hits.sum(axis=1, keepdims=True) * (binned.weights / weights.sum())
        return float(np.sum(design.sums(residuals) ** 2))

    null = [statistic(units.shuffled(y[rows], rows, rng)) for _ in range(_DRAWS)]
    observed = statistic(y[rows])
    # A gamma law of the same mean and variance reaches further out than the draws do.
    scale = np.var(null, ddof=1) / (np.mean(null) + 1e-300)
    return float(gammaincc(np.mean(null) / scale, observed / scale)) if scale > 1e-9 else 1.0


def _ridge_path(design: Design, folds: Folds) -> Iterator[np.ndarray]:
    shape = folds.zeros().shape
    coefficients = np.zeros((len(design.squares), shape[0] * shape[1]))

    def objective(point: np.ndarray, ridge: float, unit: np.ndarray) -> tuple[float, np.ndarray]:
        design.check()
        coefficients = point.reshape(len(unit), -1) * unit
        scores = design.scores(coefficients).reshape(shape)
        loss, slopes = folds.loss(scores, folds.y, folds.training)
        gradient = design.sums(slopes.reshape(-1, shape[2])) + ridge * coefficients
        return loss + ridge * np.sum(coefficients**2) / 2, (gradient * unit).ravel()

    for ridge in _RIDGES:
        unit = 1 / np.sqrt(_TYPICAL_CURVATURE * design.squares[:, None] + ridge)
        start, options = (coefficients / unit).ravel(), {"maxiter": 40, "ftol": 1e-4}
        found = minimize(objective, start, (ridge, unit), "L-BFGS-B", jac=True, options=options)
        coefficients = found.x.reshape(coefficients.shape) * unit
        yield design.scores(coefficients).reshape(shape)


def _shapes(binned: Binned, column: int) -> np.ndarray | sp.spmatrix:
    """Bins × shapes: a flag for each category, or a line and ramps; and a flag for unknown."""
    binned.check()
    n_bins, codes = binned.n_bins[column], binned.codes[column]
    if binned.categorical[column]:
        return sp.identity(n_bins + 1)
    mass = np.bincount(codes, binned.weights, n_bins + 1)[:-1]
    shares = mass / (mass.sum() or 1)
    # The line goes through the bins' means, which tames an outlier.
    values = binned.values(column)
    finite = values[np.isfinite(values)]
    values = values.clip(finite.min(), finite.max()) if len(finite) else np.zeros(len(values))
    values = values / (np.abs(finite).max(initial=0) or 1)
    line = np.bincount(codes, binned.weights * values, n_bins + 1)[:-1] / mass.clip(min=1e-300)
    line -= shares @ line
    line /= np.sqrt(shares @ line**2) or 1
    rank = shares.cumsum() - shares / 2
    rank = (rank - rank[0]) / ((rank[-1] - rank[0]) or 1)
    ramps = (_RAMPS * rank[:, None] - np.arange(_RAMPS if n_bins > 2 else 0)).clip(0, 1)
    shapes = np.zeros((n_bins + 1, ramps.shape[1] + 2))
    shapes[:-1, :-1] = _SCALE * np.column_stack([line, ramps - shares @ ramps])
    shapes[-1, -1] = 1
    return shapes
