"""The nomogram widget's box for the times at which it shows the risk."""

import re
from collections.abc import Callable
from typing import cast

from AnyQt.QtWidgets import QComboBox, QLineEdit, QWidget
from Orange.widgets.settings import Setting

from ....model import RuleModel
from ....model.outcomes import Survival
from ...common.controls import form_box, narrow
from ..times import Times, spell_time


class TimesMixin:
    """List it before the widget's base class."""

    #: As typed, so that a mistake stays in view. Empty for round times that suit the model.
    times: list[float | str] = Setting([], schema_only=True)
    #: The one of them that is in large type, and that a cut-off is for.
    horizon: float | None = Setting(None, schema_only=True)

    def add_times_box(self, parent: QWidget, changed: Callable[[], object]) -> None:
        self._times_changed = changed
        form = form_box(parent, "Risk by", spacing=4)
        self.times_box = form.parentWidget()
        self.times_edit = QLineEdit(toolTip="Up to three, such as 365, 1095, 1825.")
        self.times_edit.editingFinished.connect(self._type_times)
        self.horizon_combo = QComboBox(**narrow(8))
        self.horizon_combo.setToolTip("The time of the large number, the reasons and the cut-off.")
        self.horizon_combo.activated.connect(self._choose_horizon)
        form.addRow("Times", self.times_edit)
        form.addRow("Horizon", self.horizon_combo)

    def list_times(self, model: RuleModel | None) -> Times | None:
        """None for other models. Raises a ValueError for times that the model cannot give."""
        applies = model is not None and isinstance(model.outcome, Survival)
        self.times_box.setVisible(applies)
        self.horizon_combo.clear()
        self.times_edit.setText(_spelled(self.times))
        if model is None or not applies:
            return None
        if words := [time for time in self.times if isinstance(time, str)]:
            raise ValueError(
                f"'{words[0]}' is not a time. Type plain numbers with a comma and a space between "
                "them, such as 182.5, 365, 1825."
            )
        times = Times.of(model, cast(list[float], self.times) or None, self.horizon)
        self.times_edit.setText(_spelled(times.times))
        for time in times.times:
            self.horizon_combo.addItem(spell_time(time), time)
        self.horizon_combo.setCurrentIndex(times.times.index(times.horizon))
        return times

    def _type_times(self) -> None:
        if self.times_edit.isModified():
            self.times = [_number(word) for word in _words(self.times_edit.text())]
            self._times_changed()

    def _choose_horizon(self) -> None:
        self.horizon = self.horizon_combo.currentData()
        self._times_changed()


def _words(text: str) -> list[str]:
    """1,825 and 2,5 stay whole, since each may be one number or two. 12,36,60 is three."""
    is_list = re.fullmatch(r"[\d.]+(,[1-9][\d.]*){2,}", text.strip())
    return [word for word in re.split(r"[,\s]" if is_list else r"[;\s]|,(?!\d)", text) if word]


def _number(word: str) -> float | str:
    try:
        return float(word)
    except ValueError:
        return word


def _spelled(times: list[float | str] | tuple[float, ...]) -> str:
    return ", ".join(time if isinstance(time, str) else spell_time(time) for time in times)
