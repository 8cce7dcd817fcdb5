"""When two rules are alike, and how a similar rule's cuts and effect compare."""

from typing import NamedTuple

import numpy as np

from ..model import Interval, Ramp, Rule, RuleModel

#: Two rules are alike when their coverages correlate beyond this, either way.
ALIKE = 0.8
_CELLS_AT_ONCE = 2**22
_MIRRORED = {"low": "high", "high": "low", "start": "end", "end": "start"}


def alike(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """From two coverages of one table, each rows × rules: a boolean for each pair of rules."""
    return np.abs(correlations(first, second, weights)) > ALIKE


def correlations(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """First's rules × second's, of booleans or degrees. It is 0 for a rule that never varies."""
    fractions = np.full(len(first), 1 / len(first)) if weights is None else weights / weights.sum()
    both = np.zeros((first.shape[1], second.shape[1]))
    a, b = np.zeros((2, first.shape[1])), np.zeros((2, second.shape[1]))
    step = _CELLS_AT_ONCE // (sum(both.shape) + 1) + 1
    for start in range(0, len(fractions), step):
        rows = slice(start, start + step)
        both += (first[rows].T * fractions[rows]) @ second[rows]
        for moments, part in (a, first[rows]), (b, second[rows]):
            moments += fractions[rows] @ part, fractions[rows] @ (part * part)
    variances = a[1] - a[0] ** 2, b[1] - b[0] ** 2
    # Sums of fractions miss 1 by a rounding error.
    varies = np.outer(*(variance > 1e-10 for variance in variances))
    deviations = np.sqrt(np.outer(*variances).clip(0))
    covariances = both - np.outer(a[0], b[0])
    return np.divide(covariances, deviations, out=np.zeros_like(both), where=varies)


def cuts_of(rule: Rule) -> dict[tuple[str, str], float]:
    """By the column's name and the end: an interval's "low" and "high", a ramp's "start", "end"."""
    ends = {Interval: ("low", "high"), Ramp: ("start", "end")}
    return {
        (condition.variable.name, end): cut
        for condition in rule.conditions
        for end in ends.get(type(condition), ())
        if (cut := getattr(condition, end)) is not None
    }


class Like(NamedTuple):
    """A rule of `model` that is like a rule of another."""

    rule: Rule
    #: It covers the rows that the other rule leaves out, as `x ≤ 5` does for `x > 5`.
    mirrored: bool
    model: RuleModel

    def cut(self, column: str, end: str) -> float:
        """Its cut in the place of that one of the other rule's; NaN if it has none."""
        return cuts_of(self.rule).get((column, _MIRRORED[end] if self.mirrored else end), np.nan)

    def effect_for(self, other: Rule) -> float:
        """What it says for the other rule's class, on the other rule's rows.

        In a sum that is a weight; for classes, against the mean of the other ones. Under first
        match and vote, where weights say nothing, it is an accuracy.
        """
        rule, outcome = self.rule, self.model.outcome
        if self.model.resolution.link is not None:
            factor = 1 if rule.output == other.output else -1 / (len(outcome.outputs) - 1)
            return rule.weight * factor * (-1 if self.mirrored else 1)
        tally = outcome.counts - rule.distribution if self.mirrored else rule.distribution
        return outcome.mean(tally, other.target)
