"""Compiling every kernel in the first fit, so that no later table has to wait for one."""

from collections import deque
from functools import cache

import numpy as np

from ..fit.problem import Problem, Settings
from ..published.method import induce
from ..search.beam import Limits
from ..table.binning import Binned
from ..table.cuts import neighbours
from .workers import Workers


@cache
def warm_up() -> None:
    """Learn from a tiny table. Once the kernels are cached, that takes milliseconds."""
    x = np.arange(40.0)
    settings = Settings(Limits(1, 1), 1, 0.05, None, 1, 0.0, 1.0, False, True, 0)
    with Workers() as workers:
        binned = Binned(lambda _: x, [False], np.ones(len(x)), workers)
        deque(induce(Problem(binned, (x > 20).astype(np.int32), settings, workers), [1]), 0)
    neighbours(x, 20.0)
