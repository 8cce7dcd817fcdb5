"""The main learner as scikit-learn estimators."""

import inspect
from collections.abc import Iterable
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from ..model.matching import Matcher
from ..model.matching.frames import as_pandas, variable_of
from .evc import CN2EVCUnorderedLearner
from .evc.parameters import Parameters

# scikit-learn 1.6 renamed this parameter, and Orange 3.39 comes with 1.5.
_FINITE = next(name for name in inspect.signature(check_array).parameters if "all_finite" in name)

_Rows: TypeAlias = pd.DataFrame | np.ndarray | sp.csr_matrix


class _RuleEstimator(BaseEstimator, Parameters):
    """All that does not depend on the kind of target."""

    _default_name: str
    _names: list[str]
    n_features_in_: int

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        rows: Any = _checked(X)
        if y is None:
            name = type(self).__name__
            raise ValueError(f"{name} requires y to be passed, but the target y is None.")
        targets = _column(y)
        check_consistent_length(rows, targets)
        named = _has_names(rows)
        names = list(rows.columns) if named else [f"x{index}" for index in range(rows.shape[1])]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"X has several columns named {twice!r}. Rename all but one.")
        if isinstance(rows, pd.DataFrame):
            rows = rows.set_axis(names, axis=1)
        features = _table(rows, names)
        title = get_unique_names(names, str(getattr(y, "name", None) or self._default_name))
        target, Y, fitted = self._encoded(title, targets)
        domain = Domain(features.domain.attributes, target, features.domain.metas)
        weights = _weights(sample_weight, len(Y))
        data = Table.from_numpy(domain, features.X, Y, features.metas, weights)

        self.model_ = self._learner(rows, fitted.get("classes_", ()))(data)
        self.__dict__.update(fitted, n_features_in_=len(names), _names=names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _encoded(self, name: str, y: np.ndarray) -> tuple[Variable, np.ndarray, dict[str, Any]]:
        """The target's variable and column, and the attributes that a fit sets from them."""
        raise NotImplementedError

    def _learner(self, rows: _Rows, classes: Iterable) -> CN2EVCUnorderedLearner:
        params = self.get_params(deep=False)
        if isinstance(self.random_state, np.random.RandomState):
            params["random_state"] = self.random_state.randint(2**31 - 1)
        if self.target_class is not None:
            # By name, or the learner would take a label such as 1 for an index.
            label = next((c for c in classes if c == self.target_class), self.target_class)
            params["target_class"] = str(label)
        kinds = rows.dtypes.items() if isinstance(rows, pd.DataFrame) else ()
        in_order = [name for name, kind in kinds if getattr(kind, "ordered", False)]
        if in_order and not isinstance(self.ordered, str):
            params["ordered"] = list(
                dict.fromkeys([*(() if self.ordered is None else self.ordered), *in_order])
            )
        return CN2EVCUnorderedLearner(**params)

    def _matched(self, X: Any) -> pd.DataFrame | Table:
        check_is_fitted(self)
        rows = _checked(X)
        if not (_has_names(rows) and hasattr(self, "feature_names_in_")):
            if rows.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input."
                )
            if isinstance(rows, pd.DataFrame):
                rows = rows.set_axis(self._names, axis=1)
            else:
                rows = _table(rows, self._names)
        return rows

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _more_tags(self) -> dict[str, bool]:
        """What scikit-learn 1.5 reads in place of `__sklearn_tags__`."""
        return {"allow_nan": True}


