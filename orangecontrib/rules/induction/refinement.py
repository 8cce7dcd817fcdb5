"""Refinement: forward selection that also searches the residuals, and tidies its rules."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice

import numpy as np

from .pool import Pool
from .prices import prices, related_columns
from .problem import Candidate, Problem
from .residuals import residual_rules
from .samples import sample_sizes, sampled, transferred
from .selection import Stage
from .tidying import TIE, Tidier

#: Selection ends when so many candidates in a row did not keep their promise.
_TRIALS = 3
#: Searching every class at every step would take classes² searches.
_CLASSES_PER_STEP = 2
#: Weights whose logarithms differ by less may be one weight.
_ALIKE = 0.25
#: A large table that gives so many rules goes on with samples.
_RICH = 8
#: A pool of more cells (candidates × rows) than this keeps only its most promising candidates.
_POOL_CELLS = 2_000_000
_POOL_SIZE = 100
_BATCH = 12


def refine(problem: Problem, seeds: list[Candidate]) -> Iterator[Stage]:
    """The model after each step, from covering's rules on. The last one is final."""
    stage = Stage.empty(problem)
    yield stage
    found = seeds + residual_rules(problem, stage.fit, problem.mu)
    if not problem.has_signal(found):
        found = residual_rules(problem, stage.fit, problem.mu, pairs=True)
        if not problem.has_signal(found):
            return
    related, sizes = related_columns(problem), sample_sizes(problem)
    for stage in _steps(problem, Stage.empty(problem), found, related):
        yield stage
        if sizes and len(stage.rules) >= _RICH:
            break
    else:
        return

    # More rows would only find weaker rules, for which a full model has no room.
    for part in chain((sampled(problem, size) for size in sizes), [problem]):
        start = transferred(stage, part)
        for stage in _steps(part, start, residual_rules(part, start.fit, part.mu), related):
            yield stage
        if stage.at_limit and part is not problem:
            final = transferred(stage, problem)
            yield final._replace(at_limit=len(final.rules) == len(stage.rules))
            return


def _steps(
    problem: Problem, stage: Stage, found: list[Candidate], related: np.ndarray
) -> Iterator[Stage]:
    """The model after each step from a stage on, until nothing gains."""
    selection = _Selection(problem, found)
    waiting = deque(problem.mu)  # the classes, the one searched longest ago first
    exhausted = False  # everything has been tried on this stage
    while True:
        tidier = Tidier(problem, prices(problem, stage, related))
        grown = selection.grown(stage, tidier)
        if grown is not None:
            stage, exhausted = grown._replace(fit=grown.fit.regrouped()), False
            yield stage
            found = residual_rules(problem, stage.fit, _next_targets(stage, waiting))
        elif not exhausted:
            swept, exhausted = selection.merged(tidier.swept(stage), tidier), True
            found = residual_rules(problem, swept.fit, waiting, pairs=True)
            if swept is not stage or len(waiting) > _CLASSES_PER_STEP:
                found += residual_rules(problem, swept.fit, waiting)
            stage = swept
        else:
            break
        selection.pool.extend(found)
    stage = tidier.rounded(stage)
    yield stage._replace(at_limit=selection.held_back and selection.is_full(stage))


def _next_targets(stage: Stage, waiting: deque[int]) -> list[int]:
    """The class of the last rule, and the one that has waited longest. They go to the back."""
    last = [rule.target for rule in stage.rules[-1:]]
    targets = list(dict.fromkeys([*last, *waiting]))[:_CLASSES_PER_STEP]
    for target in targets:
        waiting.remove(target)
        waiting.append(target)
    return targets


class _Selection:
    def __init__(self, problem: Problem, candidates: list[Candidate]) -> None:
        self.pool = Pool(problem)
        self.pool.extend(candidates)
        #: Whether `max_rules` ever kept out a rule that would have gained.
        self.held_back = False
        self._limit = problem.settings.max_rules or math.inf
        self._both = set(problem.mu) if len(problem.class_counts) == 2 else set()
        self._tried: set[Candidate] = set()

    def is_full(self, stage: Stage) -> bool:
        return len(stage.rules) >= self._limit

    def grown(self, stage: Stage, tidier: Tidier) -> Stage | None:
        """A better model with one more rule, or at the limit with one swapped; None if none."""
        promises = self._promises(stage, tidier)
        # By the gain per step: a long rule that gains most tends to be two short ones in one.
        order = np.argsort(-promises / (1 + np.array(self.pool.steps)), kind="stable")
        untried = [
            i for i in order[promises[order] > 0] if self.pool.candidates[i] not in self._tried
        ]
        trials = list(islice(self._without_patches(stage, untried), _TRIALS))
        room = max(_POOL_SIZE, _POOL_CELLS // len(stage.fit.y))
        if len(order) > 2 * room:
            self.pool = self.pool.of(order[:room])
        for rule in trials:
            self._tried.add(rule)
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

    def _without_patches(self, stage: Stage, places: list[int]) -> Iterator[Candidate]:
        """The candidates that would gain even if the model's weights had not been shrunk.

        Among three or more classes, the first rule of a class is never a patch.
        """
        unshrunk = stage.fit.unshrunk() if places else stage.fit
        for start in range(0, len(places), _BATCH):
            batch = np.array(places[start : start + _BATCH])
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


def _halves(stage: Stage, chance: float) -> list[tuple[int, int]]:
    """The pairs of significant rules that share a column and weigh alike, the most alike first."""
    rules, weights = stage.rules, stage.fit.weights
    gaps = {
        (i, j): abs(math.log(weights[i] / weights[j]))
        for i, j in combinations(np.flatnonzero(stage.fit.losses > chance).tolist(), 2)
        if not set(rules[i].columns).isdisjoint(rules[j].columns)
    }
    return sorted((pair for pair in gaps if gaps[pair] < _ALIKE), key=gaps.__getitem__)
