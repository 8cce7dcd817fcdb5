"""The nomogram of a numeric target, at a penguin of more than the usual mass."""

import numpy as np
from AnyQt.QtWidgets import QApplication, QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram


def make() -> QWidget:
    data = Table("palmer-penguins")
    model = CN2EVCUnorderedLearner()(data)
    widget = OWRuleNomogram()
    widget.set_model(model)
    widget.set_data(data)
    widget.handleNewSignals()
    widget.row_spin.setValue(int(np.argsort(model(data))[len(data) * 3 // 4]) + 1)
    widget.resize(1200, 700)
    widget.show()
    QApplication.processEvents()
    return widget
