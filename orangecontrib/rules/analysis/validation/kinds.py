"""Predictions beside what happened, and what is measured of them for each kind of outcome."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from typing import NamedTuple, Self

import numpy as np

from ...model.follow_up import Censoring
from .intervals import BELOW_ONE, MEAN, PLAIN, POSITIVE, ROOT, SHARE, Figure, Scale
from .measures import auc, concordance, mean, unknown
from .slopes import cox_slope, linear_slope, logistic_slope

#: As in scikit-learn's log loss, so that the figure is that of Test and Score.
NO_CHANCE = float(np.finfo(float).eps)


class Measure(NamedTuple):
    title: str
    scale: Scale
    #: The value of perfect predictions, in words.
    ideal: str
    #: Whether it is in the target's unit.
    has_unit: bool = False


MEASURES = {
    "concordance": Measure("concordance", SHARE, "1"),
    "auc": Measure("AUC", SHARE, "1"),
    "brier": Measure("Brier score", POSITIVE, "0"),
    "log_loss": Measure("log loss", POSITIVE, "0"),
    "r2": Measure("R²", BELOW_ONE, "1"),
    "rmse": Measure("RMSE", ROOT, "0", has_unit=True),
    "mae": Measure("MAE", POSITIVE, "0", has_unit=True),
    "slope": Measure("calibration slope", PLAIN, "1"),
    "observed_expected": Measure("observed / expected", POSITIVE, "1"),
    "mean_error": Measure("observed − expected", MEAN, "0", has_unit=True),
}


@dataclass(frozen=True, eq=False)
class Predicted(ABC):
    """The arrays have an entry for each row."""

    y: np.ndarray
    predictions: np.ndarray
    weights: np.ndarray
    #: The number of the fit that predicted it.
    folds: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        names = (field.name for field in fields(Predicted))
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    @abstractmethod
    def figures(self) -> dict[str, Figure]:
        """By the keys of `MEASURES`."""

    @abstractmethod
    def sides(self) -> list[np.ndarray]:
        """The sets of rows that the figures compare, each as a boolean per row."""

    def _slope(self, kind: Callable[..., Figure], y: np.ndarray, scores: np.ndarray) -> Figure:
        """Unknown if no fit tells rows apart. They would then lean away from their own rows."""
        _, firsts, places = np.unique(self.folds, return_index=True, return_inverse=True)
        if np.allclose(self.predictions, self.predictions[firsts[places]], rtol=1e-9, atol=0):
            return unknown(self.weights)
        return kind(y, scores, self.weights)

    def observed(self) -> Figure:
        return mean(self.y, self.weights)

    def expected(self) -> Figure:
        return mean(self.predictions, self.weights)

    def to_calibrate(self) -> "Predicted":
        """With one prediction for each row."""
        return self


class Numbers(Predicted):
    def figures(self) -> dict[str, Figure]:
        y, weights, errors = self.y, self.weights, self.y - self.predictions
        squared, observed = mean(errors**2, weights), self.observed()
        spread = mean((y - observed.value) ** 2, weights) if np.ptp(y) else unknown(weights)
        left, root = squared.over(spread), np.sqrt(squared.value)
        return {
            "r2": Figure(1 - left.value, -left.influence),
            "rmse": Figure(root, squared.influence / (2 * root or 1)),
            "mae": mean(np.abs(errors), weights),
            "slope": self._slope(linear_slope, y, self.predictions),
            # A ratio of amounts that may be negative means nothing.
            **({"observed_expected": observed.over(self.expected())} if y.min() >= 0 else {}),
            "mean_error": mean(errors, weights),
        }

    def sides(self) -> list[np.ndarray]:
        return [np.ones(len(self.y), dtype=bool)]


class Risks(Predicted):
    """`y` tells whether each row has the event, and the predictions are its probabilities."""

    def figures(self) -> dict[str, Figure]:
        y, risks, weights = self.y, self.predictions, self.weights
        return {
            "auc": auc(y, risks, weights, self.folds),
            "brier": mean((y - risks) ** 2, weights),
            "log_loss": mean(-_logs(self.chances_of_truth()), weights),
            "slope": self._slope(logistic_slope, y, np.array([1 - risks, risks])),
            "observed_expected": self.observed().over(self.expected()),
        }

    def sides(self) -> list[np.ndarray]:
        """Those with the event, and those without."""
        return [self.y, ~self.y]

    def chances_of_truth(self) -> np.ndarray:
        return np.where(self.y, self.predictions, 1 - self.predictions)

    def flagged(self, cut_offs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each of the rising cut-offs, the hits and the false alarms as shares of all rows."""
        reached = np.searchsorted(cut_offs, self.predictions, "right")
        flagged = _above(np.bincount(reached, self.weights, len(cut_offs) + 1))
        hits = self._hits(reached, flagged)
        return hits / self.weights.sum(), (flagged - hits) / self.weights.sum()

    def _hits(self, reached: np.ndarray, flagged: np.ndarray) -> np.ndarray:
        return _above(np.bincount(reached, self.weights * self.y, len(flagged) + 1))


