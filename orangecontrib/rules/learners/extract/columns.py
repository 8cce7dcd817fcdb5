"""A source's rules on the columns of its input, with the meaning that they had in the source.

One-hot coding and rescaling are undone. Imputation is part of what a rule means, so it stays,
as a column of the same name and units. Any other derived column is kept as it is.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Identity, Indicator, Indicator1, Lookup, Normalizer

from ...induction.table.cuts import neighbours
from ...model import Condition, Interval, Rule, ValueSet
from ...model.columns import dense_column
from ...model.merging import is_impossible, merged
from ...rounding import roundest
from .source import SourceRules

#: The relative error that rescaling a number there and back can make.
_RESCALING_ERROR = 1e-13


def on_input_columns(
    source: SourceRules, data: Table, check: Callable[[], None]
) -> tuple[list[Rule], Domain]:
    """The rules that some row could meet, with one condition per column, and their domain."""
    by_origin: dict[Variable, list[_Test]] = defaultdict(list)
    for condition in dict.fromkeys(c for rule in source.rules for c in rule.conditions):
        test = _Test(condition, data.domain)
        by_origin[test.origin].append(test)

    columns = {variable.name: variable for variable in data.domain.attributes}
    restated: dict[Condition, list[Condition]] = {}
    for origin, tests in by_origin.items():
        if origin.is_discrete:
            columns[origin.name] = variable = _filled_categories(origin, tests)
            restated |= {test.condition: [test.on_categories(variable)] for test in tests}
            continue
        columns[origin.name] = variable = _filled_numbers(origin, tests)
        values = np.unique(dense_column(data.transform(Domain([origin])).X, 0))
        for test in tests:
            check()
            restated[test.condition] = test.on_numbers(variable, values, source.precision)

    domain = Domain(list(columns.values()), data.domain.class_var)
    rules = []
    for rule in source.rules:
        conditions = merged(part for c in rule.conditions for part in restated[c])
        if not any(map(is_impossible, conditions)):
            target = domain.class_var.values.index(rule.class_name)
            rules.append(Rule(conditions, target, domain, quality=rule.quality))
    return rules, domain


class _Test:
    """A source's condition as a test of `origin`, the earliest column that it can be put on."""

    def __init__(self, condition: Condition, given: Domain) -> None:
        self.condition, self.origin = condition, condition.variable
        self._steps: list = []
        while not (self.origin.name in given and given[self.origin.name] == self.origin):
            step = self.origin.compute_value
            rescales = isinstance(step, Normalizer) and step.factor > 0
            if not (rescales or isinstance(step, _UNDONE)):
                break
            self._steps.insert(0, step)
            self.origin = step.variable

    def seen(self, values: np.ndarray) -> np.ndarray:
        """Values of the origin as the source sees them."""
        for step in self._steps:
            values = np.asarray(step.transform(values), dtype=float)
        return values

    def unscaled(self, seen: float) -> float:
        for step in reversed(self._steps):
            if isinstance(step, Normalizer):
                seen = seen / step.factor + step.offset
        return float(seen)

    def verdicts(self) -> np.ndarray:
        """Whether each category of the origin meets the condition; last, an unknown value."""
        codes = np.append(np.arange(len(self.origin.values)), np.nan)
        return replace(self.condition, unseen=frozenset()).meets(self.seen(codes))

    def on_categories(self, variable: Variable) -> Condition:
        if not self.is_comparison:
            return replace(self.condition, variable=variable)
        met = self.verdicts()[: len(variable.values)]
        return ValueSet(variable, frozenset(np.flatnonzero(met).tolist()))

    def on_numbers(
        self, variable: Variable, values: np.ndarray, precision: float
    ) -> list[Condition]:
        """A condition per end. `values` are the origin's, and each stays on its side."""
        test = self.condition
        if any(isinstance(step, Normalizer) for step in self._steps):
            precision = max(precision, _RESCALING_ERROR)
        if not isinstance(test, Interval) or not precision or test.low is test.high is None:
            return [replace(test, variable=variable)]
        ends: list[Condition] = []
        if test.low is not None:
            cut, is_below = self._cut(test.low, not test.low_closed, values, precision)
            ends.append(Interval(variable, low=cut, low_closed=not is_below))
        if test.high is not None:
            cut, is_below = self._cut(test.high, test.high_closed, values, precision)
            ends.append(Interval(variable, high=cut, high_closed=is_below))
        return ends

    @property
    def is_comparison(self) -> bool:
        return isinstance(self.condition, Interval | ValueSet)

    @property
    def fill(self) -> float:
        """The number that the source takes an unknown value for; NaN if it imputes none."""
        return self.unscaled(self.seen(np.array([np.nan]))[0])

    def _cut(
        self, seen_cut: float, closed: bool, values: np.ndarray, precision: float
    ) -> tuple[float, bool]:
        """The roundest cut that the source cannot tell from its own, and if it lies below it."""
        is_below = Interval(self.origin, high=seen_cut, high_closed=closed).meets
        exact = self.unscaled(seen_cut)
        # The last is the unknown value: the source imputes it in its own units.
        values = np.append(values[~np.isnan(values)], np.nan)
        below = is_below(self.seen(values))
        values[-1] = self.fill
        centre = self.unscaled(0.0)
        near = [abs(v - centre) for v in (exact, *neighbours(values, exact)) if np.isfinite(v)]
        slack = 2 * precision * max(near, default=0.0) + _RESCALING_ERROR * abs(centre)
        for cut in (roundest(exact - slack, exact + slack) if slack else exact), exact:
            own = bool(is_below(self.seen(np.array([cut])))[0])
            if np.array_equal(values <= cut if own else values < cut, below):
                return cut, own
        return float(values[below].max(initial=-np.inf)), True


_UNDONE = Identity | ReplaceUnknowns | Indicator | Indicator1 | Lookup


def _filled_numbers(origin: Variable, tests: list[_Test]) -> Variable:
    fill = tests[0].fill
    return origin if np.isnan(fill) else origin.copy(ReplaceUnknowns(origin, fill))


def _filled_categories(origin: Variable, tests: list[_Test]) -> Variable:
    """The column in which an unknown value meets the same tests as it does in the source."""
    verdicts = np.array([test.verdicts() for test in tests if test.is_comparison])
    count = len(origin.values)
    if not len(verdicts):
        return origin
    imputed = not np.isnan(tests[0].seen(np.array([np.nan]))[0])
    if not imputed and not verdicts[:, count].any():
        return origin
    alike = np.flatnonzero((verdicts[:, :count] == verdicts[:, count:]).all(axis=0))
    if len(alike):
        return origin.copy(ReplaceUnknowns(origin, int(alike[0])))
    # Imputed one-hot columns can make an unknown value unlike every category.
    values = (*origin.values, get_unique_names(list(origin.values), "unknown"))
    return DiscreteVariable(origin.name, values, compute_value=ReplaceUnknowns(origin, count))
