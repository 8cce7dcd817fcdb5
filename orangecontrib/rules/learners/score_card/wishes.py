"""What the source learner was told, and so a card must respect too."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from Orange.data import Domain

from ...model import Condition, Interval, Rule, ValueSet
from ...model.reading.lines import RuleReader
from ..checks import class_index
from ..given import GivenRulesLearner


def innermost(learner: Any) -> Any:
    """The learner that finds the rules, inside those that only take another's."""
    while getattr(learner, "learner", None) is not None:
        learner = learner.learner
    return learner


class Wishes:
    """The wishes of `learner`, for a card of the class `target`.

    Its cuts need no care, since a card makes none of its own. `domain` is that of its model, and
    `given` that of the data before any preprocessors.
    """

    def __init__(self, learner: Any, domain: Domain, given: Domain, target: int) -> None:
        learner = innermost(learner)
        #: Someone who types a rule means all of it.
        self.whole_rules = isinstance(learner, GivenRulesLearner)
        self.min_coverage: float = getattr(learner, "min_coverage", 0)
        lines = RuleReader(domain, given).lines(getattr(learner, "keep", None) or "")
        self.kept: list[Rule] = [line.rule for line in lines if line.rule and line.rule.conditions]
        self._negations = getattr(learner, "negations", True)
        self._ordered = set(getattr(learner, "ordered", None) or ())
        own = getattr(learner, "target_class", None)
        last = len(domain.class_var.values) - 1
        own = last if own is None else class_index("target_class", own, domain.class_var)
        self._directions = {
            name: direction if own == target else -direction
            for name, direction in (getattr(learner, "monotone", None) or {}).items()
        }

    def wordings(self, condition: Condition) -> list[Condition]:
        """The condition, or its pieces, as far as they may stand on the card."""
        pieces = self._pieces(condition) if isinstance(condition, ValueSet) else [condition]
        return [piece for piece in pieces if self._is_monotone(piece)]

    def _pieces(self, condition: ValueSet) -> list[Condition]:
        """Runs of neighbours in an ordered column, and sets that print with no negation."""
        sets = [sorted(condition.values)]
        if condition.variable.name in self._ordered:
            runs = groupby(enumerate(sets[0]), lambda pair: pair[1] - pair[0])
            sets = [[code for _, code in run] for _, run in runs]
        if not self._negations:
            most = max(len(condition.variable.values) // 2, 1)
            sets = [codes[at : at + most] for codes in sets for at in range(0, len(codes), most)]
        return [replace(condition, values=frozenset(codes)) for codes in sets]

    def _is_monotone(self, condition: Condition) -> bool:
        """Whether a step the way that the risk goes can only make the condition hold."""
        direction = self._directions.get(condition.variable.name)
        if direction and isinstance(condition, Interval):
            return (condition.high if direction > 0 else condition.low) is None
        if direction and isinstance(condition, ValueSet):
            codes = range(len(condition.variable.values))[::direction]
            holds = [code in condition.values for code in codes if code not in condition.unseen]
            return holds == sorted(holds)
        return True
