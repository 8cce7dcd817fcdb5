"""The objective against a reference's probabilities, in which no luck is left."""

import math
from collections.abc import Iterable

import numpy as np

from ..fit.pool import Candidate
from ..fit.problem import Problem, Reference
from ..fit.selection import Stage
from ..fit.solver import RIDGE, LinearFit
from ..table.cuts import is_cut
from ..table.terms import Terms, split
from .objective import TWINS, Objective
from .price import AND, reading_price

#: A further cut must take this share of a rule's rows off, or it is not worth its words.
_LEAST_TRIM = 0.1
#: A few rules can separate a few rows, so a ridge holds the weights back. It fades beyond so many.
_RIDGE, _FEW_ROWS = 0.5, 250
#: So many nats a row are forgiven, since these rules are steadier than the labels' own.
_USUAL_DIVERGENCE = 0.015


class OnReference(Objective):
    """`known` are rules that the labels bear out."""

    optimism, tolerance = 0.0, 0.05

    def __init__(self, problem: Problem, reference: Reference, known: Iterable[Candidate]) -> None:
        loss, self._reference = reference.as_labels, reference
        super().__init__(problem, loss, reading_price(problem, loss.of_prior - loss.least))
        #: The classes that one rule picks out exactly. Another could only repeat it.
        self._settled = {rule.target for rule in known if self._is_exact(*rule[:2])}

    def expected_loss(self, stage: Stage) -> float:
        """On new rows: the reference's, and what the rules lose against it beyond the usual."""
        excess = self._divergence(stage) - _USUAL_DIVERGENCE * self.problem.total
        return self._reference.loss + max(excess, 0)

    def luck(self, stage: Stage) -> float:
        on_labels = stage.fit.rebased(self.problem.loss).unpenalised
        return self._reference.loss + self._divergence(stage) - on_labels

    def _divergence(self, stage: Stage) -> float:
        return stage.fit.unpenalised - self.loss.least

    def first_stage(self) -> Stage:
        kept = [rule._replace(optimism=0.0) for rule in self.problem.kept]
        ridge = _RIDGE * self.loss.stiffness * min(_FEW_ROWS / self.problem.total, 1) + RIDGE
        empty = LinearFit.empty(self.loss, self.problem.workers.check, ridge)
        return Stage((), empty).changed(self.problem.binned, kept)

    def corrected(self, stage: Stage) -> Stage:
        """The weights stand. From a sample, they are carried to the whole table as they are."""
        whole = self.problem.whole
        if whole is self.problem:
            return stage
        firings = (whole.binned.firing(rule.terms) for rule in stage.rules)
        return stage._replace(fit=stage.fit.carried(whole.loss, firings))

    def joining(self, terms: Terms) -> float:
        return AND * (len(terms) - 1)

    def twins(self, stage: Stage, rule: Candidate) -> set[int]:
        likeness = stage.fit.likeness(self.problem.binned.firing(rule.terms), rule.target)
        return set(np.flatnonzero(likeness > TWINS).tolist())

    def allows(self, terms: Terms, target: int) -> bool:
        if not super().allows(terms, target):
            return False
        count, path = self.problem.count, split(terms)
        wider = (path[:at] + path[at + 1 :] for at, step in enumerate(path) if is_cut(step))
        n = count(terms, target)[0]
        if any(rest and n > (1 - _LEAST_TRIM) * count(rest, target)[0] for rest in wider):
            return False
        return target not in self._settled or self._is_exact(terms, target)

    def _is_exact(self, terms: Terms, target: int) -> bool:
        problem = self.problem
        is_whole = math.isclose(problem.count(terms, target)[1], problem.count((), target)[1])
        return is_whole and problem.is_pure(terms, target)
