"""The one objective: a loss, plus a price for each rule and each condition."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ..chance import evc
from ..fit.loss import CrossEntropy
from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..fit.solver import LogLinearFit
from ..table.cuts import is_cut
from ..table.terms import Terms, split

#: What a condition must earn to be worth reading: so many nats, and so many more for each row.
_PRICE, _PRICE_PER_ROW = 0.1, 0.00005
#: Each AND costs so many conditions more. Interactions are what changes most with the sample.
_AND = 0.5
#: A rule on the true labels costs so many more, so that fewer rules win a tie.
_CRISP_RULE = 0.1
#: A further cut must take this share of a rule's rows off, or it is not worth its words.
_LEAST_TRIM = 0.1
#: Where rules can separate the rows, this ridge has several share the weight that one would take.
_RIDGE = 0.05


@dataclass
class Objective:
    problem: Problem
    loss: CrossEntropy
    #: Of a condition, in nats.
    price: float
    #: The loss is on the true labels. Cuts are then exact, and a rule gives up half a row.
    is_crisp: bool
    #: The classes that one rule picks out exactly. Another could only repeat it.
    settled: frozenset[int] = frozenset()
    _prices: dict[tuple[Terms, int], float] = field(default_factory=dict)

    @classmethod
    def smooth(
        cls, problem: Problem, probabilities: np.ndarray, seeds: Iterable[Candidate]
    ) -> "Objective":
        """Against a reference's probabilities (classes × rows), in which no luck is left."""
        loss = CrossEntropy(probabilities, problem.binned.weights)
        exact = (r.target for r in seeds if _is_exact(problem, *problem.count(*r[:2]), r.target))
        return cls(problem, loss, _least_price(problem), False, frozenset(exact))

    @classmethod
    def crisp(cls, problem: Problem, lenient: bool = False) -> "Objective":
        """Against the true labels, where a condition must also earn what chance's best might.

        If `lenient`, that is only what chance's best usually does.
        """
        level = 0.5 if lenient else min(problem.settings.rule_sig, 0.5) / problem.chances
        price = chance_price(problem, level) + _least_price(problem)
        return cls(problem, problem.loss, price, is_crisp=True)

    @property
    def tolerance(self) -> float:
        """What a move must gain. On the true labels, smaller gains are luck."""
        return self.price * (0.1 if self.is_crisp else 0.02)

    def first_stage(self) -> Stage:
        if self.is_crisp:
            return self.problem.first_stage()
        # A reference has no luck to take off the kept rules.
        kept = [rule._replace(optimism=0.0) for rule in self.problem.kept]
        empty = LogLinearFit.empty(self.loss, self.problem.workers.check, _RIDGE)
        return Stage((), empty).changed(self.problem.binned, kept)

    def cost(self, stage: Stage) -> float:
        return stage.fit.objective + float(self.prices(stage.rules).sum())

    def prices(self, rules: Iterable[Candidate]) -> np.ndarray:
        return np.array([0.0 if r.is_kept else self._price_of(r.terms, r.target) for r in rules])

    def candidate(self, terms: Terms, target: int) -> Candidate | None:
        """The rule, if the settings allow it.

        One that is worse than the prior could still help the others, but would read as false.
        """
        problem, settings = self.problem, self.problem.settings
        if target not in problem.laws or not 0 < len(split(terms)) <= settings.limits.max_length:
            return None
        n, s = problem.count(terms, target)
        if n < settings.limits.min_coverage or s < settings.min_improved:
            return None
        expected = s if self.is_crisp else problem.count(terms, target, self.loss.hits(target))[0]
        if min(s, expected) * problem.total <= n * problem.class_counts[target] * (1 + 1e-9):
            return None
        if target in self.settled and not _is_exact(problem, n, s, target):
            return None
        if not self.is_crisp and self._has_tail(terms, target, n):
            return None
        admitted = problem.knowledge.admits(terms, target)
        return Candidate(terms, target, 0.5 * self.is_crisp) if admitted else None

    def _has_tail(self, terms: Terms, target: int, n: float) -> bool:
        """Whether some cut only trims a few rows off what the rule's other steps cover."""
        path = split(terms)
        others = (path[:at] + path[at + 1 :] for at, step in enumerate(path) if is_cut(step))
        return any(
            rest and n > (1 - _LEAST_TRIM) * self.problem.count(rest, target)[0] for rest in others
        )

    def _price_of(self, terms: Terms, target: int) -> float:
        if (terms, target) not in self._prices:
            # A set pays for the others that might have been chosen, in conditions' worth.
            sets = self.problem.binned.charge(terms) / (2 * chance_price(self.problem, 0.05))
            steps = len(split(terms)) - self._peaks(terms, target) + sets
            joining = _CRISP_RULE if self.is_crisp else _AND * (len(terms) - 1)
            self._prices[terms, target] = self.price * (steps + joining)
        return self._prices[terms, target]

    def _peaks(self, terms: Terms, target: int) -> int:
        """How many intervals have the class fall away significantly beyond both ends.

        Each is one condition, and not two. Else ordered classes would get x ≤ 1, x ≤ 2, x ≤ 3,
        which are true only by outweighing each other.
        """
        problem, peaks = self.problem, 0
        for index, term in enumerate(terms):
            if len(term.steps()) == 2:
                inside, others = problem.count(terms, target), terms[:index] + terms[index + 1 :]
                wider = (problem.count((*others, end), target) for end in term.steps())
                chi = min(evc.chi(*inside, *counts) for counts in wider)
                peaks += chi > 2 * chance_price(problem, 0.05)
        return peaks


def chance_price(problem: Problem, level: float) -> float:
    """The log-likelihood that the best single condition gains on noise with this probability."""
    return max(*(evc.critical_chi(level, *law) for law in problem.single_laws), 1.0) / 2


def _is_exact(problem: Problem, n: float, s: float, target: int) -> bool:
    return math.isclose(n, s) and math.isclose(s, problem.class_counts[target])


def _least_price(problem: Problem) -> float:
    price, att_sig = _PRICE + _PRICE_PER_ROW * problem.total, problem.settings.att_sig
    return price if att_sig in (None, 1) else max(price, chance_price(problem, att_sig))
