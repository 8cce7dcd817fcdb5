"""Shortening a tree's rules by their pessimistic error."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.special import betaincinv

from ...model import Condition, Interval, Rule
from ...model.conditions import merged
from ..training import Training

#: The chance that a rule's true error is above its pessimistic error, as in C4.5.
CONFIDENCE = 0.25


def pessimistic_error(n: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The upper confidence limit of a binomial rate; 1 for a rule that is right on no row."""
    right = n - errors
    return np.where(right > 0, betaincinv(errors + 1, right.clip(min=1e-9), 1 - CONFIDENCE), 1.0)


def simplified(training: Training, rules: Sequence[Rule]) -> list[Rule]:
    """The shortened rules, each once, the least error first. One with no condition left goes."""

    @lru_cache(maxsize=256)  # neighbouring leaves share most of their conditions
    def failing(part: Condition) -> np.ndarray:
        return (~part.meets(training.columns[part.variable])).view(np.uint8)

    errors: dict[Rule, float] = {}
    for rule in rules:
        training.workers.check()
        errors.setdefault(*_shortened(training, rule, failing))
    return sorted((rule for rule in errors if rule.conditions), key=errors.__getitem__)


def _shortened(
    training: Training, rule: Rule, failing: Callable[[Condition], np.ndarray]
) -> tuple[Rule, float]:
    """Drop the condition that is missed least, for as long as the error does not rise.

    Only rows that fail at most one part count. The others cost a few operations on bytes.
    """
    parts = [part for condition in rule.conditions for part in _parts(condition)]
    fails = [failing(part) for part in parts]
    numbers = np.arange(1, len(parts) + 1, dtype=np.min_scalar_type(len(parts)))
    # Where a row fails one part, `failed` is that part's number; where it fails none, 0.
    n_fails, failed = np.zeros((2, len(training.y)), numbers.dtype)
    for number, fail in zip(numbers, fails):
        n_fails += fail
        failed += fail * number
    left = list(range(len(parts)))
    while left:
        near = np.flatnonzero(n_fails <= 1)
        cells = 2 * failed[near].astype(np.intp) + (training.y[near] != rule.target)
        sums = np.bincount(cells, training.as_rows[near], 2 * len(parts) + 2).reshape(-1, 2)
        right, wrong = np.vstack([sums[0], sums[0] + sums[1:][left]]).T
        present, *errors = pessimistic_error(right + wrong, wrong)
        if min(errors) > present:
            return replace(rule, conditions=merged(parts[i] for i in left)), float(present)
        gone = left.pop(int(np.argmin(errors)))
        n_fails -= fails[gone]
        failed -= fails[gone] * numbers[gone]
    return replace(rule, conditions=()), 1.0


def _parts(condition: Condition) -> list[Condition]:
    """Each end of an interval can go by itself."""
    if isinstance(condition, Interval) and None not in (condition.low, condition.high):
        return [replace(condition, high=None), replace(condition, low=None)]
    return [condition]
