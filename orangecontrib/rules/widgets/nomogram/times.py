"""The times at which a model of the time to an event is read."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, cast

import numpy as np

from ...model import RuleModel
from ...model.follow_up import Curve
from ...model.hazards import Risk
from ...model.outcomes import Survival
from ...model.print_names import label_of, outcome_text, time_text

MOST_TIMES = 3
#: A default time has at least this part of the rows still at risk.
_LEAST_AT_RISK = 0.1


@dataclass(frozen=True)
class Times:
    """The nomogram draws the two-class model at the `horizon`, with a ruler for each time."""

    model: RuleModel
    times: tuple[float, ...]
    horizon: float

    @classmethod
    def of(
        cls, model: RuleModel, times: float | Iterable[float] | None, horizon: float | None = None
    ) -> "Times":
        """Round times by default. A horizon that is none of them gives way to the model's own."""
        outcome, baseline = cast(Survival, model.outcome), model.hazards.baseline
        if times is None:
            times = _usual_times(model)
        listed = list(times) if isinstance(times, Iterable) else [times]
        if not all(isinstance(time, Real) and not isinstance(time, bool) for time in listed):
            raise ValueError(f"The times must be numbers, not {times!r}.")
        ordered = tuple(sorted({float(baseline.checked(time)) for time in listed}))
        if not 0 < len(ordered) <= MOST_TIMES:
            raise ValueError(f"Give from 1 to {MOST_TIMES} times, not {len(ordered)}.")
        if not baseline.at(ordered[0]):
            raise ValueError(
                f"No row had the event by the time {spell_time(ordered[0])}, so the risk is 0 for "
                "every case. Choose a later time."
            )
        if horizon is None or horizon not in ordered:
            horizon = min(ordered, key=lambda time: abs(time - outcome.horizon))
        return cls(model, ordered, horizon)

    @property
    def outcome(self) -> Survival:
        return cast(Survival, self.model.outcome)

    @cached_property
    def drawn(self) -> RuleModel:
        return self.model.at_time(self.horizon)

    @cached_property
    def everyone(self) -> Curve:
        return self.outcome.curves(self.outcome.counts)[0]

    def link(self, time: float) -> Risk:
        """From a total of the drawn model to the risk by this time."""
        at = self.model.hazards.baseline.at
        return Risk(math.log(at(time) / at(self.horizon)))

    def by(self, time: float) -> str:
        return f"by {time_text(self.outcome.time, spell_time(time))}"

    @property
    def event(self) -> str:
        return outcome_text(self.model)


class EventFree(Risk):
    """A model at one time, as seen from its first class. Unlike odds, a risk is not symmetric."""

    unit, reading = "−log hazard", "probability"

    def value(self, total: Any) -> Any:
        return 1 - super().value(-total)

    def total(self, value: Any) -> Any:
        return -super().total(np.subtract(1, value))

    def in_points(self, zero: float, factor: float) -> str:
        return f"exp(−exp(({zero:.5g} − total) / {factor:.5g}))"


def times_for(model: RuleModel, times: float | Iterable[float] | None) -> Times | None:
    """For scripts. None if the model is not one of the time to an event."""
    if isinstance(getattr(model, "outcome", None), Survival):
        return Times.of(model, times)
    if times is not None:
        raise ValueError("times is only for a model of the time to an event. Leave it out.")
    return None


def event_of(model: RuleModel, target: int) -> str:
    """What an output is about. For a model at one time, it says which value is the event."""
    if (recipe := model.event_by) is None or target == 0:
        return outcome_text(model, target)
    ends = recipe.inputs
    return (
        f"{label_of(ends.event)} = {ends.value} by {time_text(ends.time, spell_time(recipe.time))}"
    )


def spell_time(time: float) -> str:
    """With no thousands separator, since commas separate the times."""
    return f"{time:.12g}"


def _usual_times(model: RuleModel) -> list[float]:
    """The model's own horizon, half of it, and a later one if enough rows are followed so long."""
    outcome, baseline = cast(Survival, model.outcome), model.hazards.baseline
    curve, middle = outcome.curves(outcome.counts)[0], outcome.horizon
    end = curve.times[curve.at_risk >= _LEAST_AT_RISK * curve.at_risk[0]].max(initial=0)
    later = [time for time in (2 * middle, 1.5 * middle) if time <= end][:1]
    times = [float(spell_time(time)) for time in (middle / 2, middle, *later)]
    return [time for time in times if 0 < time <= baseline.last and baseline.at(time)] or [
        baseline.last
    ]
