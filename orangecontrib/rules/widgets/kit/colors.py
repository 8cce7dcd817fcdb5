"""Mixing colours, and choosing ones that can be read."""

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor
from Orange.data import Variable
from Orange.widgets import gui  # noqa: F401  Importing it gives variables their colours.

#: Unlike the colours of the first three classes, and clear on light and on dark.
ALERT_COLOR = QColor("#f0a000")


def class_colors(class_var: Variable | None) -> list[QColor]:
    """By a rule's target. For a number, and for a time and an event (None): lower and higher."""
    if class_var is None or class_var.is_continuous:
        return [QColor("#46befa"), QColor("#ed462f")]
    return [QColor(*map(int, rgb)) for rgb in class_var.colors]


def faded(color: QColor, opacity: float) -> QColor:
    color = QColor(color)
    color.setAlphaF(opacity)
    return color


def mix(first: QColor, second: QColor, amount: float) -> QColor:
    pairs = zip(first.getRgb()[:3], second.getRgb()[:3])
    return QColor(*(round(a + (b - a) * amount) for a, b in pairs))


def contrast(first: QColor, second: QColor) -> float:
    """The contrast ratio of the web's accessibility guidelines, with a plain gamma."""
    dark, light = sorted(
        0.05 + sum(w * part**2.2 for w, part in zip((0.2126, 0.7152, 0.0722), color.getRgbF()))
        for color in (first, second)
    )
    return light / dark


def ink_on(color: QColor) -> QColor:
    """Black or white, whichever reads better on this colour."""
    return max(QColor(Qt.black), QColor(Qt.white), key=lambda ink: contrast(ink, color))
