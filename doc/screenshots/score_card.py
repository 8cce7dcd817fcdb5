from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owscorecard import OWScoreCard


def make() -> QWidget:
    widget = OWScoreCard()
    widget.set_data(Table("saheart"))
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    QTest.qWait(20)
    return widget
