"""Choosing rules on a sample of a large table."""

import math
from dataclasses import replace
from typing import TypeVar

import numpy as np

from .classes import ClassProblem
from .problem import Problem

AnyProblem = TypeVar("AnyProblem", bound=Problem)

#: The smallest sample has so many rows, or more, to hold so many of the rarest class.
#: With graded conditions it is smaller, since each row is then a group of its own in the solver.
_ROWS, _GRADED_ROWS = 24_000, 5000
_ROWS_OF_CLASS = 200
_MOST_ROWS = 200_000
#: Each sample is so many times the last. One of over this share of the table saves nothing.
_GROWTH, _LARGEST_SHARE = 6, 0.75
#: The commonest class is thinned to so many rows for each of the others', but not below so many.
_CONTROLS, _FEWEST_CONTROLS = 4, 8000


def sample_sizes(problem: Problem) -> list[int]:
    """Ever larger samples. A small table has none."""
    n_rows = len(problem.y)
    needed = _ROWS_OF_CLASS * n_rows / np.bincount(problem.y).min()
    least = _GRADED_ROWS if problem.ramps else _ROWS
    size, sizes = math.ceil(min(max(needed, least), _MOST_ROWS)), []
    while size <= _LARGEST_SHARE * n_rows:
        sizes.append(size)
        size *= _GROWTH
    return sizes


def sampled(problem: AnyProblem, size: int) -> AnyProblem:
    return _part(problem, np.full(problem.y.max() + 1, size / len(problem.y)))


def thinned(problem: ClassProblem) -> ClassProblem:
    """With fewer rows of a class that far outnumbers the others, as in a case-control study.

    That changes only the intercepts, and costs at most a fifth of the information.
    """
    rows = np.bincount(problem.y)
    shares, commonest = np.ones(len(rows)), rows.argmax()
    shares[commonest] = max(_CONTROLS * (rows.sum() - rows.max()), _FEWEST_CONTROLS) / rows.max()
    return _part(problem, shares) if shares[commonest] <= _LARGEST_SHARE else problem


def _part(problem: AnyProblem, shares: np.ndarray) -> AnyProblem:
    """A share of each class's observations, and at least one. The rows' order is random."""
    y, units, settings = problem.y, problem.binned.units, problem.settings
    taken = np.ceil(units.observations * shares[y] - np.arange(len(y)) / len(y)).astype(np.int64)
    for absent in np.flatnonzero(np.bincount(y, taken) == 0):
        taken[np.argmax(y == absent)] = 1
    rows = np.flatnonzero(taken)
    limits = settings.limits._replace(min_coverage=shares.min() * settings.limits.min_coverage)
    settings = settings._replace(limits=limits, min_improved=shares.min() * settings.min_improved)
    kept = tuple(rule._replace(optimism=shares.min() * rule.optimism) for rule in problem.kept)
    return replace(problem.part(rows, taken[rows]), settings=settings, kept=kept)
