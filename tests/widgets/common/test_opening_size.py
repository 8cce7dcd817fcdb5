from importlib import import_module
from unittest.mock import Mock, patch

import pytest
from AnyQt.QtCore import QSize
from AnyQt.QtWidgets import QWidget

from tests.workflows.running import application

LAPTOP = QSize(1366, 728)  # without the task bar


def opened(name, **settings):
    application()
    kind = getattr(import_module(f"orangecontrib.rules.widgets.{name.lower()}"), name)
    with patch.object(QWidget, "screen", lambda _: Mock(availableSize=lambda: LAPTOP)):
        widget = kind.__new__(kind, stored_settings=settings)
        widget.__init__()
    widget.show()
    application().processEvents()
    return widget


def size_at_closing(widget):
    size = widget.size()
    widget.hide()
    widget.onDeleteWidget()
    return size


@pytest.mark.parametrize(
    "name",
    [
        "OWCN2EVC",
        "OWRuleTable",
        "OWRuleNomogram",
        "OWRuleSummary",
        "OWRuleValidation",
        "OWRuleSizeCurve",
        "OWSequentialCovering",
        "OWRuleEditor",
        "OWRuleConflicts",
    ],
)
def test_a_window_uses_a_laptops_screen_and_stays_within_it(name):
    size = size_at_closing(opened(name, savedWidgetGeometry=None))
    assert 2 / 3 * LAPTOP.width() < size.width() < LAPTOP.width()
    assert 2 / 3 * LAPTOP.height() < size.height() < LAPTOP.height() - 30


def test_a_saved_size_wins():
    first = opened("OWRuleTable")
    first.resize(760, 400)
    saved = bytes(first.saveGeometry())
    assert size_at_closing(first) == size_at_closing(
        opened("OWRuleTable", savedWidgetGeometry=saved)
    )
