"""Measuring and drawing text, lines and boxes."""

import re

from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QPainter,
    QPen,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)

#: How much of a text lies to the left of its place.
LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0
Runs = list[tuple[str, QColor]]


class Paragraph:
    """Plain text in runs of one colour each, wrapped to a width."""

    def __init__(self, runs: Runs, font: QFont, width: float, anchor: float = LEFT) -> None:
        self.text = "".join(text for text, _ in runs)
        self._layout = QTextLayout(self.text, font)
        option = QTextOption()
        option.setWrapMode(QTextOption.WrapAtWordBoundaryOrAnywhere)
        self._layout.setTextOption(option)
        self._layout.setFormats(_colored_ranges(runs))
        self._layout.setCacheEnabled(True)
        self.width = self.height = 0.0
        self._layout.beginLayout()
        while self.text and (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            line.setPosition(QPointF(0, self.height))
            self.height += line.height()
            self.width = max(self.width, line.naturalTextWidth())
        self._layout.endLayout()
        for line in map(self._layout.lineAt, range(self._layout.lineCount())):
            line.setPosition(QPointF(anchor * (self.width - line.naturalTextWidth()), line.y()))

    def draw(self, painter: QPainter, x: float, top: float) -> None:
        painter.setPen(QPen())  # With no pen, vector formats would leave the text out.
        self._layout.draw(painter, QPointF(x, top))


def text_width(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)


def unbroken(text: str, font: QFont, width: float) -> str:
    """The text with no place for a line break, unless it is too long for a line by itself."""
    if text_width(text, font) >= width:
        return text
    # Qt would also break a name such as Iris-setosa or mg/dl.
    return re.sub(r"(?<=[-/])(?=\D)", "\N{WORD JOINER}", text).replace(" ", "\N{NO-BREAK SPACE}")


def draw_text(
    painter: QPainter, text: str, x: float, y: float, font: QFont, color: QColor, anchor: float
) -> None:
    """One line, centred on `y`."""
    metrics = QFontMetricsF(font)
    painter.setFont(font)
    painter.setPen(color)
    left = x - anchor * metrics.horizontalAdvance(text)
    painter.drawText(QPointF(left, y + metrics.capHeight() / 2), text)


def draw_line(
    painter: QPainter, ends: tuple[float, float, float, float], color: QColor, width: float = 1
) -> None:
    painter.setPen(QPen(color, width, Qt.SolidLine, Qt.RoundCap))
    painter.drawLine(QPointF(*ends[:2]), QPointF(*ends[2:]))


def fill_rounded(painter: QPainter, rect: QRectF, color: QColor, radius: float) -> None:
    painter.setPen(Qt.NoPen)
    painter.setBrush(color)
    painter.drawRoundedRect(rect, radius, radius)


def qt_length(text: str) -> int:
    """Qt counts a character such as an emoji as two."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _colored_ranges(runs: Runs) -> list[QTextLayout.FormatRange]:
    ranges, start = [], 0
    for text, color in runs:
        look = QTextCharFormat()
        look.setForeground(color)
        span = QTextLayout.FormatRange()
        span.start, span.length, span.format = start, qt_length(text), look
        start += span.length
        ranges.append(span)
    return ranges
