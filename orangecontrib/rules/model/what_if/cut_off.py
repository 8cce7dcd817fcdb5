"""Choosing a threshold: from the costs of the two errors, and by its hits and false alarms."""

import math
from numbers import Real
from typing import NamedTuple

import numpy as np

from ..matching import Data
from ..matching.names import class_index
from ..outcomes import Survival
from ..rule_model import RuleModel, row_weights


def cut_off_from_costs(miss: float, false_alarm: float) -> float:
    """The probability from which predicting a class costs less, on average, than not doing so."""
    for name, cost in (("miss", miss), ("false_alarm", false_alarm)):
        if not (isinstance(cost, Real) and 0 < cost < math.inf):
            raise ValueError(f"{name} must be a cost above 0, not {cost!r}.")
    return false_alarm / (miss + false_alarm)


class Confusion(NamedTuple):
    """Counts of rows, or sums of their weights."""

    #: In the class, and predicted to be.
    hits: float
    #: In the class, but not predicted to be.
    misses: float
    #: In another class, but predicted to be in this one.
    false_alarms: float
    correct_rejections: float
    #: Of the rows whose class is unknown, how many are predicted to be in this one, and all.
    unknown_flagged: float
    unknown: float

    def cost(self, miss: float, false_alarm: float) -> float:
        return miss * self.misses + false_alarm * self.false_alarms


class CutOffCounter:
    """Predicts `data` once, to count what any cut-off for the class `target` would do on it.

    For a model that `at_time` made, a row censored before that time passes its weight on to the
    rows still followed, as in Kaplan–Meier. The counts are then estimates for all rows.
    """

    def __init__(self, model: RuleModel, data: Data, target: str | int) -> None:
        if isinstance(model.outcome, Survival):
            raise ValueError("A cut-off needs a time. Count it for model.at_time(time).")
        self.target = class_index("target", target, model.domain.class_var)
        # Calling the model would give the classes in the order that `data` lists them.
        self._probabilities = model.predict(model.data_to_model_domain(data).X)[1][:, self.target]
        classes = model.classes_of(data)
        #: For each row: 0 if it is in the class, 1 if in another, 2 if that is unknown.
        self._kinds = np.where(np.isnan(classes), 2, classes != self.target)
        self._weights = row_weights(data)
        if model.event_by:
            is_timed = ~np.isnan(model.follow_up(data)[:, 0])
            # If nobody is followed until the time, the censored rows stay unknown.
            if np.any(self._weights[is_timed & (classes == 0)]):
                self._weights = np.where(is_timed, model.outcome_weights(data), self._weights)

    def at(self, probability: float) -> Confusion:
        """The outcomes of `model.with_threshold(probability, target)`."""
        if not 0 <= probability <= 1:
            raise ValueError(f"probability must be a number from 0 to 1, not {probability!r}.")
        cells = 2 * self._kinds + (self._probabilities < probability)
        *known, flagged, passed = np.bincount(cells, self._weights, 6).astype(float).tolist()
        return Confusion._make([*known, flagged, flagged + passed])
