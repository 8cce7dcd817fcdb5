"""Frames of polars, Arrow and the like as pandas frames, which is the one kind that is read."""

from typing import Any

import narwhals.stable.v2 as nw
import pandas as pd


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
