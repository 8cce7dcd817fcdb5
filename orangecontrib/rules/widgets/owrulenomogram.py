"""The Rule Nomogram widget."""

from typing import Any

from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtWidgets import QGraphicsScene, QScrollArea
from Orange.data import Domain, Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.utils.sql import check_sql_input
from Orange.widgets.widget import Input, Msg, Output
from orangecontrib.rules.icons import icon_path
from orangewidget.io import PdfFormat, PngFormat, SvgFormat
from orangewidget.utils.signals import LazyValue

from ..model import Rule, RuleModel
from ..model.contributions import contributions_table
from ..model.display import summary
from ..model.print_names import labelled, unit_doubts
from ..model.what_if.case import Case
from .common.controls import add_button
from .common.model_inputs import RuleModelWidget
from .common.opening_size import open_at
from .common.reporting import report_items, report_texts
from .nomogram import readout
from .nomogram.card.text import card_beside
from .nomogram.controls.credit_box import CreditMixin
from .nomogram.controls.cut_off_box import CutOffMixin
from .nomogram.controls.display import NomogramControlsMixin
from .nomogram.controls.print_dialog import PRINT_OPTIONS, PrintDialog
from .nomogram.controls.times_box import TimesMixin
from .nomogram.controls.what_if_panel import WhatIfPanel, decode_values, encode_values
from .nomogram.export import paper_palette, whole_scene
from .nomogram.layout import Chart, choose_lines, target_of_row
from .nomogram.scale import NOT_A_SUM, Scale
from .nomogram.times import Times
from .nomogram.view import NomogramView


