"""Run the first look as if there were a screen, and print the windows that it opens."""

import os
import sys
from unittest.mock import DEFAULT, patch

from AnyQt.QtCore import QSettings, QStandardPaths, QTimer
from AnyQt.QtWidgets import QApplication
from orangewidget.widget import OWBaseWidget

from orangecontrib.rules import __main__ as first_look
from orangecontrib.rules.workflows.canvas import ExampleCanvas

stdout, show = sys.stdout, ExampleCanvas._show


def report():
    for window in QApplication.topLevelWidgets():
        if window.isVisible() and isinstance(window, OWBaseWidget):
            print(f"window: {window.name} for {window.model.domain.class_var.name}", file=stdout)
        elif window.isVisible():
            print(f"window: {type(window).__name__}", file=stdout)
    stdout.flush()
    os._exit(0)  # past the question whether to save


def show_and_report(self, window, place):
    show(self, window, place)
    if place:
        QTimer.singleShot(0, report)


# Orange must neither touch the user's settings nor call its servers.
QStandardPaths.setTestModeEnabled(True)
QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, os.getcwd())
calls_home = ("check_for_updates", "pull_notifications", "send_usage_statistics")
with (
    patch.multiple("Orange.canvas.__main__", **dict.fromkeys(calls_home, DEFAULT)),
    patch.object(first_look, "has_screen", lambda: True),
    patch.object(ExampleCanvas, "_show", show_and_report),
):
    first_look.main()
