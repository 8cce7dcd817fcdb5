"""The nomogram in the points of a credit score, on made-up loans with labelled columns."""

import numpy as np
from AnyQt.QtWidgets import QApplication, QWidget
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.special import expit

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram

RULES = """
dti > 40 -> defaulted
late > 0 -> defaulted
late > 2 -> defaulted
job <= 2 -> defaulted
home = owned -> repaid
"""


def loans() -> Table:
    rng, n = np.random.default_rng(0), 5000
    dti, late, job = rng.integers(5, 60, n), rng.poisson(0.9, n), rng.integers(0, 12, n)
    home = rng.integers(2, size=n)
    risk = expit(-4 + (dti > 40) + 0.7 * (late > 0) + 1.2 * (late > 2) + 0.6 * (job <= 2) - home)
    features = [
        *map(ContinuousVariable, ("dti", "late", "job")),
        DiscreteVariable("home", ("rented", "owned")),
    ]
    labels = "Debt to income", "Late payments", "Time in the job", "Home"
    for variable, label, unit in zip(features, labels, ("%", "", "years", "")):
        variable.attributes.update(label=label, unit=unit)
    domain = Domain(features, DiscreteVariable("loan", ("repaid", "defaulted")))
    return Table.from_numpy(domain, np.column_stack([dti, late, job, home]), rng.random(n) < risk)


def make() -> QWidget:
    data = loans()
    model = GivenRulesLearner(RULES)(data)
    widget = OWRuleNomogram()
    widget.credit_class, widget.units = "repaid", "points"
    widget.set_model(model)
    widget.set_data(data)
    widget.handleNewSignals()
    widget.row_spin.setValue(int(np.argmax(model.coverage(data)[:, [0, 1, 4]].all(axis=1))) + 1)
    widget.resize(1200, 700)
    widget.show()
    QApplication.processEvents()
    return widget
