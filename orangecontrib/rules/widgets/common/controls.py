"""Controls that several widgets have."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QComboBox, QFileDialog, QFormLayout, QPushButton, QWidget
from Orange.data import Table
from Orange.widgets import gui

from ...model.endpoints import endpoints, is_guessed, with_event
from ...model.outcomes import outcome_of

#: Each choice's key and title.
Choices = Mapping[Any, str] | Iterable[tuple[Any, str]]
#: A spin box's properties. It reports a typed number only once that is complete.
SPIN: dict[str, Any] = {"alignment": Qt.AlignRight, "keyboardTracking": False}


def add_button(box: QWidget, text: str, clicked: Callable, tooltip: str = "") -> QPushButton:
    """Unlike Orange's own, it is not pressed by Enter in another control."""
    return gui.button(box, None, text, clicked, autoDefault=False, tooltip=tooltip)


def form_box(parent: QWidget, title: str | bool, spacing: int | None = None) -> QFormLayout:
    """The layout of a new box, whose fields take the whole width. `spacing` is between rows."""
    form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
    gui.widgetBox(parent, title, orientation=form)
    if spacing is not None:
        form.setVerticalSpacing(spacing)
    return form


def show_row(form: QFormLayout, field: QWidget, applies: bool) -> None:
    """Show or hide a field together with its label."""
    for part in field, form.labelForField(field):
        part.setVisible(applies)


def narrow(length: int) -> dict[str, Any]:
    """A combo box's properties for a width of so many characters, however long its items are."""
    policy = QComboBox.AdjustToMinimumContentsLengthWithIcon
    return {"minimumContentsLength": length, "sizeAdjustPolicy": policy}


class ChoiceCombo(QComboBox):
    """The setting holds the choice's key, which stays when its title or place changes."""

    def __init__(
        self,
        widget: Any,
        setting: str,
        changed: Callable[[], object],
        choices: Choices = (),
        **properties: Any,
    ) -> None:
        super().__init__(**properties)
        self._widget, self._setting, self._changed = widget, setting, changed
        self.set_choices(choices)
        self.activated.connect(self._choose)

    @property
    def chosen(self) -> Any:
        """The key in force. It differs from the setting while that is not on offer."""
        return self._keys[self.currentIndex()]

    def set_choices(self, choices: Choices) -> None:
        """A saved choice that is not among them gives way to the first, but is not forgotten."""
        pairs = list(choices.items() if isinstance(choices, Mapping) else choices)
        self._keys = [key for key, _ in pairs]
        self.clear()
        self.addItems([title for _, title in pairs])
        self._show_saved()

    def _show_saved(self) -> None:
        saved = getattr(self._widget, self._setting)
        self.setCurrentIndex(self._keys.index(saved) if saved in self._keys else 0)

    def set_applies(self, applies: bool) -> None:
        """While it does not apply, it is disabled and shows the first choice. The setting stays."""
        self.setEnabled(applies)
        if applies:
            self._show_saved()
        else:
            self.setCurrentIndex(0)

    def _choose(self, index: int) -> None:
        if self._keys[index] != getattr(self._widget, self._setting):
            setattr(self._widget, self._setting, self._keys[index])
            self._changed()


class ClassCombo(ChoiceCombo):
    """For the setting `target_class`. The first item, `no_class`, stands for None.

    For a time and an event, it lists the event's values.
    """

    def __init__(self, widget: Any, changed: Callable[[], object], no_class: str) -> None:
        super().__init__(widget, "target_class", changed, **narrow(12))
        self._no_class = no_class

    def list_classes(self, data: Table | None) -> None:
        """A class that the data lacks is dropped. With no classes it stays: they may be coming."""
        saved = self._widget.target_class
        classes = () if saved is None else (saved,)
        if data is not None and data.domain.has_discrete_class:
            classes = data.domain.class_var.values
        choices = {None: self._no_class} | {name: name for name in classes}
        events = _event_choices(data)
        self.setMinimumContentsLength(17 if events else 12)
        self.set_choices(events or choices)
        self._widget.target_class = self.chosen


def has_times(data: Table | None) -> bool:
    """Whether its targets are a time and an event."""
    return data is not None and endpoints(data.domain) is not None


def _event_choices(data: Table | None) -> dict[str | None, str]:
    if data is None or not (ends := endpoints(data.domain)):
        return {}
    columns = {variable: data.get_column(variable) for variable in ends}
    seen = {variable: np.unique(c[~np.isnan(c)]) for variable, c in columns.items()}
    event = min(reversed(ends), key=lambda v: len(seen[v])) if is_guessed(ends) else ends.event
    values = event.values if event.is_discrete else [f"{v:.15g}" for v in seen[event][:10]]
    try:
        plain = f"{outcome_of(with_event(data).domain).event(0)} (automatic)"
    except ValueError:  # the fit shows why
        plain = "Choose…"
    return {None: plain} | {value: f"{event.name} = {value}" for value in values}


def path_to_save(parent: QWidget, title: str, kind: str, suggested: Path) -> Path | None:
    """Ask for a file with the suffix of the suggested one. None if the user cancels."""
    dialog = QFileDialog(parent, title, filter=f"{kind} (*{suggested.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)  # added before the question about replacing a file
    dialog.selectFile(str(suggested))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path
