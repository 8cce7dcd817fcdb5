"""run.py's decisions, with the commands recorded rather than run."""

import os
import sys
from types import SimpleNamespace

import pytest

import run


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Commands succeed unless they hold one of the `failing` words."""
    state = SimpleNamespace(commands=[], failing=set())

    def call(command, **_):
        state.commands.append(list(command))
        return int(bool(state.failing.intersection(command)))

    (tmp_path / ".venv").mkdir()
    for name in "setup.py", "pyproject.toml":
        (tmp_path / name).write_text(name)
    monkeypatch.setattr(run, "ROOT", tmp_path)
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "STAMP", tmp_path / ".venv" / "stamp")
    monkeypatch.setattr(run, "missing_system_packages", list)
    monkeypatch.setattr(run.subprocess, "call", call)
    state.count = lambda word: sum(word in command for command in state.commands)
    return state


def test_it_installs_once_and_again_when_the_recipe_changes(machine):
    assert run.main([]) == run.main(["test"]) == 0
    assert machine.count("install") == 1
    (run.ROOT / "setup.py").write_text("another dependency")
    assert run.main([]) == 0
    assert machine.count("install") == 2


def test_a_failed_install_runs_nothing_and_is_taken_up_again(machine):
    machine.failing = {"install"}
    assert run.main(["test"]) == 1 and not machine.count("pytest")
    machine.failing = set()
    assert run.main(["test"]) == 0 and machine.count("install") == 2


def test_it_forgets_only_the_packages_that_pip_left_half_installed(machine):
    packages = run.VENV / "lib" / "python3.11" / "site-packages"
    for name in "whole-1.dist-info", "half-1.dist-info", "~oved-1.dist-info":
        (packages / name).mkdir(parents=True)
        if name != "half-1.dist-info":
            (packages / name / "INSTALLER").touch()
    run.main([])
    assert [path.name for path in packages.iterdir()] == ["whole-1.dist-info"]


@pytest.mark.parametrize(("failing", "made_anew"), [(set(), 0), ({"-c"}, 1)])
def test_it_makes_the_environment_anew_only_if_its_python_is_dead(machine, failing, made_anew):
    machine.failing = failing
    run.main([])
    assert machine.count("--clear") == made_anew


def test_pytest_gets_the_arguments_and_gives_the_status(machine):
    machine.failing = {"pytest"}
    assert run.main(["test", "-k", "a b"]) == 1
    assert machine.commands[-1][-3:] == ["pytest", "-k", "a b"]


def test_an_unknown_command_gets_the_usage_and_no_set_up(machine, capsys):
    assert run.main(["tset"]) == 2
    assert "run.py test" in capsys.readouterr().err and not machine.commands


@pytest.mark.parametrize(
    ("minor", "bits", "named"), [(10, 64, "3.10"), (14, 64, "3.14"), (12, 32, "32-bit")]
)
def test_a_python_without_wheels_is_told_which_work(
    machine, monkeypatch, capsys, minor, bits, named
):
    python = SimpleNamespace(version_info=(3, minor, 0), maxsize=2 ** (bits - 1), stderr=sys.stderr)
    monkeypatch.setattr(run, "sys", python)
    assert run.main([]) == 1 and not machine.commands
    said = capsys.readouterr().err
    assert "3.11, 3.12 or 3.13" in said and named in said


@pytest.mark.parametrize(("user", "sudo"), [(0, []), (1000, ["sudo", "-n"])])
def test_system_packages_are_installed_or_else_their_command_is_named(
    machine, monkeypatch, user, sudo
):
    monkeypatch.setattr(run.shutil, "which", lambda name: name)
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: False))
    assert run.install_system_packages(["libegl1", "a | b"]) == ""
    last = machine.commands[-1]
    assert last[: last.index("env")] == sudo and last[-2:] == ["libegl1", "a | b"]

    machine.failing = {"satisfy"}
    advice = run.install_system_packages(["libegl1", "a | b"])
    assert advice.endswith("sudo apt-get satisfy -y --no-install-recommends libegl1 'a | b'")


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere Qt brings all that it needs.")
def test_window_libraries_are_asked_for_only_with_a_display(monkeypatch):
    monkeypatch.setattr(run, "QT_LIBRARIES", {"libc.so.6": "libc6", "libabsent.so": "absent"})
    monkeypatch.setattr(run, "WINDOW_LIBRARIES", {"libnowindow.so": "window"})
    monkeypatch.delenv("DISPLAY", raising=False)
    assert {"libc6", "absent", "window"} & {*run.missing_system_packages()} == {"absent"}
    monkeypatch.setenv("DISPLAY", ":0")
    assert "window" in run.missing_system_packages()
