"""What the nomogram shows, in numbers: its units, its axes and which rules get a line."""

import math
from dataclasses import dataclass

import numpy as np
from Orange.data import Instance, Table

from ...model import RuleModel
from ...model.columns import dense_column
from ...model.contributions import fixed_target as fixed_target
from ...model.display import fixed
from ...model.what_if.case import Case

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
#: Log odds of 0.1% and 99.9%. The total's axis goes further only when the total does.
_USEFUL_LOG_ODDS = 7.0


class Scale:
    """A model's weights as seen from a target class, in log odds, points or votes."""

    def __init__(self, model: RuleModel, target: int, points: bool = False) -> None:
        if not model.resolution.is_sum:
            raise ValueError(NOT_A_SUM)
        self.model, self.target = model, target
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
        self.factor = 100 / (np.abs(self.weights).max(initial=0) or 1) if self.points else 1.0
        whole_votes = not log_odds and np.all(self.weights == self.weights.round())
        self.decimals = 0 if self.points or whole_votes else 2

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scale)
            and self.model is other.model
            and (self.target, self.points) == (other.target, other.points)
        )

    @property
    def event(self) -> str:
        return self.class_text(self.target)

    def class_text(self, index: int) -> str:
        return f"{self.model.domain.class_var.name} = {self.classes[index]}"

    @property
    def reaches(self) -> np.ndarray:
        """Where each rule's "yes" stands: to the right if it speaks for the target class."""
        return self.sides * self.weights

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
        rough = (high - low) * self.factor / max(most, 2)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(m * power for m in (1, 2, 5, 10) if m * power >= rough)
        step = step if self.decimals else max(step, 1)
        first, last = (end * self.factor / step for end in (low, high))
        marks = [n * step for n in range(math.ceil(first - 1e-9), math.floor(last + 1e-9) + 1)]
        return [(mark / self.factor, f"{mark:g}".replace("-", "−")) for mark in marks]

    def rule_span(self) -> tuple[float, float]:
        low, high = self.reaches.min(initial=0), self.reaches.max(initial=0)
        return (low, high) if low < high else (-1, 1)

    def total_span(self, *included: float) -> tuple[float, float]:
        """The totals that the rules can reach, as far as they are useful, and these too."""
        start, reaches = self.lead(self.model.intercepts), self.reaches
        low = np.clip(start + reaches[reaches < 0].sum(), -_USEFUL_LOG_ODDS, -1)
        high = np.clip(start + reaches[reaches > 0].sum(), 1, _USEFUL_LOG_ODDS)
        return min(low, min(included, default=0)), max(high, max(included, default=0))


@dataclass(frozen=True)
class Sheet:
    """All that one drawing shows."""

    scale: Scale
    case: Case
    #: The indices of the rules that have a line of their own, from the top.
    lines: list[int]
    title: str
    #: The row's own class, if the case is a row as it stands in the data.
    true_class: int | None = None

    @property
    def hidden(self) -> list[int]:
        return sorted(set(range(len(self.case.firing))).difference(self.lines))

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


def choose_lines(
    scale: Scale, case: Case, order: str = "strength", shown: str = "all", most: int = 10
) -> list[int]:
    """The rules that get a line, in order; see ORDERS and SHOWN."""
    rules, active = scale.model.rules, case.undecided | (case.firing > 0)
    lines = scale.by_strength
    if shown == "strongest":
        lines = lines[:most]
    elif shown == "firing":
        lines = [index for index in lines if active[index]]
    keys = {
        "strength": lambda index: 0,
        "class": lambda index: (rules[index].target != scale.target, rules[index].target),
        "firing": lambda index: (not active[index], case.undecided[index]),
        "coverage": lambda index: -rules[index].coverage,
        "text": lambda index: rules[index].premise.casefold(),
        "model": lambda index: index,
    }
    return sorted(lines, key=keys[order])


def class_of_row(model: RuleModel, row: Instance | Table) -> int | None:
    table = Table.from_list(row.domain, [row]) if isinstance(row, Instance) else row
    value = dense_column(model.classes_of(table).reshape(1, 1), 0)[0]
    return None if np.isnan(value) else int(value)
