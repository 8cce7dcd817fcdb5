from pathlib import Path
from tempfile import TemporaryDirectory

from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner, to_json
from orangecontrib.rules.widgets.owloadrules import OWLoadRules


def make() -> QWidget:
    model = CN2EVCUnorderedLearner(max_rules=4)(Table("saheart")).with_threshold(0.3, "1")
    widget = OWLoadRules()
    with TemporaryDirectory() as folder:
        path = Path(folder, "heart.json")
        path.write_text(to_json(model), encoding="utf-8")
        widget.path = str(path)
        QTest.qWait(50)
    return widget
