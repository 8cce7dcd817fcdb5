"""What the rules minimise: a loss, plus a price for each condition."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..losses.loss import Loss
from ..table.binning import NUMERIC_BINS
from ..table.terms import Terms, is_graded, split
from . import truth
from .candidates import LISTED, Proposal, ResidualSearch, best_sets, edits, wordings
from .price import chance_price

#: A graded condition costs so many conditions more, since it has two numbers.
_GRADED = 0.5
#: Rules whose firing correlates more than this are near twins.
TWINS = 0.9


class Objective(ABC):
    """A subclass says what the loss is on, and what that means for rules and candidates.

    Attributes
    ----------
    price
        Of a condition, in nats.
    """

    #: The rows that each rule gives up, and the share of the price that a move must gain.
    optimism: float
    tolerance: float

    def __init__(self, problem: Problem, loss: Loss, price: float) -> None:
        self.problem, self.loss, self.price = problem, loss, price
        self._significant_chi = 2 * chance_price(problem, 0.05)
        self._lengths: dict[Proposal, float] = {}

    @property
    def least_gain(self) -> float:
        return self.tolerance * self.price

    @abstractmethod
    def first_stage(self) -> Stage:
        """The model of the kept rules alone."""

    @abstractmethod
    def joining(self, terms: Terms) -> float:
        """What a rule costs beyond its steps, in conditions."""

    @abstractmethod
    def twins(self, stage: Stage, rule: Candidate) -> set[int]:
        """The model's rules that this one would say again. A move must replace them."""

    @abstractmethod
    def corrected(self, stage: Stage) -> Stage:
        """The model on the whole table, with no luck in its weights."""

    @abstractmethod
    def luck(self, stage: Stage) -> float:
        """By how much the loss on as many new rows would exceed that on the labels."""

    def placed(self, stage: Stage, index: int) -> tuple[Terms, np.ndarray]:
        """A rule's steps with their cuts in their final places, and what each row gains by it."""
        return split(stage.rules[index].terms), stage.fit.row_gains(index)

    def update(self, stage: Stage) -> None:  # noqa: B027 (a subclass need not care)
        """Called with each better model."""

    def searched(self, stage: Stage, target: int, thorough: bool) -> list[Proposal]:
        """A thorough search is for the single conditions that the beam passes over."""
        search, width = (
            ResidualSearch(self.problem, stage, target, self.price),
            self.problem.settings.limits.width,
        )
        found = search(max_length=1, width=3 * width) if thorough else search()
        if self.problem.ramps:
            found += search.ramps(width * (1 + 2 * thorough))
            for rule in stage.rules if thorough else ():
                found += search.graded_further(rule.terms) * (not rule.is_kept)
        return found

    def edited(self, stage: Stage, index: int) -> Iterator[Proposal]:
        binned, rule = self.problem.binned, stage.rules[index]
        yield from edits(self.problem, rule)
        if any(
            term.categories and binned.n_bins[term.column] > NUMERIC_BINS for term in rule.terms
        ):
            yield from best_sets(binned, rule, stage.fit.row_gains(index), self.price)

    def cost(self, stage: Stage) -> float:
        return stage.fit.objective + self.price * float(self.lengths(stage.rules).sum())

    def lengths(self, rules: Iterable[Candidate]) -> np.ndarray:
        """In conditions. A kept rule is free."""
        return np.array([0.0 if rule.is_kept else self.length(*rule[:2]) for rule in rules])

    def least_length(self, terms: Terms) -> float:
        """The length if each interval is one condition. It takes no counting."""
        binned, length = self.problem.binned, len(terms) + self.joining(terms)
        length += _GRADED * is_graded(terms)
        for term in terms:
            if term.categories and (n_values := len(binned.seen(term.column))) > 3:
                listed = min(len(term.categories), n_values - len(term.categories))
                # A set pays for the others that might have been chosen, and for a long list.
                length += binned.charge((term,)) / self._significant_chi + max(listed - LISTED, 0)
        return length

    def length(self, terms: Terms, target: int) -> float:
        if (terms, target) not in self._lengths:
            intervals = (index for index, term in enumerate(terms) if len(term.steps()) == 2)
            slopes = sum(not self._is_peak(terms, target, index) for index in intervals)
            self._lengths[terms, target] = self.least_length(terms) + slopes
        return self._lengths[terms, target]

    def candidate(self, terms: Terms, target: int) -> Candidate | None:
        """The rule, or else the same said for the other class, if it may stand in a model."""
        allowed = (w for w in wordings(self.problem, terms, target) if self.allows(*w))
        return next((Candidate(*wording, self.optimism) for wording in allowed), None)

    def allows(self, terms: Terms, target: int) -> bool:
        """Whether the settings allow the rule, and it is true of the whole table."""
        problem, settings = self.problem.whole, self.problem.whole.settings
        if (
            target not in self.problem.targets
            or not 0 < len(split(terms)) <= settings.limits.max_length
        ):
            return False
        rows, support = problem.support(terms, target)
        return (
            rows >= settings.limits.min_coverage
            and support >= settings.min_improved
            and truth.is_accurate(problem, *problem.count(terms, target), target)
            and problem.knowledge.admits(terms, target)
            and truth.without_contrary_values(problem, terms, target) == terms
        )

    def carried_over(self, stage: Stage) -> Stage:
        """Another objective's rules, as far as this one allows them, weighed anew."""
        start = self.first_stage()
        found = {
            candidate: weight * (candidate[:2] == rule[:2])
            for rule, weight in zip(stage.rules, stage.fit.weights.tolist())
            if not rule.is_kept and (candidate := self.candidate(*rule[:2]))
        }
        return start.changed(self.problem.binned, list(found), (), list(found.values()))

    def _is_peak(self, terms: Terms, target: int, index: int) -> bool:
        """Whether the class falls away significantly beyond both ends of an interval.

        It is then one condition, and not two. Else ordered classes would get x ≤ 1, x ≤ 2, x ≤ 3,
        which are true only by outweighing each other.
        """
        count, others = self.problem.count, terms[:index] + terms[index + 1 :]
        inside, wider = count(terms, target), ((*others, end) for end in terms[index].steps())
        chis = (self.problem.chi(target, *inside, *count(w, target)) for w in wider)
        return all(chi > self._significant_chi for chi in chis)
