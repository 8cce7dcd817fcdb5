"""What only a new process can show: compiling, caching and what an import brings in."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import orangecontrib.rules

pytestmark = pytest.mark.slow

PACKAGE = Path(orangecontrib.rules.__file__).parent
FIRST_FIT = """
from Orange.data import Table
from orangecontrib.rules import CN2EVCUnorderedLearner
CN2EVCUnorderedLearner()(Table("mushrooms9"))
"""
#: Prints each kernel that has to be compiled.
EVERY_LEARNER = """
import numpy as np
import orangecontrib.rules as rules
from numba.core import event
from Orange.classification import TreeLearner
from Orange.data import Table

heart, iris = Table("heart_disease")[::2], Table("iris")
weighted = Table.from_numpy(iris.domain, iris.X, iris.Y, W=np.arange(150) % 3 + 0.5)
with event.install_recorder("numba:compile") as compiled:
    for data in heart, weighted.to_sparse(), Table("zoo"):
        model = rules.CN2EVCUnorderedLearner()(data)
        assert model.rules
        for learner in (
            rules.CN2EVCUnorderedLearner(refine=False),
            rules.SequentialCoveringLearner(),
            rules.SequentialCoveringLearner(direction="specific-to-general"),
            rules.GivenRulesLearner(str(model)),
            rules.ExtractedRulesLearner(TreeLearner()),
        ):
            assert learner(data).rules
    assert rules.ScoreCardLearner()(heart).rules
    assert rules.rule_stability(rules.CN2EVCUnorderedLearner(), heart, refits=4).model.rules
    assert rules.RuleClassifier().fit(iris.X.astype("float32", order="F"), iris.Y).model_.rules
for _, compilation in compiled.buffer:
    print(compilation.data["dispatcher"], compilation.data["args"])
"""
EVERY_WIDGET = """
import importlib, pkgutil
from orangecontrib.rules import widgets
for module in pkgutil.iter_modules(widgets.__path__):
    importlib.import_module(f"{widgets.__name__}.{module.name}")
"""


def run(code, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    ran = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    return ran


def test_only_the_first_fit_compiles_and_it_says_so(tmp_path):
    assert run(FIRST_FIT, tmp_path).stderr.count(b"Compiling") == 1
    later = run(EVERY_LEARNER, tmp_path)
    assert not later.stdout and b"Compiling" not in later.stderr


def test_importing_the_widgets_touches_no_cache(tmp_path):
    run(EVERY_WIDGET, tmp_path)
    assert not list(tmp_path.iterdir())


def imported_by(path):
    package = ["orangecontrib", "rules", *path.relative_to(PACKAGE).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) + 1 - node.level] if node.level else []
            module = [*base, node.module] if node.module else base
            yield from (".".join([*module, alias.name]) for alias in node.names)


QT = "AnyQt PyQt5 PyQt6 pyqtgraph orangewidget orangecanvas Orange.widgets Orange.canvas"
#: What each room, with all its sub-folders, may not import.
BARRED = {
    "induction": f"Orange {QT} model learners analysis widgets workflows",
    "model": f"numba {QT} induction learners analysis widgets workflows",
    "learners": f"{QT} analysis widgets workflows",
    "analysis": f"{QT} widgets workflows",
}


@pytest.mark.parametrize("room", BARRED)
def test_imports_run_one_way(room):
    imports = [
        (path, name) for path in (PACKAGE / room).rglob("*.py") for name in imported_by(path)
    ]
    # The package's own public names come from every room.
    barred = [*BARRED[room].split(), *orangecontrib.rules.__all__]
    assert imports
    assert not [
        (path.name, name)
        for path, name in imports
        if f"{name}.".removeprefix("orangecontrib.rules.").startswith(
            tuple(f"{b}." for b in barred)
        )
    ]
