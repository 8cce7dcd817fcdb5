"""Getting a model's columns out of a user's table."""

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, Instance, Table, Variable
from Orange.data.table import DomainTransformationError


class Columns:
    """The columns of a dense or sparse matrix by variable, each made dense on first use."""

    def __init__(
        self, domain: Domain, X: np.ndarray | sp.spmatrix, rows: np.ndarray | None = None
    ) -> None:
        self.n_rows: int = X.shape[0] if rows is None else len(rows)
        self._domain, self._rows = domain, rows
        self._X = sp.csc_matrix(X) if sp.issparse(X) else X
        self._read: dict[str, np.ndarray] = {}

    @classmethod
    def of(cls, data: Table | Instance, domain: Domain) -> "Columns":
        """The features of any table that converts to `domain`."""
        return cls(domain, to_domain(data, domain).X)

    def __getitem__(self, variable: Variable) -> np.ndarray:
        if variable.name not in self._read:
            self._read[variable.name] = self.read(variable)
        return self._read[variable.name]

    def read(self, variable: Variable) -> np.ndarray:
        """A copy of the column that is not kept."""
        column = dense_column(self._X, self._domain.index(variable.name))
        return column if self._rows is None else column[self._rows]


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


def is_available(variable: Variable, domain: Domain) -> bool:
    """Whether a table in `domain` holds the variable, or what it is computed from."""
    while variable not in domain and hasattr(variable.compute_value, "variable"):
        variable = variable.compute_value.variable
    return variable in domain or variable.compute_value is not None


def to_domain(data: Table | Instance, domain: Domain) -> Table:
    """The table in `domain`, with categories matched by name."""
    if isinstance(data, Instance):
        data = Table.from_list(data.domain, [data])
    if not isinstance(data, Table):
        raise TypeError(f"Expected an Orange Table, not {type(data).__name__}.")
    if _coded_alike(data.domain, domain):
        return data
    if not any(is_available(variable, data.domain) for variable in domain.attributes):
        raise no_columns_error(domain)
    return data.transform(domain)


def no_columns_error(domain: Domain) -> DomainTransformationError:
    names = ", ".join(variable.name for variable in domain.attributes[:5])
    more = ", …" if len(domain.attributes) > 5 else ""
    return DomainTransformationError(
        f"The data has none of the model's columns ({names}{more}). "
        "Give it data with the columns that it was learned from."
    )


def _coded_alike(first: Domain, second: Domain) -> bool:
    # Domains compare equal even when a variable lists its values in another order.
    return first is second or (
        first == second
        and all(
            a.values == b.values for a, b in zip(first.variables, second.variables) if a.is_discrete
        )
    )
