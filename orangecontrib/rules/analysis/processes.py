"""Further Python processes that run ahead on a list of tasks.

A fit of a small table holds the GIL for most of its time, so threads gain little. multiprocessing
would run the user's script again on Windows and macOS, or fork the canvas with its threads. joblib
notices a cancel only when a task ends, and then also stops every other run that shares its pool.

The caller never waits for these processes. It does each task that they have not done yet, so one
that starts slowly or fails costs only speed.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

#: Idle BLAS threads go on spinning, and would take the other processes' cores.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class _OneBlasThread:
    """The limit holds for the whole process, so the last of the runs that overlap lifts it."""

    def __init__(self) -> None:
        self._lock, self._runs = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._runs:
                self._limit = threadpool_limits(1, "blas")
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._runs -= 1
            if not self._runs:
                self._limit.restore_original_limits()


_one_blas_thread = _OneBlasThread()


@contextmanager
def running_ahead(
    task: Callable[[int], Any], count: int, n_processes: int, shared: Sequence[object]
) -> Iterator[dict[int, Any]]:
    """A dict that fills with `task(index)`, from the last index down, until the block ends.

    Where a result refers to one of the `shared` objects, it gets the caller's own and not a copy.
    """
    results: dict[int, Any] = {}
    started = []
    try:
        # In an application that embeds Python, the executable is that application.
        if n_processes and Path(sys.executable).name.lower().startswith("python"):
            with suppress(OSError, pickle.PicklingError, AttributeError, TypeError):
                job = pickle.dumps((task, shared))
                for first in range(n_processes):
                    indices = range(count - 1 - first, -1, -n_processes)
                    process, message = _start(), job + pickle.dumps(indices)
                    reader = threading.Thread(
                        target=_read, args=(process, message, shared, results)
                    )
                    started.append((process, reader))
                    reader.start()
        with _one_blas_thread if started else nullcontext():
            yield results
    finally:
        for process, reader in started:
            process.kill()
            reader.join()


def _start() -> subprocess.Popen:
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, **_ONE_THREAD, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _read(process: Any, message: bytes, shared: Sequence[object], results: dict[int, Any]) -> None:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, place: int) -> object:
            return shared[place]

    # The process is killed at any point. If a task fails there, it will fail for the caller too.
    with suppress(Exception), process:
        process.stdin.write(message)
        process.stdin.close()
        while True:
            index, result = Unpickler(process.stdout).load()
            results[index] = result


def _serve() -> None:
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    (task, shared), indices = pickle.load(sys.stdin.buffer), pickle.load(sys.stdin.buffer)
    places = {id(item): place for place, item in enumerate(shared)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, item: object) -> int | None:
            return places.get(id(item))

    for index in indices:
        Pickler(output).dump((index, task(index)))
        output.flush()


if __name__ == "__main__":
    _serve()
