"""The nomogram of the time to an event, at a patient of more than the usual risk."""

import numpy as np
from AnyQt.QtWidgets import QApplication, QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram


def make() -> QWidget:
    data = Table("heart-attack")
    model = CN2EVCUnorderedLearner()(data)
    widget = OWRuleNomogram()
    widget.times, widget.horizon = [30, 365, 1825], 365
    widget.set_model(model)
    widget.set_data(data)
    widget.handleNewSignals()
    widget.row_spin.setValue(int(np.argsort(model(data))[len(data) * 3 // 4]) + 1)
    widget.resize(1200, 820)
    widget.show()
    QApplication.processEvents()
    return widget
