"""Which of two targets is the time and which the event, and which value means the event."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable

from .matching.names import class_index, name_list, quoted
from .standalone import folded

#: Keys of a variable's `attributes`. The first is that of Orange3-Survival-Analysis.
ROLE, EVENT_VALUE = "_time_to_event_var", "event value"
_PLAIN = {"0": 0, "0.0": 0, "no": 0, "false": 0, "1": 1, "1.0": 1, "yes": 1, "true": 1}


class Endpoints(NamedTuple):
    time: Variable
    event: Variable

    @property
    def value(self) -> str | None:
        """The one that means the event; None if that is neither said nor plain."""
        said = self.event.attributes.get(EVENT_VALUE)
        if not self.event.is_discrete:
            return "1" if said is None else str(said)
        return str(said) if str(said) in self.event.values else _plain(self.event.values)

    def encode(self, times: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Rows × (time, 1.0 for the event). Both are NaN where one is unknown."""
        if (value := self.value) is None:
            raise ValueError(_unnamed(self.event, self.event.values))
        y = np.column_stack([times, values == self.event.to_val(value)]).astype(float)
        y[np.isnan(times) | np.isnan(values)] = np.nan
        return y

    def marked(self, value: str) -> "Endpoints":
        """With an equal event variable, which says that this value is the event."""
        event = self.event.copy(self.event.compute_value)
        event.attributes[EVENT_VALUE] = value
        return Endpoints(self.time, event)


def endpoints(domain: Domain) -> Endpoints | None:
    """None unless the targets may be a time and an event. Of two like numbers, time is first."""
    if len(domain.class_vars) != 2:
        return None
    time, event = sorted(domain.class_vars, key=_looks_like_event)
    return Endpoints(time, event) if time.is_continuous else None


def is_guessed(ends: Endpoints) -> bool:
    """Whether only their values can tell the two apart, or from two targets of another kind."""
    return not any(_looks_like_event(ends.event))


def found_endpoints(domain: Domain, Y: np.ndarray, value: Any = None) -> Endpoints:
    """Marked with the event's `value`, and checked against the targets. Raises a ValueError."""
    ends, columns = endpoints(domain), dict(zip(domain.class_vars, Y.T))
    if ends is None:
        raise ValueError("The data needs two targets: a numeric time, and an event.")
    seen = {variable: np.unique(c[~np.isnan(c)]) for variable, c in columns.items()}
    if is_guessed(ends):
        ends = Endpoints(*sorted(ends, key=lambda v: (-len(seen[v]), -seen[v].sum())))
    time, event = ends
    names = [event.str_val(v) if event.is_discrete else f"{v:.15g}" for v in seen[event][:1000]]
    if len(names) > 2:
        raise ValueError(
            "The data has 2 targets, which rules take for a time and an event. But the event "
            f"{quoted(event.name)} has {len(seen[event]):,} values ({name_list(names, 5)}), and "
            "needs two: it happened, or the row was censored. Merge values with Edit Domain, or "
            "keep one target with Select Columns. Competing risks are not modelled."
        )
    if len(bad := np.flatnonzero((columns[time] < 0) | np.isinf(columns[time]))):
        raise ValueError(
            f"The time {quoted(time.name)} is negative or infinite in row{'s' * (len(bad) > 1)} "
            f"{name_list([str(row + 1) for row in bad], 5)}. Mend it, or leave it empty."
        )
    return ends.marked(_event_value(ends, names, value))


def with_event(data: Table, value: Any = None) -> Table:
    """The checked table, whose domain says which value is the event. Other tables stay."""
    domain = data.domain
    if not (former := endpoints(domain)):
        return data
    ends = found_endpoints(domain, np.reshape(data.Y, (-1, 2)), value)
    if ends == former and ends.event.attributes == former.event.attributes:
        return data
    targets = [ends.event if variable == ends.event else variable for variable in domain.class_vars]
    return data.transform(Domain(domain.attributes, targets, domain.metas))


