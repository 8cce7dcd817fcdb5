import ast
import csv
import io
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from AnyQt.QtCore import Qt, QTimer
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QFileDialog, QMessageBox
from Orange.classification import CN2Learner, MajorityLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Normalize
from Orange.projection import PCA
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    ScoreCardLearner,
    rule_stability,
)
from orangecontrib.rules.learners.weighing import RESOLUTIONS
from orangecontrib.rules.model.reading.lines import MAX_CHARACTERS, MAX_LINES
from orangecontrib.rules.widgets.editor.margins import Margins
from orangecontrib.rules.widgets.owruleeditor import OWRuleEditor
from orangecontrib.rules.widgets.owruletable import OWRuleTable
from tests.widgets.table_models import PRICE_RULES, PRICES, choose, click, enter, titanic_model

TITANIC, IRIS = Table("titanic"), Table("iris")
WOMEN = "IF sex = female THEN survived = yes"
SETOSA = "IF petal length ≤ 1.9 THEN iris = Iris-setosa"


def as_csv(copied, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(row.split("\t") for row in copied.splitlines())
    return file.getvalue()


class TestOWRuleEditor(WidgetTest):
    def setUp(self):
        self.widget = self.opened()
        self.editor = self.widget.editor

    def opened(self, settings=None):
        widget = self.create_widget(OWRuleEditor, stored_settings=settings)
        widget.apply_timer.setInterval(0)
        widget.show()
        return widget

    def settled(self, widget=None):
        """The output model, once the counts and the fit are done."""
        w = widget or self.widget
        self.process_events(
            lambda: not (w.apply_timer.isActive() or w.task or w.live_counts.task), timeout=120_000
        )
        return self.get_output(w.Outputs.model, widget=w)

    def given(self, text, data=TITANIC):
        self.editor.setPlainText(text)
        self.send_signal("Data", data)
        return self.settled()

    def press(self, key, modifier=Qt.NoModifier):
        QTest.keyClick(QApplication.activePopupWidget() or self.editor, key, modifier)

    def answer(self, button, text):
        """Click a button, and then one in the question that it asks."""

        def reply():
            box = QApplication.activeModalWidget()
            assert isinstance(box, QMessageBox)
            click(next(b for b in box.buttons() if text in b.text()))

        QTimer.singleShot(0, reply)
        click(button)

    def test_a_number_has_means_and_only_the_sum(self):
        choose(self.widget.resolution_combo, "Vote")
        model = self.given(PRICE_RULES, PRICES)
        assert not self.widget.resolution_combo.isEnabled()
        first, second = self.editor.rows()
        assert [first.weight, second.weight] == [f"{r.weight:+,.0f}" for r in model.rules]
        mean = PRICES.Y[PRICES.X[:, 1] == 1].mean()
        assert f"rows is {mean:,.0f}" in self.editor.tooltip_at(second.top + 1)
        marked = self.editor.document().firstBlock().layout().formats()
        assert [PRICE_RULES[f.start :][: f.length] for f in marked][:2] == ["rises from", "to"]
        assert self.given(self.editor.hint.splitlines()[-1], PRICES).rules
        assert self.given(WOMEN).resolution.name == "vote"
        assert self.given("petal length rises from 2 to 5 -> Iris-virginica", IRIS) is None
        assert "yes-or-no" in str(*self.widget.Error.active)

    def test_bad_row_weights_are_an_error(self):
        data = TITANIC.copy()
        with data.unlocked():
            data.set_weights(-1)
        assert self.given(WOMEN, data) is None
        assert "weights" in " ".join(map(str, self.widget.Error.active))

    def test_typing_gives_counts_and_a_model(self):
        assert self.given("") is None and self.get_output("Learner") is None
        QTest.keyClicks(self.editor, "sex=female -> yes")
        self.press(Qt.Key_Return)
        QTest.keyClicks(self.editor, "else no")
        model = self.settled()
        assert str(model.rules[0]) == WOMEN
        rows = list(self.editor.rows())
        assert [row.counts for row in rows] == [(470, 344, 711 / 2201), (1731, 1364, 1490 / 2201)]
        assert [row.weight for row in rows] == [f"{model.rules[0].weight:.2f}", "0.00"]
        assert self.widget.footer.text() == "The rules cover 470 of 2201 rows."
        tooltip = self.editor.tooltip_at(rows[0].top + 1)
        assert "344 of 470" in tooltip and "lift is 2.27" in tooltip

    def test_a_rule_of_several_lines_has_its_numbers_on_the_first(self):
        start = "IF sex = female\n  AND "
        model = self.given(f"{start}status = second\nTHEN yes\n{start}status = first\nTHEN yes")
        rows = list(self.editor.rows())
        weights = {rule.coverage: f"{rule.weight:.2f}" for rule in model.rules}
        assert [row.weight for row in rows] == [weights[106], "", "", weights[145], "", ""]
        assert [row.number for row in rows if row.ends_rule] == [3, 6]
        self.given(f"{start}status = frist\nTHEN yes")
        assert [mark.cursor.selectedText() for mark in self.editor.extraSelections()] == ["frist"]

    def in_the_margin(self):
        with patch.object(Margins, "_write") as write:
            self.editor.grab()
        return [call.args[1] for call in write.call_args_list]

    def test_the_margin_says_that_the_data_sets_the_weights(self):
        plain = self.given(WOMEN)
        assert "*" not in self.in_the_margin()
        assert self.given(f"{WOMEN} (2.0)").rules[0].weight == plain.rules[0].weight
        assert {"*", "* Figures skipped: the data sets the weights."} < set(self.in_the_margin())
        assert "sets the weights" in self.editor.tooltip_at(next(self.editor.rows()).top + 1)
        assert self.widget.footer.text().endswith("the data sets the weights.")
        self.given(str(plain))
        assert "skipped as part of a printout" in self.in_the_margin()

    def test_the_margin_says_that_else_if_needs_first_match(self):
        self.given(f"{WOMEN}\nELSE IF status = third THEN no")
        assert "* ELSE skipped: it needs first match." in self.in_the_margin()
        choose(self.widget.resolution_combo, "First match")
        self.settled()
        assert "*" not in self.in_the_margin() and "ELSE" not in self.widget.footer.text()

    def test_the_hint_is_a_rule_for_the_data(self):
        for data in TITANIC, IRIS:
            self.given("", data)
            (rule,) = self.given(self.editor.hint.splitlines()[-1], data).rules
            assert rule.coverage and len(rule.conditions) == 2

    def test_the_learner_holds_the_text_whatever_the_data(self):
        for data in None, TITANIC, IRIS, Table("housing"), TITANIC[:0]:
            self.given(WOMEN, data)
            assert self.get_output("Learner").text == WOMEN

    def test_completion_by_keys(self):
        self.given("")
        for keys, accept in ("IF se", Qt.Key_Tab), (" = f", Qt.Key_Return), (" th", Qt.Key_Tab):
            QTest.keyClicks(self.editor, keys)
            self.press(accept)
        QTest.keyClicks(self.editor, " ")
        for key in Qt.Key_Down, Qt.Key_Return, Qt.Key_Return:
            self.press(key)
        assert self.widget.text == WOMEN + "\n"
        self.press(Qt.Key_Space, Qt.ControlModifier)
        assert self.editor.completer.model().stringList() == ["status", "age", "sex"]
        self.press(Qt.Key_Escape)
        assert not self.editor.completer.popup().isVisible() and self.widget.isVisible()

    def test_an_error_is_marked_and_leaves_no_stale_model(self):
        assert self.given(WOMEN) is not None
        self.editor.appendPlainText("sex = femal -> yes # 😀\nIF 😀 = 1 THEN no")
        assert self.settled() is None
        message = "Line 2: 'sex' has no value 'femal'. Did you mean 'female'?"
        assert str(self.widget.Error.not_learned) == message
        marks = self.editor.extraSelections()
        assert [mark.cursor.selectedText() for mark in marks] == ["femal", "😀"]
        assert next(self.editor.rows()).counts[:2] == (470, 344)
        self.press(Qt.Key_End, Qt.ControlModifier)
        assert self.widget.footer.text().startswith("Line 3")

    @pytest.mark.slow
    def test_the_text_outlasts_other_data_and_reopening(self):
        self.given(WOMEN + "\nELSE no")
        choose(self.widget.resolution_combo, "Vote")
        enter(self.widget.weight_spins["yes"], 3)
        for data in IRIS, Table("housing"), TITANIC[:0], None:
            self.send_signal("Data", data)
            assert self.settled() is None
            assert bool(self.widget.Error.active) == (data is not None)
        saved = self.widget.settingsHandler.pack_data(self.widget)
        assert ast.literal_eval(repr(saved)) == saved
        reopened = self.opened(saved)
        assert reopened.editor.toPlainText() == WOMEN + "\nELSE no"
        self.send_signal("Data", TITANIC, widget=reopened)
        assert [rule.weight for rule in self.settled(reopened).rules] == [3]
        assert self.opened().text == ""

    def test_apply_by_hand_and_the_name(self):
        self.given(WOMEN)
        self.widget.controls.auto_apply.click()
        self.editor.appendPlainText("age = child -> yes")
        assert len(self.settled().rules) == 1 and self.widget.Warning.outdated_learner.is_shown()
        assert list(self.editor.rows())[1].counts[:2] == (109, 57)
        click(self.widget.apply_button.button)
        QTest.keyClicks(self.widget.name_line_edit, "Mine\r")
        assert (len(self.settled().rules), self.settled().name) == (2, "Mine")

    def test_a_model_fills_an_empty_editor_and_warns(self):
        self.given("")
        model = titanic_model(TITANIC)
        self.send_signal("Model", model)
        assert set(self.settled().rules) == set(model.rules)
        assert self.editor.textCursor().atStart()
        self.send_signal("Model", GivenRulesLearner(WOMEN)(TITANIC))
        assert [str(rule) for rule in self.settled().rules] == [WOMEN]
        self.send_signal("Model", None)
        saved = self.widget.settingsHandler.pack_data(self.widget)
        assert self.opened(saved).Warning.optimistic.is_shown()
        self.editor.setPlainText("age = child -> yes")
        assert not self.widget.Warning.optimistic.is_shown()

    def test_a_model_never_replaces_typed_text_unasked(self):
        self.given("age = child -> yes")
        self.send_signal("Model", titanic_model(TITANIC))
        assert self.widget.Information.text_kept.is_shown()
        for button, n_rules in ("Cancel", 1), ("Add Below", 5), ("Replace", 4):
            self.answer(self.widget.model_button, button)
            assert len(self.settled().rules) == n_rules
        for _ in range(2):
            self.press(Qt.Key_Z, Qt.ControlModifier)
        assert self.widget.text == "age = child -> yes"

    def test_a_preprocessed_model_is_restated_or_refused(self):
        self.given("", IRIS)
        projected = PCA(n_components=2)(IRIS)(IRIS)
        self.send_signal("Model", GivenRulesLearner("PC1 < 0 -> Iris-setosa")(projected))
        assert "PC1" in str(self.widget.Warning.not_restated) and not self.widget.text
        self.send_signal("Model", MajorityLearner()(IRIS))
        assert "no rules to read" in str(self.widget.Warning.not_restated)
        self.send_signal("Model", GivenRulesLearner("")(IRIS))
        assert "no rules" in str(self.widget.Warning.not_restated)
        self.send_signal("Model", GivenRulesLearner(SETOSA, preprocessors=[Normalize()])(IRIS))
        assert SETOSA in self.widget.text and not self.widget.Warning.not_restated.is_shown()

    def test_cuts_keep_their_units_behind_a_preprocessor(self):
        self.given(SETOSA, IRIS)
        assert self.get_output("Learner")(Normalize()(IRIS)).rules[0].coverage == 50
        self.send_signal("Preprocessor", Normalize())
        assert self.settled().rules[0].distribution.tolist() == [50, 0, 0]
        assert next(self.editor.rows()).weight == f"{self.settled().rules[0].weight:.2f}"

    def test_the_stock_cn2_is_a_model_to_start_from(self):
        self.given("")
        stock = CN2Learner()(TITANIC)
        choose(self.widget.resolution_combo, "First match")
        self.send_signal("Model", stock)
        assert len(self.settled().rules) == len(stock.rule_list) - 1
        assert self.widget.Warning.optimistic.is_shown()

    def test_order_and_copies_stand_beside_their_lines(self):
        weight = f"{self.given(WOMEN).rules[0].weight:.2f}"
        self.given(f"ELSE no\n{WOMEN}\n{WOMEN}")
        assert [row.weight for row in self.editor.rows()] == ["0.00", weight, "0.00"]
        choose(self.widget.resolution_combo, "First match")
        self.settled()
        assert [row.weight for row in self.editor.rows()] == ["default", "1", "2"]

    def test_text_columns_are_named_as_unused(self):
        self.given("milk = 1 -> mammal", Table("zoo"))
        assert "as text: name" in str(self.widget.Information.text_columns)

    def test_save_and_load(self):
        self.given(SETOSA, IRIS)
        folder = Path(self.enterContext(TemporaryDirectory()))
        (folder / "picture").write_bytes(b"\xff\xd8")

        def chosen(dialog, name):
            return patch.object(QFileDialog, dialog, return_value=(str(folder / name), ""))

        with chosen("getSaveFileName", "rules.txt"):
            click(self.widget.save_button)
        with chosen("getSaveFileName", "absent/rules.txt"):
            click(self.widget.save_button)
        assert "not saved" in str(self.widget.Error.refused)
        with chosen("getOpenFileName", "picture"):
            click(self.widget.load_button)
        assert "UTF-8" in str(self.widget.Error.refused) and self.widget.text == SETOSA
        with chosen("getOpenFileName", "rules.txt"):
            self.answer(self.widget.load_button, "Add Below")
        assert self.widget.text == f"{SETOSA}\n{SETOSA}" and not self.widget.Error.active

    def assert_pastes_back(self, model):
        """As printed, as copied from Rule Table, and as a spreadsheet then saves it."""
        table, texts = self.create_widget(OWRuleTable), [str(model)]
        for data in None, TITANIC[::3]:
            self.send_signals([("Model", model), ("Data", data)], widget=table)
            table.view.selectAll()
            QTest.keyClick(table.view, Qt.Key_C, Qt.ControlModifier)
            copied = QApplication.clipboard().text()
            texts += [copied, as_csv(copied, ","), as_csv(copied, ";")]
        QApplication.clipboard().clear()
        for text in texts:
            assert {rule for rule in self.given(text).rules if rule.conditions} == set(model.rules)

    @pytest.mark.slow
    def test_every_kind_of_model_pastes_back(self):
        text = f"{WOMEN}\nstatus in {{crew, third}} -> no\nstatus = crew and age = child -> no"
        for resolution in RESOLUTIONS:
            self.assert_pastes_back(GivenRulesLearner(text, resolution)(TITANIC))
        self.assert_pastes_back(GivenRulesLearner(text)(TITANIC).with_threshold(0.3, 1))
        self.assert_pastes_back(ScoreCardLearner(GivenRulesLearner(text))(TITANIC))
        self.assert_pastes_back(rule_stability(GivenRulesLearner(text), TITANIC, refits=4).model)

    def test_a_paste_past_the_limit_is_refused(self):
        self.given(WOMEN)
        QApplication.clipboard().setText("x" * (MAX_CHARACTERS + 1))
        self.press(Qt.Key_V, Qt.ControlModifier)
        QApplication.clipboard().clear()
        assert self.widget.text == WOMEN and "limit" in str(self.widget.Error.refused)

    def test_a_text_past_the_limit_fails_as_rules_to_keep(self):
        widget = self.opened({"text": WOMEN + "\n#" * MAX_LINES})
        self.send_signal("Data", TITANIC, widget=widget)
        assert self.settled(widget) is None and "limit" in str(widget.Error.not_learned)
        with self.assertRaisesRegex(ValueError, "limit"):
            CN2EVCUnorderedLearner(keep=self.get_output("Learner", widget=widget).text)(TITANIC)

    def test_markup_stays_text(self):
        domain = Domain(
            [DiscreteVariable("<i>", ("<b>", "c"))], DiscreteVariable("y", ("<u>", "v"))
        )
        data = Table.from_list(domain, [[0, 0], [1, 1]])
        self.given('"<i>" = "<b>" -> "<u>"', data)
        choose(self.widget.resolution_combo, "Vote")
        self.settled()
        self.widget.create_report_html()
        for html in self.widget.report_html, self.editor.tooltip_at(next(self.editor.rows()).top):
            assert "&lt;b&gt;" in html and "<u>" not in html and "<i>" not in html
