"""Reading a column by its values, whatever type Orange or pandas guessed for it."""

import re
from collections.abc import Sequence
from datetime import timedelta
from math import isnan, nan
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Table, TimeVariable, Variable
from pandas.api import types

from ...rounding import as_decimals
from ..standalone import (
    SECONDS,
    as_number,
    category_number,
    find_categories,
    is_unknown,
    iso_seconds,
    may_mark_thousands,
)
from ..text import EPOCH, is_dated
from .names import MatchError, quoted

_WITH_COMMA = re.compile(r"\s*[-−+]?\d*,\d+([eE][-+]?\d+)?\s*")


class Cells(NamedTuple):
    """One column of a user's data."""

    name: str
    #: A float per row, NaN where it is empty. With `texts`, an index into those.
    values: np.ndarray
    texts: Sequence[str] | None = None
    #: Whether the values are moments, in seconds since 1970.
    dated: bool = False

    @classmethod
    def of_table(cls, data: Table, variable: Variable) -> "Cells":
        column = data.get_column(variable.name)
        if variable.is_string:
            return cls.of_series(variable.name, pd.Series(column, dtype=object))
        values = np.asarray(column, dtype=float)
        if variable.is_discrete:
            return cls(variable.name, values, variable.values)
        return cls(variable.name, as_decimals(values), None, is_dated(variable))

    @classmethod
    def of_series(cls, name: str, series: pd.Series) -> "Cells":
        series = series.infer_objects()
        if types.is_datetime64_any_dtype(series):
            # In the column's own unit: nanoseconds end in the year 2262.
            moments = (series.dt.tz_convert(None) if series.dt.tz else series).to_numpy()
            return cls(name, (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"), dated=True)
        if types.is_timedelta64_dtype(series):
            return cls(name, series.to_numpy() / np.timedelta64(1, "s"))
        if types.is_integer_dtype(series) or types.is_float_dtype(series):
            return cls(name, _usable(series.to_numpy(dtype=float, na_value=nan)))
        try:
            codes, distinct = pd.factorize(series)
        except TypeError as error:
            raise TypeError(
                f"The column {quoted(name)} holds lists or the like. Each cell of the argument "
                "must be a string, a number or a date."
            ) from error
        if len(distinct) and all(isinstance(value, timedelta) for value in distinct):
            return cls(name, np.append([value.total_seconds() for value in distinct], nan)[codes])
        return cls(name, np.where(codes < 0, nan, codes), [str(value) for value in distinct])

    def numbers(self, variable: Variable) -> np.ndarray:
        """The values for a numeric or date variable. Raises a MatchError if some are neither."""
        if self.texts is not None:
            return self._parsed(is_dated(variable))
        if self.dated != is_dated(variable) and not np.isnan(self.values).all():
            least, most = SECONDS
            if self.dated and not variable.is_time:
                raise MatchError(
                    f"The column {quoted(self.name)} should hold numbers, but holds dates or "
                    "times. Change its type where the data is loaded."
                )
            if not self.dated and not least <= np.nanmax(np.abs(self.values)) < most:
                row = int(np.argmax(~np.isnan(self.values)))
                raise self._unreadable(row, _spelled(self.values[row]), dated=True)
        return self.values

    def categories(self, variable: Variable) -> tuple[np.ndarray, list[str]]:
        """The variable's code for each row, and the texts that are none of its categories.

        The rows with those get the code after its last.
        """
        codes, texts = self.distinct()
        found = category_codes(texts, variable.values, self.dated)
        unseen = [i for i in np.flatnonzero(np.isnan(found)) if not is_unknown(texts[i])]
        found[unseen] = len(variable.values)
        return np.append(found, nan)[codes], [texts[i] for i in unseen]

    def strings(self) -> np.ndarray:
        codes, texts = self.distinct()
        return np.array([*texts, ""], dtype=object)[codes]

    def distinct(self) -> tuple[np.ndarray, list[str]]:
        """The texts that occur, and each row's index into them; -1 where it is empty."""
        codes, values = pd.factorize(self.values)
        if self.texts is not None:
            return codes, [self.texts[int(value)] for value in values]
        if self.dated:
            return codes, [(EPOCH + timedelta(seconds=value)).isoformat() for value in values]
        return codes, [_spelled(value) for value in values]

    def _parsed(self, dated: bool) -> np.ndarray:
        codes, texts = self.distinct()
        commas = [text for text in texts if _WITH_COMMA.fullmatch(text)]
        # 1,250 alone could be either. Beside 12,5 it is not, unless beside 1.250 as well.
        decimal_comma = not all(map(may_mark_thousands, commas)) and not any(
            "." in text and not isnan(as_number(text)) for text in texts
        )
        numbers = np.full(len(texts) + 1, nan)
        for index, text in enumerate(texts):
            with_point = text.replace(",", ".") if decimal_comma else text
            numbers[index] = _moment(text) if dated else as_number(with_point)
            if isnan(numbers[index]) and not is_unknown(text):
                raise self._unreadable(int(np.argmax(codes == index)), text, dated)
        return _usable(numbers)[codes]

    def _unreadable(self, row: int, text: str, dated: bool) -> MatchError:
        kind, mend = "numbers", "Write plain numbers, such as 1250.5, and leave unknown ones empty."
        if dated:
            kind = "dates or times"
            mend = "Write them as 2024-01-31 or 2024-01-31 18:30, or convert them in Edit Domain."
        elif _WITH_COMMA.fullmatch(text):
            mend = f"Its comma could mark decimals or thousands. {mend}"
        return MatchError(
            f"The column {quoted(self.name)} should hold {kind}, but row {row + 1:,} has "
            f"{quoted(text)}. {mend}"
        )


def category_codes(
    texts: Sequence[str], categories: Sequence[str], dated: bool = False
) -> np.ndarray:
    """For each text, the index of the one category that it stands for, as a float; else NaN."""
    value_of = _moment if dated else category_number
    return np.array(find_categories(texts, categories, value_of), dtype=float)


def _usable(numbers: np.ndarray) -> np.ndarray:
    """Infinity is unknown, as it is in any Orange table."""
    infinite = np.isinf(numbers)
    return as_decimals(np.where(infinite, nan, numbers) if infinite.any() else numbers)


def _spelled(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def _moment(text: str) -> float:
    """Seconds since 1970. Orange reads a few more forms, such as a month or a time of day."""
    try:
        seconds = iso_seconds(text)
        return TimeVariable("moment").parse_exact_iso(text.strip()) if isnan(seconds) else seconds
    except ValueError:
        return nan
