"""A card on the screen, as large as fits, and on one sheet of paper."""

import os
from pathlib import Path

from AnyQt.QtCore import QBuffer, QLocale, QMarginsF, QSizeF
from AnyQt.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QFont,
    QPagedPaintDevice,
    QPageLayout,
    QPageSize,
    QPainter,
    QPalette,
    QPdfWriter,
    QResizeEvent,
    QTextDocument,
)
from AnyQt.QtWidgets import QApplication, QTextBrowser

from ....model import RuleModel
from ....model.export.saving import save
from ..files import application, written
from .text import score_card

#: The letters' heights in pixels. Below the last the screen scrolls, and paper is scaled.
_SIZES = range(24, 11, -1)
_PAPER_EMS = 48
_MARGIN_MM = 15


class CardView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.document().setDocumentMargin(12)

    def show_card(self, html: str) -> None:
        self.setHtml(html)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        # Measured on a copy and without scroll bars, so that their coming resizes nothing again.
        room, trial = self.maximumViewportSize(), self.document().clone()
        trial.setDocumentMargin(self.document().documentMargin())
        trial.setTextWidth(room.width())
        for size in _SIZES:
            trial.setDefaultFont(_font(size))
            if trial.size().width() <= room.width() and trial.size().height() <= room.height():
                break
        self.document().setDefaultFont(_font(size))


def save_score_card(model: RuleModel, path: str | os.PathLike) -> None:
    """Save `score_card(model)` as a PDF of one page. Opens no window and needs no screen."""
    path, html = Path(path), score_card(model)
    if path.suffix.lower() != ".pdf":
        raise ValueError(f"A card is saved as a PDF, so end '{path.name}' in .pdf.")
    with application():
        content = written(_write_pdf, html)
    save(path, content)


def _write_pdf(buffer: QBuffer, html: str) -> None:
    pdf = QPdfWriter(buffer)
    pdf.setTitle("Score card")
    imperial = QLocale().measurementSystem() == QLocale.ImperialUSSystem
    pdf.setPageSize(QPageSize(QPageSize.Letter if imperial else QPageSize.A4))
    pdf.setPageOrientation(QPageLayout.Landscape)
    print_on(pdf, html)


def print_on(paper: QPagedPaintDevice, html: str) -> None:
    """In black on one page, however long the card is."""
    layout = paper.pageLayout()
    layout.setUnits(QPageLayout.Millimeter)
    layout.setMargins(QMarginsF(*[_MARGIN_MM] * 4))
    paper.setPageLayout(layout)
    document = QTextDocument()
    document.setUseDesignMetrics(True)
    document.setDefaultFont(_font(_SIZES[0]))
    document.setHtml(html)
    page = QSizeF(paper.width(), paper.height())
    width = float(_PAPER_EMS * _SIZES[0])
    while True:
        document.setTextWidth(width)
        scale = page.width() / max(width, document.size().width())
        if scale * document.size().height() <= page.height():
            break
        width *= 1.05
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.Text, QColor("black"))
    with QPainter(paper) as painter:
        painter.scale(scale, scale)
        document.documentLayout().draw(painter, context)


def _font(pixels: int) -> QFont:
    font = QApplication.font()
    font.setPixelSize(pixels)
    return font
