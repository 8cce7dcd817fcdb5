"""Rules that are good alone, each judged by EVC. Both methods start from them."""

import math
from collections import defaultdict

import numpy as np

from ..fit.classes import ClassProblem
from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.samples import sample_sizes, sampled
from ..search.pairs import hidden_start
from ..table.binning import NUMERIC_BINS
from ..table.cuts import sharpened
from ..table.terms import Terms, merge, split
from .covering import cover, sub_rules

ROUNDS = 100
#: To give seeds or to place exact cuts, covering only has to find the few rules that are best
#: alone, each for a fair share of its class.
_BRIEF_ROUNDS = 5
_BRIEF_SHARE = 0.01
#: For how many of a class's rules exact cuts are worth seeking.
STRONG_RULES = 5


def covering_rules(problem: ClassProblem, briefly: bool) -> list[Candidate]:
    """The significant rules of covering, with their significant sub-rules."""
    sizes = sample_sizes(problem)
    # Even a sample of a large table shows those few. They are judged on all the rows.
    searched = sampled(problem, sizes[0]) if briefly and sizes else problem
    settings = searched.settings
    rounds, share = (_BRIEF_ROUNDS, _BRIEF_SHARE) if briefly else (ROUNDS, 0.0)

    def candidates_of(target: int) -> list[Candidate]:
        min_improved = max(settings.min_improved, share * searched.class_counts[target])
        paths = cover(searched, target, rounds, min_improved) + _widest_sets(problem, target)
        if settings.add_sub_rules:
            paths += [part for path in paths for part in sub_rules(path)]
        return [c for c in _judged(problem, paths, target) if c.log_chance < settings.log_level]

    found = problem.workers.map(candidates_of, problem.targets, 4 * problem.binned.codes.size)
    return [candidate for of_class in found for candidate in of_class]


def strongest_rules(problem: Problem) -> list[Candidate]:
    """The rules of the highest χ, significant or not, and those on a hidden pair of columns."""
    binned, limits, found = problem.binned, problem.settings.limits, []
    for target in problem.targets:
        score = problem.score(target)
        paths = problem.paths(target, score, limits)
        prior = problem.first_stage().fit.row_means(target)
        first = hidden_start(
            binned, problem.loss.derivatives(target, prior), problem.settings.rule_sig
        )
        if first and limits.max_length > 1:
            shorter = limits._replace(max_length=limits.max_length - 1)
            paths += problem.paths(target, score, shorter, (first,))
        found += _judged(problem, paths, target)
    return found


def exact_rules(problem: ClassProblem, rules: list[Candidate], per_class: int) -> list[Candidate]:
    """Each class's strongest rules, where cuts that lie inside a bin make them stronger."""
    by_class = defaultdict(list)
    for rule in sorted(rules, key=lambda rule: rule.log_chance):
        by_class[rule.target].append(split(rule.terms))

    def of_class(target: int) -> list[Candidate]:
        paths = by_class[target][:per_class]
        moved = (_sharpened_alone(problem, path, target) for path in paths)
        return _judged(problem, [path for path in moved if path not in paths], target)

    found = problem.workers.map(of_class, sorted(by_class), problem.binned.codes.size)
    return [candidate for of_class in found for candidate in of_class]


def _judged(problem: Problem, paths: list[Terms], target: int) -> list[Candidate]:
    least_rows, judged = problem.settings.limits.min_coverage * (1 - 1e-9), []
    for path in dict.fromkeys(paths):
        problem.workers.check()
        enough = problem.support(path, target)[0] >= max(least_rows, 1e-300)
        if enough and problem.knowledge.admits(merge(path), target):
            judged.append(problem.corrected(path, target))
    return judged


def _widest_sets(problem: ClassProblem, target: int) -> list[Terms]:
    """The most significant conditions, where they are sets from a column of many categories.

    Covering goes by quality, and can spend all its rounds on the luckiest parts of such a set.
    """
    binned = problem.binned
    many = binned.categorical & (binned.n_bins > NUMERIC_BINS)
    if not many.any():
        return []
    score = problem.score(target)
    paths = problem.paths(target, score, problem.settings.limits._replace(max_length=1))
    return [path for path in paths if many[path[0].column]]


def _sharpened_alone(problem: ClassProblem, path: Terms, target: int) -> Terms:
    """The path with the cuts that best part its own class rate from the rate outside it."""
    for _ in range(3):
        n, s = problem.count(path, target)
        inside = (s + 0.5) / (n + 1)
        outside = (problem.class_counts[target] - s + 0.5) / (problem.total - n + 1)
        hit, miss = math.log(inside / outside), math.log((1 - inside) / (1 - outside))
        gain = problem.binned.weights * np.where(problem.in_class(target), hit, miss)
        moved = sharpened(problem.binned, path, gain)
        if moved == path:
            break
        path = split(merge(moved))
    return path
