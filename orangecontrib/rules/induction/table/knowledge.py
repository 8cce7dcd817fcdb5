"""What the user knows of the columns, as limits on the conditions that a rule may have."""

from collections.abc import Mapping
from typing import NamedTuple

from .binning import Grid
from .terms import Term, Terms


class Knowledge(NamedTuple):
    """Fixed cuts are not here: they are a column's bins. An ordered column counts as numeric."""

    #: By column, 1 if the probability of `watched_class` never falls as it rises, or else −1.
    monotone: Mapping[int, int] = {}
    watched_class: int | None = None
    #: By categorical or ordered column, its number of values. No set may hold over half of them,
    #: since it would read as a negation.
    unnegated: Mapping[int, int] = {}
    #: The categorical columns that count as numeric.
    ordered: frozenset[int] = frozenset()

    def direction(self, column: int, target: int) -> int:
        """1 if rules for the class may only ask for high values, −1 for low ones, else 0.

        The watched class's probability is monotone if its own score rises and all others fall.
        """
        return self.monotone.get(column, 0) * (1 if target == self.watched_class else -1)

    def steer(self, grid: Grid, target: int) -> Grid:
        """The grid on which a search for the class takes only such steps as are admitted."""
        if not (self.monotone or self.unnegated):
            return grid
        reach = grid.reach.copy()
        for column, n_values in self.unnegated.items():
            reach[column] = reach[column].clip(max=n_values // 2)
        for column in self.monotone:
            reach[column, int(self.direction(column, target) < 0)] = 0
        return grid._replace(reach=reach)

    def admits(self, terms: Terms, target: int) -> bool:
        return not any(self._bars(term, target) for term in terms)

    def _bars(self, term: Term, target: int) -> bool:
        if term.missing:
            return False
        direction = self.direction(term.column, target)
        if term.ramp:
            return direction * (term.ramp[1] - term.ramp[0]) < 0
        if direction and (term.high if direction > 0 else term.low) is not None:
            return True
        if (n_values := self.unnegated.get(term.column)) is None:
            return False
        if term.categories is not None:
            return 2 * len(term.categories) > n_values
        last = n_values - 1 if term.high is None else term.high
        return 2 * (last - (-1 if term.low is None else term.low)) > n_values
