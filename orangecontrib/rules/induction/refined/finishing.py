"""The last touches to a chosen model: round cuts, a rule for each class, and honest weights."""

import math
from collections.abc import Sequence

import numpy as np

from ..chance import evc
from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.selection import Stage
from ..table.cuts import TIE, is_cut, rounded, sharpened
from ..table.terms import Term, Terms, merge, split
from .objective import Objective


def finished(objective: Objective, stage: Stage, seeds: Sequence[Candidate]) -> Stage:
    """`seeds` are significant rules, for classes that have none."""
    polished = _completed(objective, _rounded(objective, stage), seeds)
    polished = polished._replace(at_limit=stage.at_limit)
    # Significant rules that leave no row wrong owe next to nothing to luck.
    if objective.is_crisp and not polished.fit.is_flawless:
        return polished.charged(_luck(objective, polished))
    return (
        polished.charged(_pull(objective, polished)) if objective.problem.settings.m else polished
    )


def _rounded(objective: Objective, stage: Stage) -> Stage:
    """With round numbers for cuts, wherever that costs next to nothing."""
    problem, tolerance = objective.problem, min(TIE, objective.price)
    is_flawless = objective.is_crisp and stage.fit.is_flawless

    def rounder(index: int) -> Candidate | None:
        rule = stage.rules[index]
        if rule.is_kept:
            return None
        path, gains = split(rule.terms), stage.fit.row_gains(index)
        if is_flawless:
            path, gains = _tightened(problem, rule)
        path = rounded(problem.binned, path, gains, tolerance)
        return None if merge(path) == rule.terms else objective.candidate(merge(path), rule.target)

    indices = range(len(stage.rules))
    found = problem.workers.map(rounder, indices, len(indices) * len(problem.y))
    changes: dict[int, Candidate] = {}
    for index, rule in enumerate(found):
        if rule and rule not in (*stage.rules, *changes.values()):
            changes[index] = rule
    weights = stage.fit.weights[list(changes)].tolist()
    return stage.changed(problem.binned, list(changes.values()), changes, weights)


def _tightened(problem: Problem, rule: Candidate) -> tuple[Terms, np.ndarray]:
    """A rule of a flawless model, cut back from rows where only a heavier rule keeps it right.

    It comes with gains per row that hold its cuts there.
    """
    binned, path = problem.binned, split(rule.terms)
    own = problem.in_class(rule.target)
    gains = binned.weights * np.where(own, problem.total * binned.mask(path), -1.0)
    for step in filter(is_cut, path if len(path) < problem.settings.limits.max_length else ()):
        end = (
            Term(step.column, high=math.inf)
            if step.high is None
            else Term(step.column, low=-math.inf)
        )
        closed = sharpened(binned, (*path, end), gains)
        # A new end is for a rule that was mostly wrong without it.
        if 2 * problem.count(closed, rule.target)[0] <= problem.count(path, rule.target)[0]:
            path = split(merge(closed))
    return sharpened(binned, path, gains), gains


def _completed(objective: Objective, stage: Stage, seeds: Sequence[Candidate]) -> Stage:
    """Among several classes one can be left to the intercepts, but then nothing describes it."""
    problem = objective.problem
    if len(problem.class_counts) < 3 or not stage.rules:
        return stage
    bare = set(problem.laws) - {rule.target for rule in stage.rules}
    best: dict[int, Candidate] = {}
    for seed in sorted(seeds, key=lambda seed: seed.log_chance):
        if seed.target in bare and (rule := objective.candidate(seed.terms, seed.target)):
            best.setdefault(seed.target, rule)
    room = (problem.settings.max_rules or len(stage.rules) + len(best)) - len(stage.rules)
    return stage.changed(problem.binned, list(best.values())[:room])


def _luck(objective: Objective, stage: Stage) -> np.ndarray:
    """Each rule's optimism by EVC. One that is only significant given the others is judged so."""
    problem, fit = objective.problem, stage.fit

    def optimism(rule: Candidate, weight: float, variance: float) -> float:
        if rule.is_kept:
            return rule.optimism
        path = split(rule.terms)
        alone = problem.corrected(path, rule.target)
        if alone.log_chance < problem.settings.log_level:
            return alone.optimism
        # EVC takes z from √χ down to √χ̃; the variance turns that into rows.
        chi = weight**2 / variance
        corrected = evc.corrected_chi(chi, *problem.law(path, rule.target))
        return min(alone.optimism, (math.sqrt(chi) - math.sqrt(corrected)) / math.sqrt(variance))

    return np.array(list(map(optimism, stage.rules, fit.weights, fit.variances)))


def _pull(objective: Objective, stage: Stage) -> np.ndarray:
    """The optimism that moves each rule's quality towards the prior, as if by m rows."""
    problem, m = objective.problem, objective.problem.settings.m
    pulls = []
    for rule, quality in zip(stage.rules, stage.qualities(problem.binned)):
        n = problem.count(rule.terms, rule.target)[0]
        prior = problem.class_counts[rule.target] / problem.total
        pulls.append(max(quality - prior, 0) * n * m / (n + m) if n else 0.0)
    return stage.fit.optimism + pulls
