"""What the source learner was told, and so a card must respect too."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from Orange.data import Domain

from ...model import Condition, Interval, ValueSet
from ..evc import CN2EVCUnorderedLearner
from ..evc.expertise import Expertise
from ..given import GivenRulesLearner
from ..training import Training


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
        if not isinstance(learner, CN2EVCUnorderedLearner):
            learner = CN2EVCUnorderedLearner()
        told = Expertise(learner, domain, given)
        self.kept, self._ordered, self._negations = told.kept, told.ordered, learner.negations
        side = 1 if told.watched == target else -1
        self._directions = {name: side * sign for name, sign in told.monotone.items()}

    def fitted(self, condition: Condition, training: Training) -> Condition:
        """With its training share. A run of ordered values also holds those that no row had."""
        variable = condition.variable
        literal = variable.name in self._ordered
        return condition.fitted(training.columns[variable], training.weights, literal)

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
            holds = [code in condition.values for code in codes]
            return holds == sorted(holds)
        return True
