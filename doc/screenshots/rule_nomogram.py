"""The nomogram on SAheart, at a patient for whom rules of both classes fire."""

import numpy as np
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram


def make() -> QWidget:
    data = Table("saheart")
    model = CN2EVCUnorderedLearner(max_rules=10)(data)
    added = model.contributions(data)
    for_disease = np.array([rule.target == 1 for rule in model.rules])
    pro, contra = added[:, for_disease].sum(axis=1), added[:, ~for_disease].sum(axis=1)
    row = int(np.argmax(pro * (1 + 10 * (contra > 0)) * data.Y))

    widget = OWRuleNomogram()
    widget.set_model(model)
    widget.set_data(data)
    widget.handleNewSignals()
    widget.row_spin.setValue(row + 1)
    widget.resize(1200, 660)
    return widget
