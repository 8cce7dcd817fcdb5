"""What the nomogram shows, in numbers: its units, its axes and which rules get a line."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model import Missing, RuleModel, Threshold
from ...model.display import fixed
from ...model.matching import Data
from ...model.reasons.wording import column_label
from ...model.what_if.bands import Band, bands
from ...model.what_if.case import Case
from ...model.what_if.cut_off import Outcomes

ORDERS = {
    "strength": "Strongest first",
    "class": "By class",
    "firing": "Firing first",
    "coverage": "Widest first",
    "text": "Alphabetical",
    "model": "As in the model",
}
SHOWN = {"all": "All rules", "strongest": "The strongest", "firing": "Those that fire"}
NOT_A_SUM = (
    "Under first match one rule decides alone, so there is no sum for a nomogram to draw. "
    "Choose another resolution in the learner, or see the rules in Rule Table."
)
#: The ends of a rule's line. "Yes" and "no" would read as classes.
MET, UNMET = "met", "not met"
#: Log odds of 0.1% and 99.9%. The total's axis goes further only when the total does.
USEFUL_LOG_ODDS = 7.0


@dataclass(frozen=True)
class Mark:
    """A place on an axis, in the model's unit, and the bands that stand there."""

    reach: float
    text: str
    bands: tuple[Band, ...] = ()


class Scale:
    """A model's weights as seen from a target class, in log odds, points or votes."""

    def __init__(
        self, model: RuleModel, target: int, points: bool = False, by_column: bool = False
    ) -> None:
        if not model.resolution.is_sum:
            raise ValueError(NOT_A_SUM)
        self.model, self.target, self.by_column = model, target, by_column
        self.classes: tuple[str, ...] = model.domain.class_var.values
        self.weights = np.array([rule.weight for rule in model.rules], dtype=float)
        self.targets = np.array([rule.target for rule in model.rules], dtype=int)
        self.sides = np.where(self.targets == target, 1, -1)
        self.by_strength: list[int] = np.argsort(-np.abs(self.weights), kind="stable").tolist()
        log_odds = model.resolution.is_log_odds
        #: Only then does one total give the probability.
        self.has_probability_scale = log_odds and len(self.classes) == 2
        self.points = points and log_odds
        self.unit = "points" if self.points else "log odds" if log_odds else "votes"
        whole_votes = not log_odds and np.all(self.weights == self.weights.round())
        self.decimals = 0 if self.points or whole_votes else 2

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scale)
            and self.model is other.model
            and (self.target, self.points) == (other.target, other.points)
            and self.by_column == other.by_column
        )

    @cached_property
    def factor(self) -> float:
        """Units to the weight. The longest line has 100 points, as in print; a card has its own."""
        if not self.points:
            return 1.0
        if self.model.points is not None:
            return max([1, *self.model.points]) / (np.abs(self.weights).max(initial=0) or 1)
        return 100 / (max(map(self.length, self.marks), default=0) or 1)

    @property
    def event(self) -> str:
        return self.class_text(self.target)

    def class_text(self, index: int) -> str:
        return f"{self.model.domain.class_var.name} = {self.classes[index]}"

    @property
    def reaches(self) -> np.ndarray:
        """Where each rule stands when it is met: to the right if it speaks for the target class."""
        return self.sides * self.weights

    @cached_property
    def joined(self) -> dict[int, list[int]]:
        """The rules of each column's axis, by the index of its first. Empty in the view by rule.

        With class totals, only rules for the same class can share an axis.
        """
        axes: dict[tuple[str, int], list[int]] = {}
        for index, rule in enumerate(self.model.rules if self.by_column else ()):
            if len(rule.conditions) == 1:
                total = self.target if self.has_probability_scale else rule.target
                axes.setdefault((rule.conditions[0].variable.name, total), []).append(index)
        return {indices[0]: indices for indices in axes.values()}

    def members(self, line: int) -> list[int]:
        """A line is known by the index of its first rule."""
        return self.joined.get(line, [line])

    @cached_property
    def marks(self) -> dict[int, list[Mark]]:
        """For each line, in the order of the rules: its marks from left to right."""
        later = {index for indices in self.joined.values() for index in indices[1:]}
        marks = {
            line: self._band_marks(line)
            if line in self.joined
            else [Mark(0, UNMET), Mark(reach, MET)]
            for line, reach in enumerate(self.reaches.tolist())
            if line not in later
        }
        return {line: sorted(own, key=lambda mark: mark.reach) for line, own in marks.items()}

    def _band_marks(self, line: int) -> list[Mark]:
        members = self.joined[line]
        found = bands(self.model, dict(zip(members, self.reaches[members])))
        # An unknown value gets a mark of its own only where a rule asks for it.
        if not any(isinstance(self.model.rules[i].conditions[0], Missing) for i in members):
            found.pop()
        by_reach: dict[float, list[Band]] = {}
        for band in found:
            by_reach.setdefault(band.amount, []).append(band)
        between = ", " if found[0].values.variable.is_discrete else " or "
        return [
            Mark(reach, between.join(map(str, alike)), tuple(alike))
            for reach, alike in by_reach.items()
        ]

    def length(self, line: int) -> float:
        return self.marks[line][-1].reach - self.marks[line][0].reach

    def label(self, line: int) -> str:
        rule = self.model.rules[line]
        return column_label(rule.conditions[0].variable) if line in self.joined else rule.premise

    def lead(self, scores: np.ndarray) -> float:
        """With two classes, the target's log odds."""
        return float(scores[self.target] - scores[1 - self.target])

    def as_added(self, index: int, amount: float) -> float:
        """What a rule adds to its class, signed as it enters the total that is shown."""
        return amount * self.sides[index] if self.has_probability_scale else amount

    def number(self, value: float, sign: bool = False) -> str:
        text = fixed(value * self.factor, self.decimals)
        return ("+" if sign and float(text) > 0 else "") + text.replace("-", "−")

    def ticks(self, low: float, high: float, most: float) -> list[tuple[float, str]]:
        """Round numbers of the shown unit, with their places in the model's unit."""
        marks = round_ticks(low * self.factor, high * self.factor, most, whole=not self.decimals)
        return [(mark / self.factor, f"{mark:g}".replace("-", "−")) for mark in marks]

    def rule_span(self) -> tuple[float, float]:
        reaches = [0.0, *(mark.reach for marks in self.marks.values() for mark in marks)]
        low, high = min(reaches), max(reaches)
        return (low, high) if low < high else (-1, 1)

    def total_span(self, *included: float) -> tuple[float, float]:
        """The totals that the rules can reach, as far as they are useful, and these too."""
        start, reaches = self.lead(self.model.intercepts), self.reaches
        low = np.clip(start + reaches[reaches < 0].sum(), -USEFUL_LOG_ODDS, -1)
        high = np.clip(start + reaches[reaches > 0].sum(), 1, USEFUL_LOG_ODDS)
        return min(low, min(included, default=0)), max(high, max(included, default=0))


