"""Models built by hand for the tests of the table and the features, and driving their widgets."""

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import ProjectPCA

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.induction.runtime.workers import Workers
from orangecontrib.rules.learners.training import Training
from orangecontrib.rules.learners.weighing import weigh
from orangecontrib.rules.model import Rule, ValueSet


def _prices():
    random = np.random.default_rng(0)
    area, state = random.uniform(40, 160, 300).round(), random.integers(0, 2, 300)
    price = 100_000 + 1000 * area.clip(50, 150) - 40_000 * state + random.normal(0, 5000, 300)
    features = ContinuousVariable("area"), DiscreteVariable("state", ("good", "poor"))
    domain = Domain(features, ContinuousVariable("price"))
    return Table.from_numpy(domain, np.column_stack([area, state]), price)


PRICES = _prices()
#: The rules that made them.
PRICE_RULES = "area rises from 50 to 150 -> price is higher\nstate = poor -> lower"


def model_of(data, rules, resolution="naive-bayes"):
    with Workers() as workers:
        return weigh(Training(data, workers), rules, resolution, keep_unweighted=True)


def rule_of(domain, target, **values):
    conditions = tuple(
        ValueSet(domain[name], frozenset({domain[name].values.index(value)}))
        for name, value in values.items()
    )
    return Rule(conditions, domain.class_var.values.index(target), domain)


def titanic_model(data, resolution="naive-bayes"):
    """Its rules cover 470, 1667, 24 and 145 rows."""
    rules = [
        rule_of(data.domain, "yes", sex="female"),
        rule_of(data.domain, "no", sex="male", age="adult"),
        rule_of(data.domain, "yes", age="child", status="second"),
        rule_of(data.domain, "yes", sex="female", status="first"),
    ]
    return model_of(data, rules, resolution)


def behind_pca(iris):
    """Its one rule covers the setosas."""
    learner = GivenRulesLearner("PC1 < -1.5 -> iris = Iris-setosa", preprocessors=[ProjectPCA(2)])
    return learner(iris)


def click(button):
    QTest.mouseClick(button, Qt.LeftButton, pos=button.rect().center())


def tick(box):
    QTest.keyClick(box, Qt.Key_Space)


def enter(spin, text):
    spin.selectAll()
    QTest.keyClicks(spin, str(text))
    QTest.keyClick(spin, Qt.Key_Return)


def choose(combo, text):
    steps = combo.findText(text) - combo.currentIndex()
    for _ in range(abs(steps)):
        QTest.keyClick(combo, Qt.Key_Down if steps > 0 else Qt.Key_Up)
    assert combo.currentText() == text
