"""The problem for classes. A rule's hits are its rows in its class, and EVC judges their count."""

import math
from functools import cached_property

import numpy as np

from ..chance import evc
from ..chance.null import null_laws
from ..losses.cross_entropy import CrossEntropy
from ..runtime import bits
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from ..search.beam import Limits
from ..search.scores import Score, chi_score
from ..table.cuts import sum_by_bin
from ..table.terms import Terms, is_graded, merge
from .pool import Candidate
from .problem import Problem

#: So a graded condition costs what a cut costs without them.
_GRADED_DISCOUNT = 2 / 3


class ClassProblem(Problem):
    @cached_property
    def loss(self) -> CrossEntropy:
        return CrossEntropy(self.y, self.binned.weights)

    @property
    def class_counts(self) -> np.ndarray:
        return self.loss.totals

    @cached_property
    def _class_rows(self) -> list[np.ndarray]:
        return [bits.pack(self.y == target) for target in range(self.n_targets)]

    def in_class(self, target: int) -> np.ndarray:
        return bits.unpack(self._class_rows[target], len(self.y))

    @property
    def discount(self) -> float:
        return _GRADED_DISCOUNT if self.ramps else 1.0

    def base(self, target: int) -> tuple[float, float]:
        rate = self.class_counts[target] / self.total
        return rate, rate * (1 - rate)

    def score(self, target: int) -> Score:
        return chi_score(self.in_class(target), self.binned.weights)

    def chi(self, target: int, n: float, s: float, N: float, S: float) -> float:
        return evc.chi(n, s, N, S)

    def corrected(self, path: Terms, target: int) -> Candidate:
        n, s = self.count(path, target)
        table, law = (n, s, self.total, float(self.class_counts[target])), self.law(path, target)
        optimism = max(s - n * evc.quality(*table, *law, self.settings.m), 0.0)
        return Candidate(merge(path), target, optimism, evc.log_chance(evc.chi(*table), *law))

    def null_laws(self, limits: Limits, quickly: bool) -> dict[int, np.ndarray]:
        priors = {target: self.base(target)[0] for target in self.targets}
        shuffles = self.settings.n_shuffles, self.settings.seed
        return null_laws(self.binned, priors, limits, *shuffles, self.workers, quickly=quickly)

    def commonness(self, terms: Terms, target: int) -> float:
        """Rules face the rare class, so that all cuts point one way."""
        return self.class_counts[target]

    def is_pure(self, terms: Terms, target: int) -> bool:
        return math.isclose(*self.count(terms, target))

    def count(self, terms: Terms, target: int) -> tuple[float, float]:
        """By bit sets, since many classes' hits would not fit into memory."""
        if is_graded(terms):
            return super().count(terms, target)
        return _count(self.binned.rows(terms), self._class_rows[target], self.binned.weights)

    def count_by_bin(self, terms: Terms, target: int, column: int) -> np.ndarray:
        binned = self.binned
        sums, rows = np.zeros((2, binned.n_bins[column] + 1)), binned.rows(terms)
        for own, counted in zip(sums, (rows, rows & self._class_rows[target])):
            sum_by_bin(counted, counted, binned.codes[column], binned.weights, own)
        return sums


@kernel
def _count(rows: np.ndarray, class_rows: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    n = s = 0.0
    for index in range(len(rows)):
        word = rows[index]
        while word:
            bit = lowest_bit(word)
            word &= word - ONE
            weight = weights[np.uint64(64 * index) + bit]
            n += weight
            s += weight * ((class_rows[index] >> bit) & ONE)
    return n, s
