import pickle
import re
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from AnyQt.QtPrintSupport import QPrintDialog
from Orange.classification import MajorityLearner
from Orange.data import Domain, Table
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import GivenRulesLearner, save_summary, summary
from orangecontrib.rules.widgets import owrulesummary
from orangecontrib.rules.widgets.kit import page
from orangecontrib.rules.widgets.owrulesummary import OWRuleSummary
from tests.follow_up_tables import patients
from tests.labels import with_marks
from tests.widgets.table_models import choose

DATA = Table("titanic")
RULES = "IF sex = female THEN survived = yes\nIF status = crew THEN survived = no"


def pages_in(path):
    return len(re.findall(rb"/Type /Page\b", path.read_bytes()))


class TestOWRuleSummary(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWRuleSummary)
        self.model = GivenRulesLearner(RULES)(DATA)

    def shown(self, model, data=None, widget=None):
        widget = widget or self.widget
        self.send_signals([("Model", model), ("Data", data)], widget=widget)
        return widget.view.toPlainText()

    def restored(self):
        saved = self.widget.settingsHandler.pack_data(self.widget)
        return self.create_widget(OWRuleSummary, stored_settings=saved)

    def test_a_model_alone_is_counted_on_its_training_rows(self):
        text = self.shown(self.model)
        assert "73.2% of 470 rows, against 32.3% overall: 192 more cases" in text
        assert "these same rows" in text and self.widget.horizon_spin.isHidden()
        segments = self.get_output("Segments")
        assert list(segments.get_column("segment")) == ["sex is female", "status is crew"]
        assert "of 1,101 rows" in self.shown(self.model, DATA[::2])

    def test_what_is_wrong_is_said_in_the_place_of_the_page(self):
        assert "Connect a rule model" in self.widget.view.toPlainText()
        for model, data, words in [
            (None, DATA, "Connect a rule model"),
            (MajorityLearner()(DATA), DATA, "not a rule model"),
            (pickle.loads(pickle.dumps(self.model)), None, "no training rows"),
            (self.model, Table("iris"), "none of the model's columns"),
            (self.model, DATA.transform(Domain(DATA.domain.attributes)), "no known values of"),
            (self.model, DATA[DATA.Y == 1], "Every row has 'survived' = 'yes'"),
            (self.model, DATA[:0], "no rows"),
        ]:
            assert "more cases" in self.shown(self.model) and not list(self.widget.Error.active)
            assert words in self.shown(model, data)
            assert self.get_output("Segments") is None and not self.widget.paper_box.isEnabled()
            self.widget.create_report_html()
            assert "Overall" not in self.widget.report_html

    def test_the_training_rows_do_not_stand_in_for_a_link_that_brings_nothing(self):
        with patch(
            "orangecontrib.rules.widgets.common.model_inputs.idle_link", return_value="Idle"
        ):
            assert self.shown(self.model) == "Idle" and self.get_output("Segments") is None

    def test_the_class_and_the_title_are_saved_and_reported(self):
        self.shown(self.model)
        assert self.widget.target_combo.currentText() == "yes (automatic)"
        choose(self.widget.target_combo, "no")
        self.widget.title_edit.textEdited.emit("<i>June</i>")
        text = self.widget.view.toPlainText()
        assert text.startswith("<i>June</i>\nOverall, survived is no in 67.7%")
        assert self.shown(self.model, widget=self.restored()) == text
        self.widget.create_report_html()
        assert "&lt;i&gt;June" in self.widget.report_html and "fewer" in self.widget.report_html

    def test_the_time_is_only_for_a_time_to_an_event(self):
        data = with_marks(patients(), {"days": {"unit": "days"}})
        model, spin = GivenRulesLearner("IF age > 55 THEN higher")(data), self.widget.horizon_spin
        assert f"by {model.outcome.horizon:g} days" in self.shown(model)
        assert self.widget.target_combo.isHidden() and not spin.isHidden()
        spin.setValue(1e6)
        assert "last follow-up" in str(self.widget.Error.not_counted)
        spin.setValue(45)
        assert "by 45 days" in self.shown(model, widget=self.restored())
        assert "by 20 days" in self.shown(model.at_time(20)) and spin.isHidden()
        self.shown(model, with_marks(data, {"days": {"unit": "weeks"}}))
        assert "weeks" in str(self.widget.Warning.other_units)

    def test_a_number_has_no_choices(self):
        data = Table("palmer-penguins")
        text = self.shown(GivenRulesLearner("IF species = Gentoo THEN higher")(data))
        assert "more in total" in text
        assert self.widget.target_combo.isHidden() and self.widget.horizon_spin.isHidden()

    def test_it_saves_and_prints_the_page(self):
        def save(kind, path):
            with patch.object(owrulesummary, "path_to_save", return_value=path):
                self.widget.save_as(kind)

        def to_file(dialog):
            dialog.printer().setOutputFileName(str(Path(folder, "printed.pdf")))
            return True

        self.shown(self.model)
        with tempfile.TemporaryDirectory() as folder:
            save("PDF", Path(folder, "absent", "a.pdf"))
            assert self.widget.Warning.not_saved.is_shown()
            save("PDF", Path(folder, "a.pdf"))
            save("HTML", Path(folder, "a.html"))
            assert not self.widget.Warning.not_saved.is_shown()
            assert Path(folder, "a.html").read_text("utf-8") == summary(self.model, DATA)
            with patch.object(QPrintDialog, "exec", to_file):
                self.widget.print_page()
            assert pages_in(Path(folder, "a.pdf")) == pages_in(Path(folder, "printed.pdf")) == 1


def test_save_summary_writes_either_format_and_refuses_another_order(tmp_path):
    model, path = GivenRulesLearner(RULES)(DATA), tmp_path / "a.PDF"
    for arguments in (model, path, DATA), (DATA, model, path), (path, model, DATA):
        with pytest.raises(TypeError, match=r"save_summary\(model, data, path\)"):
            save_summary(*arguments)
    with pytest.raises(ValueError, match=r"End it in .pdf or .html.*path, target"):
        save_summary(model, DATA, "yes", path)
    assert not list(tmp_path.iterdir())
    save_summary(model, DATA, path)
    save_summary(model, DATA, str(tmp_path / "a.html"), "no", title="Ž")
    assert pages_in(path) == 1
    assert (tmp_path / "a.html").read_text("utf-8") == summary(model, DATA, "no", title="Ž")


@pytest.mark.slow
def test_two_hundred_rules_print_at_nine_points_or_more(tmp_path):
    data = Table("saheart")
    rules = [
        f"IF age > {15 + k // 5} AND ldl > {1 + k / 100} AND sbp ≤ {220 - k / 4} THEN chd = {k % 2}"
        for k in range(200)
    ]
    model = GivenRulesLearner("\n".join(rules))(data)
    widths = []

    class Document(page.QTextDocument):
        def setTextWidth(self, width):
            widths.append(width / self.defaultFont().pixelSize())
            super().setTextWidth(width)

    with patch.object(page, "QTextDocument", Document):
        save_summary(model, data, tmp_path / "a.pdf")
    points_across = 180 / 25.4 * 72
    assert pages_in(tmp_path / "a.pdf") == 1 and points_across / widths[-1] >= 9
