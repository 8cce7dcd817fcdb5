"""The Export Rules widget."""

from pathlib import Path
from typing import NamedTuple

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QApplication
from Orange.base import Model
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg
from orangecontrib.rules.icons import icon_path

from ..model import RuleModel
from ..model.export.json_text import to_json
from ..model.export.python import to_python
from ..model.export.saving import save
from ..model.export.scoring import plain
from ..model.export.sql import to_sql
from ..model.export.workbook import ROWS, checked_sheets, to_workbook
from ..model.markup import tag
from ..model.outcomes import Survival
from .common.controls import ChoiceCombo, add_button, path_to_save
from .common.model_inputs import RuleModelWidget
from .common.opening_size import open_at
from .common.reporting import report_items, report_rules
from .common.text import grey_placeholders, wrapping_label
from .export.preview import Preview
from .nomogram.controls.credit_box import CreditMixin


class Form(NamedTuple):
    title: str
    suffix: str
    hint: str


FORMS = {
    "sql": Form("SQL", ".sql", "A SELECT that adds the predictions to each row."),
    "python": Form("Python", ".py", "A module that needs only the standard library."),
    "workbook": Form("Workbook", ".xlsx", "These rules, and formulas that score pasted rows."),
    "json": Form("JSON", ".json", "The whole model as plain text, for Load Rules."),
}
DIALECTS = {"sqlite": "SQLite", "postgresql": "PostgreSQL", "duckdb": "DuckDB"}


