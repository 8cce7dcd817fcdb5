"""The variable that a DataFrame's column stands for."""

from contextlib import suppress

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
