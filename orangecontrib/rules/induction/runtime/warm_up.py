"""Compiling every kernel in the first fit, so that no later table has to wait for one."""

from collections import deque
from functools import cache

import numpy as np

from ..fit.classes import ClassProblem
from ..fit.problem import Settings
from ..refined.method import refined_stages
from ..refined.reference.mixture import fit_reference
from ..search.beam import Limits
from ..table.binning import Binned
from ..table.cuts import neighbours
from ..table.ramps import Ramps
from .workers import Workers


@cache
def warm_up() -> None:
    """Learn from a tiny table. Once the kernels are cached, that takes milliseconds."""
    x, weights, limits = np.arange(40.0), np.ones(40), Limits(1, 1)
    y = ((x > 20) | (x == 5)).astype(np.int32)
    with Workers() as workers:
        binned = Binned(lambda _: x, [False], weights, workers)
        problem = ClassProblem(
            binned, y, Settings(limits, max_rules=1, n_shuffles=1), workers, (1,)
        )
        deque(refined_stages(problem), 0)
        fit_reference(problem, tested=False)
        Ramps(binned).best(binned, np.ones((len(x), 4)), 1)
    neighbours(x, 20.0)
