"""The rows on which models are tested: their outcomes, and which of them belong together."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from Orange.base import Model
from Orange.data import Domain, Table

from ...induction.table.units import FEWEST_GROUPS, Agreement
from ...learners.sampling import Sampling, cell_ranks
from ...model.matching import Matcher
from ...model.matching.names import AbsentColumns, name_list, quoted
from ...model.outcomes import Amounts, Classes, Outcome, Survival
from ...model.rule_model import row_weights
from ..answers import Target
from ..inputs import training_rows
from ..observations import Observations, outcome_labels
from ..words import counted

#: A needless group does no harm to an interval, so this asks for less than a learner does.
_STANDARD_ERRORS = 2


class Cohort:
    """The rows of `table` that have a known outcome and a weight above 0.

    Attributes
    ----------
    kept
        Their indices in `table`.
    y
        Their encoded outcomes.
    n_unknown
        How many rows were left out for their unknown outcome.
    groups
        The name of the column whose rows belong together, or None.
    """

    def __init__(self, table: Table, target: Target, y: np.ndarray, sampling: Sampling) -> None:
        self.target, weights = target, row_weights(table)
        is_known = np.isfinite(y).reshape(len(y), -1).all(axis=1)
        self.n_unknown = int(np.sum(~is_known & (weights > 0)))
        self.kept = np.flatnonzero(is_known & (weights > 0))
        if not len(self.kept):
            raise ValueError(f"No row has both a weight above 0 and a value for {target}.")
        self.table = table if len(self.kept) == len(table) else table[self.kept]
        self.y = y[self.kept].astype(np.intp if target.has_classes else float)
        self.weights = weights[self.kept]
        self.outcome = self._outcome()
        self._check_variety()

        if sampling.groups == "auto":
            found = _agreeing_meta(self.table, outcome_labels(self.y, self.weights))
            sampling = sampling._replace(groups=found or "auto")
        self.observations = rows = Observations(self.table, self.y, sampling)
        self.groups: str | None = rows.parameters["groups"]
        self.are_counts = rows.parameters["weights"] == "counts"

    @property
    def counts(self) -> np.ndarray:
        """How many rows each stands for."""
        return self.weights if self.are_counts else np.ones(len(self.y))

    def shared_groups(self, model: Model) -> str | None:
        """If the model learned from other rows of these groups, a sentence that says so."""
        training = training_rows(model)
        if self.groups is None or training is None or self.groups not in training.domain:
            return None
        ours, theirs = (_names_in(table, self.groups) for table in (self.table, training))
        if not (shared := len(ours & theirs)):
            return None
        return (
            f"{quoted(model.name)} learned from other rows of {shared:,} of these {len(ours):,} "
            f"groups by {quoted(self.groups)}, so it may do worse on new groups."
        )

    def _outcome(self) -> Outcome:
        variable, ends = self.target
        kind = Classes if self.target.has_classes else Amounts
        blank = Survival(variable, np.zeros(0), ends.time) if ends else kind(variable, np.zeros(0))
        return replace(blank, counts=blank.tally(self.y, self.weights))

    def _check_variety(self) -> None:
        if why := self.outcome.why_constant():
            raise ValueError(f"A model cannot be tested on this data, as {why}")
        if self.target.ends and not self.y[:, 1].any():
            raise ValueError(f"No row has the event {self.outcome.event(0)}. Add rows that do.")


def outcomes_in(data: Table | pd.DataFrame, target: Target) -> np.ndarray:
    """Each row's class index, number, or time and event. NaN is unknown."""
    variables = list(target.ends or [target.variable])
    matcher = Matcher(data, Domain(variables), marked=[v for v in variables if v.is_discrete])
    try:
        columns = [*map(matcher.column, variables)]
    except AbsentColumns as error:
        raise ValueError(
            f"The data has no target {quoted(error.names[0])}, so the predictions cannot be "
            "checked. Give rows whose outcome is known, in a column of that name."
        ) from None
    variable = target.variable
    if variable.is_discrete and (n_others := np.sum(columns[-1] == len(variable.values))):
        raise ValueError(
            f"In {counted(n_others, 'row')}, {quoted(variable.name)} is none of the "
            f"model's classes, {name_list(variable.values)}. Rename the values with Edit Domain, "
            "or remove those rows."
        )
    if not target.ends:
        return columns[0]
    if np.any(columns[0] < 0):
        raise ValueError(f"The time {quoted(variables[0].name)} is negative in some rows. Mend it.")
    return target.ends.encode(*columns)


def _names_in(table: Table, column: str) -> set[str]:
    variable = table.domain[column]
    return set(map(variable.str_val, pd.unique(table.get_column(variable)))) - {"?"}


def _agreeing_meta(table: Table, labels: np.ndarray) -> str | None:
    """The meta with the largest of many small groups, whose rows agree in their outcome.

    In a measurement such as an age, the rows of neighbouring values agree as much.
    """
    found, ones = [], np.ones(len(table))
    for meta in table.domain.metas:
        groups = cell_ranks(table.get_column(meta))
        count = int(groups.max()) + 1
        if not max(FEWEST_GROUPS, len(table) / count) <= count < len(table):
            continue
        own, merged = (Agreement.of(numbers, labels, ones) for numbers in (groups, groups // 2))
        across = (math.prod(merged) - math.prod(own)) / (merged.pairs - own.pairs)
        chance = math.sqrt(1 / own.pairs + 1 / (merged.pairs - own.pairs))
        if own.correlation - max(across, 0) > max(_STANDARD_ERRORS * chance, across):
            found.append((count, meta.name))
    return min(found)[1] if found else None
