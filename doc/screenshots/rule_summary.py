from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulesummary import OWRuleSummary

MARKS = {
    "age": {"unit": "years"},
    "tobacco": {"label": "lifetime tobacco", "unit": "kg"},
    "ldl": {"label": "LDL cholesterol"},
    "famhist": {"label": "family history"},
    "typea": {"label": "type A score"},
    "chd": {"label": "heart disease"},
}


def make() -> QWidget:
    data = Table("saheart")
    for name, marks in MARKS.items():
        data.domain[name].attributes.update(marks)
    widget = OWRuleSummary()
    widget.set_model(CN2EVCUnorderedLearner()(data))
    widget.handleNewSignals()
    widget.resize(1100, 620)
    return widget
