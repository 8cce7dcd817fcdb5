"""One learning problem: the binned table, its labels, the settings and the null distribution."""

import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..chance import evc
from ..chance.null import SHUFFLES
from ..losses.loss import Loss
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from ..runtime.workers import Workers
from ..search.beam import Limits, search
from ..search.scores import Score
from ..table.binning import Binned
from ..table.cuts import sum_by_bin
from ..table.knowledge import Knowledge
from ..table.ramps import Ramps
from ..table.terms import Terms, is_graded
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


class Reference(NamedTuple):
    """A cross-validated model, whose predictions can stand in for noisy labels."""

    #: The problem's loss, with the reference's means in the place of the labels.
    as_labels: Loss
    #: Its loss out of fold, in all, and each row's first score out of fold.
    loss: float
    scores: np.ndarray


@dataclass
class Problem(ABC):
    """A subclass knows one kind of outcome.

    A rule's *target* is a class, or 0 for lower and 1 for higher. Its rows have the weight n and
    the hits s, which are negated for lower. So a good rule always has a high s/n.
    """

    #: Its weights are the rows' evidence.
    binned: Binned
    #: The rows' strata, from 0 on and each with rows. For classes, these are the classes.
    y: np.ndarray
    settings: Settings
    workers: Workers
    #: Those that get rules.
    targets: tuple[int, ...] = ()
    knowledge: Knowledge = Knowledge()
    #: The user's own rules.
    kept: tuple[Candidate, ...] = ()
    #: The graded conditions that rules may have, if any.
    ramps: Ramps | None = None
    #: For each of the targets, its null: lengths × (μ, β). See `measured`.
    laws: dict[int, np.ndarray] = field(default_factory=dict)
    #: If one was fitted already.
    reference: Reference | None = None
    #: Of a sample, the problem on all the rows.
    source: "Problem | None" = None

    @property
    def whole(self) -> "Problem":
        return self.source or self

    @property
    @abstractmethod
    def loss(self) -> Loss:
        """The loss on the true labels."""

    @property
    def n_targets(self) -> int:
        return 2 if self.loss.is_signed else self.loss.n_outputs

    @cached_property
    def total(self) -> float:
        """The effective sample size."""
        return float(self.binned.weights.sum())

    @abstractmethod
    def base(self, target: int) -> tuple[float, float]:
        """s/n of all rows, and the variance of s for each unit of n."""

    def margin(self, target: int) -> float:
        """The unit in which a rule's s/n must exceed that of all rows."""
        return self.base(target)[1]

    @abstractmethod
    def score(self, target: int) -> Score:
        """What a search for rules that are significant by themselves maximises."""

    @abstractmethod
    def chi(self, target: int, n: float, s: float, N: float, S: float) -> float:
        """That score of a rule, among rows with the weight N and the hits S."""

    @abstractmethod
    def corrected(self, path: Terms, target: int) -> Candidate:
        """The rule at the end of a search path, judged by EVC."""

    @abstractmethod
    def null_laws(self, limits: Limits, quickly: bool) -> dict[int, np.ndarray]: ...

    @abstractmethod
    def commonness(self, terms: Terms, target: int) -> float:
        """Of two rules that say the same, that with the lower value is easier to read."""

    def support(self, terms: Terms, target: int) -> tuple[float, float]:
        """The rule's rows, and those that speak for it. The settings have a minimum for each."""
        return self.count(terms, target)

    def dispersion(self, fit: LinearFit) -> float:
        """The variance that a fit leaves, over that which the loss takes for the noise."""
        return 1.0

    def doubt(self, fit: LinearFit, reference: Reference) -> float:
        """The standard error of the difference of two models' losses, if a few rows can make it."""
        return 0.0

    def is_pure(self, terms: Terms, target: int) -> bool:
        return False

    def part(self, rows: np.ndarray, observations: np.ndarray) -> Self:
        """With so many observations of some rows."""
        binned = self.binned.subset(rows, observations)
        return replace(self, binned=binned, y=self.y[rows], reference=None, source=self.whole)

    def measured(self, max_length: int | None = None, quickly: bool = False) -> Self:
        """With the laws of rules up to a length. A quick measure takes a smaller sample."""
        limits = self.settings.limits
        limits = limits._replace(max_length=max_length or limits.max_length)
        return replace(self, laws=self.null_laws(limits, quickly))

    @property
    def discount(self) -> float:
        """A factor on the automatic price, which keeps models of each kind at about ten rules."""
        return 1.0

    @property
    def passes(self) -> int:
        """How often the reference may learn anew which columns matter."""
        return sys.maxsize

    @property
    def stakes(self) -> float:
        """About how many nats there are to explain, at most."""
        return self.total

    @property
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
        """What a beam search for the target keeps, going on from `start`; the shortest first."""
        binned = self.binned
        grid = self.knowledge.steer(binned.grid, target)
        beam = search(grid, score, limits, self.workers, binned.rows(start))
        return beam.paths(binned, start)

    def summed(self, terms: Terms, values: np.ndarray) -> float:
        """A number per row, added up over a rule's rows, each as far as it meets the rule."""
        if is_graded(terms):
            return float(np.einsum("r,r->", self.binned.degrees(terms), values))
        return _summed(self.binned.rows(terms), values)

    def count(self, terms: Terms, target: int) -> tuple[float, float]:
        """n and s of a rule."""
        loss, (output, sign) = self.loss, self.loss.aim(target)
        return self.summed(terms, loss.weights), sign * self.summed(terms, loss.hits(output))

    def count_by_bin(self, terms: Terms, target: int, column: int) -> np.ndarray:
        """n and s of a rule, in each bin of a column. A graded condition counts in full."""
        binned, (output, sign) = self.binned, self.loss.aim(target)
        sums, rows = np.zeros((2, binned.n_bins[column] + 1)), binned.rows(terms)
        for own, values in zip(sums, (self.loss.weights, self.loss.hits(output))):
            sum_by_bin(rows, rows, binned.codes[column], values, own)
        return sums * [[1], [sign]]

    def law(self, path: Terms, target: int) -> tuple[float, float]:
        """μ and β for the rule at the end of a search path."""
        mu, beta = self.laws[target][len(path) - 1].tolist()
        return mu + self.binned.charge(path), beta


@kernel
def _summed(rows: np.ndarray, values: np.ndarray) -> float:
    total = 0.0
    for index in range(len(rows)):
        word = rows[index]
        while word:
            total += values[np.uint64(64 * index) + lowest_bit(word)]
            word &= word - ONE
    return total
