"""What only a new process can show: compiling, caching and what an import brings in."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import orangecontrib.rules

PACKAGE = Path(orangecontrib.rules.__file__).parent
LEARN = """
import sys
from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner
for name in sys.argv[1:]:
    for refine in (True, False):
        print(len(CN2EVCUnorderedLearner(refine=refine)(Table(name)).rules))
"""
# Tests may run as root, who can write anywhere; this is how numba tries a folder.
NO_FOLDER = """
from numba.core.caching import _CacheLocator
def refuse(self):
    raise PermissionError
_CacheLocator.ensure_cache_path = refuse
"""


def run(code, *arguments, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, check=True)


def test_only_the_first_fit_compiles_and_it_says_so(tmp_path):
    assert run(LEARN, "mushrooms9", cache=tmp_path).stderr.count(b"Compiling") == 1
    assert b"Compiling" not in run(LEARN, "heart_disease", "iris", "zoo", cache=tmp_path).stderr


def test_learning_needs_no_writable_cache(tmp_path):
    assert all(map(int, run(NO_FOLDER + LEARN, "iris", cache=tmp_path).stdout.split()))
    assert not list(tmp_path.iterdir())


def imported_by(path):
    package = ["orangecontrib", "rules", *path.relative_to(PACKAGE).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            yield from (".".join([*base, node.module or alias.name]) for alias in node.names)


@pytest.mark.parametrize(
    ("room", "barred"),
    [
        ("induction", "Orange AnyQt pyqtgraph model learners widgets"),
        ("model", "numba AnyQt pyqtgraph induction learners widgets"),
        ("learners", "AnyQt pyqtgraph widgets"),
    ],
)
def test_imports_run_one_way(room, barred):
    names = {name for path in (PACKAGE / room).rglob("*.py") for name in imported_by(path)}
    assert "numpy" in names
    assert not {n.removeprefix("orangecontrib.rules.").split(".")[0] for n in names} & {
        *barred.split()
    }
