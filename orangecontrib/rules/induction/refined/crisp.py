"""Rules against the true labels, at the price of significance."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..fit.pool import Candidate
from ..fit.problem import Problem
from ..fit.samples import sample_sizes, sampled
from ..fit.selection import Stage
from .moves import Descent
from .objective import Objective


def crisp_stages(problem: Problem, seeds: Sequence[Candidate]) -> Iterator[Stage]:
    """The model after each step.

    Rules are first chosen at a lenient price, since some only earn theirs together. A large table
    does that on samples.
    """
    stage, is_full = None, False
    for size in sample_sizes(problem) or [0]:
        lenient = Objective.crisp(sampled(problem, size) if size else problem, lenient=True)
        descent = Descent(lenient, () if stage and stage.rules else seeds)
        [stage] = deque(descent.stages(_carried_over(stage, lenient), thoroughly=False), maxlen=1)
        # More rows would only find weaker rules, for which a full model has no room.
        if is_full := bool(size and stage.at_limit):
            break
    strict = Objective.crisp(problem)
    start = _carried_over(stage, strict)
    descent = Descent(strict, () if start.rules else seeds)
    if is_full and len(descent.pruned(start).rules) == problem.settings.max_rules:
        yield start._replace(at_limit=True)
    else:
        yield from descent.stages(start)


def flawless_from(problem: Problem, stage: Stage) -> Stage | None:
    """Significant rules that get every row right, if another objective's stage leads to such."""
    counts = problem.loss.totals(stage.fit.group, len(stage.fit.counts))
    if not replace(stage.fit, loss=problem.loss, counts=counts).is_flawless:
        return None
    strict = Objective.crisp(problem)
    [stage] = deque(Descent(strict, ()).stages(_carried_over(stage, strict)), maxlen=1)
    return stage if stage.fit.is_flawless else None


def _carried_over(stage: Stage | None, objective: Objective) -> Stage:
    """The stage's rules, weighed on the objective's rows."""
    start = objective.first_stage()
    if stage is None:
        return start
    if stage.fit.loss is objective.loss:
        return stage._replace(at_limit=False)
    found = [None if rule.is_kept else objective.candidate(*rule[:2]) for rule in stage.rules]
    rules, allowed = [rule for rule in found if rule], [rule is not None for rule in found]
    start = (
        start._replace(fit=replace(start.fit, intercepts=stage.fit.intercepts)) if rules else start
    )
    return start.changed(objective.problem.binned, rules, (), stage.fit.weights[allowed].tolist())
