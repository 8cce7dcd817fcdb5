"""The Load Rules widget."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from AnyQt.QtCore import QTimer
from AnyQt.QtWidgets import QFileDialog, QLineEdit
from Orange.base import Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output, OWWidget
from orangecontrib.rules.icons import icon_path

from ..model import RuleModel, display
from ..model.export.json_text import MAX_SIZE, from_json
from ..model.matching.names import name_list
from .common.background import StatusPanel
from .common.controls import add_button
from .common.reporting import report_items, report_rules
from .common.text import grey_placeholders, lines_under_summary


class OWLoadRules(OWWidget):
    name = "Load Rules"
    description = "Load a rule model from the JSON that Export Rules saved."
    icon = icon_path("LoadRules.svg")
    priority = 100
    keywords = "open, import, file, json, model"

    want_main_area = False
    buttons_area_orientation = None
    resizing_enabled = False

    class Outputs:
        model = Output("Model", Model)

    class Error(OWWidget.Error):
        not_loaded = Msg("{}")

    path: str = Setting("", schema_only=True)
    #: From the workflow's folder, so that the two can move together.
    relative_path: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.model: RuleModel | None = None
        box = gui.hBox(self.controlArea, "File")
        self.file_line = QLineEdit(readOnly=True, placeholderText="No file", minimumWidth=260)
        grey_placeholders(self)
        box.layout().addWidget(self.file_line, 1)
        self.open_button = add_button(box, "Open…", self.browse)
        self.reload_button = add_button(box, "Reload", self.load)
        self.status_panel = StatusPanel()
        gui.vBox(self.controlArea, "Model").layout().addWidget(self.status_panel)
        folder = self.workflowEnv().get("basedir")
        if folder and self.relative_path and Path(folder, self.relative_path).exists():
            self.path = os.path.normpath(Path(folder, self.relative_path))
        QTimer.singleShot(0, self.load)

    def browse(self) -> None:
        start, kinds = self.path or str(Path.home()), "JSON (*.json);;All files (*)"
        if path := QFileDialog.getOpenFileName(self, self.name, start, kinds)[0]:
            self.path = path
            self.load()

    def load(self) -> None:
        self.Error.clear()
        self.model = None
        try:
            if self.path:
                with open(self.path, "rb") as file:
                    self.model = from_json(file.read(MAX_SIZE + 1))
        except OSError as error:
            self.Error.not_loaded(f"{Path(self.path).name} cannot be read: {error.strerror}.")
        except ValueError as error:
            self.Error.not_loaded(str(error))
        self._relate(self.workflowEnv().get("basedir"))
        self._show()
        self.Outputs.model.send(self.model)

    def workflowEnvChanged(self, key: str, value: Any, oldvalue: Any) -> None:
        if key == "basedir":
            self._relate(value)

    def send_report(self) -> None:
        report_items(self, "", {"File": self.path or "None"})
        report_rules(self, self.model)

    def _relate(self, folder: str | None) -> None:
        self.relative_path = ""
        if folder and self.path:
            with suppress(ValueError):  # on another drive
                self.relative_path = Path(os.path.relpath(self.path, folder)).as_posix()

    def _show(self) -> None:
        model = self.model
        self.file_line.setText(Path(self.path).name)
        self.reload_button.setEnabled(bool(self.path))
        if model is None:
            why = [*map(str, self.Error.active)] or ["Open a JSON file that Export Rules saved."]
            self.status_panel.show_result("No model", why)
            return
        columns = name_list([variable.name for variable in model.used_variables])
        details = [f"Name: {model.name}", f"Columns that it needs: {columns or 'none'}"]
        details += lines_under_summary(model)
        if model.threshold is not None:
            probability, target = model.threshold
            name = model.domain.class_var.values[target]
            details.append(f"Predicts {name} from a probability of {probability:.4g} up.")
        if model.credit_scale is not None:
            details.append(model.credit_scale.sentence(model))
        self.status_panel.show_result(display.summary(model), details + model.notes)
