"""The nomogram widget's boxes for the row in view and for the look of the drawing."""

from collections.abc import Callable

from AnyQt.QtCore import QSignalBlocker, Qt
from AnyQt.QtWidgets import QComboBox, QSpinBox, QWidget
from Orange.widgets import gui
from Orange.widgets.settings import Setting

from ....model import RuleModel
from ....model.contributions import fixed_target
from ....model.hazards import Risk
from ....model.resolutions import RiskByTotal
from ...common.controls import ChoiceCombo, form_box, narrow, show_row
from ..layout import ORDERS, SHOWN
from ..scale import has_classes, is_credit_sum

_VIEWS = {"rules": "By rule", "columns": "By column"}
_UNITS = {"log-odds": "Log odds", "points": "Points"}


class NomogramControlsMixin:
    """List it before the widget's base class."""

    view_by = Setting("rules")
    order = Setting("strength")
    units = Setting("log-odds")
    shown_rules = Setting("all")
    n_strongest = Setting(10)
    text_size = Setting(100)
    #: By name, so it outlives a new fit and waits for a model that comes late.
    target_class: str | None = Setting(None, schema_only=True)

    def add_row_box(self, parent: QWidget, go_to_row: Callable[[int], object]) -> None:
        self.row_box = gui.hBox(parent, "Row")
        self.row_spin = QSpinBox(minimum=1, alignment=Qt.AlignCenter, keyboardTracking=False)
        self.row_spin.setButtonSymbols(QSpinBox.NoButtons)
        self.row_spin.valueChanged.connect(self._enable_steps)
        self.row_spin.valueChanged.connect(go_to_row)
        options = {"autoDefault": False, "autoRepeat": True, "width": 44}
        self.previous_button = gui.button(
            self.row_box, self, "◀", self.row_spin.stepDown, tooltip="Previous row", **options
        )
        self.row_box.layout().addWidget(self.row_spin, 1)
        self.next_button = gui.button(
            self.row_box, self, "▶", self.row_spin.stepUp, tooltip="Next row", **options
        )

    def add_display_box(
        self,
        parent: QWidget,
        changed: Callable[[], object],
        zoomed: Callable[[], object],
        retargeted: Callable[[], object],
    ) -> None:
        self._display_changed, self._retargeted = changed, retargeted
        self._display_form = form = form_box(parent, "Display", spacing=4)
        self.display_box = form.parentWidget()
        self.target_combo = QComboBox(**narrow(8))
        self.target_combo.setToolTip("The class whose rules point right.")
        self.target_combo.activated.connect(self._choose_target)
        self.view_combo = self._combo("view_by", _VIEWS, "By column, its rules share an axis.")
        self.units_combo = self._combo("units", _UNITS, "Points are those of the printed nomogram.")
        self.units_combo.setPlaceholderText("Votes")
        self.order_combo = self._combo("order", ORDERS, "The order of the lines.")
        self.shown_combo = self._combo("shown_rules", SHOWN, "Hidden rules share one line.")
        self.strongest_spin = gui.spin(None, self, "n_strongest", 1, 999, callback=changed)
        self.strongest_spin.setToolTip("How many of the strongest rules get a line.")
        shown = gui.hBox(None)
        shown.layout().addWidget(self.shown_combo, 1)
        shown.layout().addWidget(self.strongest_spin)
        self.strongest_spin.setVisible(self.shown_rules == "strongest")
        size = gui.spin(None, self, "text_size", 70, 250, 10, callback=zoomed, suffix="%")
        size.setToolTip("Larger text for a projector, as far as the window's width allows.")
        form.addRow("Target class", self.target_combo)
        form.addRow("View", self.view_combo)
        form.addRow("Scale", self.units_combo)
        form.addRow("Order", self.order_combo)
        form.addRow("Show", shown)
        form.addRow("Text size", size)

    def list_rows(self, n_rows: int, number: int) -> None:
        self.row_box.setEnabled(n_rows > 0)
        with QSignalBlocker(self.row_spin):
            self.row_spin.setMaximum(n_rows or 1)
            self.row_spin.setValue(number)
            self.row_spin.setSuffix(f" of {n_rows:,}" if n_rows else "")
            self.row_spin.setSpecialValueText("" if n_rows else "no data")
        self._enable_steps()

    def list_choices(self, model: RuleModel | None, has_times: bool) -> None:
        self.display_box.setEnabled(model is not None)
        self.target_combo.clear()
        if model is None:
            return
        is_number = not has_classes(model)
        is_risk = isinstance(model.resolution.link, Risk)
        show_row(self._display_form, self.target_combo, not (is_number or has_times))
        unit = "Log hazard" if is_risk else _UNITS["log-odds"]
        self.units_combo.setItemText(0, "Target's unit" if is_number else unit)
        by_class = "By direction" if is_number or has_times else ORDERS["class"]
        self.order_combo.setItemText(list(ORDERS).index("class"), by_class)
        classes = model.outcome.outputs
        is_listed = self.target_class in classes and not is_number
        target = fixed_target(model, self.target_class if is_listed else None)
        target = 1 if has_times else target
        if is_pinned := model.credit_scale and is_credit_sum(model):  # a score grows to the right
            target = model.credit_scale.good
        self.target_combo.setEnabled(not is_pinned)
        for index, name in enumerate(classes):
            self.target_combo.addItem(name, index)
        if len(classes) != 2 and not is_number:
            self.target_combo.addItem("(as predicted)")
        self.target_combo.setCurrentIndex(len(classes) if target is None else target)
        has_link = model.resolution.link is not None
        has_table = isinstance(model.resolution, RiskByTotal)
        units = "points" if has_table else self.units
        self.units_combo.setEnabled(has_link and not has_table)
        self.units_combo.setCurrentIndex(list(_UNITS).index(units) if has_link else -1)

    def _combo(self, setting: str, choices: dict[str, str], tooltip: str) -> QComboBox:
        return ChoiceCombo(self, setting, self._display_chosen, choices, toolTip=tooltip)

    def _display_chosen(self) -> None:
        self.strongest_spin.setVisible(self.shown_rules == "strongest")
        self._display_changed()

    @property
    def chosen_class(self) -> str | None:
        """None stands for each row's predicted class, and for a number."""
        combo = self.target_combo
        return None if combo.isHidden() or combo.currentData() is None else combo.currentText()

    def _choose_target(self) -> None:
        self.target_class = self.chosen_class
        self._retargeted()

    def _enable_steps(self) -> None:
        self.previous_button.setEnabled(self.row_spin.value() > 1)
        self.next_button.setEnabled(self.row_spin.value() < self.row_spin.maximum())
