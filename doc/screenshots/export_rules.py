from AnyQt.QtWidgets import QApplication, QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owexportrules import OWExportRules


def make() -> QWidget:
    widget = OWExportRules()
    widget.set_model(CN2EVCUnorderedLearner(max_rules=4)(Table("saheart")))
    widget.dialect_combo.setCurrentText("PostgreSQL")
    widget.dialect_combo.activated.emit(widget.dialect_combo.currentIndex())
    widget.controls.table.setText("patients")
    widget.resize(1200, 560)
    widget.show()
    QApplication.processEvents()
    lines = widget.preview.text.splitlines()
    widget.preview.page.verticalScrollBar().setValue(lines.index("rule_firings AS ("))
    return widget
