"""The manual's scripts run, and print what it says."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "doc" / "examples"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_titanics_rules_print_into_a_windows_pipe():
    command = [sys.executable, EXAMPLES / "titanic_rules.py"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert re.search(r"\d\.\d\d .* IF sex = .*≠.*Her probability.* 0\.8", printed.decode(), re.S)


def test_each_stop_of_the_tour_changes_the_rules():
    default, *others = runpy.run_path(str(EXAMPLES / "titanic_parameters.py"))["models"].values()
    assert all(model.rules and str(model) != str(default) for model in others)


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "doc/reference.md",
        "doc/method-published.md",
        "doc/numbers.md",
        "doc/survival.md",
        "doc/widgets/rule-summary.md",
        "doc/widgets/rule-validation.md",
    ],
)
def test_a_pages_code_runs_and_prints_what_the_page_shows(page, capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    printed = capsys.readouterr().out
    assert printed
    for shown in blocks(page, "text"):
        assert shown in printed
