"""The base of the widgets that work in the background, and their status panel."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QGridLayout, QPushButton, QWidget
from Orange.widgets.utils.concurrent import ConcurrentWidgetMixin, TaskState
from Orange.widgets.widget import OWWidget

from .text import wrapping_label


def _run(work: Callable, arguments: tuple, state: TaskState) -> object:
    """Its progress callback reports to the widget, and raises once the task is cancelled."""
    shown = ""

    def report(fraction: float, message: str = "") -> None:
        nonlocal shown
        if state.is_interruption_requested():
            raise CancelledError
        state.set_progress_value(100 * fraction)
        if message and message != shown:
            shown = message
            state.set_status(message)

    return work(*arguments, progress_callback=report)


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

    def __init__(self) -> None:
        super().__init__()
        self.headline, self.details = wrapping_label(), wrapping_label(alignment=Qt.AlignTop)
        self.details.setTextInteractionFlags(Qt.TextSelectableByMouse)
        font = self.headline.font()
        font.setBold(True)
        self.headline.setFont(font)

        self.cancel_button = QPushButton("Cancel", autoDefault=False)
        self.restart_button = QPushButton("Restart", autoDefault=False)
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
        self.show_result("")

    def show_result(self, headline: str, details: Iterable[str] = ()) -> None:
        self.headline.setText(headline)
        self._show_details("\n".join(details))
        self.cancel_button.hide()
        self.restart_button.hide()

    def show_running(self, headline: str) -> None:
        self.show_result(headline)
        self.cancel_button.show()

    def show_stage(self, message: str) -> None:
        """Say what the work is doing now."""
        if not self.cancel_button.isHidden():
            self._show_details(message)

    def show_cancelled(self) -> None:
        self.show_result("Cancelled")
        self.restart_button.show()

    def _show_details(self, text: str) -> None:
        self.details.setText(text)
        self.details.setVisible(bool(text))


class BackgroundWidget(OWWidget, ConcurrentWidgetMixin, openclass=True):  # type: ignore[call-arg]
    """A subclass places `status_panel`, calls `work`, and has `on_done` and `on_exception`."""

    def __init__(self) -> None:
        ConcurrentWidgetMixin.__init__(self)
        super().__init__()
        self.status_panel = StatusPanel()
        self.status_panel.cancel_button.clicked.connect(self.cancel_work)
        self.status_panel.restart_button.clicked.connect(self.restart)
        self.statusMessageChanged.connect(self.status_panel.show_stage)

    def work(self, headline: str, function: Callable, *arguments: object) -> None:
        """Call the function in a thread, with these arguments and a `progress_callback`."""
        self.status_panel.show_running(headline)
        self.start(_run, function, arguments)

    def cancel_work(self) -> None:
        if self.task is not None:
            self.cancel()
            self.status_panel.show_cancelled()

    def restart(self) -> None:
        self.handleNewSignals()

    def onDeleteWidget(self) -> None:
        self.shutdown()
        super().onDeleteWidget()
