"""The threads of one fit, with its progress and cancelling."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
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
    """

    def __init__(
        self, n_threads: int = 1, callback: Callable[[float, str], object] | None = None
    ) -> None:
        self.n_threads = n_threads
        self._callback = callback
        self._owner = threading.get_ident()
        self._pool = ThreadPoolExecutor(n_threads, thread_name_prefix="rules")
        self._unfinished: set[Future] = set()
        self._stopped = False
        self._fraction, self._message, self._notice = 0.0, "", ""
        self._last_tick = 0.0

    def announce(self, notice: str) -> None:
        """Show this in the place of every later message."""
        self._notice, self._last_tick = notice, 0.0
        self.check()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped = True
        self._pool.shutdown(cancel_futures=True)

    def report(self, fraction: float = 0.0, message: str | None = None) -> None:
        """Say how far the fit is. Progress never goes back, and a new message shows at once."""
        self._fraction = max(self._fraction, fraction)
        if message is not None and message != self._message:
            self._message, self._last_tick = message, 0.0
        self.check()

    def check(self) -> None:
        """Raise if the fit was cancelled. Long loops call this."""
        if self._stopped:
            raise CancelledError
        if (
            self._callback is not None
            and threading.get_ident() == self._owner
            and time.monotonic() - self._last_tick > _TICK_SECONDS
        ):
            self._last_tick = time.monotonic()
            self._callback(self._fraction, self._notice or self._message)

    def threads_for(self, cells: float) -> int:
        """How many threads can share work of this size: inside a task, its own and the idle."""
        free = self.n_threads - len(self._unfinished) + (threading.get_ident() != self._owner)
        return max(1, min(free, int(cells // _CELLS_PER_THREAD)))

    def shares(self, n_items: int, cells: float, most_items: float = math.inf) -> list[slice]:
        """Even runs of items: few, since a handover is slow, yet short enough for a cancel."""
        threads = self.threads_for(cells)
        needed = max(cells / _CELLS_PER_TASK, n_items / most_items, 1)
        count = min(n_items, threads * math.ceil(needed / threads))
        return [slice(i * n_items // count, (i + 1) * n_items // count) for i in range(count)]

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], cells: float
    ) -> list[Result]:
        """`function` of each item, where all together go through about `cells` cells."""

        def checked(item: Item) -> Result:
            self.check()
            return function(item)

        if len(items) < 2 or self.threads_for(cells) < 2:
            return [checked(item) for item in items]
        if threading.get_ident() != self._owner:
            # A task takes back whatever no other thread has begun, so tasks never deadlock.
            offers = [self._submit(checked, item) for item in items[1:]]
            rest = (checked(i) if f.cancel() else f.result() for f, i in zip(offers, items[1:]))
            return [checked(items[0]), *rest]
        futures = [self._submit(checked, item) for item in items]
        pending = set(futures)
        while pending:
            done, pending = wait(pending, _TICK_SECONDS, FIRST_EXCEPTION)
            for future in done:
                future.result()
            self.check()
        self._unfinished.clear()
        return [future.result() for future in futures]

    def _submit(self, function: Callable[[Item], Result], item: Item) -> Future[Result]:
        future = self._pool.submit(function, item)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future
