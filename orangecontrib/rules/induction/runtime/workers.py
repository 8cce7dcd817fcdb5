"""The threads of one fit, with its progress and cancelling."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_TICK_SECONDS = 0.05
#: Below this many cells to a task, handing it to a thread costs more than it saves.
_CELLS_PER_THREAD = 100_000
_CELLS_PER_TASK = 10_000_000


class Workers:
    """A thread pool that reports to `callback(fraction, message)` and stops when that raises.

    Only the thread that made it calls the callback. Results never depend on `n_threads`.

    A thread that waits for tasks runs tasks meanwhile, unlike with ThreadPoolExecutor. So a
    task can share its work with the idle, and the caller's core stays in use: tasks take
    milliseconds, and the system is slower than that to move a thread onto a free core.
    """

    def __init__(
        self, n_threads: int = 1, callback: Callable[[float, str], object] | None = None
    ) -> None:
        self.n_threads = n_threads
        self._callback = callback
        self._owner = threading.get_ident()
        self._threads: list[threading.Thread] = []
        self._queue: deque[Callable[[], None]] = deque()
        self._unfinished = 0
        self._changed = threading.Condition()
        self._error: BaseException | None = None
        self._fraction, self._message, self._notice = 0.0, "", ""
        self._last_tick = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(CancelledError())
        for thread in self._threads:
            thread.join()

    def announce(self, notice: str) -> None:
        """Show this in the place of every later message."""
        self._notice, self._last_tick = notice, 0.0
        self.check()

    def report(self, fraction: float = 0.0, message: str | None = None) -> None:
        """Say how far the fit is. Progress never goes back, and a new message shows at once."""
        self._fraction = max(self._fraction, fraction)
        if message is not None and message != self._message:
            self._message, self._last_tick = message, 0.0
        self.check()

    def check(self) -> None:
        """Raise if the fit was cancelled or a task failed. Long loops call this."""
        if self._error is not None:
            # A stored error would keep each frame that it passes, and the table with them.
            raise CancelledError if isinstance(self._error, CancelledError) else self._error
        if (
            self._callback is not None
            and threading.get_ident() == self._owner
            and time.monotonic() - self._last_tick > _TICK_SECONDS
        ):
            self._last_tick = time.monotonic()
            self._callback(self._fraction, self._notice or self._message)

    def threads_for(self, cells: float) -> int:
        """How many threads can share work of this size: the caller's own, and the idle."""
        free = self.n_threads - max(self._unfinished - 1, 0)
        return max(1, min(free, int(cells // _CELLS_PER_THREAD)))

    def runs(self, n_items: int, cells: float, most_items: float = math.inf) -> list[slice]:
        """Even runs of items: few, since a handover is slow, yet short enough for a cancel."""
        threads = self.threads_for(cells)
        needed = max(cells / _CELLS_PER_TASK, n_items / most_items, 1)
        count = min(n_items, threads * math.ceil(needed / threads))
        return [slice(i * n_items // count, (i + 1) * n_items // count) for i in range(count)]

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], cells: float
    ) -> list[Result]:
        """`function` of each item, where all together go through about `cells` cells."""
        results: dict[int, Result] = {}

        def run(index: int) -> None:
            result = function(items[index])
            with self._changed:
                results[index] = result
                self._unfinished -= 1
                if len(results) == len(items):
                    self._changed.notify_all()

        if len(items) < 2 or self.threads_for(cells) < 2:
            for index, item in enumerate(items):
                self.check()
                results[index] = function(item)
        else:
            with self._changed:
                self._queue.extend(partial(run, index) for index in range(len(items)))
                self._unfinished += len(items)
                self._changed.notify(len(items) - 1)
                while self._error is None and len(self._threads) < self.n_threads - 1:
                    self._threads.append(threading.Thread(target=self._serve, name="rules"))
                    self._threads[-1].start()
            self._work_until(lambda: len(results) == len(items))
        return [results[index] for index in range(len(items))]

    def _work_until(self, done: Callable[[], bool]) -> None:
        while True:
            self.check()
            with self._changed:
                if done():
                    return
                if not self._queue:
                    if self._error is None:
                        self._changed.wait(_TICK_SECONDS)
                    continue
                task = self._queue.popleft()
            task()

    def _serve(self) -> None:
        try:
            self._work_until(lambda: False)
        except BaseException as error:
            self._stop(error)

    def _stop(self, error: BaseException) -> None:
        with self._changed:
            self._error = self._error or error
            self._queue.clear()
            self._changed.notify_all()
