"""The reference's smooth member: ridge logistic regression on a few shapes of each column."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize

from ..table.binning import Binned
from .folds import Folds

_RIDGES = (100, 30, 10, 3, 1, 0.3, 0.1, 0.03)
#: A category counts 1. A numeric column's line has this deviation, and its ramps this height.
_SCALE = 0.6
_RAMPS = 4
#: The intercept is a constant so large that the ridge hardly holds it.
_CONSTANT = 10.0


def additive_scores(binned: Binned, folds: Folds, rules: Sequence[np.ndarray]) -> np.ndarray:
    """Each fold's scores, at the best ridge. `rules` are further features, a number per row."""
    return folds.best_along(_ridge_path(binned, folds, rules), patience=1)


def _ridge_path(binned: Binned, folds: Folds, rules: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
    # The design is rows × bins times bins × shapes, so that it costs one entry a cell.
    codes, offsets = binned.codes, binned.grid.offsets
    cells = (codes + offsets[:-1, None]).T.ravel()
    starts = np.arange(0, len(cells) + 1, len(codes))
    in_bin = sp.csr_matrix((np.ones(len(cells)), cells, starts), (binned.n_rows, offsets[-1]))
    shapes = sp.block_diag([_shapes(binned, j) for j in range(len(codes))], format="csr")
    others = np.array([np.full(binned.n_rows, _CONSTANT), *(r - r.mean() for r in rules)])
    by_bin, by_shape, n_shapes = in_bin.T, shapes.T, shapes.shape[1]
    squares = by_shape.power(2) @ (by_bin @ binned.weights)
    curvatures = 0.15 * np.append(squares, others**2 @ binned.weights)[:, None]
    shape = folds.zeros().shape
    coefficients = np.zeros((len(curvatures), shape[0] * shape[1]))

    def scores_of(coefficients: np.ndarray) -> np.ndarray:
        scores = (in_bin @ (shapes @ coefficients[:n_shapes])).T
        return (scores + np.einsum("fl,fr->lr", coefficients[n_shapes:], others)).reshape(shape)

    def objective(point: np.ndarray, ridge: float, unit: np.ndarray) -> tuple[float, np.ndarray]:
        binned.check()
        coefficients = point.reshape(len(unit), -1) * unit
        loss, slopes = folds.loss(scores_of(coefficients), folds.y, folds.training)
        slopes = slopes.reshape(-1, binned.n_rows)
        gradient = np.vstack(
            [by_shape @ (by_bin @ slopes.T), np.einsum("fr,lr->fl", others, slopes)]
        )
        loss += ridge * np.sum(coefficients**2) / 2
        return loss, ((gradient + ridge * coefficients) * unit).ravel()

    for ridge in _RIDGES:
        unit = 1 / np.sqrt(curvatures + ridge)
        start, options = (coefficients / unit).ravel(), {"maxiter": 40, "ftol": 1e-4}
        found = minimize(objective, start, (ridge, unit), "L-BFGS-B", jac=True, options=options)
        coefficients = found.x.reshape(coefficients.shape) * unit
        yield scores_of(coefficients)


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
