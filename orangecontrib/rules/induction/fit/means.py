"""Problems with one score, which rules lower or raise. A rule is judged by the score test."""

import math
from abc import abstractmethod

import numpy as np

from ..chance import evc
from ..chance.null import residual_law
from ..search.beam import Limits
from ..search.scores import Score, residual_chi, residual_score
from ..table.terms import Terms, merge
from .pool import Candidate
from .problem import Problem


class MeanProblem(Problem):
    @property
    @abstractmethod
    def _moments(self) -> tuple[float, float, float]:
        """Without rules: the hits' mean, variance and third central moment, per unit of weight."""

    def base(self, target: int) -> tuple[float, float]:
        mean, variance, _ = self._moments
        return (mean if target else -mean), variance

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

    def support(self, terms: Terms, target: int) -> tuple[float, float]:
        rows = self.summed(terms, self.binned.weights)
        return rows, rows
