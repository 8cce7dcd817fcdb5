"""Choosing one class of the target, or none."""

from AnyQt.QtCore import Signal
from AnyQt.QtWidgets import QComboBox
from Orange.data import Table


class ClassCombo(QComboBox):
    """The first item, `no_class`, stands for None. `chosen` sends the user's choice."""

    chosen = Signal(object)

    def __init__(self, no_class: str) -> None:
        super().__init__(
            minimumContentsLength=12,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        )
        self._no_class = no_class
        self.activated.connect(
            lambda index: self.chosen.emit(self.currentText() if index else None)
        )

    def list_classes(self, data: Table | None, choice: str | None) -> str | None:
        """Returns `choice` if it still stands. With no classes it does: its data may be coming."""
        if data is not None and data.domain.has_discrete_class:
            classes = data.domain.class_var.values
            choice = choice if choice in classes else None
        else:
            classes = () if choice is None else (choice,)
        self.clear()
        self.addItems([self._no_class, *classes])
        self.setCurrentIndex([None, *classes].index(choice))
        return choice
