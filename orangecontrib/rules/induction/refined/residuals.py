"""Rules that are good given a model: the beam search on its residuals."""

import math
from collections.abc import Iterable
from functools import partial
from itertools import chain

from ..chance import evc
from ..fit.problem import Candidate, Problem
from ..fit.solver import LogLinearFit
from ..search.beam import search
from ..search.pairs import hidden_start
from ..search.scores import residual_score
from ..table.terms import Terms

#: Rules of so few steps may also enter as covering's do: significant against the prior.
_SHORT = 2
#: The search goes no deeper once a step has added less than this to the best χ.
_LEAST_PROGRESS = 2.0


def residual_rules(
    problem: Problem, fit: LogLinearFit, targets: Iterable[int], pairs: bool = False
) -> list[Candidate]:
    """The significant rules for these classes, where the model gives them too little probability.

    With `pairs`, only those on two columns that tell nothing apart but much together.
    """
    of_class = partial(_rules_of_class, problem, fit, pairs)
    found = problem.workers.map(of_class, sorted(targets), 4 * problem.binned.codes.size)
    return list(chain.from_iterable(found))


def _rules_of_class(
    problem: Problem, fit: LogLinearFit, pairs: bool, target: int
) -> list[Candidate]:
    binned, settings = problem.binned, problem.settings
    in_class = problem.in_class(target)
    p = fit.probabilities[:, target].take(fit.group)
    binned.check()
    variances = binned.weights * p * (1 - p)
    binned.check()
    total = float(variances.sum())

    start: Terms = ()
    limits = settings.limits._replace(least_progress=_LEAST_PROGRESS)
    if pairs:
        first = hidden_start(binned, binned.weights * (in_class - p), variances, settings.rule_sig)
        if first is None or limits.max_length < 2:
            return []
        start, limits = (first,), limits._replace(max_length=limits.max_length - 1)
    score = residual_score(in_class, binned.weights, p, total)
    beam = search(binned.grid, score, limits, problem.workers, binned.rows(start))

    found = []
    for length, level in enumerate(beam.levels, start=len(start) + 1):
        for node in level:
            chi, mu = beam.scores[node], problem.mu[target][length - 1]
            log_chance = evc.log_chance(chi, mu)
            significant = log_chance < settings.log_level
            if not significant and length > _SHORT:
                break
            path = start + beam.path(node, binned)
            alone = problem.corrected(path, target)
            if not problem.allows(alone.n, alone.s, target):
                continue
            if length <= _SHORT and alone.log_chance < settings.log_level:
                found.append(alone)
            if significant:
                # EVC takes z from √χ down to √χ̃; the variance turns that into rows.
                luck = math.sqrt(chi + beam.charges[node]) - math.sqrt(evc.corrected_chi(chi, mu))
                variance = problem.count(path, target, variances)[0]
                optimism = luck * math.sqrt(variance * (1 - variance / total) + 1)
                found.append(
                    problem.candidate(path, target, alone.n, alone.s, optimism, log_chance)
                )
    return found
