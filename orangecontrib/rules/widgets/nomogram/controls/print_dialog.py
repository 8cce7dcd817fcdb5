"""The dialog that previews and saves the blank nomogram."""

from pathlib import Path
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QPainter, QResizeEvent, QTransform
from AnyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QGraphicsScene,
    QGraphicsView,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from ....model.export.saving import save
from ...common.opening_size import open_at
from ...common.text import grey_placeholders
from ...kit import files
from ..export import DEFAULT_WIDTH, LEAST_WIDTH, MOST_SIZE, blank_scene, blank_title, paper_style
from ..scale import Scale

#: An empty title is the usual one, and a height of 0 is as much as the drawing needs.
PRINT_OPTIONS = {"title": "", "width": DEFAULT_WIDTH, "height": 0.0, "greyscale": False}
_FORMATS = {"PDF (*.pdf)": ".pdf", "SVG (*.svg)": ".svg", "PNG (*.png)": ".png"}


class Preview(QGraphicsView):
    """The page at the window's width."""

    def __init__(self) -> None:
        super().__init__(renderHints=QPainter.Antialiasing)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setAlignment(Qt.AlignTop)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if self.scene() is not None:
            zoom = self.viewport().width() / self.scene().width()
            self.setTransform(QTransform.fromScale(zoom, zoom))


class PrintDialog(QDialog):
    """Keeps `options`, which has the keys of PRINT_OPTIONS, up to date."""

    def __init__(
        self, parent: QWidget | None, scale: Scale, order: str, options: dict[str, Any]
    ) -> None:
        super().__init__(parent, windowTitle="Blank Nomogram")
        self._scale, self._order, self._options = scale, order, options
        self.page: QGraphicsScene | None = None
        self.title_edit = QLineEdit(options["title"], placeholderText=blank_title(scale))
        grey_placeholders(self)
        look = {"decimals": 1, "maximum": MOST_SIZE, "suffix": " cm", "keyboardTracking": False}
        self.width_spin = QDoubleSpinBox(minimum=LEAST_WIDTH, **look)
        self.height_spin = QDoubleSpinBox(specialValueText="as needed", **look)
        self.width_spin.setValue(options["width"])
        self.height_spin.setValue(options["height"])
        self.grey_check = QCheckBox("Greyscale", checked=options["greyscale"])
        self.preview = Preview()
        self.message = QLabel(wordWrap=True, textFormat=Qt.PlainText)
        buttons = QDialogButtonBox(QDialogButtonBox.Close)
        self.save_button = buttons.addButton("Save…", QDialogButtonBox.ActionRole)
        for button in buttons.buttons():
            button.setAutoDefault(False)

        fields = QHBoxLayout()
        names = {"Title": self.title_edit, "Width": self.width_spin, "Height": self.height_spin}
        for name, field in names.items():
            fields.addWidget(QLabel(name))
            fields.addWidget(field)
        fields.addWidget(self.grey_check)
        layout = QVBoxLayout(self)
        layout.addLayout(fields)
        for widget in (self.preview, self.message, buttons):
            layout.addWidget(widget)

        self.title_edit.textChanged.connect(self._draw)
        self.width_spin.valueChanged.connect(self._draw)
        self.height_spin.valueChanged.connect(self._draw)
        self.grey_check.toggled.connect(self._draw)
        self.save_button.clicked.connect(self._save)
        buttons.rejected.connect(self.reject)
        open_at(self, 860, 800)
        self._draw()

    def _draw(self) -> None:
        title, grey = self.title_edit.text(), self.grey_check.isChecked()
        width, height = self.width_spin.value(), self.height_spin.value()
        self._options.update(title=title, width=width, height=height, greyscale=grey)
        style = paper_style(self._scale, greyscale=grey)
        size = (width, height) if height else width
        try:
            page, _ = blank_scene(self._scale, style, title or None, size, self._order)
        except ValueError as error:
            page = None
            self.message.setText(str(error))
        else:
            self.message.setText(f"{width:g} × {width * page.height() / page.width():.1f} cm")
        self.preview.setScene(page)
        self.preview.resizeEvent(None)
        self.page = page
        self.save_button.setEnabled(page is not None)

    def _save(self) -> None:
        start = str(Path.home() / "nomogram.pdf")
        name, kind = QFileDialog.getSaveFileName(self, "Save", start, ";;".join(_FORMATS))
        if not name:
            return
        path = Path(name)
        try:
            if path.suffix.lower() not in _FORMATS.values():
                # The file dialog has not asked about replacing the file of this name.
                path = Path(name + _FORMATS.get(kind, ".pdf"))
                path.touch(exist_ok=False)
            save(path, files.writer_for(path, "Rule nomogram")(self.page, self.width_spin.value()))
        except OSError as error:
            self.message.setText(f"Could not save {path.name}: {error.strerror}.")
        else:
            self.message.setText(f"Saved as {path}")
