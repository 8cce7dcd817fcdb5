from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owrulestability import OWRuleStability


def make() -> QWidget:
    widget = OWRuleStability()
    widget.set_data(Table("saheart"))
    widget.handleNewSignals()
    widget.resize(1100, 400)
    widget.show()
    while widget.task is not None:
        QTest.qWait(10)
    return widget
