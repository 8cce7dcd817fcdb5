"""Keeping a model short: a rule and each of its steps go unless they earn their price."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..fit.problem import Candidate, Problem
from ..fit.selection import Stage
from ..table.cuts import is_cut, rounder_cut, sharpened
from ..table.terms import Terms, split
from .prices import Prices

#: Smaller differences of cost are ties.
TIE = 0.01
_MOST_CHANGES = 8
#: Rules whose firing correlates more than this are near twins.
_TWINS = 0.85


@dataclass(frozen=True)
class Tidier:
    """Changes of a model that lower its cost: the objective plus the prices of its rules."""

    problem: Problem
    prices: Prices

    def cost(self, stage: Stage) -> float:
        return stage.fit.objective + float(self.prices.of(stage.rules).sum())

    def improves(self, stage: Stage, on: Stage) -> bool:
        return self.cost(stage) < self.cost(on) - TIE

    def adding(self, stage: Stage, rule: Candidate) -> Stage:
        return self._pruned(self._polished(stage.adding(self.problem, rule), rule))

    def without_weakest(self, stage: Stage) -> Stage:
        return stage.replacing(self.problem, int(self._earnings(stage).argmin()), None)

    def swept(self, stage: Stage) -> Stage:
        """With every rule looked at again, given those that came after it."""
        for rule in stage.rules:
            stage = self._polished(stage, rule)
        return self._pruned(stage)

    def rounded(self, stage: Stage) -> Stage:
        """With round numbers for cuts, wherever the data cannot tell the difference."""
        for rule in stage.rules:
            path = split(rule.terms)
            if rule not in stage.rules or not any(map(is_cut, path)):
                continue
            index = stage.rules.index(rule)
            gains = stage.fit.row_gains(index)
            for at in range(len(path)):
                self.problem.workers.check()
                if is_cut(path[at]):
                    step = rounder_cut(self.problem.binned, path, at, gains)
                    path = (*path[:at], step, *path[at + 1 :])
            other = self.problem.variant(rule, path)
            if other is not None and other.terms != rule.terms:
                stage = self._without_twin(stage.replacing(self.problem, index, other), other)
        return stage

    def _polished(self, stage: Stage, rule: Candidate) -> Stage:
        """With the rule's cuts moved and its idle steps dropped."""
        for _ in range(_MOST_CHANGES):
            if rule not in stage.rules:
                break
            index = stage.rules.index(rule)
            for path in self._changes(stage, index):
                other = self.problem.variant(rule, path)
                if other and (changed := self._replaced(stage, index, other, TIE)):
                    stage, rule = changed, other
                    break
            else:
                break
        return self._without_twin(stage, rule)

    def _pruned(self, stage: Stage) -> Stage:
        while stage.rules:
            earnings = self._earnings(stage)
            if earnings.min() > 0:
                break
            smaller = self._replaced(stage, int(earnings.argmin()), None, 0.0)
            if smaller is None:
                break
            stage = smaller
        return stage

    def _earnings(self, stage: Stage) -> np.ndarray:
        return stage.fit.losses - self.prices.of(stage.rules)

    def _changes(self, stage: Stage, index: int) -> Iterator[Terms]:
        """The changes of a rule that look best at the present weights."""
        problem, rule = self.problem, stage.rules[index]
        path, gains = split(rule.terms), stage.fit.row_gains(index)
        moved = sharpened(problem.binned, path, gains)
        if moved != path:
            yield moved
        if len(path) > 1:
            shorter = [path[:i] + path[i + 1 :] for i in range(len(path))]
            worth = [
                problem.count(part, rule.target, gains)[0] + self.prices.steps[step.column]
                for part, step in zip(shorter, path)
            ]
            yield shorter[int(np.argmax(worth))]

    def _replaced(
        self, stage: Stage, index: int, rule: Candidate | None, least_gain: float
    ) -> Stage | None:
        """With another rule, or none, in the place of one; None unless the cost falls so much."""
        saving = self.prices.of([stage.rules[index]]) - self.prices.of([rule] if rule else []).sum()
        bar = stage.fit.objective + float(saving[0]) - least_gain
        changed = stage.replacing(self.problem, index, rule, bar)
        return changed if changed.fit.objective < bar else None

    def _without_twin(self, stage: Stage, rule: Candidate) -> Stage:
        """Near twins stay only if both are significant; else they only spread one weight."""
        while rule in stage.rules:
            index = stage.rules.index(rule)
            likeness = stage.fit.likeness(index)
            twins = np.flatnonzero(likeness > _TWINS)
            if not len(twins):
                break
            weakest = min([*twins, index], key=self._earnings(stage).__getitem__)
            tolerated = np.inf if likeness.max() > 1 - 1e-9 else self.prices.chance
            single = self._replaced(stage, weakest, None, -tolerated)
            if single is None:
                break
            stage = single
        return stage
