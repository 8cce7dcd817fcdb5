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


class Censoring:
    """Inverse probability of censoring weights, for the rows of `y`, which all weigh over 0.

    Each row censored before `time` passes its weight on to those who stay. With these `weights`,
    the share of rows that have the event by then is Kaplan–Meier's.
    """

    def __init__(self, y: np.ndarray, weights: np.ndarray, time: float) -> None:
        self._is_lost, self._ranks = (y[:, 1] == 0) & (y[:, 0] < time), _end_ranks(y)
        self._at_risk = from_each_on(self._ranks, weights)
        self._lost = np.bincount(self._ranks, weights * self._is_lost) / self._at_risk
        staying = np.cumprod(1 - self._lost)
        self._factors = ~self._is_lost / staying[self._ranks].clip(min=1e-300)
        self.weights = weights * self._factors

    def chained(self, derivatives: np.ndarray) -> np.ndarray:
        """From a figure's derivatives by these weights, those by the rows' own."""
        left = (self._at_risk * (1 - self._lost)).clip(min=1e-300)
        later = from_each_on(self._ranks, derivatives * self.weights) / left
        passed = self._is_lost * later[self._ranks] - np.cumsum(later * self._lost)[self._ranks]
        return derivatives * self._factors + passed


def uncensored(y: np.ndarray, weights: np.ndarray, time: float) -> np.ndarray:
    """The weights of `Censoring`. Rows whose time or event is unknown get 0."""
    result, rows = np.zeros(len(y)), (weights > 0) & ~np.isnan(y).any(axis=1)
    result[rows] = Censoring(y[rows], weights[rows], time).weights
    return result


def _end_ranks(y: np.ndarray) -> np.ndarray:
    """By time. At the same time, the events come first."""
    return 2 * np.unique(y[:, 0], return_inverse=True)[1] + (y[:, 1] == 0)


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
    if not np.any(weights * y[:, 1]):
        return float("nan")
    right, pairs = pair_sums(y, scores, weights) @ weights
    return float(right / pairs) if pairs else float("nan")


def pair_sums(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each row, the weight of the others in its pairs: those ranked right, and all of them."""
    ends, events = _end_ranks(y), y[:, 1]
    ranks = np.unique(np.round(scores, 10), return_inverse=True)[1]
    pairs, ties = (_pairs_within(sets, ends, events, weights) for sets in (0 * ranks, ranks))
    return np.array([_right_pairs(ranks, ends, events, weights) + ties / 2, pairs])


def _pairs_within(
    sets: np.ndarray, ends: np.ndarray, events: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """In each row's own set: the weight of the earlier events, and for an event, of later rows."""
    cells, places = np.unique(sets * (ends.max() + 1) + ends, return_inverse=True)
    sets = cells // (ends.max() + 1)
    earlier = _before(np.bincount(places, weights * events), sets)
    later = _before(np.bincount(places, weights)[::-1], sets[::-1])[::-1]
    return earlier[places] + events * later[places]


def _right_pairs(
    ranks: np.ndarray, ends: np.ndarray, events: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Each pair is counted at the highest bit in which its ranks differ, in one pass per bit."""
    order, totals = np.lexsort((-ranks, -ends)), np.zeros(len(ends))
    for bit in reversed(range(int(ranks.max()).bit_length())):
        shifted, weight = ranks[order] >> bit, weights[order]
        is_low, prefixes = shifted & 1 == 0, shifted >> 1
        leads = events[order] * ~is_low
        as_first = leads * _before(weight * is_low, prefixes)
        totals[order] += as_first + is_low * _before((weight * leads)[::-1], prefixes[::-1])[::-1]
        order = np.append(order[is_low], order[~is_low])
    return totals


def _before(amounts: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """At each place, the sum of the earlier amounts in its run of equal numbers."""
    sums = np.append(0, np.cumsum(amounts[:-1]))
    return sums - np.maximum.accumulate(sums * np.append(True, runs[1:] != runs[:-1]))
