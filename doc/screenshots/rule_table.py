from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owruletable import OWRuleTable


def make() -> QWidget:
    data = Table("heart_disease")
    widget = OWRuleTable()
    widget.set_model(CN2EVCUnorderedLearner(max_rules=8)(data[::2]))
    widget.set_data(data[1::2])
    widget.handleNewSignals()
    widget.resize(1250, 520)
    widget.show()
    widget.view.selectRow(1)
    return widget
