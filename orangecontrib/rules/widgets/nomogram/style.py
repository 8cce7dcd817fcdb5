"""The colours, fonts and wrapped text of a drawing."""

import re
from collections.abc import Sequence

from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import (
    QColor,
    QFont,
    QFontInfo,
    QFontMetricsF,
    QPainter,
    QPalette,
    QPen,
    QTextCharFormat,
    QTextLayout,
    QTextOption,
)
from Orange.data import DiscreteVariable
from Orange.widgets import gui  # noqa: F401  Importing it gives variables their colours.

from ..common.text import qt_length

LEFT, CENTER, RIGHT = 0.0, 0.5, 1.0
_TEXT_CONTRAST, _LINE_CONTRAST = 4.5, 1.9


class Style:
    """Every length is a multiple of `em`, so that one zoom scales the whole drawing."""

    def __init__(
        self,
        palette: QPalette,
        font: QFont,
        class_var: DiscreteVariable,
        zoom: float = 1,
        greyscale_for: int | None = None,
    ) -> None:
        """`greyscale_for` is a class that is drawn in the ink's shade, with the others paler."""
        # Pixel sizes give the same layout on the screen and in a PNG, an SVG or a PDF.
        self.em = round(max(QFontInfo(font).pixelSize(), 14) * zoom)
        self.font = self._font(font, 1)
        self.bold = self._font(font, 1, bold=True)
        self.small = self._font(font, 0.86)
        self.title = self._font(font, 1.15, bold=True)
        self.huge = self._font(font, 2.5, bold=True)

        self.paper = palette.color(QPalette.Active, QPalette.Base)
        self.ink = palette.color(QPalette.Active, QPalette.Text)
        self.muted = self.wash(self.ink, 0.7)
        self.grid = self.wash(self.ink, 0.11)
        self.panel = self.wash(self.ink, 0.055)
        self.alert = self.readable(QColor("#f0a000"))
        self.colors = [self.readable(QColor(*rgb), _LINE_CONTRAST) for rgb in class_var.colors]
        if greyscale_for is not None:
            self.alert = self.ink
            shades = (0.9 if index == greyscale_for else 0.45 for index in range(len(self.colors)))
            self.colors = [self.wash(self.ink, shade) for shade in shades]
        self.inks = [self.readable(color) for color in self.colors]

    def wash(self, color: QColor, strength: float) -> QColor:
        """The colour thinned with the background's."""
        return mix(self.paper, color, strength)

    def readable(self, color: QColor, least: float = _TEXT_CONTRAST) -> QColor:
        """The colour, darkened or lightened until it stands out from the background."""
        pole = QColor(Qt.black if self.paper.lightness() > 127 else Qt.white)
        shades = (mix(color, pole, step / 20) for step in range(20))
        return next((c for c in shades if contrast(c, self.paper) >= least), pole)

    def _font(self, base: QFont, size: float, bold: bool = False) -> QFont:
        font = QFont(base)
        font.setPixelSize(round(self.em * size))
        font.setBold(bold)
        font.setHintingPreference(QFont.PreferVerticalHinting)
        return font


class Paragraph:
    """Plain text in runs of one colour each, wrapped to a width."""

    def __init__(
        self, runs: Sequence[tuple[str, QColor]], font: QFont, width: float, anchor: float = LEFT
    ) -> None:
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
    """One line, centred on `y`; `anchor` is the share of it that lies left of `x`."""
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


def mix(first: QColor, second: QColor, share: float) -> QColor:
    pairs = zip(first.getRgb()[:3], second.getRgb()[:3])
    return QColor(*(round(a + (b - a) * share) for a, b in pairs))


def contrast(first: QColor, second: QColor) -> float:
    """The contrast ratio of the web's accessibility guidelines, with a plain gamma."""
    dark, light = sorted(
        0.05 + sum(w * part**2.2 for w, part in zip((0.2126, 0.7152, 0.0722), color.getRgbF()))
        for color in (first, second)
    )
    return light / dark


def _colored_ranges(runs: Sequence[tuple[str, QColor]]) -> list[QTextLayout.FormatRange]:
    ranges, start = [], 0
    for text, color in runs:
        look = QTextCharFormat()
        look.setForeground(color)
        span = QTextLayout.FormatRange()
        span.start, span.length, span.format = start, qt_length(text), look
        start += span.length
        ranges.append(span)
    return ranges
