"""Forward selection: rules enter the log-linear sum in turn, the largest gain first."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..table.row_sets import RowSets
from .pool import Candidate, Pool
from .solver import LinearFit

#: The published method's: a rule that promises less is left out.
LEAST_GAIN = 0.02


class Stage(NamedTuple):
    """A solved model. Every rule has a weight above zero, unless it is kept."""

    rules: tuple[Candidate, ...]
    fit: LinearFit
    #: `max_rules` kept out a rule that would have gained.
    at_limit: bool = False
    #: By how much the loss on as many new rows is expected to exceed that on the table's own.
    luck: float = 0.0

    def changed(
        self,
        table: RowSets,
        added: Sequence[Candidate] = (),
        removed: Collection[int] = (),
        weights: Sequence[float] | None = None,
        bar: float = math.inf,
    ) -> "Stage":
        """Solved again, without the rules at some indices and with others, which come last.

        `weights` are first guesses for the new rules. A result whose objective is above `bar` is
        not fully solved, and is only fit to be rejected.
        """
        if not (added or removed):
            return self
        staying = [index for index in range(len(self.rules)) if index not in removed]
        fit = self.fit.keeping(staying) if removed else self.fit
        if added:
            firings = (table.firing(rule.terms) for rule in added)
            targets, optimism = [r.target for r in added], [r.optimism for r in added]
            fit = fit.adding(firings, targets, optimism, weights)
        return _solved((*(self.rules[index] for index in staying), *added), fit, bar)

    def qualities(self, table: RowSets) -> list[float]:
        """Each rule's q: its rows' share of the class, as the loss has it, less its optimism."""
        qualities = []
        shortfalls = self.fit.optimism + self.fit.ridge * self.fit.weights
        for rule, optimism in zip(self.rules, shortfalls.tolist()):
            rows, loss = table.degrees(rule.terms), self.fit.loss
            n, s = (float(np.sum(of * rows)) for of in (loss.weights, loss.hits(rule.target)))
            qualities.append(max(s - optimism, 0.0) / n if n else math.nan)
        return qualities

    def charged(self, optimism: np.ndarray) -> "Stage":
        """Solved again, with another optimism for each rule."""
        stage = _solved(self.rules, replace(self.fit, optimism=optimism))
        return stage._replace(at_limit=self.at_limit and len(stage.rules) == len(self.rules))


def _solved(rules: tuple[Candidate, ...], fit: LinearFit, bar: float = math.inf) -> Stage:
    fit = fit.solved(bar)
    staying = [index for index, rule in enumerate(rules) if fit.weights[index] or rule.is_kept]
    if len(staying) == len(rules) or fit.objective > bar:
        return Stage(rules, fit)
    return Stage(tuple(rules[index] for index in staying), fit.keeping(staying))


def select(
    stage: Stage,
    pool: Pool,
    max_rules: int | None = None,
    least_gain: float = LEAST_GAIN,
    at_once: int = 1,
) -> Iterator[Stage]:
    """The model after each step from a stage on, with `at_once` rules entering in each."""
    while True:
        yield stage
        gains, taken = pool.gains(stage.fit), set(stage.rules)
        gains[[candidate in taken for candidate in pool.candidates]] = 0
        best = np.argsort(-gains, kind="stable")[:at_once]
        entering = [pool.candidates[place] for place in best if gains[place] >= least_gain]
        if not entering:
            return
        if len(stage.rules) == max_rules:
            yield stage._replace(at_limit=True)
            return
        grown = stage.changed(pool.table, entering)
        if grown.fit.objective >= stage.fit.objective:  # the gain was rounding error
            return
        stage = grown
