"""What the user knows, checked against a table: `monotone`, `cuts`, `ordered` and the rest."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from numbers import Real
from typing import Any

import numpy as np
from Orange.data import Domain, Variable
from Orange.preprocess.discretize import Discretizer
from sklearn.metrics import roc_auc_score

from ...induction.table.binning import CATEGORY_BINS
from ...induction.table.knowledge import Knowledge as IndexedKnowledge
from ...model import Condition, Interval, Rule, ValueSet
from ...model.conditions import Ramp
from ...model.lineage import rescalings
from ...model.matching.names import class_index
from ...model.outcomes import outcome_of
from ...model.reading import RuleTextError
from ...model.reading.lines import RuleReader, checked
from ..column_notes import likely_codes
from ..search_table import SearchTable
from ..training import Training
from .parameters import Parameters
from .typed_columns import named_feature, typed_numbers

#: How far a column's AUC must lie on the wrong side of a half, and how many standard errors.
_PLAIN_AUC, _PLAIN_ERRORS = 0.1, 4


class Knowledge:
    """A learner's knowledge in the terms of `domain`. Cuts were typed in the units of `given`.

    Columns go by their exact names here. What cannot hold is a ValueError that names it.
    """

    def __init__(self, learner: Parameters, domain: Domain, given: Domain) -> None:
        self._domain, self._given, self._negations = domain, given, learner.negations
        classes = domain.class_var
        # With a time and an event, it names the event's value.
        named = None if classes is None else learner.target_class
        self._is_class_guessed = named is None and domain.has_discrete_class
        self.is_one_sided = named is not None
        #: The class whose probability is monotone; for a number or a risk, "higher".
        self.watched = (
            len(outcome_of(domain).targets) - 1
            if named is None
            else class_index("target_class", named, classes)
        )
        self.ordered = {self._in_order(name) for name in learner.ordered or ()}
        self.cuts: dict[str, list[float]] = self._by_column("cuts", learner.cuts, self._cuts)
        self.monotone: dict[str, int] = self._by_column("monotone", learner.monotone, self._sign)
        self.monotone = {name: sign for name, sign in self.monotone.items() if sign}
        self.ordered |= {name for name in self.monotone if domain[name].is_discrete}
        self.kept = self._read(learner.keep) if learner.keep else []
        if isinstance(learner.max_rules, Real) and len(self.kept) > learner.max_rules:
            raise ValueError(
                f"keep has {len(self.kept)} rules, but max_rules is {learner.max_rules}. "
                "Raise the limit, or keep fewer."
            )

    def indexed(self, table: SearchTable) -> IndexedKnowledge:
        """For induction, which numbers the columns, and the classes that have rows."""
        if self._is_class_guessed:
            for name, sign in self.monotone.items():
                self._check_class(table.training, self._domain[name], sign)
        present = table.training.present.tolist()
        categorical = [v for v in self._domain.attributes if v.is_discrete and not self._negations]
        return IndexedKnowledge(
            {table.index[name]: sign for name, sign in self.monotone.items()},
            present.index(self.watched) if self.watched in present else None,
            {table.index[variable.name]: len(variable.values) for variable in categorical},
            frozenset(table.index[name] for name in self.ordered),
        )

    def wordings(self, condition: Condition, target: int) -> list[Condition]:
        """The condition, or its pieces, as far as a rule for that class may have them."""
        pieces = self._pieces(condition) if isinstance(condition, ValueSet) else [condition]
        return [piece for piece in pieces if self._is_monotone(piece, target)]

    def _pieces(self, condition: ValueSet) -> list[Condition]:
        """Runs of neighbours in an ordered column, and sets that print with no negation."""
        sets = [sorted(condition.values)]
        if condition.variable.name in self.ordered:
            runs = groupby(enumerate(sets[0]), lambda pair: pair[1] - pair[0])
            sets = [[code for _, code in run] for _, run in runs]
        if not self._negations:
            most = max(len(condition.variable.values) // 2, 1)
            sets = [codes[at : at + most] for codes in sets for at in range(0, len(codes), most)]
        return [replace(condition, values=frozenset(codes)) for codes in sets]

    def _is_monotone(self, condition: Condition, target: int) -> bool:
        """Whether a step in the direction that favours the class can only make it hold."""
        sign = self.monotone.get(condition.variable.name, 0) * (1 if target == self.watched else -1)
        if isinstance(condition, Ramp):
            return sign * (condition.end - condition.start) >= 0
        if sign and isinstance(condition, Interval):
            return (condition.high if sign > 0 else condition.low) is None
        if sign and isinstance(condition, ValueSet):
            holds = [code in condition.values for code in range(len(condition.variable.values))]
            return holds[::sign] == sorted(holds)
        return True

    def _check_class(self, training: Training, variable: Variable, sign: int) -> None:
        """A direction that the data plainly contradicts was likely meant for another class."""
        column = training.columns[variable]
        known = ~np.isnan(column) & ~np.isin(column, likely_codes(variable, column))
        is_watched, weights = training.y[known] == self.watched, training.as_rows[known]
        if not (sizes := np.bincount(is_watched, weights, 2)).all():
            return
        against = sign * (0.5 - roc_auc_score(is_watched, column[known], sample_weight=weights))
        if against > max(_PLAIN_AUC, _PLAIN_ERRORS * math.sqrt(np.sum(1 / sizes) / 12)):
            name = self._domain.class_var.values[self.watched]
            said, seen = ("rises", "falls")[::sign]
            raise ValueError(
                f"The direction (monotone) says that the probability of '{name}', the last class, "
                f"only {said} with '{variable.name}', but in the data it plainly {seen}. If you "
                "meant another class, make that the target class (target_class), or turn the "
                f"direction round. To insist, make '{name}' the target class."
            )

    def _by_column(self, parameter: str, given: Mapping | None, read: Any) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in (given or {}).items():
            variable = named_feature(parameter, name, self._domain, self._given)
            known = read(variable, value)
            if found.setdefault(variable.name, known) != known:
                raise ValueError(f"{parameter} says two things of '{variable.name}'. Keep one.")
        return found

    def _in_order(self, name: Any) -> str:
        variable = named_feature("ordered", name, self._domain, self._given)
        if not variable.is_discrete:
            raise ValueError(f"ordered names '{variable.name}', which is numeric. Leave it out.")
        if len(variable.values) > CATEGORY_BINS:
            raise ValueError(
                f"ordered names '{variable.name}', which has over {CATEGORY_BINS:,} values. "
                "Make it numeric with Edit Domain."
            )
        return variable.name

    def _sign(self, variable: Variable, sign: Any) -> int:
        if isinstance(sign, bool) or not isinstance(sign, Real) or sign not in (-1, 0, 1):
            raise ValueError(
                f"monotone must give '{variable.name}' 1 (never falls) or -1 (never rises), "
                f"not {sign!r}."
            )
        binned = isinstance(variable.compute_value, Discretizer)
        many = variable.is_discrete and len(variable.values) > 2
        if sign and many and not binned and variable.name not in self.ordered:
            raise ValueError(
                f"monotone names '{variable.name}', whose values have no order. If they are listed "
                "from low to high, name it in ordered too; Edit Domain reorders them."
            )
        return int(sign)  # type: ignore[call-overload]

    def _cuts(self, variable: Variable, cuts: Any) -> list[float]:
        name = variable.name
        if variable.is_discrete:
            raise ValueError(f"cuts names '{name}', which is categorical and cannot be cut.")
        original = next((v for v in self._given.attributes if v.name == name), variable)
        steps = rescalings(original, variable)
        if steps is None:
            raise ValueError(f"cuts names '{name}', whose numbers a preprocessor has changed.")
        values = set()
        for value in typed_numbers("cuts", original, cuts):
            for step in steps:
                value = (value - step.offset) * step.factor
            values.add(value)
        if len(values) > CATEGORY_BINS:
            raise ValueError(
                f"cuts has {len(values):,} for '{name}'; the limit is {CATEGORY_BINS:,}."
            )
        return sorted(values)

    def _read(self, text: str) -> list[Rule]:
        """The kept rules, each once. A default rule is left to the intercepts."""
        try:
            lines = checked(RuleReader(self._domain, self._given).lines(text))
        except RuleTextError as error:
            raise ValueError(f"In the rules to keep: {error}") from error
        rules = [line.rule for line in lines if line.rule and line.rule.conditions]
        for rule in rules:
            for condition in rule.conditions:
                if clash := self._clash(condition, rule):
                    raise ValueError(f"The kept rule {rule} {clash}. Change one of them.")
        return list(dict.fromkeys(rules))

    def _clash(self, condition: Condition, rule: Rule) -> str | None:
        name = condition.variable.name
        is_ramp = isinstance(condition, Ramp)
        if is_ramp and sum(c.variable.name == name for c in rule.conditions) > 1:
            return f"has both a graded condition and another on '{name}'"
        if isinstance(condition, Interval | Ramp):
            ends = (
                [condition.start, condition.end]
                if isinstance(condition, Ramp)
                else [cut for cut, _ in condition.ends]
            )
            allowed = self.cuts.get(name, ends)
            if not all(any(math.isclose(end, cut) for cut in allowed) for end in ends):
                return f"has a cut that cuts does not allow on '{name}'"
        elif isinstance(condition, ValueSet) and condition.values:
            codes, n_values = sorted(condition.values), len(condition.variable.values)
            if name in self.ordered and codes[-1] - codes[0] >= len(codes):
                return f"skips a value of '{name}', which is ordered"
            if not self._negations and n_values < 2 * len(codes) < 2 * n_values:
                return f"reads as a negation of '{name}', and negations is off"
        if not self._is_monotone(condition, rule.target):
            return f"goes against the direction that monotone gives '{name}'"
        return None
