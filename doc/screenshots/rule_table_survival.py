from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owruletable import OWRuleTable


def make() -> QWidget:
    data = Table("heart-attack")
    model = CN2EVCUnorderedLearner()(data)
    model.instances = data
    widget = OWRuleTable()
    widget.selected_rules = ["IF heart_failure = yes THEN risk is higher"]
    widget.set_model(model)
    widget.handleNewSignals()
    widget.resize(1100, 660)
    return widget
