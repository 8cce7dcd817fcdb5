"""The nomogram on SAheart, at a patient at risk, if possible one whose rules disagree."""

import numpy as np
from AnyQt.QtWidgets import QApplication, QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram


def make() -> QWidget:
    data = Table("saheart")
    model = CN2EVCUnorderedLearner()(data)
    fires = model.coverage(data)
    disagree = fires[:, [rule.target == 0 for rule in model.rules]].any(axis=1)
    risk = model(data, model.Probs)[:, 1] * data.Y
    row = int(np.argmax(np.where(disagree & (risk > 0.55), 2, -np.abs(risk - 0.8))))

    widget = OWRuleNomogram()
    widget.set_model(model)
    widget.set_data(data)
    widget.handleNewSignals()
    widget.row_spin.setValue(row + 1)
    widget.resize(1200, 700)
    widget.show()
    QApplication.processEvents()
    return widget
