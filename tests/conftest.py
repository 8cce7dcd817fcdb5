import os

from AnyQt.QtCore import QT_VERSION_STR, QEvent, QPointF, Qt
from AnyQt.QtGui import QFont, QMouseEvent
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from hypothesis import HealthCheck, settings
from Orange.data import Table

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Importing Orange's widget tests sets this, so a file that runs alone would differ otherwise.
Table.LOCKING = True

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_pycollect_makeitem(name):
    """Orange's base class, imported by each widget's tests, has no widget and would only skip."""
    return [] if name == "WidgetTest" else None


def move_mouse(widget, pos):
    """As Qt 6 does it. Qt 5 moves the real cursor instead, and without a screen sends nothing."""
    place, held = QPointF(pos), QApplication.mouseButtons()
    on_screen = QPointF(widget.mapToGlobal(pos))
    event = QMouseEvent(QEvent.MouseMove, place, on_screen, Qt.NoButton, held, Qt.NoModifier)
    QApplication.sendEvent(widget, event)


if QT_VERSION_STR.startswith("5."):
    QTest.mouseMove = staticmethod(move_mouse)
    # Without a screen Qt 5 takes 12 points at 100 dpi, where Qt 6 takes 9 at 96.
    os.environ.setdefault("QT_FONT_DPI", "96")
    QApplication.setFont(QFont("Sans Serif", 9))
