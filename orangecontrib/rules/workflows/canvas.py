"""Starting Orange's canvas on an example, with its table and nomogram open."""

import sys
from pathlib import Path

from Orange.canvas.__main__ import OMain

#: In the order of opening, so the last is in front.
SHOWN = ("Rule Table", "Rule Nomogram")


class ExampleCanvas(OMain):
    def open_files(self, paths: list[str]) -> None:
        # As an example, so that Save asks for a name and leaves the shipped file alone.
        self.window.open_example_scheme(paths[0])
        workflow = self.window.current_document().scheme()
        nodes = {node.description.name: node for node in workflow.nodes}
        screen = self.window.screen().availableGeometry()
        # In opposite corners, so that each window shows beside the others.
        self.window.move(screen.topLeft())
        for name, place in zip(SHOWN, (0.1, 0.9)):
            widget = workflow.widget_for_node(nodes[name])
            widget.resize(widget.sizeHint().boundedTo(screen.size() * 0.85))
            widget.show()
            spare = screen.size() - widget.size()
            widget.move(screen.x() + spare.width(), screen.y() + int(place * spare.height()))
            widget.raise_()
            widget.activateWindow()


def open_canvas(example: str) -> None:
    """Returns when the user closes Orange."""
    ExampleCanvas().run([sys.argv[0], "--no-splash", str(Path(__file__).with_name(example))])
