"""What each total of a score card means."""

from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table

from ...model import RuleModel
from ...model.follow_up import kaplan_meier
from ...model.rule_model import row_weights


def risk_table(model: RuleModel, data: Table | None = None) -> Table:
    """A row for each total: its `predicted` and `observed` risk, and how many `rows` have it.

    The observed risks are those of the training rows, or of the rows of `data` that have a class.
    For a time to an event they are Kaplan–Meier's, and unknown if no row was followed so long.
    """
    if getattr(model, "points", None) is None:
        raise ValueError("Only a score card has totals. Learn one with ScoreCardLearner.")
    target, totals = card_class(model), possible_totals(model)
    if data is None:
        # A card that was read from JSON has no counts.
        counts = getattr(model, "total_counts", np.zeros((totals[-1] + 1, 2)))
    elif model.event_by:
        counts = follow_totals(model, data)
    else:
        y = model.classes_of(data)
        weights = row_weights(data) * ~np.isnan(y)
        counts = count_totals(model, model.firing(data), y == target, weights)
    rows, hits = counts[totals].T
    observed = hits / np.where(rows > 0, rows, np.nan)
    X = np.column_stack([totals, predicted_risks(model, totals), observed, rows])
    decimals = {"total": 0, "predicted": 3, "observed": 3, "rows": None}
    table = Table.from_numpy(Domain([ContinuousVariable(*pair) for pair in decimals.items()]), X)
    table.name = f"{model.name} (risks)"
    return table


def predicted_risks(model: RuleModel, totals: np.ndarray) -> np.ndarray:
    return total_probabilities(model, totals)[:, card_class(model)]


def total_probabilities(model: RuleModel, totals: np.ndarray) -> np.ndarray:
    """Totals × classes."""
    link: Any = model.resolution.link
    target, scores = card_class(model), np.tile(model.intercepts, (len(totals), 1))
    unit = sum(rule.weight for rule in model.rules) / max(sum(model.points), 1)
    scores[:, target] += totals * unit
    return link.inverse(scores)


def card_class(model: RuleModel) -> int:
    """The index of the class that the points are for."""
    if model.rules:
        return model.rules[0].target
    return getattr(model, "points_class", len(model.class_counts) - 1)


def possible_totals(model: RuleModel) -> np.ndarray:
    """In rising order, each sum of what the rules can give, to unknown values too."""
    totals = {0}
    for rule, points in zip(model.rules, model.points):
        given = {0, points, *(round(points * condition.share) for condition in rule.conditions)}
        totals = {total + more for total in totals for more in given}
    return np.array(sorted(totals))


def count_totals(
    model: RuleModel, firing: np.ndarray, in_class: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each total from 0 up: the weight of its rows, and of those that are in the class."""
    totals, size = totals_of(model, firing), sum(model.points) + 1
    return np.column_stack([np.bincount(totals, w, size) for w in (weights, weights * in_class)])


def follow_totals(model: Any, data: Table) -> np.ndarray:
    """As `count_totals`, for the event by the card's time. Censored rows count too."""
    y, totals = model.follow_up(data), totals_of(model, model.firing(data))
    weights, size = row_weights(data) * ~np.isnan(y[:, 0]), sum(model.points) + 1
    rows = np.bincount(totals, weights, size)
    risks = risks_by_time(totals, y, weights, model.event_by.time, size)
    return np.column_stack([rows, rows * risks])


def risks_by_time(
    totals: np.ndarray, y: np.ndarray, weights: np.ndarray, time: float, size: int
) -> np.ndarray:
    """Kaplan–Meier's for so many totals from 0 up; NaN if none of its rows was followed so long."""
    risks = np.zeros(size)
    for total in np.unique(totals[weights > 0]):
        rows = totals == total
        [risks[total]] = kaplan_meier(y[rows], weights[rows], np.array([time])).known_risk
    return risks


def totals_of(model: RuleModel, firing: np.ndarray) -> np.ndarray:
    return np.rint(firing @ model.points).astype(np.intp)
