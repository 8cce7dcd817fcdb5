from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC


def make() -> QWidget:
    widget = OWCN2EVC()
    widget.set_data(Table("titanic"))
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    return widget
