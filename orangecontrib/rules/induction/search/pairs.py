"""Pairs of columns that tell nothing apart but much together, as in an exclusive or.

A beam never takes the first step of such a rule, since that step alone gains nothing.
"""

import numpy as np
from scipy.special import chdtri

from ..table.binning import Binned
from ..table.terms import Term

#: All pairs of the probes are tested, so these bound the work.
MOST_PROBES = 2_000
_MOST_PRODUCTS = 2_000_000_000
_MOST_ROWS = 10_000
_PROBES_PER_COLUMN = 8


def hidden_start(binned: Binned, derivatives: np.ndarray, level: float) -> Term | None:
    """One step of the pair that interacts most, if that is significant among all pairs.

    `derivatives` is rows × 4, from the loss.
    """
    probes = [
        probe
        for column in range(min(binned.n_columns, MOST_PROBES))
        for probe in _probes(binned, column)
    ][:MOST_PROBES]
    if len(probes) < 2:
        return None
    size = min(binned.n_rows, _MOST_ROWS, _MOST_PRODUCTS // len(probes) ** 2)
    rows = slice(size)  # their order is random
    variances, residuals = derivatives[rows, :2].T.astype(np.float32, order="C")
    weights = binned.weights[rows].astype(np.float32)
    marks = [member.take(binned.codes[column, rows]) for column, member in probes]
    centred = np.array(marks, dtype=np.float32)
    centred -= (np.einsum("pr,r->p", centred, weights) / weights.sum())[:, None].astype(np.float32)
    # BLAS is for large products only: its threads go on spinning, and take the search's cores.
    by_blas = len(probes) * centred.size > 10_000_000
    squares = centred**2
    sums = np.einsum("ir,jr->ij", centred * residuals, centred, optimize=by_blas)
    # The floor of 1 keeps a handful of rows from looking significant.
    z2 = sums**2 / (np.einsum("ir,jr->ij", squares * variances, squares, optimize=by_blas) + 1)
    columns = np.array([column for column, _ in probes])
    z2[columns[:, None] >= columns] = 0
    best = int(z2.argmax())
    if z2.flat[best] < chdtri(1, level / (len(probes) * (len(probes) - 1) / 2)):
        return None
    return binned.term(*probes[best // len(probes)])


def _probes(binned: Binned, column: int) -> list[tuple[int, np.ndarray]]:
    """Marks on a column's bins: its lower half, or each of its commonest categories."""
    n_bins = binned.n_bins[column]
    if n_bins < 2:
        return []
    stride = max(1, binned.n_rows // _MOST_ROWS)
    sampled = binned.codes[column, ::stride], binned.weights[::stride]
    counts, bins = np.bincount(*sampled, n_bins + 1)[:n_bins], np.arange(n_bins + 1)
    if binned.categorical[column]:
        commonest = np.argsort(-counts, kind="stable")[: min(n_bins - 1, _PROBES_PER_COLUMN)]
        return [(column, bins == category) for category in commonest]
    return [(column, bins <= np.abs(counts.cumsum()[:-1] - counts.sum() / 2).argmin())]
