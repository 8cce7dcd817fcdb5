"""A card for the time to an event. Its points add up to a log hazard ratio."""

from dataclasses import replace
from typing import Any

import numpy as np
from Orange.data import Domain

from ...model import Rule, RuleModel
from ...model.hazards import RISK
from ..training import Training
from .making import CardMaker
from .risks import follow_totals, risks_by_time


class TimeCardMaker(CardMaker):
    """The lines and points follow the source's risks by `time`, which allow for censoring."""

    def __init__(self, training: Training, time: float, finder: Any, given: Domain) -> None:
        super().__init__(training, 1, finder, given)
        self._time = time

    def card(self, source: RuleModel, max_rules: int, max_points: int) -> RuleModel:
        return self._card(source, max_rules, max_points, f"the risk by {self._time:,.12g}")

    def _risks(self, source: RuleModel) -> np.ndarray:
        scores, _ = source.decide(source.firing_on(self._training.columns))
        return source.hazards.link_at(self._time).value(scores).clip(1e-9, 1 - 1e-9)

    def _observed(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows that were censored early count in the risk, but not as evidence for it."""
        y, weights = self._training.y, self._evidence
        evidence = np.bincount(totals, weights * ((y[:, 1] == 1) | (y[:, 0] >= self._time)))
        return evidence, risks_by_time(totals, y, weights, self._time, len(evidence))

    def _weighed(
        self, rules: list[Rule], points: np.ndarray, risks: np.ndarray, notes: list[str]
    ) -> RuleModel:
        """A point's weight is the slope of the source's log hazard. Events carry the evidence."""
        training, columns = self._training, self._training.columns
        totals = sum((p * rule.firing(columns) for rule, p in zip(rules, points)), 0 * risks)
        moments = np.cov(totals, RISK.total(risks), aweights=training.weights * risks, ddof=0)
        unit = max(moments[0, 1], 0) / max(moments[0, 0], 1e-12)
        tallies = (
            training.outcome.covered(training.y, training.weights, rule.degree(columns))
            for rule in rules
        )
        rules = [
            replace(rule, weight=float(earned * unit), distribution=tally)
            for rule, earned, tally in zip(rules, points, tallies)
        ]
        no_baseline_yet: Any = None
        rules, hazards = training.kind.settled(rules, no_baseline_yet)
        model = RuleModel(training.domain, rules, hazards, training.class_counts, notes)
        model.points, model.points_class = points.tolist(), self._target
        return model

    def _empty(self, *notes: str) -> RuleModel:
        return self._weighed([], np.zeros(0), np.full(len(self._training.y), 0.5), list(notes))


def card_at_time(card: RuleModel, time: float) -> RuleModel:
    """From a card that has its training rows."""
    model = card.at_time(time)
    model.total_counts = follow_totals(model, card.original_data)
    return model
