"""What learning does differently for each kind of outcome: its problem, loss, unit and model."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple
from weakref import proxy

import numpy as np

from ..induction.fit.classes import ClassProblem
from ..induction.fit.numbers import LEAST_NOISE, NumberProblem
from ..induction.fit.problem import Problem
from ..induction.fit.solver import RIDGE, LinearFit
from ..induction.fit.times import FollowUp, TimeProblem
from ..induction.losses.cross_entropy import CrossEntropy
from ..induction.losses.loss import Loss
from ..induction.losses.squared import Squared
from ..induction.refined.reference.mixture import adjusted, with_baseline
from ..model import Rule
from ..model.hazards import Baseline
from ..model.outcomes import Amounts, Classes, Survival
from ..model.resolutions import Hazards, Linear, LogLinear, Resolution
from ..model.wild_values import wild_rows

if TYPE_CHECKING:
    from .training import Training


class Scale(NamedTuple):
    """A fit's labels are (the outcome − `origin`) / `unit`."""

    origin: float = 0.0
    unit: float = 1.0
    #: For a time to an event, it gives the rows' exposures. None is that without rules.
    baseline: Baseline | None = None


class Kind(ABC):
    #: Whether `graded="auto"` allows graded conditions.
    is_graded: ClassVar[bool]
    #: A typed rule's quality is pulled towards that of all rows, as if by so many of them.
    prior_rows: ClassVar[float]
    #: For typed rules. Log odds need one to stay finite, and least squares only to be unique.
    ridge: ClassVar[float]

    def __init__(self, training: "Training") -> None:
        # A cycle would keep the rows in memory after the fit.
        self.training: Training = proxy(training)

    @staticmethod
    @abstractmethod
    def strays(y: np.ndarray, sizes: np.ndarray, skips_lone: bool) -> np.ndarray:
        """Which rows to leave out for their target. Each stands for so many as `sizes` says."""

    @property
    @abstractmethod
    def present(self) -> np.ndarray:
        """The targets that a rule may have. Induction numbers them from 0."""

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """Induction's `y`."""

    @property
    def labels(self) -> np.ndarray:
        """Each row's outcome as one number, by which its evidence is weighed."""
        return self.training.y

    @property
    def scale(self) -> Scale:
        """For a fit in which nothing depends on the size of the noise."""
        return Scale()

    @abstractmethod
    def problem(self, *arguments: Any) -> tuple[Problem, Scale]:
        """On the distinct rows. The arguments are those of `Problem`."""

    @abstractmethod
    def loss(self, rows: np.ndarray | slice, weights: np.ndarray, scale: Scale) -> Loss:
        """On some training rows, which have these weights."""

    @abstractmethod
    def resolution(
        self, rules: Sequence[Rule], fit: LinearFit, scale: Scale, luck: float = 0.0
    ) -> Resolution:
        """`fit` is on the true labels. On new rows, its mean loss is higher by `luck`."""

    @abstractmethod
    def in_nats(self, resolution: Resolution) -> tuple[np.ndarray, Scale]:
        """The intercepts as a loss in nats has them, and that loss's scale."""

    def optimism(self, rule: Rule) -> float:
        """γ: by how much a counted rule's rows, added up, look better than its quality."""
        outcome = self.training.outcome
        excess = outcome.total(rule.distribution, rule.target) - rule.coverage * rule.quality
        return max(outcome.sign(rule.target) * excess, 0.0)

    def converged(self, fit: LinearFit, rows: np.ndarray | slice) -> LinearFit:
        """The fit of typed rules on these rows, once its loss suits its weights."""
        return fit

    def settled(self, rules: list[Rule], resolution: Resolution) -> tuple[list[Rule], Resolution]:
        """With what depends on the rules' final weights and shares."""
        return rules, resolution


class ClassKind(Kind):
    is_graded, prior_rows, ridge = False, 2.0, RIDGE

    @staticmethod
    def strays(y: np.ndarray, sizes: np.ndarray, skips_lone: bool) -> np.ndarray:
        """The only row of a class, unless no class would remain."""
        rows = np.bincount(codes := y.astype(np.intp), sizes)
        return (rows == 1)[codes] & (skips_lone and rows.max() > 1)

    @cached_property
    def present(self) -> np.ndarray:
        return np.flatnonzero(self.training.class_counts)

    @cached_property
    def strata(self) -> np.ndarray:
        return np.searchsorted(self.present, self.training.y).astype(np.int32)

    def problem(self, *arguments: Any) -> tuple[Problem, Scale]:
        return ClassProblem(*arguments), Scale()

    def loss(self, rows: np.ndarray | slice, weights: np.ndarray, scale: Scale) -> Loss:
        y, n_classes = self.strata[rows], len(self.present)
        # Class indices alone do not tell of a class that a sample lacks.
        has_all = np.bincount(y, minlength=n_classes).all()
        return CrossEntropy(y if has_all else np.eye(n_classes)[:, y], weights)

    def resolution(
        self, rules: Sequence[Rule], fit: LinearFit, scale: Scale, luck: float = 0.0
    ) -> Resolution:
        return LogLinear(self.training.intercepts(fit.intercepts))

    def in_nats(self, resolution: Resolution) -> tuple[np.ndarray, Scale]:
        return resolution.intercepts[self.present], Scale()


