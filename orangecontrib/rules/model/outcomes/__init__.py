"""Kinds of outcome. Tables, notes and analyses ask the outcome, and do not assume classes."""

import numpy as np
from Orange.data import Domain

from ..endpoints import endpoints
from .amounts import Amounts
from .classes import Classes
from .outcome import Outcome, Signed, fixed
from .survival import Survival

__all__ = ["Amounts", "Classes", "Outcome", "Signed", "Survival", "fixed", "outcome_of"]


def outcome_of(domain: Domain, counts: np.ndarray | None = None) -> Outcome:
    """The kind of outcome that the domain's target is. `counts` is the training rows' tally."""
    counts = np.zeros(0) if counts is None else counts
    if ends := endpoints(domain):
        return Survival(ends.event, counts, ends.time)
    # The refits that 0.2.0 stored with a model's stability have no target.
    kind = Amounts if domain.has_continuous_class else Classes
    return kind(domain.class_var, counts)
