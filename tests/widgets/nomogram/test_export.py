import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from AnyQt.QtGui import QImage
from Orange.classification import MajorityLearner

from orangecontrib.rules.widgets.nomogram import save_nomogram
from tests.nomogram_models import clinic, patients

ROOT = Path(__file__).parents[3]


def words_of(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(text.text or "" for text in texts).replace("\xa0", " ").replace("\u2060", "")


def test_the_picture_shows_the_row_the_target_and_the_points(tmp_path):
    model, path = clinic(), tmp_path / "ü.SVG"
    save_nomogram(model, path, patients(model)[0], target_class="No", points=True)
    for text in ("age > 50", "dose ≤ 5", "7.6%", "ill = no", "−125 points", "age = 55"):
        assert text in words_of(path)


def test_dark(tmp_path):
    save_nomogram(clinic(), tmp_path / "dark.png", dark=True)
    assert QImage(str(tmp_path / "dark.png")).pixelColor(3, 3).lightness() < 60


def test_refusals_name_the_cause_and_leave_the_file(tmp_path):
    model, path = clinic(), tmp_path / "old.png"
    path.write_text("old")
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.pdf"):
        save_nomogram(model, tmp_path / "a.gif")
    with pytest.raises(ValueError, match="no sum"):
        save_nomogram(clinic("first-match"), path)
    with pytest.raises(ValueError, match="Did you mean 'yes'"):
        save_nomogram(model, path, target_class="yess")
    with pytest.raises(TypeError, match="need a rule model"):
        save_nomogram(MajorityLearner()(patients(model)), path)
    with pytest.raises(FileNotFoundError):
        save_nomogram(model, tmp_path / "absent" / "a.png")
    assert path.read_text() == "old"


def test_needs_no_screen_and_leaves_no_application_behind(tmp_path):
    """Runs the help page's script, and then saves the other formats."""
    page = (ROOT / "doc" / "widgets" / "rule-nomogram.md").read_text(encoding="utf-8")
    script = re.search("```python\n(.*)```", page, re.DOTALL)[1] + (
        "save_nomogram(model, 'a.pdf'); save_nomogram(model, 'a.svg')\n"
        "from AnyQt.QtWidgets import QApplication\n"
        "assert QApplication.instance() is None"
    )
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in screens}
    subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script], cwd=tmp_path, env=environment, check=True
    )
    assert QImage(str(tmp_path / "nomogram.png")).width() > 1500
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert "probability that" in words_of(tmp_path / "a.svg")
