"""Whether the Rule Editor's counts follow typing on a large table without blocking it."""

import os
import time
from statistics import median

from AnyQt.QtCore import QTimer
from AnyQt.QtGui import QTextCursor
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication

from benchmarks.planted import planted
from orangecontrib.rules.widgets.owruleeditor import OWRuleEditor

WRITTEN = "".join(f"IF x{j} > 0.5 AND x{j + 1} ≤ 0.{j + 1} THEN y = yes\n" for j in range(19))
TYPED = "x5 > 0.5 and x6 > 0.5 and x7 > 0."
#: Each of these digits makes a new, whole rule, which must be counted.
DIGITS = "51234567891234"


def typing_times(n_rows: int) -> dict[str, float]:
    """Milliseconds: of a key, from a key to its counts, and the longest without an event."""
    widget = OWRuleEditor()
    editor = widget.editor
    editor.setPlainText(WRITTEN + TYPED + "5 -> yes")
    widget.set_data(planted(n_rows)[0])
    widget.handleNewSignals()
    widget.show()

    def wait_for_model() -> None:
        while widget.apply_timer.isActive() or widget.task or widget.live_counts.task:
            QTest.qWait(1)

    wait_for_model()
    editor.moveCursor(QTextCursor.End)
    for _ in " -> yes":
        editor.moveCursor(QTextCursor.Left)
    ticks, keys, counts = [], [], []
    timer = QTimer(interval=1, timeout=lambda: ticks.append(time.perf_counter()))
    timer.start()
    for digit in DIGITS:
        start = time.perf_counter()
        QTest.keyClicks(editor, digit)
        keys.append(time.perf_counter() - start)
        while widget.live_counts.task:
            QTest.qWait(1)
        counts.append(time.perf_counter() - start)
        line, counted = widget.counts.lines[-1]
        assert counted.covered and line.text == widget.text.splitlines()[-1]
        QTest.qWait(50)
    wait_for_model()
    timer.stop()
    widget.onDeleteWidget()
    widget.hide()
    return {
        "key_ms": 1000 * median(keys),
        "counts_ms": 1000 * median(counts),
        "longest_stall_ms": 1000 * max(b - a for a, b in zip(ticks, ticks[1:])),
    }


def measure() -> dict[str, float]:
    """The times on 100,000 rows, and their ratios to those on 1,000."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = QApplication.instance() or QApplication([])
    small, large = typing_times(1_000), typing_times(100_000)
    application.processEvents()
    ratios = {name.replace("_ms", "_ratio"): large[name] / small[name] for name in large}
    return large | ratios


def main() -> None:
    for name, value in measure().items():
        print(f"{name:20} {value:8.2f}")


if __name__ == "__main__":
    main()
