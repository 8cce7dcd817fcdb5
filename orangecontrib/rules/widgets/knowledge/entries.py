"""What the user has entered about the columns, as a learner's arguments and as a report."""

from contextlib import suppress
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ...model.matching.names import name_list
from ...model.outcomes import Signed, outcome_of
from ...model.reading.names import Names
from .cuts import join_cuts, split_categories, split_cuts

MONOTONE, CUTS, ORDERED, UNKNOWN = "monotone", "cuts", "ordered", "unknown"
#: The entries that are typed lists of values.
LISTS = (CUTS, UNKNOWN)
DIRECTIONS = {0: "any", 1: "only rises", -1: "only falls"}
_VALUES_SHOWN = 12


class Entries:
    """Starts from what `saved` gave: plain literals that outlast any data.

    - "columns": by name, whichever are set of a direction, a text of cuts, True for ordered, and
      a text of the values that mean unknown.
    - "class": the class that the directions are for. None follows the learner's.
    - "classes": those of the last data, by which directions are turned while there is none.
    - "number": True if that data's target was a number or a risk. Its name is the only "class".
    """

    def __init__(self, saved: dict[str, Any]) -> None:
        self._saved = deepcopy(saved)
        self.columns: dict[str, dict[str, Any]] = self._saved.setdefault("columns", {})
        self.target_class: str | None = None
        self.set_data(None)

    def saved(self) -> dict[str, Any]:
        """A copy, or the canvas would find no unsaved work when it compares with an earlier one."""
        return deepcopy(self._saved)

    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.features: tuple[Variable, ...] = () if data is None else data.domain.attributes
        self._names = Names([variable.name for variable in self.features])
        self._split = cache(self._split_anew)  # each repaint asks
        self._summaries: dict[Variable, str] = {}
        if data is not None and data.domain.has_discrete_class:
            self._saved["classes"] = list(data.domain.class_var.values)
            self._saved.pop("number", None)
        elif data is not None and isinstance(outcome := outcome_of(data.domain), Signed):
            self._saved.update(classes=[outcome.name], number=True)

    @property
    def is_number(self) -> bool:
        return "number" in self._saved

    @property
    def classes(self) -> list[str]:
        return self._saved.get("classes", [])

    @property
    def about(self) -> str | None:
        """The class whose probability the directions are for, or the numeric target."""
        chosen = self._saved.get("class")
        return chosen if chosen in self.classes or self._of(MONOTONE) else self._learners_class

    @about.setter
    def about(self, name: str | None) -> None:
        self._saved["class"] = name

    @property
    def _learners_class(self) -> str | None:
        if (self.target_class is None or self.is_number) and self.classes:
            return self.classes[-1]
        return self.target_class

    def feature(self, name: str) -> Variable | None:
        """The column that the learner will take the name for."""
        found = self._names.find(name)
        return self.features[found[0]] if len(found) == 1 else None

    def get(self, name: str, kind: str) -> Any:
        return self.columns.get(name, {}).get(kind)

    def set(self, name: str, kind: str, value: Any) -> None:
        """A false value removes the entry. Lists are rewritten as they were understood."""
        if kind == MONOTONE:
            self.about = self.about  # no later change of the data or the target may turn it round
        elif kind in LISTS:
            with suppress(ValueError):
                value = join_cuts(self._split(name, kind, value))
        entry = {k: v for k, v in (self.columns.get(name, {}) | {kind: value}).items() if v}
        self.columns[name] = entry
        if not entry:
            del self.columns[name]

    def listed(self, name: str, kind: str) -> list[str]:
        """The cuts, or the values that mean unknown."""
        try:
            return self._split(name, kind, self.get(name, kind) or "")
        except ValueError as error:
            raise ValueError(f"In {kind} for '{name}': {error}") from None

    def summary(self, variable: Variable) -> str:
        """A categorical column's values in their order, or a numeric one's range."""
        if variable not in self._summaries:
            if variable.is_discrete:
                more = ["…"] * (len(variable.values) > _VALUES_SHOWN)
                text = ", ".join([*variable.values[:_VALUES_SHOWN], *more])
            else:
                known = self._known(variable)
                spell = variable.str_val if variable.is_time else "{:g}".format
                text = f"{spell(known.min())} to {spell(known.max())}" if len(known) else ""
            self._summaries[variable] = text
        return self._summaries[variable]

    def arguments(self) -> dict[str, Any]:
        """`monotone`, `cuts`, `unknown` and `ordered`. The learner checks them against its data."""
        return {
            MONOTONE: {name: sign * self._turn() for name, sign in self._of(MONOTONE).items()}
            or None,
            **{kind: {n: self.listed(n, kind) for n in self._of(kind)} or None for kind in LISTS},
            ORDERED: list(self._of(ORDERED)) or None,
        }

    def report(self) -> list[tuple[str, str]]:
        """Each column with what is known of it, in plain text."""
        pairs = []
        for name, entry in self.columns.items():
            variable, said = self.feature(name), []
            listed = variable is not None and variable.is_discrete
            values = f" ({self.summary(variable)})" if listed else ""
            if MONOTONE in entry:
                direction = DIRECTIONS[entry[MONOTONE]]
                subject = "The predicted" if self.is_number else "The probability of"
                said.append(f"{subject} '{self.about}' {direction} with it{values}.")
            if CUTS in entry:
                said.append(f"Cut only at {entry[CUTS]}.")
            if ORDERED in entry:
                said.append(f"Its values are in order{'' if MONOTONE in entry else values}.")
            if UNKNOWN in entry:
                said.append(f"Read as unknown: {entry[UNKNOWN]}.")
            pairs.append((name, " ".join(said)))
        return pairs

    def _of(self, kind: str) -> dict[str, Any]:
        return {name: entry[kind] for name, entry in self.columns.items() if kind in entry}

    def _turn(self) -> int:
        """The learner's directions are for its own class. Of two, one rises as the other falls."""
        about = self.about
        if about == self._learners_class:
            return 1
        if about not in self.classes:
            raise ValueError(
                f"The directions are for '{about}', which the data does not have "
                "as a class or a target. "
                f"Above the table, choose the one that they are for: {name_list(self.classes)}."
            )
        if len(self.classes) > 2:
            raise ValueError(
                f"The directions are for the class '{about}'. With more than two classes, "
                "they must be for the target class. Choose the same class in both lists."
            )
        return -1

    def _known(self, variable: Variable) -> np.ndarray:
        assert self.data is not None
        values = self.data.get_column(variable)
        return values[np.isfinite(values)]

    def _split_anew(self, name: str, kind: str, text: str) -> list[str]:
        variable = self.feature(name)
        if variable is not None and variable.is_continuous:
            return split_cuts(text, variable, self._known(variable))
        return split_cuts(text, None) if kind == CUTS else split_categories(text, variable)
