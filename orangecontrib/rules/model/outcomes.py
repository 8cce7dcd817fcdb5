"""Kinds of outcome. Tables, notes and analyses ask the outcome, and do not assume classes.

`y` is always the encoded target of some rows, and `predictions` is rows × outputs. A *tally* sums
up the targets of some rows, as a rule's `distribution` does. For classes, it is their counts.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Variable
from sklearn.metrics import r2_score, roc_auc_score

from ..rounding import roundest
from .endpoints import Endpoints, endpoints
from .follow_up import Curve, concordance, kaplan_meier, partial_losses
from .hazards import round_grid, round_times
from .text import spell_name

if TYPE_CHECKING:
    from .rule import Rule

#: One confident mistake must not decide the mean log loss.
LEAST_PROBABILITY = 0.001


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


@dataclass(frozen=True, eq=False)
class Survival(Signed):
    """`y` is rows × (time, 1.0 for the event), and the predictions are log hazard ratios.

    A tally is the rows' weight, their events, the horizon and the grid's step. Then come their
    Kaplan–Meier risks and their numbers at risk, and the same two for the rows that a rule leaves.
    Each of those four is at the horizon, and then at each time of the grid.
    """

    #: The event's column.
    variable: Variable
    counts: np.ndarray
    time: ContinuousVariable

    weight_title = "hazard ratio"
    headings = "risk", "predicted", "overall"
    titles = "risk", "predicted risk", "overall risk"
    measures = "partial log loss", "concordance"
    no_effect = "its rows' risk does not lie on that side of the overall risk"
    _GRID_STEPS = 40

    @property
    def columns(self) -> tuple[tuple[str, str], ...]:  # type: ignore[override]
        by = self.by_horizon if len(self.counts) else "by a round time"
        return (
            ("Risk", f"The Kaplan–Meier risk of the covered training rows {by}."),
            ("Predicted risk", f"The mean risk {by} that the model gives the covered rows."),
            ("Overall risk", f"The Kaplan–Meier risk of all training rows {by}."),
        )

    @property
    def name(self) -> str:
        return "risk"

    @property
    def ends(self) -> Endpoints:
        return Endpoints(self.time, self.variable)

    @property
    def columns_read(self) -> tuple[Variable, ...]:
        return self.ends

    @property
    def event_variable(self) -> Variable:
        return self.variable

    @property
    def event_value(self) -> str | None:
        return self.ends.value

    @property
    def horizon(self) -> float:
        """A round time near the median follow-up, by which the rules' risks are given."""
        return float(self.counts[2])

    @property
    def by_horizon(self) -> str:
        return f"by {self.time.name} = {self.horizon:,.12g}"

    def spell(self, value: float) -> str:
        return "–" if np.isnan(value) else f"{value:z.1%}"

    def spell_weight(self, weight: float) -> str:
        """As a hazard ratio."""
        ratio = math.exp(min(weight, 700))
        return "<0.01" if ratio < 0.01 else ">100" if ratio > 100 else fixed(ratio)

    @property
    def tally_titles(self) -> list[str]:
        """Of its first numbers. See `curves` for the others."""
        return ["coverage", "events"]

    def event(self, output: int) -> str:
        return f"{self.variable.name} = {self.event_value}"

    def encode(self, targets: np.ndarray) -> np.ndarray:
        """From rows × (time, the event's column). An unknown in one makes both NaN."""
        return self.ends.encode(*targets.T)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return (y[:, 1] == 1).astype(np.intp)

    def tally(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.covered(y, weights, np.ones(len(y)))

    def covered(self, y: np.ndarray, weights: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        """At the times of `counts`. Without those, at times that suit these rows."""
        known = ~np.isnan(y[:, 0]) & (weights > 0)
        y, weights, inside = y[known], weights[known], (weights * degrees)[known]
        times = self._times(self.counts) if len(self.counts) else self._suited(y, weights)
        curves = [kaplan_meier(y, rows, times)[1:] for rows in (inside, weights - inside)]
        step = times[2] if len(times) > 2 else 1.0
        return np.append([inside.sum(), np.sum(inside * y[:, 1]), times[0], step], curves)

    def _suited(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A horizon that is not before the first event, and then the grid."""
        times = y[:, 0]
        if not (later := np.flatnonzero(times)).size:
            return np.zeros(2)
        later = later[np.argsort(times[later])]
        sums, last = weights[later].cumsum(), float(times[later[-1]])
        median = float(times[later[np.searchsorted(sums, sums[-1] * (0.5 - 1e-9))]])
        first = float(times[y[:, 1] == 1].min()) if y[:, 1].any() else 0.0
        low, high = max(0.8 * median, first), min(1.25 * max(median, first), last)
        horizon = roundest(low, high) if low < high else last
        return np.append(horizon, round_grid(last, self._GRID_STEPS))

    @staticmethod
    def _times(tally: np.ndarray) -> np.ndarray:
        return np.append(tally[2], round_times(tally[3], len(tally) // 4 - 2))

    def events(self, tally: np.ndarray) -> float:
        return float(tally[1])

    def curves(self, tally: np.ndarray) -> tuple[Curve, Curve]:
        """On the grid: that of a rule's rows, and that of the rest."""
        times, parts = self._times(tally)[1:], tally[4:].reshape(4, -1)[:, 1:]
        return Curve(times, *parts[:2]), Curve(times, *parts[2:])

    def risk_at(self, tally: np.ndarray, time: float) -> float:
        """Kaplan–Meier's at the tally's own times, and on a straight line between them."""
        times, first = np.unique(self._times(tally), return_index=True)
        return float(np.interp(time, times, tally[4:][first]))

    def total(self, tally: np.ndarray, output: int) -> float:
        return float(tally[0] * tally[4])

    def mean(self, tally: np.ndarray, output: int) -> float:
        """The risk by the horizon; NaN if the rows were not followed until then."""
        return float(Curve(tally[2], *tally[4:].reshape(4, -1)[:2, 0]).known_risk)

    def why_constant(self) -> str | None:
        return None

    @staticmethod
    def losses(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """They compare the rows with each other, so give all of one model's test rows at once."""
        return partial_losses(y, predictions[:, 0])

    @staticmethod
    def discrimination(
        y: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        return concordance(y, predictions[:, 0], weights)


def outcome_of(domain: Domain, counts: np.ndarray | None = None) -> Outcome:
    """The kind of outcome that the domain's target is. `counts` is the training rows' tally."""
    counts = np.zeros(0) if counts is None else counts
    if ends := endpoints(domain):
        return Survival(ends.event, counts, ends.time)
    # The refits that 0.2.0 stored with a model's stability have no target.
    kind = Amounts if domain.has_continuous_class else Classes
    return kind(domain.class_var, counts)