@dataclass(frozen=True)
class CutOff:
    threshold: Threshold
    #: What it does on the data, if there is any.
    outcomes: Outcomes | None = None
    #: Those of a miss and of a false alarm, if it was set from them.
    costs: tuple[float, float] | None = None


@dataclass(frozen=True)
class Sheet:
    """All that one drawing shows."""

    scale: Scale
    case: Case
    #: From the top, each by the index of its first rule.
    lines: list[int]
    title: str
    #: The row's own class, if the case is a row as it stands in the data.
    true_class: int | None = None
    cut_off: CutOff | None = None

    @property
    def predicted(self) -> int:
        if self.cut_off is None:
            return self.case.predicted
        return int(self.cut_off.threshold.classes(self.case.probabilities[None])[0])

    @property
    def hidden(self) -> list[int]:
        shown = {index for line in self.lines for index in self.scale.members(line)}
        return sorted(set(range(len(self.case.firing))) - shown)

    def hidden_sums(self) -> np.ndarray:
        """What the hidden rules add to each class."""
        hidden, scale = self.hidden, self.scale
        amounts = self.case.contributions[hidden]
        return np.bincount(scale.targets[hidden], amounts, len(scale.classes))

    def rule_span(self) -> tuple[float, float]:
        """Room for every rule, and for the hidden ones' line."""
        low, high = self.scale.rule_span()
        together = self.hidden_reach()
        return min(low, together), max(high, together)

    def hidden_reach(self) -> float:
        """Where the hidden rules' line ends. With class totals, only the target's sum is drawn."""
        sums, scale = self.hidden_sums(), self.scale
        return scale.lead(sums) if scale.has_probability_scale else float(sums[scale.target])


def round_ticks(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    """Evenly spaced round numbers from `low` to `high`, about `most` of them or fewer."""
    rough = (high - low) / max(most, 2)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(m * power for m in (1, 2, 5, 10) if m * power >= rough)
    step = max(step, 1) if whole else step
    return [
        n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def choose_lines(
    scale: Scale, case: Case, order: str = "strength", shown: str = "all", most: int = 10
) -> list[int]:
    """The lines that are drawn, in order; see ORDERS and SHOWN."""
    rules, active = scale.model.rules, case.undecided | (case.firing > 0)
    lines = sorted(scale.marks, key=scale.length, reverse=True)
    if shown == "strongest":
        lines = lines[:most]
    elif shown == "firing":
        lines = [line for line in lines if active[scale.members(line)].any()]
    keys = {
        "strength": lambda line: 0,
        "class": lambda line: (rules[line].target != scale.target, rules[line].target),
        "firing": lambda line: (not active[scale.members(line)].any(), case.undecided[line]),
        "coverage": lambda line: -max(rules[index].coverage for index in scale.members(line)),
        "text": lambda line: scale.label(line).casefold(),
        "model": lambda line: line,
    }
    # Columns' axes come first, as the rules on several columns only add to them.
    return sorted(lines, key=lambda line: (line not in scale.joined, keys[order](line)))


def class_of_row(model: RuleModel, row: Data) -> int | None:
    value = model.classes_of(row)[0]
    return None if np.isnan(value) else int(value)
