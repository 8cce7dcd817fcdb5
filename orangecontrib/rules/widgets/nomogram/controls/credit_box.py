"""The nomogram widget's box for a lender's score."""

from collections.abc import Callable
from functools import partial

from AnyQt.QtCore import QSignalBlocker
from AnyQt.QtWidgets import QComboBox, QDoubleSpinBox, QSizePolicy, QWidget
from Orange.widgets.settings import Setting

from ....model import RuleModel
from ....model.credit_scale import why_no_credit_score
from ...common.controls import SPIN, form_box, narrow, show_row
from ..scale import has_classes

#: By the parameter of `with_credit_score`: its label, least value, suffix and tooltip.
_FIELDS = {
    "base": ("A score of", -1e9 + 1, "", "The score at the odds below."),
    "odds": ("Means odds of", 0.01, " to 1", "The good cases for each bad one, at that score."),
    "doubling": ("Doubled by", 0.01, " points", "So many points more double the odds."),
}


class _Spin(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return super().textFromValue(value).rstrip("0").rstrip(self.locale().decimalPoint())


class CreditMixin:
    """List it before the base class of a widget that has `model`."""

    model: RuleModel | None

    # A score changes the output, so a new widget must not inherit the last one's.
    #: The good class, by name. None leaves the model as it is.
    credit_class: str | None = Setting(None, schema_only=True)
    credit_terms: dict[str, float] = Setting(
        {"base": 600.0, "odds": 50.0, "doubling": 20.0}, schema_only=True
    )

    def add_credit_box(self, parent: QWidget, changed: Callable[[], object]) -> None:
        self._credit_changed = changed
        self._credit_form = form = form_box(parent, "Credit score", spacing=4)
        self.credit_combo = QComboBox(**narrow(8))
        self.credit_combo.setToolTip("A higher score is for this class. The Model output has it.")
        self.credit_combo.activated.connect(self._choose_good_class)
        form.addRow("Good class", self.credit_combo)
        self.credit_spins = {}
        for name, (label, least, suffix, tooltip) in _FIELDS.items():
            spin = _Spin(minimum=least, maximum=1e9, suffix=suffix, toolTip=tooltip, **SPIN)
            spin.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
            spin.valueChanged.connect(partial(self._set_term, name))
            form.addRow(label, spin)
            self.credit_spins[name] = spin

    def with_credit(self, model: RuleModel | None) -> tuple[RuleModel | None, str]:
        """The model with the user's score, and why not if it cannot have that. Fills the box."""
        box, combo, problem = self._credit_form.parentWidget(), self.credit_combo, ""
        is_number = model is not None and not has_classes(model)
        box.setHidden(is_number)
        box.setEnabled(model is not None)
        combo.clear()
        combo.addItem("As in the model" if model and model.credit_scale else "None")
        if model is not None and not is_number:
            classes, good = model.outcome.outputs, self.credit_class
            for name in classes:
                combo.addItem(name, name)
            if good in classes:
                combo.setCurrentIndex(1 + classes.index(good))
                problem = why_no_credit_score(model) or ""
                model = (
                    model if problem else model.with_credit_score(good=good, **self.credit_terms)
                )
            elif good is not None:
                problem = f"The credit score is for the class '{good}', which this model lacks."
        credit = model and model.credit_scale
        for name, spin in self.credit_spins.items():
            with QSignalBlocker(spin):
                spin.setValue(getattr(credit, name, self.credit_terms[name]))
            show_row(self._credit_form, spin, credit is not None)
        return model, problem

    def _choose_good_class(self) -> None:
        self._set_credit(self.credit_combo.currentData())

    def _set_term(self, name: str, value: float) -> None:
        assert self.model is not None
        assert self.model.credit_scale is not None
        self._set_credit(self.model.outcome.outputs[self.model.credit_scale.good], **{name: value})

    def _set_credit(self, good: str | None, **changes: float) -> None:
        """Start from the score in view, so that only what the user touched changes."""
        credit = self.model and self.model.credit_scale
        terms = {name: getattr(credit, name, saved) for name, saved in self.credit_terms.items()}
        self.credit_class, self.credit_terms = good, terms | changes
        self._credit_changed()
