"""`compare`, and its result."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.data.util import get_unique_names

from ...model import RuleModel
from ...model.lineage import change_of_meaning
from ...model.matching import Data
from ...model.matching.given import GivenData
from ...model.print_names import labelled
from ...model.restating.readable import in_raw_units
from ...model.rule_model import row_weights
from ..answers import Target, with_all_columns
from ..inputs import check_model
from ..words import counted
from . import display
from .decisions import Decisions, decisions_of
from .pairing import Change, changes_of


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    old: RuleModel
    new: RuleModel
    #: An entry for each rule, or for each pair of an old and a new one.
    changes: list[Change]
    data: Data
    decisions: Decisions

    @property
    def stayed(self) -> list[Change]:
        return self.of_kind("stayed")

    @property
    def moved(self) -> list[Change]:
        return self.of_kind("moved")

    @property
    def came(self) -> list[Change]:
        return self.of_kind("came")

    @property
    def went(self) -> list[Change]:
        return self.of_kind("went")

    def of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    @property
    def changed(self) -> np.ndarray:
        """For each row of the data, whether its decision changed."""
        return np.not_equal(*self.decisions.decided)

    @property
    def changed_rows(self) -> Table:
        """Those rows, with both decisions and both predictions as metas."""
        rows, found = self.changed, self.decisions
        table = with_all_columns(self.data, self.new.original_domain)[rows]
        titles = [f"{age} {title}" for title in ("decision", found.title) for age in ("old", "new")]
        names = get_unique_names(table.domain, titles)
        variables = [DiscreteVariable(name, found.names) for name in names[:2]]
        variables += [ContinuousVariable(name, 3) for name in names[2:]]
        for variable, values in zip(variables, [*found.decided, *found.behind()]):
            table = table.add_column(variable, values[rows].astype(float), to_metas=True)
        table.name = "changed rows"
        return table

    def to_table(self) -> Table:
        """A row for each of `changes`."""
        return display.as_table(self)

    def __str__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def __repr__(self) -> str:
        changed = counted(self.changed.sum(), "decision")
        return f"<Comparison: {display.tally(self)}; {changed} changed>"


def compare(
    old: RuleModel,
    new: RuleModel,
    data: Data,
    target: str | int | None = None,
    cut_off: float | None = None,
    time: float | None = None,
) -> Comparison:
    """The rules that came, went, moved and stayed, and the rows whose decision changed.

    Rules are paired by the rows of `data` that they cover. Its outcomes may be unknown.

    With a `cut_off`, both models decide for the class `target` from that probability up. A number,
    or the risk by `time`, is high from the cut-off up; by default, from the old training mean.
    """
    check_model(old)
    check_model(new)
    Target.of(old).check_same(Target.of(new), ("the old model", "the new one"))
    data = GivenData(data, []).data
    if not row_weights(data).any():
        raise ValueError("The data has no rows, and rules are compared by the rows they cover.")
    decisions = decisions_of(labelled(old, data), new, data, target, cut_off, time)
    old, new = (labelled(_readable(model), data) for model in (old, new))
    return Comparison(old, new, changes_of(old, new, data, decisions), data, decisions)


def _readable(model: RuleModel) -> RuleModel:
    """In the data's own units if it can be, since each model rescales in its own way."""
    if any(map(change_of_meaning, model.used_variables)):
        with suppress(ValueError):
            return in_raw_units(model)
    return model
