"""What the page measures in a segment: the rate of a class, a mean, or the risk by some time."""

import math
from abc import ABC, abstractmethod
from functools import cache
from numbers import Real
from typing import NamedTuple

import numpy as np
from Orange.data import Table

from ...learners.sampling import Sampling
from ...model import RuleModel
from ...model.contributions import fixed_target
from ...model.endpoints import Endpoints
from ...model.follow_up import from_each_on
from ...model.matching.names import name_list, quoted
from ...model.outcomes import Amounts, Survival
from ...model.print_names import label_of, time_text, with_unit
from ...model.rule_model import row_weights
from ..answers import usual_event
from ..observations import Observations
from ..words import count, counted, percent, shortened

#: A rate or a mean needs so many rows. A rate also needs so many cases, seen or expected.
FEWEST_ROWS, FEWEST_CASES = 10, 5


class Figures(NamedTuple):
    """Of some rows with a known outcome."""

    #: Their weight, and how many independent rows of equal weight would measure as well.
    rows: float
    size: float
    #: The rate, mean or risk, and the weight of the cases. A number has no cases.
    value: float = math.nan
    cases: float = math.nan
    #: For a risk, the weight of the rows that were followed until its time.
    at_risk: float = math.nan


class Measure(ABC):
    """`rows` are those of the table that count: they have a known outcome and a weight.

    A `target` is a class index. It is 1 for the event, and 0 for a number.
    """

    #: What it is called, and one unit of its excess.
    noun, case = "rate", "case"
    name: str
    #: The heading of `Figures.cases` in a table, if there are any.
    counts = "cases"

    def __init__(self, data: Table, y: np.ndarray) -> None:
        weights, is_known = row_weights(data), np.isfinite(y).reshape(len(y), -1).all(axis=1)
        self.n_unknown = float(weights[~is_known].sum())
        self.rows = np.flatnonzero(is_known & (weights > 0))
        self.y, self.weights = y[self.rows], weights[self.rows]
        self.is_weighted = bool(np.any(self.weights != 1))
        self._variances = self.weights
        if self.is_weighted:  # a count stands for so many rows, and a survey's weight for one
            table = data[self.rows]
            sizes = Observations(table, self.y, Sampling.of(table, groups=None)).sizes
            self._variances = self.weights * sizes
        self.overall = cache(self._overall)

    def _overall(self, target: int) -> Figures:
        return self.figures(np.ones(len(self.rows), dtype=bool), target)

    def figures(self, inside: np.ndarray, target: int) -> Figures:
        rows = np.flatnonzero(inside)
        if not len(rows):
            return Figures(0.0, 0.0, cases=0.0)
        weights = self.weights[rows]
        total = weights.sum()
        size = total**2 / self._variances[rows].sum() if self.is_weighted else total
        return self._measured(Figures(total, size), rows, weights, target)

    @abstractmethod
    def _measured(self, of: Figures, rows: np.ndarray, weights: np.ndarray, target: int) -> Figures:
        """Fills in the rest of the figures of these rows."""

    @abstractmethod
    def claim(self, target: int, value: float) -> str:
        """Such as "churn is yes in 27% of", which the rows follow."""

    def short_claim(self, target: int, value: float) -> str:
        """The same, once the headline has told what is measured."""
        return self.claim(target, value)

    def deviation(self, target: int) -> float:
        """Of one row's outcome."""
        rate = self.overall(target).value
        return math.sqrt(rate * (1 - rate))

    def is_enough(self, figures: Figures, target: int) -> bool:
        low, high = sorted((figures.value, self.overall(target).value))
        cases = min(high, 1 - low) * figures.size
        return figures.size >= FEWEST_ROWS - 1e-6 and cases >= FEWEST_CASES - 1e-6

    def excess(self, figures: Figures, target: int) -> float:
        return figures.rows * (figures.value - self.overall(target).value)

    def spell(self, value: float) -> str:
        return percent(value)

    def spell_counts(self, figures: Figures) -> str:
        """For too few rows."""
        return f"{counted(figures.cases, 'case')} in {counted(figures.rows, 'row')}"

    def spell_total(self, total: float) -> str:
        """An excess, without its sign."""
        return count(round(total) if total >= 1 else total)

    def spell_excess(self, excess: float) -> str:
        total = self.spell_total(abs(excess))
        return f"{total} {'more' if excess > 0 else 'fewer'} {self.case}{'s' * (total != '1')}"


