"""When two rules are alike, and how a similar rule's cuts and effect compare."""

from typing import NamedTuple

import numpy as np

from ..model import Interval, Rule, RuleModel

#: Two rules are alike when their coverages correlate beyond this, either way.
ALIKE = 0.8
_CELLS_AT_ONCE = 2**22


def alike(first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """From two coverages of one table, each rows × rules: a boolean for each pair of rules."""
    return np.abs(correlations(first, second, weights)) > ALIKE


def correlations(
    first: np.ndarray, second: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """First's rules × second's. It is 0 for a rule that covers every row or none."""
    fractions = np.full(len(first), 1 / len(first)) if weights is None else weights / weights.sum()
    both = np.zeros((first.shape[1], second.shape[1]))
    a, b = np.zeros(first.shape[1]), np.zeros(second.shape[1])
    step = _CELLS_AT_ONCE // (len(a) + len(b) + 1) + 1
    for start in range(0, len(fractions), step):
        rows = slice(start, start + step)
        both += (first[rows].T * fractions[rows]) @ second[rows]
        a += fractions[rows] @ first[rows]
        b += fractions[rows] @ second[rows]
    deviations = np.sqrt(np.outer(a * (1 - a), b * (1 - b)).clip(0))
    # Sums of fractions miss 1 by a rounding error.
    varies = np.outer(np.minimum(a, 1 - a) > 1e-10, np.minimum(b, 1 - b) > 1e-10)
    return np.divide(both - np.outer(a, b), deviations, out=np.zeros_like(both), where=varies)


def cuts_of(rule: Rule) -> dict[tuple[str, str], float]:
    """The rule's numeric cuts, by the column's name and the end: "low" or "high"."""
    return {
        (condition.variable.name, end): cut
        for condition in rule.conditions
        if isinstance(condition, Interval)
        for end, cut in (("low", condition.low), ("high", condition.high))
        if cut is not None
    }


class Like(NamedTuple):
    """A rule of `model` that is like a rule of another."""

    rule: Rule
    #: It covers the rows that the other rule leaves out, as `x ≤ 5` does for `x > 5`.
    mirrored: bool
    model: RuleModel

    def cut(self, column: str, end: str) -> float:
        """Its cut in the place of that one of the other rule's; NaN if it has none."""
        if self.mirrored:
            end = "high" if end == "low" else "low"
        return cuts_of(self.rule).get((column, end), np.nan)

    def effect_for(self, other: Rule) -> float:
        """What it says for the other rule's class, on the other rule's rows.

        In a sum of log odds that is a weight, against the mean of the other classes. Under first
        match and vote, where weights say nothing, it is an accuracy.
        """
        rule, outcome = self.rule, self.model.outcome
        if self.model.resolution.link is not None:
            factor = 1 if rule.target == other.target else -1 / (len(outcome.outputs) - 1)
            return rule.weight * factor * (-1 if self.mirrored else 1)
        tally = outcome.counts - rule.distribution if self.mirrored else rule.distribution
        return outcome.mean(tally, other.target)
