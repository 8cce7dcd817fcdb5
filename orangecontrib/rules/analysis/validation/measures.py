"""Means and rank measures, each with its derivatives by the rows' weights."""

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


def auc(is_case: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Figure:
    """The chance that a case scores above another row. The derivatives are DeLong's placements."""
    ranks = np.unique(scores, return_inverse=True)[1]
    cases, others = (np.bincount(ranks, weights * side) for side in (is_case, ~is_case))
    n_cases, n_others = cases.sum(), others.sum()
    if not (n_cases and n_others):
        return unknown(weights)
    below = (others.cumsum() - others / 2) / n_others
    above = 1 - (cases.cumsum() - cases / 2) / n_cases
    value = float(cases @ below / n_cases)
    placements = (below[ranks] - value) / n_cases, (above[ranks] - value) / n_others
    return Figure(value, np.where(is_case, *placements))


def concordance(y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Figure:
    """Harrell's C."""
    right, pairs = pair_sums(y, scores, weights)
    if not (total := weights @ pairs):
        return unknown(weights)
    value = float(weights @ right / total)
    return Figure(value, 2 * (right - value * pairs) / total)
