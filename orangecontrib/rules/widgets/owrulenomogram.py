"""The Rule Nomogram widget."""

from html import escape

from AnyQt.QtCore import QTimer
from AnyQt.QtWidgets import QGraphicsScene, QScrollArea
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output
from orangecontrib.rules.icons import icon_path
from orangewidget.io import PdfFormat, PngFormat, SvgFormat
from orangewidget.utils.signals import LazyValue

from ..model import RuleModel
from ..model.contributions import contributions_table, percent
from ..model.display import summary
from ..model.what_if.case import Case
from .common.model_inputs import RuleModelWidget
from .common.opening_size import open_at
from .common.reporting import report_items
from .nomogram import readout, score_card
from .nomogram.controls.display import NomogramControlsMixin
from .nomogram.controls.what_if_panel import WhatIfPanel, decode_values, encode_values
from .nomogram.export import paper_palette, whole_scene
from .nomogram.layout import NOT_A_SUM, Scale, Sheet, choose_lines, class_of_row
from .nomogram.view import NomogramView


class OWRuleNomogram(NomogramControlsMixin, RuleModelWidget):
    name = "Rule Nomogram"
    description = "See how the rules add up to a probability, and try what-if cases."
    icon = icon_path("RuleNomogram.svg")
    priority = 30
    keywords = "nomogram, rules, explain, what if, score card, contributions"

    class Inputs:
        model = Input("Model", Model)
        data = Input("Data", Table)

    class Outputs:
        contributions = Output("Contributions", Table)

    class Warning(RuleModelWidget.Warning):
        not_a_sum = Msg(NOT_A_SUM)
        impossible = Msg("{}")
        unreadable_value = Msg("{}")
        no_rows = Msg("The data has no rows.")

    # What follows goes by name, so it outlives a new fit and waits for inputs that come late.
    #: The row in view, from 1, and the length of the data that it belongs to.
    row_number = Setting(1, schema_only=True)
    n_rows = Setting(0, schema_only=True)
    #: By column name: a number, a category's name, or None for unknown.
    what_if_values: dict[str, float | str | None] = Setting({}, schema_only=True)
    #: A rule's index, its text, and whether the user made it fire. The latest move comes last.
    moved_markers: list[tuple[int, str, bool]] = Setting([], schema_only=True)

    graph_name = "picture"
    graph_writers = [PngFormat, SvgFormat, PdfFormat]

    def __init__(self) -> None:
        super().__init__()
        self._model_input: Model | None = None
        self._data_input: Table | None = None
        self._last_domain: Domain | None = None
        self.model: RuleModel | None = None
        self.data: Table | None = None
        #: The row or the typical case, and the same with the what-if values.
        self._original: Case | None = None
        self._edited: Case | None = None

        self.add_row_box(self.controlArea, self._go_to_row)
        self.add_display_box(self.controlArea, self._redraw, self._zoom)
        self._add_what_if_box()
        gui.rubber(self.controlArea)
        self.view = NomogramView(self)
        self.view.set_zoom(self.text_size / 100)
        self.view.marker_moved.connect(self._move_marker)
        self.view.stepped.connect(self.row_spin.stepBy)
        self.mainArea.layout().addWidget(self.view)
        open_at(self, 1130, 720)
        self.handleNewSignals()

    def _add_what_if_box(self) -> None:
        self.what_if_box = gui.vBox(self.controlArea, "What if")
        buttons = gui.hBox(self.what_if_box)
        self.reset_button = gui.button(
            buttons, self, "Reset", self._reset, autoDefault=False, tooltip="Undo all changes."
        )
        self.mend_button = gui.button(buttons, self, "Make Possible", self._mend, autoDefault=False)
        self.mend_button.setToolTip("Keep your latest moves, and let the other markers follow.")
        self.panel = WhatIfPanel()
        self.panel.edited.connect(self._edit_value)
        self.panel.refused.connect(self._refuse_value)
        self.what_if_box.layout().addWidget(self.panel)

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self._model_input = model
        if isinstance(model, RuleModel):
            # Normalize keeps the columns' names, so a name alone does not say that a value fits.
            if self._last_domain is not None and self._last_domain != model.domain:
                self.what_if_values, self.moved_markers = {}, []
            self._last_domain = model.domain

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        n_rows = 0 if data is None else len(data)
        restoring = self._data_input is None and n_rows == self.n_rows
        if data is not self._data_input and not restoring:
            self.row_number, self.n_rows = 1, n_rows
            self.what_if_values, self.moved_markers = {}, []
        self._data_input = data

    def handleNewSignals(self) -> None:
        self.clear_input_messages()
        model = self.checked_model(self._model_input)
        data = self.checked_data(model, self._data_input)
        self._send(model, data)
        self.Warning.no_rows(shown=data is not None and not len(data))
        self.Warning.not_a_sum(shown=model is not None and not model.resolution.is_sum)
        self.model = None if self.Warning.not_a_sum.is_shown() else model
        self.data = data if self.model is not None and data else None
        self._set_up_controls()
        if self.model is None:
            self._original = self._edited = None
            shown = [*self.Error.active, *self.Warning.active, *self.Information.active]
            self.view.show_message("\n\n".join(map(str, shown)))
        else:
            self._read_case()
            self._redraw()

    def _send(self, model: RuleModel | None, data: Table | None) -> None:
        if model is None or data is None:
            self.Outputs.contributions.send(None)
        else:
            table = LazyValue[Table](lambda: contributions_table(model, data), length=len(data))
            self.Outputs.contributions.send(table)

    def _set_up_controls(self) -> None:
        model, data = self.model, self.data
        self.list_rows(len(data or ()), self.row_number)
        self.list_choices(model)
        self.what_if_box.setEnabled(model is not None)
        self.panel.set_model(model, model.columns(data) if model and data else None)
        # Orange's scroll area keeps its old width, and the new fields count only once they show.
        QTimer.singleShot(0, self.left_side.findChild(QScrollArea).updateGeometry)

    def _read_case(self) -> None:
        model, row = self.model, self._row()
        assert model is not None
        self._original = Case.typical(model) if row is None else Case.of_row(model, row)
        self._edited = self._original.with_values(decode_values(model, self.what_if_values))

    def _row(self) -> Table | None:
        index = self.row_spin.value() - 1
        return None if self.data is None else self.data[index : index + 1]

    def _markers(self) -> dict[int, bool]:
        rules = self.model.rules if self.model else []
        return {
            index: fires
            for index, text, fires in self.moved_markers
            if index < len(rules) and str(rules[index]) == text
        }

    def _redraw(self, lines: list[int] | None = None) -> None:
        original, row = self._original, self._row()
        if original is None or self._edited is None:
            return
        target = self.target_combo.currentData()
        target = original.predicted if target is None else target
        scale = Scale(original.model, target, self.units == "points")
        case = self._edited.with_markers(self._markers())
        if lines is None:
            lines = choose_lines(scale, case, self.order, self.shown_rules, self.n_strongest)
        changed = case is not original
        title = readout.title(self.row_spin.value(), len(self.data or ()), changed)
        true_class = None if changed or row is None else class_of_row(scale.model, row)
        sheet = Sheet(scale, case, lines, title, true_class)
        self.view.show_sheet(sheet)
        self.panel.show_values(case.values, original.values)
        self.Warning.unreadable_value.clear()
        self.Warning.impossible(readout.impossibility(sheet), shown=not case.possible)
        self.reset_button.setEnabled(changed)
        self.mend_button.setEnabled(not case.possible)

    def _zoom(self) -> None:
        self.view.set_zoom(self.text_size / 100)

    def _go_to_row(self, number: int) -> None:
        self.row_number = number
        self._reset()

    def _reset(self) -> None:
        self._change_values({})

    def _move_marker(self, index: int, fires: bool) -> None:
        case, sheet = self._edited, self.view.sheet
        assert case is not None and sheet is not None
        self.moved_markers = [move for move in self.moved_markers if move[0] != index]
        if case.undecided[index] or bool(case.firing[index]) != fires:
            self.moved_markers.append((index, str(case.model.rules[index]), fires))
        # The lines stay where they are, under the mouse, even if the order goes by firing.
        self._redraw(sheet.lines)

    def _edit_value(self, name: str, value: float) -> None:
        assert self.view.sheet is not None
        self._change_values({**self.view.sheet.case.values, name: value})

    def _refuse_value(self, reason: str) -> None:
        self.Warning.unreadable_value(reason)

    def _mend(self) -> None:
        assert self._edited is not None
        markers = list(self._markers().items())
        # Keep as many of the latest moves as can stand together.
        cases = (
            self._edited.with_markers(dict(markers[first:]), others_stay=False)
            for first in range(len(markers) + 1)
        )
        self._change_values(next(case for case in cases if case.possible).values)

    def _change_values(self, values: dict[str, float]) -> None:
        assert self._original is not None
        self.what_if_values = encode_values(self._original, values)
        self.moved_markers = []
        self._read_case()
        self._redraw()

    @property
    def picture(self) -> QGraphicsScene | None:
        """The whole nomogram, for Save Image and the clipboard."""
        view = self.view
        if view.sheet is None:
            return None
        return whole_scene(view.sheet, view.drawing_style(view.palette()), view.drawing_width())

    def send_report(self) -> None:
        view, sheet = self.view, self.view.sheet
        if sheet is None:
            self.report_paragraph(escape(view.message.text()))
            return
        model = sheet.scale.model
        items = {
            "Model": summary(model),
            "Target class": sheet.scale.event,
            "Case": sheet.title,
            "Probability": percent(sheet.case.probabilities[sheet.scale.target]),
            "Result": view.accessibleDescription(),
        }
        report_items(self, "", items)
        style = view.drawing_style(paper_palette())
        self.report_plot(whole_scene(sheet, style, view.drawing_width()))
        self.report_raw("Score card", score_card(model, sheet.scale.target))
