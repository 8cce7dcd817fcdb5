from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owsequentialcovering import OWSequentialCovering


def make() -> QWidget:
    widget = OWSequentialCovering()
    widget.set_data(Table("iris"))
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    QTest.keyClick(widget.stepper.rule_list, Qt.Key_Down)
    return widget
