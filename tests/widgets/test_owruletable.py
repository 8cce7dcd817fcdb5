import ast
import csv
import io
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, QRect, Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QLabel
from Orange.classification import MajorityLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize, Normalize
from Orange.widgets.tests.base import WidgetTest

from benchmarks import table_speed
from orangecontrib.rules import GivenRulesLearner, ScoreCardLearner, rule_stability
from orangecontrib.rules.learners.weighing import RESOLUTIONS
from orangecontrib.rules.model import Interval, Rule, ValueSet
from orangecontrib.rules.widgets.owruletable import OWRuleTable
from tests.widgets.table_models import (
    PRICE_RULES,
    PRICES,
    behind_pca,
    choose,
    click,
    enter,
    model_of,
    rule_of,
    tick,
    titanic_model,
)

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

    def test_a_number(self):
        model = GivenRulesLearner(PRICE_RULES)(PRICES)
        dearer = PRICES.copy()
        with dearer.unlocked():
            dearer.Y += 50_000
        self.connect(model, dearer)
        area, poor = PRICES.X.T
        degrees = ((area - 50) / 100).clip(0, 1), poor
        assert self.column("weight")[:2] == [f"{rule.weight:+,.0f}" for rule in model.rules]
        assert self.column("coverage") == [*(f"{d.sum():.0f}" for d in degrees), "300"]
        means = [np.average(PRICES.Y, weights=degree) for degree in degrees]
        assert self.column("accuracy")[:2] == [f"{mean:,.0f}" for mean in means]
        assert self.column("lift")[0] == f"{PRICES.Y.mean():,.0f}"
        assert self.column("accuracy on data")[:2] == [f"▲ {m + 50_000:,.0f}" for m in means]
        assert f"{model.error:,.0f} (RMSE)" in self.widget.summary_label.text()
        click(self.widget.copy_button)
        assert GivenRulesLearner(QApplication.clipboard().text())(PRICES).rules == model.rules
        assert f"{means[0]:.0f}" in self.copied()[1]
        self.click_row(0)
        assert self.n_selected() == (area >= 100).sum()
        choose(self.widget.class_combo, "lower")
        assert self.view.lines == [1, 2]
        self.widget.create_report_html()
        said = self.widget.report_html.split("<h1>")[1] + "".join(
            c.tooltip for c in self.widget.sheet.columns
        )
        assert not re.search(r"class(?!=)|accuracy|probability|lift", said, re.I)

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

    def cell(self, name, line):
        return self.widget.sheet.columns[self.index_of(name)][line]

    def test_each_accuracy_has_its_base_rate_and_lift(self):
        self.connect(data=TITANIC[TITANIC.get_column("status") == 1])
        click(self.widget.copy_button)
        women = dict(zip(*self.copied()[:2], strict=True))
        assert (women["Base rate"], women["Lift"]) == ("0.323", "2.26")
        assert (women["Base rate on data"], women["Lift on data"]) == ("0.625", "1.56")
        self.widget.create_report_html()
        assert "0.323 (2.26)" in self.widget.report_html

    def test_what_has_moved_is_marked_wherever_it_goes(self):
        self.connect(data=TITANIC[::2])
        assert "no rule has moved" in self.widget.notes_label.text()
        self.connect(data=TITANIC[TITANIC.get_column("status") == 3])
        assert self.column("accuracy on data")[0] == "▼ 0.459"
        assert self.column("coverage on data")[3] == "▼ 0"
        assert self.cell("accuracy on data", 0).detail == "0.39–0.53"
        assert self.get_output("Rules")[0]["accuracy moved"] == "lower"
        click(self.widget.copy_button)
        women = dict(zip(*self.copied()[:2], strict=True))
        assert (women["Accuracy on data"], women["Accuracy moved"]) == ("0.459", "lower")
        self.widget.create_report_html()
        assert "▼ 0.459 (0.39–0.53)" in self.widget.report_html
        assert "moved by more than chance" in self.widget.report_html

    def test_training_rows_in_the_data_are_named(self):
        model = GivenRulesLearner("sex = female -> survived = yes")(TITANIC[::2])
        self.connect(model, TITANIC[:10])
        assert "5 of its rows are training rows" in self.widget.notes_label.text()
        self.connect(model, TITANIC[1::2])
        assert "training rows" not in self.widget.notes_label.text()

    def test_recurrence_and_threshold(self):
        learner = GivenRulesLearner("sex = female -> survived = yes\nage = child -> survived = no")
        self.connect(rule_stability(learner, TITANIC, 4).model.with_threshold(0.3, "yes"))
        assert self.column("recurrence") == ["100%", "0%", ""]
        assert (
            "survived = yes is predicted from a probability of 0.3 up"
            in self.widget.notes_label.text()
        )

    def test_a_score_cards_points(self):
        text = "sex = female -> survived = yes\nstatus = first -> survived = yes"
        card = ScoreCardLearner(GivenRulesLearner(text))(TITANIC)
        self.connect(card)
        assert self.column("points") == [*map(str, card.points), ""] and len(card.points) == 2

    def test_copied_rows_read_back_as_the_rules(self):
        text = "\n".join(map(str, MODEL.rules))
        for resolution in RESOLUTIONS:
            model = rule_stability(GivenRulesLearner(text, resolution), TITANIC, 2).model
            self.connect(model, TITANIC[TITANIC.get_column("status") == 3])
            click(self.widget.copy_button)
            pasted = GivenRulesLearner(QApplication.clipboard().text(), resolution)(TITANIC)
            assert pasted.rules == model.rules

    def test_no_label_is_cut_off_in_a_narrow_window(self):
        self.connect()
        self.click_row(0)
        self.filter("child")
        self.widget.resize(760, 500)
        QTest.qWait(50)  # the layout settles in several passes
        assert self.widget.width() == 760
        labels = [
            label for label in self.widget.left_side.findChildren(QLabel) if label.isVisible()
        ]
        assert self.widget.selection_label in labels
        for label in labels:
            room = QRect(0, 0, label.width(), 1000)
            needed = label.fontMetrics().boundingRect(room, Qt.TextWordWrap, label.text())
            assert needed.width() <= label.width() and needed.height() <= label.height()

    def test_larger_text_gets_larger_cells_and_is_saved(self):
        self.connect()
        before = self.view.rowHeight(0), self.view.columnWidth(4)
        enter(self.widget.controls.text_size, 200)
        self.open(self.widget.settingsHandler.pack_data(self.widget))
        self.connect()
        assert np.all(np.divide((self.view.rowHeight(0), self.view.columnWidth(4)), before) > 1.6)

    def test_a_model_behind_pca(self):
        iris = Table("iris")
        self.connect(behind_pca(iris), iris)
        self.click_row(0)
        assert self.n_selected() == self.get_output("Rule Features").X.sum() == 50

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

    def test_conditions_sort_by_column_and_cut(self):
        data, cuts = Table("saheart"), ["sbp > 99", "sbp > 140", "age > 30"]
        model = GivenRulesLearner("\n".join(f"{cut} -> 1" for cut in cuts))(data)
        self.send_signal("Model", model)
        self.sort("conditions")
        assert self.column("conditions")[:3] == ["age > 30", "sbp > 99", "sbp > 140"]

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
            (MODEL, TITANIC[:, 1:], widget.Error.foreign_data, ["Rules"]),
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

    def test_odds_ratios(self):
        model = titanic_model(TITANIC, "log-linear")
        self.connect(model)
        assert self.widget.sheet.index_of("odds ratio") is None
        self.click_row(0)
        n_selected = self.n_selected()
        self.widget.odds_check.click()
        for_yes = np.exp([rule.weight if rule.target else -rule.weight for rule in model.rules])
        assert min(for_yes) < 1 < max(for_yes)
        for name, ratios in ("yes", for_yes), ("no", 1 / for_yes):
            choose(self.widget.odds_combo, f"for {name}")
            *shown, footer = self.column("odds ratio")
            assert [*map(float, shown)] == pytest.approx(ratios, rel=0.05) and not footer
            output = self.get_output("Rules").get_column(f"odds ratio for {name}")
            assert output == pytest.approx(ratios)
        assert self.n_selected() == n_selected
        self.sort("odds ratio")
        assert self.view.lines[:-1] == np.argsort(for_yes).tolist()
        click(self.widget.copy_button)
        assert dict(zip(*self.copied()))["Odds ratio for no"] == shown[0]
        assert GivenRulesLearner(QApplication.clipboard().text())(TITANIC).rules == model.rules[:1]
        self.widget.create_report_html()
        assert "odds of survived = no against yes" in self.widget.report_html

    def test_odds_ratios_are_only_for_models_that_have_them(self):
        self.open({"show_odds": True, "odds_class": "no"})
        self.connect(GivenRulesLearner("sex = female -> yes", "vote")(TITANIC))
        assert self.widget.sheet.index_of("odds ratio") is None
        assert not self.widget.odds_check.isEnabled()
        assert "no log odds" in self.widget.odds_check.toolTip()
        iris = Table("iris")
        self.connect(GivenRulesLearner("petal width > 1.7 -> Iris-virginica")(iris), iris)
        assert self.get_output("Rules").get_column("odds ratio")[0] > 1
        assert "against any one other class" in self.widget.notes_label.text()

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

    @pytest.mark.slow
    def test_the_benchmark_runs(self):
        assert "select a rule" in table_speed.measure(n_rows=200, n_rules=10)
