"""The list of names that pops up while a rule is typed."""

from AnyQt.QtCore import QStringListModel, Qt
from AnyQt.QtGui import QKeyEvent, QTextCursor
from AnyQt.QtWidgets import QCompleter, QPlainTextEdit
from Orange.data import Domain

from ...model.reading.completion import Completions
from ..kit.drawing import qt_length


class RuleCompleter(QCompleter):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor)
        self._editor = editor
        self._completions: Completions | None = None
        self._typed = ""
        self.setModel(QStringListModel(self))
        self.setWidget(editor)
        self.setCompletionMode(QCompleter.UnfilteredPopupCompletion)
        self.setMaxVisibleItems(10)
        self.activated[str].connect(self._insert)

    def set_domain(self, domain: Domain | None) -> None:
        self._completions = None if domain is None else Completions(domain)
        self.popup().hide()

    def takes(self, event: QKeyEvent) -> bool:
        """Whether the key is for the open list, and not for the text."""
        keys = Qt.Key_Return, Qt.Key_Enter, Qt.Key_Tab, Qt.Key_Backtab, Qt.Key_Escape
        return self.popup().isVisible() and event.key() in keys

    def offer(self, asked: bool = False) -> None:
        """Show what fits at the cursor. Unless `asked`, not inside a word or on an empty line."""
        cursor = self._editor.textCursor()
        line = cursor.block().text()
        cursor.movePosition(QTextCursor.StartOfBlock, QTextCursor.KeepAnchor)
        before = cursor.selectedText()
        wanted = asked or (before.strip() and not line[len(before) :][:1].isalnum())
        start, choices = (
            self._completions.after(before) if self._completions and wanted else (0, [])
        )
        if not choices:
            self.popup().hide()
            return
        self._typed = before[start:]
        self.model().setStringList(choices)
        popup = self.popup()
        popup.setFont(self._editor.font())
        popup.setCurrentIndex(self.completionModel().index(0, 0))
        place = self._editor.cursorRect().translated(self._editor.viewport().pos())
        place.translate(-self._editor.fontMetrics().horizontalAdvance(self._typed) - 4, 2)
        place.setWidth(
            popup.sizeHintForColumn(0) + popup.verticalScrollBar().sizeHint().width() + 8
        )
        self.complete(place)

    def _insert(self, choice: str) -> None:
        cursor = self._editor.textCursor()
        cursor.setPosition(cursor.position() - qt_length(self._typed), QTextCursor.KeepAnchor)
        cursor.insertText(choice)
        self._editor.setTextCursor(cursor)