class OWRuleNomogram(NomogramControlsMixin, TimesMixin, CutOffMixin, CreditMixin, RuleModelWidget):
    name = "Rule Nomogram"
    description = "See how the rules add up to a probability or a number, and try what-if cases."
    icon = icon_path("RuleNomogram.svg")
    priority = 30
    keywords = (
        "nomogram, rules, explain, what if, reasons, contributions, cut-off, threshold, print, "
        "survival, credit score, scorecard"
    )

    class Inputs(RuleModelWidget.Inputs):
        data = Input("Data", Table)

    class Outputs:
        contributions = Output("Contributions", Table)
        model = Output("Model", RuleModel, dynamic=False)

    class Error(RuleModelWidget.Error):
        bad_times = Msg("{}")

    class Warning(RuleModelWidget.Warning):
        not_a_sum = Msg(NOT_A_SUM)
        impossible = Msg("{}")
        unreadable_value = Msg("{}")
        no_such_class = Msg(
            "The cut-off is for the class '{}', which this model lacks. "
            "Nothing is sent until you set it again, or choose None."
        )
        no_rows = Msg("The data has no rows.")
        other_units = Msg("{}")
        no_credit_score = Msg("{}")

    # What follows goes by name, so it outlives a new fit and waits for inputs that come late.
    #: The row in view, from 1, and the length of the data that it belongs to.
    row_number = Setting(1, schema_only=True)
    n_rows = Setting(0, schema_only=True)
    #: By column name: a number, a category's name, or None for unknown.
    what_if_values: dict[str, float | str | None] = Setting({}, schema_only=True)
    #: A rule's index, its text, and whether the user made it fire. The latest move comes last.
    moved_markers: list[tuple[int, str, bool]] = Setting([], schema_only=True)
    print_options: dict[str, Any] = Setting(PRINT_OPTIONS, schema_only=True)

    graph_name = "picture"
    graph_writers = [PngFormat, SvgFormat, PdfFormat]

    def __init__(self) -> None:
        super().__init__()
        self._data_input: Table | None = None
        self._last_domain: Domain | None = None
        #: What the user had in view when the data last changed, in case it comes back.
        self._left_behind: tuple[list[str], int, int, dict, list] | None = None
        #: For the time to an event, `model` is the one at the horizon of these times.
        self._times: Times | None = None
        self.model: RuleModel | None = None
        self.data: Table | None = None
        #: The row or the typical case, and the same with the what-if values.
        self._original: Case | None = None
        self._edited: Case | None = None

        self.add_row_box(self.controlArea, self._go_to_row)
        self.add_times_box(self.controlArea, self.handleNewSignals)
        self.add_display_box(self.controlArea, self._redraw, self._zoom, self._update)
        self.add_cut_off_box(self.controlArea, self._update, self._target)
        self.add_credit_box(self.controlArea, self._credit_chosen)
        self._add_what_if_box()
        gui.rubber(self.controlArea)
        self.print_button = add_button(self.buttonsArea, "Blank for Print…", self._open_print)
        self.view = NomogramView(self)
        self._zoom()
        self.view.marker_moved.connect(self._move_marker)
        self.view.value_picked.connect(self._pick_value)
        self.view.totals.dragged.connect(self._drag_cut_off)
        self.view.stepped.connect(self.row_spin.stepBy)
        self.mainArea.layout().addWidget(self.view)
        open_at(self, 1130, 720)
        self.handleNewSignals()

    def _add_what_if_box(self) -> None:
        self.what_if_box = gui.vBox(self.controlArea, "What if")
        buttons = gui.hBox(self.what_if_box)
        self.reset_button = add_button(buttons, "Reset", self._reset, "Undo all changes.")
        self.mend_button = add_button(buttons, "Make Possible", self._mend)
        self.mend_button.setToolTip("Keep your latest moves, and let the other markers follow.")
        self.panel = WhatIfPanel()
        self.panel.edited.connect(self._edit_value)
        self.panel.refused.connect(self.Warning.unreadable_value)
        self.what_if_box.layout().addWidget(self.panel)

    @Inputs.data
    @check_sql_input
    def set_data(self, data: Table | None) -> None:
        old, self._data_input = self._data_input, data
        n_rows = 0 if data is None else len(data)
        if data is old or (old is None and n_rows == self.n_rows):  # a workflow is opening
            return
        if old:
            changes = self.what_if_values, self.moved_markers
            self._left_behind = (
                _row_texts(old, self.row_number),
                len(old),
                self.row_number,
                *changes,
            )
        self.row_number, self.n_rows, self.what_if_values, self.moved_markers = 1, n_rows, {}, []
        if data and self._left_behind:
            texts, length, number, values, markers = self._left_behind
            if length == n_rows and texts == _row_texts(data, number):
                self.row_number, self.what_if_values, self.moved_markers = number, values, markers

    def handleNewSignals(self) -> None:
        self.clear_input_messages()
        given = self.checked_model(self.model_input)
        doubts = unit_doubts(given, self._data_input) if given else []
        self.Warning.other_units(" ".join(doubts), shown=bool(doubts))
        model = self._at_horizon(given and labelled(given, self._data_input))
        model, problem = self.with_credit(model)
        self.model = model
        self.Warning.no_credit_score(problem, shown=bool(problem))
        self.data = data = self.checked_data(model, self._data_input)
        self.Warning.no_rows(shown=data is not None and not len(data))
        self.Warning.not_a_sum(shown=model is not None and not model.resolution.is_sum)
        if given is not None:
            # Normalize keeps the columns' names, so a name alone does not say that a value fits.
            if self._last_domain is not None and self._last_domain != given.domain:
                self.what_if_values, self.moved_markers, self._left_behind = {}, [], None
            self._last_domain = given.domain
        self._set_up_controls()
        self._original = self._edited = None
        if model is not None and model.resolution.is_sum:
            self._read_case()
        self._update()

    def _credit_chosen(self) -> None:
        # A first score shows in its own points.
        if self.credit_class is not None and self.model and not self.model.credit_scale:
            self.units = "points"
        self.handleNewSignals()

    def _at_horizon(self, model: RuleModel | None) -> RuleModel | None:
        self.Error.bad_times.clear()
        try:
            self._times = self.list_times(model)
        except ValueError as error:
            self._times = None
            self.Error.bad_times(str(error))
            return None
        return self._times.drawn if self._times else model

    def _update(self) -> None:
        """After a change that the outputs depend on."""
        self.Warning.no_such_class(self.cut_off_class, shown=self.cut_off_waits)
        self._redraw()
        model, data = None if self.cut_off_waits else self._with_cut_off(), self.data
        if self._times is not None and model is self._times.drawn:
            model = self._times.model
        self.Outputs.model.send(model)
        target, table = self.chosen_class, None
        if model is not None and data is not None:
            table = LazyValue[Table](
                lambda: contributions_table(model, data, target), length=len(data)
            )
        self.Outputs.contributions.send(table)

    def _with_cut_off(self) -> RuleModel | None:
        model, threshold = self.model, self.threshold
        if model is None or threshold is None or threshold == model.threshold:
            return model
        name = model.domain.class_var.values[threshold.target]
        return model.with_threshold(threshold.probability, name)

    def _set_up_controls(self) -> None:
        model, data = self.model, self.data
        drawn = model if model is not None and model.resolution.is_sum else None
        self.list_rows(len(data or ()) if drawn else 0, self.row_number)
        self.list_choices(model, self._times is not None)
        self.reset_cut_off_box()
        self.what_if_box.setEnabled(drawn is not None)
        self.print_button.setEnabled(drawn is not None)
        self.panel.set_model(drawn, drawn.columns(data) if drawn and data else None)
        # Orange's scroll area keeps its old width, and the new fields count only once they show.
        QTimer.singleShot(0, self.left_side.findChild(QScrollArea).updateGeometry)

    def _read_case(self) -> None:
        model, row = self.model, self._row()
        assert model is not None
        self._original = Case.typical(model) if row is None else Case.of_row(model, row)
        self._edited = self._original.with_values(decode_values(model, self.what_if_values))

    def _row(self) -> Table | None:
        index = self.row_spin.value() - 1
        return self.data[index : index + 1] if self.data else None

    def _rules(self) -> list[Rule]:
        """In words that do not change with the horizon."""
        model = self._times.model if self._times else self.model
        return model.rules if model else []

    def _markers(self) -> dict[int, bool]:
        rules = self._rules()
        return {
            index: fires
            for index, text, fires in self.moved_markers
            if index < len(rules) and str(rules[index]) == text
        }

    def _target(self) -> int | None:
        target = self.target_combo.currentData()
        return self._original.predicted if target is None and self._original else target

    def _redraw(self, lines: list[int] | None = None) -> None:
        original, target, row = self._original, self._target(), self._row()
        if original is None or self._edited is None or target is None:
            texts = [
                *map(str, [*self.Error.active, *self.Warning.active, *self.Information.active])
            ]
            texts += [readout.cut_off(self.model, self.cut_off())] if self.model else []
            self.view.show_message("\n\n".join(texts).strip())
            return
        model = original.model
        scale = Scale(model, target, self.units == "points", self.view_by == "columns", self._times)
        if self.view.chart is not None and self.view.chart.scale == scale:
            scale = self.view.chart.scale  # which knows its marks already
        case = self._edited.with_markers(self._markers())
        if lines is None:
            lines = choose_lines(scale, case, self.order, self.shown_rules, self.n_strongest)
        changed = case is not original
        title = readout.title(model, self.row_spin.value(), len(self.data or ()), changed)
        truth = None if changed or row is None else target_of_row(model, row)
        chart = Chart(scale, case, lines, title, truth, self.cut_off())
        self.view.show_chart(chart)
        self.panel.show_values(case.values, original.values)
        self.Warning.unreadable_value.clear()
        self.Warning.impossible(readout.impossibility(chart), shown=not case.possible)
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
        case, chart = self._edited, self.view.chart
        assert case is not None and chart is not None
        self.moved_markers = [move for move in self.moved_markers if move[0] != index]
        if case.undecided[index] or case.firing[index] != fires:
            self.moved_markers.append((index, str(self._rules()[index]), fires))
        # The lines stay where they are, under the mouse, even if the order goes by firing.
        self._redraw(chart.lines)

    def _edit_value(self, name: str, value: float, lines: list[int] | None = None) -> None:
        assert self.view.chart is not None
        self._change_values({**self.view.chart.case.values, name: value}, lines)

    def _pick_value(self, name: str, value: float) -> None:
        assert self.view.chart is not None
        self._edit_value(name, value, self.view.chart.lines)

    def _drag_cut_off(self, probability: float, is_over: bool) -> None:
        # The widgets further on hear only of where the marker comes to rest.
        self.move_cut_off(probability, announce=is_over)
        if not is_over:
            self._redraw()

    def _open_print(self) -> None:
        chart, model = self.view.chart, self._with_cut_off()
        assert chart is not None and model is not None
        scale = Scale(model, chart.scale.target, True, chart.scale.by_column, self._times)
        order = "strength" if self.order == "firing" else self.order
        dialog = PrintDialog(self, scale, order, self.print_options)
        dialog.setAttribute(Qt.WA_DeleteOnClose)
        dialog.open()

    def _mend(self) -> None:
        assert self._edited is not None
        markers = list(self._markers().items())
        # Keep as many of the latest moves as can stand together.
        cases = (
            self._edited.with_markers(dict(markers[first:]), others_stay=False)
            for first in range(len(markers) + 1)
        )
        self._change_values(next(case for case in cases if case.possible).values)

    def _change_values(self, values: dict[str, float], lines: list[int] | None = None) -> None:
        assert self._original is not None
        self.what_if_values = encode_values(self._original, values)
        self.moved_markers = []
        self._read_case()
        self._redraw(lines)

    @property
    def picture(self) -> QGraphicsScene | None:
        """The whole nomogram, for Save Image and the clipboard."""
        view = self.view
        if view.chart is None:
            return None
        return whole_scene(view.chart, view.drawing_style(view.palette()), view.drawing_width())

    def send_report(self) -> None:
        view, chart = self.view, self.view.chart
        if chart is None:
            report_texts(self, view.message.text())
            return
        scale, model = chart.scale, chart.scale.model
        items = {
            "Model": summary(scale.source),
            "Target class" if scale.has_classes and not scale.times else "Target": scale.heading,
            "Case": chart.title,
            scale.link.reading.capitalize(): scale.worded(chart.case.probabilities[scale.target]),
            "Result": view.accessibleDescription(),
        }
        report_items(self, "", items)
        style = view.drawing_style(paper_palette())
        self.report_plot(whole_scene(chart, style, view.drawing_width()))
        self.report_raw(
            "Score card", card_beside(model, scale.target, scale.by_column, scale.times)
        )


def _row_texts(data: Table, number: int) -> list[str]:
    """Tells a row again even in a table that was loaded anew."""
    row = data[min(number, len(data)) - 1]
    return [f"{variable.name}={row[variable]}" for variable in data.domain]