class NumberKind(Kind):
    is_graded, prior_rows, ridge = True, 0.0, 1e-6

    @staticmethod
    def strays(y: np.ndarray, sizes: np.ndarray, skips_lone: bool) -> np.ndarray:
        return wild_rows(y, sizes)

    @property
    def present(self) -> np.ndarray:
        return np.arange(2)

    @cached_property
    def strata(self) -> np.ndarray:
        return np.zeros(len(self.training.y), dtype=np.int32)

    @property
    def scale(self) -> Scale:
        _, mean, deviation = self.training.class_counts.tolist()
        return Scale(mean, abs(mean) or 1.0 if self.training.outcome.why_constant() else deviation)

    def problem(self, *arguments: Any) -> tuple[Problem, Scale]:
        problem, values = NumberProblem(*arguments), self.training.y[self.training.evidence.rows]
        if self.training.outcome.why_constant():
            return replace(problem, labels=np.zeros(len(values))), self.scale
        problem = adjusted(problem.of(values))
        return problem, Scale(problem.origin, problem.unit)

    def loss(self, rows: np.ndarray | slice, weights: np.ndarray, scale: Scale) -> Loss:
        return Squared((self.training.y[None, rows] - scale.origin) / scale.unit, weights)

    def resolution(
        self, rules: Sequence[Rule], fit: LinearFit, scale: Scale, luck: float = 0.0
    ) -> Resolution:
        n_rows, n_fitted = float(fit.sizes.sum()), 1 + np.count_nonzero(fit.weights)
        square = 2 * max(fit.unpenalised, 0) / n_rows
        # Even rules that no search chose have fitted weights: Akaike's final prediction error.
        least = square * (n_rows + n_fitted) / max(n_rows - n_fitted, 1)
        error = scale.unit * math.sqrt(max(square + 2 * luck, least))
        return Linear(scale.origin + scale.unit * fit.intercepts, error)

    def in_nats(self, resolution: Any) -> tuple[np.ndarray, Scale]:
        noise = max(resolution.error, LEAST_NOISE * self.scale.unit)
        return np.zeros(1), Scale(resolution.intercepts[0], noise)


class TimeKind(Kind):
    is_graded, prior_rows, ridge = True, 0.0, RIDGE

    @staticmethod
    def strays(y: np.ndarray, sizes: np.ndarray, skips_lone: bool) -> np.ndarray:
        """Only the order of the times matters, so none is wild."""
        return np.zeros(len(y), dtype=bool)

    @property
    def present(self) -> np.ndarray:
        return np.arange(2)

    @cached_property
    def strata(self) -> np.ndarray:
        return self.training.y[:, 1].astype(np.int32)

    @cached_property
    def labels(self) -> np.ndarray:
        follow_up = self._follow_up(slice(None))
        # The last row's event can have just the residual of a censored row.
        return follow_up.residuals(self.training.weights) + 1e-9 * follow_up.events

    def _follow_up(self, rows: np.ndarray | slice) -> FollowUp:
        return FollowUp.of(*self.training.y[rows].T)

    def problem(self, *arguments: Any) -> tuple[Problem, Scale]:
        follow_up = self._follow_up(self.training.evidence.rows)
        return with_baseline(TimeProblem(*arguments).of(follow_up)), Scale()

    def loss(self, rows: np.ndarray | slice, weights: np.ndarray, scale: Scale) -> Loss:
        if scale.baseline is None:
            return self._follow_up(rows).loss(weights)
        return self._follow_up(rows).exposed(weights, scale.baseline.at(self.training.y[rows, 0]))

    def converged(self, fit: LinearFit, rows: np.ndarray | slice) -> LinearFit:
        return self._follow_up(rows).converged(fit)

    def resolution(
        self, rules: Sequence[Rule], fit: LinearFit, scale: Scale, luck: float = 0.0
    ) -> Resolution:
        return self._hazards(rules)[0]

    def _hazards(self, rules: Sequence[Rule]) -> tuple[Hazards, np.ndarray]:
        """With each row's score. Their mean is 0, so that the scores of different folds compare."""
        training, scores = self.training, np.zeros(len(self.training.y))
        for rule in rules:
            training.workers.check()
            scores += rule.weight * rule.firing(training.columns)
        scores -= (mean := np.average(scores, weights=training.weights))
        return Hazards(
            np.array([0 - mean]), Baseline.of(training.y, training.weights, scores)
        ), scores

    def in_nats(self, resolution: Any) -> tuple[np.ndarray, Scale]:
        return resolution.intercepts, Scale(baseline=resolution.baseline)

    def optimism(self, rule: Rule) -> float:
        return rule.optimism

    def settled(self, rules: list[Rule], resolution: Resolution) -> tuple[list[Rule], Resolution]:
        training: Any = self.training
        hazards, scores = self._hazards(rules)
        risks = hazards.link_at(training.outcome.horizon).value(scores)
        excess = training.y[:, 1] - hazards.baseline.at(training.y[:, 0]) * np.exp(scores)

        def rated(rule: Rule) -> Rule:
            training.workers.check()
            covered = training.weights * rule.degree(training.columns)
            luck = np.sum(training.weights * rule.firing(training.columns) * excess)
            return replace(
                rule,
                quality=float(np.sum(covered * risks) / covered.sum() if covered.any() else np.nan),
                optimism=max(training.outcome.sign(rule.target) * float(luck), 0.0),
            )

        return list(map(rated, rules)), hazards


KINDS: dict[type, type[Kind]] = {Classes: ClassKind, Amounts: NumberKind, Survival: TimeKind}
