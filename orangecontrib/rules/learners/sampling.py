"""How a table's rows came about: what their weights mean, and which of them belong together."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Domain, Table, Variable

from ..induction.table.evidence import Evidence, may_be_counts, weigh_evidence
from ..induction.table.units import are_groups
from ..model.matching.columns import Columns, dense_column
from ..model.matching.names import name_list
from ..model.text import spell_name
from .parameters import named_column

#: What the parameters `weights` and `groups` may be.
WEIGHTS, GROUPS = ("auto", "counts", "importance"), (str, None)
#: How the note begins. Widgets warn of it.
LEFT_OUT_NUMBERING = "Left out, as it numbers the rows"
_IS_TARGET = "is the target. Name the column that tells whose row it is."

FEWEST_NUMBERED_ROWS = 20
#: A row number may be repeated once in so many rows.
_ROWS_PER_REPEAT = 30
#: Names that repeat only in duplicate rows have at most so many distinct rows each, on average.
_MOST_NAMESAKES = 1.1
#: A note gives the evidence if it is less than this fraction of the rows.
_NOTED_EVIDENCE = 0.75


class Sampling(NamedTuple):
    """A learner's `weights` and `groups`, and the features that only number the rows."""

    weights: str = "auto"
    groups: str | None = "auto"
    row_numbers: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        data: Table,
        weights: str = "auto",
        groups: str | None = "auto",
        wanted: Collection[str] = (),
    ) -> "Sampling":
        """The `wanted` features are never taken for row numbers, and nor is the only one."""
        if groups not in ("auto", None):
            others = {v.name: _IS_TARGET for v in data.domain.class_vars}
            columns = (*data.domain.attributes, *data.domain.metas)
            groups = named_column("groups", str(groups), columns, others).name
        features = [v for v in data.domain.attributes if v.name != groups]
        if data.domain.attributes and not features:
            raise ValueError(f"groups names '{groups}', the only feature. Rules need another.")
        found = [v.name for v in _row_numbers(data) if v.name not in (groups, *wanted)]
        return cls(weights, groups, tuple(found) if len(found) < len(features) else ())

    def features(self, domain: Domain) -> list[Variable]:
        """Those that rules may use."""
        return [v for v in domain.attributes if v.name not in (self.groups, *self.row_numbers)]

    def set_aside(self, data: Table) -> Table:
        """The table with the other features among its metas, where no preprocessor reads them."""
        domain, features = data.domain, self.features(data.domain)
        others = [variable for variable in domain.attributes if variable not in features]
        if not others:
            return data
        return data.transform(Domain(features, domain.class_vars, [*domain.metas, *others]))


