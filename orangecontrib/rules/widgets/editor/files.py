"""The Rule Editor's dialogs."""

from AnyQt.QtWidgets import QFileDialog, QMessageBox, QWidget

_FILTER = "Rule text (*.txt *.rules);;All files (*)"


def path_to_load(parent: QWidget, last_path: str) -> str:
    return QFileDialog.getOpenFileName(parent, "Load Rules", last_path, _FILTER)[0]


def path_to_save(parent: QWidget, last_path: str) -> str:
    return QFileDialog.getSaveFileName(parent, "Save Rules", last_path or "rules.txt", _FILTER)[0]


def should_replace(parent: QWidget) -> bool | None:
    """Whether new rules replace the typed ones or go below them; None if the user cancels."""
    box = QMessageBox(
        QMessageBox.Question, "Rule Editor", "The editor already holds rules.", parent=parent
    )
    below = box.addButton("Add Below", QMessageBox.AcceptRole)
    replace = box.addButton("Replace", QMessageBox.DestructiveRole)
    box.addButton(QMessageBox.Cancel)
    box.setDefaultButton(below)
    box.exec()
    return {below: False, replace: True}.get(box.clickedButton())
