"""The outcome that is a number."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from Orange.data import ContinuousVariable
from sklearn.metrics import r2_score

from .outcome import Signed

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, eq=False)
class Amounts(Signed):
    """`y` is the number itself. A tally is the rows' weight, mean and standard deviation."""

    variable: ContinuousVariable
    counts: np.ndarray

    weight_title = "effect"
    headings = "mean", "corrected", "overall"
    titles = "mean", "corrected mean", "overall mean"
    columns = (
        ("Mean", "The mean target of the covered training rows."),
        ("Corrected mean", "The mean to expect of new rows that the rule covers."),
        ("Overall mean", "The mean target of all training rows."),
    )
    measures = "squared error", "R²"
    no_effect = "its rows' mean does not lie on that side of the overall mean"

    def spell(self, value: float, sign: str = "") -> str:
        """Any amount in the target's unit, to the third digit of the target's spread."""
        if not math.isfinite(value):
            return "–"
        _, mean, deviation = self.counts
        spread = (abs(mean) if self.why_constant() else deviation) or 1
        last = math.floor(math.log10(spread)) - 2
        if -9 < last < 10:
            return f"{value:{sign}z,.{max(-last, 0)}f}"
        digits = math.floor(math.log10(abs(value) or spread)) - last + 1
        return f"{round(value, -last):{sign}z.{max(digits, 1)}g}"

    def spell_weight(self, weight: float) -> str:
        return self.spell(weight, "+" if weight else "")

    @property
    def tally_titles(self) -> list[str]:
        return ["coverage", "mean", "standard deviation"]

    def event(self, output: int) -> str:
        return self.variable.name

    def encode(self, targets: np.ndarray) -> np.ndarray:
        return np.asarray(targets, dtype=float)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return np.zeros(len(y), dtype=np.intp)

    def tally(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        known = np.isfinite(y)
        y, weights = y[known], weights[known]
        if not (size := weights.sum()):
            return np.zeros(3)
        unit = 2.0 ** (np.frexp(np.abs(y).max())[1] - 1)  # so that no square overflows
        mean = np.sum(weights * (y := y / unit)) / size
        deviation = np.sqrt(np.sum(weights * (y - mean) ** 2) / size)
        return np.array([size, unit * mean, unit * deviation])

    def total(self, tally: np.ndarray, output: int) -> float:
        return float(tally[0] * tally[1])

    def why_constant(self) -> str | None:
        _, mean, deviation = self.counts
        return (
            None
            if deviation > 1e-12 * abs(mean)
            else "every row has the same target. Add rows with another."
        )

    @staticmethod
    def losses(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        return (y - predictions[:, 0]) ** 2

    @staticmethod
    def discrimination(
        y: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        return float(r2_score(y, predictions[:, 0], sample_weight=weights))
