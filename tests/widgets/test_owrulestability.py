import ast
import tempfile
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QImage
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import MajorityLearner
from Orange.data import ContinuousVariable, Table
from Orange.widgets.tests.base import WidgetTest
from orangewidget.io import PngFormat

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, rule_stability
from orangecontrib.rules.widgets.owrulestability import OWRuleStability
from tests.tables import table
from tests.widgets.table_models import PRICE_RULES, PRICES, click, enter

DOC = Path(__file__).parents[2] / "doc"
SAHEART = Table("saheart")
TEXT = "age > 50 -> chd = 1\nfamhist = Present -> chd = 1\nalcohol > 10 and sbp <= 130 -> chd = 1"
LEARNER = GivenRulesLearner(TEXT)


class TestOWRuleStability(WidgetTest):
    def setUp(self):
        self.open({"refits": 10})

    def open(self, settings):
        self.widget = self.create_widget(OWRuleStability, stored_settings=settings)
        self.widget.show()

    def connect(self, learner=LEARNER, data=SAHEART):
        self.send_signals([("Learner", learner), ("Data", data)])
        self.wait_until_finished(timeout=120_000)  # the first fit on a machine compiles
        self.process_events()

    def column(self, name):
        model, index = self.widget.view.model(), self.widget.view.sheet.index_of(name)
        return [model.index(row, index).data() for row in range(model.rowCount())]

    def test_a_kept_rules_recurrence_is_explained(self):
        self.connect(CN2EVCUnorderedLearner(max_rules=1, keep="age > 50 -> 1"), SAHEART[:60, 8:])
        assert "A kept rule is in every refit" in self.widget.status_panel.details.text()

    def test_it_warns_of_a_row_number(self):
        data = SAHEART.add_column(ContinuousVariable("serial"), np.arange(len(SAHEART)))
        self.connect(GivenRulesLearner("serial > 99 -> 1"), data)
        assert "numbers the rows: serial" in str(self.widget.Warning.doubtful_columns)
        self.connect(data=data)
        assert not list(self.widget.Warning.active)

    @pytest.mark.slow
    def test_it_shows_and_sends_what_a_script_gets(self):
        self.connect()
        enter(self.widget.controls.refits, 20)
        expected, model = rule_stability(LEARNER, SAHEART, 20), self.get_output("Model")
        np.testing.assert_array_equal(self.get_output("Rules").X, expected.to_table().X)
        np.testing.assert_array_equal(model.stability.spread(SAHEART), expected.spread(SAHEART))
        assert self.column("recurrence") == [f"{share:.0%}" for share in expected.recurrence]
        assert "age: 50 (steady)" in self.column("cuts") and model.instances is SAHEART

    @pytest.mark.slow
    def test_without_a_learner_it_takes_the_default(self):
        self.connect(None, Table("iris"))
        assert self.get_output("Model").stability.recurrence.max() > 0.8

    def test_a_decision_list_shows_accuracies_with_their_base_rate(self):
        self.connect(GivenRulesLearner(TEXT, "first-match"))
        assert all(text.endswith("base 0.35") for text in self.column("effect"))
        self.widget.grab()

    def test_every_column_sorts_and_the_order_is_saved(self):
        self.connect()
        for index in range(len(self.widget.view.sheet.columns)):
            self.widget.view.column_clicked.emit(index)
        self.widget.view.column_clicked.emit(index)
        assert self.column("order") == ["3", "2", "1"]
        self.open(ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget))))
        self.connect()
        assert self.column("order") == ["3", "2", "1"]

    def test_cancel_and_restart(self):
        self.connect()
        self.send_signal("Data", SAHEART[::2])
        click(self.widget.status_panel.cancel_button)
        assert self.get_output("Model") is self.get_output("Rules") is None
        click(self.widget.status_panel.restart_button)
        assert self.get_output("Model").class_counts.sum() == 231

    @pytest.mark.slow
    def test_bad_inputs_get_a_message_and_leave_nothing_stale(self):
        widget = self.widget
        for learner, data, message in (
            (LEARNER, None, widget.Information.no_data),
            (LEARNER, Table("housing"), widget.Error.not_learned),
            (MajorityLearner(), SAHEART, widget.Error.other_learner),
        ):
            self.connect()
            assert not any(group.active for group in widget.message_groups)
            self.connect(learner, data)
            assert message.is_shown() and not widget.view.lines
            assert self.get_output("Model") is self.get_output("Rules") is None
            widget.create_report_html()

    @pytest.mark.slow
    def test_a_number(self):
        self.connect(GivenRulesLearner(PRICE_RULES), PRICES)
        model = self.get_output("Model")
        for rule, effect in zip(model.rules, self.column("effect"), strict=True):
            assert effect.startswith(f"{rule.weight:+,.0f}")
        assert self.column("class") == ["higher", "lower"]
        cuts = self.widget.view.sheet.columns[self.widget.view.sheet.index_of("cuts")]
        assert [strip.name for strip in cuts[0].parts] == ["area, from", "area, to"]

    def test_the_help_pages_script_runs(self):
        page, names = (DOC / "widgets/rule-stability.md").read_text("utf-8"), {}
        exec(page.split("```python")[1].split("```")[0].replace("refits=50", "refits=2"), names)
        assert names["low"].shape == (3, 2) and np.all(names["low"] <= names["high"])

    def test_no_rules(self):
        self.connect(GivenRulesLearner(""))
        assert "the text has none" in self.widget.status_panel.details.text()
        assert len(self.get_output("Rules")) == 0
        self.widget.grab()

    def test_report_copy_and_image(self):
        x = np.arange(40)
        data = table({ContinuousVariable("<i>x"): x}, x > 20)
        self.connect(GivenRulesLearner('"<i>x" > 20 -> y = c1'), data)
        self.widget.create_report_html()
        assert "20 (steady)" in self.widget.report_html and "<i>" not in self.widget.report_html
        QTest.keyClick(self.widget.view, Qt.Key_C, Qt.ControlModifier)
        assert "\t100%\t" in QApplication.clipboard().text()
        with tempfile.TemporaryDirectory() as folder:
            PngFormat.write(f"{folder}/a.png", getattr(self.widget, self.widget.graph_name))
            image = QImage(f"{folder}/a.png")
        colors = {image.pixel(x, y) for x in range(0, image.width(), 3) for y in range(0, 99, 3)}
        assert QColor(*map(int, data.domain.class_var.colors[1])).rgb() in colors
