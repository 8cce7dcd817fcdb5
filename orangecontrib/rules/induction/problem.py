"""One learning problem: the binned table, its classes, the settings and the null."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from . import bits, evc
from .beam import Limits
from .binning import Binned
from .bits import ONE, lowest_bit
from .jit import kernel
from .terms import Terms, merge
from .workers import Workers


class Settings(NamedTuple):
    """The learner's parameters; its docstring explains them."""

    limits: Limits
    max_rules: int | None
    rule_sig: float
    att_sig: float | None
    nsampling: int
    m: float
    min_improved: float
    add_sub_rules: bool
    refine: bool
    seed: int


class Candidate(NamedTuple):
    terms: Terms
    target: int
    n: float
    s: float
    #: γ = s − nq: by how many rows the rule looks better than it is.
    optimism: float
    log_chance: float

    @property
    def quality(self) -> float:
        return (self.s - self.optimism) / self.n


@dataclass
class Problem:
    binned: Binned
    #: Class indices from 0 on, each with rows.
    y: np.ndarray
    settings: Settings
    workers: Workers
    #: For each class that gets rules, μ per rule length.
    mu: dict[int, np.ndarray] = field(default_factory=dict)

    @cached_property
    def class_counts(self) -> np.ndarray:
        return np.bincount(self.y, self.binned.weights)

    @cached_property
    def total(self) -> float:
        return float(self.class_counts.sum())

    @cached_property
    def _class_rows(self) -> list[np.ndarray]:
        return [bits.pack(self.y == target) for target in range(len(self.class_counts))]

    def in_class(self, target: int) -> np.ndarray:
        return bits.unpack(self._class_rows[target], len(self.y))

    def count(self, terms: Terms, target: int) -> tuple[float, float]:
        """n and s of a rule."""
        return _count(self.binned.rows(terms), self._class_rows[target], self.binned.weights)

    def corrected(self, path: Terms, target: int) -> Candidate:
        """The rule at the end of a search path, judged by EVC."""
        n, s = self.count(path, target)
        table = n, s, self.total, float(self.class_counts[target])
        mu = float(self.mu[target][len(path) - 1]) + self.binned.charge(path)
        quality = evc.quality(*table, mu, self.settings.m)
        log_chance = evc.log_chance(evc.chi(*table), mu)
        return Candidate(merge(path), target, n, s, max(s - n * quality, 0.0), log_chance)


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
