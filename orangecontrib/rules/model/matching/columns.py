"""Getting a model's columns out of a user's table."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Variable

from ...rounding import as_decimals
from ..unknown_codes import codes_of
from .given import Data
from .matcher import Matcher


class Columns:
    """The columns of a dense or sparse matrix by variable, each made dense on first use."""

    def __init__(
        self, domain: Domain, X: np.ndarray | sp.spmatrix, rows: np.ndarray | None = None
    ) -> None:
        self.n_rows: int = X.shape[0] if rows is None else len(rows)
        self._domain, self._rows = domain, rows
        self._X = sp.csc_matrix(X) if sp.issparse(X) else X
        self._read: dict[str, np.ndarray] = {}

    @staticmethod
    def of(data: Data, domain: Domain) -> "Columns":
        """The features of `domain` in any table or DataFrame, each matched on first use."""
        return MatchedColumns(Matcher(data, domain), ())

    def __getitem__(self, variable: Variable) -> np.ndarray:
        if variable.name not in self._read:
            self._read[variable.name] = self.read(variable)
        return self._read[variable.name]

    def read(self, variable: Variable) -> np.ndarray:
        """A copy of the column that is not kept."""
        column = dense_column(self._X, self._domain.index(variable.name))
        if self._rows is not None:
            column = column[self._rows]
        if variable.is_discrete:
            return column
        # An array, or a value typed by hand, has not been through the column's recipe.
        return as_decimals(
            variable.compute_value.transform(column) if codes_of(variable) else column
        )


class MatchedColumns(Columns):
    """The columns of a user's data. The `needed` ones are checked at once, others on first use."""

    def __init__(self, matcher: Matcher, needed: Sequence[Variable]) -> None:
        super().__init__(*matcher.matrix(needed))
        self._matcher, self._needed = matcher, {variable.name for variable in needed}

    def read(self, variable: Variable) -> np.ndarray:
        if variable.name in self._needed:
            return super().read(variable)
        return self._matcher.column(variable)


def dense_column(X: np.ndarray | sp.spmatrix, index: int) -> np.ndarray:
    column = X[:, index : index + 1].toarray().ravel() if sp.issparse(X) else X[:, index]  # type: ignore[union-attr]
    return np.array(column, dtype=float)


def typical_value(variable: Variable, column: np.ndarray, weights: np.ndarray) -> float:
    """The code of a categorical column's mode, or the lower median; NaN if nothing is known."""
    known = ~np.isnan(column) & (weights > 0)
    if not known.any():
        return float("nan")
    column, weights = column[known], weights[known]
    if variable.is_discrete:
        return float(np.bincount(column.astype(np.intp), weights).argmax())
    if weights.min() == weights.max():
        middle = (len(column) - 1) // 2
        return float(np.partition(column, middle)[middle])
    order = np.argsort(column)
    below = np.cumsum(weights[order])
    return float(column[order[np.searchsorted(below, below[-1] / 2)]])
