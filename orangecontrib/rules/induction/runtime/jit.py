"""Compiling kernels: once for all processes where a cache can be written."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numba
from numba.core import event
from numba.extending import register_jitable

_INDUCTION = Path(__file__).parents[1]
# numba renews a cached kernel only when its own file changes, but kernels use other files'
# functions and constants.
_SOURCES = hashlib.sha256(
    b"".join(map(Path.read_bytes, sorted(_INDUCTION.rglob("*.py"))))
).hexdigest()[:8]
# Kernels allocate nothing, and without reference counting they compile much sooner.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Callable) -> Any:
    """A serial kernel that releases the GIL, so that any number of threads may enter it."""
    function.__qualname__ += f"_{_SOURCES}"
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no cache folder is writable
        return numba.njit(nogil=True, **_OPTIONS)(function)


def kernel_part(function: Callable) -> Any:
    """A function for kernels alone to call. With no entry from Python, it compiles sooner."""
    return register_jitable(**_OPTIONS)(function)


class _FirstCompilation(event.Listener):
    def __init__(self, notify: Callable[[], None]) -> None:
        self._pending = [notify]

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].__module__
        if self._pending and module.startswith(__package__.rpartition(".")[0]):
            self._pending.pop()()

    def on_end(self, compilation: event.Event) -> None:
        pass


@contextmanager
def on_compilation(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once if a kernel has to be compiled, rather than loaded, inside the block."""
    with event.install_listener("numba:compile", _FirstCompilation(notify)):
        yield
