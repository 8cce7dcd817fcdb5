"""From a trial's predictions to its figures. This is the quick part."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any
from warnings import warn

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Variable

from ...model import RuleModel
from ...model.matching import Data, MatchWarning
from ...model.matching.names import class_index, quoted
from ...model.standalone import folded
from ...model.wild_values import wild_rows
from ..answers import own_class, usual_event
from ..words import counted
from .calibration import Calibration
from .intervals import SHARE, Estimate, Figure, Units
from .kinds import MEASURES, NO_CHANCE, Classes, Numbers, Predicted, Risks, RisksByTime
from .result import Study, Subgroup, Validation
from .subgroups import FEWEST, subgroup_column, subgroups
from .trial import FOLDS, Trial
from .unknowns import unknown_values


def validate(
    model_or_learner: Model | Learner,
    data: Data,
    target: str | int | None = None,
    by: str | Variable | None = None,
    time: float | None = None,
    second: Model | Learner | None = None,
    groups: str | None = "auto",
    weights: str = "auto",
    folds: int = FOLDS,
    random_state: int = 0,
    progress_callback: Callable | None = None,
) -> Validation:
    """Test a model on the rows of `data`, or a learner by cross-validation.

    Parameters
    ----------
    target
        The class that counts as the event. Of two it is by default yes, true or 1, or else the
        rarer, and more are then measured together.
        For a time and an event, it is the value that means the event.
    by
        A column whose values make subgroups.
    time
        For a time to an event, the time by which risks are checked.
    second
        Another model or learner, to test on the same rows and folds.
    groups, weights
        As for the learner. "auto" goes by a rule learner's own.
    progress_callback
        It takes a fraction and maybe a message, and cancels by raising.

    Warns with a `MatchWarning` if the rows look like a model's training rows.
    """
    predictors = [model_or_learner] if second is None else [model_or_learner, second]
    options = groups, weights, folds, random_state, progress_callback
    trial = Trial(predictors, data, target, by, time, *options)
    for doubt in trial.doubts:
        warn(doubt, MatchWarning, stacklevel=2)
    return measured(trial, target, by, time)


def measured(
    trial: Trial, target: Any, by: str | Variable | None, time: float | None
) -> Validation:
    cohort = trial.cohort
    index = _class_index(trial, target)
    time = trial.time_for(time) if cohort.target.ends else None
    column = None if by is None else subgroup_column(cohort.table, by, cohort.target)
    parts = {} if column is None else subgroups(cohort.table, column)
    study = Study(cohort, trial.n_folds, index, time, column, *unknown_values(trial))
    results, figures = [], []
    for place, (name, predictor) in enumerate(zip(trial.names, trial.predictors)):
        tested = _beside_outcomes(trial, trial.predictions(place, time), index, time)
        figures.append(tested.figures())
        results.append(
            Validation(
                *_counts(tested, trial.counts),
                _estimates(figures[-1], tested, trial.units),
                name,
                isinstance(predictor, Learner),
                study,
                _per_row(trial, tested),
                Calibration.of(tested, trial.units, trial.counts),
                {key: _subgroup(trial, tested, rows) for key, rows in parts.items()},
                [*trial.doubts, *_notes(trial, place, tested)],
                tested,
            )
        )
    if len(results) == 1:
        return results[0]
    first, second = figures
    differences = {key: trial.units.interval(second[key].less(first[key])) for key in first}
    notes = list(dict.fromkeys(results[0].notes + results[1].notes))
    return replace(results[0], second=results[1], differences=differences, notes=notes)


def _class_index(trial: Trial, wanted: Any) -> int | None:
    """Of the class that counts as the event; None if there is none."""
    target = trial.cohort.target
    if target.ends:
        names = folded(str(target.ends.value)), "yes"
        if wanted is not None and folded(str(wanted)) not in names:
            raise ValueError(f"target is {wanted!r}, but what is predicted is {target}.")
        return None
    if wanted is not None:
        return class_index("target", wanted, target.variable)
    if not target.has_classes:
        return None
    for predictor, [model, *_] in zip(trial.predictors, trial.models):
        named = getattr(predictor, "named_event", None)
        if named is None and isinstance(model, RuleModel):
            own = own_class(model)
            # By the training rows, so that each new sample speaks of the same class.
            if own is None and model is predictor:
                own = usual_event(model.domain.class_var, model.class_counts)
            named = None if own is None else model.outcome.outputs[own]
        if named is not None:
            return class_index("target", named, target.variable)
    return usual_event(target.variable, trial.cohort.outcome.counts)


def _beside_outcomes(
    trial: Trial, predictions: np.ndarray, index: int | None, time: float | None
) -> Predicted:
    y, outcome = trial.cohort.y[trial.tested], trial.cohort.outcome
    rows = trial.weights, trial.folds
    if time is not None:
        return RisksByTime(y, predictions[:, 0], *rows, time)
    if not trial.cohort.target.has_classes:
        return Numbers(y, predictions[:, 0], *rows)
    if index is None:
        return Classes(y, predictions, *rows)
    if not outcome.counts[index]:
        raise ValueError(f"No row has {outcome.event(index)}. Choose another target class.")
    return Risks(y == index, predictions[:, index], *rows)


def _counts(tested: Predicted, counts: np.ndarray) -> tuple[float, float]:
    events = counts @ tested.sides()[0] if isinstance(tested, Risks) else np.nan
    return float(counts.sum()), float(events)


def _estimates(figures: dict[str, Figure], tested: Predicted, units: Units) -> dict[str, Estimate]:
    def estimate(figure: Figure, scale: Any) -> Estimate:
        # Every resample of a perfect ranking is perfect too, so go by the number of rows.
        if scale is SHARE and min(figure.value, 1 - figure.value) < 1e-12:
            return units.share(figure, _fewest(tested, units))
        return units.interval(figure, scale)

    return {key: estimate(figure, MEASURES[key].scale) for key, figure in figures.items()}


def _fewest(tested: Predicted, units: Units) -> float:
    """The independent rows with the event or without it, whichever are fewer."""
    return min(map(units.count, tested.sides()))


def _subgroup(trial: Trial, tested: Predicted, members: np.ndarray) -> Subgroup:
    rows = np.flatnonzero(members[trial.tested])
    part, units = tested.take(rows), trial.units.take(rows)
    if units.count() == 1:  # within one centre, its rows are all that can vary
        units = units.apart()
    counts = _counts(part, trial.counts[rows])
    if _fewest(part, units) < FEWEST:
        return Subgroup(*counts, {})
    return Subgroup(*counts, _estimates(part.figures(), part, units))


def _per_row(trial: Trial, tested: Predicted) -> np.ndarray:
    """For the rows of the data. One that is in several folds gets its mean."""
    cohort, shape = trial.cohort, tested.predictions.shape[1:]
    result = np.full((len(trial.data), *shape), np.nan)
    result[cohort.kept] = 0
    parts = (tested.predictions.T * (trial.weights / cohort.weights[trial.tested])).T
    np.add.at(result, cohort.kept[trial.tested], parts)
    return result


def _notes(trial: Trial, place: int, tested: Predicted) -> list[str]:
    name, models, notes = quoted(trial.names[place]), trial.models[place], []
    if n_empty := sum(isinstance(model, RuleModel) and not model.rules for model in models):
        folds = f" in {n_empty} of the {len(models)} folds" if len(models) > 1 else ""
        notes.append(f"{name} has no rules{folds}.")
    if _fewest(tested, trial.units) < FEWEST:
        what = "rows" if trial.cohort.groups is None else "groups"
        side = "" if isinstance(tested, Numbers) else " on one side of the outcome"
        notes.append(f"With under {FEWEST} {what}{side}, even the intervals are unreliable.")
    if isinstance(tested, Numbers):
        if n_wild := wild_rows(tested.y, trial.counts).sum():
            notes.append(
                f"The target is far from all the others in {counted(n_wild, 'row')}, "
                "which may decide the figures. Check for a typing error."
            )
    elif isinstance(tested, Classes | Risks) and not isinstance(tested, RisksByTime):
        n_sure = trial.counts[tested.chances_of_truth() <= NO_CHANCE].sum()
        if n_sure:
            notes.append(
                f"{name} gives no chance at all to what happened in {counted(n_sure, 'row')}, "
                "so its log loss says little."
            )
    return notes
