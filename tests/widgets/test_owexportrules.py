from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import openpyxl
from AnyQt.QtWidgets import QApplication, QFileDialog
from Orange.classification import ThresholdClassifier, TreeLearner
from Orange.data import Table
from Orange.projection import PCA
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import GivenRulesLearner, from_json, to_json, to_python, to_sql
from orangecontrib.rules.widgets.owexportrules import OWExportRules
from tests.cards import patients, typed
from tests.model.export.models import named_model, random_model
from tests.widgets.table_models import PRICE_RULES, PRICES, choose

IRIS, MODEL = Table("iris"), random_model(0)


class TestOWExportRules(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWExportRules)
        self.folder = Path(self.enterContext(TemporaryDirectory()))

    def save(self, path):
        with patch.multiple(QFileDialog, exec=lambda _: 1, selectedFiles=lambda _: [str(path)]):
            self.widget.save_button.click()

    def copied(self):
        self.widget.copy_button.click()
        return QApplication.clipboard().text()

    def test_a_number_in_every_form(self):
        self.send_signal("Model", GivenRulesLearner(PRICE_RULES)(PRICES))
        for form in "SQL", "Python", "Workbook", "JSON":
            choose(self.widget.form_combo, form)
            assert "area" in self.copied() and not self.widget.Error.active
            self.widget.create_report_html()

    def test_a_credit_score_is_set_here_or_comes_with_the_model(self):
        widget, model = self.widget, typed()(patients(300))
        self.send_signal("Model", model)
        assert "credit_score" not in self.copied()
        choose(widget.credit_combo, "no")
        widget.credit_spins["base"].setValue(500)
        assert self.copied() == to_sql(model.with_credit_score(good="no", base=500), "data")
        assert "500 at odds of 50 to 1" in (widget.create_report_html() or widget.report_html)
        choose(widget.credit_combo, "None")
        scored = model.with_credit_score(good="yes", doubling=40)
        self.send_signal("Model", scored)
        assert self.copied() == to_sql(scored, "data")

    def test_a_model_that_cannot_have_the_chosen_score_is_not_exported_without_it(self):
        self.send_signal("Model", typed(resolution="vote")(patients(300)))
        choose(self.widget.credit_combo, "no")
        assert "needs log odds" in str(self.widget.Error.not_exported)
        assert not self.widget.save_button.isEnabled()

    def test_a_credit_score_at_the_horizon(self):
        model = GivenRulesLearner("IF age > 70 THEN higher")(Table("heart-attack"))
        self.send_signal("Model", model)
        self.widget.controls.horizon.setText("365")
        choose(self.widget.credit_combo, "no")
        assert self.copied() == to_sql(model.at_time(365).with_credit_score(good="no"), "data")

    def test_it_shows_copies_and_saves_what_a_script_gets(self):
        widget, path = self.widget, self.folder / "rules"
        self.send_signal("Model", MODEL)
        choose(widget.dialect_combo, "DuckDB")
        widget.controls.table.setText("new loans ")
        widget.controls.schema.setText("bank")
        sql = to_sql(MODEL, ("bank", "new loans"), "duckdb")
        for form, text in ("Python", to_python(MODEL)), ("JSON", to_json(MODEL)), ("SQL", sql):
            choose(widget.form_combo, form)
            self.save(path)
            assert self.copied() == path.read_text("utf-8") == text
            assert widget.preview.page.toPlainText() == text
        saved = widget.settingsHandler.pack_data(widget)
        reopened = self.create_widget(OWExportRules, stored_settings=saved)
        self.send_signal("Model", MODEL, widget=reopened)
        assert reopened.preview.text == sql

    def test_the_workbook(self):
        self.send_signal("Model", MODEL)
        choose(self.widget.form_combo, "Workbook")
        self.widget.controls.rows.setValue(3)
        self.save(self.folder / "rules.xlsx")
        assert openpyxl.load_workbook(self.folder / "rules.xlsx")["Scores"].max_row == 4
        assert self.widget.preview.grid.item(0, 0).text() == f"1. {MODEL.rules[0]}"
        rows = [line.split("\t") for line in self.copied().splitlines()]
        assert len({len(row) for row in rows}) == 1 and "base rate" in rows[0]
        assert "'=no" in self.copied() and not any(c.startswith("=") for r in rows for c in r)

    def test_calibrated_learners_threshold_is_exported(self):
        choose(self.widget.form_combo, "JSON")
        self.send_signal("Model", ThresholdClassifier(named_model("x", ["a", "b"])[0], 0.2))
        assert from_json(self.copied()).threshold == (0.2, 1)

    def test_a_failed_save_is_an_error_and_leaves_the_old_file(self):
        path = self.folder / "rules.sql"
        path.write_text("old")
        self.send_signal("Model", MODEL)
        with patch.object(Path, "write_bytes", side_effect=OSError(28, "No space left")):
            self.save(path)
        assert "No space left" in str(*self.widget.Error.active) and path.read_text() == "old"
        self.save(path)
        assert not self.widget.Error.active and "SELECT" in path.read_text("utf-8")

    def test_what_cannot_be_exported(self):
        widget = self.widget
        assert widget.Information.no_model.is_shown() and not widget.save_button.isEnabled()
        projected = GivenRulesLearner("PC1 < 0 -> Iris-setosa")(PCA(n_components=2)(IRIS)(IRIS))
        for model, cause in (projected, "PC1"), (TreeLearner()(IRIS), "not a rule model"):
            self.send_signal("Model", MODEL)
            assert widget.save_button.isEnabled() and not widget.Error.active
            self.send_signal("Model", model)
            assert cause in str(*widget.Error.active)
            assert not widget.copy_button.isEnabled() and not widget.preview.page.toPlainText()
        self.send_signal("Model", MODEL)
        widget.controls.table.setText(" ")
        assert "name of the table" in str(*widget.Error.active)

    def test_report(self):
        self.send_signal("Model", named_model("<b>x", ["a", "b"])[0])
        self.widget.create_report_html()
        assert "SELECT" in self.widget.report_html and "<b>x" not in self.widget.report_html
