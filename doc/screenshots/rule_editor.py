from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owruleeditor import OWRuleEditor

RULES = """\
# Women and children first?
IF sex = female THEN survived = yes
IF age = child THEN survived = yes

# Or was it the ticket?
IF sex = female AND status ≠ third THEN survived = yes
IF age = child
    AND status in {first, second}
    THEN survived = yes
sex = male and age = adult -> no
status = third -> no
"""


def make() -> QWidget:
    widget = OWRuleEditor()
    widget.editor.setPlainText(RULES)
    widget.set_data(Table("titanic"))
    widget.handleNewSignals()
    widget.resize(1220, 480)
    widget.show()
    while widget.task is not None or widget.counts is None:
        QTest.qWait(20)
    return widget
