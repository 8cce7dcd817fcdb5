"""The blank nomogram of the rules in the picture by column, in its dialog."""

from AnyQt.QtWidgets import QWidget
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.nomogram.controls.print_dialog import PRINT_OPTIONS, PrintDialog
from orangecontrib.rules.widgets.nomogram.scale import Scale

from .rule_nomogram_columns import RULES


def make() -> QWidget:
    scale = Scale(GivenRulesLearner(RULES)(Table("saheart")), 1, by_column=True)
    options = {**PRINT_OPTIONS, "title": "Risk of coronary heart disease"}
    dialog = PrintDialog(None, scale, "strength", options)
    dialog.resize(900, 640)
    return dialog
