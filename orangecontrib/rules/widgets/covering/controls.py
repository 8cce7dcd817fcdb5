"""The settings of the Sequential Covering widget, and the controls that change them."""

from collections.abc import Callable, Sequence
from typing import Any

from AnyQt.QtWidgets import QWidget
from Orange.widgets import gui
from Orange.widgets.settings import Setting

from ...learners.sequential.learner import RULE_SIG, TESTED_ROWS, SequentialCoveringLearner
from ..common.controls import SPIN, ChoiceCombo, form_box, narrow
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


def _choices(classes: Sequence[str]) -> dict[str, list[tuple[Any, str]]]:
    """Each combo box's values and titles."""
    return {
        "direction": [
            ("general-to-specific", "General to specific"),
            ("specific-to-general", "Specific to general"),
        ],
        "measure": [(name, title) for name, (title, _) in MEASURE_TEXTS.items()],
        "rule_sig": [
            ("auto", "Automatic"),
            *((level, str(level)) for level in (0.001, 0.01, 0.05, 0.2, 0.5)),
            (1.0, "No test"),
        ],
        "class_order": [
            ("rarest-first", "Rarest first"),
            ("commonest-first", "Commonest first"),
            ("as-listed", "As listed in the data"),
            *(([name], f"Begin with {name}") for name in classes),
        ],
        "default_class": [(None, "Commonest uncovered"), *((name, name) for name in classes)],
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
            form = form_box(parent, title, spacing=3)
            for name, (label, tip) in texts.items():
                self.fields[name] = self._field(name)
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
        for name, choices in _choices(classes).items():
            self.fields[name].set_choices(choices)

    def covering_arguments(self) -> dict[str, Any]:
        """The settings in force, as the learner takes them."""
        arguments = {name: getattr(self, name) for name in _RANGES}
        arguments["width"] = arguments.pop("search_width")
        arguments["class_share"] = arguments.pop("class_percent") / 100
        return arguments | {name: self.fields[name].chosen for name in _choices(())}

    def covering_parameters(self) -> list[tuple[str, str]]:
        """Plain-text pairs for a report."""
        return [
            (label, field.text() if name in _RANGES else field.currentText())
            for texts in _BOXES.values()
            for name, (label, _) in texts.items()
            if (field := self.fields[name]).isEnabled()
        ]

    def _field(self, name: str) -> QWidget:
        if name not in _RANGES:
            return ChoiceCombo(self, name, self._field_changed, **narrow(15))
        return gui.spin(None, self, name, *_RANGES[name], callback=self._field_changed, **SPIN)

    def _field_changed(self) -> None:
        self._enable_fields()
        self._covering_changed()

    def _enable_fields(self) -> None:
        self.fields["m"].setEnabled(self.measure == "m-estimate")
        self.fields["max_rule_complexity"].setEnabled(self.direction == "general-to-specific")
