"""The table of the columns with what stands around it: a class, a filter and the kept rules."""

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGroupBox,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QVBoxLayout,
)
from Orange.data import Table

from ...learners.evc.parameters import Parameters
from ...learners.parameters import descriptions
from ...model.markup import joined, paragraphs, tag
from ..common.controls import narrow
from .entries import Entries
from .table import ColumnsModel, ColumnsView

_KEPT_LINES = 4


def parameter_tooltip(name: str) -> str:
    text = descriptions(Parameters).get(name, "")  # python -OO drops docstrings
    return joined(paragraphs(text), tag("p", "In scripts: ", tag("tt", name)))


class KnowledgePanel(QGroupBox):
    """Edits `entries`. `edited` tells of each change that the user makes."""

    edited = Signal()

    def __init__(self, entries: Entries) -> None:
        super().__init__("What you know (optional)")
        self._entries = entries
        self.class_combo = QComboBox(**narrow(16))
        self.class_combo.activated.connect(self._class_chosen)
        self.columns = ColumnsModel(entries, self)
        self.columns.edited.connect(self.edited)
        self.view = ColumnsView(self.columns)
        self.no_data = QLabel("Connect data to list its columns. Entries apply without it too.")
        self.filter = QLineEdit(placeholderText="Find a column…", clearButtonEnabled=True)
        self.filter.textChanged.connect(self._list_columns)
        self.entered_only = QCheckBox("Only those with entries")
        self.entered_only.toggled.connect(self._list_columns)
        self.clear_button = QPushButton("Clear", autoDefault=False)
        self.clear_button.setToolTip("Remove the entries of the selected columns.")
        self.clear_button.clicked.connect(self.view.clear_selected)
        self.kept_label = QLabel()
        self.kept_label.setToolTip(parameter_tooltip("keep"))
        self.kept = QPlainTextEdit(readOnly=True)
        self.kept.setFixedHeight(_KEPT_LINES * self.fontMetrics().lineSpacing() + 12)

        about, finding = QHBoxLayout(), QHBoxLayout()
        self.about_label = QLabel()
        about.addWidget(self.about_label)
        about.addWidget(self.class_combo, 1)
        for control in self.filter, self.entered_only, self.clear_button:
            finding.addWidget(control)
        layout = QVBoxLayout(self)
        layout.addLayout(about)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.no_data)
        layout.addLayout(finding)
        layout.addWidget(self.kept_label)
        layout.addWidget(self.kept)

    def show_inputs(self, data: Table | None, kept: str | None) -> None:
        self.view.finish_editing()
        self._entries.set_data(data)
        self.no_data.setVisible(data is None)
        self._list_columns()
        self.kept.setPlainText((kept or "").strip())
        self.kept.setVisible(bool(kept))
        self.kept_label.setText(
            "Rules to keep:" if kept else "To keep rules of your own, connect a Rule Editor."
        )

    def show_class(self, target_class: str | None) -> None:
        entries, combo = self._entries, self.class_combo
        entries.target_class = target_class
        subject = "predicted" if entries.is_number else "probability of"
        self.about_label.setText(f"Directions are for the {subject}")
        target = (
            None if entries.data is None or entries.is_number else entries.data.domain.class_var
        )
        combo.clear()
        for name in entries.classes:
            combo.addItem(name if target is None else f"{target.name} = {name}", name)
        if entries.about is not None and entries.about not in entries.classes:
            combo.addItem(f"{entries.about} (not in the data)", entries.about)
        combo.setCurrentIndex(combo.findData(entries.about))
        combo.setEnabled(bool(combo.count()))

    def _class_chosen(self) -> None:
        self._entries.about = self.class_combo.currentData(Qt.UserRole)
        self.edited.emit()

    def _list_columns(self) -> None:
        self.view.finish_editing()
        self.columns.list_columns(self.filter.text(), self.entered_only.isChecked())
