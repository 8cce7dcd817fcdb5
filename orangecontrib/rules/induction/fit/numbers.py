"""The problem for a number. A rule is judged by the score test of its rows' mean."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..chance import evc
from ..chance.null import residual_law
from ..losses.loss import Loss
from ..losses.squared import Squared
from ..search.beam import Limits
from ..search.scores import Score, residual_chi, residual_score
from ..table.terms import Terms, merge
from .pool import Candidate
from .problem import Problem, Reference
from .solver import LinearFit

#: The noise is taken to be at least this part of the target's standard deviation.
_LEAST_NOISE = 0.02
#: A narrow beam is enough to find the most extreme rows.
_WIDTH = 2
#: A rule on fewer rows would follow a few extreme values, and its mean would give them away.
_FEWEST_ROWS = 5


@dataclass
class NumberProblem(Problem):
    #: Per row, (the target − `origin`) / `unit`.
    labels: np.ndarray = field(default_factory=lambda: np.zeros(0))
    origin: float = 0.0
    unit: float = 1.0
    #: What one condition gains on the noise; see `adjusted`.
    condition_laws: set[tuple[float, float]] = field(default_factory=set)

    def of(self, values: np.ndarray) -> Self:
        """For these targets, which must vary. Their own unit and origin then change no rule."""
        weights, size = self.binned.weights, np.abs(values).max()
        mean = np.average(values / size, weights=weights)
        deviation = math.sqrt(np.average((values / size - mean) ** 2, weights=weights))
        labels = np.round((values / size - mean) / deviation * 2**16) / 2**16
        return replace(self, labels=labels, origin=mean * size, unit=deviation * size)

    def adjusted(self, sample: Self, reference: Reference) -> Self:
        """With the noise as its unit. That is the error of a sample's reference, out of fold."""
        sigma = max(math.sqrt(2 * max(reference.loss, 0) / sample.total), _LEAST_NOISE)
        laws = replace(sample, labels=(sample.labels - reference.scores) / sigma)._condition_laws()
        adjusted = replace(self, labels=self.labels / sigma, unit=self.unit * sigma)
        if sample is self:
            smooth = Squared(reference.as_labels.labels(0)[None] / sigma, self.binned.weights)
            adjusted.reference = Reference(
                smooth, reference.loss / sigma**2, reference.scores / sigma
            )
        return replace(adjusted, condition_laws=laws)

    def _condition_laws(self) -> set[tuple[float, float]]:
        """Two conditions can pick out a few extreme rows, and so gain far more than twice one."""
        shuffles = Limits(_WIDTH, 2), self.settings.n_shuffles, self.settings.seed, self.workers
        derivatives = self.loss.derivatives(1, 0 * self.labels)
        law = residual_law(self.binned, derivatives, *shuffles, quickly=True, in_place=True)
        return {tuple(law[0]), tuple(law[1] / 2)}

    @cached_property
    def loss(self) -> Loss:
        return Squared(self.labels[None], self.binned.weights)

    @cached_property
    def _moments(self) -> tuple[float, float, float]:
        """The labels' mean, variance and third central moment."""
        mean = float(self.loss.prior[0])
        powers = ((self.labels - mean) ** power for power in (2, 3))
        variance, third = (np.average(power, weights=self.binned.weights) for power in powers)
        return mean, max(variance, 1e-300), third

    @property
    def single_laws(self) -> set[tuple[float, float]]:
        return self.condition_laws or super().single_laws

    @property
    def stakes(self) -> float:
        """The loss without rules, which grows without limit as the noise falls."""
        return self.total * self._moments[1] / 2

    def base(self, target: int) -> tuple[float, float]:
        mean, variance, _ = self._moments
        return (mean if target else -mean), variance

    def margin(self, target: int) -> float:
        """Half a standard deviation, as for a class of half the rows."""
        return math.sqrt(self._moments[1]) / 2

    def _derivatives(self, target: int) -> np.ndarray:
        """Those of the model without rules, with the labels' own spread and skew."""
        (mean, variance, third), weights = self._moments, self.loss.weights
        derivatives = self.loss.derivatives(target, np.full(len(weights), mean))
        derivatives[:, 0], derivatives[:, 2] = (
            weights * variance,
            weights * (2 * target - 1) * third,
        )
        return derivatives

    def score(self, target: int) -> Score:
        derivatives = self._derivatives(target)
        return residual_score(derivatives, derivatives[:, 0].sum())

    def chi(self, target: int, n: float, s: float, N: float, S: float) -> float:
        _, variance, third = self._moments
        return residual_chi(n * variance, s - n * S / N, n * (2 * target - 1) * third, N * variance)

    def corrected(self, path: Terms, target: int) -> Candidate:
        """The score statistic's root, and with it the rule's excess, shrinks from √χ to √χ̃."""
        (n, s), (N, S) = self.count(path, target), self.count((), target)
        chi, law = self.chi(target, n, s, N, S), self.law(path, target)
        kept = math.sqrt(evc.corrected_chi(chi, *law) / chi) if chi > 0 else 0.0
        optimism = max(s - n * S / N, 0.0) * (1 - kept)
        return Candidate(merge(path), target, optimism, evc.log_chance(chi, *law))

    def null_laws(self, limits: Limits, quickly: bool) -> dict[int, np.ndarray]:
        shuffles = limits, self.settings.n_shuffles, self.settings.seed, self.workers, quickly
        # A single condition for one side is its negation for the other.
        measured = self.targets[-1:] if limits.max_length == 1 else self.targets
        laws = {t: residual_law(self.binned, self._derivatives(t), *shuffles) for t in measured}
        return {target: laws.get(target, laws[measured[-1]]) for target in self.targets}

    def doubt(self, fit: LinearFit, reference: Reference) -> float:
        own, other = ((self.labels - means) ** 2 for means in (fit.row_means(1), reference.scores))
        return math.sqrt(np.sum(self.binned.weights * (own - other) ** 2)) / 2

    def commonness(self, terms: Terms, target: int) -> float:
        """A ramp rises, and any other rule speaks of the fewer rows."""
        if ramp := terms[0].ramp:
            return ramp[0] - ramp[1]
        return self.summed(terms, self.binned.weights)

    def support(self, terms: Terms, target: int) -> tuple[float, float]:
        rows = self.summed(terms, self.binned.weights)
        return (rows, rows) if rows >= _FEWEST_ROWS else (0.0, 0.0)

    def part(self, rows: np.ndarray, observations: np.ndarray) -> Self:
        return replace(super().part(rows, observations), labels=self.labels[rows])
