from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owrulesizecurve import OWRuleSizeCurve


def make() -> QWidget:
    widget = OWRuleSizeCurve()
    widget.set_data(Table("heart_disease"))
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    return widget
