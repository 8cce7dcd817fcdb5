"""What the widgets that work in the background share: a progress callback and a status panel."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError

from AnyQt.QtCore import Qt, Signal
from AnyQt.QtWidgets import QGridLayout, QPushButton, QWidget
from Orange.widgets.utils.concurrent import TaskState

from .text import wrapping_label


def progress_callback(state: TaskState) -> Callable[[float, str], None]:
    """A learner's callback that reports to the widget, and raises once the task is cancelled."""
    shown = ""

    def report(fraction: float, message: str = "") -> None:
        nonlocal shown
        if state.is_interruption_requested():
            raise CancelledError
        state.set_progress_value(100 * fraction)
        if message and message != shown:
            shown = message
            state.set_status(message)

    return report


def error_text(error: BaseException) -> str:
    """A ValueError is a learner's refusal, written for the user. Others need their kind named."""
    if isinstance(error, MemoryError):
        return "Out of memory. Use Data Sampler, or keep fewer columns."
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


def show_error(message: Callable, error: Exception) -> None:
    """In one of a widget's messages, with the traceback unless the error is a refusal."""
    message(error_text(error), exc_info=not isinstance(error, ValueError) and error)


class StatusPanel(QWidget):
    """A headline with plain-text details, and a button that cancels or restarts the work."""

    cancel_clicked = Signal()
    restart_clicked = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.headline, self.details = wrapping_label(), wrapping_label()
        self.details.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.details.setAlignment(Qt.AlignTop)
        font = self.headline.font()
        font.setBold(True)
        self.headline.setFont(font)

        self.cancel_button = QPushButton("Cancel", autoDefault=False, clicked=self.cancel_clicked)
        self.restart_button = QPushButton(
            "Restart", autoDefault=False, clicked=self.restart_clicked
        )
        # As high as the buttons, so that the window keeps still when they come and go.
        self.headline.setMinimumHeight(self.cancel_button.sizeHint().height())
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.headline, 0, 0)
        layout.addWidget(self.cancel_button, 0, 1)
        layout.addWidget(self.restart_button, 0, 2)
        layout.addWidget(self.details, 1, 0, 1, 3)
        layout.setColumnStretch(0, 1)
        self._running = False
        self.show_result("")

    def show_result(self, headline: str, details: Iterable[str] = ()) -> None:
        self._running = False
        self.headline.setText(headline)
        self._show_details("\n".join(details))
        self.cancel_button.hide()
        self.restart_button.hide()

    def show_running(self, headline: str) -> None:
        self.show_result(headline)
        self._running = True
        self.cancel_button.show()

    def show_stage(self, message: str) -> None:
        """Say what the work is doing now."""
        if self._running:
            self._show_details(message)

    def show_cancelled(self) -> None:
        self.show_result("Cancelled")
        self.restart_button.show()

    def _show_details(self, text: str) -> None:
        self.details.setText(text)
        self.details.setVisible(bool(text))
