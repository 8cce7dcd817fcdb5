"""Conditions on plain arrays, and their merging into one per column."""

from collections.abc import Iterable
from typing import NamedTuple


class Term(NamedTuple):
    """`low < value ≤ high`, or a value among `categories`, or a `missing` value, or a `ramp`.

    Or else a condition that the search did not make, which `RowSets.define` gave a number.
    """

    column: int
    low: float | None = None
    high: float | None = None
    categories: frozenset[int] | None = None
    missing: bool = False
    given: int | None = None
    #: A graded condition: the value where it is 0, and the value where it is 1.
    ramp: tuple[float, float] | None = None

    def steps(self) -> tuple["Term", ...]:
        """The search steps that make the term: two for an interval with both ends."""
        if self.low is None or self.high is None:
            return (self,)
        return Term(self.column, low=self.low), Term(self.column, high=self.high)


#: The steps of a search in their order, or a rule's merged conditions.
Terms = tuple[Term, ...]


def merge(path: Iterable[Term]) -> Terms:
    """One term per column, in the order in which the columns first appear."""
    merged: dict[int, Term] = {}
    for term in path:
        earlier = merged.get(term.column)
        merged[term.column] = term if earlier is None else _both(earlier, term)
    return tuple(merged.values())


def split(terms: Terms) -> Terms:
    """The shortest path that merges to these terms."""
    return tuple(step for term in terms for step in term.steps())


def is_graded(terms: Terms) -> bool:
    return any(term.ramp for term in terms)


def _both(first: Term, second: Term) -> Term:
    if first.ramp or second.ramp:
        return first
    if first.categories is not None and second.categories is not None:
        return first._replace(categories=first.categories & second.categories)
    lows = [end for end in (first.low, second.low) if end is not None]
    highs = [end for end in (first.high, second.high) if end is not None]
    return first._replace(low=max(lows, default=None), high=min(highs, default=None))
