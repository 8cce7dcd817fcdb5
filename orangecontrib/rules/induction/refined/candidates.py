"""Where candidates come from: a search of the model's residuals, and edits of its rules."""

from collections.abc import Iterator

import numpy as np

from ..fit.selection import Stage
from ..search.pairs import hidden_start
from ..search.scores import residual_score
from ..table.binning import NUMERIC_BINS, Binned
from ..table.cuts import sharpened
from ..table.terms import Term, Terms, merge, split
from .objective import Objective

#: A rule's conditions and its class.
Proposal = tuple[Terms, int]

#: The search goes no deeper once a step has added less to χ than its price, and than this.
_LEAST_PROGRESS = 2.0
#: By how many bins an edit may move a cut.
_SHIFTS = (-4, -2, -1, 1, 2, 4)


def searched(objective: Objective, stage: Stage, target: int, thorough: bool) -> list[Proposal]:
    """Rules for rows where the model gives the class too little.

    A thorough search is for what the beam passes over: more single conditions, and on the true
    labels a further step for each rule, and a pair of columns that only tell together.
    """
    problem, binned = objective.problem, objective.problem.binned
    derivatives = objective.loss.derivatives(target, stage.fit.row_probabilities(target))
    limits = problem.settings.limits._replace(
        least_progress=min(2 * objective.price, _LEAST_PROGRESS)
    )

    def paths(start: Terms, **changes: int) -> list[Terms]:
        curvature = derivatives[:, 0].sum(where=binned.mask(start))
        score = residual_score(derivatives, curvature + 1e-300)
        return problem.paths(target, score, limits._replace(**changes), start)

    if not thorough:
        found = paths(())
    else:
        found = paths((), max_length=1, width=3 * limits.width)
        if objective.is_crisp and limits.max_length > 1:
            for rule in stage.rules:
                if rule.target == target and not rule.is_kept:
                    found += paths(split(rule.terms), max_length=1, width=2)
            first = hidden_start(binned, derivatives, problem.settings.rule_sig)
            found += paths((first,), max_length=limits.max_length - 1) if first else []
    return [(merge(path), target) for path in found]


def edited(objective: Objective, stage: Stage, index: int) -> Iterator[Proposal]:
    """A rule of the model with one step dropped, negated or moved.

    On the true labels, also with its exact best cuts, and its best set of many categories.
    """
    binned, rule = objective.problem.binned, stage.rules[index]
    path, two_classes = split(rule.terms), len(objective.problem.class_counts) == 2
    for at, step in enumerate(path):
        before, after = path[:at], path[at + 1 :]
        yield merge(before + after), rule.target
        for other in _moved(binned, step):
            yield merge((*before, other, *after)), rule.target
        if two_classes and (opposite := negated(binned, step)):
            yield merge((*before, opposite, *after)), 1 - rule.target
    if objective.is_crisp:
        gains = stage.fit.row_gains(index)
        yield merge(sharpened(binned, path, gains)), rule.target
        for at, step in enumerate(path):
            if step.categories is not None and binned.n_bins[step.column] > NUMERIC_BINS:
                others = path[:at] + path[at + 1 :]
                n_bins = binned.n_bins[step.column]
                sums = np.bincount(binned.codes[step.column], gains * binned.mask(others), n_bins)
                member = np.append(sums[:n_bins] > 0, False)
                yield merge((*others, binned.term(step.column, member))), rule.target


def facing_the_rare_class(objective: Objective, terms: Terms, target: int) -> Proposal:
    """With two classes, a single step says the same as its negation does for the other class.

    So all cuts can point one way, to the rarer class, as long as no set gets longer by it.
    """
    counts = objective.problem.class_counts
    if len(counts) == 2 and len(split(terms)) == 1:
        [step] = terms
        other = negated(objective.problem.binned, step)
        longer = len(other.categories or ()) - len(step.categories or ()) if other else 1
        if other and (longer, counts[1 - target], target) < (0, counts[target], 1 - target):
            return (other,), 1 - target
    return terms, target


def negated(binned: Binned, step: Term) -> Term | None:
    if step.missing:
        return None
    if step.categories is None:
        return step._replace(low=step.high, high=step.low)
    return step._replace(categories=binned.seen(step.column) - step.categories)


def _moved(binned: Binned, step: Term) -> list[Term]:
    bins = binned.bins[step.column]
    if step.categories is not None:
        seen = binned.seen(step.column)
        toggled = [step.categories ^ {code} for code in sorted(seen) if len(seen) <= NUMERIC_BINS]
        return [step._replace(categories=codes) for codes in toggled if codes and codes != seen]
    if step.missing:
        return []
    end = "high" if step.low is None else "low"
    place = int(np.searchsorted(bins, getattr(step, end)))
    cuts = [float(bins[place + shift]) for shift in _SHIFTS if 0 <= place + shift < len(bins)]
    return [step._replace(**{end: cut}) for cut in cuts]  # type: ignore[arg-type]
