"""The settings of the Sequential Covering widget, and the controls that change them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QFormLayout, QSpinBox, QWidget
from Orange.widgets import gui
from Orange.widgets.settings import Setting

from ...learners.sequential.learner import RULE_SIG, TESTED_ROWS, SequentialCoveringLearner
from .picture import MEASURE_TEXTS

_DEFAULTS = SequentialCoveringLearner().params

#: Per box and setting: the label and the tooltip.
_BOXES = {
    "Learning one rule": {
        "direction": ("Direction", "Add conditions to the empty rule, or drop them from one row."),
        "measure": ("Measure", "What each move of the search tries to raise."),
        "m": ("m", "Pulls the accuracy towards the class's share, as if by so many rows."),
        "search_width": (
            "Search width",
            "How many rules of each length are kept, or from how many rows the search starts.",
        ),
        "max_rule_complexity": ("Longest rule", "The most conditions that are added to a rule."),
        "min_coverage": ("Fewest rows", "A rule must cover so many of the rows that remain."),
        "rule_sig": (
            "Significance",
            "How often shuffled classes may give a rule as good. "
            f"Automatic is {RULE_SIG}, or no test on fewer than {TESTED_ROWS} rows.",
        ),
    },
    "Covering the classes": {
        "class_order": ("Order", "After a class that you put first, the rarest come next."),
        "class_percent": ("Share to cover", "A class's turn ends once so much of it is covered."),
        "max_class_rules": ("Most rules each", "A class's turn also ends at so many rules."),
        "default_class": ("Default class", "The class of the rows that no rule covers."),
    },
}
#: Each spin box's least and greatest value.
_RANGES = {
    "m": (0, 10_000),
    "search_width": (1, 100),
    "max_rule_complexity": (1, 100),
    "min_coverage": (1, 1_000_000),
    "class_percent": (1, 100),
    "max_class_rules": (1, 1000),
}


def _choices(classes: Sequence[str]) -> dict[str, list[tuple[str, Any]]]:
    """Each combo box's titles and values."""
    return {
        "direction": [
            ("General to specific", "general-to-specific"),
            ("Specific to general", "specific-to-general"),
        ],
        "measure": [(title, name) for name, (title, _) in MEASURE_TEXTS.items()],
        "rule_sig": [
            ("Automatic", "auto"),
            *((str(level), level) for level in (0.001, 0.01, 0.05, 0.2, 0.5)),
            ("No test", 1.0),
        ],
        "class_order": [
            ("Rarest first", "rarest-first"),
            ("Commonest first", "commonest-first"),
            ("As listed in the data", "as-listed"),
            *((f"Begin with {name}", [name]) for name in classes),
        ],
        "default_class": [("Commonest uncovered", None), *((name, name) for name in classes)],
    }


class CoveringControlsMixin:
    """List it before the widget's base class."""

    direction: str = Setting(_DEFAULTS["direction"])
    measure: str = Setting(_DEFAULTS["measure"])
    m: int = Setting(_DEFAULTS["m"])
    search_width: int = Setting(_DEFAULTS["width"])
    max_rule_complexity: int = Setting(_DEFAULTS["max_rule_complexity"])
    min_coverage: int = Setting(_DEFAULTS["min_coverage"])
    rule_sig: float | str = Setting(_DEFAULTS["rule_sig"])
    class_percent: int = Setting(round(100 * _DEFAULTS["class_share"]))
    max_class_rules: int = Setting(_DEFAULTS["max_class_rules"])
    #: These may name a class. With data that lacks it, they are kept but not in force.
    class_order: str | list[str] = Setting(_DEFAULTS["class_order"], schema_only=True)
    default_class: str | None = Setting(None, schema_only=True)

    def add_covering_boxes(self, parent: QWidget, changed: Callable[[], object]) -> None:
        self._covering_changed = changed
        self.fields: dict[str, Any] = {}
        for title, texts in _BOXES.items():
            form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
            gui.widgetBox(parent, title, orientation=form)
            form.setVerticalSpacing(3)
            for name, (label, tip) in texts.items():
                self.fields[name] = self._spin(name) if name in _RANGES else self._combo(name)
                self.fields[name].setToolTip(f"<p>{tip}</p>")
                form.addRow(f"{label}:", self.fields[name])
        self.fields["class_percent"].setSuffix(" %")
        self.list_classes(None)
        self._enable_fields()

    def list_classes(self, classes: Sequence[str] | None) -> None:
        """With None, offer the classes that the settings name: their data may be on the way."""
        if classes is None:
            first = self.class_order if isinstance(self.class_order, list) else []
            classes = [n for n in dict.fromkeys([*first, self.default_class]) if n is not None]
        self._values = {}
        for name, pairs in _choices(classes).items():
            self._values[name] = values = [value for _, value in pairs]
            self.fields[name].clear()
            self.fields[name].addItems([title for title, _ in pairs])
            saved = getattr(self, name)
            self.fields[name].setCurrentIndex(values.index(saved) if saved in values else 0)

    def covering_arguments(self) -> dict[str, Any]:
        """The settings in force, as the learner takes them."""
        arguments = {name: getattr(self, name) for name in _RANGES}
        arguments["width"] = arguments.pop("search_width")
        arguments["class_share"] = arguments.pop("class_percent") / 100
        return arguments | {name: self._chosen(name) for name in self._values}

    def covering_parameters(self) -> list[tuple[str, str]]:
        """Plain-text pairs for a report."""
        return [
            (label, field.text() if name in _RANGES else field.currentText())
            for texts in _BOXES.values()
            for name, (label, _) in texts.items()
            if (field := self.fields[name]).isEnabled()
        ]

    def _spin(self, name: str) -> QSpinBox:
        spin = QSpinBox(alignment=Qt.AlignRight, keyboardTracking=False)
        spin.setRange(*_RANGES[name])
        spin.setValue(getattr(self, name))
        spin.valueChanged.connect(partial(self._set, name))
        return spin

    def _combo(self, name: str) -> QComboBox:
        combo = QComboBox(minimumContentsLength=15)
        combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        combo.activated.connect(lambda: self._set(name, self._chosen(name)))
        return combo

    def _chosen(self, name: str) -> Any:
        return self._values[name][self.fields[name].currentIndex()]

    def _set(self, name: str, value: Any) -> None:
        setattr(self, name, value)
        self._enable_fields()
        self._covering_changed()

    def _enable_fields(self) -> None:
        self.fields["m"].setEnabled(self.measure == "m-estimate")
        self.fields["max_rule_complexity"].setEnabled(self.direction == "general-to-specific")
