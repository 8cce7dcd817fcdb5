"""How fast Rule Nomogram answers with 100 rules and 100,000 rows. The aim is about 50 ms."""

import os
import statistics
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from benchmarks.planted import planted
from orangecontrib.rules.model import Interval, LogLinear, Rule, RuleModel
from orangecontrib.rules.model.contributions import contributions_table
from orangecontrib.rules.widgets.owrulenomogram import OWRuleNomogram


def random_model(data: Table, n_rules: int, seed: int = 0) -> RuleModel:
    """Rules of one to four cuts on the planted data's uniform columns."""
    rng, rules = np.random.default_rng(seed), []
    for weight in sorted(rng.exponential(0.4, n_rules), reverse=True):
        conditions = []
        for column in rng.choice(len(data.domain.attributes), rng.integers(1, 5), replace=False):
            cut = round(rng.uniform(0.1, 0.9), 2)
            below = Interval(data.domain[column], high=cut, share=cut)
            above = replace(below, low=cut, high=None, share=1 - cut)
            conditions.append(below if rng.random() < 0.5 else above)
        rules.append(Rule(tuple(conditions), int(rng.integers(2)), data.domain, float(weight)))
    return RuleModel(data.domain, rules, LogLinear(np.zeros(2)), np.bincount(data.Y.astype(int)))


def measure(n_rules: int = 100, n_rows: int = 100_000, repeats: int = 30) -> dict[str, float]:
    """Milliseconds, repaint included: the median for each action, and one run for the rest."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    data, _ = planted(n_rows)
    model = random_model(data, n_rules)
    with_unknowns = data.copy()
    with with_unknowns.unlocked():
        with_unknowns.X[np.random.default_rng(0).random(data.X.shape) < 0.2] = np.nan
    widget = OWRuleNomogram()
    widget.resize(1300, 850)
    widget.show()

    def timed(action: Callable[[int], object], times: int = repeats) -> float:
        durations = []
        for turn in range(times):
            start = time.perf_counter()
            action(turn)
            application.processEvents()
            durations.append(time.perf_counter() - start)
        return 1000 * statistics.median(durations)

    def send(table: Table) -> None:
        widget.set_model(model)
        widget.set_data(table)
        widget.handleNewSignals()

    def step(_: int) -> None:
        QTest.mouseClick(widget.next_button, Qt.LeftButton)

    def move_marker(turn: int) -> None:
        line, strip = widget.view.rule_lines[turn % min(n_rules, 8)], widget.view.rules
        place = strip.mapFromScene(line.mapToScene(line.marker))
        QTest.mouseClick(strip.viewport(), Qt.LeftButton, pos=place)

    def slide(turn: int) -> None:
        slider = next(iter(widget.panel.fields.values())).slider
        slider.setValue(turn * slider.maximum() // repeats)

    figures = {
        "new inputs": timed(lambda _: send(data), 1),
        "next row": timed(step),
        "marker move": timed(move_marker),
        "value change": timed(slide),
    }
    widget.view_combo.activated.emit(1)
    figures["next row, by column"] = timed(step)
    widget.view_combo.activated.emit(0)
    send(with_unknowns)
    figures["next row, a fifth unknown"] = timed(step)
    figures["marker move, a fifth unknown"] = timed(move_marker)
    figures["first cut-off"] = timed(lambda _: widget.move_cut_off(0.5), 1)
    figures["cut-off move"] = timed(lambda turn: widget.move_cut_off(turn / repeats))
    figures["contributions table"] = timed(lambda _: contributions_table(model, data), 1)
    widget.close()
    return figures


def main() -> None:
    print("Rule Nomogram, 100 rules and 100,000 rows")
    for name, milliseconds in measure().items():
        print(f"{name:<30}{milliseconds:8.1f} ms")


if __name__ == "__main__":
    main()