class OWExportRules(CreditMixin, RuleModelWidget):
    name = "Export Rules"
    description = "Copy or save a rule model as SQL, Python, a workbook or JSON."
    icon = icon_path("ExportRules.svg")
    priority = 90
    keywords = "save, deploy, sql, python, excel, xlsx, spreadsheet, json, credit score"

    class Error(RuleModelWidget.Error):
        not_exported = Msg("{}")
        not_saved = Msg("The file was not saved, and an older one is as it was: {}.")

    form: str = Setting("sql")
    dialect: str = Setting("sqlite")
    table: str = Setting("data")
    schema: str = Setting("")
    rows: int = Setting(ROWS)
    #: The time by which the risk is exported, as typed. Empty is the model's own.
    horizon: str = Setting("", schema_only=True)
    last_folder: str = Setting("")

    def __init__(self) -> None:
        super().__init__()
        #: The input, and what is exported: that at the horizon, and with the credit score.
        self.given: RuleModel | None = None
        self.model: RuleModel | None = None
        box = gui.vBox(self.controlArea, "Form")
        titles = {key: form.title for key, form in FORMS.items()}
        self.form_combo = ChoiceCombo(self, "form", self._show, titles)
        box.layout().addWidget(self.form_combo)
        self.hint = wrapping_label(box)
        box.setMinimumWidth(14 * self.fontMetrics().height())

        self.horizon_box = box = gui.vBox(self.controlArea, "Horizon")
        self.horizon_label = wrapping_label(box)
        gui.lineEdit(box, self, "horizon", callback=self._show, callbackOnType=True)
        grey_placeholders(self)
        self.sql_box = box = gui.vBox(self.controlArea, "Database")
        self.dialect_combo = ChoiceCombo(self, "dialect", self._show, DIALECTS)
        box.layout().addWidget(self.dialect_combo)
        for setting, label in ("table", "Table or view:"), ("schema", "Schema, if it needs one:"):
            gui.lineEdit(box, self, setting, label, callback=self._show, callbackOnType=True)
        self.workbook_box = box = gui.vBox(self.controlArea, "Formulas")
        gui.spin(box, self, "rows", 1, 50_000, 500, label="Rows:", callback=self._show)
        self.add_credit_box(self.controlArea, self._show)
        self.credit_combo.setToolTip("Adds a lender's score, which is higher for this class.")
        gui.rubber(self.controlArea)
        self.outcome = wrapping_label(self.controlArea)
        self.copy_button = add_button(self.buttonsArea, "Copy", self.copy_to_clipboard)
        self.save_button = add_button(self.buttonsArea, "Save…", self.save)

        self.preview = Preview()
        self.mainArea.layout().addWidget(self.preview)
        open_at(self, 1100, 600)
        self.set_model(None)

    def set_model(self, model: Model | None) -> None:
        self.clear_input_messages()
        self.given = self.checked_model(model)
        self._show()

    def copy_to_clipboard(self) -> None:
        if self.preview.text:
            QApplication.clipboard().setText(self.preview.text)
            self.outcome.setText("Copied the rules." if self.form == "workbook" else "Copied.")

    def save(self) -> None:
        form, folder = FORMS[self.form], Path(self.last_folder or Path.home())
        if path := path_to_save(self, self.name, form.title, folder / f"rules{form.suffix}"):
            self._save_as(path)

    def send_report(self) -> None:
        items: dict[str, object] = {"Form": FORMS[self.form].title}
        if (outcome := self._timed()) is not None:
            items[f"Risk by {outcome.time.name}"] = (
                self.horizon.strip() or f"{outcome.horizon:.12g}"
            )
        if self.form == "sql":
            items |= {"Database": DIALECTS[self.dialect], "Table": ".".join(self._table())}
        if self.model is not None and self.model.credit_scale is not None:
            items["Credit score"] = self.model.credit_scale.sentence(self.model)
        report_items(self, "", items)
        report_rules(self, self.given)
        if self.form == "sql" and self.preview.text:
            self.report_raw("SQL", tag("pre", self.preview.text))

    def _table(self) -> list[str]:
        return [name.strip() for name in (self.schema, self.table) if name.strip()]

    def _timed(self) -> Survival | None:
        """The outcome, if the export needs a horizon. JSON holds the risk for every time."""
        outcome = None if self.given is None or self.form == "json" else self.given.outcome
        return outcome if isinstance(outcome, Survival) else None

    def _at_horizon(self) -> RuleModel | None:
        if self.given is None or (outcome := self._timed()) is None:
            return self.given
        try:
            time = float(self.horizon.strip() or outcome.horizon)
        except ValueError:
            raise ValueError("Type the horizon as one plain number, such as 1825 or 2.5.") from None
        return self.given.at_time(time)

    def _show(self) -> None:
        self.Error.not_exported.clear()
        self.Error.not_saved.clear()
        self.outcome.clear()
        self.hint.setText(FORMS[self.form].hint)
        self.sql_box.setVisible(self.form == "sql")
        self.workbook_box.setVisible(self.form == "workbook")
        self.horizon_box.setVisible(self._timed() is not None)
        if (outcome := self._timed()) is not None:
            self.horizon_label.setText(f"Export the risk by {outcome.time.name} =")
            self.controls.horizon.setPlaceholderText(f"{outcome.horizon:.12g}")
        self.preview.show_text("")
        self.model = None
        try:
            self.model, problem = self.with_credit(self._at_horizon())
            if problem:
                self.Error.not_exported(problem)
            elif self.model is not None:
                self._preview(self.model)
        except ValueError as error:
            self.Error.not_exported(str(error))
            if self.model is None:
                self.with_credit(None)
        for button in self.copy_button, self.save_button:
            button.setEnabled(bool(self.preview.text))

    def _preview(self, model: RuleModel) -> None:
        if self.form == "workbook":
            self.preview.show_table(checked_sheets(plain(model), self.rows).rules)
        elif self.form != "sql":
            self.preview.show_text((to_json if self.form == "json" else to_python)(model))
        elif self.table.strip():
            self.preview.show_text(to_sql(model, self._table(), self.dialect))
        else:
            self.Error.not_exported("Type the name of the table that the SQL should score.")

    def _save_as(self, path: Path) -> None:
        self.Error.not_saved.clear()
        self.outcome.clear()
        self.last_folder = str(path.parent)
        QApplication.setOverrideCursor(Qt.WaitCursor)
        try:
            if self.form == "workbook" and self.model is not None:
                to_workbook(self.model, path, self.rows)
            else:
                save(path, self.preview.text.encode())
        except OSError as error:
            self.Error.not_saved(error.strerror or error)
        else:
            self.outcome.setText(f"Saved {path.name}.")
        finally:
            QApplication.restoreOverrideCursor()
