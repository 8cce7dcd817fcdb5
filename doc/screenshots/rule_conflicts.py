from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.owruleconflicts import OWRuleConflicts

RULES = """
IF sex = female AND status = first THEN survived = yes
IF age = child AND status = second THEN survived = yes
IF status = third THEN survived = no
IF sex = female THEN survived = yes
IF sex = male AND age = adult THEN survived = no
IF status = first AND age = adult THEN survived = yes
"""


def make() -> QWidget:
    data = Table("titanic")
    widget = OWRuleConflicts()
    widget.set_model(GivenRulesLearner(RULES, resolution="first-match")(data[::2]))
    widget.set_data(data[::2])
    widget.set_test_data(data[1::20])
    widget.handleNewSignals()
    widget.resize(1440, 680)
    widget.show()
    while widget.task is not None:
        QTest.qWait(10)
    return widget
