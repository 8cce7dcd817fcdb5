import ast
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from AnyQt.QtWidgets import QFileDialog
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules.widgets.nomogram.controls.print_dialog import PrintDialog
from tests.nomogram_models import clinic
from tests.widgets.nomogram.user import NomogramUser


class TestPrintDialog(NomogramUser, WidgetTest):
    def dialog(self):
        self.widget.print_button.click()
        return self.widget.findChildren(PrintDialog)[-1]

    def save(self, dialog, path):
        with patch.object(QFileDialog, "getSaveFileName", return_value=(str(path), "SVG (*.svg)")):
            dialog.save_button.click()

    def test_saves_every_rule_with_the_options_and_keeps_them(self):
        folder = Path(self.enterContext(TemporaryDirectory()))
        self.open(view_by="columns", shown_rules="firing")
        self.send(self.model, self.data)
        dialog = self.dialog()
        dialog.title_edit.setText("Risk")
        dialog.width_spin.setValue(12)
        self.save(dialog, folder / "figure 1.2")
        svg = (folder / "figure 1.2.svg").read_text(encoding="utf-8")
        assert all(text in svg for text in ('width="120mm"', "Risk", "30 to 50", "dose"))
        dialog.title_edit.setText("Another")
        for path in (folder / "figure 1.2", folder / "absent" / "a.pdf"):
            self.save(dialog, path)
            assert "Could not save" in dialog.message.text()
        assert (folder / "figure 1.2.svg").read_text(encoding="utf-8") == svg
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        for settings, width in ((saved, 12), ({}, 17)):
            self.widget.hide()
            self.open(**settings)
            self.send(self.model)
            assert self.dialog().width_spin.value() == width

    def test_says_what_cannot_be_printed(self):
        assert not self.widget.print_button.isEnabled()
        self.send(clinic("vote"))
        dialog = self.dialog()
        assert "Votes" in dialog.message.text() and not dialog.save_button.isEnabled()
