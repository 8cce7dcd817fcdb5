"""Rule Validation's work in the background."""

from collections.abc import Callable
from typing import Any, NamedTuple

from Orange.data import Table

from ...analysis.changes import Comparison, compare
from ...analysis.validation import Validation
from ...analysis.validation.measuring import measured
from ...analysis.validation.trial import Trial
from ...model import RuleModel


class Request(NamedTuple):
    predictors: list[Any]
    data: Table
    target: str | None
    by: str | None
    time: float | None
    groups: str | None
    folds: int
    cut_off: float | None

    @property
    def compares(self) -> bool:
        return [isinstance(one, RuleModel) for one in self.predictors] == [True, True]


class Results(NamedTuple):
    trial: Trial | None = None
    validation: Validation | None = None
    comparison: Comparison | None = None
    #: Why there is only one of the two.
    problem: str = ""


def run(request: Request, trial: Trial | None, progress_callback: Callable) -> Results:
    """`trial` has the fits of an earlier request, which differed only in what is measured.

    Two rule models can be compared even on rows whose outcomes are not yet known.
    """
    predictors, data, target, by, time, groups, folds, cut_off = request
    validation, comparison, problems = None, None, []
    try:
        if trial is None or not trial.serves(time):
            options: dict[str, Any] = {"folds": folds, "progress_callback": progress_callback}
            trial = Trial(predictors, data, target, by, time, groups, **options)
        progress_callback(1, "Measuring…")
        validation = measured(trial, target, by, time)
    except ValueError as error:
        problems.append(str(error))
    if request.compares:
        time = validation.study.time if validation else time
        try:
            comparison = compare(predictors[0], predictors[1], data, target, cut_off, time)
        except ValueError as error:
            problems.append(str(error))
    return Results(trial, validation, comparison, problems[0] if problems else "")
