"""What one drawing shows: a case, a cut-off, and which rules get a line."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...model import Rule, RuleModel, Threshold
from ...model.matching import Data
from ...model.print_names import label_of
from ...model.what_if.case import Case
from ...model.what_if.cut_off import Confusion
from ..common.rule_order import by_cuts
from .scale import Scale

ORDERS = {
    "strength": "Strongest first",
    "class": "By class",
    "firing": "Firing first",
    "coverage": "Widest first",
    "text": "Alphabetical",
    "model": "As in the model",
}
SHOWN = {"all": "All rules", "strongest": "The strongest", "firing": "Those that fire"}


@dataclass(frozen=True)
class CutOff:
    threshold: Threshold
    #: What it does on the data, if there is any.
    counts: Confusion | None = None
    #: Those of a miss and of a false alarm, if it was set from them.
    costs: tuple[float, float] | None = None


@dataclass(frozen=True)
class Chart:
    """All that one drawing shows."""

    scale: Scale
    case: Case
    #: From the top, each by the index of its first rule.
    lines: list[int]
    title: str
    #: The row's own class or number, if the case is a row as it stands in the data.
    truth: float | None = None
    cut_off: CutOff | None = None

    @property
    def predicted(self) -> int:
        if self.cut_off is None:
            return self.case.predicted
        return int(self.cut_off.threshold.classes(self.case.probabilities[None])[0])

    @cached_property
    def spread(self) -> tuple[np.ndarray, ...] | None:
        """The case's spread over refits. For the time to an event, it is that at the horizon."""
        if (times := self.scale.times) is None:
            return self.case.spread
        if (ends := replace(self.case, model=times.model).spread) is None:
            return None
        risks = times.model.hazards.link_at(times.horizon).value(np.ravel(ends))
        return tuple(np.column_stack([1 - risks[::-1], risks]))

    @property
    def hidden(self) -> list[int]:
        shown = {index for line in self.lines for index in self.scale.members(line)}
        return sorted(set(range(len(self.case.firing))) - shown)

    def hidden_sums(self) -> np.ndarray:
        """What the hidden rules add to each class's total."""
        places = self.scale.places(self.case)
        return self.scale.sums(places * np.isin(np.arange(len(places)), self.hidden))

    def rule_span(self) -> tuple[float, float]:
        """Room for every rule, and for the hidden ones' line."""
        low, high = self.scale.rule_span()
        together = self.hidden_reach()
        return min(low, together), max(high, together)

    def hidden_reach(self) -> float:
        """Where the hidden rules' line ends. With class totals, only the target's sum is drawn."""
        return float(self.hidden_sums()[self.scale.target])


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
        "class": lambda line: (rules[line].target != scale.ends[1], rules[line].target),
        "firing": lambda line: (not active[scale.members(line)].any(), case.undecided[line]),
        "coverage": lambda line: -max(rules[index].coverage for index in scale.members(line)),
        "text": lambda line: _by_labels(rules[line]),
        "model": lambda line: line,
    }
    # Columns' axes come first, as the rules on several columns only add to them.
    return sorted(lines, key=lambda line: (line not in scale.joined, keys[order](line)))


def _by_labels(rule: Rule) -> list[tuple[str, float, float]]:
    pairs = zip(rule.conditions, by_cuts(rule))
    return [(label_of(c.variable).casefold(), low, high) for c, (_, low, high) in pairs]


def target_of_row(model: RuleModel, row: Data) -> float | None:
    value = model.classes_of(row)[0]
    return None if np.isnan(value) else float(value)
