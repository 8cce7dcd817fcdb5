"""What every kind of outcome can tell.

`y` is always the encoded target of some rows, and `predictions` is rows × outputs. A *tally* sums
up the targets of some rows, as a rule's `distribution` does. For classes, it is their counts.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from Orange.data import Variable

from ..text import spell_name

if TYPE_CHECKING:
    from ..rule import Rule


def fixed(value: float, decimals: int = 2) -> str:
    """A number with so many decimals: never "-0.00", and a dash for NaN."""
    return "–" if np.isnan(value) else f"{value:z.{decimals}f}"


class RuleSummary(NamedTuple):
    """A rule's mean outcome. For classes, this is the fraction of rows in the rule's class."""

    #: Among its training rows, among new rows that it covers, and among all training rows.
    observed: float
    expected: float
    base: float


class Outcome(ABC):
    """What a model predicts, with what training saw of it."""

    variable: Variable
    #: The tally of the training rows.
    counts: np.ndarray
    #: What an output is called.
    output_title: str
    #: What a rule's weight is called.
    weight_title: str
    #: The names of a `RuleSummary`'s figures: short for print, and in full for data columns.
    headings: tuple[str, str, str]
    titles: tuple[str, str, str]
    #: The same figures in a widget: a heading and a tooltip each.
    columns: tuple[tuple[str, str], ...]
    #: The names of `losses` and `discrimination`.
    measures: tuple[str, str]
    #: Says of a rule that its observed figure is no higher than the base.
    no_effect: str

    @property
    def name(self) -> str:
        """What rules speak of after THEN."""
        return self.variable.name

    @property
    def columns_read(self) -> tuple[Variable, ...]:
        """The targets, in the order that `encode` takes them."""
        return (self.variable,)

    @property
    @abstractmethod
    def outputs(self) -> tuple[str, ...]:
        """The name of each score."""

    @property
    def targets(self) -> tuple[str, ...]:
        """What a rule can say. Its `target` is an index into these."""
        return self.outputs

    def output(self, target: int) -> int:
        """The score that rules with this target change."""
        return target

    def sign(self, target: int) -> int:
        """Of the weight of rules with this target."""
        return 1

    def spell(self, value: float) -> str:
        """A figure of a `RuleSummary`, for print."""
        return fixed(value, 3)

    def spell_weight(self, weight: float) -> str:
        return fixed(weight)

    @abstractmethod
    def conclusion(self, target: int) -> str:
        """A rule's text after THEN."""

    @property
    @abstractmethod
    def tally_titles(self) -> list[str]:
        """The name of each number in a tally."""

    @abstractmethod
    def event(self, output: int) -> str:
        """What an output's score is about, such as "survived = yes"."""

    @abstractmethod
    def encode(self, targets: np.ndarray) -> np.ndarray:
        """`y` from a table's target column, in which NaN is unknown."""

    @abstractmethod
    def strata(self, y: np.ndarray) -> np.ndarray:
        """A whole number per row. Each fold gets its part of the rows with each number."""

    @abstractmethod
    def tally(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """It leaves out the rows whose target is unknown."""

    def covered(self, y: np.ndarray, weights: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        """The tally of a rule that covers each row so far."""
        return self.tally(y, weights * degrees)

    @abstractmethod
    def size(self, tally: np.ndarray) -> float:
        """The weight of its rows."""

    @abstractmethod
    def total(self, tally: np.ndarray, output: int) -> float:
        """The weighted sum of their outcomes. For classes, the weight of the rows in that one."""

    @abstractmethod
    def why_constant(self) -> str | None:
        """If all training rows have the same outcome, the words that say so."""

    @staticmethod
    @abstractmethod
    def losses(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """Each row's loss, by which models are compared."""

    @staticmethod
    @abstractmethod
    def discrimination(
        y: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        """How well the predictions tell the rows apart; 1 is perfectly."""

    def mean(self, tally: np.ndarray, output: int) -> float:
        """NaN for a tally of no rows."""
        size = self.size(tally)
        return self.total(tally, output) / size if size else float("nan")

    def summary(self, rule: "Rule") -> RuleSummary:
        observed, base = (self.mean(t, rule.target) for t in (rule.distribution, self.counts))
        return RuleSummary(observed, rule.quality, base)


class Signed(Outcome):
    """It has one score, which a rule makes lower or higher."""

    output_title = "direction"

    @property
    def outputs(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def targets(self) -> tuple[str, ...]:
        return "lower", "higher"

    def output(self, target: int) -> int:
        return 0

    def sign(self, target: int) -> int:
        return 2 * target - 1

    def conclusion(self, target: int) -> str:
        return f"{spell_name(self.name)} is {self.targets[target]}"

    def size(self, tally: np.ndarray) -> float:
        return float(tally[0])
