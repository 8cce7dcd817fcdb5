"""Statistics of censored follow-up. `y` is rows × (time, 1.0 for the event), with no unknowns."""

from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
    """At each of the `times`: the risk of the event by then, and the weight of the rows at risk."""

    times: np.ndarray
    risk: np.ndarray
    at_risk: np.ndarray

    @property
    def known_risk(self) -> np.ndarray:
        """NaN once no row is followed, unless all have had the event."""
        return np.where((self.at_risk > 0) | (self.risk == 1), self.risk, np.nan)


def from_each_on(ranks: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """At each rank, the sum over the rows of that rank or a higher one."""
    return np.bincount(ranks, amounts)[::-1].cumsum()[::-1]


def kaplan_meier(y: np.ndarray, weights: np.ndarray, times: np.ndarray) -> Curve:
    """Rows whose time or event is unknown are left out."""
    times, rows = np.asarray(times, dtype=float), (weights > 0) & ~np.isnan(y).any(axis=1)
    (distinct, ranks), weights = np.unique(y[rows, 0], return_inverse=True), weights[rows]
    at_risk = from_each_on(ranks, weights)
    survival = np.append(1, np.cumprod(1 - np.bincount(ranks, weights * y[rows, 1]) / at_risk))
    risk = 1 - survival[np.searchsorted(distinct, times, "right")]
    return Curve(times, risk, np.append(at_risk, 0.0)[np.searchsorted(distinct, times)])


def uncensored(y: np.ndarray, weights: np.ndarray, time: float) -> np.ndarray:
    """The weights, with that of each row censored before `time` passed on to those who stay.

    With these, the share of rows that have the event by then is Kaplan–Meier's.
    """
    result, rows = np.zeros(len(y)), (weights > 0) & ~np.isnan(y).any(axis=1)
    (times, events), weights = y[rows].T, weights[rows]
    is_lost = (events == 0) & (times < time)
    # At the same time, the events come first.
    ranks = 2 * np.unique(times, return_inverse=True)[1] + (events == 0)
    staying = np.cumprod(1 - np.bincount(ranks, weights * is_lost) / from_each_on(ranks, weights))
    result[rows] = weights * ~is_lost / staying[ranks].clip(min=1e-300)
    return result


def partial_losses(
    y: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Each row's part of Cox's loss among these rows, less its part if all scores were equal."""
    ranks = np.unique(y[:, 0], return_inverse=True)[1]
    weights = np.ones(len(y)) if weights is None else weights
    means = from_each_on(ranks, weights * np.exp(scores)) / from_each_on(ranks, weights)
    return y[:, 1] * (np.log(means[ranks]) - scores)


def concordance(y: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Harrell's C: of the pairs whose order is known, the share with the higher score first.

    Equal scores count half. NaN if there is no such pair.
    """
    weights = np.ones(len(y)) if weights is None else weights
    ends = 2 * np.unique(y[:, 0], return_inverse=True)[1] + (y[:, 1] == 0)
    events = weights * y[:, 1]
    if not (pairs := np.sum(events * np.append(from_each_on(ends, weights), 0)[ends + 1])):
        return float("nan")
    ranks = np.unique(np.round(scores, 10), return_inverse=True)[1]
    right, wrong = (_outranked(ends, r, events, weights) for r in (ranks, ranks.max() - ranks))
    return float(0.5 + (right - wrong) / pairs / 2)


def _outranked(
    ends: np.ndarray, ranks: np.ndarray, events: np.ndarray, weights: np.ndarray
) -> float:
    """The weight of the pairs of an event and a row that ends later and has a lower rank.

    Each pair is counted at the highest bit in which its ranks differ, in one pass for each bit.
    """
    order, total = np.lexsort((-ranks, -ends)), 0.0
    for bit in reversed(range(int(ranks.max()).bit_length())):
        prefixes, is_high = np.divmod(ranks[order] >> bit, 2)
        lower = np.append(0, np.cumsum(weights[order] * (1 - is_high)))[:-1]
        lower -= np.maximum.accumulate(lower * (np.diff(prefixes, prepend=-1) != 0))
        total += np.sum(events[order] * is_high * lower)
        order = np.append(order[is_high == 0], order[is_high == 1])
    return total
