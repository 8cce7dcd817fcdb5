"""How long the Rule Table takes to answer, with 100 rules and 100,000 rows."""

import os
from collections.abc import Callable
from statistics import median
from time import perf_counter

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from orangewidget.tests.base import DummySignalManager

from orangecontrib.rules.model import Interval, LogLinear, Rule, RuleModel
from orangecontrib.rules.model.matching.columns import Columns
from orangecontrib.rules.widgets.owruletable import OWRuleTable

from .planted import planted


def random_model(data: Table, n_rules: int) -> RuleModel:
    """Rules of three conditions each, counted on the data."""
    rng, domain = np.random.default_rng(0), data.domain
    columns, y, weights = Columns(domain, data.X), data.Y.astype(int), np.ones(len(data))
    rules = []
    for weight in np.linspace(2, 0.1, n_rules):
        tested = rng.choice(len(domain.attributes), 3, replace=False)
        conditions = tuple(Interval(domain[j], round(rng.uniform(0, 0.6), 2)) for j in tested)
        rule = Rule(conditions, int(rng.integers(2)), domain, weight, quality=0.5)
        rules.append(rule.counted(columns, y, weights))
    return RuleModel(domain, rules, LogLinear(np.zeros(2)), np.bincount(y).astype(float))


def measure(n_rows: int = 100_000, n_rules: int = 100) -> dict[str, float]:
    """Median milliseconds, from the event to the repainted window and the outputs sent."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication.instance() or QApplication([])
    data, _ = planted(n_rows)
    widget = OWRuleTable()
    widget.signalManager = signals = DummySignalManager()
    widget.set_model(random_model(data, n_rules))
    widget.set_data(data)
    widget.show()
    view = widget.view

    def timed(action: Callable[[int], object], times: int = 9) -> float:
        seconds = []
        for turn in range(times):
            start = perf_counter()
            action(turn)
            app.processEvents()
            seconds.append(perf_counter() - start)
        return 1000 * median(seconds)

    def click(row: int) -> None:
        where = view.visualRect(view.model().index(row, 1)).center()
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=where)

    def click_and_annotate(row: int) -> None:
        click(row)
        # The Data output is built only when a widget downstream asks for it.
        signals.get_output(widget, widget.Outputs.annotated_data).get_value()

    def select_all(_: int) -> None:
        view.clearSelection()
        view.selectAll()

    times = {
        "new inputs": timed(lambda _: widget.handleNewSignals(), 3),
        "select a rule": timed(click),
        "select a rule, with the Data output connected": timed(click_and_annotate),
        "clear, then select all rules": timed(select_all),
        "sort": timed(view.column_clicked.emit),
    }
    widget.close()
    return times


def main() -> None:
    for name, milliseconds in measure().items():
        print(f"{milliseconds:7.1f} ms  {name}")


if __name__ == "__main__":
    main()
