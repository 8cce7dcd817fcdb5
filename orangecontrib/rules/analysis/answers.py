"""What any of Orange's models says of some rows, in terms that two models share."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.base import Model
from Orange.data import Domain, Table, Variable

from ..learners.parameters import Number, check
from ..learners.score_card.risks import card_class
from ..model import Hazards, RuleModel
from ..model.endpoints import Endpoints, endpoints
from ..model.matching import Data, Matcher
from ..model.matching.cells import category_codes
from ..model.matching.frames import variable_of
from ..model.matching.names import name_list, quoted
from ..model.standalone import folded


class Target(NamedTuple):
    """What is predicted: a class or a number, or else whether an event comes by some time."""

    #: The class, the number, or the event.
    variable: Variable
    ends: Endpoints | None = None

    @classmethod
    def of(cls, predictor: Model | Domain) -> "Target":
        domain = predictor if isinstance(predictor, Domain) else predictor.domain
        if isinstance(predictor, RuleModel | Domain):
            ends = endpoints(domain) if isinstance(predictor, Domain) else predictor.ends
            if ends:
                return cls(ends.event, ends)
        if domain is None or len(domain.class_vars) != 1:
            raise ValueError(
                f"{quoted(predictor.name)} does not predict one class or number. For a time to "
                "an event, only a rule model gives the risks that this needs."
            )
        return cls(domain.class_var)

    @property
    def has_classes(self) -> bool:
        return self.variable.is_discrete and not self.ends

    def check_same(self, other: "Target", names: tuple[str, str]) -> None:
        """Raise a ValueError unless they are about the same. `names` are those of their owners."""
        if folded(str(self)) != folded(str(other)):
            raise ValueError(
                f"The target of {names[0]} is {self}, but that of {names[1]} is {other}. "
                "They must be the same."
            )
        ours, theirs = (getattr(target.variable, "values", ()) for target in (self, other))
        if self.has_classes and np.sum(~np.isnan(category_codes(theirs, ours))) < 2 <= len(ours):
            raise ValueError(
                f"The classes of {names[0]} are {name_list(ours)}, but those of {names[1]} are "
                f"{name_list(theirs)}. Rename them with Edit Domain."
            )

    def __str__(self) -> str:
        name = quoted(self.variable.name)
        if self.ends:
            return f"the time {quoted(self.ends.time.name)} until {name} = {self.ends.value}"
        return f"the {'class' if self.has_classes else 'number'} {name}"


def own_class(model: RuleModel) -> int | None:
    """The index of the class that its threshold or its points are for."""
    if model.threshold is not None:
        return model.threshold.target
    return card_class(model) if model.points is not None and model.rules else None


def usual_event(variable: Variable, counts: np.ndarray) -> int | None:
    """Of two classes that have rows, yes, true or 1, or else the rarer; None of more classes."""
    if len(present := np.flatnonzero(counts)) != 2:
        return 1 if len(counts) == 2 else None
    if (yes := Endpoints(variable, variable).value) is not None:
        return variable.values.index(yes)
    return int(present[int(counts[present[1]] <= counts[present[0]])])


def fixed_time(model: object) -> float | None:
    """The one time for which a model from `at_time`, or a score card's learner, gives risks."""
    event_by = getattr(model, "event_by", None)
    return event_by.time if event_by else getattr(model, "horizon", None)


def check_time(time: float | None, target: Target) -> None:
    check("time", time, Number(0), None)
    if time is not None and not target.ends:
        raise ValueError(f"time is for a time to an event, but the target is {target}.")


def one_time(time: float | None, *predictors: object) -> float | None:
    """`time`, or the one that they are fixed to. Raises a ValueError if there are two."""
    times = sorted({float(t) for t in (time, *map(fixed_time, predictors)) if t is not None})
    if len(times) > 1:
        raise ValueError(
            f"There are two times, {times[0]:,.12g} and {times[1]:,.12g}. A score card, or a model "
            "from at_time, gives risks for its own horizon only, so use that one throughout."
        )
    return times[0] if times else None


def answers(
    model: Model, data: Data, target: Target, time: float | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The predicted class indices and rows × classes of probabilities, as `target` codes them.

    A number, or the risk by `time`, is both answers, the second as one column.
    """
    if isinstance(model, RuleModel):
        if isinstance(model.resolution, Hazards):
            assert time is not None
            values = model.risk(data, time)
            return values, values[:, None]
        # Calling the model would go by the data's own classes.
        found = model.predict(model.data_to_model_domain(data).X)
    else:
        # Orange would take an absent column for an unknown one, in silence.
        domain = model.original_domain
        rows = Matcher(data, Domain(domain.attributes, metas=domain.metas)).table(domain.attributes)
        found = model(rows, Model.ValueProbs if target.has_classes else Model.Value)
    if target.has_classes:
        codes = category_codes(model.domain.class_var.values, target.variable.values)
        chances = found[1] @ (codes[:, None] == np.arange(len(target.variable.values)))
        return codes[np.nan_to_num(found[0]).astype(np.intp)], chances
    values = found[1][:, 1] if target.ends else np.ravel(found).astype(float)
    return values, values[:, None]


def with_all_columns(data: Table | pd.DataFrame, domain: Domain) -> Table:
    """A table as it is. A frame in a model's columns, with its other columns as metas."""
    if isinstance(data, Table):
        return data
    taken = {folded(variable.name) for variable in (*domain.variables, *domain.metas)}
    others = {
        folded(str(name)): variable_of(str(name), column)
        for name, column in data.items()
        if folded(str(name)) not in taken
    }
    metas = [*domain.metas, *others.values()]
    return Matcher(data, Domain(domain.attributes, domain.class_vars, metas)).table([])
