"""A table as the arrays that induction reads, and induction's terms as a model's conditions."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable
from scipy.special import logsumexp

from ..induction.runtime.workers import Workers
from ..induction.table.binning import Binned
from ..induction.table.cuts import neighbours
from ..induction.table.evidence import Evidence, weigh_evidence
from ..induction.table.terms import Term, merge
from ..model import Condition, Interval, Missing, Rule, ValueSet
from ..model.columns import Columns, dense_column
from ..model.rule_model import row_weights
from ..model.text import is_dated
from ..rounding import roundest

_TIME_UNITS = (86400, 3600, 60, 1)


class Training:
    """The rows of a table that have a known class and a weight. The table is not copied.

    Attributes
    ----------
    kept
        The indices of those rows in the table; None if they are all of them.
    y, weights, class_counts
        Their class indices and weights, and the weight of each class value.
    present
        The class values that have rows.
    features
        Induction's columns. They are sorted by name, so that no tie depends on their order.
    """

    def __init__(self, data: Table, workers: Workers) -> None:
        self.domain, self.workers = data.domain, workers
        y = dense_column(data.Y, 0) if data.Y.ndim == 2 else data.Y
        weights = row_weights(data)
        if not np.all(np.isfinite(weights) & (weights >= 0)):
            raise ValueError(
                "Some row weights are negative, infinite or unknown. A weight counts how many "
                "times its row was seen: mend those weights or remove their rows."
            )
        if np.isnan(y).all():
            raise ValueError(
                f"No row has a known value of the target '{self.domain.class_var.name}'. "
                "Fill it in, or choose another target with Select Columns."
            )
        usable = ~np.isnan(y) & (weights > 0)
        if not usable.any():
            raise ValueError("Every row with a known class has weight 0. Give some a weight.")
        workers.check()
        self.kept = None if usable.all() else np.flatnonzero(usable)
        rows = slice(None) if self.kept is None else self.kept
        self.y, self.weights = y[rows].astype(np.intp), np.array(weights[rows])
        workers.check()
        self.class_counts = np.bincount(self.y, self.weights, len(self.domain.class_var.values))
        self.present = np.flatnonzero(self.class_counts)
        self.features = sorted(self.domain.attributes, key=lambda variable: variable.name)
        self._X = sp.csc_matrix(data.X) if sp.issparse(data.X) else data.X
        self.columns = Columns(self.domain, self._X, self.kept)
        self._conditions: dict[Term, Condition] = {}

    @cached_property
    def present_y(self) -> np.ndarray:
        """Each row's class as an index into `present`."""
        return np.searchsorted(self.present, self.y).astype(np.int32)

    @cached_property
    def evidence(self) -> Evidence:
        def read(column: int) -> np.ndarray:
            self.workers.check()
            return self.columns.read(self.features[column])

        return weigh_evidence(read, len(self.features), self.y, self.weights)

    @cached_property
    def binned(self) -> Binned:
        features, columns = self.features, self.columns
        categorical = [variable.is_discrete for variable in features]
        return Binned(lambda j: columns.read(features[j]), categorical, self.weights, self.workers)

    def rule(self, terms: Iterable[Term], target: int) -> Rule:
        """A search's steps as a rule for the class value `target`, not yet counted."""
        return Rule(tuple(map(self.condition, merge(terms))), int(target), self.domain)

    def counted(self, rule: Rule, literal: bool = False) -> Rule:
        return rule.counted(self.columns, self.y, self.weights, literal, self.workers.check)

    def condition(self, term: Term) -> Condition:
        """The term in its shortest form, with the roundest cuts that split the rows as it does."""
        if term not in self._conditions:
            self.workers.check()
            self._conditions[term] = self._convert(term, self.features[term.column])
        return self._conditions[term]

    def intercepts(self, of_present: np.ndarray) -> np.ndarray:
        """Intercepts for all class values, as the log probabilities when no rule fires.

        A class with no rows gets about 0.01/N.
        """
        rare = 0.01 / max(self.class_counts.sum(), 1.0)
        intercepts = np.full(len(self.class_counts), np.log(rare))
        intercepts[self.present] = of_present - logsumexp(of_present)
        return intercepts

    def _convert(self, term: Term, variable: Variable) -> Condition:
        if term.missing:
            return Missing(variable)
        if term.categories is None:
            low, high = (self._round(variable, cut) for cut in (term.low, term.high))
            return Interval(variable, low, high)
        # Unseen categories count as unknown on either side, so they go where they are not printed.
        seen = set(np.flatnonzero(self.binned.bins[term.column] >= 0).tolist())
        others = seen - term.categories
        if len(others) < len(term.categories):
            return ValueSet(variable, frozenset(range(len(variable.values))) - others)
        return ValueSet(variable, term.categories)

    def _round(self, variable: Variable, cut: float | None) -> float | None:
        if cut is None:
            return None
        low, high = neighbours(self.columns[variable], cut)
        if is_dated(variable):
            offset = variable.timezone.utcoffset(None)
            shift = offset.total_seconds() if offset else 0.0
            for unit in _TIME_UNITS:
                first, end = np.ceil((np.array([low, high]) + shift) / unit)
                if first < end and np.isfinite(first + end):
                    return float((first + end - 1) // 2 * unit - shift)
        return roundest(low, high)


def copy_groups(data: Table) -> np.ndarray:
    """A number per row, which only a row and its copies share. Resamples keep those together."""
    training, groups = Training(data, Workers()), np.arange(len(data))
    if training.evidence.has_copies:
        usable = groups.copy() if training.kept is None else training.kept
        groups[usable] = usable[training.evidence.rows[training.evidence.group]]
    return groups
