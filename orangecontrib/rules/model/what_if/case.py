"""One case under a model: a row of data, made-up values, or rules set by hand."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from Orange.data import Domain, Table

from ..matching import Data
from ..matching.columns import Columns, dense_column
from ..reasons import Explanation
from ..rule_model import RuleModel
from ..unknown_codes import codes_of
from .case_search import find_case
from .probability_range import ProbabilityRange, probability_range
from .trial_values import conditions_by_column, trial_values


@dataclass(frozen=True, eq=False)
class Case:
    """Make one with `of_row`, `of_values` or `typical`.

    Attributes
    ----------
    row
        A value for each of the model's columns, in its units. A category is its index, and an
        unknown value is NaN.
    firing, undecided
        How far each rule fires, and whether unknown values leave it open.
    possible
        Whether any values make the rules fire so; None if the search gave up. Unless it is True,
        `values` are those from before the markers moved.
    conflict
        If the case cannot exist, the indices of the rules that contradict each other.
    data, changed
        The row as it was given, if any, and the names of the model's columns changed since.
    """

    model: RuleModel
    row: np.ndarray
    firing: np.ndarray
    undecided: np.ndarray
    possible: bool | None = True
    conflict: tuple[int, ...] = ()
    data: Data | None = None
    changed: frozenset[str] = frozenset()

    @classmethod
    def of_values(cls, model: RuleModel, values: Mapping[str, float]) -> "Case":
        """The columns that `values` leaves out are unknown."""
        return cls._of(model, np.full(len(model.domain.attributes), np.nan), values)

    @classmethod
    def of_row(cls, model: RuleModel, row: Data) -> "Case":
        """A row, or a table or DataFrame of one row, with the columns that the model needs."""
        X = model.data_to_model_domain(row).X
        if X.shape[0] != 1:
            raise ValueError(f"A case is one row, not {X.shape[0]}. Pass one, as in data[0].")
        return replace(cls._of(model, dense_column(X.T, 0), {}), data=row)

    @classmethod
    def typical(cls, model: RuleModel) -> "Case":
        """The training rows' medians and modes.

        A model without `typical` gets made-up values, which meet the conditions that most
        training rows meet, and fail the others.
        """
        if model.typical:
            return cls.of_values(model, model.typical)
        values = {}
        for name, conditions in conditions_by_column(model.rules).items():
            column = trial_values(conditions, np.nan)
            agreement = sum(
                np.where(c.meets(column.values), c.frequency, 1 - c.frequency)
                for _, c in conditions
            )
            values[name] = column.values[np.argmax(np.where(column.known, agreement, -1))]
        return cls.of_values(model, values)

    @classmethod
    def _of(cls, model: RuleModel, row: np.ndarray, values: Mapping[str, float]) -> "Case":
        places = {variable.name: index for index, variable in enumerate(model.domain.attributes)}
        if strangers := values.keys() - places.keys():
            raise ValueError(f"The model has no column named {min(strangers)!r}.")
        row = row.copy()
        row[[places[name] for name in values]] = list(values.values())
        columns = Columns(model.domain, row[None])
        for variable in filter(codes_of, model.used_variables):  # a typed code means unknown
            row[places[variable.name]] = columns[variable][0]
        # A known number leaves no rule open, so most rules need no closer look.
        settled = {
            v.name
            for v in model.used_variables
            if v.is_continuous and not np.isnan(row[places[v.name]])
        }
        undecided = [
            any(c.variable.name not in settled for c in rule.conditions)
            and rule.undecided(columns)[0]
            for rule in model.rules
        ]
        return cls(model, row, model.firing_on(columns)[0], np.array(undecided, dtype=bool))

    @cached_property
    def values(self) -> dict[str, float]:
        """The part of `row` that the rules test, by name."""
        domain = self.model.domain
        return {v.name: float(self.row[domain.index(v.name)]) for v in self.model.used_variables}

    def with_values(self, values: Mapping[str, float]) -> "Case":
        if not values:
            return self
        case = self._of(self.model, self.row, values)
        moved = np.flatnonzero(~np.isclose(case.row, self.row, 0, 0, equal_nan=True))
        changed = self.changed.union(self.model.domain.attributes[index].name for index in moved)
        return replace(case, data=self.data, changed=changed)

    def with_markers(self, markers: Mapping[int, bool], others_stay: bool = True) -> "Case":
        """Make these rules fire or not, by their indices, and change the values to match.

        Undecided rules may settle, and graded ones that fire in part may move. The other rules stay
        as they are, even if no values can then match, unless `others_stay` is False.
        """
        if not markers:
            return self
        is_decided = ~self.undecided & np.isin(self.firing, (0, 1))
        decided = np.flatnonzero(is_decided).tolist() if others_stay else []
        wanted = {**{index: bool(self.firing[index]) for index in decided}, **markers}
        found = find_case(self.model.rules, wanted, self.values)
        if found.values is not None:
            return self.with_values(found.values)
        firing, undecided = self.firing.copy(), self.undecided.copy()
        firing[list(markers)], undecided[list(markers)] = list(markers.values()), False
        moved = replace(self, firing=firing, undecided=undecided)
        return replace(moved, possible=found.possible, conflict=found.conflict)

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
        """The index of the predicted class, or of the only output."""
        return int(self._decision[0][0]) if len(self.probabilities) > 1 else 0

    @property
    def probabilities(self) -> np.ndarray:
        """What people read for each output. For a number, it is the prediction alone."""
        return self._decision[1][0]

    @cached_property
    def probability_range(self) -> ProbabilityRange | None:
        """None if no rule is undecided, or if no values are known to match the markers."""
        if not (self.possible and self.undecided.any()):
            return None
        return probability_range(self.model, self.values, self.firing, self.undecided)

    @cached_property
    def spread(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each class's low and high probability over refits, if the model carries any."""
        if self.model.stability is None or not self.possible:
            return None
        table = Table.from_numpy(Domain(self.model.domain.attributes), self.row[None])
        low, high = self.model.stability.spread(table)
        return low[0], high[0]

    def explanation(self, target: int = 0) -> Explanation:
        """What sets the values apart from an average row's, for the output with this index."""
        return Explanation(self.model, self.row[None], target, self.data, self.changed)

    @cached_property
    def _decision(self) -> tuple[np.ndarray, np.ndarray]:
        return self.model.decide(self.firing[None])
