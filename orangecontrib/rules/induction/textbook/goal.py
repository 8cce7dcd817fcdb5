"""What one step of sequential covering looks for: a rule for one class among the rows left."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...rounding import roundest
from ..chance import evc
from ..runtime.workers import Workers
from ..search.beam import Limits, search
from ..search.measures import measures
from ..search.scores import chi_score
from ..table.binning import Binned, Grid
from ..table.cuts import is_cut
from ..table.terms import Terms, merge, split

#: A rule after each move of its search. The last is the finished rule.
Trail = list[Terms]

#: Measures that differ by less are equal.
SAME = 1e-9
#: Among more categories than this, some set fits any class.
_FEW_CATEGORIES = 12


class Settings(NamedTuple):
    """The learner's parameters; its docstring explains them."""

    general_first: bool
    measure: int
    m: float
    limits: Limits
    class_share: float
    max_class_rules: int
    rule_sig: float
    seed: int


class Goal:
    """`mu` is the Gumbel location per rule length; None when no rule has to be significant."""

    def __init__(
        self,
        binned: Binned,
        y: np.ndarray,
        target: int,
        left: np.ndarray,
        mu: np.ndarray | None,
        settings: Settings,
        workers: Workers,
    ) -> None:
        self.binned, self.y, self.target, self.left = binned, y, target, left
        self.mu, self.settings, self.workers = mu, settings, workers
        self.in_class = (y == target) & left
        #: Per row, what it adds to n and to s: nothing once it is removed.
        self.weights, self.hits = binned.weights * left, binned.weights * self.in_class
        self.N, self.S = float(self.weights.sum()), float(self.hits.sum())

    def measure(self, n: Any, s: Any) -> Any:
        return measures(self.settings.measure, n, s, self.N, self.S, self.settings.m)

    def distribution(self, terms: Terms) -> np.ndarray:
        """The class counts of the rows left that the rule covers."""
        rows = self.binned.mask(terms) & self.left
        return np.bincount(self.y[rows], self.weights[rows], self.y.max() + 1)

    def count(self, terms: Terms) -> tuple[float, float]:
        """n and s of a rule."""
        distribution = self.distribution(terms)
        return float(distribution.sum()), float(distribution[self.target])

    def admits(self, terms: Terms) -> bool:
        """Whether the rule names the commonest class of its rows, and is more than chance."""
        distribution = self.distribution(terms)
        n, s = float(distribution.sum()), float(distribution[self.target])
        beaten = np.delete(distribution, self.target).max() >= s
        if not terms or beaten or n < self.settings.limits.min_coverage or s / n <= self.S / self.N:
            return False
        steps = split(merge(terms))
        return self._significant(evc.chi(n, s, self.N, self.S) - self.binned.charge(steps), steps)

    @cached_property
    def idle_columns(self) -> list[int]:
        """Columns that name the rows, or whose best of many sets of categories is but chance."""
        binned = self.binned
        names = binned.categorical & (binned.n_bins > 0.75 * max(binned.weights.sum(), len(self.y)))
        many = binned.categorical & (binned.n_bins > _FEW_CATEGORIES) & ~names
        score, idle = chi_score(self.in_class, self.weights), np.flatnonzero(names).tolist()
        for column in np.flatnonzero(many).tolist():
            only = slice(column, column + 1)
            ends = np.array([0, binned.n_bins[column] + 1], dtype=np.int64)
            grid = Grid(binned.codes[only], ends, binned.categorical[only])
            beam = search(grid, score, Limits(1, 1), self.workers)
            if not self._significant(beam.scores[1] if beam.levels else 0.0, ()):
                idle.append(column)
        return idle

    def add_exact_cuts(self, terms: Terms) -> bool:
        """Give the bins each cut that would improve the rule. False if there is none."""
        steps, added = list(split(merge(terms))), False
        value = self.wider_first(*self.count(terms))
        for index, step in enumerate(steps):
            if not is_cut(step):
                continue
            self.workers.check()
            others = self.binned.mask(steps[:index] + steps[index + 1 :])
            cut, reached = self._best_cut(step.column, step.low is None, others & self.left)
            if reached > value * (1 + 1e-14):
                end = "high" if step.low is None else "low"
                steps[index], value = step._replace(**{end: cut}), reached  # type: ignore[arg-type]
                if cut not in self.binned.bins[step.column]:
                    self.binned.add_cuts(step.column, [cut])
                    added = True
        return added

    def wider_first(self, n: Any, s: Any) -> Any:
        """The measure with the search's tie-break."""
        return self.measure(n, s) + SAME * n / self.N

    def _best_cut(self, column: int, below: bool, among: np.ndarray) -> tuple[float, float]:
        values = self.binned.values(column)
        rows = np.flatnonzero(among & ~np.isnan(values))
        rows = rows[np.argsort(values[rows] if below else -values[rows])]
        ends = np.flatnonzero(values[rows[:-1]] != values[rows[1:]])
        n, s = self.weights[rows].cumsum()[ends], self.hits[rows].cumsum()[ends]
        scores = np.where(n >= self.settings.limits.min_coverage, self.wider_first(n, s), -np.inf)
        if not len(ends):
            return math.nan, -math.inf
        best = scores.argmax()
        low, high = sorted(values[rows[ends[best] : ends[best] + 2]].tolist())
        return roundest(low, high), float(scores[best])

    def _significant(self, chi: float, steps: Terms) -> bool:
        if self.mu is None:
            return True
        mu = self.mu[np.clip(len(steps), 1, len(self.mu)) - 1]
        return chi > max(evc.critical_chi(self.settings.rule_sig, mu), 0)
