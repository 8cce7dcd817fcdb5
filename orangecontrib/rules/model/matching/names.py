"""Telling names apart, and saying what could not be matched."""

from collections.abc import Collection, Sequence
from difflib import get_close_matches
from numbers import Integral
from typing import Any

import numpy as np
from Orange.data import Variable
from Orange.data.table import DomainTransformationError

from ..standalone import folded, unique_keys


class MatchError(DomainTransformationError, ValueError):
    """The data does not have a column as the model needs it."""


class MatchWarning(UserWarning):
    """The data can be scored, but likely is not what was meant."""


class AbsentColumns(MatchError):
    """The data lacks `names`, and has the columns `spare`. If `foreign`, it lacks all the rest."""

    def __init__(
        self, names: Sequence[str], spare: Sequence[str] = (), foreign: bool = False
    ) -> None:
        super().__init__(names, spare, foreign)
        self.names, self._spare, self._foreign = list(dict.fromkeys(names)), spare, foreign

    def __str__(self) -> str:
        listed = name_list([quoted(name) for name in self.names], 5)
        spare = {folded(name): name for name in self._spare}
        hints = "".join(
            f" The nearest name to {quoted(name)} is {quoted(spare[nearest])}."
            for name in self.names[:3]
            for nearest in get_close_matches(folded(name), spare, 1)
        )
        if self._foreign:
            own = name_list([quoted(name) for name in self._spare], 5) or "none"
            return (
                f"The data has none of the model's columns ({listed}); it has {own}.{hints} "
                "Give it the columns that the model was learned from. In a file, their names "
                "belong in the first line, with the same separator as the values."
            )
        return (
            f"The data lacks the column{'s' * (len(self.names) > 1)} {listed}, which the model "
            f"uses.{hints} Rename a column with Edit Domain, or add an empty one if its values "
            "are unknown."
        )


def quoted(text: str, most: int = 60) -> str:
    return f"'{text[:most]}{'…' * (len(text) > most)}'"


def class_index(name: str, value: Any, class_var: Variable) -> int:
    """The index of a class value that the user gave, as the parameter `name`, by name or index.

    A whole number or a truth value may be a name too.
    """
    if not class_var.is_discrete:
        raise ValueError(f"{name} names a class, but {quoted(class_var.name)} is a number.")
    values = class_var.values
    if isinstance(value, str):
        if value in values:
            return values.index(value)
        if (index := unique_keys(map(folded, values)).get(folded(value))) is not None:
            return index
    elif isinstance(value, Integral | np.bool_):
        named = next((i for i, v in enumerate(values) if v in (f"{value}", f"{value}.0")), None)
        if isinstance(value, bool | np.bool_) or value not in range(len(values)):
            if named is not None:
                return named
        elif named in (None, value):
            return int(value)
        else:
            raise ValueError(
                f"{name} is {value}, which could be the class {values[named]!r}, or the index of "
                f"the class {values[value]!r}. Give the class's name, in quotes."
            )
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
