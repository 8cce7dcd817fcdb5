"""Reading what a parameter says of columns: their names, their values and codes for unknown."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from Orange.data import Domain, Table, Variable

from ...model.matching.cells import category_codes
from ...model.reading.literals import read_cut
from ...model.standalone import as_decimal
from ...model.unknown_codes import with_codes
from ..parameters import named_column

MAX_CODES = 100


def named_feature(parameter: str, name: Any, domain: Domain, given: Domain) -> Variable:
    """The feature of `domain`, which preprocessors made of `given`, that the user means."""
    name = str(getattr(name, "name", name))
    others = {}
    if name in given and given[name] in given.attributes:
        others[name] = "a preprocessor removed or replaced. Leave that preprocessor out."
    elif name in given:
        others[name] = "is not a feature. Make it one with Select Columns."
    return named_column(parameter, name, domain.attributes, others)


def typed_numbers(parameter: str, variable: Variable, typed: Any) -> list[float]:
    """One or several numbers or dates, which may be text, as values of the column."""
    numbers = []
    for item in _listed(typed):
        try:
            number = (
                float(item) if isinstance(item, Real) else read_cut(variable, str(item).strip())
            )
        except ValueError as error:
            raise ValueError(f"In {parameter} for '{variable.name}': {error}") from None
        if not math.isfinite(number):
            raise ValueError(
                f"{parameter} for '{variable.name}' must be finite numbers, not {item!r}."
            )
        numbers.append(as_decimal(float(number)))
    return numbers


def without_codes(unknown: Mapping[str, Any], data: Table) -> Table:
    """The table in columns that take these values for unknown, in new data too."""
    domain = data.domain
    codes: dict[str, list[Any]] = {variable.name: [] for variable in domain.attributes}
    for name, typed in unknown.items():
        variable = named_feature("unknown", name, domain, domain)
        if len(typed := _listed(typed)) > MAX_CODES:
            raise ValueError(f"unknown has {len(typed):,} for '{name}'; the limit is {MAX_CODES}.")
        if variable.is_discrete:
            texts = [str(item).strip() for item in typed]
            places = category_codes(texts, variable.values)
            found = [t if math.isnan(p) else variable.values[int(p)] for t, p in zip(texts, places)]
            codes[variable.name] += found
        else:
            codes[variable.name] += typed_numbers("unknown", variable, typed)
    features = [with_codes(variable, codes[variable.name]) for variable in domain.attributes]
    return data.transform(Domain(features, domain.class_vars, domain.metas))


def _listed(typed: Any) -> list[Any]:
    return list(typed) if isinstance(typed, Iterable) and not isinstance(typed, str) else [typed]
