"""One learning problem: the binned table, its classes, the settings and the null."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..chance import evc
from ..runtime import bits
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from ..runtime.workers import Workers
from ..search.beam import Limits
from ..table.binning import Binned
from ..table.terms import Terms, merge, split

#: With refinement, a prior on the weights does part of the shrinking (λ in `weights`), so only
#: a share of EVC's optimism is charged beside it.
REFINED_SHRINKAGE = 0.6
REFINED_OPTIMISM = 0.45
_MANY_CLASSES = 8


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

    @property
    def shrinkage(self) -> float:
        return REFINED_SHRINKAGE if self.refine else 0.0

    @property
    def log_level(self) -> float:
        """A significant rule's log chance probability is below this."""
        return math.log(min(self.rule_sig, 0.5))


class Candidate(NamedTuple):
    terms: Terms
    target: int
    n: float
    s: float
    #: γ = s − nq: by how many rows the rule looks better than it is.
    optimism: float
    log_chance: float
    #: Of each step of the shortest path to its terms.
    columns: tuple[int, ...]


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

    @property
    def has_many_classes(self) -> bool:
        return len(self.class_counts) >= _MANY_CLASSES

    @property
    def chances(self) -> int:
        """Each class and length is a chance of its own for noise to give a rule."""
        return len(self.mu) * self.settings.limits.max_length

    def has_signal(self, candidates: Iterable[Candidate]) -> bool:
        """The test of the whole model: unless some rule passes it, the model stays empty."""
        rule_sig = self.settings.rule_sig
        level = math.log(rule_sig / self.chances) if rule_sig < 1 else 0.0
        return any(candidate.log_chance <= level for candidate in candidates)

    def count(
        self, terms: Terms, target: int, weights: np.ndarray | None = None
    ) -> tuple[float, float]:
        """n and s of a rule, or the same sums of other `weights`."""
        weights = self.binned.weights if weights is None else weights
        return _count(self.binned.rows(terms), self._class_rows[target], weights)

    def location(self, path: Terms, target: int) -> float:
        """μ for the rule at the end of a search path."""
        return float(self.mu[target][len(path) - 1]) + self.binned.charge(path)

    def corrected(self, path: Terms, target: int) -> Candidate:
        """The rule at the end of a search path, judged by EVC."""
        n, s = self.count(path, target)
        table = n, s, self.total, float(self.class_counts[target])
        mu = self.location(path, target)
        optimism = s - n * evc.quality(*table, mu, 0.0)
        return self.candidate(path, target, n, s, optimism, evc.log_chance(evc.chi(*table), mu))

    def candidate(
        self, path: Terms, target: int, n: float, s: float, optimism: float, log_chance: float
    ) -> Candidate:
        """A candidate with the share of EVC's `optimism` that it is charged, and the pull of m."""
        if self.settings.refine:
            optimism *= REFINED_OPTIMISM
        m = self.settings.m
        quality = (s - optimism + m * self.class_counts[target] / self.total) / (n + m)
        optimism = max(float(s - n * quality), optimism, 0.0)
        return Candidate(merge(path), target, n, s, optimism, log_chance, _columns(path))

    def allows(self, n: float, s: float, target: int) -> bool:
        """Whether refinement may use a rule with these counts.

        One that is worse than the prior could still help the others, but would read as false.
        """
        enough = n >= self.settings.limits.min_coverage and s >= self.settings.min_improved
        return enough and s > n * self.class_counts[target] / self.total

    def variant(self, rule: Candidate, path: Terms) -> Candidate | None:
        """A rule on another path, if it is allowed.

        It keeps its optimism, in proportion to the spread of its count.
        """
        n, s = self.count(path, rule.target)
        if not self.allows(n, s, rule.target):
            return None
        optimism = rule.optimism * _spread(n, s) / _spread(rule.n, rule.s)
        return rule._replace(terms=merge(path), n=n, s=s, optimism=optimism, columns=_columns(path))


def _columns(path: Terms) -> tuple[int, ...]:
    return tuple(step.column for step in split(merge(path)))


def _spread(n: float, s: float) -> float:
    return math.sqrt((s + 0.5) * (n - s + 0.5) / (n + 1) + 1)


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
