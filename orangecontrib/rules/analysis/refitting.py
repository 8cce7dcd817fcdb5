"""Learning again from many halves of a table."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

from Orange.data import Domain

from ..learners.base import RuleLearner
from ..model import RuleModel
from .observations import Observations
from .processes import running_ahead

#: Beyond this size one refit has work for all threads, and copies of the table would be large.
_SMALL_TABLE_CELLS = 2_000_000
#: A process takes some seconds to start, and some hundred megabytes.
_LEAST_SECONDS, _MOST_PROCESSES = 3, 3


def on_halves(
    learner: RuleLearner,
    rows: Observations,
    count: int,
    seed: int,
    columns: Domain,
    report: Callable[[float, str], object],
) -> list[RuleModel]:
    """So many refits, two from each split of the rows. `columns` are those that they learn from."""

    def progress(n_done: int) -> None:
        report(n_done / count, f"Refitted {n_done} of {count}…")

    start = perf_counter()
    first = _refit(learner, rows, seed, 0, lambda *_: progress(0))
    is_small = len(rows.data) * len(rows.data.domain.attributes) <= _SMALL_TABLE_CELLS
    is_long = (perf_counter() - start) * (count - 1) > _LEAST_SECONDS
    n_threads = learner.n_threads()
    n_processes = min(n_threads - 1, _MOST_PROCESSES) if is_small and is_long else 0

    learner = learner.with_parameters(n_jobs=n_threads // (n_processes + 1))
    task = partial(_refit, learner, rows, seed)
    shared = [part for domain in (rows.data.domain, columns) for part in (domain, *domain)]
    with running_ahead(task, count, n_processes, shared) as done:
        done[0] = first
        for index in range(count):
            if index not in done:
                done[index] = task(index, lambda *_: progress(len(done)))
        return [done[index] for index in range(count)]


def _refit(
    learner: RuleLearner,
    rows: Observations,
    seed: int,
    index: int,
    progress: Callable | None = None,
) -> RuleModel:
    half = rows.half([seed, index // 2])
    try:
        model = learner(rows.part(rows.weights - half if index % 2 else half), progress)
    except ValueError as error:
        raise ValueError(f"A refit on half of the rows failed. {error}") from error
    model.original_data = model.steps = None
    return model
