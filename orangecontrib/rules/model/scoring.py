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
        domain, scores = results.domain, []
        for index, predicted in enumerate(results.predicted):
            ends = found_endpoints(domain, results.actual, _named_event(results, index))
            y = ends.encode(*(results.actual[:, domain.class_vars.index(v)] for v in ends))
            known = ~np.isnan(y[:, 0])
            scores.append(concordance(y[known], predicted[known]))
        return np.array(scores)


def _named_event(results: Any, index: int) -> Any:
    """The event's value, if the user told it to the learner."""
    if results.models is not None and hasattr(model := results.models[0][index], "outcome"):
        return model.outcome.event_value
    learners = getattr(results, "learners", None)
    return None if learners is None else getattr(learners[index], "named_event", None)
