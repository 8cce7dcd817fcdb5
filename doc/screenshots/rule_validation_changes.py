from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulevalidation import OWRuleValidation

from .rule_validation import finished


def make() -> QWidget:
    widget = OWRuleValidation()
    widget.set_data(Table("customers-august"))
    for index, month in enumerate(("June", "July")):
        model = CN2EVCUnorderedLearner()(Table(f"customers-{month.lower()}"))
        model.name = month
        widget.insert_model(index, model)
    widget.cut_off_spin.setValue(0.25)
    widget.pages.setCurrentWidget(widget.pages.changes)
    widget.resize(1240, 440)
    return finished(widget)
