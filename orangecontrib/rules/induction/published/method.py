"""The whole method: the null, covering, the tests of significance, then the weights."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..chance.null import null_locations
from ..fit.pool import Pool
from ..fit.problem import Candidate, Problem
from ..fit.selection import LEAST_GAIN, Stage, select
from ..refined.refinement import refine
from ..refined.residuals import residual_rules
from ..refined.samples import sample_sizes, sampled
from ..search.beam import search
from ..search.scores import chi_score
from ..table.binning import NUMERIC_BINS
from ..table.cuts import sharpened
from ..table.terms import Terms, merge, split
from .covering import cover, sub_rules

ROUNDS = 100
#: To seed refinement or to place exact cuts, covering only has to find the few rules that are
#: best alone, each for a fair share of its class.
_BRIEF_ROUNDS = 5
_BRIEF_SHARE = 0.01
#: How many of a class's rules have their exact cuts added to the bins.
_STRONG_RULES = 5
#: New cuts can show rules that were hidden inside a bin, which need cuts of their own.
_CUT_PASSES = 3


def induce(problem: Problem, targets: Sequence[int]) -> Iterator[Stage]:
    """The model after each step of learning rules for `targets`. The last one is final."""
    settings, workers = problem.settings, problem.workers
    workers.report(0.05, "Measuring what chance can do…")
    priors = {target: problem.class_counts[target] / problem.total for target in targets}
    problem.mu = null_locations(
        problem.binned, priors, settings.limits, settings.nsampling, settings.seed, workers,
        progress=(0.05, 0.35),
    )  # fmt: skip

    workers.report(0.35, "Searching for rules…")
    # Refinement moves cuts by itself, but not to tell apart classes that share a bin.
    for _ in range(_CUT_PASSES if problem.has_many_classes or not settings.refine else 0):
        if not _add_exact_cuts(problem, _cover_all(problem, briefly=True)):
            break
    candidates = _cover_all(problem, briefly=settings.refine)
    start = 0.45 if settings.refine else 0.7
    stages = (refine if settings.refine else select)(problem, candidates)

    workers.report(start, "Weighing the rules…")
    for stage in stages:
        size = len(stage.rules)
        workers.report(start + (0.99 - start) * size / (settings.max_rules or size + 30))
        yield stage


def strongest_candidate(problem: Problem) -> Candidate | None:
    """Of the rules that some `rule_sig` lets in, the one that is least likely to be chance."""
    lenient = replace(problem, settings=problem.settings._replace(rule_sig=1.0))
    found, empty = _cover_all(lenient, problem.settings.refine), Stage.empty(lenient).fit
    if problem.settings.refine:
        found += residual_rules(lenient, empty, problem.mu)
    pool = Pool(lenient)
    pool.extend(found)
    gaining = [c for c, gain in zip(pool.candidates, pool.gains(empty)) if gain >= LEAST_GAIN]
    return min(gaining, key=lambda candidate: candidate.log_chance, default=None)


def strongest_rule(problem: Problem) -> Candidate | None:
    """The rule that is least likely to be chance, even if it fails every test."""
    binned, found = problem.binned, []
    for target in problem.mu:
        score = chi_score(problem.in_class(target), binned.weights)
        beam = search(binned.grid, score, problem.settings.limits, problem.workers)
        found += [problem.corrected(beam.path(node, binned), target) for node in beam.best]
    return min(found, key=lambda candidate: candidate.log_chance, default=None)


def _cover_all(problem: Problem, briefly: bool) -> list[Candidate]:
    """The significant rules of covering, with their significant sub-rules."""
    sizes = sample_sizes(problem)
    # Even a sample of a very large table shows those few. They are judged on all the rows.
    searched = sampled(problem, sizes[1]) if briefly and len(sizes) > 1 else problem
    settings, least_rows = searched.settings, problem.settings.limits.min_coverage * (1 - 1e-9)
    rounds, share = (_BRIEF_ROUNDS, _BRIEF_SHARE) if briefly else (ROUNDS, 0.0)

    def candidates_of(target: int) -> list[Candidate]:
        min_improved = max(settings.min_improved, share * searched.class_counts[target])
        paths = cover(searched, target, rounds, min_improved)
        if not settings.refine:
            paths += _widest_sets(problem, target)
        if settings.add_sub_rules:
            paths += [part for path in paths for part in sub_rules(path)]
        judged = []
        for path in dict.fromkeys(paths):
            problem.workers.check()
            judged.append(problem.corrected(path, target))
        return [c for c in judged if c.log_chance < settings.log_level and c.n >= least_rows]

    found = problem.workers.map(candidates_of, list(problem.mu), 4 * problem.binned.codes.size)
    return [candidate for of_class in found for candidate in of_class]


def _widest_sets(problem: Problem, target: int) -> list[Terms]:
    """The most significant conditions, where they are sets from a column of many categories.

    Covering goes by quality, and can spend all its rounds on the luckiest parts of such a set.
    """
    binned = problem.binned
    many = binned.categorical & (binned.n_bins > NUMERIC_BINS)
    if not many.any():
        return []
    score = chi_score(problem.in_class(target), binned.weights)
    beam = search(
        binned.grid, score, problem.settings.limits._replace(max_length=1), problem.workers
    )
    paths = (beam.path(node, binned) for node in beam.nodes)
    return [path for path in paths if many[path[0].column]]


def _add_exact_cuts(problem: Problem, candidates: list[Candidate]) -> bool:
    """Add the best cuts of each class's strongest rules to the bins. False if none gains."""
    cuts: dict[int, set[float]] = defaultdict(set)
    for target in problem.mu:
        of_class = [candidate for candidate in candidates if candidate.target == target]
        for rule in sorted(of_class, key=lambda c: c.log_chance)[:_STRONG_RULES]:
            problem.workers.check()
            path = split(rule.terms)
            for step in set(_sharpened_alone(problem, path, target)) - set(path):
                cuts[step.column].update({step.low, step.high} - {None})  # type: ignore[arg-type]
    for column, values in cuts.items():
        problem.binned.add_cuts(column, values)
    return bool(cuts)


def _sharpened_alone(problem: Problem, path: Terms, target: int) -> Terms:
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
