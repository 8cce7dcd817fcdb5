"""Choosing rules on a sample of a large table."""

import math
from dataclasses import replace

import numpy as np

from .problem import Problem

#: The smallest sample has so many rows, or more, to hold so many of the rarest class.
_ROWS = 15_000
_ROWS_OF_CLASS = 200
_MOST_ROWS = 200_000
_GROWTH = 6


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
    """The problem on its first rows, whose order is random, and on a row of every class."""
    settings, share = problem.settings, size / len(problem.y)
    absent = np.bincount(problem.y[:size], minlength=len(problem.class_counts)) == 0
    others = [np.argmax(problem.y == k) for k in np.flatnonzero(absent)]
    rows = np.append(np.arange(size), others).astype(np.intp)
    limits = settings.limits._replace(min_coverage=share * settings.limits.min_coverage)
    settings = settings._replace(limits=limits, min_improved=share * settings.min_improved)
    return replace(
        problem, binned=problem.binned.subset(rows), y=problem.y[rows], settings=settings
    )
