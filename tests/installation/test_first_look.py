"""`python -m orangecontrib.rules`, which is the job of `python run.py`."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from AnyQt.QtGui import QImage
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from tests.workflows.running import PATIENCE

pytestmark = pytest.mark.slow


def test_without_a_screen_it_prints_the_rules_and_saves_the_nomogram(tmp_path):
    expected = [str(CN2EVCUnorderedLearner()(Table(name))) for name in ("titanic", "saheart")]
    like_a_windows_pipe = {"PYTHONIOENCODING": "cp1252", "QT_QPA_PLATFORM": "offscreen"}
    printed = subprocess.check_output(
        [sys.executable, "-m", "orangecontrib.rules"],
        cwd=tmp_path,
        env=os.environ | like_a_windows_pipe,
        encoding="utf-8",
    )
    assert not printed.isascii()
    assert all(rules in printed for rules in expected)
    assert QImage(str(tmp_path / "nomogram.png")).width() > 1000


def test_with_a_screen_it_opens_the_canvas_the_table_and_the_nomogram_and_no_dialog(tmp_path):
    printed = subprocess.check_output(
        [sys.executable, Path(__file__).with_name("watch_canvas.py")],
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path)},
        encoding="utf-8",
        timeout=PATIENCE,
    )
    assert "THEN survived" in printed
    assert sorted(re.findall("^window: (.*)", printed, re.MULTILINE)) == [
        "MainWindow",
        "Rule Nomogram for chd",
        "Rule Table for chd",
    ]
