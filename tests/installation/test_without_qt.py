"""Orange installs no Qt, and a server seldom has it."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import sys
class NoQt:
    def find_spec(name, *_):
        if name.startswith(("PyQt", "PySide")):
            raise ModuleNotFoundError(f"No module named {name!r}")
sys.meta_path.insert(0, NoQt)
import AnyQt
AnyQt.availableapi = list
import orangecontrib.rules
help(orangecontrib.rules)
from orangecontrib.rules import *
from Orange.data import Table
model = GivenRulesLearner("sex = female -> yes", "first-match")(Table("titanic"))
print(model)
save_nomogram(model, "nomogram.png")
"""


def test_help_and_models_work_and_a_picture_says_what_it_needs(tmp_path):
    ran = subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, capture_output=True)
    for text in b"class GivenRulesLearner", b"save_score_card needs Qt", b"IF sex = female":
        assert text in ran.stdout, ran.stderr.decode()
    assert b"ImportError: save_nomogram needs Qt" in ran.stderr
    assert ran.stderr.rstrip().endswith(b"pip install PyQt6 PyQt6-WebEngine")
