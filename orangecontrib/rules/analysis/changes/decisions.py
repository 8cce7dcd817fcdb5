"""What two models decide for the same rows."""

from typing import Any, NamedTuple

import numpy as np
from Orange.data import DiscreteVariable

from ...learners.parameters import Number, check
from ...model import RuleModel, Threshold
from ...model.contributions import fixed_target
from ...model.matching import Data
from ...model.matching.cells import category_codes
from ...model.print_names import label_of, time_text
from ..answers import Target, answers, one_time


class Decisions(NamedTuple):
    #: What can be decided, and how, in words.
    names: tuple[str, ...]
    rule: str
    #: Old and new × rows: the index of the decision, and the prediction behind it.
    decided: np.ndarray
    predicted: np.ndarray
    #: What that prediction is.
    title: str


def decisions_of(
    old: RuleModel, new: RuleModel, data: Data, target: Any, cut_off: Any, time: float | None
) -> Decisions:
    shared = Target.of(old)
    if time is not None and not shared.ends:
        raise ValueError(f"time is for a time to an event, but the target is {shared}.")
    if shared.variable.is_discrete or shared.ends:
        check("cut_off", cut_off, Number(0, 1, example=0.2), None)
    if shared.has_classes:
        return _classes(old, new, data, shared, fixed_target(old, target), cut_off)
    if target is not None and not shared.ends:
        fixed_target(old, target)
    return _levels(old, new, data, shared, cut_off, one_time(time, old, new))


def _classes(
    old: RuleModel, new: RuleModel, data: Data, shared: Target, index: int | None, cut_off: Any
) -> Decisions:
    """The classes are the old model's, and then those that only the new one has."""
    names, later = old.outcome.outputs, new.outcome.outputs
    names += tuple(np.array(later)[np.isnan(category_codes(later, names))].tolist())
    shared = Target(DiscreteVariable(shared.variable.name, names))
    decided, chances = map(np.array, zip(*(answers(model, data, shared) for model in (old, new))))
    rule = "Each model decides by its own threshold, or else for the likeliest class."
    if cut_off is not None:
        if index is None:
            raise ValueError("With more than two classes, a cut-off needs a target class.")
        decided = np.array([*map(Threshold(cut_off, index).classes, chances)])
        rule = f"Both decide for {names[index]} from a probability of {cut_off:.4g} up."
    elif not (old.threshold or new.threshold):
        rule = "Each model decides for the likeliest class."
    decided = decided.astype(np.intp)
    if index is None:
        own = np.take_along_axis(chances, decided[:, :, None], axis=2)[:, :, 0]
        return Decisions(names, rule, decided, own, "probability")
    return Decisions(names, rule, decided, chances[:, :, index], f"P({names[index]})")


def _levels(
    old: RuleModel, new: RuleModel, data: Data, shared: Target, cut_off: Any, time: float | None
) -> Decisions:
    """A number or a risk is high from the cut-off up."""
    outcome: Any = old.outcome
    if shared.ends:
        if time is None:
            time = min(outcome.horizon, *(model.hazards.baseline.last for model in (old, new)))
        title, spell = f"risk by {time_text(shared.ends.time, f'{time:,.12g}')}", "{:.1%}".format
        usual = (
            outcome.mean(outcome.counts, 1)
            if old.event_by
            else outcome.risk_at(outcome.counts, time)
        )
    else:
        if cut_off is not None and not np.isfinite(float(cut_off)):
            raise ValueError(f"cut_off must be a number, not {cut_off!r}.")
        title, spell = f"predicted {label_of(shared.variable)}", outcome.spell
        usual = outcome.mean(outcome.counts, 0)
    predicted = np.array([answers(model, data, shared, time)[0] for model in (old, new)])
    if cut_off is not None:
        cut_offs, start = [float(cut_off)] * 2, f"{spell(float(cut_off))} up"
    elif all(model.threshold and model.threshold.target for model in (old, new)):
        cut_offs = [model.threshold.probability for model in (old, new) if model.threshold]
        start = "each model's own threshold up"
    else:
        cut_offs, start = [usual] * 2, f"{spell(usual)} up, the old training rows' average"
    decided = (predicted >= np.array(cut_offs)[:, None]).astype(np.intp)
    return Decisions(
        ("low", "high"), f"The {title} is high from {start}.", decided, predicted, title
    )
