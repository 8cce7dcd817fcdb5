"""Models, or learners in cross-validation, tried on the same rows. This is the slow part."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd
from Orange.base import Learner, Model
from Orange.data import Table, Variable
from Orange.util import wrap_callback

from ...learners import checks
from ...learners.base import COMPILING, RuleLearner, with_message
from ...learners.parameters import Number, check
from ...learners.sampling import GROUPS, WEIGHTS, Sampling
from ...model import Hazards, RuleModel
from ...model.endpoints import with_event
from ...model.matching import Data
from ...model.matching.given import GivenData
from ...model.matching.names import class_index, quoted
from ..answers import Target, answers, check_time, one_time, with_all_columns
from ..drift import sampling_of
from ..inputs import flattering_rows
from .cohort import Cohort, outcomes_in
from .intervals import Units
from .subgroups import subgroup_column, subgroups

FOLDS, MOST_FOLDS = 10, 50


class Trial:
    """It raises a ValueError that names the cause, for inputs that do not fit together.

    Attributes
    ----------
    models
        For each predictor, its one model, or the model of each fold.
    tested, weights, folds, units
        The cohort's rows that are predicted, fold after fold, and what they weigh there. A row
        whose weight is a count may be in several folds.
    doubts
        Sentences on why the figures may mislead.
    """

    def __init__(
        self,
        predictors: Sequence[Model | Learner],
        data: Data,
        event: Any = None,
        by: str | Variable | None = None,
        time: float | None = None,
        groups: str | None = "auto",
        weights: str = "auto",
        folds: int = FOLDS,
        random_state: int = 0,
        progress_callback: Callable | None = None,
    ) -> None:
        check("groups", groups, *GROUPS)
        check("weights", weights, *WEIGHTS)
        check("folds", folds, Number(2, MOST_FOLDS, whole=True))
        check("random_state", random_state, Number(0, 2**32 - 1, whole=True))
        self.predictors, self.names = list(predictors), _names(predictors)
        models = [p for p in predictors if isinstance(p, Model)]
        learners = [p for p in predictors if isinstance(p, Learner)]
        self.data = GivenData(data, []).data
        if not len(self.data):
            raise ValueError("The data has no rows. Check the filter that it comes from.")
        if learners:
            self.data = _to_learn_from(self.data, predictors, event)
        target = Target.of(self.data.domain if learners else models[0])
        owner = "the data" if learners else quoted(models[0].name)
        for model in models:
            target.check_same(Target.of(model), (owner, quoted(model.name)))
        self.doubts = [
            doubt for m in models if isinstance(m, RuleModel) for doubt in m.check_data(self.data)
        ]

        y = outcomes_in(self.data, target)
        table = with_all_columns(self.data, models[0].original_domain) if models else self.data
        self.cohort = Cohort(table, target, y, _sampling(table, predictors, weights, groups))
        # Refuse now, and not after the fits.
        if by is not None:
            subgroups(self.cohort.table, subgroup_column(table, by, target))
        if event is not None and not target.ends:
            class_index("target", event, target.variable)
        check_time(time, target)
        self.doubts += filter(
            None, (flattering_rows(m, self.data) or self.cohort.shared_groups(m) for m in models)
        )
        self._held = self._folds(folds, random_state) if learners else [self.cohort.weights]
        self.tested = np.concatenate([np.flatnonzero(held) for held in self._held])
        self.weights = np.concatenate([held[held > 0] for held in self._held])
        self.folds = np.repeat(range(self.n_folds), [*map(np.count_nonzero, self._held)])
        self.units = self._units()
        #: How many rows each of the tested stands for.
        self.counts = self.weights if self.cohort.are_counts else np.ones(len(self.tested))

        self._horizon = self.time_for(time) if target.ends else None
        report, self.models = with_message(progress_callback), []
        for predictor in predictors:
            if isinstance(predictor, Model):
                self.models.append([predictor])
                continue
            start = sum(isinstance(p, Learner) for p in predictors[: len(self.models)])
            part = wrap_callback(report, start / len(learners), (start + 1) / len(learners))
            self.models.append(self._fitted(predictor, part))

    @property
    def n_folds(self) -> int:
        return len(self._held)

    def time_for(self, time: float | None) -> float:
        """The given time, checked. None is a card's own, or a round time near the median."""
        cohort = self.cohort
        if (time := one_time(time, *self.predictors)) is None:
            models = [p for p in self.predictors if isinstance(p, RuleModel)]
            outcomes: list[Any] = [*(model.outcome for model in models), cohort.outcome]
            last = min([cohort.y[:, 0].max(), *(model.hazards.baseline.last for model in models)])
            time = next((one.horizon for one in outcomes if one.horizon <= last), float(last))
        times, events = cohort.y.T
        if not np.any((times > time) | ((times == time) & (events == 0))):
            raise ValueError(
                f"No row is followed until the time {time:,.12g} without the event: the last "
                f"follow-up is {times.max():,.12g}. Choose an earlier time."
            )
        if time < (first := times[events == 1].min()):
            raise ValueError(
                f"No row has the event by the time {time:,.12g}: the first is at {first:,.12g}. "
                "Choose a later time."
            )
        return time

    def serves(self, time: float | None) -> bool:
        """False if a card was fitted for another time."""
        is_tied = any(hasattr(p, "horizon") for p in self.predictors) and self.cohort.target.ends
        return not is_tied or self.time_for(time) == self._horizon

    def predictions(self, index: int, time: float | None) -> np.ndarray:
        """Of one predictor: the `tested` rows × outputs."""
        cohort, models = self.cohort, self.models[index]
        if isinstance(self.predictors[index], Model):
            found = answers(models[0], self.data, cohort.target, time)[1][cohort.kept][self.tested]
        else:
            parts = (
                answers(model, cohort.table[held > 0], cohort.target, _reached(model, time))[1]
                for model, held in zip(models, self._held)
            )
            found = np.vstack(list(parts))
        if n_bad := np.sum(~np.isfinite(found).all(axis=1)):
            raise ValueError(f"{quoted(self.names[index])} gives no prediction for {n_bad:,} rows.")
        return found

    def _units(self) -> Units:
        rows, tested = self.cohort.observations, self.tested
        # The fits vary too. By simulation, this factor keeps the intervals near 95%.
        widening = self.n_folds / (self.n_folds - 1) if self.n_folds > 1 else 1
        if rows.repeats.max() == 1:
            return Units(self.weights, rows.units[tested], rows.repeats[tested], widening)
        repeats = np.round(rows.repeats[tested] * self.weights / rows.weights[tested])
        return Units(self.weights, np.arange(len(tested)), repeats, widening)

    def _folds(self, count: int, seed: int) -> list[np.ndarray]:
        """Fewer, if there are too few rows or groups for so many."""
        cohort = self.cohort
        strata = cohort.outcome.strata(cohort.y)
        firsts = np.unique(cohort.observations.units, return_index=True)[1]
        count = min(
            count, int(np.bincount(strata[firsts], cohort.observations.repeats[firsts]).max())
        )
        if count < 2:
            units = "rows" if cohort.groups is None else f"groups by {quoted(cohort.groups)}"
            raise ValueError(f"There are too few {units} for cross-validation. Use more data.")
        return [held for held in cohort.observations.folds(count, seed) if held.any()]

    def _fitted(self, learner: Learner, report: Callable) -> list[Model]:
        rows, models = self.cohort.observations, []
        if isinstance(learner, RuleLearner):
            learner = learner.with_parameters(weights=rows.parameters["weights"])
            if self._horizon is not None and hasattr(learner, "horizon"):
                learner.horizon = self._horizon
        else:
            learner = deepcopy(learner)
        for done, held in enumerate(self._held):
            stage = f"{learner.name}: fold {done + 1} of {self.n_folds}…"

            def progress(part: float, said: str = "", done: int = done, stage: str = stage) -> None:
                report((done + part) / self.n_folds, said if said == COMPILING else stage)

            try:
                model = learner(rows.part(rows.weights - held), progress)
            except ValueError as error:
                raise ValueError(f"{quoted(learner.name)} failed on a fold. {error}") from error
            model.original_data = None
            models.append(model)
        return models


