"""What two models decide for the same rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from Orange.data import DiscreteVariable

from ...learners.parameters import Number, check
from ...model import Rule, RuleModel, Threshold
from ...model.contributions import fixed_target
from ...model.matching import Data
from ...model.matching.cells import category_codes
from ...model.print_names import label_of, time_text
from ..answers import Target, answers, check_time, one_time, own_class, usual_event
from ..words import percent


class Decisions(NamedTuple):
    #: What can be decided, and how, in words.
    names: tuple[str, ...]
    how: str
    #: Old and new × rows: the index of the decision.
    decided: np.ndarray
    #: Old and new × rows × outputs. There is one output, unless no class is the target.
    predicted: np.ndarray
    #: What a prediction is, and its text.
    title: str
    spell: Callable[[float], str] = percent

    def behind(self) -> np.ndarray:
        """Old and new × rows: the prediction behind the decision."""
        outputs = self.decided if self.predicted.shape[2] > 1 else 0 * self.decided
        return np.take_along_axis(self.predicted, outputs[:, :, None], axis=2)[:, :, 0]

    def about(self, rule: Rule) -> np.ndarray:
        """Old and new × rows: the prediction that the rule speaks of."""
        if self.predicted.shape[2] == 1:
            return self.predicted[:, :, 0]
        return self.predicted[:, :, int(category_codes([rule.class_name], self.names)[0])]


def decisions_of(
    old: RuleModel, new: RuleModel, data: Data, target: Any, cut_off: Any, time: float | None
) -> Decisions:
    shared = Target.of(old)
    check_time(time, shared)
    if shared.has_classes or shared.ends:
        check("cut_off", cut_off, Number(0, 1, example=0.2), None)
    elif cut_off is not None and not np.isfinite(float(cut_off)):
        raise ValueError(f"cut_off must be a number, not {cut_off!r}.")
    if shared.ends:
        return _risks(old, new, data, cut_off, one_time(time, old, new))
    index = fixed_target(old, target)
    if target is None and shared.has_classes:
        index = own_class(old)
        index = usual_event(shared.variable, old.class_counts) if index is None else index
    if shared.has_classes:
        return _classes(old, new, data, index, cut_off)
    predicted = np.array([answers(model, data, shared)[1] for model in (old, new)])
    title, usual = f"predicted {label_of(shared.variable)}", old.outcome.mean(old.class_counts, 0)
    return _levels(predicted, title, old.outcome.spell, cut_off, usual)


def _classes(
    old: RuleModel, new: RuleModel, data: Data, index: int | None, cut_off: float | None
) -> Decisions:
    """The classes are the old model's, and then those that only the new one has."""
    names, later = old.outcome.outputs, new.outcome.outputs
    names += tuple(np.array(later)[np.isnan(category_codes(later, names))].tolist())
    shared = Target(DiscreteVariable(old.outcome.name, names))
    decided, chances = map(np.array, zip(*(answers(model, data, shared) for model in (old, new))))
    how = "Each model decides by its own threshold, or else for the likeliest class."
    if cut_off is not None:
        if index is None:
            raise ValueError("With more than two classes, a cut-off needs a target class.")
        decided = np.array([*map(Threshold(cut_off, index).classes, chances)])
        how = f"Both decide for {names[index]} from a probability of {cut_off:.4g} up."
    elif not (old.threshold or new.threshold):
        how = "Each model decides for the likeliest class."
    if index is None:
        return Decisions(names, how, decided.astype(np.intp), chances, "probability")
    return Decisions(
        names, how, decided.astype(np.intp), chances[..., [index]], f"P({names[index]})"
    )


def _risks(
    old: RuleModel, new: RuleModel, data: Data, cut_off: float | None, time: float | None
) -> Decisions:
    outcome: Any = old.outcome
    shared: Any = Target.of(old)
    if time is None:
        time = min(outcome.horizon, *(model.hazards.baseline.last for model in (old, new)))
    predicted = np.array([answers(model, data, shared, time)[1] for model in (old, new)])
    title = f"risk by {time_text(shared.ends.time, f'{time:,.12g}')}"
    if cut_off is None and old.threshold and new.threshold:
        decided = np.array([m.predict(m.data_to_model_domain(data).X)[0] for m in (old, new)])
        how = "Each model decides by its own threshold."
        return Decisions(("low", "high"), how, decided.astype(np.intp), predicted, title)
    counts = old.class_counts
    usual = outcome.mean(counts, 1) if old.event_by else outcome.risk_at(counts, time)
    return _levels(predicted, title, percent, cut_off, usual)


def _levels(
    predicted: np.ndarray, title: str, spell: Callable, cut_off: float | None, usual: float
) -> Decisions:
    """A number or a risk is high from the cut-off up."""
    start = usual if cut_off is None else float(cut_off)
    how = f"The {title} counts as high from {spell(start)} up"
    how += ", the average of the old model's training rows." if cut_off is None else "."
    decided = (predicted[:, :, 0] >= start).astype(np.intp)
    return Decisions(("low", "high"), how, decided, predicted, title, spell)