class TableEvidence:
    """The evidence, or effective sample size, of a table or of some of its `rows`.

    `y` and `weights` are those of the same rows.

    Attributes
    ----------
    features
        Those that rules may use, sorted by their contents.
    groups
        The name of the column whose rows belong together, or None.
    """

    def __init__(
        self,
        data: Table,
        y: np.ndarray,
        weights: np.ndarray,
        sampling: Sampling,
        rows: np.ndarray | None = None,
        check: Callable[[], object] = lambda: None,
    ) -> None:
        if sampling.weights == "counts" and np.any(weights != np.round(weights)):
            raise ValueError(
                "weights='counts' needs whole row weights, and some are not. "
                "Round them, or choose weights='importance'."
            )
        features = sorted(sampling.features(data.domain), key=lambda variable: variable.name)
        columns = Columns(data.domain, data.X, rows)

        def read(column: int) -> np.ndarray:
            check()
            return columns.read(features[column])

        def groups_by(name: str) -> np.ndarray:
            check()
            if name not in data.domain:
                raise ValueError(f"A preprocessor removed '{name}', which groups names.")
            return cell_ranks(data.get_column(name)[slice(None) if rows is None else rows])

        weigh = partial(weigh_evidence, read, len(features), y, weights, sampling.weights)
        self.groups = None if sampling.groups == "auto" else sampling.groups
        self.found: Evidence = weigh(None if self.groups is None else groups_by(self.groups))
        candidates = {}
        for meta in data.domain.metas if sampling.groups == "auto" else ():
            groups = groups_by(meta.name)
            if are_groups(
                groups, y, map(read, range(len(features)))
            ) and self._tell_more_than_copies(groups):
                candidates[groups.max(), meta.name] = groups
        if candidates:
            # Take the largest groups: a clinic also keeps each of its patients' rows together.
            _, self.groups = widest = min(candidates)
            self.found = weigh(candidates[widest])
        self.features = [features[column] for column in self.found.columns]
        self._sampling, self._y, self._weights = sampling, y, weights

    def _tell_more_than_copies(self, groups: np.ndarray) -> bool:
        """False for a column of names that repeat only where the whole row is a duplicate."""
        n_pairs = np.unique([groups, self.found.places], axis=1).shape[1]
        return not self.found.has_copies or n_pairs > _MOST_NAMESAKES * (groups.max() + 1)

    def notes(self) -> list[str]:
        """What was assumed of the rows, and how to say otherwise."""
        sampling, found, notes = self._sampling, self.found, []
        if names := sampling.row_numbers:
            notes.append(
                f"{LEFT_OUT_NUMBERING}: {name_list(names)}. To bring back a measurement such as a "
                "year, give it a direction or cuts in CN2 EVC Rules; in a script, "
                f"monotone={{{names[0]!r}: 0}} allows both directions."
            )
        worth = f"the table holds the evidence of {found.weights.sum():,.0f} rows."
        is_less = found.weights.sum() < _NOTED_EVIDENCE * len(self._y)
        if self.groups is not None:
            notes.append(f"Rows with the same {spell_name(self.groups)} form a group, so {worth}")
            if sampling.groups == "auto":
                notes[-1] += " If they are independent, choose no groups (groups=None)."
        elif is_less and found.has_copies:
            notes.append(
                f"With its copies, {worth} If identical rows are separate cases, choose counts "
                "for the row weights (weights='counts')."
            )
        elif is_less and not found.are_counts:
            notes.append(f"With its uneven weights, {worth}")
        is_guessed = sampling.weights == "auto" and may_be_counts(self._y, self._weights)
        if is_guessed and not found.are_counts:
            notes.append(
                "The row weights were read as importance, like a survey's. If they count rows, "
                "say so (weights='counts')."
            )
        return notes


def cell_ranks(column: np.ndarray) -> np.ndarray:
    """Each cell's rank among the distinct ones. An unknown cell is a group by itself."""
    if column.dtype == object:
        column = pd.Series(column, dtype="string").str.strip().replace("", None)
    ranks, distinct = pd.factorize(column, sort=True)
    ranks[ranks < 0] = len(distinct) + np.arange(np.count_nonzero(ranks < 0))
    return ranks


def _row_numbers(data: Table) -> list[Variable]:
    """Distinct whole numbers that leave few gaps, or that rise through rows sorted by class."""
    if data.is_sparse() or len(data) < FEWEST_NUMBERED_ROWS:
        return []
    # A few rows are enough to pass over nearly all columns of a wide or long table.
    first = np.sort(data.X[: 2 * _ROWS_PER_REPEAT], axis=0)
    repeats, fractions = np.sum(first[1:] == first[:-1], axis=0), first > np.floor(first)
    found = []
    for column in np.flatnonzero((2 * repeats < len(first)) & ~fractions.any(axis=0)):
        variable, values = data.domain.attributes[column], dense_column(data.X, column)
        known = values[np.isfinite(values)]
        if variable.is_continuous and not variable.is_time and _are_numbering(known, data):
            found.append(variable)
    return found


def _are_numbering(values: np.ndarray, data: Table) -> bool:
    slips = len(data) - len(pd.unique(values))
    if slips > len(data) // _ROWS_PER_REPEAT or np.any(values > np.floor(values)):
        return False
    if np.ptp(values) < 2 * len(values):
        return True
    steps, y = np.diff(values), data.Y[~np.isnan(data.Y)]
    in_order = min(np.sum(steps <= 0), np.sum(steps >= 0)) <= 2 * slips
    return bool(
        in_order
        and data.domain.has_discrete_class
        and np.count_nonzero(np.diff(y)) < len(np.unique(y))
    )
