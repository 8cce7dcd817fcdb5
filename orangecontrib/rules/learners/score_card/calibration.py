"""Making a card's risks hold on its training rows.

A card gets the simplest risks that those rows do not refute: the line that was fitted to the
source, then a line fitted to the rows themselves, then a rising curve through their totals.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import chdtrc, expit, logit, rel_entr
from sklearn.isotonic import isotonic_regression

from ...model import RiskByTotal, RuleModel
from ...model.links import LOG_ODDS, Link
from .points import RIDGE
from .risks import card_class, predicted_risks

#: A total of so many rows must be this near its observed risk, or within chance at this level.
#: That is a little above 0.05, as tests of a proportion differ.
_MANY_ROWS, _GAP, _CHANCE = 500, 0.03, 0.06
#: A curve must come nearer, which leaves room for the noise of new rows.
_CURVE_GAP = 0.02
#: A line also fails if any total is off by this much in risk, or for a rare risk in log odds,
#: at this level for all totals together.
_SURE_GAP, _ODDS_GAP, _CHANCE_OF_ANY = 0.015, 0.25, 0.01
#: The least weight of a point, and the part of it by which a curve rises at least.
_LEAST_UNIT, _LEAST_RISE = 1e-3, 0.01
#: How freely a curve bends: its variance for each unit of log odds. The first that holds is taken.
_VARIANCES = 0.1, 1.0
_SUREST = 1e-9


class Totals(NamedTuple):
    """The `totals` that rows have. The `observed` risk of each rests on so much `evidence`."""

    totals: np.ndarray
    rows: np.ndarray
    evidence: np.ndarray
    observed: np.ndarray

    def hold(self, risks: np.ndarray, gap: float = _CURVE_GAP) -> bool:
        """Whether every total with many rows has about the risk given for it."""
        is_off = (abs(risks - self.observed) > gap) & (self._chances(risks) < _CHANCE)
        return not np.any(is_off & (self.rows >= _MANY_ROWS))

    def refute(self, risks: np.ndarray) -> bool:
        """Whether they do not hold, or any total is off far beyond chance."""
        odds_gaps = abs(logit(_unsure(risks)) - logit(_unsure(self.observed)))
        is_far = (abs(risks - self.observed) > _SURE_GAP) | (odds_gaps > _ODDS_GAP)
        is_sure = self._chances(risks) * len(risks) < _CHANCE_OF_ANY
        return bool(np.any(is_far & is_sure)) or not self.hold(risks, _GAP)

    def can_hold(self) -> bool:
        """Whether risks that never fall can hold."""
        if self.rows.max(initial=0) < _MANY_ROWS:
            return True
        # The first test is only there because it is quick.
        return self.hold(self._rising()) and self.hold(self.curve(self.totals[-1])[self.totals])

    def least_loss(self) -> float:
        """For a unit of evidence, the log loss of the best risks that never fall."""
        risks = self._rising()
        losses = self.observed * np.log(risks) + (1 - self.observed) * np.log1p(-risks)
        return -float(np.average(losses, weights=self.evidence))

    def _rising(self) -> np.ndarray:
        return _unsure(isotonic_regression(self.observed, sample_weight=self.evidence))

    def line(self, link: Link) -> tuple[float, float]:
        """The intercept and the unit of the likeliest line, on the link's scale."""
        mean = np.average(self.totals, weights=self.evidence)
        span = max(np.ptp(self.totals), 1)

        def loss(line: np.ndarray) -> float:
            risks = link.value(line[0] + line[1] * (self.totals - mean) / span)
            return (self._losses(risks).sum() + RIDGE * line[1] ** 2 / 2) / self.evidence.sum()

        start = link.total(_unsure(np.average(self.observed, weights=self.evidence))), 1.0
        middle, rise = _minimum(loss, start, [None, _LEAST_UNIT * span], "3-point")
        return float(middle - rise * mean / span), float(rise / span)

    def curve(self, top: int) -> np.ndarray:
        """Rising risks for the totals from 0 to `top`.

        The log odds take a random walk about the line. So a total with many rows gets its own
        risk, and one with few or none follows its neighbours.
        """
        line = self.line(LOG_ODDS)
        for variance in _VARIANCES:
            if self.hold((risks := self._walk(*line, variance, top))[self.totals]):
                break
        return risks

    def _walk(self, intercept: float, unit: float, variance: float, top: int) -> np.ndarray:
        steps = unit * np.diff(self.totals)
        variances = variance * max(unit, 1 / max(top, 1)) * np.diff(self.totals)

        def loss(walk: np.ndarray) -> tuple[float, np.ndarray]:
            risks, pulls = expit(walk.cumsum()), (walk[1:] - steps) / variances
            slopes = (self.evidence * (risks - self.observed))[::-1].cumsum()[::-1]
            value = self._losses(risks).sum() + pulls @ (walk[1:] - steps) / 2
            return value, slopes + np.append(0, pulls)

        start = np.append(intercept + unit * self.totals[0], steps)
        odds = _minimum(loss, start, [None, *_LEAST_RISE * steps], True).cumsum()
        # Beyond the totals that rows have, each end goes on as it is, but no steeper than the line.
        every, seen = np.arange(top + 1), self.totals
        slopes = np.minimum(np.diff(odds) / np.diff(seen), unit) if len(seen) > 1 else [0.0]
        beyond = slopes[0] * (every - seen[0]).clip(max=0) + slopes[-1] * (every - seen[-1]).clip(0)
        return _unsure(expit(np.interp(every, seen, odds) + beyond))

    def _losses(self, risks: np.ndarray) -> np.ndarray:
        """Half of each total's deviance."""
        seen, risks = self.observed, risks.clip(1e-15, 1 - 1e-15)
        return self.evidence * (rel_entr(seen, risks) + rel_entr(1 - seen, 1 - risks))

    def _chances(self, risks: np.ndarray) -> np.ndarray:
        return chdtrc(1, 2 * self._losses(risks).clip(0))


def calibrate(card: RuleModel, seen: Totals) -> None:
    """Give a card, whose risks lie on a line, others if its training rows refute these."""
    if not (any(card.points) and seen.refute(predicted_risks(card, seen.totals))):
        return
    link: Any = card.resolution.link
    target, intercepts = card_class(card), card.intercepts.copy()
    intercept, unit = seen.line(link)
    intercepts[target] = intercept + np.logaddexp.reduce(np.delete(intercepts, target))
    if not card.event_by:
        intercepts = LOG_ODDS.normalized(intercepts)
    card.rules = [replace(rule, weight=n * unit) for rule, n in zip(card.rules, card.points)]
    card.resolution = replace(card.resolution, intercepts=intercepts)
    if seen.refute(predicted_risks(card, seen.totals)):
        card.resolution = RiskByTotal(intercepts, target, unit, seen.curve(sum(card.points)))


def _minimum(loss: Callable, start: Any, lowest: list[float | None], slopes: Any) -> np.ndarray:
    bounds, options = [(low, None) for low in lowest], {"ftol": 1e-13, "gtol": 1e-9, "maxcor": 30}
    return minimize(loss, start, method="L-BFGS-B", jac=slopes, bounds=bounds, options=options).x


def _unsure(risks: Any) -> Any:
    return np.clip(risks, _SUREST, 1 - _SUREST)
