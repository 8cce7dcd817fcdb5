"""The problem for a time to an event, under proportional hazards."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from ..losses.loss import Loss
from ..losses.poisson import Poisson
from ..table.terms import Terms
from .means import MeanProblem
from .solver import LinearFit

#: Follow-up holds little to explain, and the usual price would leave about five rules.
_DISCOUNT = 0.3
_COLUMNS_PER_PASS = 20
_MOST_PASSES, _TOLERANCE = 200, 1e-7


class FollowUp(NamedTuple):
    """Per row: its time's rank among the distinct times, and 1.0 if it ended in the event."""

    ranks: np.ndarray
    events: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, events: np.ndarray) -> "FollowUp":
        return cls(np.unique(times, return_inverse=True)[1], events.astype(float))

    def take(self, rows: np.ndarray) -> "FollowUp":
        return FollowUp(self.ranks[rows], self.events[rows])

    def baseline(self, weights: np.ndarray, hazards: np.ndarray | float = 1.0) -> np.ndarray:
        """Breslow's cumulative hazard at each rank, given each row's hazard ratio."""
        at_risk = np.bincount(self.ranks, weights * hazards)[::-1].cumsum()[::-1]
        return (np.bincount(self.ranks, weights * self.events) / at_risk.clip(min=1e-300)).cumsum()

    def residuals(self, weights: np.ndarray) -> np.ndarray:
        """Each row's events less those expected without rules: its outcome, as one number."""
        return self.events - self.baseline(weights)[self.ranks]

    def loss(self, weights: np.ndarray, hazards: np.ndarray | float = 1.0) -> Loss:
        return self.exposed(weights, self.baseline(weights, hazards)[self.ranks])

    def exposed(self, weights: np.ndarray, exposures: np.ndarray) -> Loss:
        labels = self.events / np.where(self.events > 0, exposures, 1)
        return Poisson(labels[None], weights * exposures, weights)

    def converged(self, fit: LinearFit) -> LinearFit:
        """Cox's weights for these rules: the baseline and the weights are fitted in turn."""
        for _ in range(_MOST_PASSES):
            former, fit = fit, fit.rebased(self.loss(fit.loss.rows, fit.row_means(1))).solved()
            if np.abs(fit.weights - former.weights).max(initial=0) < _TOLERANCE:
                break
        return fit


@dataclass
class TimeProblem(MeanProblem):
    """A rule's n is its rows' exposure, and s their events. Some row must have an event."""

    follow_up: FollowUp = field(default_factory=lambda: FollowUp(np.zeros(0), np.zeros(0)))
    exposures: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def of(self, follow_up: FollowUp) -> Self:
        strata = (follow_up.events != follow_up.events.min()).astype(np.int32)
        return replace(self, y=strata, follow_up=follow_up).exposed(1.0)

    def exposed(self, hazards: np.ndarray | float) -> Self:
        """With the baseline hazard that suits these hazard ratios."""
        baseline = self.follow_up.baseline(self.binned.weights, hazards)
        return replace(self, exposures=baseline[self.follow_up.ranks])

    def rescaled(self, sample: Self, fitted: Self) -> Self:
        """With the baseline hazard changed as much as that of a `sample` is in `fitted`."""
        order = np.argsort(sample.exposures)
        known = order[sample.exposures[order] > 0]
        ratios = fitted.exposures[known] / sample.exposures[known]
        changes = np.interp(self.exposures, sample.exposures[known], ratios)
        return replace(self, exposures=self.exposures * changes)

    @cached_property
    def loss(self) -> Loss:
        return self.follow_up.exposed(self.binned.weights, self.exposures)

    @cached_property
    def _moments(self) -> tuple[float, float, float]:
        rate = float(np.exp(self.loss.prior[0]))
        return rate, rate, rate

    @property
    def discount(self) -> float:
        return _DISCOUNT

    @property
    def passes(self) -> int:
        """Among a few columns, further passes drop weak effects that are real."""
        return 1 + self.binned.n_columns // _COLUMNS_PER_PASS

    def commonness(self, terms: Terms, target: int) -> float:
        """Rules speak of a higher risk, so that all cuts point one way."""
        return -target

    def part(self, rows: np.ndarray, observations: np.ndarray) -> Self:
        part = super().part(rows, observations)
        return replace(part, follow_up=self.follow_up.take(rows), exposures=self.exposures[rows])
