"""The view by column, of typed rules with their refits, and a cut-off from costs."""

from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner, rule_stability
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram

RULES = """
age > 30 -> 1
age > 50 -> 1
tobacco <= 0.5 -> 0
tobacco > 8 -> 1
ldl > 3 -> 1
ldl > 8 -> 1
typea <= 50 -> 0
typea > 68 -> 1
famhist = Present -> 1
famhist = Present AND ldl > 5 -> 1
"""


def make() -> OWRuleNomogram:
    data = Table("saheart")
    widget = OWRuleNomogram()
    widget.set_model(rule_stability(GivenRulesLearner(RULES), data, refits=20).model)
    widget.set_data(data)
    widget.handleNewSignals()
    for combo, choice in ((widget.view_combo, "By column"), (widget.source_combo, "From costs")):
        combo.setCurrentText(choice)
        combo.activated.emit(combo.currentIndex())
    widget.miss_spin.setValue(3)
    widget.resize(1200, 750)
    widget.show()
    QApplication.processEvents()
    return widget