def as_survival(
    data: Table, time: str | Variable, event: str | Variable, value: Any = None
) -> Table:
    """The table with these two columns as its targets. Its former targets become metas.

    `value` is the one that means the event. It may be left out if the values are 0 and 1, no and
    yes, or false and true.
    """
    if not isinstance(data, Table):
        raise TypeError(f"as_survival needs an Orange Table, not {type(data).__name__}.")
    domain, names = data.domain, [str(getattr(column, "name", column)) for column in (time, event)]
    if absent := [quoted(name) for name in names if name not in domain]:
        raise ValueError(f"The data has no column {name_list(absent)}.")
    times, events = (domain[name].copy(domain[name].compute_value) for name in names)
    if times == events or not times.is_continuous or not events.is_primitive():
        raise ValueError(
            f"The time {quoted(times.name)} must be a numeric column, and the event "
            f"{quoted(events.name)} another one, categorical or numeric. Edit Domain changes types."
        )
    times.attributes.pop(EVENT_VALUE, None)
    times.attributes[ROLE], events.attributes[ROLE] = "time", "event"
    Y = np.column_stack([data.get_column(name) for name in names]).astype(float)
    ends = found_endpoints(Domain([], [times, events]), Y, None if value is None else str(value))
    # Orange3-Survival-Analysis takes the second value for the event, so it must be, or be unmarked.
    if events.is_discrete and len(events.values) == 2:
        values = sorted(events.values, key=lambda name: name == ends.value)
        if events.compute_value is None:
            ends = Endpoints(times, ends.event.copy(values=values))
    if getattr(ends.event, "values", ())[1:] != (ends.value,):
        del times.attributes[ROLE], ends.event.attributes[ROLE]
    features, metas = (
        [variable for variable in part if variable.name not in names]
        for part in (domain.attributes, (*domain.class_vars, *domain.metas))
    )
    return data.transform(Domain(features, list(ends), metas))


@dataclass(frozen=True)
class EventBy:
    """Computes whether the event came by `time`: unknown for a row censored before then."""

    inputs: Endpoints
    time: float
    #: Equal variables may differ in it.
    value: str | None

    def __call__(self, data: Table) -> np.ndarray:
        times, events = self.inputs.encode(*data.transform(Domain(self.inputs)).X.T).T
        has_come = (events == 1) & (times <= self.time)
        return np.where(has_come | (times >= self.time), has_come, np.nan)


def event_by(ends: Endpoints, time: float) -> DiscreteVariable:
    """The target of a model for one time."""
    event = ends.event.name if _plain([str(ends.value)]) else f"{ends.event.name} {ends.value}"
    recipe = EventBy(ends, time, ends.value)
    return DiscreteVariable(f"{event} by {time:.12g}", ("no", "yes"), compute_value=recipe)


def _looks_like_event(variable: Variable) -> tuple[bool, ...]:
    marks = variable.attributes
    return variable.is_discrete, marks.get(ROLE) == "event", EVENT_VALUE in marks


def _plain(names: Any) -> str | None:
    """Of values such as no and yes, the one for yes."""
    meanings = [_PLAIN.get(folded(name)) for name in names]
    return names[meanings.index(1)] if meanings in ([0, 1], [1, 0], [1]) else None


def _event_value(ends: Endpoints, seen: list[str], given: Any) -> str:
    event = ends.event
    values = event.values if event.is_discrete else seen
    if given is not None and event.is_discrete:
        return values[class_index("The event's value", given, event)]
    if given is not None:
        text = str(_PLAIN.get(folded(str(given)), given)).removesuffix(".0")
        if text not in seen:
            raise ValueError(f"No row has {quoted(event.name)} = {text}: it has {name_list(seen)}.")
        return text
    if (event.is_discrete or EVENT_VALUE in event.attributes) and ends.value is not None:
        return ends.value
    if not event.is_discrete and set(seen) <= {"0", "1"}:
        return "1"
    if len(seen) == 2 and (plain := _plain(seen)):
        return plain
    if len(values) < 2 and all(_PLAIN.get(folded(name)) == 0 for name in values):
        raise ValueError(f"No row has the event: {quoted(event.name)} never says that it happened.")
    raise ValueError(_unnamed(event, values))


def _unnamed(event: Variable, values: Any) -> str:
    return (
        f"Which value of {quoted(event.name)} is the event: {name_list(values)}? Choose it as the "
        "target class (target_class), or in a script name it with as_survival(value=)."
    )
