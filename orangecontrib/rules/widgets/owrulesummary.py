"""The Rule Summary widget."""

from pathlib import Path

from AnyQt.QtGui import QColor, QPalette
from AnyQt.QtPrintSupport import QPrintDialog, QPrinter
from AnyQt.QtWidgets import QDoubleSpinBox, QLineEdit, QSizePolicy
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output
from orangecontrib.rules.icons import icon_path

from ..analysis.inputs import training_rows
from ..analysis.summary.findings import Findings
from ..analysis.summary.measures import default_target
from ..analysis.summary.page import as_html
from ..model import RuleModel
from ..model.markup import paragraphs
from ..model.outcomes import Classes, Survival
from ..model.print_names import labelled, unit_doubts, unit_of
from .common.controls import SPIN, ChoiceCombo, add_button, form_box, narrow, path_to_save, show_row
from .common.model_inputs import RuleModelWidget
from .common.opening_size import open_at
from .kit.page import PageView, print_on
from .summary import save_findings


class OWRuleSummary(RuleModelWidget):
    name = "Rule Summary"
    description = "Explain a model on one page, in plain sentences, with the largest segment first."
    icon = icon_path("RuleSummary.svg")
    priority = 32
    keywords = "summary, one page, manager, segments, excess, plain words, sentences, pdf"

    class Inputs(RuleModelWidget.Inputs):
        data = Input("Data", Table)

    class Outputs:
        segments = Output("Segments", Table)

    class Error(RuleModelWidget.Error):
        not_counted = Msg("{}")

    class Warning(RuleModelWidget.Warning):
        other_units = Msg("{}")
        not_saved = Msg("The page was not saved: {}")

    class Information(RuleModelWidget.Information):
        no_data = Msg("Connect Data with a known target. This model has no training rows.")

    #: Empty or None is automatic. The class is by name, so it outlives a new fit.
    page_title: str = Setting("", schema_only=True)
    target_class: str | None = Setting(None, schema_only=True)
    horizon: float | None = Setting(None, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.findings: Findings | None = None

        self._form = form_box(self.controlArea, "Page")
        self.title_edit = QLineEdit(self.page_title, maxLength=200, minimumWidth=190)
        self.title_edit.textEdited.connect(self._set_title)
        self.target_combo = ChoiceCombo(self, "target_class", self.handleNewSignals, **narrow(12))
        self.target_combo.setToolTip("The class whose rate the page gives.")
        self.horizon_spin = QDoubleSpinBox(maximum=1e9, **SPIN)
        self.horizon_spin.setToolTip("The page gives the risk by this time. 0 is automatic.")
        self.horizon_spin.setValue(self.horizon or 0)
        self.horizon_spin.valueChanged.connect(self._set_horizon)
        self._form.addRow("Title:", self.title_edit)
        self._form.addRow("Target class:", self.target_combo)
        self._form.addRow("Risk by:", self.horizon_spin)
        # The control area does not widen for a row that appears later.
        widest = self._form.labelForField(self.target_combo).sizeHint().width()
        self._form.labelForField(self.title_edit).setMinimumWidth(widest)
        self.horizon_spin.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.paper_box = gui.hBox(self.controlArea)
        add_button(self.paper_box, "Save PDF…", lambda: self.save_as("PDF"))
        add_button(self.paper_box, "Save HTML…", lambda: self.save_as("HTML"))
        add_button(self.paper_box, "Print…", self.print_page)
        gui.rubber(self.controlArea)

        self.view = PageView()
        paper = QPalette()  # in a dark theme too, since the page has its own colours
        paper.setColor(QPalette.Base, QColor("white"))
        paper.setColor(QPalette.Text, QColor("black"))
        self.view.setPalette(paper)
        self.mainArea.layout().addWidget(self.view)
        open_at(self, 1100, 760)
        self.handleNewSignals()

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def handleNewSignals(self) -> None:
        self.clear_input_messages()
        self.Error.not_counted.clear()
        model = self.checked_model(self.model_input)
        self._list_choices(model)
        self.findings = findings = None if model is None else self._count(model)
        self.title_edit.setPlaceholderText("" if findings is None else findings.title)
        self.paper_box.setEnabled(findings is not None)
        self._show()
        self.Outputs.segments.send(None if findings is None else findings.to_table())

    def _list_choices(self, model: RuleModel | None) -> None:
        choices: dict[str | None, str] = {None: ""}
        outcome = None if model is None else labelled(model, self.data).outcome
        if model is not None and isinstance(outcome, Classes):
            index, classes = default_target(model), outcome.outputs
            choices[None] = (
                "(each rule's own)" if index is None else f"{classes[index]} (automatic)"
            )
            choices.update(zip(classes, classes))
        self.target_combo.set_choices(choices)
        if isinstance(outcome, Survival):
            unit = f" {unit_of(outcome.time)}".rstrip()
            self.horizon_spin.setSuffix(unit)
            self.horizon_spin.setSpecialValueText(f"{outcome.horizon:.12g}{unit} (automatic)")
        show_row(self._form, self.target_combo, isinstance(outcome, Classes))
        show_row(self._form, self.horizon_spin, isinstance(outcome, Survival))

    def _count(self, model: RuleModel) -> Findings | None:
        # An SQL table that was refused has left no data, which is not the same as no link.
        if self.has_idle_link("Data") or list(self.Error.active):
            return None
        data = training_rows(model) if self.data is None else self.data
        self.Information.no_data(shown=data is None)
        if self.checked_data(model, data) is None:
            return None
        doubts = unit_doubts(model, data)
        self.Warning.other_units("\n".join(doubts), shown=bool(doubts))
        time = self.horizon if isinstance(model.outcome, Survival) else None
        try:
            return Findings(model, data, self.target_combo.chosen, time)
        except ValueError as error:
            self.Error.not_counted(str(error))
            return None

    def _show(self) -> None:
        messages = [*self.Error.active, *self.Warning.active, *self.Information.active]
        self.view.show_page(self._html() or paragraphs(*map(str, messages)))

    def _html(self) -> str:
        return "" if self.findings is None else as_html(self.findings, self.page_title.strip())

    def _set_title(self, title: str) -> None:
        self.page_title = title
        self._show()

    def _set_horizon(self, time: float) -> None:
        self.horizon = time or None
        self.handleNewSignals()

    def save_as(self, kind: str) -> None:
        findings = self.findings
        path = path_to_save(self, "Save Summary", kind, Path(f"summary.{kind.lower()}"))
        if findings is not None and path is not None:
            self.Warning.not_saved.clear()
            try:
                save_findings(findings, path, self.page_title.strip())
            except (OSError, ValueError) as error:
                self.Warning.not_saved(getattr(error, "strerror", error))

    def print_page(self) -> None:
        printer, html = QPrinter(QPrinter.HighResolution), self._html()
        if QPrintDialog(printer, self).exec():
            print_on(printer, html)

    def send_report(self) -> None:
        if html := self._html():
            self.report_raw("", html)
