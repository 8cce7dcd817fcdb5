"""The size at which a widget's window first opens."""

from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QWidget

#: Room for the window's frame and title bar.
_FRAME = QSize(40, 50)


def open_at(window: QWidget, width: int, height: int) -> None:
    """As far as the screen allows. A size that a workflow saved still wins.

    Qt would cut a size hint down to two thirds of the screen, which on a laptop hides columns.
    """
    window.resize(QSize(width, height).boundedTo(window.screen().availableSize() - _FRAME))
