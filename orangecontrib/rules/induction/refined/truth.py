"""Whether a rule is true when it is read alone, and not only beside the others."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..fit.problem import Problem
from ..table.cuts import is_cut
from ..table.terms import Term, Terms, merge, split

#: With the base rate b, a rule's accuracy is at least b + this · b · (1 − b). See `Problem.margin`.
_MARGIN = 0.15
#: A value speaks against a rule if its rows there lie so many standard errors below b.
_STANDARD_ERRORS = 2.0


def is_accurate(problem: Problem, n: Any, s: Any, target: int) -> Any:
    """n and s are numbers, or arrays."""
    base, _ = problem.base(target)
    return (n > 0) & (s >= n * (base + _MARGIN * problem.margin(target)))


def narrowed(problem: Problem, terms: Terms, target: int) -> Iterator[Terms]:
    """The nearest rules to a false one that may be true: with fewer values, or a tighter cut."""
    if shorter := without_contrary_values(problem, terms, target):
        yield shorter
    if is_accurate(problem, *problem.count(terms, target), target):
        return
    path = split(terms)
    for at, step in enumerate(path):
        if is_cut(step):
            cuts, is_upper = problem.binned.bins[step.column], step.low is None
            counts = problem.count_by_bin(terms, target, step.column)[:, :-1]
            below = counts.cumsum(axis=1)[:, :-1]
            n, s = below if is_upper else counts.sum(axis=1, keepdims=True) - below
            if len(true := cuts[is_accurate(problem, n, s, target)].tolist()):
                cut = Term(step.column, high=true[-1]) if is_upper else Term(step.column, true[0])
                yield merge((*path[:at], cut, *path[at + 1 :]))


def without_contrary_values(problem: Problem, terms: Terms, target: int) -> Terms | None:
    """The rule less the values that speak against it, or None if it cannot be said without them.

    A rule of one condition is just a list of values, so each must beat the base rate. Then no
    value stands in the lists of both of two classes. No list has a value that its rows lack.
    """
    for index, term in enumerate(terms):
        is_run = term.column in problem.knowledge.ordered and not term.missing
        if (is_run or len(term.categories or ()) > 1) and (
            contrary := _contrary(problem, terms, term, target)
        ):
            rest = (term.categories or frozenset()) - contrary
            if not rest:
                return None
            shorter = *terms[:index], term._replace(categories=rest), *terms[index + 1 :]
            return without_contrary_values(problem, shorter, target)
    return terms


def _contrary(problem: Problem, terms: Terms, term: Term, target: int) -> frozenset[int]:
    binned, (base, variance) = problem.binned, problem.base(target)
    n, s = problem.count_by_bin(terms, target, term.column)
    errors = 0 if len(terms) == 1 and term.categories else _STANDARD_ERRORS
    is_contrary = (n > 0) & (s <= n * base - errors * np.sqrt(n * variance))
    if term.categories is None:
        return frozenset(np.flatnonzero(is_contrary).tolist())
    if 2 * len(term.categories) <= len(binned.seen(term.column)):  # the set is printed as a list
        is_contrary |= n == 0
    return term.categories & frozenset(
        np.flatnonzero(is_contrary[binned.bins[term.column]]).tolist()
    )
