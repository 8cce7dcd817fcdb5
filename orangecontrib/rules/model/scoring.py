"""The concordance, for Test and Score and for Predictions. Orange finds it once it is imported."""

from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain
from Orange.evaluation.scoring import Score

from .endpoints import endpoints, found_endpoints, is_guessed
from .follow_up import concordance


class Concordance(Score):
    """Harrell's C of predictions that are higher for an earlier event."""

    name, long_name = "Concordance", "Concordance (Harrell's C)"
    class_types = ContinuousVariable, DiscreteVariable

    @staticmethod
    def is_compatible(domain: Domain) -> bool:
        ends = endpoints(domain)
        return ends is not None and not is_guessed(ends)

    def compute_score(self, results: Any) -> np.ndarray:
        return np.array([_of_model(results, index) for index in range(len(results.predicted))])


def _of_model(results: Any, index: int) -> float:
    model = None if results.models is None else results.models[0][index]
    learners = getattr(results, "learners", None)
    learner = None if learners is None else learners[index]
    # For a model of one time, Orange has kept only the classes, which hardly rank the rows.
    if getattr(model, "event_by", None) or hasattr(learner, "horizon"):
        return float("nan")
    known_ends = getattr(model, "ends", None)
    value = known_ends.value if known_ends else getattr(learner, "named_event", None)
    ends = found_endpoints(results.domain, results.actual, value)
    y = ends.encode(*(results.actual[:, results.domain.class_vars.index(v)] for v in ends))
    known = ~np.isnan(y[:, 0])
    return concordance(y[known], results.predicted[index][known])
