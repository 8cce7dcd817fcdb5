"""A scene as a PNG, or as a vector SVG or PDF."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from AnyQt import sip
from AnyQt.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSizeF
from AnyQt.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from AnyQt.QtSvg import QSvgGenerator
from AnyQt.QtWidgets import QApplication, QGraphicsScene

#: Qt paints no further into an image.
_MOST_PIXELS = 32000
_SCREEN_PIXELS_PER_CM, _PRINT_PIXELS_PER_CM = 96 / 2.54, 300 / 2.54


def writer_for(path: Path, title: str) -> Callable[[QGraphicsScene, float | None], bytes]:
    """Takes a scene and its width in centimetres, or None for its size on a screen."""
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise ValueError(f"Cannot tell the format of '{path.name}'. End it in .png, .svg or .pdf.")
    return partial(_content, write, title)


@contextmanager
def application() -> Iterator[None]:
    """The script's own application, or one for this picture only, so that it can make its own."""
    if QApplication.instance() is not None:
        yield
        return
    # Windows always has a desktop, and Qt finds no fonts there when it is offscreen.
    own = QApplication([""] if sys.platform == "win32" else ["", "-platform", "offscreen"])
    try:
        yield
    finally:
        sip.delete(own)


def written(write: Callable, *arguments: object) -> bytes:
    """What `write(buffer, *arguments)` puts in the buffer."""
    buffer = QBuffer()
    buffer.open(QIODevice.WriteOnly)
    write(buffer, *arguments)
    return bytes(buffer.data())


def _content(write: Callable, title: str, scene: QGraphicsScene, width: float | None) -> bytes:
    cm_per_pixel = 1 / _SCREEN_PIXELS_PER_CM if width is None else width / scene.width()
    return written(write, scene, scene.sceneRect().size() * cm_per_pixel, title)


def _render(scene: QGraphicsScene, device: QPaintDevice, area: QRectF | None = None) -> None:
    with QPainter(device) as painter:
        scene.render(painter, area or QRectF(0, 0, device.width(), device.height()))


def _write_png(buffer: QBuffer, scene: QGraphicsScene, cm: QSizeF, title: str) -> None:
    per_cm = min(_PRINT_PIXELS_PER_CM, _MOST_PIXELS / max(cm.height(), 4 * cm.width()))
    image = QImage((cm * per_cm).toSize(), QImage.Format_ARGB32_Premultiplied)
    image.fill(scene.backgroundBrush().color())
    _render(scene, image)
    image.setDotsPerMeterX(round(100 * per_cm))
    image.setDotsPerMeterY(round(100 * per_cm))
    image.setText("Title", title)
    image.save(buffer, "PNG")


def _write_svg(buffer: QBuffer, scene: QGraphicsScene, cm: QSizeF, title: str) -> None:
    svg = QSvgGenerator()
    svg.setOutputDevice(buffer)
    svg.setTitle(title)
    svg.setResolution(254)  # A dot is then a tenth of a millimetre.
    svg.setSize((cm * 100).toSize())
    svg.setViewBox(scene.sceneRect())
    _render(scene, svg, scene.sceneRect())


def _write_pdf(buffer: QBuffer, scene: QGraphicsScene, cm: QSizeF, title: str) -> None:
    pdf = QPdfWriter(buffer)
    pdf.setTitle(title)
    pdf.setPageSize(QPageSize(cm * 10, QPageSize.Millimeter, "", QPageSize.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    _render(scene, pdf)


_WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}
