import ast
import csv
import io
import runpy
from pathlib import Path

import numpy as np
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import MajorityLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize, Normalize
from Orange.widgets.tests.base import WidgetTest

from benchmarks import table_speed
from orangecontrib.rules.learners.weighing import RESOLUTIONS
from orangecontrib.rules.model import Interval, Rule, ValueSet
from orangecontrib.rules.widgets.owruletable import OWRuleTable
from tests.widgets.table_models import choose, click, model_of, rule_of, tick, titanic_model

TITANIC = Table("titanic")
MODEL = titanic_model(TITANIC)
OUTPUTS = "Selected Data", "Data", "Rules", "Rule Features"


def odd_model():
    values = ("=1+1", '<b>\t"x')
    domain = Domain([DiscreteVariable("=cmd", values)], DiscreteVariable("@y", values))
    data = Table.from_list(domain, [[0, 0], [1, 1]] * 5)
    return model_of(data, [rule_of(domain, v, **{"=cmd": v}) for v in values]), data


class TestOWRuleTable(WidgetTest):
    def setUp(self):
        self.open()

    def open(self, settings=None):
        self.widget = self.create_widget(OWRuleTable, stored_settings=settings)
        self.view = self.widget.view
        self.widget.show()

    def connect(self, model=MODEL, data=TITANIC):
        self.send_signals([("Model", model), ("Data", data)])

    def index_of(self, name):
        return [column.name for column in self.widget.sheet.columns].index(name)

    def column(self, name):
        model, index = self.view.model(), self.index_of(name)
        return [model.index(row, index).data() for row in range(model.rowCount())]

    def click_row(self, row, modifier=Qt.NoModifier):
        where = self.view.visualRect(self.view.model().index(row, 1)).center()
        QTest.mouseClick(self.view.viewport(), Qt.LeftButton, modifier, where)

    def sort(self, name):
        header, index = self.view.horizontalHeader(), self.index_of(name)
        x = header.sectionViewportPosition(index) + header.sectionSize(index) // 2
        QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(x, 5))

    def filter(self, text):
        self.widget.filter_edit.clear()
        QTest.keyClicks(self.widget.filter_edit, text)

    def n_selected(self):
        selected = self.get_output("Selected Data")
        count = 0 if selected is None else len(selected)
        assert self.get_output("Data").get_column("Selected").sum() == count
        return count

    def copied(self):
        return list(csv.reader(io.StringIO(QApplication.clipboard().text()), "excel-tab"))

    def test_cells(self):
        self.connect(data=None)
        assert self.column("coverage") == ["470", "1667", "24", "145", "2201"]
        assert self.column("distribution")[0] == "126 : 344"
        assert self.column("accuracy") == ["0.732", "0.797", "1.000", "0.972", ""]
        assert self.column("conditions")[-1] == "Intercepts: -0.39 for no, -1.13 for yes"
        assert self.get_output("Rule Features") is None and len(self.get_output("Rules")) == 4

    def test_counts_on_weighted_data_with_unknown_classes_are_the_scripts(self):
        data = TITANIC[::3].copy()
        with data.unlocked():
            data.set_weights(1)
            data.W[::2], data.Y[::5] = 2, np.nan
        for resolution in RESOLUTIONS:
            self.connect(titanic_model(TITANIC, resolution), data)
            rules = self.get_output("Rules")
            for name in "coverage on data", "accuracy on data":
                shown = list(map(float, self.column(name)[:4]))
                np.testing.assert_allclose(shown, rules.get_column(name), atol=5e-4)

    def test_any_all_and_none(self):
        self.connect()
        assert self.n_selected() == 0
        self.click_row(0)
        self.click_row(2, Qt.ControlModifier)
        assert self.n_selected() == 481
        choose(self.widget.mode_combo, "all selected rules cover")
        assert self.n_selected() == 13
        choose(self.widget.mode_combo, "no selected rule covers")
        assert self.n_selected() == 2201 - 481
        QTest.keyClick(self.view, Qt.Key_A, Qt.ControlModifier)
        assert self.view.selected == [0, 1, 2, 3]  # the intercepts are no rule

    def test_first_match(self):
        self.connect(titanic_model(TITANIC, "first-match"))
        assert self.column("weight") == ["470", "1667", "11", "0", "53"]
        self.click_row(4)
        assert self.n_selected() == 53
        self.click_row(2)
        assert self.n_selected() == 24
        choose(self.widget.mode_combo, "a selected rule decides")
        assert self.n_selected() == 11
        self.connect(titanic_model(TITANIC, "vote"))
        assert self.n_selected() == 24
        assert self.column("coverage on data")[-1] == self.column("coverage")[-1] == "53"

    def test_auto_send_off(self):
        self.connect()
        tick(self.widget.controls.auto_send)
        self.click_row(0)
        assert self.n_selected() == 0
        tick(self.widget.controls.auto_send)
        assert self.n_selected() == 470

    def test_sorting_is_numeric_and_keeps_the_selection(self):
        self.connect()
        self.click_row(2)
        self.sort("coverage")
        assert self.column("coverage") == ["1667", "470", "145", "24", "2201"]
        assert [index.row() for index in self.view.selectionModel().selectedRows()] == [3]
        self.sort("coverage")
        assert self.column("coverage") == ["24", "145", "470", "1667", "2201"]
        self.click_row(1)
        assert self.n_selected() == 145
        click(self.widget.restore_button)
        assert self.column("order") == ["1", "2", "3", "4", ""]

    def test_every_column_sorts_and_blanks_come_last(self):
        self.connect(data=TITANIC[TITANIC.X[:, 2] == 0])
        for column in self.widget.sheet.columns:
            self.sort(column.name)
            assert self.view.horizontalHeader().sortIndicatorSection() == self.index_of(column.name)
        for _ in range(2):
            self.sort("accuracy on data")
            assert self.column("accuracy on data")[-2:] == ["–", ""]

    def test_filters(self):
        self.connect()
        for text, shown in ("SEX=male", "2"), ("first sex = female", "4"), ("nothing", ""):
            self.filter(text)
            assert "".join(self.column("order")) == shown
        self.filter("age")
        choose(self.widget.class_combo, "yes")
        assert self.column("order") == ["3", ""]
        assert self.widget.summary_label.text().startswith("1 of 4 rules")

    def test_a_hidden_rule_stays_selected_until_a_plain_click(self):
        self.connect()
        self.click_row(0)
        self.filter("child")
        assert self.n_selected() == 470 and "filtered out" in self.widget.selection_label.text()
        self.click_row(0, Qt.ControlModifier)
        assert self.n_selected() == 481
        self.click_row(0)
        assert self.n_selected() == 24
        self.filter("age")
        self.click_row(0)
        self.filter("child")
        QTest.keyClick(self.view, Qt.Key_A, Qt.ControlModifier)
        assert self.n_selected() == 24

    def test_reopening_restores_everything_though_the_model_comes_late(self):
        self.connect()
        self.sort("accuracy")
        self.filter("female")
        choose(self.widget.class_combo, "yes")
        choose(self.widget.mode_combo, "no selected rule covers")
        self.click_row(0)
        self.open(ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget))))
        self.connect(None)
        self.connect()
        assert self.column("order") == ["4", "1", ""]
        assert self.widget.class_combo.currentText() == "yes"
        assert self.n_selected() == 2201 - 145

    def test_one_of_two_equal_rules_stays_selected(self):
        model = model_of(TITANIC, MODEL.rules[:1] * 2, "first-match")
        self.connect(model)
        self.click_row(1)
        self.connect(model)
        assert self.view.selected == [1]

    def test_preprocessed_models_select_raw_rows(self):
        iris = Table("iris")
        binned, scaled = Discretize()(iris), Normalize()(iris)
        for data, condition, expected in (
            (binned, ValueSet(binned.domain[2], frozenset({0})), binned.X[:, 2] == 0),
            (scaled, Interval(scaled.domain[2], 0.5), scaled.X[:, 2] > 0.5),
        ):
            self.connect(model_of(data, [Rule((condition,), 0, data.domain)]), iris)
            self.click_row(0)
            np.testing.assert_array_equal(self.get_output("Selected Data").X, iris.X[expected])

    def test_without_data_the_training_rows_are_used(self):
        model = titanic_model(TITANIC)
        model.instances = TITANIC
        self.connect(model, None)
        self.click_row(0)
        assert self.n_selected() == 470
        assert "coverage on data" not in self.get_output("Rules").domain

    def test_rule_features(self):
        self.connect()
        np.testing.assert_array_equal(self.get_output("Rule Features").X, MODEL.coverage(TITANIC))
        tick(self.widget.controls.keep_original)
        assert self.get_output("Rule Features").X.shape == (2201, 7)

    def test_bad_inputs_get_a_message_and_leave_no_stale_output(self):
        widget = self.widget
        assert widget.Information.no_model.is_shown()
        for model, data, message, sent in (
            (None, TITANIC, widget.Information.no_model, []),
            (MajorityLearner()(TITANIC), TITANIC, widget.Error.not_rules, []),
            (MODEL, Table("iris"), widget.Error.foreign_data, ["Rules"]),
            (model_of(TITANIC, []), TITANIC, widget.Information.no_rules, ["Data", "Rules"]),
            (MODEL, TITANIC[:, :3], widget.Information.no_classes, list(OUTPUTS)),
            (MODEL, TITANIC[:, 1:], widget.Warning.missing_columns, list(OUTPUTS)),
        ):
            self.connect()
            assert not any(group.active for group in widget.message_groups)
            self.click_row(0)
            self.connect(model, data)
            assert message.is_shown()
            assert [name for name in OUTPUTS if self.get_output(name) is not None] == sent
            widget.grab()
            widget.create_report_html()

    def test_data_without_rows(self):
        self.connect(data=TITANIC[:0])
        self.click_row(0)
        assert self.get_output("Selected Data") is None
        assert self.column("coverage on data") == ["0"] * 5

    def test_copy(self):
        self.connect()
        click(self.widget.copy_button)
        assert len(self.copied()) == 6
        self.click_row(0)
        QTest.keyClick(self.view, Qt.Key_C, Qt.ControlModifier)
        cells = dict(zip(*self.copied(), strict=True))
        assert cells["IF conditions"] == "IF sex = female"
        assert (cells["Coverage %"], cells["Count (yes)"]) == ("21.4%", "344")

    def test_odd_names_stay_text(self):
        self.connect(*odd_model())
        click(self.widget.copy_button)
        rows = self.copied()
        assert len(rows) == 4 and len(set(map(len, rows))) == 1
        assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)
        tooltip = self.view.model().index(1, self.index_of("distribution")).data(Qt.ToolTipRole)
        assert "&lt;b&gt;" in tooltip
        self.widget.create_report_html()
        assert "<b>\t" not in self.widget.report_html and "&lt;b&gt;" in self.widget.report_html

    def test_report_holds_what_is_on_show(self):
        self.connect()
        self.filter("female")
        self.sort("accuracy")
        self.widget.create_report_html()
        html = self.widget.report_html
        assert html.index("0.972") < html.index("0.732") and "child" not in html

    def test_long_conditions_wrap(self):
        domain = Domain(
            [DiscreteVariable("w" * 150, ("a", "b"))], DiscreteVariable("y", ("n", "p"))
        )
        data = Table.from_list(domain, [[0, 0], [1, 1]])
        self.connect(model_of(data, [rule_of(domain, "n", **{"w" * 150: "a"})]), None)
        metrics = self.view.fontMetrics()
        for width in 1400, 850:
            self.widget.resize(width, 500)
            self.process_events()
            assert self.view.horizontalHeader().length() == self.view.viewport().width()
            lines = metrics.horizontalAdvance("w" * 150) // self.view.columnWidth(1) + 1
            assert self.view.rowHeight(0) > lines * metrics.height()

    def test_the_example_opens_the_table(self):
        example = runpy.run_path(str(Path(__file__).parents[2] / "doc/examples/titanic_table.py"))
        table = example["table"]
        assert table.isVisible()
        assert table.view.model().rowCount() == len(example["model"].rules) + 1 > 1
        table.close()

    def test_the_benchmark_runs(self):
        assert "select a rule" in table_speed.measure(n_rows=200, n_rules=10)
