"""Choosing the column whose rows belong together."""

from AnyQt.QtCore import Signal
from AnyQt.QtWidgets import QComboBox
from Orange.data import Table

CHOICES = {"auto": "Automatic", None: "None"}


class GroupsCombo(QComboBox):
    """`chosen` sends "auto", None or a column's name."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__(
            minimumContentsLength=12,
            sizeAdjustPolicy=QComboBox.AdjustToMinimumContentsLengthWithIcon,
        )
        self.activated.connect(lambda _: self.chosen.emit(self.currentData()))

    def list_columns(self, data: Table | None, choice: str | None) -> None:
        """A chosen column stays listed when it is gone, so that the learner's error can name it."""
        columns = () if data is None else (*data.domain.metas, *data.domain.attributes)
        keys = list(dict.fromkeys([*CHOICES, *(variable.name for variable in columns), choice]))
        self.clear()
        for key in keys:
            self.addItem(CHOICES.get(key, key), key)
        self.setCurrentIndex(keys.index(choice))