def _names(predictors: Sequence[Model | Learner]) -> list[str]:
    for predictor in predictors:
        if not isinstance(predictor, Model | Learner):
            hint = ""
            if isinstance(predictor, type):
                hint = f" Call it first, as in {predictor.__name__}()."
            elif hasattr(predictor, "model_"):
                hint = " Pass its model_."
            raise TypeError(
                f"This needs one of Orange's models or learners, not {type(predictor).__name__}."
                + hint
            )
    names = [str(getattr(p, "name", type(p).__name__)) for p in predictors]
    return names if len(set(names)) == len(names) else [f"{n} {i}" for i, n in enumerate(names, 1)]


def _to_learn_from(data: Table | pd.DataFrame, predictors: Sequence[Any], event: Any) -> Table:
    if not isinstance(data, Table):
        raise TypeError(
            "A learner needs an Orange Table, which says what the target is. "
            "Make one with table_from_frame."
        )
    checks.check_table(data)
    for learner in (p for p in predictors if isinstance(p, Learner)):
        reason = learner.incompatibility_reason(data.domain)
        if len(data.domain.class_vars) > 1 and not isinstance(learner, RuleLearner):
            reason = "Only a rule learner gives the risks of a time to an event."
        if reason:
            raise ValueError(f"{quoted(learner.name)} cannot learn from this data. {reason}")
    named = [p.named_event for p in predictors if isinstance(p, RuleLearner)]
    named += [p.ends.value for p in predictors if isinstance(p, RuleModel) and p.ends]
    return with_event(data, next((value for value in (*named, event) if value is not None), None))


def _sampling(table: Table, predictors: Sequence[Any], weights: str, groups: Any) -> Sampling:
    """What is left to "auto" goes by a rule learner, or by the learner of a rule model."""
    learners = [p.sampling(table) for p in predictors if isinstance(p, RuleLearner)]
    models = [sampling_of(p, table) for p in predictors if isinstance(p, RuleModel)]
    found = [*learners, *models, Sampling()][0]
    if groups != "auto":
        found = found._replace(groups=Sampling.of(table, groups=groups).groups)
    return found if weights == "auto" else found._replace(weights=weights)


def _reached(model: Model, time: float | None) -> float | None:
    """A fold may lack the rows that were followed longest."""
    if time is None or not isinstance(model.resolution, Hazards):
        return time
    return min(time, model.hazards.baseline.last)
