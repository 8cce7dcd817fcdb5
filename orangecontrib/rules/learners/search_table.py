"""The training rows as induction searches them, and its terms as a model's conditions."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from Orange.data import Variable

from ..induction.table.binning import NUMERIC_BINS, Binned
from ..induction.table.cuts import neighbours
from ..induction.table.ramps import Ramps
from ..induction.table.terms import Term, Terms, merge, split
from ..model import Condition, Interval, Missing, Rule, ValueSet
from ..model.conditions import Ramp
from ..model.lineage import is_rescaled, origin
from ..model.text import is_dated, roundest_moment
from ..rounding import roundest
from .training import Training

#: A column of no more values than this is a scale of levels, and not a measurement.
_FEW_LEVELS = 12


class SearchTable:
    """The distinct rows of `training.evidence`, in bins.

    `cuts` are the only ones of some numeric columns. `ordered` categorical columns are cut like
    numbers. Both go by name.

    Attributes
    ----------
    y
        Each distinct row's class, as an index into `training.present`.
    binned
        Their columns, in the order of `training.features`. Its weights are their evidence.
    """

    def __init__(
        self,
        training: Training,
        cuts: Mapping[str, Sequence[float]] | None = None,
        ordered: Collection[str] = (),
    ) -> None:
        self.training, self._features = training, training.features
        self.index = {variable.name: j for j, variable in enumerate(self._features)}
        fixed = {self.index[name]: values for name, values in (cuts or {}).items()}
        for j in map(self.index.__getitem__, ordered):
            fixed[j] = range(len(self._features[j].values) - 1)
        evidence, features, columns = training.evidence, self._features, training.columns
        self.y = training.present_y[evidence.rows]
        self.binned = Binned(
            lambda j: columns.read(features[j]).take(evidence.rows),
            [variable.is_discrete and j not in fixed for j, variable in enumerate(features)],
            evidence.weights,
            training.workers,
            fixed,
            evidence.units,
        )
        self._conditions: dict[Term, Condition] = {}

    @cached_property
    def weights(self) -> np.ndarray:
        """Per distinct row, the `as_rows` of it and its copies."""
        return np.bincount(self.training.evidence.places, self.training.as_rows)

    def ramps(self) -> Ramps:
        """None on the codes of categories, which are no amounts, even if made numeric."""
        coded = {j for j, v in enumerate(self._features) if v.is_discrete or origin(v).is_discrete}
        return Ramps(self.binned, lambda j, *ends: _roundest(self._features[j], *ends), coded)

    def rule(self, terms: Iterable[Term], target: int) -> Rule:
        """A search's steps as a rule for the class `target` of `y`, not yet counted."""
        conditions = tuple(map(self._condition, merge(terms)))
        return Rule(conditions, int(self.training.present[target]), self.training.domain)

    def path(self, rule: Rule) -> Terms:
        """The steps by which a search would come to any rule."""
        return split(tuple(map(self._term, rule.conditions)))

    def _term(self, condition: Condition) -> Term:
        column = self.index[condition.variable.name]
        if isinstance(condition, ValueSet) and column in self.binned.fixed_cuts:  # a run
            first, last = min(condition.values), max(condition.values)
            is_top = first and last == len(condition.variable.values) - 1
            return Term(column, first - 1 if first else None, None if is_top else last)
        if isinstance(condition, ValueSet):
            return Term(column, categories=condition.values & self.binned.seen(column))
        if isinstance(condition, Ramp):
            return Term(column, ramp=(condition.start, condition.end))
        if not isinstance(condition, Interval):
            return Term(column, missing=True)
        low, high = condition.low, condition.high
        if low is not None and condition.low_closed:
            low = math.nextafter(low, -math.inf)
        if high is not None and not condition.high_closed:
            high = math.nextafter(high, -math.inf)
        return Term(column, low, math.inf if low is high is None else high)

    def _condition(self, term: Term) -> Condition:
        """The term in its shortest form, with the roundest cuts that split the rows as it does."""
        if term not in self._conditions:
            self.training.workers.check()
            variable = self._features[term.column]
            convert = self._value_set if variable.is_discrete else self._interval
            self._conditions[term] = Missing(variable) if term.missing else convert(term, variable)
        return self._conditions[term]

    def _value_set(self, term: Term, variable: Variable) -> Condition:
        codes = range(len(variable.values))
        if term.categories is None:
            first, last = (
                -1 if term.low is None else term.low,
                codes[-1] if term.high is None else term.high,
            )
            return ValueSet(variable, frozenset(code for code in codes if first < code <= last))
        # Unseen categories count as unknown on either side, so they go where they are not printed.
        others = self.binned.seen(term.column) - term.categories
        if len(others) < len(term.categories) and 2 * len(term.categories) > len(codes):
            return ValueSet(variable, frozenset(codes) - others)
        return ValueSet(variable, term.categories)

    def _interval(self, term: Term, variable: Variable) -> Condition:
        if term.ramp:
            return Ramp(variable, *map(float, term.ramp))
        if term.column in self.binned.fixed_cuts:
            return Interval(variable, term.low, term.high)
        values = self.training.columns[variable]
        is_plain = not is_dated(variable) and not is_rescaled(variable)
        has_levels = is_plain and self._has_levels(term.column, values)
        low, high = (cut is not None and neighbours(values, cut) for cut in (term.low, term.high))
        if low and high and low[1] == high[0] and (has_levels or _are_whole(values, *low, *high)):
            return Interval(variable, high[0], high[0], low_closed=True)

        def between(below: float, above: float) -> float:
            is_level = has_levels and math.isfinite(below)
            return below if is_level else _roundest(variable, below, above)

        return Interval(variable, between(*low) if low else None, between(*high) if high else None)

    def _has_levels(self, column: int, values: np.ndarray) -> bool:
        """Whether a few values repeat, so that a cut between two would read as a value too."""
        n_bins = self.binned.n_bins[column]
        if n_bins >= NUMERIC_BINS or self.training.as_rows.sum() < 2 * n_bins:
            return False
        return bool(n_bins <= _FEW_LEVELS or _are_whole(values))


def _roundest(variable: Variable, low: float, high: float) -> float:
    moment = roundest_moment(variable, low, high) if is_dated(variable) else None
    return roundest(low, high) if moment is None else moment


def _are_whole(values: np.ndarray, *neighbouring: float) -> bool:
    """Whether a column holds whole numbers, and those given have none between them."""
    span = max(neighbouring, default=0) - min(neighbouring, default=0)
    return span <= 2 and not np.any(values > np.floor(values))
