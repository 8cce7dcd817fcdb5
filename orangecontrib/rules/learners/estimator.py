"""The main learner as scikit-learn estimators."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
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

from ..model.follow_up import concordance
from ..model.matching import Matcher
from ..model.matching.frames import as_pandas, variable_of
from .evc import CN2EVCUnorderedLearner
from .evc.parameters import Parameters

# scikit-learn 1.6 renamed this parameter, and Orange 3.39 comes with 1.5.
_FINITE = next(name for name in inspect.signature(check_array).parameters if "all_finite" in name)

_Rows: TypeAlias = pd.DataFrame | np.ndarray | sp.csr_matrix
#: The target's variables and columns, and the attributes that a fit sets from them.
_Targets: TypeAlias = tuple[list[Variable], np.ndarray, dict[str, Any]]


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
        targets = self._read(y)
        check_consistent_length(rows, targets)
        named = _has_names(rows)
        names = list(rows.columns) if named else [f"x{index}" for index in range(rows.shape[1])]
        if len(set(names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise ValueError(f"X has several columns named {twice!r}. Rename all but one.")
        if isinstance(rows, pd.DataFrame):
            rows = rows.set_axis(names, axis=1)
        features = _table(rows, names)
        titles = targets.dtype.names or [str(getattr(y, "name", None) or self._default_name)]
        target, Y, fitted = self._encoded([get_unique_names(names, t) for t in titles], targets)
        domain = Domain(features.domain.attributes, target, features.domain.metas)
        weights = _weights(sample_weight, len(Y))
        data = Table.from_numpy(domain, features.X, Y, features.metas, weights)

        self.model_ = self._learner(rows, fitted.get("classes_", ()))(data)
        self.__dict__.update(fitted, n_features_in_=len(names), _names=names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _read(self, y: Any) -> np.ndarray:
        if _follow_up(y) is not None:
            name = type(self).__name__
            raise ValueError(
                f"y holds events and times, which {name} cannot learn. Use RuleSurvival."
            )
        return _column(y)

    def _encoded(self, names: list[str], y: np.ndarray) -> _Targets:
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

    def _encoded(self, names: list[str], y: np.ndarray) -> _Targets:
        if y.dtype.kind in "OU":  # as Orange's reader has them
            y = np.array([cell.strip() if isinstance(cell, str) else cell for cell in y], y.dtype)
        if pd.isna(y).any() or (y.dtype.kind in "OU" and (y == "").any()):
            raise ValueError("Input y contains NaN. Leave out the rows whose class is unknown.")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        return [DiscreteVariable(names[0], [*map(str, classes)])], codes, {"classes_": classes}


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

    def _encoded(self, names: list[str], y: np.ndarray) -> _Targets:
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
        return [ContinuousVariable(names[0])], numbers, {}


@dataclass(frozen=True, eq=False)
class SurvivalFunction:
    """Call it with times. It is 1 until the first of the times `x`, and steps to `y` at each."""

    x: np.ndarray
    y: np.ndarray

    def __call__(self, times: Any) -> Any:
        if not np.all((np.asarray(times) >= 0) & (np.asarray(times) <= self.x[-1])):
            raise ValueError(f"Times must be from 0 to the last follow-up, {self.x[-1]:,.12g}.")
        return np.append(1.0, self.y)[np.searchsorted(self.x, times, "right")]


class RuleSurvival(_RuleEstimator):
    """Learns a short set of if-then rules for the time to an event.

    It has the parameters of `CN2EVCUnorderedLearner`, and takes any `X` that `RuleClassifier`
    takes. `y` is scikit-survival's structured array, or a DataFrame: a boolean that is True for
    the event and False for a censored row, and a numeric time.

    Attributes
    ----------
    model_
        The `RuleModel`; print it to read the rules.
    unique_times_
        The times at which the survival functions step, and the last follow-up.
    n_features_in_, feature_names_in_
        The number of columns, and their names if `X` had any.
    """

    @property
    def unique_times_(self) -> np.ndarray:
        return self.model_.hazards.baseline.times

    def predict(self, X: Any) -> np.ndarray:
        """Each row's log hazard ratio to an average training row. Higher means earlier."""
        rows = self._matched(X)
        return self.model_(rows)

    def predict_survival_function(self, X: Any, return_array: bool = False) -> np.ndarray:
        """The probability of no event yet: a function per row, or rows × `unique_times_`."""
        ratios = np.exp(self.predict(X))
        curves = np.exp(-np.outer(ratios, self.model_.hazards.baseline.hazards))
        if return_array:
            return curves
        return np.array([SurvivalFunction(self.unique_times_, curve) for curve in curves])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's concordance: 0.5 is chance, and 1 a perfect order."""
        scores, (_, Y, _) = self.predict(X), self._encoded(["time", "event"], self._read(y))
        check_consistent_length(scores, Y)
        return concordance(self.model_.outcome.encode(Y), scores, _weights(sample_weight, len(Y)))

    def _read(self, y: Any) -> np.ndarray:
        if (records := _follow_up(y)) is None:
            raise ValueError(
                "y must be a structured array or a DataFrame with two fields: a boolean that is "
                "True for the event, and a numeric time. Neither may have missing values."
            )
        return records

    def _encoded(self, names: list[str], y: np.ndarray) -> _Targets:
        Y = pd.DataFrame(y).to_numpy(float)
        if not np.isfinite(Y).all():
            raise ValueError(
                "Input y contains NaN or infinity. Leave out the rows whose time is unknown."
            )
        return [ContinuousVariable(names[0]), DiscreteVariable(names[1], ("False", "True"))], Y, {}


def _follow_up(y: Any) -> np.ndarray | None:
    """Records of a time and then an event; None unless `y` is a number and a boolean per row."""
    y = as_pandas(y)
    if not (isinstance(y, pd.DataFrame) or (isinstance(y, np.ndarray) and y.dtype.names)):
        return None
    frame = pd.DataFrame(y).rename(columns=str)
    kinds = [kind.kind for kind in frame.dtypes]
    if sorted(kinds) not in (["b", "f"], ["b", "i"], ["b", "u"]):
        return None
    event, time = frame.iloc[:, kinds.index("b")], frame.iloc[:, 1 - kinds.index("b")]
    if event.isna().any():
        return None
    columns = [time.to_numpy(float, na_value=np.nan), event.to_numpy(bool)]
    return np.rec.fromarrays(columns, [(time.name, float), (event.name, bool)])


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
