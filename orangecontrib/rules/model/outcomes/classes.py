"""The outcome that is one of several classes."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from Orange.data import DiscreteVariable
from sklearn.metrics import roc_auc_score

from ..text import spell_name
from .outcome import Outcome

if TYPE_CHECKING:
    pass

#: One confident mistake must not decide the mean log loss.
LEAST_PROBABILITY = 0.001


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """`y` is a class index, and the predictions are probabilities."""

    variable: DiscreteVariable
    counts: np.ndarray

    output_title, weight_title = "class", "weight"
    headings = "accuracy", "corrected", "base"
    titles = "accuracy", "corrected accuracy", "base rate"
    columns = (
        ("Raw accuracy", "The share of the covered training rows that are in the rule's class."),
        (
            "Corrected accuracy",
            "The accuracy to expect on new rows, with good or bad luck taken off the raw one.",
        ),
        (
            "Base rate",
            "The share of all training rows that are in the rule's class. Below it is the lift: "
            "how many times as high the corrected accuracy is. Sorts by the lift.",
        ),
    )
    measures = "log loss", "AUC"
    no_effect = "its class is no commoner in its rows than in all"

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.variable.values

    @property
    def tally_titles(self) -> list[str]:
        return [f"count ({name})" for name in self.outputs]

    def event(self, output: int) -> str:
        return f"{self.variable.name} = {self.outputs[output]}"

    def conclusion(self, target: int) -> str:
        return f"{spell_name(self.variable.name)} = {spell_name(self.outputs[target])}"

    def encode(self, targets: np.ndarray) -> np.ndarray:
        """An unknown class gets the index after the last."""
        return np.where(np.isnan(targets), len(self.outputs), targets).astype(np.intp)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def tally(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(y, weights, len(self.outputs) + 1)[:-1].astype(float)

    def size(self, tally: np.ndarray) -> float:
        return float(tally.sum())

    def total(self, tally: np.ndarray, output: int) -> float:
        return float(tally[output])

    def why_constant(self) -> str | None:
        if np.count_nonzero(self.counts) > 1:
            return None
        name = spell_name(self.outputs[self.counts.argmax()])
        return f"every row is in the class {name}. Add rows of another."

    @staticmethod
    def losses(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """The log loss, in nats."""
        return -np.log(predictions[np.arange(len(y)), y].clip(min=LEAST_PROBABILITY))

    @staticmethod
    def discrimination(
        y: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        """The AUC of one class against the rest, as a mean over the classes that have rows."""
        aucs = [
            roc_auc_score(y == k, predictions[:, k], sample_weight=weights) for k in np.unique(y)
        ]
        return float(np.mean(aucs))
