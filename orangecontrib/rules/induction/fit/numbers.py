"""The problem for a number."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..chance.null import residual_law
from ..losses.loss import Loss
from ..losses.squared import Squared
from ..search.beam import Limits
from ..table.terms import Terms, split
from .means import MeanProblem
from .problem import Reference
from .solver import LinearFit

#: The noise is taken to be at least this part of the target's standard deviation.
LEAST_NOISE = 0.02
#: A narrow beam is enough to find the most extreme rows.
_WIDTH = 2
#: A rule on fewer rows would follow a few extreme values, and its mean would give them away.
#: It needs so many for each step, since more steps fence such values in more easily.
_FEWEST_ROWS = 5


@dataclass
class NumberProblem(MeanProblem):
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
        sigma = max(math.sqrt(2 * max(reference.loss, 0) / sample.total), LEAST_NOISE)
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
        mean = float(self.loss.prior[0])
        residuals = self.labels - mean
        squares = self.binned.weights * residuals**2 / self.total
        variance, third = squares.sum(), np.sum(squares * residuals)
        return mean, max(variance, 1e-300), third

    @property
    def single_laws(self) -> set[tuple[float, float]]:
        return self.condition_laws or super().single_laws

    @property
    def stakes(self) -> float:
        """The loss without rules, which grows without limit as the noise falls."""
        return self.total * self._moments[1] / 2

    def margin(self, target: int) -> float:
        """Half a standard deviation, as for a class of half the rows."""
        return math.sqrt(self._moments[1]) / 2

    def dispersion(self, fit: LinearFit) -> float:
        return 2 * fit.rebased(self.loss).unpenalised / self.total

    def doubt(self, fit: LinearFit, reference: Reference) -> float:
        own, other = ((self.labels - means) ** 2 for means in (fit.row_means(1), reference.scores))
        return math.sqrt(np.sum(self.binned.weights * (own - other) ** 2)) / 2

    def commonness(self, terms: Terms, target: int) -> float:
        """A ramp rises, and any other rule speaks of the fewer rows."""
        if ramp := terms[0].ramp:
            return ramp[0] - ramp[1]
        return self.summed(terms, self.binned.weights)

    def support(self, terms: Terms, target: int) -> tuple[float, float]:
        support = super().support(terms, target)
        return support if support[0] >= _FEWEST_ROWS * len(split(terms)) else (0.0, 0.0)

    def part(self, rows: np.ndarray, observations: np.ndarray) -> Self:
        return replace(super().part(rows, observations), labels=self.labels[rows])
