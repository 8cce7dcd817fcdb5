"""The nomogram's units and axes, in numbers."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...model import Missing, Rule, RuleModel
from ...model.conditions import Ramp
from ...model.display import fixed
from ...model.hazards import Risk
from ...model.links import LOG_ODDS
from ...model.outcomes import Classes
from ...model.print_names import heading_of, premise_text, with_unit
from ...model.resolutions import RiskByTotal
from ...model.restating.exact import on_raw_columns
from ...model.what_if.bands import Band, bands
from ...model.what_if.case import Case
from .slopes import Mark, ramp_marks, sloping_marks
from .times import EventFree, Times, event_of

NOT_A_SUM = (
    "Under first match one rule decides alone, so there is no sum for a nomogram to draw. "
    "Choose another resolution in the learner, or see the rules in Rule Table."
)
#: The ends of a rule's line. "Yes" and "no" would read as classes.
MET, UNMET = "met", "not met"
#: A column's largest group of categories is "all others" if it has more than so many.
_MOST_NAMED = 6
_LEAST_RISK = 0.001


def has_classes(model: RuleModel) -> bool:
    return isinstance(model.outcome, Classes)


def is_credit_sum(model: RuleModel) -> bool:
    """Whether it has a credit score to which each rule adds the same points in every case."""
    is_logistic = model.resolution.link is LOG_ODDS and len(model.intercepts) == 2
    return is_logistic and model.credit_scale is not None


def ramp_of(rule: Rule) -> Ramp | None:
    return next((c for c in rule.conditions if isinstance(c, Ramp)), None)


class Scale:
    """A model's weights as seen from a target class, in log odds, points or votes.

    A number is the one class, and its weights are in its own unit, or in points. For the
    time to an event, the model is that of `times` at their horizon.

    Points are the same on the screen and on paper. Every line starts at 0 points, so that a reader
    never has to subtract, and the longest has 100. A score card keeps its own.

    If the model has a credit score that is a sum over its rules, the points are those of the score,
    and the target is the good class. A rule then takes points off, unless the chart is `blank`.
    """

    def __init__(
        self,
        model: RuleModel,
        target: int,
        points: bool = False,
        by_column: bool = False,
        times: Times | None = None,
        blank: bool = False,
    ) -> None:
        if not model.resolution.is_sum:
            raise ValueError(NOT_A_SUM)
        #: The model's credit scale, if the total is the score.
        self.credit = model.credit_scale if points and is_credit_sum(model) else None
        target = target if self.credit is None else self.credit.good
        self.model, self.target, self.by_column = model, target, by_column
        self.times = times
        #: The model as the user knows it.
        self.source = times.model if times else model
        self.classes: tuple[str, ...] = model.outcome.outputs
        self.weights = np.array([rule.weight for rule in model.rules], dtype=float)
        self.targets = np.array([rule.output for rule in model.rules], dtype=int)
        self.sides = np.where(self.targets == target, 1, -1)
        self.counts_votes = model.resolution.link is None
        #: Votes have no link, but their probabilities are printed like any others.
        self.link = model.resolution.link or LOG_ODDS
        if isinstance(self.link, Risk) and target == 0:
            self.link = EventFree()
        #: For a card that reads its risks from a table. Only its points mean anything.
        self.table = model.resolution if isinstance(model.resolution, RiskByTotal) else None
        if self.table is not None and len(self.classes) == 2:
            self.link = self.table.link.seen_from(target)
        #: Whether one total gives the prediction. If not, each class has a total.
        self.has_classes = has_classes(model)
        self.has_one_total = not self.has_classes or (
            not self.counts_votes and len(self.classes) == 2
        )
        #: With one total, what the rules that point left and right say, as their `target`.
        self.ends = (1 - target, target) if self.has_classes else (0, 1)
        #: For each rule, the class whose total shows it.
        self.owners = np.where(self.has_one_total, target, self.targets)
        #: For each rule, 1 if that total grows to the right, and −1 if it grows to the left.
        self.ways = np.where(self.owners == target, 1, -1)
        self.points = bool(points or self.table) and not self.counts_votes
        self._is_signed = not self.points or bool(self.credit and not (by_column or blank))
        self.unit = "points" if self.points else "votes" if self.counts_votes else self.link.unit
        whole_votes = self.counts_votes and np.all(self.weights == self.weights.round())
        self.decimals = 0 if self.points or whole_votes else 2
        #: Whether a total is the prediction itself.
        self.in_own_unit = not self.unit

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Scale)
            and self.model is other.model
            and (self.target, self.points) == (other.target, other.points)
            and self.by_column == other.by_column
        )

    @cached_property
    def factor(self) -> float:
        """Units to the weight."""
        if not self.points:
            return 1.0
        if self.credit is not None:
            return self.credit.factor
        if self.model.points is not None:
            return max([1, *self.model.points]) / (np.abs(self.weights).max(initial=0) or 1)
        printed = self._on_raw_columns
        return 100 / (max(map(printed.length, printed.marks), default=0) or 1)

    @cached_property
    def zero(self) -> float:
        """The score at which a total is 0. In points, it is the lowest that the lines allow."""
        if not self.points:
            return 0.0
        if self.credit is not None:
            return -self.credit.offset / self.credit.factor
        printed = self._on_raw_columns
        drawn = [printed.owners[line] for line in printed.marks if printed.length(line)]
        return float(min(printed._scores_at_floors[drawn or [self.target]]))

    @cached_property
    def _on_raw_columns(self) -> "Scale":
        """Paper has the raw columns, and one of those may join several of the model's."""
        if self.by_column:
            with suppress(ValueError):
                return Scale(on_raw_columns(self.model), self.target, self.points, by_column=True)
        return self

    @property
    def _scores_at_floors(self) -> np.ndarray:
        return self._shown(self.model.intercepts) + self.sums(self.floors)

    @property
    def starts(self) -> np.ndarray:
        """Each class's total before its lines add to it."""
        return self._scores_at_floors - self.zero

    def totals(self, scores: np.ndarray) -> np.ndarray:
        """Each class's total. Of two classes, only the target's is shown."""
        return self._shown(scores) - self.zero

    def _shown(self, scores: np.ndarray) -> np.ndarray:
        return scores - scores[::-1] if self.has_one_total and self.has_classes else scores

    def places(self, case: Case) -> np.ndarray:
        """For each rule, how far it puts its line's marker from 0."""
        return case.firing * self.reaches - self.floors

    def sums(self, places: np.ndarray) -> np.ndarray:
        """What rules at these places add to each class's total."""
        return np.bincount(self.owners, self.ways * places, len(self.classes))

    @property
    def event(self) -> str:
        return event_of(self.model, self.target)

    @property
    def heading(self) -> str:
        """The same over bare values, and so for a number with its unit."""
        return self.event if self.has_classes else heading_of(self.model.outcome.variable)

    @property
    def limits(self) -> tuple[float, float]:
        """A ruler shows the totals between these, and others only where a case lies further out."""
        if self.table is not None:
            return self.table_totals.min(), self.table_totals.max()
        if not isinstance(self.link, Risk):
            return -self.link.reach, self.link.reach
        links = [*map(self.times.link, self.times.times)] if self.times else [self.link]
        return links[-1].total(_LEAST_RISK), links[0].total(1 - _LEAST_RISK)

    @property
    def table_totals(self) -> np.ndarray:
        """Where each line of a card's table stands, from 0 points up."""
        assert self.table is not None
        link = self.table.link
        side = -1 if self.has_one_total and self.target != link.target else 1
        return side * (link.start + link.step * np.arange(len(link.risks)))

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
                column = rule.conditions[0].variable.name
                axes.setdefault((column, self.owners[index]), []).append(index)
        return {indices[0]: indices for indices in axes.values()}

    def members(self, line: int) -> list[int]:
        """A line is known by the index of its first rule."""
        return self.joined.get(line, [line])

    @cached_property
    def marks(self) -> dict[int, list[Mark]]:
        """For each line, in the order of the rules: its marks from left to right."""
        return {
            line: [replace(mark, reach=mark.reach - self.floors[line]) for mark in marks]
            for line, marks in self._weighed_marks.items()
        }

    @cached_property
    def floors(self) -> np.ndarray:
        """For each line's first rule, the reach that is drawn at 0."""
        floors = np.zeros(len(self.weights))
        for line, marks in () if self._is_signed else self._weighed_marks.items():
            least = min(self.ways[line] * mark.reach for mark in marks)
            floors[line] = self.ways[line] * (least if self.model.points is None else min(least, 0))
        return floors

    @cached_property
    def _weighed_marks(self) -> dict[int, list[Mark]]:
        later = {index for indices in self.joined.values() for index in indices[1:]}
        marks = {
            line: self._band_marks(line) if line in self.joined else self._rule_marks(line, reach)
            for line, reach in enumerate(self.reaches.tolist())
            if line not in later
        }
        return {line: sorted(own, key=lambda mark: mark.reach) for line, own in marks.items()}

    def _rule_marks(self, index: int, reach: float) -> list[Mark]:
        ramp = ramp_of(self.model.rules[index])
        return ramp_marks(ramp, reach) if ramp else [Mark(0, UNMET), Mark(reach, MET)]

    def _band_marks(self, line: int) -> list[Mark]:
        members = self.joined[line]
        found = bands(self.model, dict(zip(members, self.reaches[members])))
        # An unknown value gets a mark of its own only where a rule asks for it.
        if not any(isinstance(self.model.rules[i].conditions[0], Missing) for i in members):
            found.pop()
        if not all(band.is_level for band in found):
            return sloping_marks(found)
        by_reach: dict[float, list[Band]] = {}
        for band in found:
            by_reach.setdefault(band.amount, []).append(band)
        is_discrete = found[0].values.variable.is_discrete
        between = ", " if is_discrete else " or "
        texts = {reach: between.join(map(str, alike)) for reach, alike in by_reach.items()}
        reach, most = max(by_reach.items(), key=lambda item: len(item[1]))
        if is_discrete and len(most) > _MOST_NAMED:
            texts[reach] = "all others" if len(by_reach) > 1 else "all"
            texts[reach] += ", unknown" * isinstance(most[-1].values, Missing)
        return [Mark(reach, texts[reach], tuple(alike)) for reach, alike in by_reach.items()]

    def length(self, line: int) -> float:
        return self.marks[line][-1].reach - self.marks[line][0].reach

    def label(self, line: int) -> str:
        rule = self.model.rules[line]
        if line in self.joined:
            return heading_of(rule.conditions[0].variable)
        return premise_text(rule)

    def lead(self, scores: np.ndarray) -> float:
        """The one total, before `zero` is taken off."""
        return float(self._shown(scores)[self.target])

    @property
    def needs_credit_ruler(self) -> bool:
        """Whether the model has a credit score, and the one total is something else."""
        has_ruler = self.has_one_total or self.table is not None
        return self.model.credit_scale is not None and self.credit is None and has_ruler

    def credit_at(self, lead: float) -> float:
        """With one total, the credit score that it means."""
        assert self.model.credit_scale is not None
        own = self.link.value(lead)
        return float(self.model.credit_scale.score(np.roll([own, 1 - own], self.target)))

    def lead_at(self, score: float) -> float:
        """The inverse of `credit_at`."""
        credit = self.model.credit_scale
        assert credit is not None
        side = 1 if credit.good == self.target else -1
        return self.link.total(LOG_ODDS.value(side * (score - credit.offset) / credit.factor))

    def number(self, value: float, sign: bool = False) -> str:
        if self.in_own_unit:
            text = self.model.outcome.spell(value)
        else:
            text = fixed(value * self.factor, self.decimals)
        is_positive = float(text.replace(",", "")) > 0
        return "+" * bool(sign and is_positive) + text.replace("-", "−")

    def tick(self, value: float) -> str:
        return format(value, ",.12g" if self.in_own_unit else "g").replace("-", "−")

    def amount(self, value: float, sign: bool = False) -> str:
        """With its unit."""
        text = self.number(value, sign)
        return self._with_unit(text) if self.in_own_unit else f"{text} {self.unit}"

    def reading(self, value: float) -> str:
        """A probability, or a number with as many decimals as its weights have."""
        spell = self.link.text if self.has_classes else self.model.outcome.spell
        return spell(value).replace("-", "−")

    def worded(self, value: float) -> str:
        """A `reading` for a sentence, where a number has its unit."""
        return self._with_unit(self.reading(value))

    def _with_unit(self, text: str) -> str:
        return text if self.has_classes else with_unit(self.model.outcome.variable, text)

    @property
    def error(self) -> float | None:
        """The root mean squared error to expect of a number, if the model states one."""
        error = self.model.error
        return None if error is None or np.isnan(error) else error

    def rule_span(self) -> tuple[float, float]:
        reaches = [0.0, *(mark.reach for marks in self.marks.values() for mark in marks)]
        low, high = min(reaches), max(reaches)
        return (low, high) if low < high else (-1, 1)

    def total_span(self, *included: float) -> tuple[float, float]:
        """The totals that the rules can give, within the link's reach, and these too."""
        start, reaches = self.lead(self.model.intercepts), self.reaches
        low, high = start + reaches[reaches < 0].sum(), start + reaches[reaches > 0].sum()
        if self.table is not None:
            low, high = self.limits
        elif self.has_classes:
            (least, most), even = self.limits, self.link.total(0.5)
            # A rare event has no use for the rulers' upper half.
            middle = start if self.times else even
            low, high = min(max(low, least), middle - 1), max(min(high, most), middle + 1)
        else:  # all rules of one direction seldom fire together
            _, mean, deviation = self.model.outcome.counts
            low, high = np.clip([low, high], mean - 3 * deviation, mean + 3 * deviation)
        low, high = min([low, *included]), max([high, *included])
        return (low, high) if low < high else (low - (abs(low) or 1), high + (abs(high) or 1))
