"""What a user should hear about a model of the time to an event."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import chi2

from ..model import RuleModel
from ..model.follow_up import from_each_on
from .training import Training

UNKNOWN_FOLLOW_UP = "Left out, as the time or the event is unknown"
CHANGES_OVER_TIME = "The model takes each hazard ratio to be constant"
#: The chance of a note if all effects are constant.
_LEVEL = 0.01
#: In a large table any change is significant. This is the least one of a log hazard ratio.
_PLAIN_CHANGE = 0.5
_FEWEST_EVENTS, _MOST_ROWS = 10, 50_000


def time_notes(model: RuleModel, training: Training) -> Iterator[str]:
    if count := np.isnan(training.data.Y).any(axis=1).sum():
        yield f"{UNKNOWN_FOLLOW_UP}: {count:,} row{'s' * int(count > 1)}."
    tested = [index for index, rule in enumerate(model.rules) if rule.weight]
    if not tested or model.domain is not training.domain:
        return
    rows, weights = np.arange(len(training.y)), training.weights
    if len(rows) > _MOST_ROWS:
        rows, weights = training.sample(_MOST_ROWS), np.ones(_MOST_ROWS)
    weights = weights * min(training.evidence.weights.sum(), _MOST_ROWS) / weights.sum()
    y, rules = training.y[rows], [model.rules[index] for index in tested]
    firing = np.column_stack([rule.firing(training.columns)[rows] for rule in rules])
    effects = np.array([rule.weight for rule in rules])
    changes, chances = trends(y, weights, firing, effects)
    # The test is too eager for a rule with few events on either side.
    events = weights * y[:, 1]
    is_plain = np.minimum(events @ firing, events @ (1 - firing)) >= _FEWEST_EVENTS
    is_plain &= (chances < _LEVEL / len(rules)) & (np.abs(changes) > _PLAIN_CHANGE)
    # One rule's change shows in those that overlap it, so only the plainest is named.
    if is_plain.any():
        at = np.where(is_plain, chances, 1).argmin()
        yield (
            f"{CHANGES_OVER_TIME}, but the effect of rule {tested[at] + 1} ({rules[at].premise}) "
            f"{'grows' if changes[at] * effects[at] > 0 else 'fades'} over time. Its hazard ratio "
            "is an average over the follow-up."
        )


def trends(
    y: np.ndarray, weights: np.ndarray, firing: np.ndarray, effects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By how much each effect changes from the first event to the last, and its p-value.

    This is the score test of Grambsch and Therneau: of Schoenfeld's residuals against the events'
    ranks. It allows for effects that were shrunk.
    """
    ranks, hazards = np.unique(y[:, 0], return_inverse=True)[1], weights * np.exp(firing @ effects)
    events, at_risk = np.bincount(ranks, weights * y[:, 1]), from_each_on(ranks, hazards)
    means = np.column_stack([from_each_on(ranks, hazards * x) / at_risk for x in firing.T])
    residuals = (weights * y[:, 1])[:, None] * (firing - means[ranks])
    clock = (events.cumsum() - events / 2) / (events.sum() or 1) - 0.5

    def information(power: int) -> np.ndarray:
        timed = events * clock**power
        exposures = hazards * np.cumsum(timed / at_risk)[ranks]
        return (firing.T * exposures) @ firing - (means.T * timed) @ means

    constant, mixed, changing = map(information, range(3))
    explained = mixed @ np.linalg.pinv(constant, 1e-10, hermitian=True)
    scores = clock[ranks] @ residuals - explained @ residuals.sum(axis=0)
    variances = (changing - explained @ mixed).diagonal().clip(min=1e-6)
    return scores / variances, chi2.sf(scores**2 / variances, 1)
