"""The controls that say how a learner's rules settle their conflicts."""

from collections.abc import Callable
from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QDoubleSpinBox, QFormLayout, QFrame, QLabel, QScrollArea, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting

from ...learners.checks import MAX_CLASSES
from .controls import ChoiceCombo, has_times

#: Each resolution's title and explanation.
RESOLUTION_TEXTS = {
    "first-match": ("First match", "The first rule that covers a row decides its class."),
    "vote": ("Vote", "Each rule that covers a row votes, with the weight of its class."),
    "naive-bayes": ("Naive Bayes", "Rules are weighed alone, so similar rules count twice."),
    "log-linear": ("Log-linear sum", "Rules are weighed together, so similar rules count once."),
}
#: The only resolution for a number or a risk.
_SUM = "Sum", "The rules' effects add up. The other resolutions need classes."
_ROWS_SHOWN = 4
_NAME_WIDTH = 130


class ResolutionMixin:
    """For a widget: the settings `resolution` and `class_weights`, and a box to change them.

    List it before the widget's base class. Call `add_resolution_box` when building the controls,
    and `show_classes` when the data has changed. A subclass may give `resolution` another default.
    """

    resolution: str = Setting("log-linear")
    #: The weights other than 1, by class name. They outlast a change of data.
    class_weights: dict[str, float] = Setting({}, schema_only=True)

    def add_resolution_box(self, parent: QWidget, changed: Callable[[], object]) -> None:
        self._resolution_changed = changed
        self.resolution_combo = ChoiceCombo(self, "resolution", self._choose_resolution)
        self._resolution_hint = QLabel(wordWrap=True)
        self._weights_area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        layout = gui.vBox(parent, "When rules conflict").layout()
        for control in self.resolution_combo, self._resolution_hint, self._weights_area:
            layout.addWidget(control)
        self.show_classes(None)

    def show_classes(self, data: Table | None, takes_numbers: bool = False) -> None:
        """Offer a weight for each class of the data; without data, show the weights in force."""
        target = None if data is None else data.domain.class_var
        is_number = target is not None and target.is_continuous
        is_sum = takes_numbers and (is_number or has_times(data))
        self._texts = {"log-linear": _SUM} if is_sum else RESOLUTION_TEXTS
        self.resolution_combo.set_choices({key: title for key, (title, _) in self._texts.items()})
        self.resolution_combo.setEnabled(not is_sum)
        has_classes = target is not None and target.is_discrete
        names = target.values[:MAX_CLASSES] if has_classes else tuple(self.class_weights)  # type: ignore[union-attr]
        page = QWidget()
        form = QFormLayout(page)
        form.setContentsMargins(0, 0, 0, 0)
        self.weight_spins: dict[str, QDoubleSpinBox] = {}
        for name in names:
            spin = QDoubleSpinBox(maximum=1000, singleStep=0.5, keyboardTracking=False)
            spin.setAlignment(Qt.AlignmentFlag.AlignRight)
            spin.setValue(self.class_weights.get(name, 1.0))
            spin.valueChanged.connect(partial(self._set_class_weight, name))
            short = page.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _NAME_WIDTH)
            form.addRow(QLabel(short, textFormat=Qt.TextFormat.PlainText), spin)
            self.weight_spins[name] = spin
        if not names:
            form.addRow(QLabel("Connect data to weigh its classes."))
        shown = min(1.0, _ROWS_SHOWN / form.rowCount())
        self._weights_area.setFixedHeight(round(page.sizeHint().height() * shown))
        self._weights_area.setWidget(page)
        page.setAutoFillBackground(False)
        self._weights_area.viewport().setAutoFillBackground(False)
        self._show_resolution()

    def resolution_arguments(self) -> dict[str, Any]:
        """`resolution` and `class_weights`, as the learners take them."""
        weights = {name: w for name, w in self.class_weights.items() if name in self.weight_spins}
        voting = self._in_force == "vote" and weights
        return {"resolution": self._in_force, "class_weights": weights if voting else None}

    def resolution_parameters(self) -> list[tuple[str, str]]:
        """Plain-text pairs for a report."""
        pairs = [("When rules conflict", self._texts[self._in_force][0])]
        if self._in_force == "vote" and self.weight_spins:
            weights = (f"{name} {spin.value():g}" for name, spin in self.weight_spins.items())
            pairs.append(("Class weights", ", ".join(weights)))
        return pairs

    @property
    def _in_force(self) -> str:
        return self.resolution if self.resolution in self._texts else "log-linear"

    def _choose_resolution(self) -> None:
        self._show_resolution()
        self._resolution_changed()

    def _set_class_weight(self, name: str, weight: float) -> None:
        self.class_weights = {
            n: w for n, w in {**self.class_weights, name: weight}.items() if w != 1
        }
        self._resolution_changed()

    def _show_resolution(self) -> None:
        self._resolution_hint.setText(self._texts[self._in_force][1])
        self._weights_area.setVisible(self._in_force == "vote")
