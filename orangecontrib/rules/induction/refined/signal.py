"""Whether a table holds any rule at all."""

import math

from ..fit.classes import ClassProblem
from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..published.candidates import STRONG_RULES, covering_rules, exact_rules, strongest_rules

#: A condition this much less likely than the level is significant even by a quick null.
_BEYOND_DOUBT = 0.01


def significant_rules(problem: Problem) -> list[Candidate]:
    """None unless one passes the test of the whole model. Most tables pass by one condition."""
    limits = problem.settings.limits._replace(max_length=1)
    singles: list[Candidate] = []
    for target in problem.targets:
        score = problem.score(target)
        singles += (problem.corrected(p, target) for p in problem.paths(target, score, limits))
    if any(rule.log_chance < math.log(_BEYOND_DOUBT * problem.level) for rule in singles):
        return singles
    seeds = seed_rules(problem.measured())
    return seeds if problem.has_signal(seeds) else []


def seed_rules(problem: Problem) -> list[Candidate]:
    """Significant rules, each judged alone: covering's first few, and the strongest."""
    if not isinstance(problem, ClassProblem):
        return _significant(problem, strongest_rules(problem))
    seeds = covering_rules(problem, briefly=True)
    if not problem.has_signal(seeds):
        seeds += _significant(problem, strongest_rules(problem))
    return seeds + exact_rules(problem, seeds, min(problem.n_targets - 1, STRONG_RULES))


def _significant(problem: Problem, rules: list[Candidate]) -> list[Candidate]:
    return [rule for rule in rules if rule.log_chance < problem.settings.log_level]
