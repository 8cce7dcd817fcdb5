"""Counts a rule text's lines in the background, so that typing never waits."""

from concurrent.futures import CancelledError

from AnyQt.QtCore import QObject, Signal
from Orange.data import Table
from Orange.widgets.utils.concurrent import ConcurrentMixin, TaskState

from ...model.line_counts import LineCounter, TextCounts
from ..common.background import error_text


def _count(counter: LineCounter, text: str, state: TaskState) -> TextCounts:
    def check() -> None:
        if state.is_interruption_requested():
            raise CancelledError

    return counter.count(text, check)


class LiveCounts(QObject, ConcurrentMixin):  # type: ignore[misc]
    """A newer text cancels the count of an older one."""

    #: The TextCounts of the last text; None without data.
    counted = Signal(object)
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        QObject.__init__(self, parent)
        ConcurrentMixin.__init__(self)
        self._counter: LineCounter | None = None

    def set_data(self, data: Table | None) -> None:
        self.cancel()
        self._counter = None if data is None else LineCounter(data)
        self.counted.emit(None)

    def request(self, text: str) -> None:
        if self._counter is not None:
            self.start(_count, self._counter, text)

    def on_done(self, counts: TextCounts) -> None:
        self.counted.emit(counts)

    def on_exception(self, error: Exception) -> None:
        self.counted.emit(None)
        self.failed.emit(error_text(error))
