"""Which rule refinement adds next, swaps in at the limit, or puts in the place of two."""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations, islice

import numpy as np

from ..fit.pool import Pool
from ..fit.problem import Candidate, Problem
from ..fit.selection import Stage
from .residuals import residual_rules
from .tidying import TIE, Tidier

#: A move fails when so many candidates in a row did not keep their promise.
_TRIALS = 3
#: Weights whose logarithms differ by less may be one weight.
_ALIKE = 0.25
#: A pool of more cells (candidates × rows) than this keeps only its most promising candidates.
_POOL_CELLS = 2_000_000
_POOL_PER_CLASS = 20
#: Candidates are checked for patching in growing batches, since the first mostly passes.
_BATCH_ENDS = (1, 8, 64)


class Chooser:
    """A pool of candidates, and the moves that take a rule from it."""

    def __init__(self, problem: Problem, candidates: list[Candidate]) -> None:
        self.pool = Pool(problem)
        self.pool.extend(candidates)
        #: Whether `max_rules` ever kept out a rule that would have gained.
        self.held_back = False
        self._limit = problem.settings.max_rules or math.inf
        self._both = set(problem.mu) if len(problem.class_counts) == 2 else set()
        self._tried: set[tuple] = set()
        self._room = max(_POOL_PER_CLASS * len(problem.mu), _POOL_CELLS // len(problem.y))

    def is_full(self, stage: Stage) -> bool:
        return len(stage.rules) >= self._limit

    def grown(self, stage: Stage, tidier: Tidier) -> Stage | None:
        """A better model with one more rule, or at the limit with one swapped; None if none."""
        for rule in islice(self._without_patches(stage, self._ranked(stage, tidier)), _TRIALS):
            self._tried.add(_key(rule))
            grown = tidier.adding(stage, rule)
            if len(grown.rules) > self._limit:
                self.held_back |= tidier.improves(grown, stage)
                grown = tidier.without_weakest(grown)
            if tidier.improves(grown, stage):
                return grown
        return None

    def merged(self, stage: Stage, tidier: Tidier) -> Stage:
        """With one rule in the place of two that are its halves, or the halves of its negation."""
        for halves in _halves(stage, tidier.prices.chance)[:_TRIALS]:
            kept = np.delete(np.arange(len(stage.rules)), halves)
            rest = Stage.solving(tuple(stage.rules[i] for i in kept), stage.fit.keeping(kept))
            self.pool.extend(residual_rules(tidier.problem, rest.fit, self._targets(stage, halves)))
            if not self.pool.candidates:
                continue
            best = self.pool.candidates[self._promises(rest, tidier).argmax()]
            whole = tidier.adding(rest, best)
            if tidier.improves(whole, stage):
                return self.merged(whole, tidier)
        return stage

    def _ranked(self, stage: Stage, tidier: Tidier) -> np.ndarray:
        """The places of the untried candidates that promise a gain, the best first."""
        promises = self._promises(stage, tidier)
        # By the gain per step: a long rule that gains most tends to be two short ones in one.
        merits = promises / [1 + len(rule.columns) for rule in self.pool.candidates]
        if tidier.problem.has_many_classes:
            # Else ordered classes get x ≤ 1, x ≤ 2, x ≤ 3…, each true only by outweighing the next.
            merits *= [rule.s / rule.n for rule in self.pool.candidates]
        order = np.argsort(-merits, kind="stable")
        count = np.count_nonzero(promises > 0)
        if len(order) > 2 * self._room:
            self.pool, order = self.pool.of(order[: self._room]), np.arange(self._room)
        return order[:count][
            [_key(self.pool.candidates[i]) not in self._tried for i in order[:count]]
        ]

    def _without_patches(self, stage: Stage, places: np.ndarray) -> Iterator[Candidate]:
        """The candidates that would gain even if the model's weights had not been shrunk.

        Among three or more classes, the first rule of a class is never a patch.
        """
        unshrunk = stage.fit.unshrunk() if len(places) else stage.fit
        for batch in np.split(places, _BATCH_ENDS):
            for place, gain in zip(batch, self.pool.gains(unshrunk, batch)):
                rule = self.pool.candidates[place]
                if gain > 0 or not (self._both or rule.target in stage.fit.targets):
                    yield rule

    def _targets(self, stage: Stage, rules: Iterable[int]) -> set[int]:
        """The classes of these rules, and with two classes the other one too."""
        return self._both or {stage.rules[index].target for index in rules}

    def _promises(self, stage: Stage, tidier: Tidier) -> np.ndarray:
        """What each candidate would take off the cost, to second order."""
        return self.pool.gains(stage.fit) / 2 - tidier.prices.of(self.pool.candidates) - TIE


def _key(rule: Candidate) -> tuple:
    """A rule gets another trial only with another optimism, so selection cannot go in circles."""
    return rule.terms, rule.target, round(rule.optimism, 2)


def _halves(stage: Stage, chance: float) -> list[tuple[int, int]]:
    """The pairs of significant rules that share a column and weigh alike, the most alike first."""
    rules, weights = stage.rules, stage.fit.weights
    gaps = {
        (i, j): abs(math.log(weights[i] / weights[j]))
        for i, j in combinations(np.flatnonzero(stage.fit.losses > chance).tolist(), 2)
        if not set(rules[i].columns).isdisjoint(rules[j].columns)
    }
    return sorted((pair for pair in gaps if gaps[pair] < _ALIKE), key=gaps.__getitem__)
