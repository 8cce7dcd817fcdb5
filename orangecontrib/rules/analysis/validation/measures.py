"""Means and rank measures, each with its derivatives by the rows' weights."""

from collections.abc import Callable

import numpy as np

from ...model.follow_up import pair_sums
from .intervals import Figure


def unknown(weights: np.ndarray) -> Figure:
    return Figure(np.nan, np.full(len(weights), np.nan))


def mean(values: np.ndarray, weights: np.ndarray) -> Figure:
    if not (total := weights.sum()):
        return unknown(weights)
    value = float(weights @ values / total)
    return Figure(value, (values - value) / total)


def auc(is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray, folds: np.ndarray) -> Figure:
    """The chance that a case scores above another row. The derivatives are DeLong's placements."""
    return _ranked_right(_case_pair_sums, is_case, scores, weights, folds)


def concordance(
    y: np.ndarray, scores: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> Figure:
    """Harrell's C."""
    return _ranked_right(pair_sums, y, scores, weights, folds)


def _ranked_right(
    sums: Callable, y: np.ndarray, scores: np.ndarray, weights: np.ndarray, folds: np.ndarray
) -> Figure:
    """Of the pairs within a fold. Across folds, each fit leans away from the rows that it lacks."""
    right, pairs = np.zeros((2, len(weights)))
    for fold in np.flatnonzero(np.bincount(folds)):
        rows = folds == fold
        right[rows], pairs[rows] = sums(y[rows], scores[rows], weights[rows])
    if not (total := weights @ pairs):
        return unknown(weights)
    value = float(weights @ right / total)
    return Figure(value, 2 * (right - value * pairs) / total)


def _case_pair_sums(is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """As `pair_sums`, where a pair is a case and another row."""
    ranks = np.unique(scores, return_inverse=True)[1]
    cases, others = (np.bincount(ranks, weights * side) for side in (is_case, ~is_case))
    below, above = others.cumsum() - others / 2, cases[::-1].cumsum()[::-1] - cases / 2
    right = np.where(is_case, below[ranks], above[ranks])
    return np.array([right, np.where(is_case, others.sum(), cases.sum())])
