"""One learning problem: the binned table, its classes, the settings and the null."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..chance import evc
from ..chance.null import SHUFFLES, null_laws
from ..losses.cross_entropy import CrossEntropy
from ..losses.loss import Loss
from ..runtime import bits
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from ..runtime.workers import Workers
from ..search.beam import Limits, search
from ..search.scores import Score
from ..table.binning import Binned
from ..table.cuts import sum_by_bin
from ..table.knowledge import Knowledge
from ..table.terms import Terms, merge
from .pool import Candidate
from .selection import Stage
from .solver import LinearFit


class Settings(NamedTuple):
    """The learner's parameters; its docstring explains them."""

    limits: Limits = Limits()
    max_rules: int | None = None
    rule_sig: float = 0.05
    att_sig: float | None = None
    m: float = 0.0
    min_improved: float = 1.0
    add_sub_rules: bool = True
    #: Whether `max_rules` is only the limit of "auto", and the price sets the size.
    is_sized_automatically: bool = False
    n_shuffles: int = SHUFFLES
    seed: int = 0

    @property
    def log_level(self) -> float:
        """A significant rule's log chance probability is below this."""
        return math.log(min(self.rule_sig, 0.5))


@dataclass
class Problem:
    #: Its weights are the rows' evidence.
    binned: Binned
    #: Class indices from 0 on, each with rows.
    y: np.ndarray
    settings: Settings
    workers: Workers
    #: The classes that get rules.
    targets: tuple[int, ...] = ()
    knowledge: Knowledge = Knowledge()
    #: The user's own rules.
    kept: tuple[Candidate, ...] = ()
    #: For each of the targets, its null: lengths × (μ, β). See `measured`.
    laws: dict[int, np.ndarray] = field(default_factory=dict)
    #: Of a sample, the problem on all the rows.
    source: "Problem | None" = None

    @property
    def whole(self) -> "Problem":
        return self.source or self

    def measured(self, max_length: int | None = None, quickly: bool = False) -> "Problem":
        """With the laws of rules up to a length. A quick measure takes a smaller sample."""
        settings, priors = self.settings, self.class_counts / self.total
        limits = settings.limits._replace(max_length=max_length or settings.limits.max_length)
        wanted = {target: priors[target] for target in self.targets}
        shuffles = settings.n_shuffles, settings.seed
        laws = null_laws(self.binned, wanted, limits, *shuffles, self.workers, quickly=quickly)
        return replace(self, laws=laws)

    @cached_property
    def loss(self) -> Loss:
        """The loss on the true labels."""
        return CrossEntropy(self.y, self.binned.weights)

    @property
    def class_counts(self) -> np.ndarray:
        return self.loss.totals

    @cached_property
    def total(self) -> float:
        return float(self.class_counts.sum())

    @cached_property
    def _class_rows(self) -> list[np.ndarray]:
        return [bits.pack(self.y == target) for target in range(len(self.class_counts))]

    def in_class(self, target: int) -> np.ndarray:
        return bits.unpack(self._class_rows[target], len(self.y))

    @cached_property
    def single_laws(self) -> set[tuple[float, float]]:
        """μ and β of a single condition, for all the classes."""
        return {(float(law[0, 0]), float(law[0, 1])) for law in self.laws.values()}

    @property
    def level(self) -> float:
        """The level of the test of the whole model; see `evc.model_level`."""
        return evc.model_level(self.settings.rule_sig, self.chances)

    @property
    def chances(self) -> int:
        return len(self.targets) * self.settings.limits.max_length

    def has_signal(self, candidates: Iterable[Candidate]) -> bool:
        """Whether some rule passes the test of the whole model."""
        return any(candidate.log_chance <= math.log(self.level) for candidate in candidates)

    def first_stage(self) -> Stage:
        """The model of the kept rules alone."""
        empty = LinearFit.empty(self.loss, self.workers.check)
        return Stage((), empty).changed(self.binned, self.kept)

    def paths(self, target: int, score: Score, limits: Limits, start: Terms = ()) -> list[Terms]:
        """What a beam search for the class keeps, going on from `start`; the shortest first."""
        binned = self.binned
        grid = self.knowledge.steer(binned.grid, target)
        beam = search(grid, score, limits, self.workers, binned.rows(start))
        return beam.paths(binned, start)

    def count(
        self, terms: Terms, target: int, weights: np.ndarray | None = None
    ) -> tuple[float, float]:
        """n and s of a rule, or the same sums of other `weights`."""
        weights = self.binned.weights if weights is None else weights
        return _count(self.binned.rows(terms), self._class_rows[target], weights)

    def count_by_bin(self, terms: Terms, target: int, column: int) -> np.ndarray:
        """n and s of a rule, in each bin of a column."""
        binned = self.binned
        sums, rows = np.zeros((2, binned.n_bins[column] + 1)), binned.rows(terms)
        for own, counted in zip(sums, (rows, rows & self._class_rows[target])):
            sum_by_bin(counted, counted, binned.codes[column], binned.weights, own)
        return sums

    def law(self, path: Terms, target: int) -> tuple[float, float]:
        """μ and β for the rule at the end of a search path."""
        mu, beta = self.laws[target][len(path) - 1].tolist()
        return mu + self.binned.charge(path), beta

    def corrected(self, path: Terms, target: int) -> Candidate:
        """The rule at the end of a search path, judged by EVC."""
        n, s = self.count(path, target)
        table, law = (n, s, self.total, float(self.class_counts[target])), self.law(path, target)
        optimism = max(s - n * evc.quality(*table, *law, self.settings.m), 0.0)
        return Candidate(merge(path), target, optimism, evc.log_chance(evc.chi(*table), *law))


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
