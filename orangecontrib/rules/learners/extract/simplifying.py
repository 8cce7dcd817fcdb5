"""Shortening a tree's rules by their pessimistic error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import betaincinv

from ...model import Condition, Interval, Rule
from ...model.merging import merged
from ..training import Training

#: The chance that a rule's true error is above its pessimistic error, as in C4.5.
CONFIDENCE = 0.25


def pessimistic_error(n: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The upper confidence limit of a binomial rate; 1 for a rule that is right on no row."""
    right = n - errors
    return np.where(right > 0, betaincinv(errors + 1, right.clip(min=1e-9), 1 - CONFIDENCE), 1.0)


def simplified(training: Training, rules: Sequence[Rule]) -> list[Rule]:
    """The shortened rules, each once, the least error first. One with no condition left goes."""
    errors: dict[Rule, float] = {}
    for rule in rules:
        training.workers.check()
        errors.setdefault(*_shortened(training, rule))
    return sorted((rule for rule in errors if rule.conditions), key=errors.__getitem__)


def _shortened(training: Training, rule: Rule) -> tuple[Rule, float]:
    """Drop the condition that is missed least, for as long as the error does not rise."""
    parts = [part for condition in rule.conditions for part in _parts(condition)]
    fails = [~part.meets(training.columns[part.variable]) for part in parts]
    n_fails = np.sum(fails, axis=0)
    sums = np.array([training.weights, training.weights * (training.y != rule.target)])
    while parts:
        covered, near = sums[:, n_fails == 0].sum(axis=1), np.flatnonzero(n_fails == 1)
        without = covered + np.array([sums[:, near[of[near]]].sum(axis=1) for of in fails])
        present, *errors = pessimistic_error(*np.vstack([covered, without]).T)
        best = int(np.argmin(errors))
        if errors[best] > present:
            return replace(rule, conditions=merged(parts)), float(present)
        n_fails -= fails.pop(best)
        del parts[best]
    return replace(rule, conditions=()), 1.0


def _parts(condition: Condition) -> list[Condition]:
    """Each end of an interval can go by itself."""
    if isinstance(condition, Interval) and None not in (condition.low, condition.high):
        return [replace(condition, high=None), replace(condition, low=None)]
    return [condition]
