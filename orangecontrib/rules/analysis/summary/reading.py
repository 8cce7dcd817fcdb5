"""A model's rules as clauses on the columns that a reader finds in the table."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from Orange.data import Table, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.transformation import Identity, Lookup

from ...model import Condition, Interval, Missing, RuleModel, ValueSet
from ...model.conditions import Ramp
from ...model.lineage import change_of_meaning, lineage
from ...model.matching import Data, Matcher, MatchError
from ...model.restating.readable import with_short_cuts
from ...model.restating.undoing import Undone
from ...model.text import is_dated, roundest_moment
from ...model.unknown_codes import UnknownCodes
from ...rounding import as_decimals, roundest
from .clauses import END, START, Categories, Clause, Column, Cut, Numbers, united


def read_premises(model: RuleModel, data: Data, rows: np.ndarray) -> list[tuple[Clause, ...]]:
    """For each rule, a clause per column, on these rows. Preprocessing is undone if it can be."""
    reader = _Reader(model, data, rows)
    return [_merged([*map(reader.clause, rule.conditions)]) for rule in model.rules]


class _Reader:
    def __init__(self, model: RuleModel, data: Data, rows: np.ndarray) -> None:
        categorical = {c for v in model.used_variables for c in lineage(v) if c.is_discrete}
        self._matcher = Matcher(data, model.domain, model.original_domain, categorical)
        self._given = data.domain if isinstance(data, Table) else model.original_domain
        self._rows = rows
        self._columns: dict[Variable, Column] = {}
        self._sorted: dict[Variable, np.ndarray] = {}

    def clause(self, condition: Condition) -> Clause:
        test = Undone(condition, self._is_readable)
        raw = test.on_known_values() if test.steps else condition
        column = None if raw is None else self._origin(test)
        if raw is None or column is None:
            return _clause(self._column(condition.variable), condition, condition.frequency)
        if column.variable.is_continuous and (test.is_rescaled or test.sorter):
            if column.variable not in self._sorted:
                self._sorted[column.variable] = np.unique(column.values[~column.unknown])
            raw = with_short_cuts(raw, test, self._sorted[column.variable])
        return _clause(column, raw, condition.frequency)

    def _is_readable(self, variable: Variable) -> bool:
        """Renaming is not undone, since the new names are those that the reader knows."""
        steps = [column.compute_value for column in lineage(variable)[:-1]]
        if all(isinstance(step, Identity | Lookup | UnknownCodes) for step in steps):
            return True
        return variable in self._given and not change_of_meaning(variable)

    def _origin(self, test: Undone) -> Column | None:
        """If the table has it only rescaled or binned, values that the rules treat alike."""
        with suppress(MatchError):
            return self._column(test.origin)
        made = test.condition.variable
        values = self._matcher.column(made)[self._rows]
        if isinstance(made.compute_value, Discretizer):
            inside = np.nextafter([-np.inf, *test.edges(), np.nan], np.inf)
            values = inside[np.nan_to_num(values, nan=-1).astype(np.intp)]
        elif test.is_rescaled and not test.sorter:
            zero, one = test.unscaled(0.0), test.unscaled(1.0)
            values = (zero + (one - zero) * values).round(9 - math.floor(math.log10(one - zero)))
        else:
            return None
        return self._columns.setdefault(test.origin, Column(test.origin, values))

    def _column(self, variable: Variable) -> Column:
        if variable not in self._columns:
            values = self._matcher.column(variable)[self._rows]
            values = values if variable.is_discrete else as_decimals(values)
            self._columns[variable] = Column(variable, values)
        return self._columns[variable]


def _clause(column: Column, condition: Condition, frequency: float) -> Clause:
    match condition:
        case Ramp():
            return _step(column, condition, frequency)
        case Interval(low=low, high=high):
            start = START if low is None else Cut(low, not condition.low_closed)
            end = END if high is None else Cut(high, condition.high_closed)
            return Numbers(column, united([(start, end)]))
        case ValueSet(values=values):
            names = column.variable.values
            chosen = {condition.variable.values[code] for code in values}
            return _categories(column, {i for i, name in enumerate(names) if name in chosen})
    assert isinstance(condition, Missing)
    return Clause(column)


def _categories(column: Column, codes: set[int]) -> Categories:
    """It names the values that it leaves out if those are fewer. Then new categories meet it."""
    count = len(column.variable.values)
    is_negated = len(codes) > max(count - len(codes), 1) and (len(codes) > 2 or count == 2)
    return Categories(column, frozenset(codes | {count} if is_negated else codes))


def _step(column: Column, ramp: Ramp, frequency: float) -> Numbers:
    """The rows that meet it more than the training rows do on average, from a round number on.

    Where the outcome follows the ramp, no other cut has a larger excess.
    """
    share, length = min(max(frequency, 0.05), 0.95), ramp.end - ramp.start
    centre, reach = ramp.start + share * length, min(share / 2, (1 - share) / 2, 0.1) * abs(length)
    near = centre - reach, centre + reach
    moment = roundest_moment(column.variable, *near) if is_dated(column.variable) else None
    cut = Cut(roundest(*near) if moment is None else moment, True)
    # An end that is next to the cut would only make a sliver of a band.
    ends = [end for end in (ramp.start, ramp.end) if abs(end - cut.value) > abs(length) / 4]
    span = (cut, END) if length > 0 else (START, cut)
    return Numbers(column, (span,), tuple(Cut(end, True) for end in ends))


def _merged(clauses: Sequence[Clause]) -> tuple[Clause, ...]:
    kept: dict[tuple[Column, type], Clause] = {}
    for new in clauses:
        old = kept.get(key := (new.column, type(new)))
        if isinstance(old, Categories) and isinstance(new, Categories):
            new = replace(new, codes=old.codes & new.codes)
        elif isinstance(old, Numbers) and isinstance(new, Numbers):
            both = ((max(a, c), min(b, d)) for a, b in old.spans for c, d in new.spans)
            new = Numbers(new.column, united(both), old.bends + new.bends)
        kept[key] = new
    return tuple(kept.values())
