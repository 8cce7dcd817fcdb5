"""Telling an input with no link from one whose link brings nothing.

A widget's default for an input stands in only for the first. The second comes from a widget that
has stopped, and then the widgets after it must stop too.
"""

from Orange.widgets.widget import OWWidget
from orangewidget.workflow.widgetsscheme import get_widget_input_signals


def idle_link(widget: OWWidget, *inputs: str) -> str:
    """A message if one of the inputs with these names is linked but empty, or else ""."""
    for signal in get_widget_input_signals(widget):
        if signal.channel.name in inputs and signal.value is None:
            return (
                f"Nothing arrives on the {signal.channel.name} input. "
                "Check the widget that is connected to it."
            )
    return ""
