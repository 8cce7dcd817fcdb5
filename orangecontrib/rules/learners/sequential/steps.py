"""The record of sequential covering: rules and counts, from which any table gives the rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Orange.data import DiscreteVariable, Table
from Orange.data.util import get_unique_names

from ...model import Rule
from ...model.matching.columns import Columns


class StepRows(NamedTuple):
    """Three booleans per row, of which one is true."""

    #: By the step's rule, and by no earlier one.
    covered: np.ndarray
    #: By the rules of the earlier steps.
    removed: np.ndarray
    remaining: np.ndarray

    def annotate(self, data: Table) -> Table:
        """The table that these rows are of, with a meta column that says which each row is."""
        state = DiscreteVariable(get_unique_names(data.domain, "Step"), self._fields)
        return data.add_column(state, np.argmax(self, axis=0), to_metas=True)


class Move(NamedTuple):
    """The rule at one point of its search. Its counts are of the rows not yet removed."""

    #: "start", "add", "narrow", "widen", "drop" or, for the default rule, "default".
    action: str
    #: The condition that came, went or changed, as text.
    condition: str
    rule: Rule
    #: NaN for the default rule.
    measure: float


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """How one rule was found. The last step of a model is the default rule's."""

    moves: tuple[Move, ...]
    #: The rules of the earlier steps.
    earlier: tuple[Rule, ...]
    #: Class counts of the rows that those removed, and of the rest, which this step searched.
    removed: np.ndarray
    searched: np.ndarray
    #: A sentence on what followed, and why.
    outcome: str

    @property
    def rule(self) -> Rule:
        return self.moves[-1].rule

    @property
    def is_default(self) -> bool:
        return self.moves[-1].action == "default"

    def counts(self, move: int = -1) -> StepRows:
        """The class counts of the training rows that are covered, removed and remaining."""
        covered = self.moves[move].rule.distribution
        return StepRows(covered, self.removed, (self.searched - covered).clip(min=0))

    def rows(self, data: Table, move: int = -1) -> StepRows:
        """Where each row stands after a move, in any table that converts to the model's domain."""
        columns = Columns.of(data, self.rule.domain)
        removed = np.zeros(len(data), dtype=bool)
        for rule in self.earlier:
            removed |= rule.meets(columns)
        covered = self.moves[move].rule.meets(columns) & ~removed
        return StepRows(covered, removed, ~(covered | removed))

    def __repr__(self) -> str:
        return f"<Step {len(self.earlier) + 1}: {self.rule}>"


def change(before: Rule | None, after: Rule, growing: bool) -> tuple[str, str]:
    """A move's action and condition, from the rules on either side of it."""
    if before is None:
        return "start", ""
    came = [c for c in after.conditions if c not in before.conditions]
    went = [c for c in before.conditions if c not in after.conditions]
    if not came:
        return "drop", str(went[0])
    return ("add" if not went else "narrow" if growing else "widen"), str(came[0])
