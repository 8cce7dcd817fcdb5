"""The colours of the rule text."""

import re

from AnyQt.QtGui import QColor, QFont, QPalette, QSyntaxHighlighter, QTextCharFormat
from AnyQt.QtWidgets import QPlainTextEdit

from ...model.reading import scanner as signs
from ..kit.colors import faded
from ..kit.drawing import qt_length

_KEYWORDS = (signs.IF, signs.THEN, signs.AND, signs.OPERATOR)
_PARTS = re.compile(
    r'(?P<name>"(?:[^"\\]|\\.)*"|,)'
    rf"|(?P<comment>(?:^|\s)(?:{signs.COMMENT.pattern}).*)"
    rf"|(?P<keyword>^\s*(?:else|otherwise)\b|{'|'.join(p.pattern for p in _KEYWORDS)})"
    rf"|(?P<ramp>(?:{signs.RAMP.pattern})\s+{signs.FROM.pattern})|(?P<to>{signs.TO.pattern})"
    r"|\w+",
    re.IGNORECASE,
)


class Colors:
    """Readable on the palette's background, light or dark."""

    def __init__(self, palette: QPalette) -> None:
        dark = palette.color(QPalette.Base).lightness() < 128
        self.text = palette.color(QPalette.Active, QPalette.Text)
        self.keyword = QColor("#7cc0f5" if dark else "#14609e")
        self.error = QColor("#ff8a80" if dark else "#c4231b")
        self.notice = QColor("#ffc857" if dark else "#9a5b00")
        self.muted, self.guide, self.panel = (faded(self.text, a) for a in (0.62, 0.1, 0.045))


class RuleHighlighter(QSyntaxHighlighter):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor.document())
        self._formats = {"keyword": QTextCharFormat(), "comment": QTextCharFormat()}
        self._formats["keyword"].setFontWeight(QFont.Bold)
        self._formats["comment"].setFontItalic(True)

    def set_colors(self, colors: Colors) -> None:
        self._formats["keyword"].setForeground(colors.keyword)
        self._formats["comment"].setForeground(colors.muted)
        self.rehighlight()

    def highlightBlock(self, text: str) -> None:
        read = place = 0
        in_ramp = False
        for part in _PARTS.finditer(text):
            kind = part.lastgroup
            if kind == "ramp" or (kind == "to" and in_ramp):
                kind, in_ramp = "keyword", kind == "ramp"
            if kind in self._formats:
                place, read = place + qt_length(text[read : part.start()]), part.start()
                self.setFormat(place, qt_length(part[0]), self._formats[kind])
