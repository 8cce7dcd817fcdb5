"""The colours and fonts of a nomogram."""

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QFont, QFontInfo, QPalette

from ...model.outcomes import Outcome
from ..kit.colors import ALERT_COLOR, class_colors, contrast, mix

_TEXT_CONTRAST, _LINE_CONTRAST = 4.5, 1.9


class Style:
    """Every length is a multiple of `em`, so that one zoom scales the whole drawing."""

    def __init__(
        self,
        palette: QPalette,
        font: QFont,
        outcome: Outcome,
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
        self.alert = self.readable(ALERT_COLOR)
        colors = class_colors(outcome.variable)
        self.colors = [self.readable(color, _LINE_CONTRAST) for color in colors]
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
