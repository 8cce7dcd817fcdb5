from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.classification import LogisticRegressionLearner
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulevalidation import OWRuleValidation


def finished(widget: OWRuleValidation) -> QWidget:
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    return widget


def make() -> QWidget:
    widget = OWRuleValidation()
    widget.by = "famhist"
    widget.set_data(Table("saheart"))
    widget.insert_learner(0, CN2EVCUnorderedLearner())
    widget.insert_learner(1, LogisticRegressionLearner(max_iter=1000))
    return finished(widget)
