"""The side panel, with a field for each column that the rules test."""

import math
import textwrap
from bisect import bisect_left

import numpy as np
from AnyQt.QtCore import QEvent, QObject, QSignalBlocker, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QLabel, QLineEdit, QSlider, QWidget
from Orange.data import Variable

from ....model import RuleModel
from ....model.markup import paragraphs
from ....model.matching.columns import Columns
from ....model.print_names import heading_of, is_marked, label_of
from ....model.reading.literals import read_cut
from ....model.reasons.wording import value_text
from ....model.text import is_dated
from ....model.what_if.case import Case
from ....model.what_if.trial_values import conditions_by_column, cuts
from ...common.controls import narrow
from ...common.text import grey_placeholders

#: In pixels for a name, which is cut short, and in characters for a label, which wraps.
_LABEL_WIDTH, _LABEL_LENGTH = 150, 22
_DAY = 86400


class CategoryField(QComboBox):
    edited = Signal(float)

    def __init__(self, variable: Variable) -> None:
        super().__init__(**narrow(8))
        self.addItems([*variable.values, "(unknown)"])
        self.activated.connect(self._choose)

    def set_value(self, value: float) -> None:
        self.setCurrentIndex(self.count() - 1 if math.isnan(value) else int(value))

    def _choose(self, index: int) -> None:
        self.edited.emit(math.nan if index == self.count() - 1 else index)


class NumberField(QWidget):
    """A slider to sweep the value, and a box to type it or leave it unknown."""

    edited = Signal(float)
    refused = Signal(str)

    def __init__(self, variable: Variable, stops: list[float]) -> None:
        super().__init__()
        self.variable, self.stops = variable, stops
        self.slider = QSlider(Qt.Horizontal, maximum=len(self.stops) - 1, minimumWidth=50)
        self.edit = QLineEdit(placeholderText="?", alignment=Qt.AlignRight)
        self.edit.setToolTip("Leave it empty for an unknown value.")
        self.edit.setFixedWidth(0)
        # At once, so that a drag does not shift the slider.
        self._make_room(
            max(["-0.000000", *(value_text(variable, stop) for stop in stops)], key=len)
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider)
        layout.addWidget(self.edit)
        self.slider.valueChanged.connect(self._slide)
        self.edit.editingFinished.connect(self._read)
        self._value = math.nan

    def set_value(self, value: float) -> None:
        self._value = value
        self.edit.setText(value_text(self.variable, value))
        self._make_room(self.edit.text())
        self.edit.setCursorPosition(0)
        with QSignalBlocker(self.slider):
            self.slider.setValue(bisect_left(self.stops, value))

    def _make_room(self, text: str) -> None:
        needed = self.edit.fontMetrics().horizontalAdvance(f"{text}00")
        self.edit.setFixedWidth(max(self.edit.minimumWidth(), needed))

    def _slide(self, position: int) -> None:
        self.edited.emit(self.stops[position])

    def _read(self) -> None:
        if not self.edit.isModified():
            return
        try:
            value = parse_value(self.variable, self.edit.text())
        except ValueError as error:
            self.set_value(self._value)
            self.refused.emit(f"{label_of(self.variable)}: {error}")
        else:
            self.edited.emit(value)


