from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table
from Orange.modelling import TreeLearner

from orangecontrib.rules.widgets.owextractrules import OWExtractRules


def make() -> QWidget:
    tree = TreeLearner()
    tree.name = "Tree"
    widget = OWExtractRules()
    widget.set_source(tree)
    widget.set_data(Table("titanic"))
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    QTest.qWait(20)
    return widget
