"""Whole points for unknown values.

A rule fires by the product of its unknown conditions' shares. That is whole points whichever
conditions are unknown, as long as only one share lies between 0 and 1. The product is then also
the least of the shares, which is easy to find by hand.
"""

from dataclasses import replace

import numpy as np

from ...model import Condition, Interval, Missing, Rule, ValueSet
from ...model.matching.columns import Columns
from .points import Fit, Rows

#: Each row counts this much again with a column blanked, since few tables lack enough values.
_BLANKED = 0.02
#: Larger points give unknown values finer steps. They must gain this much for each blanked row.
_WORTH_LARGER = 0.01
#: A condition's state on a row, beside 0 where it fails and 1 where it holds.
_OPEN = 2


def is_about_knowing(condition: Condition) -> bool:
    """Whether it reads "is missing" or "is known", and so gives nothing to an open case."""
    match condition:
        case Interval(low=None, high=None) | Missing():
            return True
        case ValueSet(variable=variable, values=values):
            return len(values) == len(variable.values) > 1
    return False


def with_whole_unknowns(
    rules: list[Rule], fit: Fit, columns: Columns, rows: Rows, max_points: int
) -> tuple[list[Rule], np.ndarray]:
    """The rules with new shares, and their points, which may be a multiple of those in `fit`.

    `rows` has the weights and hits of the rows in `columns`.
    """
    conditions = [condition for rule in rules for condition in rule.conditions]
    states = np.column_stack([_states(c, columns[c.variable]) for c in conditions])
    real = rows._replace(values=states).grouped()
    blanked = _blanked(real, conditions)
    both = Rows(*map(np.concatenate, zip(real, blanked)))
    tried = [
        _Shares(rules, fit._replace(points=fit.points * k, unit=fit.unit / k), both).fitted()
        for k in range(1, max_points // max(fit.points.max(), 1) + 1)
    ]
    enough = min(shares.loss for shares in tried) + _WORTH_LARGER * blanked.weights.sum()
    best = next(shares for shares in tried if shares.loss <= enough)
    return best.rules(), best.fit.points


def _states(condition: Condition, column: np.ndarray) -> np.ndarray:
    return np.where(condition.undecided(column), _OPEN, condition.meets(column))


def _blanked(real: Rows, conditions: list[Condition]) -> Rows:
    """The rows with each column unknown in turn, and then with all of them."""
    names = np.array([condition.variable.name for condition in conditions])
    blank = np.concatenate([_states(condition, np.array([np.nan])) for condition in conditions])
    masks = [names == name for name in sorted(set(names))] + [np.ones(len(names), dtype=bool)]
    return Rows(
        np.concatenate([np.where(mask, blank, real.values) for mask in masks]),
        np.tile(_BLANKED * real.weights, len(masks)),
        np.tile(_BLANKED * real.hits, len(masks)),
    ).grouped()


class _Shares:
    """The shares of all conditions, improved a rule at a time. `rows` holds their states."""

    def __init__(self, rules: list[Rule], fit: Fit, rows: Rows) -> None:
        self._rules, self.fit, self._rows = rules, fit, rows
        ends = np.cumsum([len(rule.conditions) for rule in rules])
        self._states = np.split(rows.values, ends[:-1], axis=1)
        self._shares = [np.array([c.share for c in rule.conditions]) for rule in rules]
        self.loss = np.inf

    def fitted(self) -> "_Shares":
        # The first round makes every share whole, and the later ones can only gain.
        while True:
            before = self.loss
            for index in np.flatnonzero(self.fit.points):
                self._improve(index)
            if self.loss >= before - 1e-9:
                return self

    def rules(self) -> list[Rule]:
        return [
            replace(rule, conditions=tuple(map(_with_share, rule.conditions, shares.tolist())))
            for rule, shares in zip(self._rules, self._shares)
        ]

    def _improve(self, index: int) -> None:
        options = self._options(index)
        others = sum(
            self._points(other, shares[None])
            for other, shares in enumerate(self._shares)
            if other != index
        )
        totals = others + self._points(index, options)
        losses = self._rows.loss(self.fit.intercept + self.fit.unit * totals)
        best = losses.round(9).argmin()
        self._shares[index], self.loss = options[best], float(losses[best])

    def _options(self, index: int) -> np.ndarray:
        """Options × conditions: one takes any whole points, and at most one other changes ends."""
        shares, points = self._shares[index], self.fit.points[index]
        free = [not is_about_knowing(c) for c in self._rules[index].conditions]
        ends = np.rint(shares) * free
        starts = [ends, *(np.abs(ends - flip) for flip in np.eye(len(ends))[free])]
        options = [
            np.where(one, step / points, start)
            for start in starts
            for one in np.eye(len(ends), dtype=bool)[free]
            for step in range(points + 1)
        ]
        return np.array([*options, ends])

    def _points(self, index: int, shares: np.ndarray) -> np.ndarray:
        """Options × rows: what the rule adds."""
        states = self._states[index]
        firing = np.where(states == _OPEN, shares[:, None], states).prod(axis=2)
        return self.fit.points[index] * firing


def _with_share(condition: Condition, share: float) -> Condition:
    return replace(condition, share=share)
