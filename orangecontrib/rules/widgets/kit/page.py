"""A page of HTML on the screen, as large as fits, and on one sheet of paper."""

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

from ...model.export.saving import save
from .files import application, written

#: The letters' heights in pixels. Below the last the screen scrolls, and paper is scaled.
_SIZES = range(24, 11, -1)
_PAPER_EMS = 48
_MARGIN_MM = 15


class PageView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.document().setDocumentMargin(12)

    def show_page(self, html: str) -> None:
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


def save_page(html: str, path: str | os.PathLike, title: str, landscape: bool = False) -> None:
    """As a PDF of one page. Opens no window and needs no screen."""
    path = Path(path)
    if path.suffix.lower() != ".pdf":
        raise ValueError(f"A {title.lower()} is saved as a PDF, so end '{path.name}' in .pdf.")
    with application():
        content = written(_write_pdf, html, title, landscape)
    save(path, content)


def _write_pdf(buffer: QBuffer, html: str, title: str, landscape: bool) -> None:
    pdf = QPdfWriter(buffer)
    pdf.setTitle(title)
    imperial = QLocale().measurementSystem() == QLocale.ImperialUSSystem
    pdf.setPageSize(QPageSize(QPageSize.Letter if imperial else QPageSize.A4))
    pdf.setPageOrientation(QPageLayout.Landscape if landscape else QPageLayout.Portrait)
    print_on(pdf, html)


def print_on(paper: QPagedPaintDevice, html: str) -> None:
    """In black on one page, however long the text is."""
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
