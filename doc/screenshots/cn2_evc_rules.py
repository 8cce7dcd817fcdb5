from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC

COLUMNS = {
    "sbp": {"monotone": 1, "cuts": "140; 160"},
    "tobacco": {"monotone": 1},
    "ldl": {"monotone": 1},
    "age": {"monotone": 1, "cuts": "30; 40; 50"},
}


def make() -> QWidget:
    settings = {"knowledge": {"columns": COLUMNS, "class": "1"}}
    widget = OWCN2EVC.__new__(OWCN2EVC, stored_settings=settings)
    widget.__init__()
    widget.set_data(Table("saheart"))
    widget.set_keep(GivenRulesLearner("IF famhist = Present THEN chd = 1"))
    widget.handleNewSignals()
    widget.resize(1100, 600)
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    return widget