@dataclass(frozen=True, eq=False)
class RisksByTime(Risks):
    """`y` is rows × (time, 1.0 for the event), and the predictions are the risks by `time`."""

    time: float

    def figures(self) -> dict[str, Figure]:
        y, risks, weights, has_come = self.y, self.predictions, self.weights, self.sides()[0]
        scores = np.log(-np.log1p(-risks.clip(NO_CHANCE, 1 - NO_CHANCE)))
        censoring = Censoring(y, weights, self.time)
        passed = censoring.weights
        return {
            "concordance": concordance(y, scores, weights, self.folds),
            "auc": _chained(censoring, auc(has_come, risks, passed, self.folds)),
            "brier": _chained(censoring, mean((has_come - risks) ** 2, passed)),
            "slope": self._slope(cox_slope, np.column_stack([y[:, 0], has_come]), scores),
            "observed_expected": self.observed().over(self.expected()),
        }

    def sides(self) -> list[np.ndarray]:
        """Those with the event by then, and those followed until then without it."""
        times, events = self.y.T
        has_come = (events == 1) & (times <= self.time)
        return [has_come, (times >= self.time) & ~has_come]

    def observed(self) -> Figure:
        """Kaplan–Meier's; unknown if the last row is censored too early."""
        censoring = Censoring(self.y, self.weights, self.time)
        if not np.isclose(censoring.weights.sum(), self.weights.sum(), rtol=1e-9, atol=0):
            return unknown(self.weights)
        return _chained(censoring, mean(self.sides()[0], censoring.weights))

    def _hits(self, reached: np.ndarray, flagged: np.ndarray) -> np.ndarray:
        """By Kaplan–Meier's risk among the flagged rows, which join from the highest risk down."""
        has_come, stays = self.sides()
        times = np.unique(self.y[has_come, 0])
        lasts = np.searchsorted(times, self.y[:, 0], "right")
        (leaving, events), hits = np.zeros((2, len(times) + 1)), np.zeros(len(flagged))
        order = np.argsort(reached, kind="stable")
        joining = np.split(order, np.searchsorted(reached[order], np.arange(len(hits)) + 1))[1:]
        is_followed, risk = False, 0.0
        for index, rows in reversed(list(enumerate(joining))):
            if len(rows):
                leaving += np.bincount(lasts[rows], self.weights[rows], len(leaving))
                events += np.bincount(lasts[rows], self.weights[rows] * has_come[rows], len(events))
                risk = 1 - np.prod(1 - events[1:] / _above(leaving).clip(min=1e-300))
                is_followed = is_followed or bool(stays[rows].any())
                risk = risk if is_followed or risk > 1 - 1e-9 else np.nan
            hits[index] = risk * flagged[index]
        return hits


class Classes(Predicted):
    """`y` is a class index, and the predictions are rows × classes. No class is the event."""

    def figures(self) -> dict[str, Figure]:
        y, chances, weights = self.y, self.predictions, self.weights
        own = self.chances_of_truth()
        aucs, influences = zip(
            *(auc(y == k, chances[:, k], weights, self.folds) for k in np.unique(y))
        )
        return {
            "auc": Figure(float(np.mean(aucs)), np.mean(influences, axis=0)),
            "brier": mean((chances**2).sum(axis=1) - 2 * own + 1, weights),
            "log_loss": mean(-_logs(own), weights),
            "slope": self._slope(logistic_slope, y, chances.T),
        }

    def sides(self) -> list[np.ndarray]:
        """The commonest class, and the others."""
        is_commonest = self.y == np.bincount(self.y).argmax()
        return [is_commonest, ~is_commonest]

    def chances_of_truth(self) -> np.ndarray:
        return self.predictions[np.arange(len(self.y)), self.y]

    def to_calibrate(self) -> Risks:
        """The event is then that the likeliest class is right."""
        is_right = self.predictions.argmax(axis=1) == self.y
        return Risks(is_right, self.predictions.max(axis=1), self.weights, self.folds)


def _logs(probabilities: np.ndarray) -> np.ndarray:
    return np.log(probabilities.clip(min=NO_CHANCE))


def _above(amounts: np.ndarray) -> np.ndarray:
    """For each but the last, the sum of those after it."""
    return amounts[:0:-1].cumsum()[::-1]


def _chained(censoring: Censoring, figure: Figure) -> Figure:
    return Figure(figure.value, censoring.chained(figure.influence))
