"""A validation's plots as files."""

import os
from base64 import b64encode
from collections.abc import Callable
from pathlib import Path

from AnyQt import sip
from AnyQt.QtCore import QRectF
from AnyQt.QtGui import QColor, QFont, QPainter
from AnyQt.QtWidgets import QApplication, QGraphicsRectItem, QGraphicsScene

from ...analysis.validation import Validation
from ...learners.parameters import Number, check
from ...model.export.saving import save
from ..kit import files
from .drawing import PlotDrawing
from .plots import Plot, calibration_plot, decision_plot

#: In centimetres: one column of a journal. The letters then have 8 points.
WIDTH = 8.5
_SHEET, _LETTERS = QRectF(0, 0, 420, 450), 14


class _Item(QGraphicsRectItem):
    def __init__(self, drawing: PlotDrawing) -> None:
        super().__init__(_SHEET)
        self._drawing = drawing

    def paint(self, painter: QPainter, *_: object) -> None:
        self._drawing.draw(painter)


def _scene_of(plot: Plot) -> QGraphicsScene:
    """Black on white, whatever the theme."""
    font = QApplication.font()
    font.setPixelSize(_LETTERS)
    font.setHintingPreference(QFont.PreferNoHinting)
    scene = QGraphicsScene(_SHEET)
    scene.setBackgroundBrush(QColor("white"))
    scene.addItem(_Item(PlotDrawing(plot, _SHEET, font, QColor("black"), QColor("white"))))
    return scene


def save_calibration_plot(
    validation: Validation, path: str | os.PathLike, width: float = WIDTH
) -> None:
    """As SVG, PDF or PNG, `width` centimetres wide. Opens no window and needs no screen."""
    save_plot(calibration_plot, validation, path, width)


def save_decision_curve(
    validation: Validation, path: str | os.PathLike, width: float = WIDTH
) -> None:
    """As SVG, PDF or PNG, `width` centimetres wide. Opens no window and needs no screen."""
    save_plot(decision_plot, validation, path, width)


def save_plot(
    kind: Callable[[Validation], Plot],
    validation: Validation,
    path: str | os.PathLike,
    width: float = WIDTH,
) -> None:
    if not isinstance(validation, Validation):
        raise TypeError(f"This needs the result of validate, not {type(validation).__name__}.")
    check("width", width, Number(3, 100))
    save(path, _content(kind(validation), Path(path), width))


def as_image(plot: Plot) -> str:
    """For a report: HTML that is sharp in print too."""
    picture = b64encode(_content(plot, Path("plot.png"), WIDTH)).decode()
    return f'<img width="360" src="data:image/png;base64,{picture}"/>'


def _content(plot: Plot, path: Path, width: float) -> bytes:
    write = files.writer_for(path, plot.title)
    with files.application():
        scene = _scene_of(plot)
        content = write(scene, width)
        sip.delete(scene)  # before the application that it may have been made for
    return content
