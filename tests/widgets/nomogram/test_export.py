import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from AnyQt.QtGui import QImage
from Orange.classification import MajorityLearner
from Orange.preprocess import Normalize

from orangecontrib.rules import save_nomogram
from orangecontrib.rules.model import Interval
from tests.nomogram_models import AGE, clinic, model_of, patients

ROOT = Path(__file__).parents[3]


def words_of(path):
    texts = ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")
    return " ".join(text.text or "" for text in texts).replace("\xa0", " ").replace("\u2060", "")


def test_the_picture_shows_the_row_the_target_and_the_points(tmp_path):
    model, path = clinic(), tmp_path / "ü.SVG"
    save_nomogram(model, path, patients(model)[0], target_class="No", points=True)
    for text in ("age > 50", "dose ≤ 5", "7.6%", "ill = no", "25 points", "age = 55"):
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


@pytest.mark.slow
def test_needs_no_screen_and_leaves_no_application_behind(tmp_path):
    """Runs the help page's script, and then saves the other formats."""
    page = (ROOT / "doc" / "widgets" / "rule-nomogram.md").read_text(encoding="utf-8")
    script = "".join(re.findall("```python\n(.*?)```", page, re.DOTALL)) + (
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


def test_a_blank_one_has_rulers_and_a_title_but_no_case(tmp_path):
    path, model = tmp_path / "blank.svg", clinic().with_threshold(0.3, "yes")
    save_nomogram(model, path, blank=True, by_column=True, title="Risk <b> & co", size=(12, 9))
    words, root = words_of(path), ElementTree.parse(path).getroot()
    for text in ("Risk <b> & co", "Total points", "> 30 to 50", "never, once", "from 30% up"):
        assert text in words
    assert "predicts" not in words and "<image" not in path.read_text(encoding="utf-8")
    assert (root.get("width"), root.get("height")) == ("120mm", "90mm")


@pytest.mark.parametrize("blank", [False, True])
def test_sizes_and_greyscale(tmp_path, blank):
    pdf, png = tmp_path / "a.pdf", tmp_path / "a.png"
    for path in (pdf, png):
        save_nomogram(clinic(), path, blank=blank, size=(15, 20), greyscale=True)
    box = re.search(rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]", pdf.read_bytes()).groups()
    assert [float(side) * 2.54 / 72 for side in box] == pytest.approx([15, 20], abs=0.02)
    assert b"/Subtype /Image" not in pdf.read_bytes()
    image = QImage(str(png))
    assert 100 * image.width() / image.dotsPerMeterX() == pytest.approx(15, abs=0.02)
    assert image.allGray()
    save_nomogram(clinic(), png, blank=blank, size=8)
    assert not QImage(str(png)).allGray()


def test_a_height_that_is_too_small_is_refused_with_one_that_will_do(tmp_path):
    model = model_of([([Interval(AGE, low=cut)], 1, 0.1) for cut in range(30)])
    with pytest.raises(ValueError, match="needs a height") as error:
        save_nomogram(model, tmp_path / "a.pdf", blank=True, size=(17, 6))
    assert not list(tmp_path.iterdir())
    height = float(re.search(r"height of ([\d.]+)", str(error.value))[1])
    save_nomogram(model, tmp_path / "a.pdf", blank=True, size=(17, height))


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (clinic("vote"), {}, "Votes"),
        (model_of([]), {}, "nothing to print"),
        (clinic(), {"row": patients(clinic())[0]}, "no case"),
        *((clinic(), {"size": size}, "centimetres") for size in (0, 900, "A4", (10, 10, 10))),
    ],
)
def test_what_cannot_be_printed_blank(tmp_path, model, options, cause):
    with pytest.raises(ValueError, match=cause):
        save_nomogram(model, tmp_path / "a.pdf", blank=True, **options)


def test_a_blank_one_is_in_the_units_that_a_reader_has(tmp_path):
    age = Normalize()(patients(clinic())).domain["age"]
    model = model_of([([Interval(age, low=0.1)], 1, 1.0)], features=[age])
    save_nomogram(model, tmp_path / "a.svg", blank=True)
    assert re.search(r"age [>≥] 41\.2\d? ", words_of(tmp_path / "a.svg"))
