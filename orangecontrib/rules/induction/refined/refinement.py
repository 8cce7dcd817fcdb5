"""Refinement: forward selection that also searches the residuals, and tidies its rules."""

from collections import deque
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..fit.problem import Candidate, Problem
from ..fit.selection import Stage
from .chooser import Chooser
from .prices import prices, related_columns
from .residuals import residual_rules
from .samples import sample_sizes, sampled, transferred
from .tidying import Tidier

#: Searching every class at every step would take classes² searches.
_CLASSES_PER_STEP = 2
#: A large table that gives so many rules goes on with samples.
_RICH = 8


def refine(problem: Problem, seeds: list[Candidate]) -> Iterator[Stage]:
    """The model after each step, from covering's rules on. The last one is final."""
    stage = Stage.empty(problem)
    yield stage
    found = seeds + residual_rules(problem, stage.fit, problem.mu)
    if not problem.has_signal(found):
        found = residual_rules(problem, stage.fit, problem.mu, pairs=True)
        if not problem.has_signal(found):
            return
    related, sizes = related_columns(problem), sample_sizes(problem)
    for stage in _steps(problem, Stage.empty(problem), found, related):
        yield stage
        if sizes and len(stage.rules) >= _RICH:
            break
    else:
        return

    # More rows would only find weaker rules, for which a full model has no room.
    for part in chain((sampled(problem, size) for size in sizes), [problem]):
        start = transferred(stage, part)
        for stage in _steps(part, start, residual_rules(part, start.fit, part.mu), related):
            yield stage
        if stage.at_limit and part is not problem:
            final = transferred(stage, problem)
            yield final._replace(at_limit=len(final.rules) == len(stage.rules))
            return


def _steps(
    problem: Problem, stage: Stage, found: list[Candidate], related: np.ndarray
) -> Iterator[Stage]:
    """The model after each step from a stage on, until nothing gains."""
    chooser = Chooser(problem, found)
    waiting = deque(problem.mu)  # the classes, the one searched longest ago first
    exhausted = False  # everything has been tried on this stage
    while True:
        tidier = Tidier(problem, prices(problem, stage, related))
        grown = chooser.grown(stage, tidier)
        if grown is not None:
            stage, exhausted = grown._replace(fit=grown.fit.regrouped()), False
            yield stage
            found = residual_rules(problem, stage.fit, _next_targets(stage, waiting))
        elif not exhausted:
            swept, exhausted = chooser.merged(tidier.swept(stage), tidier), True
            found = residual_rules(problem, swept.fit, waiting, pairs=True)
            if swept is not stage or len(waiting) > _CLASSES_PER_STEP:
                found += residual_rules(problem, swept.fit, waiting)
            stage = swept
        else:
            break
        chooser.pool.extend(found)
    stage = tidier.rounded(stage)
    yield stage._replace(at_limit=chooser.held_back and chooser.is_full(stage))


def _next_targets(stage: Stage, waiting: deque[int]) -> list[int]:
    """The class of the last rule, and the one that has waited longest. They go to the back."""
    last = [rule.target for rule in stage.rules[-1:]]
    targets = list(dict.fromkeys([*last, *waiting]))[:_CLASSES_PER_STEP]
    for target in targets:
        waiting.remove(target)
        waiting.append(target)
    return targets
