"""Forward selection: rules enter the log-linear sum one at a time, the largest gain first."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .pool import Pool, firing
from .problem import Candidate, Problem
from .solver import LogLinearFit

LEAST_GAIN = 0.02


class Stage(NamedTuple):
    """A solved model. Every rule has a weight above zero."""

    rules: tuple[Candidate, ...]
    fit: LogLinearFit
    #: `max_rules` kept out a rule that would have gained.
    at_limit: bool = False

    @classmethod
    def empty(cls, problem: Problem) -> "Stage":
        return cls(
            (),
            LogLinearFit.empty(
                problem.y, problem.binned.weights, problem.settings.shrinkage, problem.workers.check
            ),
        )

    @property
    def qualities(self) -> list[float]:
        """Each rule's q, which is the model's mean probability over its rows."""
        shrunk = self.fit.shortfalls
        return [max(float(rule.s - less) / rule.n, 0.0) for rule, less in zip(self.rules, shrunk)]

    @classmethod
    def solving(
        cls, rules: tuple[Candidate, ...], fit: LogLinearFit, bar: float = math.inf
    ) -> "Stage":
        fit = fit.solved(bar)
        kept = fit.weights.nonzero()[0]
        if len(kept) == len(rules) or fit.objective > bar:
            return cls(rules, fit)
        return cls(tuple(rules[index] for index in kept), fit.keeping(kept))

    def adding(self, problem: Problem, rule: Candidate) -> "Stage":
        fit = self.fit.adding(firing(problem.binned, rule.terms), rule.target, rule.optimism)
        return Stage.solving((*self.rules, rule), fit)

    def replacing(
        self, problem: Problem, index: int, rule: Candidate | None, bar: float = math.inf
    ) -> "Stage":
        """With another rule, or none, in the place of one. The new rule comes last.

        A result whose objective is above `bar` is not fully solved, and is only fit to be rejected.
        """
        rules = self.rules[:index] + self.rules[index + 1 :]
        fit = self.fit.keeping(np.delete(np.arange(len(self.rules)), index))
        if rule is None:
            return Stage.solving(rules, fit, bar)
        fires, weight = firing(problem.binned, rule.terms), self.fit.weights[index]
        return Stage.solving(
            (*rules, rule), fit.adding(fires, rule.target, rule.optimism, weight), bar
        )


def select(problem: Problem, candidates: list[Candidate]) -> Iterator[Stage]:
    """The model after each step. The last one is final."""
    pool = Pool(problem)
    if problem.has_signal(candidates):
        pool.extend(candidates)
    stage = Stage.empty(problem)
    while True:
        yield stage
        gains, taken = pool.gains(stage.fit), set(map(id, stage.rules))
        gains[[id(candidate) in taken for candidate in pool.candidates]] = 0
        if not len(gains) or gains.max() < LEAST_GAIN:
            return
        if len(stage.rules) == problem.settings.max_rules:
            yield stage._replace(at_limit=True)
            return
        grown = stage.adding(problem, pool.candidates[gains.argmax()])
        if grown.fit.objective >= stage.fit.objective:  # the gain was rounding error
            return
        stage = grown
