"""Compiling kernels: once for all processes where a cache can be written.

numba's `cache=True` looks for a folder at import, on Windows perhaps without end, and fails the
call if a file is damaged or the disk is full. It has no public way to change that, nor to turn off
reference counting. So this file, and no other, uses its private `_cache`, `_impl_class`,
`_locator_classes` and `_nrt`.
"""

import hashlib
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
from numba.core import caching, event, serialize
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
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = _OptionalCache(function)
    return dispatcher


def kernel_part(function: Callable) -> Any:
    """A function for kernels alone to call. With no entry from Python, it compiles sooner."""
    return register_jitable(**_OPTIONS)(function)


class _OptionalCache(caching.NullCache):
    """Opened at the kernel's first call. Whatever goes wrong with it only costs a compile."""

    def __init__(self, function: Callable) -> None:
        self._function = function

    @cached_property
    def _files(self) -> Any:
        try:
            return _CheckedCache(self._function)
        except Exception:  # no folder is writable
            return caching.NullCache()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return self._files.load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            # numba reads the index before it saves, so a damaged one would stay for good.
            with suppress(OSError):
                for path in Path(self._files.cache_path).glob(f"*.{self._function.__qualname__}-*"):
                    path.unlink()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            self._files.save_overload(signature, compiled)


class _SingleProbe:
    """Tries a folder once. numba's `tempfile` takes Windows' "denied" for a name that is taken."""

    def ensure_cache_path(self: Any) -> None:
        probe = Path(self.get_cache_path(), uuid4().hex)
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()


class _CheckedCode(caching.CompileResultCacheImpl):
    """Stored with a checksum, since damaged machine code would end the process."""

    # numba's own folders, in its order: NUMBA_CACHE_DIR, beside the source, the user's cache.
    _locator_classes: Any = [
        type(locator.__name__, (_SingleProbe, locator), {})
        for locator in caching.CompileResultCacheImpl._locator_classes
    ]

    def reduce(self, compiled: Any) -> tuple[bytes, bytes]:
        code = serialize.dumps(super().reduce(compiled))
        return code, hashlib.sha256(code).digest()

    def rebuild(self, context: Any, stored: tuple[bytes, bytes]) -> Any:
        code, checksum = stored
        if hashlib.sha256(code).digest() != checksum:
            raise ValueError("The cached kernel is damaged.")
        return super().rebuild(context, pickle.loads(code))


class _CheckedCache(caching.FunctionCache):
    _impl_class = _CheckedCode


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
