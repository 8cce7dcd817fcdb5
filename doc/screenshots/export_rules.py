from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owexportrules import OWExportRules


def make() -> QWidget:
    widget = OWExportRules()
    widget.set_model(CN2EVCUnorderedLearner(max_rules=4)(Table("saheart")))
    widget.dialect_combo.setCurrentText("PostgreSQL")
    widget.controls.table.setText("patients")
    widget.resize(1000, 560)
    return widget
