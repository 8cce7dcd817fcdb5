from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owruletable import OWRuleTable


def make() -> QWidget:
    data = Table("heart_disease")
    widget = OWRuleTable()
    women = data.get_column("gender") == data.domain["gender"].values.index("female")
    widget.set_model(CN2EVCUnorderedLearner(max_rules=8)(data[~women]))
    widget.set_data(data[women])
    widget.handleNewSignals()
    widget.resize(1250, 540)
    widget.show()
    return widget