class RuleClassifier(ClassifierMixin, _RuleEstimator):
    """Learns a short set of if-then rules, as `CN2EVCUnorderedLearner` does.

    It has that learner's parameters, but `target_class` is one of the labels in `y`. `X` is an
    array, a sparse matrix, or a DataFrame of pandas, polars or Arrow, which may hold text,
    categories, dates and missing values. Columns that have no names are called x0, x1, ….

    Attributes
    ----------
    model_
        The `RuleModel`; print it to read the rules.
    classes_
        The labels, in the order of `predict_proba`'s columns.
    n_features_in_, feature_names_in_
        The number of columns, and their names if `X` had any.
    """

    _default_name = "class"
    classes_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        rows = self._matched(X)
        return self.classes_[self.model_(rows).astype(np.intp)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × `classes_`."""
        rows = self._matched(X)
        return self.model_(rows, self.model_.Probs)

    def _encoded(self, name: str, y: np.ndarray) -> tuple[Variable, np.ndarray, dict[str, Any]]:
        if y.dtype.kind in "OU":  # as Orange's reader has them
            y = np.array([cell.strip() if isinstance(cell, str) else cell for cell in y], y.dtype)
        if pd.isna(y).any() or (y.dtype.kind in "OU" and (y == "").any()):
            raise ValueError("Input y contains NaN. Leave out the rows whose class is unknown.")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        return DiscreteVariable(name, [*map(str, classes)]), codes, {"classes_": classes}


class RuleRegressor(RegressorMixin, _RuleEstimator):
    """Learns a short set of if-then rules for a number, as `CN2EVCUnorderedLearner` does.

    It has that learner's parameters, and takes any `X` that `RuleClassifier` takes.

    Attributes
    ----------
    model_
        The `RuleModel`; print it to read the rules.
    n_features_in_, feature_names_in_
        The number of columns, and their names if `X` had any.
    """

    _default_name = "target"

    def predict(self, X: Any) -> np.ndarray:
        rows = self._matched(X)
        return self.model_(rows)

    def _encoded(self, name: str, y: np.ndarray) -> tuple[Variable, np.ndarray, dict[str, Any]]:
        if y.dtype.kind in "Mm":
            raise ValueError("y holds dates or durations. Give it as numbers, such as of days.")
        try:
            numbers = (
                np.where(pd.isna(y), np.nan, y).astype(float)
                if y.dtype == object
                else y.astype(float)
            )
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"y must hold numbers: {error}. For labels, use RuleClassifier."
            ) from error
        if not np.isfinite(numbers).all():
            raise ValueError(
                "Input y contains NaN or infinity. Leave out the rows whose target is unknown."
            )
        return ContinuousVariable(name), numbers, {}


def _checked(X: Any) -> _Rows:
    """Numbers as a matrix of floats, and anything else as a DataFrame."""
    if isinstance(X := as_pandas(X), pd.DataFrame):
        return X
    # numpy would spell the numbers in a list that also holds text, and NaN with them.
    is_mixed = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
    X = check_array(np.array(X, object) if is_mixed else X, "csr", dtype=None, **{_FINITE: False})
    if X.dtype.kind not in "biuf":
        return pd.DataFrame(X)
    # A copy, since Orange's table turns infinity into NaN in place.
    return sp.csr_matrix(X, dtype=float, copy=True) if sp.issparse(X) else X.astype(float)


def _has_names(rows: _Rows) -> bool:
    return isinstance(rows, pd.DataFrame) and all(isinstance(name, str) for name in rows.columns)


def _table(rows: _Rows, names: list[str]) -> Table:
    if not isinstance(rows, pd.DataFrame):
        return Table.from_numpy(Domain([*map(ContinuousVariable, names)]), rows)
    variables = [variable_of(name, column) for name, column in rows.items()]
    features = [variable for variable in variables if variable.is_primitive()]
    texts = [variable for variable in variables if not variable.is_primitive()]
    return Matcher(rows, Domain(features, metas=texts)).table(features)


def _column(y: Any) -> np.ndarray:
    if isinstance(y := as_pandas(y), pd.Series | pd.DataFrame | pd.api.extensions.ExtensionArray):
        # scikit-learn would make floats of the types Int64 and boolean.
        y = pd.DataFrame(y).astype(object).infer_objects().to_numpy().reshape(y.shape)
    return column_or_1d(y, warn=True)


def _weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    weights = np.array(np.asarray(sample_weight), dtype=float)
    if weights.shape not in ((), (n_rows,)):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows:,} rows.")
    if not weights.any():
        raise ValueError("Every sample weight is zero. Give some rows a weight.")
    return np.resize(weights, n_rows)
