"""The objective on the true labels, where a condition must also earn more than chance would."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..chance import evc
from ..fit.classes import ClassProblem
from ..fit.numbers import NumberProblem
from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..search.pairs import hidden_start
from ..table.cuts import is_cut, sharpened
from ..table.terms import Term, Terms, merge, split
from .candidates import Proposal, ResidualSearch
from .objective import TWINS, Objective
from .price import AND, chance_price, reading_price, significance_price

#: A rule costs so many conditions more, so that fewer rules win a tie.
_RULE = 0.1
#: Looking for a pair of columns is slow, and goes on only while it finds one.
_PAIR_TRIES = 3


class OnLabels(Objective):
    """A condition must earn what chance's best usually does or, if `strict`, significantly more.

    The price rises with what the rules explain, since that is the estimate of G.
    """

    optimism, tolerance = 0.5, 0.1

    def __init__(self, problem: Problem, strict: bool = False, dispersion: float = 1.0) -> None:
        chance = significance_price(problem) if strict else chance_price(problem)
        super().__init__(
            problem, problem.loss, max(dispersion * chance, reading_price(problem, 0.0))
        )
        self._luck = dispersion * chance_price(problem)
        #: By class, how many more times to look for a pair. Of two classes, one serves for both.
        targets = problem.targets[:1] if problem.n_targets == 2 else problem.targets
        self._pair_tries = dict.fromkeys(targets, _PAIR_TRIES)

    def explained(self, stage: Stage) -> float:
        return self.loss.of_prior - stage.fit.objective

    def luck(self, stage: Stage) -> float:
        """The rules were fitted to these rows, so each condition has gained what chance gains."""
        return self._luck * float(self.lengths(stage.rules).sum())

    def update(self, stage: Stage) -> None:
        self.price = max(self.price, reading_price(self.problem, self.explained(stage)))

    def first_stage(self) -> Stage:
        return self.problem.first_stage()

    def joining(self, terms: Terms) -> float:
        """A number's noise is seldom even, and a conjunction can follow where it is large."""
        return _RULE + AND * (len(terms) - 1) * self.loss.is_signed

    def twins(self, stage: Stage, rule: Candidate) -> set[int]:
        """Each rule is significant given the others, so only the very same one says it again.

        But two that nearly cancel could fence in one extreme number between them.
        """
        same = {index for index, other in enumerate(stage.rules) if other == rule}
        if not isinstance(self.problem, NumberProblem):
            return same
        likeness = stage.fit.likeness(self.problem.binned.firing(rule.terms), rule.target)
        return same | {
            i for i, r in enumerate(stage.rules) if likeness[i] < -TWINS and not r.is_kept
        }

    def searched(self, stage: Stage, target: int, thorough: bool) -> list[Proposal]:
        """A thorough one also adds a step to each rule, and tries pairs that only tell together."""
        found, problem = super().searched(stage, target, thorough), self.problem
        longest = problem.settings.limits.max_length
        if thorough and longest > 1:
            search = ResidualSearch(problem, stage, target, self.price)
            for rule in stage.rules:
                if rule.target == target and not rule.is_kept:
                    found += search(split(rule.terms), max_length=1, width=2)
            if first := self._hidden_start(target, search):
                found += search((first,), max_length=longest - 1)
        return found

    def edited(self, stage: Stage, index: int) -> Iterator[Proposal]:
        """Also with its exact best cuts."""
        yield from super().edited(stage, index)
        rule, gains = stage.rules[index], stage.fit.row_gains(index)
        yield merge(sharpened(self.problem.binned, split(rule.terms), gains)), rule.target

    def placed(self, stage: Stage, index: int) -> tuple[Terms, np.ndarray]:
        path, gains = super().placed(stage, index)
        if isinstance(self.problem, ClassProblem) and stage.fit.is_flawless:
            path, gains = _tightened(self.problem, stage.rules[index])
        return sharpened(self.problem.binned, path, gains), gains

    def corrected(self, stage: Stage) -> Stage:
        """By EVC. Significant rules that leave no row wrong owe next to nothing to luck."""
        if stage.fit.is_flawless or not stage.rules:
            return stage
        problem = replace(self.problem, settings=self.problem.settings._replace(m=0.0))
        if longer := [r for r in stage.rules if len(split(r.terms)) > 1 and not r.is_kept]:
            theirs = replace(problem, targets=tuple(sorted({rule.target for rule in longer})))
            theirs = theirs.measured(max(len(split(rule.terms)) for rule in longer), quickly=True)
            problem = replace(problem, laws=problem.laws | theirs.laws)

        def optimism(rule: Candidate, weight: float, variance: float) -> float:
            if rule.is_kept:
                return rule.optimism
            path = split(rule.terms)
            alone = problem.corrected(path, rule.target)
            if alone.log_chance < problem.settings.log_level and isinstance(problem, ClassProblem):
                return alone.optimism
            # It is only significant given the others, and is judged so. EVC takes z from √χ down
            # to √χ̃; the variance turns that into rows.
            chi = weight**2 / variance
            less = math.sqrt(chi) - math.sqrt(
                evc.corrected_chi(chi, *problem.law(path, rule.target))
            )
            return min(alone.optimism, less / math.sqrt(variance))

        fit = stage.fit
        return stage.charged(np.array(list(map(optimism, stage.rules, fit.weights, fit.variances))))

    def _hidden_start(self, target: int, search: ResidualSearch) -> Term | None:
        problem, tries = self.problem, self._pair_tries.get(target, 0)
        first = (
            hidden_start(problem.binned, search.derivatives, problem.settings.rule_sig)
            if tries
            else None
        )
        self._pair_tries[target] = tries - 1 if first else 0
        return first


def _tightened(problem: ClassProblem, rule: Candidate) -> tuple[Terms, np.ndarray]:
    """A rule of a flawless model, cut back from rows where only a heavier rule keeps it right.

    It comes with gains per row that hold its cuts there.
    """
    binned, path = problem.binned, split(rule.terms)
    own = problem.in_class(rule.target)
    gains = binned.weights * np.where(own, problem.total * binned.mask(path), -1.0)
    for step in filter(is_cut, path if len(path) < problem.settings.limits.max_length else ()):
        end = (
            Term(step.column, high=math.inf) if step.high is None else Term(step.column, -math.inf)
        )
        closed = sharpened(binned, (*path, end), gains)
        # A new end is for a rule that was mostly wrong without it.
        if 2 * problem.count(closed, rule.target)[0] <= problem.count(path, rule.target)[0]:
            path = split(merge(closed))
    return path, gains
