"""The kernels' cache, on machines where it cannot be written or has been damaged."""

import ast
import errno
import os
import runpy
import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest
from numba.misc.appdirs import AppDirs

from orangecontrib.rules.induction.runtime import jit

INDUCTION = Path(jit.__file__).parents[1]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An installed module with one kernel. Each `compiles()` is like a new process's first call."""
    installed, user = tmp_path / "installed", tmp_path / "user"
    installed.mkdir()
    source = installed / "doubling.py"
    source.write_text("def double(x):\n    return 2 * x\n")
    monkeypatch.syspath_prepend(installed)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(AppDirs, "user_cache_dir", str(user))

    def define(kernel=jit.kernel):
        names = {"__name__": "doubling"}
        exec(compile(source.read_text(), source, "exec"), names)
        return kernel(names["double"])

    def compiles(kernel=jit.kernel):
        double = define(kernel)
        assert double(21) == 42
        return bool(double.stats.cache_misses)

    return SimpleNamespace(installed=installed, user=user, define=define, compiles=compiles)


def deny_as_windows_does(monkeypatch, folder):
    """`os.access` allows it, so `tempfile` would try two thousand million names."""
    real_open, tries = os.open, []

    def denied(path, *arguments, **options):
        if not Path(path).is_relative_to(folder):
            return real_open(path, *arguments, **options)
        tries.append(path)
        if len(tries) > 20:
            pytest.fail("It keeps trying a folder that it cannot write to.")
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr(os, "open", denied)
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**{**vars(os), "name": "nt"}))


def test_a_kernel_touches_no_cache_until_it_is_called_and_then_compiles_once(machine):
    machine.define()
    assert [path.name for path in machine.installed.parent.rglob("*.*")] == ["doubling.py"]
    assert not (machine.installed / "__pycache__").exists()
    assert [machine.compiles(), machine.compiles()] == [True, False]


def test_an_installation_that_cannot_be_written_caches_in_the_users_folder(machine, monkeypatch):
    deny_as_windows_does(monkeypatch, machine.installed)
    assert [machine.compiles(), machine.compiles()] == [True, False]
    assert list(machine.user.rglob("*.nbc")) and not list(machine.installed.rglob("*.nbc"))


def test_with_no_writable_folder_each_process_compiles(machine, monkeypatch):
    deny_as_windows_does(monkeypatch, machine.installed.parent)
    assert [machine.compiles(), machine.compiles()] == [True, True]


DAMAGE = {
    "empty": lambda stored: b"",
    "cut": lambda stored: stored[: len(stored) // 2],
    "zeros": lambda stored: bytes(len(stored)),
    "a hole": lambda stored: (
        stored[:100] + bytes(len(stored) // 3) + stored[100:][len(stored) // 3 :]
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_file_costs_one_compile(machine, suffix, damage):
    machine.compiles()
    (path,) = machine.installed.rglob(f"*.{suffix}")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert [machine.compiles(), machine.compiles()] == [True, False]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_full_disk_costs_a_compile_until_there_is_room(machine, monkeypatch, suffix):
    real_replace = os.replace

    def full(source, target):
        if target.endswith(suffix):
            raise OSError(errno.ENOSPC, "No space left on device")
        real_replace(source, target)

    with monkeypatch.context() as patched:
        patched.setattr(os, "replace", full)
        assert [machine.compiles(), machine.compiles()] == [True, True]
    assert [machine.compiles(), machine.compiles()] == [True, False]


def test_the_key_changes_with_every_file_of_induction(machine, tmp_path):
    copy = tmp_path / "induction"
    shutil.copytree(INDUCTION, copy, ignore=shutil.ignore_patterns("__pycache__"))

    def kernel():
        return runpy.run_path(str(copy / Path(jit.__file__).relative_to(INDUCTION)))["kernel"]

    assert [machine.compiles(kernel()), machine.compiles(kernel())] == [True, False]
    paths = list(copy.rglob("*.py"))
    keys = set()
    for path in paths:
        path.write_bytes(path.read_bytes() + b"# changed\n")
        keys.add(machine.define(kernel()).py_func.__qualname__)
    assert len(keys) == len(paths) > 1
    assert machine.compiles(kernel())


@pytest.mark.slow
def test_kernels_use_no_file_of_the_package_outside_the_key():
    """A constant or a function from there would be compiled in, and go stale."""
    n_kernels = 0
    for path in INDUCTION.parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        outside = {
            alias.asname or alias.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.level
            if not path.parents[node.level - 1].is_relative_to(INDUCTION)
            for alias in node.names
        }
        for node in nodes:
            marks = {ast.unparse(mark) for mark in getattr(node, "decorator_list", ())}
            if marks & {"kernel", "kernel_part"}:
                n_kernels += 1
                used = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
                assert path.is_relative_to(INDUCTION) and not used & outside, node.name
    assert n_kernels
