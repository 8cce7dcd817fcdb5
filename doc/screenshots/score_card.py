import numpy as np
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules.widgets.owscorecard import OWScoreCard


def make(name: str = "saheart", horizon: float = 0) -> QWidget:
    widget = OWScoreCard()
    widget.horizon_spin.setValue(horizon)
    data = Table(name)
    if horizon:
        widget.set_data(data)
    else:
        is_test = np.arange(len(data)) % 3 == 0
        widget.set_data(data[~is_test])
        widget.set_test_data(data[is_test])
    widget.handleNewSignals()
    widget.show()
    while widget.task is not None:
        QTest.qWait(20)
    QTest.qWait(20)
    return widget
