import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from AnyQt.QtPrintSupport import QPrintDialog
from AnyQt.QtWidgets import QFileDialog
from Orange.classification import KNNLearner
from Orange.data import Domain, Table
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owscorecard import OWScoreCard
from tests.cards import patients, typed
from tests.widgets.table_models import choose

DATA = patients()


class TestOWScoreCard(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWScoreCard)
        self.process_events()

    def fitted(self, source, data=DATA):
        self.send_signals([("Learner", source), ("Data", data)])
        return self.get_output("Model", wait=120_000)

    def test_data_alone_gives_a_card(self):
        assert "Connect data" in self.widget.view.toPlainText()
        assert self.get_output("Learner").learner is None
        model = self.fitted(None)
        assert model.points and str(model.rules[0].conditions[0]) in self.widget.view.toPlainText()
        assert self.fitted(None, None) is None and not self.widget.paper_box.isEnabled()
        assert "Connect data" in self.widget.view.toPlainText()

    def test_test_data_shows_everywhere_and_does_not_refit(self):
        widget, model = self.widget, self.fitted(typed())
        self.send_signal("Test Data", patients(400, seed=1))
        assert widget.task is None and self.get_output("Model") is model
        assert "Tested on 400 rows" in widget.view.toPlainText() and not widget.Warning.active
        widget.create_report_html()
        assert "Tested on 400 rows" in widget.report_html
        with (
            patch("orangecontrib.rules.widgets.owscorecard.path_to_save", return_value="card.pdf"),
            patch("orangecontrib.rules.widgets.nomogram.card.saving.save_page") as save_page,
        ):
            widget.save_pdf()
        assert "Tested on 400 rows" in save_page.call_args.args[0]
        self.send_signal("Test Data", None)
        assert self.get_output("Model") is model and "Tested" not in widget.view.toPlainText()
        self.send_signals([("Test Data", DATA[:50]), ("Data", DATA[50:])])
        assert self.get_output("Model", wait=120_000) is not model
        assert "Tested on 50 rows" in widget.view.toPlainText()

    def test_wrong_test_data_is_named_and_the_card_stays(self):
        self.fitted(typed())
        no_target = DATA.transform(Domain(DATA.domain.attributes))
        for data, cause in (
            (Table("iris"), "age"),
            (no_target, "target 'ill'"),
            (DATA[:0], "no rows"),
        ):
            self.send_signal("Test Data", data)
            assert cause in str(self.widget.Warning.not_tested)
            assert "Predicted" in self.widget.view.toPlainText()
        self.send_signal("Test Data", DATA[:100])
        [warning] = map(str, self.widget.Warning.active)
        assert "100 of Test Data's 100 rows are training rows" in warning
        chance_twin = Table.from_numpy(DATA.domain, DATA.X[:1], DATA.Y[:1])
        self.send_signal("Test Data", Table.concatenate([chance_twin, patients(99, seed=1)]))
        assert not self.widget.Warning.active

    def test_a_numeric_target_is_refused_in_words(self):
        assert self.fitted(None, Table("palmer-penguins")) is None
        [message] = map(str, self.widget.Error.active)
        assert "body_mass_g" in message and "needs a categorical" in message
        assert not self.widget.paper_box.isEnabled()

    @pytest.mark.slow
    def test_a_time_and_an_event_give_a_card_for_the_horizon(self):
        spin = self.widget.horizon_spin
        assert spin.isHidden()
        model = self.fitted(None, Table("heart-attack"))
        assert model.points and not spin.isHidden()
        spin.setValue(365)
        assert self.get_output("Model", wait=120_000).event_by.time == 365
        text = self.widget.view.toPlainText()
        assert "Risk that died = yes by 365 days" in text and "Kaplan–Meier" in text
        saved = self.widget.settingsHandler.pack_data(self.widget)
        spin.setValue(9000)
        assert self.get_output("Model", wait=120_000) is None
        assert "past the last follow-up" in str(self.widget.Error.not_learned)
        assert self.create_widget(OWScoreCard, stored_settings=saved).horizon_spin.value() == 365

    @pytest.mark.slow
    def test_a_graded_source_gives_a_card_of_steps(self):
        source, data = CN2EVCUnorderedLearner(graded=True), Table("saheart")
        assert any(rule.is_graded for rule in source(data).rules)
        model = self.fitted(source, data)
        assert model.rules and not any(rule.is_graded for rule in model.rules)

    @pytest.mark.slow
    def test_the_settings_reach_the_card_and_are_saved(self):
        self.fitted(typed())
        choose(self.widget.target_combo, "no")
        self.widget.controls.max_rules.setValue(2)
        self.widget.controls.max_points.setValue(1)
        model = self.get_output("Model", wait=120_000)
        assert model.points == [1, 1] and "Risk that ill = no" in self.widget.view.toPlainText()
        saved = self.widget.settingsHandler.pack_data(self.widget)
        learner = self.create_widget(OWScoreCard, stored_settings=saved).create_learner()
        assert (learner.target_class, learner.max_rules, learner.max_points) == ("no", 2, 1)

    def test_wrong_inputs(self):
        for source, data, message in (
            (KNNLearner(), DATA, "not from KNNLearner"),
            (None, Table("housing"), "numeric"),
            (None, Table("iris"), "Choose a target class"),
        ):
            assert self.fitted(source, data) is None
            assert message in str(*self.widget.Error.active)
        choose(self.widget.target_combo, "Iris-setosa")
        assert self.get_output("Model", wait=120_000).rules and not self.widget.Error.active

    @pytest.mark.slow
    def test_the_type_grows_with_the_window(self):
        self.fitted(typed())
        self.widget.show()
        sizes = []
        for size in (800, 400), (1600, 1000):
            self.widget.resize(*size)
            self.process_events()
            sizes.append(self.widget.view.document().defaultFont().pixelSize())
        assert sizes[0] < sizes[1] and not self.widget.view.verticalScrollBar().maximum()

    def test_saving_and_printing(self):
        def save(path):
            with (
                patch.object(QFileDialog, "exec", lambda _: True),
                patch.object(QFileDialog, "selectedFiles", lambda _: [str(path)]),
            ):
                self.widget.save_pdf()

        self.fitted(typed())
        with tempfile.TemporaryDirectory() as folder:
            saved, printed = Path(folder, "saved.pdf"), Path(folder, "printed.pdf")
            save(Path(folder, "absent", "card.pdf"))
            assert self.widget.Warning.not_saved.is_shown()
            save(saved)
            assert not self.widget.Warning.not_saved.is_shown()

            def to_file(dialog):
                dialog.printer().setOutputFileName(str(printed))
                return True

            with patch.object(QPrintDialog, "exec", to_file):
                self.widget.print_card()
            assert b"/Font" in saved.read_bytes() and b"/Font" in printed.read_bytes()

    def test_report(self):
        source = typed()
        source.name = "<i>mine"
        self.fitted(source)
        self.widget.create_report_html()
        for text in "&lt;i&gt;mine", "Risk that ill = yes", "☐ age &gt; 50", "Observed":
            assert text in self.widget.report_html
