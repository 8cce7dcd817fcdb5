"""Frames of any library as pandas frames, and the variable that a column of one stands for."""

from contextlib import suppress
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, StringVariable, TimeVariable, Variable
from Orange.data.variable import MISSING_VALUES
from Orange.misc.collections import natural_sorted

from .cells import Cells
from .names import MatchError

_DAY = 86400
#: Up to so many different texts are categories, even if each is in one row.
FEW = 20
#: The label of a column whose categories are meant as such, even if they look like numbers.
CODES = "codes"


def as_pandas(data: Any) -> Any:
    """A frame of any library as a DataFrame of pandas's own types. Anything else as it is."""
    if isinstance(data, pd.DataFrame):
        for place, kind in enumerate(data.dtypes):
            if isinstance(kind, pd.ArrowDtype) and kind.kind in "mMO":
                data, column = data.copy(deep=False), data.iloc[:, place].array.__arrow_array__()
                data.isetitem(place, _column(nw.from_native(column, series_only=True)).array)
        return data
    frame = nw.from_native(data, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        # An Arrow record batch, for one. Taken for an array, it would lose its names.
        if not all(hasattr(type(data), name) for name in ("__arrow_c_stream__", "columns")):
            return data
        frame = nw.from_arrow(data, backend="pyarrow")
    # Column by column, since polars's own conversion needs pyarrow.
    return pd.DataFrame({column.name: _column(column) for column in frame.iter_columns()})


def _column(column: Any) -> pd.Series:
    kind = column.dtype
    if kind.is_float() or kind.is_integer() or isinstance(kind, nw.Datetime | nw.Duration):
        values, zone = pd.Series(column.to_numpy()), getattr(kind, "time_zone", None)
        return values.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else values
    values = pd.Series(column.to_list(), dtype=object)
    if not isinstance(kind, nw.Categorical | nw.Enum):
        return values
    if nw.is_ordered_categorical(column):
        return values.astype(pd.CategoricalDtype(column.cat.get_categories().to_list(), True))
    return values.astype("category")


def variable_of(name: str, series: pd.Series) -> Variable:
    """Numeric, a date or categorical. Text that differs in most rows, like names, is only text."""
    if isinstance(series.dtype, pd.CategoricalDtype):
        names = (str(category).strip() for category in series.cat.categories)
        variable = DiscreteVariable(name, list(dict.fromkeys(filter(None, names))))
        variable.attributes[CODES] = True
        return variable
    cells = Cells.of_series(name, series)
    if cells.texts is None and not cells.dated:
        return ContinuousVariable(name)
    texts = {text.strip() for text in cells.texts or ()} - MISSING_VALUES  # as Orange's reader
    if cells.texts is not None and not texts & {"False", "True"}:
        with suppress(MatchError):
            cells.numbers(numeric := ContinuousVariable(name))
            return numeric
    with suppress(MatchError):
        return _time_variable(name, cells, series)
    if len(texts) > max(FEW, series.count() / 2):
        return StringVariable(name)
    return DiscreteVariable(name, natural_sorted(sorted(texts)))


def _time_variable(name: str, cells: Cells, series: pd.Series) -> TimeVariable:
    variable = TimeVariable(name, have_date=1)
    seconds = cells.numbers(variable)
    seconds = seconds[~np.isnan(seconds)]
    variable.have_time = int(np.any(seconds % _DAY))
    variable.have_date = int(not variable.have_time or np.any(seconds // _DAY))
    if zone := getattr(series.dtype, "tz", None):
        variable.timezone = zone
    return variable
