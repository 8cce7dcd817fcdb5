"""Choosing rules on a sample of a large table."""

import math
from dataclasses import replace

import numpy as np

from ..fit.pool import firing
from ..fit.problem import Problem
from ..fit.selection import Stage

#: The smallest sample has so many rows, or more, to hold so many of the rarest class.
_ROWS = 20_000
_ROWS_OF_CLASS = 200
_MOST_ROWS = 200_000
_GROWTH = 4


def sample_sizes(problem: Problem) -> list[int]:
    """Ever larger samples, each of at most half the table. A small table has none."""
    n_rows = len(problem.y)
    needed = _ROWS_OF_CLASS * n_rows / np.bincount(problem.y).min()
    size, sizes = math.ceil(min(max(needed, _ROWS), _MOST_ROWS)), []
    while 2 * size <= n_rows:
        sizes.append(size)
        size *= _GROWTH
    return sizes


def sampled(problem: Problem, size: int) -> Problem:
    """The problem on random rows, with a row of every class among them."""
    settings, n_rows = problem.settings, len(problem.y)
    drawn = np.random.default_rng(settings.seed).choice(n_rows, size, replace=False)
    absent = np.flatnonzero(np.bincount(problem.y[drawn], minlength=len(problem.class_counts)) == 0)
    rows = np.sort(np.r_[drawn, np.array([np.argmax(problem.y == k) for k in absent], dtype=int)])
    share = size / n_rows
    limits = settings.limits._replace(min_coverage=share * settings.limits.min_coverage)
    settings = settings._replace(limits=limits, min_improved=share * settings.min_improved)
    binned = problem.binned.subset(rows)
    return Problem(binned, problem.y[rows], settings, problem.workers, problem.mu)


def transferred(stage: Stage, problem: Problem) -> Stage:
    """The stage's rules, counted and weighed on other rows of the same table."""
    rules, fit = [], Stage.empty(problem).fit
    for rule, weight in zip(stage.rules, stage.fit.weights):
        problem.workers.check()
        if counted := problem.variant(rule, rule.terms):
            rules.append(counted)
            fit = fit.adding(
                firing(problem.binned, rule.terms), rule.target, counted.optimism, weight
            )
    return Stage.solving(tuple(rules), replace(fit, intercepts=stage.fit.intercepts))
