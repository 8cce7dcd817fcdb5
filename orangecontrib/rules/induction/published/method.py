"""The published method: covering finds the rules, EVC corrects them, and selection weighs them."""

from collections import defaultdict
from collections.abc import Iterator

from ..fit.classes import ClassProblem
from ..fit.pool import Candidate, Pool
from ..fit.selection import Stage, select
from ..table.terms import split
from .candidates import STRONG_RULES, covering_rules, exact_rules

#: New cuts can show rules that were hidden inside a bin, which need cuts of their own.
_CUT_PASSES = 3


def published_stages(problem: ClassProblem) -> Iterator[Stage]:
    """The model after each step. The last one is final."""
    problem = problem.measured()
    problem.workers.report(0.35, "Searching for rules…")
    for _ in range(_CUT_PASSES):
        if not _add_cuts(
            problem, exact_rules(problem, covering_rules(problem, True), STRONG_RULES)
        ):
            break
    candidates = covering_rules(problem, briefly=False)
    problem.workers.report(0.7, "Weighing the rules…")
    pool = Pool(problem.binned, problem.workers)
    if problem.has_signal(candidates):
        pool.extend([*problem.kept, *candidates])
    return select(problem.first_stage(), pool, problem.settings.max_rules)


def _add_cuts(problem: ClassProblem, rules: list[Candidate]) -> bool:
    """Add the rules' cuts to the bins. False if none is new."""
    binned, cuts = problem.binned, defaultdict(set)
    for step in (step for rule in rules for step in split(rule.terms)):
        for cut in step.low, step.high:
            if cut is not None and cut not in binned.bins[step.column]:
                cuts[step.column].add(cut)
    for column, values in cuts.items():
        binned.add_cuts(column, values)
    return bool(cuts)
