"""Finding a column or a value by its name, and listing names in messages."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral
from typing import Any

from Orange.data import Variable


def class_index(name: str, value: Any, class_var: Variable) -> int:
    """The index of a class value that the user gave, as the parameter `name`, by name or index."""
    values = class_var.values
    if isinstance(value, str):
        if value in values:
            return values.index(value)
        alike = [i for i, v in enumerate(values) if v.casefold() == value.strip().casefold()]
        if len(alike) == 1:
            return alike[0]
    elif (
        isinstance(value, Integral) and not isinstance(value, bool) and value in range(len(values))
    ):
        return int(value)
    nearest = get_close_matches(str(value), values, 1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise ValueError(
        f"{name} is {value!r}, which is not a class of '{class_var.name}'. "
        f"Give one of {name_list(values)}, or its index.{hint}"
    )


def name_list(names: Collection[str], most: int = 10) -> str:
    """The first names, on one line whatever they hold."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return " ".join(", ".join(list(names)[:most]).split()) + rest
