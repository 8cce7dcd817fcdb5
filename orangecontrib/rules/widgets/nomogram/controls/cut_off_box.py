"""The nomogram widget's box for the cut-off."""

from collections.abc import Callable

from AnyQt.QtCore import QSignalBlocker
from AnyQt.QtWidgets import QComboBox, QDoubleSpinBox, QSizePolicy, QWidget
from Orange.data import Table
from Orange.widgets.settings import Setting

from ....model import RuleModel, Threshold
from ....model.contributions import fixed_target
from ....model.what_if.cut_off import CutOffCounter, cut_off_from_costs
from ...common.controls import SPIN, form_box, narrow, show_row
from ..layout import CutOff
from ..scale import has_classes

_SOURCES = {"model": "As in the model", "hand": "By hand", "costs": "From costs"}


class CutOffMixin:
    """List it before the base class of a widget that has `model` and `data`."""

    model: RuleModel | None
    data: Table | None

    # A cut-off changes the output's decisions, so a new widget must not inherit the last one's.
    cut_off_source = Setting("model", schema_only=True)
    #: By name. None until the user sets a cut-off.
    cut_off_class: str | None = Setting(None, schema_only=True)
    cut_off_probability = Setting(0.5, schema_only=True)
    miss_cost = Setting(1.0, schema_only=True)
    false_alarm_cost = Setting(1.0, schema_only=True)

    def add_cut_off_box(
        self, parent: QWidget, changed: Callable[[], object], target: Callable[[], int | None]
    ) -> None:
        """`target` gives the class in view, which a first cut-off is for."""
        self._cut_off_changed, self._target_in_view = changed, target
        self._counter: CutOffCounter | None = None
        self._cut_off_form = form = form_box(parent, "Cut-off", spacing=4)
        self.source_combo = QComboBox(toolTip="The Model output predicts with this cut-off.")
        self.source_combo.addItems(_SOURCES.values())
        self.source_combo.activated.connect(lambda index: self._set(list(_SOURCES)[index]))
        self.cut_off_class_combo = QComboBox(**narrow(8))
        self.cut_off_class_combo.textActivated.connect(lambda name: self._set(cut_off_class=name))
        self.cut_off_spin = _spin(0, 100, "Or drag the marker on the probability scale.", "%")
        self.cut_off_spin.valueChanged.connect(
            lambda value: self.move_cut_off(round(value / 100, 4))
        )
        self.miss_spin = _spin(0.01, 1e9, "The cost of not predicting the class where it is true.")
        self.miss_spin.valueChanged.connect(lambda cost: self._set(miss_cost=cost))
        self.false_alarm_spin = _spin(0.01, 1e9, "The cost of predicting it where it is false.")
        self.false_alarm_spin.valueChanged.connect(lambda cost: self._set(false_alarm_cost=cost))
        form.addRow("Set", self.source_combo)
        form.addRow("Predict", self.cut_off_class_combo)
        form.addRow("From", self.cut_off_spin)
        form.addRow("A miss costs", self.miss_spin)
        form.addRow("A false alarm", self.false_alarm_spin)

    def reset_cut_off_box(self) -> None:
        """For a new model or new data."""
        model, self._counter = self.model, None
        is_number = model is not None and not has_classes(model)
        self._cut_off_form.parentWidget().setHidden(is_number)
        self._cut_off_form.parentWidget().setEnabled(model is not None)
        self.cut_off_class_combo.clear()
        self.cut_off_class_combo.addItems(
            model.domain.class_var.values if model and not is_number else ()
        )
        self._show_cut_off()

    @property
    def cut_off_waits(self) -> bool:
        """Whether the user's cut-off is for a class that the model lacks."""
        if (model := self.model) is None or self.cut_off_source == "model":
            return False
        return has_classes(model) and self.cut_off_class not in model.outcome.outputs

    @property
    def threshold(self) -> Threshold | None:
        model = self.model
        if model is None or not has_classes(model):
            return None
        if self.cut_off_source == "model" or self.cut_off_waits:
            return model.threshold
        probability = self.cut_off_probability
        if self.cut_off_source == "costs":
            probability = cut_off_from_costs(self.miss_cost, self.false_alarm_cost)
        return Threshold(probability, model.domain.class_var.values.index(self.cut_off_class))

    def cut_off(self) -> CutOff | None:
        """The threshold, with what it does on the data."""
        model, data, threshold = self.model, self.data, self.threshold
        if model is None or threshold is None:
            return None
        if data and (self._counter is None or self._counter.target != threshold.target):
            name = model.domain.class_var.values[threshold.target]
            self._counter = CutOffCounter(model, data, name)
        counts = None if self._counter is None else self._counter.at(threshold.probability)
        costs = (self.miss_cost, self.false_alarm_cost) if self.cut_off_source == "costs" else None
        return CutOff(threshold, counts, costs)

    def move_cut_off(self, probability: float, announce: bool = True) -> None:
        self._set("hand", announce, cut_off_probability=probability)

    def _set(self, source: str | None = None, announce: bool = True, **settings: object) -> None:
        """Start from the cut-off in view, so that only what the user touched changes."""
        model = self.model
        assert model is not None
        first = next(t for t in (self._target_in_view(), fixed_target(model), 0) if t is not None)
        self.cut_off_probability, target = self.threshold or (self.cut_off_probability, first)
        self.cut_off_class = model.domain.class_var.values[target]
        self.cut_off_source = source or ("costs" if self.cut_off_source == "costs" else "hand")
        for name, value in settings.items():
            setattr(self, name, value)
        self._show_cut_off()
        if announce:
            self._cut_off_changed()

    def _show_cut_off(self) -> None:
        threshold, model = self.threshold, self.model
        has_own = model is not None and model.threshold is not None
        self.source_combo.setItemText(0, _SOURCES["model"] if has_own else "None")
        self.source_combo.setCurrentIndex(list(_SOURCES).index(self.cut_off_source))
        probability, target = threshold or (self.cut_off_probability, -1)
        self.cut_off_class_combo.setCurrentIndex(target)
        spins = self.cut_off_spin, self.miss_spin, self.false_alarm_spin
        for spin, value in zip(spins, (100 * probability, self.miss_cost, self.false_alarm_cost)):
            with QSignalBlocker(spin):
                spin.setValue(value)
        is_set, by_costs = has_own or self.cut_off_source != "model", self.cut_off_source == "costs"
        for field, shown in zip(
            (self.cut_off_class_combo, *spins), (is_set, is_set, by_costs, by_costs)
        ):
            show_row(self._cut_off_form, field, shown)


def _spin(least: float, most: float, tooltip: str, suffix: str = "") -> QDoubleSpinBox:
    spin = QDoubleSpinBox(minimum=least, maximum=most, toolTip=tooltip, suffix=suffix, **SPIN)
    # Room for the largest cost would widen all the controls.
    spin.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
    return spin
