"""A rule: its conditions, its class, and what training found out about it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from Orange.data import Domain, Variable

from .conditions import Condition, Missing, Ramp
from .matching import Data, Matcher
from .matching.columns import Columns, MatchedColumns
from .outcomes import Outcome, outcome_of


@dataclass(frozen=True, eq=False, repr=False)
class Rule:
    """IF all `conditions` THEN the class is the value with index `target`.

    For a number or a risk, `target` is 0 for lower and 1 for higher, and the weight has that sign.

    Rules are equal when they say the same, whatever their counts and weights.
    """

    conditions: tuple[Condition, ...]
    target: int
    domain: Domain
    #: What the rule adds to its class's score when it fires.
    weight: float = 0.0
    #: The tally of all the training rows that it covers: for classes, their counts.
    distribution: np.ndarray = field(default_factory=lambda: np.zeros(0))
    #: The accuracy, or the mean, to expect on unseen rows.
    quality: float = float("nan")
    #: For a time to an event: by how many events its rows looked better than the model expects.
    optimism: float = 0.0

    @property
    def coverage(self) -> float:
        """The number of training rows that the rule covers."""
        return outcome_of(self.domain).size(self.distribution)

    @property
    def accuracy(self) -> float:
        """The fraction of those rows that are in its class, or their mean target; NaN for none."""
        return outcome_of(self.domain).mean(self.distribution, self.target)

    @property
    def is_graded(self) -> bool:
        return any(isinstance(condition, Ramp) for condition in self.conditions)

    @property
    def output(self) -> int:
        """The index of the score that its weight goes to."""
        return outcome_of(self.domain).output(self.target)

    @property
    def premise(self) -> str:
        """The text between IF and THEN."""
        return " AND ".join(map(str, self.conditions)) or "TRUE"

    @property
    def class_name(self) -> str:
        return outcome_of(self.domain).targets[self.target]

    @property
    def variables(self) -> list[Variable]:
        """The columns that it tests."""
        return list(dict.fromkeys(condition.variable for condition in self.conditions))

    def covers(self, data: Data) -> np.ndarray:
        """A boolean per row of any table or DataFrame that has the rule's columns."""
        return self.meets(self.columns(data))

    def columns(self, data: Data) -> Columns:
        matcher = Matcher(data, self.domain, marked=tested_for_missing([self]))
        return MatchedColumns(matcher, self.variables)

    def meets(self, columns: Columns) -> np.ndarray:
        met = np.ones(columns.n_rows, dtype=bool)
        for condition in self.conditions:
            met &= condition.meets(columns[condition.variable])
        return met

    def degree(self, columns: Columns) -> np.ndarray:
        """How far each row's known values meet the rule. Counts go by this."""
        degree = np.ones(columns.n_rows, dtype=bool)
        for condition in self.conditions:
            degree = degree * condition.degree(columns[condition.variable])
        return degree

    def undecided(self, columns: Columns) -> np.ndarray:
        """The rows on which only unknown values keep the rule from being met."""
        possible, is_open = np.ones(columns.n_rows, bool), np.zeros(columns.n_rows, bool)
        for condition in self.conditions:
            column = columns[condition.variable]
            undecided = condition.undecided(column)
            possible &= (condition.degree(column) > 0) | undecided
            is_open |= undecided
        return possible & is_open

    def firing(self, columns: Columns) -> np.ndarray:
        """How far the rule fires on each row: the product over its conditions."""
        firing = np.ones(columns.n_rows)
        for condition in self.conditions:
            firing *= condition.firing(columns[condition.variable])
        return firing

    def counted(
        self,
        columns: Columns,
        y: np.ndarray,
        weights: np.ndarray,
        literal: bool = False,
        check: Callable[[], object] = lambda: None,
        outcome: Outcome | None = None,
    ) -> "Rule":
        """A copy with the counts of these training rows; see `Condition.fitted`.

        `check` is called between passes over the rows, and may cancel by raising.
        """
        conditions = []
        for condition in self.conditions:
            check()
            conditions.append(condition.fitted(columns[condition.variable], weights, literal))
        check()
        rule = replace(self, conditions=tuple(conditions))
        tally = (outcome or outcome_of(self.domain)).covered(y, weights, rule.degree(columns))
        return replace(rule, distribution=tally)

    def _meaning(self) -> tuple[frozenset[Condition], str]:
        return frozenset(self.conditions), self.class_name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rule) and self._meaning() == other._meaning()

    def __hash__(self) -> int:
        return hash(self._meaning())

    def __str__(self) -> str:
        return f"IF {self.premise} THEN {outcome_of(self.domain).conclusion(self.target)}"

    def __repr__(self) -> str:
        return f"<Rule {self}>"


def tested_for_missing(rules: Iterable[Rule]) -> set[Variable]:
    """The categorical columns in which an empty cell and an unseen category differ."""
    tested = (c.variable for rule in rules for c in rule.conditions if isinstance(c, Missing))
    return {variable for variable in tested if variable.is_discrete}
