"""The whole nomogram as one picture, with or without a screen."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from AnyQt import sip
from AnyQt.QtCore import QBuffer, QIODevice, QMarginsF, QRectF
from AnyQt.QtGui import QColor, QImage, QPageSize, QPaintDevice, QPainter, QPalette, QPdfWriter
from AnyQt.QtSvg import QSvgGenerator
from AnyQt.QtWidgets import QApplication, QGraphicsScene
from Orange.data import Instance, Table

from ...model import RuleModel
from ...model.what_if.case import Case
from . import readout
from .layout import Scale, Sheet, choose_lines, class_of_row, fixed_target
from .parts.frame import Frame, stack
from .parts.rule_lines import Heading, make_lines
from .parts.totals import Readout, make_totals
from .style import Style

_WIDTH_IN_EMS = 70
#: Qt paints no further into an image.
_MOST_PIXELS = 32000


def save_nomogram(
    model: RuleModel,
    path: str | os.PathLike,
    row: Instance | Table | None = None,
    target_class: str | int | None = None,
    points: bool = False,
    dark: bool = False,
) -> None:
    """Save the nomogram with all its rules. Opens no window and needs no screen.

    Parameters
    ----------
    path
        Ends in .png, .svg or .pdf.
    row
        The row whose rules fire, such as `data[0]`. None is a made-up, typical case.
    target_class
        The class whose probability is shown, by its name or index. By default the second of
        two classes, or the predicted one of more.
    points
        Points, with 100 for the strongest rule, in place of log odds.
    dark
        Light on dark.
    """
    path = Path(path)
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise ValueError(f"Cannot tell the format of '{path.name}'. End it in .png, .svg or .pdf.")
    target = fixed_target(model, target_class)
    if row is None:
        case, title, true_class = Case.typical(model), readout.title(), None
    else:
        case, title, true_class = Case.of_row(model, row), "A row of data", class_of_row(model, row)
    scale = Scale(model, case.predicted if target is None else target, points)
    sheet = Sheet(scale, case, choose_lines(scale, case), title, true_class)
    with _application():
        style = Style(paper_palette(dark), QApplication.font(), model.domain.class_var)
        scene = whole_scene(sheet, style, _WIDTH_IN_EMS * style.em)
        buffer = QBuffer()
        buffer.open(QIODevice.WriteOnly)
        write(scene, buffer)
        content = bytes(buffer.data())
        sip.delete(scene)
    path.write_bytes(content)


def whole_scene(sheet: Sheet, style: Style, width: float) -> QGraphicsScene:
    """Every part at its full height, also those that the widget has scrolled away."""
    frame, scene = Frame(sheet, style, width), QGraphicsScene()
    parts = [
        Heading(sheet, frame),
        *make_lines(sheet, frame, {}),
        make_totals(sheet, frame),
        Readout(sheet, frame, with_values=True),
    ]
    scene.setSceneRect(0, 0, width, stack(scene, parts))
    scene.setBackgroundBrush(style.paper)
    return scene


def paper_palette(dark: bool = False) -> QPalette:
    palette = QPalette()
    palette.setColor(QPalette.Base, QColor("#202326" if dark else "#ffffff"))
    palette.setColor(QPalette.Text, QColor("#f2f3f4" if dark else "#202326"))
    return palette


@contextmanager
def _application() -> Iterator[None]:
    """The script's own application, or one for this picture only, so that it can make its own."""
    if QApplication.instance() is not None:
        yield
        return
    # Windows always has a desktop, and Qt finds no fonts there when it is offscreen.
    application = QApplication([""] if sys.platform == "win32" else ["", "-platform", "offscreen"])
    try:
        yield
    finally:
        sip.delete(application)


def _render(scene: QGraphicsScene, device: QPaintDevice) -> None:
    with QPainter(device) as painter:
        scene.render(painter, QRectF(0, 0, device.width(), device.height()), scene.sceneRect())


def _write_png(scene: QGraphicsScene, buffer: QBuffer) -> None:
    size = scene.sceneRect().size() * min(2, _MOST_PIXELS / scene.height())
    image = QImage(size.toSize(), QImage.Format_ARGB32_Premultiplied)
    image.fill(scene.backgroundBrush().color())
    _render(scene, image)
    image.save(buffer, "PNG")


def _write_svg(scene: QGraphicsScene, buffer: QBuffer) -> None:
    svg = QSvgGenerator()
    svg.setOutputDevice(buffer)
    svg.setTitle("Rule nomogram")
    svg.setResolution(96)
    svg.setSize(scene.sceneRect().size().toSize())
    svg.setViewBox(scene.sceneRect())
    _render(scene, svg)


def _write_pdf(scene: QGraphicsScene, buffer: QBuffer) -> None:
    pdf = QPdfWriter(buffer)
    pdf.setResolution(96)
    size = scene.sceneRect().size() * (72 / 96)
    pdf.setPageSize(QPageSize(size, QPageSize.Point, "", QPageSize.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    _render(scene, pdf)


_WRITERS = {".png": _write_png, ".svg": _write_svg, ".pdf": _write_pdf}
