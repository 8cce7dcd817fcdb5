"""Take the manual's screenshots: `python -m doc.screenshots [NAME ...]`, by default all of them.

Each module here has `make() -> QWidget`; rule_table.py gives doc/widgets/images/rule-table.png.
"""

import json
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pyqtgraph
from AnyQt.QtCore import QSettings
from AnyQt.QtGui import QImage
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QWidget
from orangewidget.settings import set_widget_settings_dir_components
from orangewidget.widget import OWBaseWidget
from PIL import Image

HERE = Path(__file__).resolve().parent
IMAGES = HERE.parent / "widgets" / "images"
#: Room for any window, at two pixels to the point.
SCREEN = {"name": "", "width": 4800, "height": 3200, "logicalDpi": 96, "logicalBaseDpi": 96}


def start_application(scratch: Path) -> QApplication:
    """The same look on every run: no window, and none of the user's saved settings."""
    set_widget_settings_dir_components(str(scratch), "")
    QSettings.setDefaultFormat(QSettings.IniFormat)
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(scratch))
    screens = scratch / "screens.json"
    screens.write_text(json.dumps({"screens": [SCREEN]}))
    os.environ["QT_SCALE_FACTOR"] = "2"
    # Offscreen, Qt finds no fonts on Windows.
    platform = "windows" if sys.platform == "win32" else f"offscreen:configfile={screens}"
    application = QApplication(["", "-platform", platform, "-style", "Fusion"])
    pyqtgraph.setConfigOptions(background="w", foreground="k")  # as the canvas does
    return application


def save(widget: QWidget, path: Path) -> None:
    widget.show()
    QTest.qWait(300)
    area = widget.rect()
    if isinstance(widget, OWBaseWidget):
        # The status bar's signs for a learner and a model are in few fonts.
        area.setHeight(area.height() - widget.statusBar().height())
    shot = widget.grab(area).toImage().convertToFormat(QImage.Format_RGBX8888)
    pixels = shot.constBits().asstring(shot.sizeInBytes())
    picture = Image.frombytes("RGBX", (shot.width(), shot.height()), pixels).convert("RGB")
    # A palette makes the file a third of the size. This method keeps rare colours.
    picture = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    picture.save(path, optimize=True)


def main(names: list[str]) -> None:
    known = sorted(path.stem for path in HERE.glob("[!_]*.py"))
    names = [name.replace("-", "_") for name in names] or known
    if unknown := set(names) - set(known):
        sys.exit(f"No screenshot {', '.join(sorted(unknown))}. There are: {', '.join(known)}.")
    IMAGES.mkdir(exist_ok=True)
    # Imported first, because WebEngine refuses to load once there is an application.
    modules = [import_module(f"{__package__}.{name}") for name in names]
    with tempfile.TemporaryDirectory() as scratch:
        application = start_application(Path(scratch))
        for name, module in zip(names, modules):
            widget = module.make()
            path = IMAGES / f"{name.replace('_', '-')}.png"
            save(widget, path)
            print(f"{path.name}: {path.stat().st_size // 1024} kB")
            application.closeAllWindows()
            if isinstance(widget, OWBaseWidget):
                widget.onDeleteWidget()


if __name__ == "__main__":
    main(sys.argv[1:])
