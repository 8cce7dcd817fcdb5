"""What pip is asked for on each kind of machine."""

import runpy
import sys
from importlib.metadata import packages_distributions
from pathlib import Path
from unittest.mock import MagicMock, patch

import pytest
from packaging.requirements import Requirement

from tests.test_processes import PACKAGE, imported_by

ROOT = Path(__file__).parents[2]


def requirements():
    setuptools = MagicMock(Command=object, build=type("build", (), {"sub_commands": []}))
    with patch.dict(
        sys.modules, {"setuptools": setuptools, "setuptools.command.build": setuptools}
    ):
        runpy.run_path(str(ROOT / "setup.py"))
    return list(map(Requirement, setuptools.setup.call_args.kwargs["install_requires"]))


def allows(name, version, **machine):
    return all(
        version in asked.specifier
        for asked in requirements()
        if asked.name == name and (asked.marker is None or asked.marker.evaluate(machine))
    )


@pytest.mark.slow
def test_each_package_that_the_code_imports_is_declared():
    paths = set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("help/**/*.py"))
    imported = {name.split(".")[0] for path in paths for name in imported_by(path)}
    imported -= {*sys.stdlib_module_names, "orangecontrib", "orangewidget", "orangecanvas"}
    declared, sources = {asked.name.lower() for asked in requirements()}, packages_distributions()
    assert "numba" in imported
    assert not [name for name in imported if sources[name][0].lower() not in declared]


@pytest.mark.parametrize(
    ("system", "processor", "has_later_wheels"),
    [
        ("darwin", "x86_64", False),
        ("darwin", "arm64", True),
        ("linux", "x86_64", True),
        ("win32", "AMD64", True),
    ],
)
def test_only_intel_macs_are_held_to_their_last_numba_wheel(system, processor, has_later_wheels):
    machine = {"sys_platform": system, "platform_machine": processor}
    assert allows("numba", "0.59.0", **machine) and allows("numba", "0.62.1", **machine)
    assert allows("numba", "0.63.0", **machine) == has_later_wheels
