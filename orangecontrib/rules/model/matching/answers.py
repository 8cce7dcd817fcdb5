"""Predictions in the terms of the table that they were made for."""

import warnings

import numpy as np
from Orange.base import Model
from Orange.data import Domain

from ..standalone import folded
from .cells import category_codes
from .names import MatchError, MatchWarning, name_list, quoted


def in_coding_of(
    domain: Domain, model: Model, classes: np.ndarray, probabilities: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The model's class indices and probabilities, for the values of the table's own target.

    Orange's evaluation counts on that. A target that is numeric, or has only one value as in a
    file of one row, leaves nothing to choose between, so the model's own coding stays.
    Predicted numbers stay as they are.
    """
    ours, targets = model.domain.class_var, domain.class_vars
    if [folded(target.name) for target in targets] not in ([], [folded(ours.name)]):
        raise MatchError(
            f"The model predicts {quoted(ours.name)}, but the data's target is "
            f"{name_list([quoted(target.name) for target in targets])}. "
            "Rename or remove that target."
        )
    values = targets[0].values if targets and targets[0].is_discrete and ours.is_discrete else ()
    if len(values) < 2 or values == ours.values:
        return classes, probabilities
    codes = category_codes(ours.values, values)
    if np.isnan(codes).all():
        raise MatchError(
            f"The target {quoted(ours.name)} has the values {name_list(values)}, but the model "
            f"predicts {name_list(ours.values)}. Rename them with Edit Domain, or remove it."
        )
    if lacking := [
        ours.values[i] for i in np.flatnonzero(np.isnan(codes) & (model.class_counts > 0))
    ]:
        warnings.warn(
            f"The data's target lacks the classes {name_list(lacking)}, so their probability is "
            "shared among the others. Remove the target to have them predicted.",
            MatchWarning,
            stacklevel=3,
        )
    shared = probabilities @ (codes[:, None] == np.arange(len(values)))
    shared[shared.sum(axis=1) == 0] = 1
    shared /= shared.sum(axis=1, keepdims=True)
    classes = codes[classes.astype(np.intp)]
    return np.where(np.isnan(classes), shared.argmax(axis=1), classes), shared