class WhatIfPanel(QWidget):
    #: A column's name and its new value.
    edited = Signal(str, float)
    #: Why some typed text is no value.
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.fields: dict[str, CategoryField | NumberField] = {}
        self._labels: dict[str, QLabel] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(3)
        self._grid.setColumnStretch(1, 1)
        grey_placeholders(self)

    def set_model(self, model: RuleModel | None, columns: Columns | None = None) -> None:
        """The data's columns, if there are any, give the sliders their ranges."""
        for widget in [*self.fields.values(), *self._labels.values()]:
            widget.blockSignals(True)  # A box that loses the focus would report its text.
            self._grid.removeWidget(widget)
            widget.hide()
            widget.deleteLater()
        self.fields, self._labels = {}, {}
        if model is None:
            return
        conditions = conditions_by_column(model.rules)
        for variable in model.used_variables:
            if variable.is_discrete:
                self._add(variable, CategoryField(variable))
                continue
            ends = cuts(condition for _, condition in conditions[variable.name])
            column = np.empty(0) if columns is None else columns.read(variable)
            field = NumberField(variable, slider_stops(variable, ends, column))
            field.refused.connect(self.refused)
            self._add(variable, field)

    def show_values(self, values: dict[str, float], original: dict[str, float]) -> None:
        """The names of the values that differ from the original ones are bold."""
        for name, field in self.fields.items():
            field.set_value(values[name])
            font = self.font()
            font.setBold(not np.array_equal(values[name], original[name], equal_nan=True))
            self._labels[name].setFont(font)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The wheel scrolls a long panel; it must not change the values that pass under it.
        if event.type() == QEvent.Wheel:
            event.ignore()
            return True
        return False

    def _add(self, variable: Variable, field: CategoryField | NumberField) -> None:
        name, text = variable.name, heading_of(variable)
        label = QLabel(textFormat=Qt.PlainText)
        label.setText(self.fontMetrics().elidedText(text, Qt.ElideMiddle, _LABEL_WIDTH))
        label.setToolTip(paragraphs(text))
        if is_marked(variable):
            label.setText(textwrap.fill(text, _LABEL_LENGTH))
            label.setToolTip(paragraphs(text, f"The column is {name}."))
        # Room for bold, so that a change does not shift a slider that is being dragged.
        label.setFixedWidth(round(label.sizeHint().width() * 1.17))
        field.setAccessibleName(text)
        (field.slider if isinstance(field, NumberField) else field).installEventFilter(self)
        field.edited.connect(lambda value: self.edited.emit(name, value))
        self._grid.addWidget(label, len(self.fields), 0)
        self._grid.addWidget(field, len(self.fields), 1)
        self.fields[name], self._labels[name] = field, label


def parse_value(variable: Variable, text: str) -> float:
    """A typed number or date; NaN for an empty text or a question mark."""
    text = text.strip()
    if text in ("", "?"):
        return math.nan
    value = read_cut(variable, text)
    if math.isinf(value):  # A workflow could not save it as a plain literal.
        raise ValueError(f"'{text}' is not a finite number.")
    return value


def slider_stops(variable: Variable, ends: list[float], column: np.ndarray) -> list[float]:
    """The rules' cuts, and round values across the data's range, or else around the cuts."""
    known = column[np.isfinite(column)]
    first, last = (ends[0], ends[-1]) if ends else (0.0, 0.0)
    margin = (last - first) / 2 or abs(first) / 2 or 1.0
    low = max(first - margin, 0) if first > 0 else first - margin
    high = last + margin
    if len(known):
        low = known.min() if known.min() <= first else low
        high = known.max() if known.max() > last else high
    step = 10.0 ** math.floor(math.log10((high - low) / 20))
    if is_dated(variable):
        unit = next((unit for unit in (_DAY, 3600, 60) if unit <= (high - low) / 20), 1)
        step = math.ceil(step / unit) * unit
    elif len(known) > 1 and np.all(known == known.round()) and known.max() > last:
        step = max(step, 1)
    multiples = range(math.ceil(low / step), math.floor(high / step) + 1)
    return sorted({float(low), *(float(f"{n * step:.15g}") for n in multiples), *ends, float(high)})


def encode_values(original: Case, values: dict[str, float]) -> dict[str, float | str | None]:
    """The values that differ from the original's, as plain literals."""
    encoded: dict[str, float | str | None] = {}
    for name, value in values.items():
        variable = original.model.domain[name]
        if math.isnan(value):
            if not math.isnan(original.values[name]):
                encoded[name] = None
        elif value != original.values[name]:
            encoded[name] = variable.values[int(value)] if variable.is_discrete else float(value)
    return encoded


def decode_values(model: RuleModel, saved: dict[str, float | str | None]) -> dict[str, float]:
    """The saved values that fit the model's columns."""
    values = {}
    for variable in model.used_variables:
        if variable.name not in saved:
            continue
        value = saved[variable.name]
        if value is None:
            values[variable.name] = math.nan
        elif variable.is_discrete and value in variable.values:
            values[variable.name] = variable.values.index(value)
        elif variable.is_continuous and not isinstance(value, str):
            values[variable.name] = value
    return values
