"""One case under a model: a row of data, made-up values, or rules set by hand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import Instance, Table

from ..columns import Columns
from ..rule_model import RuleModel
from .case_search import find_case
from .cells import cells, conditions_by_column
from .probability_range import ProbabilityRange, probability_range


@dataclass(frozen=True, eq=False)
class Case:
    """Make one with `of_row`, `of_values` or `typical`.

    Attributes
    ----------
    values
        The columns that the rules test, by name, in the model's units. A category is its index,
        and an unknown value is NaN.
    firing, undecided
        How far each rule fires, and whether unknown values leave it open.
    possible
        Whether any values make the rules fire so; None if the search gave up. Unless it is True,
        `values` are those from before the markers moved.
    conflict
        If the case cannot exist, the indices of the rules that contradict each other.
    """

    model: RuleModel
    values: dict[str, float]
    firing: np.ndarray
    undecided: np.ndarray
    possible: bool | None = True
    conflict: tuple[int, ...] = ()

    @classmethod
    def of_values(cls, model: RuleModel, values: Mapping[str, float]) -> "Case":
        """The columns that `values` leaves out are unknown."""
        domain = model.domain
        strangers = values.keys() - {variable.name for variable in domain.attributes}
        if strangers:
            raise ValueError(f"The model has no column named {min(strangers)!r}.")
        row = {v.name: float(values.get(v.name, np.nan)) for v in model.used_variables}
        X = np.array([[row.get(variable.name, np.nan) for variable in domain.attributes]])
        columns = Columns(domain, X)
        firing = model.firing_on(columns)[0]
        undecided = np.array([rule.undecided(columns)[0] for rule in model.rules], dtype=bool)
        return cls(model, row, firing, undecided)

    @classmethod
    def of_row(cls, model: RuleModel, row: Instance | Table) -> "Case":
        """A row, or a table of one row, in any domain that converts to the model's."""
        columns = model.columns(row)
        if columns.n_rows != 1:
            raise ValueError(f"A case is one row, not {columns.n_rows}. Pass one, as in data[0].")
        return cls.of_values(model, {v.name: columns[v][0] for v in model.used_variables})

    @classmethod
    def typical(cls, model: RuleModel) -> "Case":
        """Made-up values that side with most of the training rows on the rules' conditions."""
        values = {}
        for name, conditions in conditions_by_column(model.rules).items():
            column = cells(conditions, np.nan)
            agreement = sum(
                np.where(c.meets(column.values), c.share, 1 - c.share) for _, c in conditions
            )
            values[name] = column.values[np.argmax(np.where(column.known, agreement, -1))]
        return cls.of_values(model, values)

    def with_values(self, values: Mapping[str, float]) -> "Case":
        return self.of_values(self.model, {**self.values, **values}) if values else self

    def with_markers(self, markers: Mapping[int, bool], others_stay: bool = True) -> "Case":
        """Make these rules fire or not, by their indices, and change the values to match.

        Undecided rules may settle. The other rules stay as they are, even if no values can then
        match, unless `others_stay` is False.
        """
        if not markers:
            return self
        decided = np.flatnonzero(~self.undecided).tolist() if others_stay else []
        wanted = {**{index: bool(self.firing[index]) for index in decided}, **markers}
        verdict = find_case(self.model.rules, wanted, self.values)
        if verdict.values is not None:
            return self.of_values(self.model, verdict.values)
        firing, undecided = self.firing.copy(), self.undecided.copy()
        firing[list(markers)], undecided[list(markers)] = list(markers.values()), False
        moved = replace(self, firing=firing, undecided=undecided)
        return replace(moved, possible=verdict.possible, conflict=verdict.conflict)

    @cached_property
    def contributions(self) -> np.ndarray:
        """What each rule adds to its class's score."""
        return self.model.resolution.contributions(self.model.rules, self.firing[None])[0]

    @cached_property
    def scores(self) -> np.ndarray:
        """Each class's total: its intercept and its rules' contributions."""
        return self.model.resolution.scores(self.model.rules, self.firing[None])[0]

    @property
    def predicted(self) -> int:
        return int(self._decision[0][0])

    @property
    def probabilities(self) -> np.ndarray:
        return self._decision[1][0]

    @cached_property
    def probability_range(self) -> ProbabilityRange | None:
        """None if no rule is undecided, or if no values are known to match the markers."""
        if not (self.possible and self.undecided.any()):
            return None
        return probability_range(self.model, self.values, self.firing, self.undecided)

    @cached_property
    def _decision(self) -> tuple[np.ndarray, np.ndarray]:
        return self.model.decide(self.firing[None])
