"""Where candidates come from: a search of the model's residuals, and edits of its rules."""

from collections.abc import Iterator

import numpy as np

from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..search.scores import residual_score
from ..table.binning import NUMERIC_BINS, Binned
from ..table.terms import Term, Terms, is_graded, merge, split

#: A rule's conditions and its class.
Proposal = tuple[Terms, int]

#: A set may list so many values for the price of one condition.
LISTED = 12
#: By how many bins an edit may move a cut.
_SHIFTS = (-4, -2, -1, 1, 2, 4)
#: Adding and subtracting this rounds to a multiple of 2⁻³⁰. Sums of those are exact in any order,
#: so that rounding errors, which differ between machines, break no ties.
_ROUNDER = 1.5 * 2.0**22


class ResidualSearch:
    """Finds rules for rows where the model gives the target too little."""

    def __init__(self, problem: Problem, stage: Stage, target: int, price: float) -> None:
        self._problem, self._target = problem, target
        self.derivatives = stage.fit.loss.derivatives(target, stage.fit.row_means(target))
        self.derivatives += _ROUNDER
        self.derivatives -= _ROUNDER
        # A score is twice a gain, so the search ends where a step earns under half its price.
        self._limits = problem.settings.limits._replace(least_progress=price)

    def __call__(self, start: Terms = (), **changes: int) -> list[Proposal]:
        problem, target = self._problem, self._target
        curvature = self.derivatives[:, 0].sum(where=problem.binned.mask(start) if start else True)
        score = residual_score(self.derivatives, curvature + 1e-300)
        paths = problem.paths(target, score, self._limits._replace(**changes), start)
        return [(merge(path), target) for path in paths]

    def ramps(self, count: int, start: Terms = ()) -> list[Proposal]:
        """The best graded conditions, after the steps of `start`."""
        binned, ramps = self._problem.binned, self._problem.ramps
        best = ramps.best(binned, self.derivatives, count, start) if ramps else []
        return [(merge((*start, ramp)), self._target) for ramp in best]

    def graded_further(self, terms: Terms) -> list[Proposal]:
        """A rule with a graded condition added, or with a plain one if it is graded already."""
        problem, target = self._problem, self._target
        if len(split(terms)) >= self._limits.max_length:
            return []
        if not is_graded(terms):
            return self.ramps(2, terms)
        # The order is that of `Loss.derivatives`.
        degrees = problem.binned.degrees(terms)[:, None]
        squares = degrees**2
        derivatives = self.derivatives * np.hstack([squares, degrees, squares * degrees, degrees])
        score = residual_score(derivatives, derivatives[:, 0].sum() + 1e-300)
        limits = self._limits._replace(max_length=1, width=2)
        return [(merge(path), target) for path in problem.paths(target, score, limits, terms)]


def edits(problem: Problem, rule: Candidate) -> Iterator[Proposal]:
    """The rule with one step dropped, moved or graded."""
    path = split(rule.terms)
    for at, step in enumerate(path):
        before, after = path[:at], path[at + 1 :]
        if before or after:
            yield merge(before + after), rule.target
        others = _moved(problem.binned, step)
        is_alone = step in rule.terms and not is_graded(before + after)
        for other in others + (problem.ramps.near(step) if problem.ramps and is_alone else []):
            yield merge((*before, other, *after)), rule.target


def best_sets(
    binned: Binned, rule: Candidate, gains: np.ndarray, price: float
) -> Iterator[Proposal]:
    """The rule with the best set of each column that has too many values to try them one by one.

    `gains` is what covering each row is worth, and `price` that of a value beyond the dozen.
    """
    for at, term in enumerate(rule.terms):
        if term.categories is not None and (n_bins := binned.n_bins[term.column]) > NUMERIC_BINS:
            before, after = rule.terms[:at], rule.terms[at + 1 :]
            sums = np.bincount(
                binned.codes[term.column], gains * binned.mask(before + after), n_bins
            )
            # A set is printed by the values that it has, or by those that it lacks.
            for sign in 1, -1:
                worth = sign * sums[:n_bins]
                listed = worth > np.clip(np.sort(worth)[-LISTED - 1], 0, price)
                if listed.any():
                    member = np.append(listed == (sign > 0), False)
                    yield (*before, binned.term(term.column, member), *after), rule.target


def wordings(problem: Problem, terms: Terms, target: int) -> list[Proposal]:
    """With two targets, a single step says the same as its negation does for the other target."""
    if problem.n_targets != 2 or len(split(terms)) != 1 or terms[0].missing:
        return [(terms, target)]
    return [(terms, target), ((_negated(problem.binned, terms[0]),), 1 - target)]


def best_wording(problem: Problem, terms: Terms, target: int) -> Proposal:
    """The shorter set, or else the wording that the problem prefers."""

    def rank(wording: Proposal) -> tuple[float, ...]:
        return len(wording[0][0].categories or ()), problem.commonness(*wording), -wording[1]

    found = wordings(problem, terms, target)
    return min(found, key=rank) if len(found) > 1 else found[0]


def _negated(binned: Binned, step: Term) -> Term:
    if step.ramp:
        return step._replace(ramp=step.ramp[::-1])
    if step.categories is None:
        return Term(step.column, step.high, step.low)
    return Term(step.column, categories=binned.seen(step.column) - step.categories)


def _moved(binned: Binned, step: Term) -> list[Term]:
    column, bins = step.column, binned.bins[step.column]
    if step.categories is not None:
        seen = binned.seen(column)
        toggled = [step.categories ^ {code} for code in sorted(seen) if len(seen) <= NUMERIC_BINS]
        return [Term(column, categories=codes) for codes in toggled if codes and codes != seen]
    if step.missing or step.ramp:
        return []
    place = int(bins.searchsorted(getattr(step, "high" if step.low is None else "low")))
    cuts = [float(bins[place + shift]) for shift in _SHIFTS if 0 <= place + shift < len(bins)]
    return [Term(column, high=cut) if step.low is None else Term(column, low=cut) for cut in cuts]
