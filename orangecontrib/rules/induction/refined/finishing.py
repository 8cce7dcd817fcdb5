"""The last touches to a chosen model: round cuts, a rule for each class, and honest weights."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..fit.solver import RIDGE
from ..published.candidates import strongest_rules
from ..table.cuts import TIE, is_cut, rounded
from ..table.terms import merge
from .objective import Objective


def finished(objective: Objective, stage: Stage, seeds: Sequence[Candidate] = ()) -> Stage:
    """The model on the whole table. If it has no rules, the best of the `seeds` stands in."""
    problem = objective.problem.whole
    polished = _completed(objective, _rounded(objective, stage))._replace(at_limit=stage.at_limit)
    polished = objective.corrected(polished)
    if not polished.rules:
        # A rule can pass the test as a whole, though each condition could not pay its price.
        true = (seed for seed in seeds if objective.allows(*seed[:2]))
        best = sorted(true, key=lambda seed: seed.log_chance)[:1]
        return polished.changed(problem.binned, best)
    polished = _pulled(problem, polished) if problem.settings.m else polished
    return polished._replace(luck=objective.luck(stage))


def _rounded(objective: Objective, stage: Stage) -> Stage:
    """With round numbers for cuts, wherever that costs next to nothing."""
    problem, tolerance = objective.problem, min(TIE, objective.price / 2)

    def rounder(index: int) -> Candidate | None:
        rule = stage.rules[index]
        if rule.is_kept or not any(map(is_cut, rule.terms)):
            return None
        terms = merge(rounded(problem.binned, *objective.placed(stage, index), tolerance))
        is_new = terms != rule.terms and objective.allows(terms, rule.target)
        return rule._replace(terms=terms) if is_new else None

    indices = range(len(stage.rules))
    found = problem.workers.map(rounder, indices, len(indices) * len(problem.y))
    changes: dict[int, Candidate] = {}
    for index, rule in enumerate(found):
        if rule and rule not in (*stage.rules, *changes.values()):
            changes[index] = rule
    weights = stage.fit.weights[list(changes)].tolist()
    return stage.changed(problem.binned, list(changes.values()), changes, weights)


def _completed(objective: Objective, stage: Stage) -> Stage:
    """Among several classes one can be left to the intercepts, but then nothing describes it."""
    problem = objective.problem
    bare = sorted(set(problem.targets) - {rule.target for rule in stage.rules})
    room = (problem.settings.max_rules or len(stage.rules) + len(bare)) - len(stage.rules)
    if problem.n_targets < 3 or not (stage.rules and bare and room):
        return stage
    problem = replace(problem, targets=tuple(bare)).measured(quickly=True)
    best: dict[int, Candidate] = {}
    for found in sorted(strongest_rules(problem), key=lambda rule: rule.log_chance):
        is_wanted = found.log_chance < problem.settings.log_level and found.target not in best
        if is_wanted and (rule := objective.candidate(found.terms, found.target)):
            best[found.target] = rule
    return stage.changed(problem.binned, list(best.values())[:room])


def _pulled(problem: Problem, stage: Stage) -> Stage:
    """With each rule's quality moved towards the prior, as if by m rows."""
    fit, m, pulls = stage.fit, problem.settings.m, []
    for rule in stage.rules:
        (_, sign), degrees = fit.loss.aim(rule.target), problem.binned.degrees(rule.terms)
        n, fitted = problem.count(*rule[:2])[0], sign * fit.row_means(rule.target)
        excess = np.sum(fit.loss.weights * degrees * (fitted - problem.base(rule.target)[0]))
        pulls.append(max(excess, 0) * m / (n + m))
    # The ridge's pull would ease as the weights fall, so it is fixed at what it is now.
    optimism = fit.optimism + (fit.ridge - RIDGE) * fit.weights + pulls
    return stage._replace(fit=replace(fit, ridge=RIDGE)).charged(optimism)
