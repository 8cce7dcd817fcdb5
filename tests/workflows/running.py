"""Opening a saved workflow as the canvas does, and running it to its end."""

import sys
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

from AnyQt.QtCore import QEvent
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas.registry import WidgetRegistry
from orangecanvas.scheme import readwrite
from orangewidget.settings import SettingsHandler
from orangewidget.widget import OWBaseWidget

from orangecontrib.rules import workflows

FOLDER = Path(workflows.__file__).parent
#: Only so that a workflow that hangs fails.
PATIENCE = 600


@cache
def application():
    return QApplication.instance() or QApplication([""])


@cache
def registry():
    """Orange's widgets and ours, found as the canvas finds them."""
    found = WidgetRegistry()
    Config.widget_discovery(found).run(Config.widgets_entry_points())
    return found


@contextmanager
def opened(path):
    """The workflow after it has run. It leaves no settings behind, on disk or as defaults."""
    widgets = registry()
    application()
    problems, wary = [], {}
    # Newer canvases ask whether to trust a file, on one of these warnings.
    if fallback := getattr(readwrite, "PickleFallback", None):
        wary = {"warning_handler": problems.append, "pickle_fallback": fallback.RESTRICTED}
    with (
        patch.object(OWBaseWidget, "saveSettings"),
        patch.object(SettingsHandler, "fast_save"),
        patch.object(sys, "excepthook", lambda _, error, __: problems.append(error)),
    ):
        workflow = Config.workflow_constructor()
        workflow.set_runtime_env("basedir", str(Path(path).parent))
        try:
            with open(path, "rb") as file:
                workflow.load_from(file, registry=widgets, error_handler=problems.append, **wary)
            settle(workflow)
            if problems:
                raise problems[0]
            yield workflow
        finally:
            workflow.clear()
            QApplication.sendEvent(workflow, QEvent(QEvent.Close))
            QTest.qWait(0)


def settle(workflow):
    widgets = [workflow.widget_for_node(node) for node in workflow.nodes]
    signals, deadline, quiet = workflow.signal_manager, time.monotonic() + PATIENCE, 0
    # Widgets start work from timers, so one quiet moment is not yet the end.
    while quiet < 5:
        assert time.monotonic() < deadline, "The workflow does not finish."
        QTest.qWait(20)
        busy = signals.has_pending() or signals.active_nodes() or signals.invalidated_nodes()
        quiet = 0 if busy or any(getattr(w, "task", None) for w in widgets) else quiet + 1


def widgets_named(workflow, name):
    """By the widget's own name, whatever the node's title."""
    return [workflow.widget_for_node(n) for n in workflow.nodes if n.description.name == name]


def outputs(workflow, node):
    """What the node has sent, by channel name, leaving out None."""
    sent = {}
    for channel in node.output_channels():
        as_if_linked = SimpleNamespace(source_node=node, source_channel=channel)
        for value in workflow.signal_manager.link_contents(as_if_linked).values():
            if value is not None:
                sent[channel.name] = value
    return sent
