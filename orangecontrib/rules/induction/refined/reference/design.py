"""The features of the reference's additive member: a few shapes of each column."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from ...table.binning import Binned

#: A category counts 1. A numeric column's line has this deviation, and its ramps this height.
_SCALE = 0.6
_RAMPS = 4
#: An inner bin with so many times its share of the rows holds a special value, and gets a flag.
_COMMON = 2.5
#: The intercept is a constant so large that the ridge hardly holds it.
_CONSTANT = 10.0


class Design:
    """Shapes of the columns, then a constant, then `rules`, each a number per row.

    It is rows × bins times bins × shapes, so that it costs one entry a cell.

    Attributes
    ----------
    columns
        The column of each shape.
    squares
        Per feature, its weighted sum of squares.
    """

    def __init__(self, binned: Binned, rules: Sequence[np.ndarray] = ()) -> None:
        codes, offsets, self.check = binned.codes, binned.grid.offsets, binned.check
        cells = (codes + offsets[:-1, None].astype(np.int32)).T.ravel()
        starts, ones = np.arange(0, len(cells) + 1, len(codes)), np.ones(len(cells), np.float32)
        self._in_bin = sp.csr_matrix((ones, cells, starts), (binned.n_rows, offsets[-1]))
        self._by_bin, self._offsets = self._in_bin.T, offsets[:-1]
        masses = self._by_bin @ binned.weights
        self._shares = (masses / binned.weights.sum())[:, None]

        blocks = [
            _shapes(binned, j, masses[offsets[j] : offsets[j + 1]]) for j in range(len(codes))
        ]
        widths = [shapes[-1] + 1 for _, shapes, _ in blocks]
        firsts, sizes = np.cumsum([0, *widths]), [len(bins) for bins, _, _ in blocks]
        bins, shapes, values = map(np.concatenate, zip(*blocks))
        places = bins + offsets[:-1].repeat(sizes), shapes + firsts[:-1].repeat(sizes)
        self._shapes = sp.csr_matrix((values.astype(np.float32), places))
        self._by_shape = self._shapes.T
        self.columns = np.arange(len(codes)).repeat(widths)

        others = [np.full(binned.n_rows, _CONSTANT), *(fires - fires.mean() for fires in rules)]
        self._others = np.array(others, dtype=np.float32)
        squares = np.bincount(places[1], values**2 * masses[places[0]])
        self.squares = np.append(squares, (self._others**2 * binned.weights).sum(axis=1))

    def scores(self, coefficients: np.ndarray) -> np.ndarray:
        """Models × rows, from features × models."""
        self.check()
        n_shapes = len(self.columns)
        scores = np.einsum("fm,fr->mr", coefficients[n_shapes:], self._others)
        scores += (self._in_bin @ (self._shapes @ coefficients[:n_shapes])).T
        return scores

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Features × models: each feature's product with `values`, which are models × rows."""
        self.check()
        of_shapes = self._by_shape @ (self._by_bin @ values.T)
        return np.concatenate([of_shapes, np.einsum("fr,mr->fm", self._others, values)])

    def variances(self, coefficients: np.ndarray) -> np.ndarray:
        """Columns × models: the variance of what each column adds to the score."""
        effects = self._shapes @ coefficients[: len(self.columns)]
        means, squares = (np.add.reduceat(self._shares * effects**n, self._offsets) for n in (1, 2))
        return (squares - means**2).clip(min=0)


def _shapes(binned: Binned, column: int, masses: np.ndarray) -> tuple[np.ndarray, ...]:
    """A flag for each category, or a line and ramps; and last a flag for unknown.

    They come as the entries of bins × shapes: their bins, shapes and values.
    """
    binned.check()
    n_bins, codes = binned.n_bins[column], binned.codes[column]
    if binned.categorical[column]:
        return np.arange(n_bins + 1), np.arange(n_bins + 1), np.ones(n_bins + 1)
    mass = masses[:-1]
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
    special = 1 + np.flatnonzero(shares[1:-1] > _COMMON / n_bins)
    flags = np.arange(n_bins)[:, None] == special
    shapes = np.zeros((n_bins + 1, ramps.shape[1] + flags.shape[1] + 2))
    shapes[:-1, :-1] = np.column_stack([_SCALE * line, _SCALE * (ramps - shares @ ramps), flags])
    shapes[-1, -1] = 1
    entries = shapes.nonzero()
    return *entries, shapes[entries]