class Rates(Measure):
    def __init__(self, model: RuleModel, data: Table, target: int | None) -> None:
        variable = model.domain.class_var
        super().__init__(data, model.classes_of(data))
        self.name, self._classes = shortened(label_of(variable)), variable.values
        if not len(self.rows):
            raise _no_target(variable.name)
        if np.ptp(self.y) == 0:
            raise _constant(variable.name, quoted(variable.values[int(self.y[0])]))
        if target is not None and not self.overall(target).cases:
            raise ValueError(
                f"No row has {quoted(variable.name)} = {quoted(variable.values[target])}. "
                "Choose another target class."
            )

    def _measured(self, of: Figures, rows: np.ndarray, weights: np.ndarray, target: int) -> Figures:
        cases = np.sum(weights * (self.y[rows] == target))
        return of._replace(value=cases / of.rows, cases=cases)

    def claim(self, target: int, value: float) -> str:
        name = shortened(self._classes[target])
        if not name[-1:].isdigit():
            return f"{self.name} is {name} in {percent(value)} of"
        # "is 1 in 35%" would be misread.
        is_flag = name.removesuffix(".0") == "1" and sorted(self._classes)[0] in ("0", "0.0")
        event = self.name if is_flag and len(self._classes) == 2 else f"{self.name} = {name}"
        return f"the rate of {event} is {percent(value)} in"


class Means(Measure):
    noun, case, counts = "mean", "", ""

    def __init__(self, model: RuleModel, data: Table) -> None:
        variable = model.domain.class_var
        super().__init__(data, model.classes_of(data))
        self.name = shortened(label_of(variable))
        if not len(self.rows):
            raise _no_target(variable.name)
        self._outcome = Amounts(variable, model.outcome.tally(self.y, self.weights))
        if self._outcome.why_constant():
            raise _constant(variable.name, f"{self.y[0]:.12g}")

    def _measured(self, of: Figures, rows: np.ndarray, weights: np.ndarray, target: int) -> Figures:
        return of._replace(value=np.sum(weights / of.rows * self.y[rows]))

    def claim(self, target: int, value: float) -> str:
        return f"{self.name} averages {self.spell(value)} in"

    def deviation(self, target: int) -> float:
        return float(self._outcome.counts[2])

    def is_enough(self, figures: Figures, target: int) -> bool:
        return figures.size >= FEWEST_ROWS - 1e-6

    def spell(self, value: float) -> str:
        return with_unit(self._outcome.variable, self._outcome.spell(value))

    def spell_counts(self, figures: Figures) -> str:
        return counted(figures.rows, "row")

    def spell_total(self, total: float) -> str:
        for size, word in (1e9, "billion"), (1e6, "million"):
            if 1 <= total / size < 999.5:
                return f"{total / size:.3g} {word}"
        return f"{total:,.0f}" if 100 <= total < 1e12 else f"{total:.3g}"

    def spell_excess(self, excess: float) -> str:
        total = with_unit(self._outcome.variable, self.spell_total(abs(excess)))
        return f"{total} {'more' if excess > 0 else 'less'} in total"


