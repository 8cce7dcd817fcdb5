"""Learning again from many halves of a table, side by side."""

from collections.abc import Callable
from copy import copy, deepcopy
from typing import TypeVar

from ..induction.runtime.workers import Workers
from ..learners.base import RuleLearner
from ..model import RuleModel
from .observations import Observations

Result = TypeVar("Result")

#: Up to this size each thread takes whole refits, which keeps it busier than a part of one would.
#: Beyond it a refit has work for all threads, and many halves at once would fill the memory.
_SMALL_TABLE_CELLS = 2_000_000


def on_halves(
    learner: RuleLearner,
    rows: Observations,
    count: int,
    seed: int,
    judge: Callable[[RuleModel], Result],
    report: Callable[[float, str], object],
) -> list[Result]:
    """`judge` of each of `count` refits. Each split of the rows gives two of them."""
    is_small = len(rows.data) * len(rows.data.domain.attributes) <= _SMALL_TABLE_CELLS
    n_threads, n_jobs = (learner._n_threads(), 1) if is_small else (1, learner.n_jobs)
    done: list[int] = []

    def refit(index: int) -> Result:
        half = rows.half([seed, index // 2])
        part = rows.part(rows.weights - half if index % 2 else half)
        try:
            model = _for_one_fit(learner, n_jobs)(part, lambda *_: workers.check())
        except ValueError as error:
            raise ValueError(f"A refit on half of the rows failed. {error}") from error
        model.original_data = model.steps = None
        done.append(index)
        workers.report(len(done) / count, f"Refitted {len(done)} of {count}…")
        return judge(model)

    with Workers(n_threads, report) as workers:
        workers.report(0, "Refitting…")
        return workers.map(refit, range(count), cells=count * _SMALL_TABLE_CELLS)


def with_preprocessors(learner: RuleLearner, *preprocessors: Callable) -> RuleLearner:
    """With these in the place of its own, and of those of the rule learner inside it."""
    learner = copy(learner)
    learner.preprocessors = preprocessors  # type: ignore[assignment]
    if isinstance(inner := getattr(learner, "learner", None), RuleLearner):
        learner.learner = with_preprocessors(inner)
    return learner


def _for_one_fit(learner: RuleLearner, n_jobs: int | None) -> RuleLearner:
    """A copy that no other thread uses. Orange's CN2 keeps its rules on itself during a fit."""
    learner = copy(learner)
    learner.n_jobs = n_jobs
    if isinstance(inner := getattr(learner, "learner", None), RuleLearner):
        learner.learner = _for_one_fit(inner, n_jobs)
    elif inner is not None:
        learner.learner = deepcopy(inner)
    return learner
