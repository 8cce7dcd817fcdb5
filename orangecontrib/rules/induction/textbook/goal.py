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


class Labelled(NamedTuple):
    """The rows to cover. Measures go by `weights`, and significance by `binned.weights`."""

    binned: Binned
    y: np.ndarray
    weights: np.ndarray


class Goal:
    """`law` is the null, lengths × (μ, β); None when no rule has to be significant."""

    def __init__(
        self,
        table: Labelled,
        target: int,
        left: np.ndarray,
        law: np.ndarray | None,
        settings: Settings,
        workers: Workers,
    ) -> None:
        self.binned, self.y, self.target, self.left = table.binned, table.y, target, left
        self.law, self.settings, self.workers = law, settings, workers
        self.in_class = (table.y == target) & left
        #: Per row, what it adds to n and to s: nothing once it is removed.
        self.weights, self.hits = table.weights * left, table.weights * self.in_class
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
        return self.log_chance(terms) <= self._log_level

    def chi(self, terms: Terms, parent: Terms = ()) -> float:
        """χ of a rule among the rows left that its parent covers, by their evidence."""
        counts: list[float] = []
        for rows in (self.binned.mask(of) & self.left for of in (terms, parent)):
            counts += (float(self.binned.weights[r].sum()) for r in (rows, rows & self.in_class))
        return evc.chi(*counts)

    def log_chance(self, terms: Terms) -> float:
        """How likely chance is to give as good a rule; −inf where none is tested."""
        steps = split(merge(terms))
        return self._log_chance(self.chi(steps) - self.binned.charge(steps), len(steps))

    @cached_property
    def idle_columns(self) -> list[int]:
        """Columns that name the rows, or whose best of many sets of categories is but chance."""
        binned = self.binned
        names = binned.categorical & (binned.n_bins > 0.75 * max(binned.weights.sum(), len(self.y)))
        many = binned.categorical & (binned.n_bins > _FEW_CATEGORIES) & ~names
        score = chi_score(self.in_class, binned.weights * self.left)
        idle = np.flatnonzero(names).tolist()
        for column in np.flatnonzero(many).tolist():
            only = slice(column, column + 1)
            ends = np.array([0, binned.n_bins[column] + 1], dtype=np.int64)
            grid = Grid(binned.codes[only], ends, binned.categorical[only], binned.grid.reach[only])
            beam = search(grid, score, Limits(1, 1), self.workers)
            if self._log_chance(beam.scores[1] if beam.levels else 0.0, 1) > self._log_level:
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

    @property
    def _log_level(self) -> float:
        return math.log(self.settings.rule_sig)

    def _log_chance(self, chi: float, length: int) -> float:
        if self.law is None:
            return -math.inf
        return evc.log_chance(chi, *self.law[min(length, len(self.law)) - 1]) if chi > 0 else 0.0
