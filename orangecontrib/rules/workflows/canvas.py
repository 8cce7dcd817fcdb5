"""Starting Orange's canvas on an example, with its table and nomogram open."""

import sys
from pathlib import Path

from AnyQt.QtCore import QPoint, QSize, QTimer
from AnyQt.QtWidgets import QWidget
from Orange.canvas.__main__ import OMain

#: In the order of opening, so the last is in front.
SHOWN = ("Rule Table", "Rule Nomogram")
LARGEST = QSize(1250, 760)


class ExampleCanvas(OMain):
    def open_files(self, paths: list[str]) -> None:
        # As an example, so that Save asks for a name and leaves the shipped file alone.
        self.window.open_example_scheme(paths[0])
        workflow = self.window.current_document().scheme()
        nodes = {node.description.name: node for node in workflow.nodes}
        widgets = [workflow.widget_for_node(nodes[name]) for name in SHOWN]
        QTimer.singleShot(0, lambda: self._show(self.window, 0))

        # Until there are rules, the canvas stays in view and shows the learner's progress.
        def show_once_learned() -> None:
            if all(widget.model is not None for widget in widgets):
                timer.stop()
                for place, widget in enumerate(widgets, start=1):
                    self._show(widget, place)

        timer = QTimer(self.window, interval=200, timeout=show_once_learned)
        timer.start()

    def _show(self, window: QWidget, place: int) -> None:
        """In a cascade, so that an edge of each window stays in reach."""
        screen = self.window.screen().availableGeometry()
        size = (screen.size() * 0.8).boundedTo(LARGEST)
        spare = screen.size() - size
        window.show()
        window.resize(size)
        window.move(screen.topLeft() + QPoint(spare.width(), spare.height()) * (0.2 + 0.3 * place))
        window.raise_()
        window.activateWindow()


def open_canvas(example: str) -> None:
    """Returns when the user closes Orange."""
    ExampleCanvas().run([sys.argv[0], "--no-splash", str(Path(__file__).with_name(example))])