class Risks(Measure):
    """Kaplan–Meier's. The target 0 is to stay free of the event."""

    noun, case, counts = "risk", "event", "events"

    def __init__(self, model: RuleModel, data: Table, target: int, time: float) -> None:
        ends = model.ends
        assert ends is not None
        super().__init__(data, model.follow_up(data))
        if not len(self.rows):
            raise _no_target(*(variable.name for variable in ends))
        self.name = f"{_event_words(ends)} by {time_text(ends.time, f'{time:,.12g}')}"
        if not target:
            self.noun, self.case = "chance", "case"
        times, self._has_come = self.y[:, 0], (self.y[:, 1] == 1) & (self.y[:, 0] <= time)
        # Sorting once serves all segments. A rank is how many of these moments the row has reached.
        moments = np.union1d(times[self._has_come], [time])
        self._ranks, self._n_moments = np.searchsorted(moments, times, "right"), len(moments)
        if time > times.max():
            raise ValueError(
                f"The time {time:,.12g} is past the data's last follow-up, {times.max():,.12g}. "
                "Choose an earlier time."
            )
        if self.overall(1).value in (0, 1):
            who = "Every row has" if self.overall(1).value else "No row has"
            raise ValueError(
                f"{who} had the event by the time {time:,.12g}, so no segment can stand out. "
                "Choose another time."
            )

    def _measured(self, of: Figures, rows: np.ndarray, weights: np.ndarray, target: int) -> Figures:
        ranks = self._ranks[rows]
        at_risk = from_each_on(ranks, weights)
        events = np.bincount(ranks, weights * self._has_come[rows])
        survival, left = np.prod(1 - events / at_risk), at_risk[self._n_moments :].sum()
        # Peto's effective sample size. Without rows at risk by then, only a risk of 1 is known.
        followed = min(left / survival, of.rows) if survival > 0 else events.sum()
        value = (1 - survival if target else survival) if followed else math.nan
        return Figures(of.rows, of.size * followed / of.rows, value, events.sum(), left)

    def spell_counts(self, figures: Figures) -> str:
        counts = f"{counted(figures.cases, 'event')} in {counted(figures.rows, 'row')}"
        return f"{counts}, with {count(figures.at_risk)} still followed by then"

    def claim(self, target: int, value: float) -> str:
        subject = "the risk of" if target else "the chance of staying free of"
        return f"{subject} {self.name} is {percent(value)} in"

    def short_claim(self, target: int, value: float) -> str:
        return f"the {self.noun} is {percent(value)} in"


def measure_of(
    model: RuleModel, data: Table, target: str | int | None, time: float | None
) -> tuple[Measure, int | None]:
    """With the target. That is None for many classes, where each rule speaks of its own."""
    index = default_target(model) if target is None else fixed_target(model, target)
    if isinstance(model.outcome, Survival):
        time = model.outcome.horizon if time is None else time
        if isinstance(time, bool) or not isinstance(time, Real) or not 0 <= float(time) < math.inf:
            raise ValueError(f"The time must be a number, 0 or more, not {time!r}.")
        return Risks(model, data, 1, float(time)), 1
    if model.event_by:
        if time not in (None, own := model.event_by.time):
            raise ValueError(f"This model is for the time {own:,.12g} only. Leave the time out.")
        return Risks(model, data, int(index != 0), own), index
    if time is not None:
        raise ValueError("A time needs a model that was learned from a time and an event.")
    if isinstance(model.outcome, Amounts):
        return Means(model, data), 0
    return Rates(model, data, index), index


def default_target(model: RuleModel) -> int | None:
    """The nomogram's. But of names such as late and on time, the order tells nothing."""
    index, variable = fixed_target(model), model.domain.class_vars[0]
    if index != 1 or model.threshold or model.event_by or all(r.target for r in model.rules):
        return index
    return usual_event(variable, model.class_counts)


def _event_words(ends: Endpoints) -> str:
    label = shortened(label_of(ends.event))
    if str(ends.value).casefold() not in ("1", "1.0", "yes", "true"):
        return f"{label} = {shortened(str(ends.value))}"
    return "the event" if label.casefold() in ("event", "status") else label


def _no_target(*names: str) -> ValueError:
    return ValueError(
        f"The data has no known values of {name_list([*map(quoted, names)])}, so there is nothing "
        "to count. Use rows whose outcome is known, and whose weight is above 0."
    )


def _constant(name: str, value: str) -> ValueError:
    return ValueError(
        f"Every row has {quoted(name)} = {value}, so no segment can stand out. "
        "Use rows with other outcomes too."
    )
