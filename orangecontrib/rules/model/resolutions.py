"""Ways to turn the rules that fire into a class and its probabilities.

`firing` is always rows × rules, and `scores` rows × outputs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .conditions import Condition
from .hazards import LOG_HAZARD, RISK, Baseline, Risk
from .links import IDENTITY, LOG_ODDS, Formula, Link, logarithmic_mean
from .risk_by_total import ByTotal
from .rule import Rule


@dataclass(frozen=True, eq=False)
class Resolution:
    name: ClassVar[str]
    #: A rule contributes the same whichever other rules fire.
    is_sum: ClassVar[bool] = True
    #: None where the scores are no weights on a link's scale, such as log odds.
    link: ClassVar[Link | None] = None
    #: For a sum, from the scores to the probabilities.
    formula: ClassVar[Formula] = ()

    intercepts: np.ndarray

    def firing(self, test: Rule | Condition, values: Any) -> np.ndarray:
        """How far each row meets it. An undecided row does so in part only if there is a link."""
        return test.firing(values) if self.link else test.meets(values)

    def contributions(self, rules: Sequence[Rule], firing: np.ndarray) -> np.ndarray:
        return firing * np.array([rule.weight for rule in rules])

    def scores(self, rules: Sequence[Rule], firing: np.ndarray) -> np.ndarray:
        scores = np.tile(self.intercepts[:, None], len(firing))
        for rule, contribution in zip(rules, self.contributions(rules, firing).T):
            scores[rule.output] += contribution
        return scores.T

    def decide(self, rules: Sequence[Rule], firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The class index and the probabilities of each row."""
        raise NotImplementedError

    def slopes(self, scores: np.ndarray, usual: np.ndarray, own: np.ndarray) -> np.ndarray:
        """See `Link.slopes`. Only a sum has them."""
        raise NotImplementedError


class _Linked(Resolution):
    link: ClassVar[Link] = LOG_ODDS
    formula = link.formula

    def decide(self, rules: Sequence[Rule], firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        probabilities = self.link.inverse(self.scores(rules, firing))
        return probabilities.argmax(axis=1), probabilities

    def slopes(self, scores: np.ndarray, usual: np.ndarray, own: np.ndarray) -> np.ndarray:
        return self.link.slopes(scores, usual, own)


class LogLinear(_Linked):
    """Weights and intercepts were fitted together."""

    name = "log-linear"


@dataclass(frozen=True, eq=False)
class Linear(_Linked):
    """For a number: the prediction is the one intercept plus the weights, which have signs."""

    name = "linear"
    link = IDENTITY
    formula = link.formula

    #: The root mean squared error to expect on new rows.
    error: float = float("nan")

    def decide(self, rules: Sequence[Rule], firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        predictions = self.scores(rules, firing)
        return predictions[:, 0], predictions


@dataclass(frozen=True, eq=False)
class Hazards(_Linked):
    """For a time to an event: the score is the log hazard ratio to an average training row."""

    name = "proportional hazards"
    link = LOG_HAZARD
    formula = link.formula

    baseline: Baseline

    def decide(self, rules: Sequence[Rule], firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = self.scores(rules, firing)
        return scores[:, 0], scores

    def link_at(self, time: float) -> Risk:
        """From a score to the risk by then. Raises a ValueError for a time out of range."""
        # Before the first event the hazard is 0, and an export cannot write its logarithm.
        return Risk(math.log(max(self.baseline.at(self.baseline.checked(time)), 1e-30)))


class RiskByTime(_Linked):
    """The classes are no event by some time, and the event. The weights are log hazard ratios."""

    name = "risk by time"
    link = RISK
    formula = link.formula


@dataclass(frozen=True, eq=False)
class RiskByTotal(_Linked):
    """A score card with a table of `risks` of the class `target`, for each total from 0 up.

    A rule's weight is its points times `unit`. With the intercepts, that is the nearest line.
    """

    name = "risk by total"
    formula = ()

    target: int
    unit: float
    risks: np.ndarray

    @property
    def link(self) -> ByTotal:  # type: ignore[override]
        others = np.logaddexp.reduce(np.delete(self.intercepts, self.target))
        return ByTotal(self.target, self.intercepts[self.target] - others, self.unit, self.risks)

    @property
    def probabilities(self) -> np.ndarray:
        """Totals × classes."""
        scores = np.tile(self.intercepts, (len(self.risks), 1))
        scores[:, self.target] += self.unit * np.arange(len(self.risks))
        return self.link.inverse(scores)


class NaiveBayes(_Linked):
    """Each rule was weighed alone, and the intercepts are the log prior."""

    name = "naive-bayes"


@dataclass(frozen=True, eq=False)
class Vote(Resolution):
    """A firing rule casts its weight as votes for its class."""

    name = "vote"
    formula = (("probability", "(score + prior) / (sum(score) + 1)"),)

    prior: np.ndarray
    default_class: int

    def decide(self, rules: Sequence[Rule], firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        votes = self.scores(rules, firing)
        total = votes.sum(axis=1, keepdims=True)
        leading = np.isclose(votes, votes.max(axis=1, keepdims=True), rtol=1e-12, atol=0)
        winners = np.where(leading, self.prior, -1).argmax(axis=1)
        values = np.where(total[:, 0] > 0, winners, self.default_class)
        return values, (votes + self.prior) / (total + 1)

    def slopes(self, scores: np.ndarray, usual: np.ndarray, own: np.ndarray) -> np.ndarray:
        """The total is the logarithm of the class's votes over those of all the others."""
        votes = [np.maximum(s + self.prior, 1e-300) for s in (scores, usual)]
        of_own, of_others = (
            logarithmic_mean(*(np.log((v * side).sum(axis=1, keepdims=True)) for v in votes))
            for side in (own, ~own)
        )
        return np.where(own, 1 / of_own, -1 / of_others)


@dataclass(frozen=True, eq=False)
class FirstMatch(Resolution):
    """The first rule that fires decides."""

    name = "first-match"
    is_sum = False

    #: Class counts of the training rows that each rule decides; the default rule's come last.
    decided: np.ndarray
    default_class: int

    @property
    def probabilities(self) -> np.ndarray:
        """The probabilities that each rule gives: Laplace's estimate from `decided`."""
        return (self.decided + 1) / (self.decided + 1).sum(axis=1, keepdims=True)

    @staticmethod
    def deciders(firing: np.ndarray) -> np.ndarray:
        """The index of each row's first firing rule; the number of rules where none fires."""
        return np.column_stack([firing > 0, np.ones(len(firing), dtype=bool)]).argmax(axis=1)

    def contributions(self, rules: Sequence[Rule], firing: np.ndarray) -> np.ndarray:
        return (self.deciders(firing)[:, None] == np.arange(len(rules))).astype(float)

    def decide(self, rules: Sequence[Rule], firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        deciders = self.deciders(firing)
        classes = np.array([*(rule.target for rule in rules), self.default_class])
        return classes[deciders], self.probabilities[deciders]
