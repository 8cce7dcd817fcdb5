"""A model of the time to an event, as one of two classes: no event by some time, and the event."""

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from Orange.data import Domain

from .endpoints import event_by
from .follow_up import kaplan_meier
from .hazards import RISK
from .resolutions import RiskByTime

if TYPE_CHECKING:
    from .rule_model import RuleModel


def class_counts(y: np.ndarray, weights: np.ndarray, time: float) -> np.ndarray:
    """The rows' weight, split as Kaplan–Meier says, so that censored rows count too."""
    [risk] = kaplan_meier(y, weights, np.array([time])).risk
    return np.sum(weights[~np.isnan(y[:, 0])]) * np.array([1 - risk, risk])


def at_time(model: "RuleModel", time: float, weights: np.ndarray | None) -> "RuleModel":
    """`weights` are those of the model's training rows; None if it no longer has these."""
    outcome: Any = model.outcome
    link, target = model.hazards.link_at(time), event_by(outcome.ends, time)
    if weights is None:
        tallies = [model.class_counts, *(rule.distribution for rule in model.rules)]
        risks = [outcome.risk_at(tally, time) for tally in tallies]
        counts = [t[0] * np.array([1 - risk, risk]) for t, risk in zip(tallies, risks)]
        # A rule's predicted risk moves from the horizon as everyone's does.
        overall = np.clip([outcome.risk_at(tallies[0], outcome.horizon), risks[0]], 1e-9, 1 - 1e-9)
        [shift] = np.diff(RISK.total(overall))
        expected = [RISK.value(RISK.total(rule.quality) + shift) for rule in model.rules]
    else:
        data = model.original_data
        y, predicted = model.follow_up(data), model.risk(data, time)
        weights = weights * ~np.isnan(y[:, 0])
        covered = [weights * degrees for degrees in model.degrees(data).T]
        counts = [class_counts(y, rows, time) for rows in (weights, *covered)]
        expected = [np.sum(rows * predicted) / (rows.sum() or np.nan) for rows in covered]

    result = copy(model)
    result.domain, result.original_domain = (
        Domain(domain.attributes, target, domain.metas)
        for domain in (model.domain, model.original_domain)
    )
    result.rules = [
        replace(
            rule,
            domain=result.domain,
            weight=abs(rule.weight),
            distribution=tally,
            quality=float(risk if rule.target else 1 - risk),
            optimism=0.0,
        )
        for rule, tally, risk in zip(model.rules, counts[1:], expected)
    ]
    result.resolution = RiskByTime(np.array([0.0, link.offset + model.intercepts[0]]))
    result.class_counts, result.stability, result.used_vals = counts[0], None, [np.arange(2)]
    return result
