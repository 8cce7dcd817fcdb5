"""How far a condition should count when its value is unknown.

While the weights are fitted, it counts as the share of the rows that meet it. That averages log
odds, where probabilities should be averaged. So the shares are fitted last: on rows with some
cells blanked, the model should come as near as it can to what it says of the whole rows.
Cells are often empty for a reason, so the labels of rows with real unknowns count too.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.optimize import minimize
from scipy.special import expit, logit

from ..losses.loss import Loss

#: Rows with one column blanked: so many for each column, but no more than so many in all.
_ROWS_PER_COLUMN, SAMPLE_ROWS = 1000, 3000
#: As many rows as one column gets have each of these shares of their cells blanked.
_BLANKED = (0.3, 0.6, 1.0)
#: A column's blanked rows are worth so many with a real unknown value.
_BLANKED_WORTH = 5
#: Keeps a share that hardly matters near the one that it had.
_PULL = 0.5
_LEAST_SHARE = 1e-4


class Sum(NamedTuple):
    """A sum of rules. Conditions are numbered across its rules, rule by rule."""

    intercepts: np.ndarray
    #: Per rule.
    targets: np.ndarray
    weights: np.ndarray
    #: Per condition: its rule, its column, and its share so far.
    rules: np.ndarray
    columns: np.ndarray
    shares: np.ndarray


class Sample(NamedTuple):
    """Random training rows."""

    #: Conditions × rows: how far the row meets it, and whether it is undecided.
    met: np.ndarray
    undecided: np.ndarray
    #: With their labels.
    loss: Loss
    #: How much of the table's evidence each stands for.
    evidence: float


def fitted_shares(model: Sum, sample: Sample, blankable: np.ndarray, check: Callable) -> np.ndarray:
    """A share per condition.

    `blankable` has a boolean per column. It is false where rules say what an empty cell means.
    """
    met, undecided, loss = sample.met, sample.undecided, sample.loss
    rows, blank, each = _blanked(met.shape[1], blankable)
    whole = _Scores(model, met, undecided)(model.shares)[0]
    loss.value(whole, np.zeros_like(whole), loss.weights)  # leaves the means
    real = np.flatnonzero(undecided.any(axis=0))
    weights = np.repeat([1, sample.evidence * each / _BLANKED_WORTH], [len(rows), len(real)])
    rows, blank = np.append(rows, real), np.hstack([blank, np.zeros((len(blank), len(real)), bool)])
    weights = weights * loss.weights[rows]
    labels = np.column_stack([loss.labels(output)[real] for output in range(loss.n_outputs)])
    wanted = np.vstack([whole[rows[: len(rows) - len(real)]], labels]) * weights[:, None]
    scores = _Scores(model, met.take(rows, 1), undecided.take(rows, 1) | blank[model.columns])
    start = model.shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        check()
        shares = expit(point)
        means, amounts = scores(shares)
        value = loss.value(means, wanted, weights)
        slopes = (means * weights[:, None] - wanted).take(scores.cells) * amounts
        pull = _PULL * (shares - start)
        gradient = (scores.by_condition @ slopes + pull * shares) * (1 - shares)
        return value + float(pull @ (shares - start)) / 2, gradient

    # A start near 0 or 1 would be on the flat of the logistic curve.
    point, bounds = logit(start.clip(0.05, 0.95)), [(-12, 12)] * len(start)
    options = {"maxiter": 30, "ftol": 1e-5}
    return expit(minimize(objective, point, jac=True, bounds=bounds, options=options).x)


def _blanked(n_rows: int, blankable: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Rows of the sample, columns × those rows of the cells to blank, and the rows per column."""
    columns, rng = np.flatnonzero(blankable), np.random.default_rng(0)
    each = max(min(_ROWS_PER_COLUMN, SAMPLE_ROWS // (len(columns) + len(_BLANKED))), 1)
    chances = np.repeat(_BLANKED, each)
    alone = np.arange(len(blankable))[:, None] == np.repeat(columns, each)
    several = (rng.random((len(blankable), len(chances))) < chances) & blankable[:, None]
    blank = np.hstack([alone, several])
    return np.arange(blank.shape[1]) % n_rows, blank, each


class _Scores:
    """The model's scores on some rows, by the shares. Only undecided rules depend on those."""

    def __init__(self, model: Sum, met: np.ndarray, undecided: np.ndarray) -> None:
        starts = np.flatnonzero(np.diff(model.rules, prepend=-1))
        degrees = np.multiply.reduceat(np.where(undecided, 1.0, met), starts)
        possible = degrees > 0
        open_ = possible & np.logical_or.reduceat(undecided, starts)
        self._shape = met.shape[1], len(model.intercepts)
        rule, row = (possible & ~open_).nonzero()
        self._certain = model.intercepts + self._added(
            self._cells(model, rule, row), model.weights[rule] * degrees[rule, row]
        )
        rule, row = open_.nonzero()
        #: Per undecided rule and row: its place among the scores, and its weight.
        self.cells = self._cells(model, rule, row)
        self._weights = model.weights[rule] * degrees[rule, row]
        numbers = open_.cumsum().reshape(open_.shape) - 1
        condition, row = (undecided & open_[model.rules]).nonzero()
        entries = np.ones(len(row)), (condition, numbers[model.rules[condition], row])
        #: Conditions × those: whether its share is a factor there.
        self.by_condition = sp.csr_matrix(entries, (len(met), len(self.cells)))
        self._by_cell = self.by_condition.T

    def __call__(self, shares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows × outputs of scores, and what each undecided rule adds."""
        amounts = self._weights * np.exp(self._by_cell @ np.log(shares + 1e-300))
        return self._certain + self._added(self.cells, amounts), amounts

    def _cells(self, model: Sum, rule: np.ndarray, row: np.ndarray) -> np.ndarray:
        return row * self._shape[1] + model.targets[rule]

    def _added(self, cells: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        return np.bincount(cells, amounts, np.prod(self._shape)).reshape(self._shape)
