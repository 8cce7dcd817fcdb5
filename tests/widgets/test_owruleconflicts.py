import ast
import re
import runpy
import tempfile
import threading
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtGui import QImage, QPainter
from AnyQt.QtTest import QTest
from Orange.classification import MajorityLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Discretize, Normalize
from Orange.widgets.tests.base import WidgetTest
from orangecanvas.styles import breeze_dark, breeze_light
from orangewidget.io import PngFormat

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.model import Interval, Rule, ValueSet
from orangecontrib.rules.widgets import owruleconflicts
from orangecontrib.rules.widgets.conflicts.tables import percent
from orangecontrib.rules.widgets.kit.colors import ALERT_COLOR
from orangecontrib.rules.widgets.owruleconflicts import OWRuleConflicts
from tests.analysis.test_conflicts import MODEL, MUSHROOMS, TEXTBOOK
from tests.widgets.table_models import (
    PRICE_RULES,
    PRICES,
    behind_pca,
    click,
    enter,
    model_of,
    rule_of,
    titanic_model,
)

TITANIC, IRIS = Table("titanic"), Table("iris")


def cells(view):
    model = view.model()
    return [
        [model.index(row, column).data() for column in range(model.columnCount())]
        for row in range(model.rowCount())
    ]


def click_cell(view, row, column, modifier=Qt.NoModifier):
    where = view.visualRect(view.model().index(row, column)).center()
    QTest.mouseClick(view.viewport(), Qt.LeftButton, modifier, where)


class TestOWRuleConflicts(WidgetTest):
    def setUp(self):
        self.open()

    def open(self, settings=None):
        self.widget = self.create_widget(OWRuleConflicts, stored_settings=settings)
        self.board = self.widget.board
        self.widget.show()

    def connect(self, model=MODEL, data=MUSHROOMS, test=None):
        self.send_signals([("Model", model), ("Data", data), ("Test Data", test)])
        self.process_events(lambda: self.widget.task is None)

    def selected(self, data=MUSHROOMS):
        """Row numbers from 1, on which both outputs and the list of rows agree."""
        output, marked = self.get_output("Selected Data"), self.get_output("Data")
        rows = np.flatnonzero(marked.get_column("Selected"))
        assert ([] if output is None else output.ids.tolist()) == data.ids[rows].tolist()
        assert sorted(self.board.row_view.lines) == rows.tolist()
        return (rows + 1).tolist()

    def sort(self, column):
        header = self.board.row_view.horizontalHeader()
        x = header.sectionViewportPosition(column) + header.sectionSize(column) // 2
        QTest.mouseClick(header.viewport(), Qt.LeftButton, pos=QPoint(x, 5))
        return [int(line[0]) for line in cells(self.board.row_view)]

    def test_says_that_it_needs_classes_and_yes_or_no_rules(self):
        ramp = "petal length rises from 2 to 5 -> Iris-virginica"
        for text, data, need in (PRICE_RULES, PRICES, "classes"), (ramp, IRIS, "yes-or-no"):
            self.connect(GivenRulesLearner(text)(data), data)
            assert need in str(*self.widget.Error.active) and self.get_output("Data") is None
            self.widget.create_report_html()
        self.connect()
        assert not self.widget.Error.active

    def test_opens_on_the_conflicts_of_the_textbooks_rules(self):
        self.connect()
        assert cells(self.board.matrix) == [["2", "2"], ["2", "8"]]
        counts = [line[1] for line in cells(self.board.summary)]
        assert counts == ["1 11%", "6 67%", "0 0%", "2 22%", "9 100%", ""]
        verdicts = ["poisonous 75%", "edible 56%", "poisonous 70%", "poisonous 67%"]
        assert cells(self.board.row_view) == [[n, "poisonous", "1, 2", *verdicts] for n in "79"]
        wrong = [column[6].is_wrong for column in self.board.row_view.sheet.columns[3:]]
        assert wrong == [False, True, False, False]
        assert [line[3:] for line in cells(self.board.rule_view)] == [
            ["1.39", "1.85"],
            ["-0.15", "0.00"],
        ]
        assert self.selected() == [7, 9]

    def test_a_count_outputs_its_rows(self):
        self.connect()
        for line, rows in enumerate([[6], [1, 2, 3, 4, 5, 8], [], [7, 9], list(range(1, 10))]):
            click_cell(self.board.summary, line, 1)
            assert self.selected() == rows
        click_cell(self.board.summary, 4, 1, Qt.ControlModifier)
        assert self.selected() == []

    def test_the_arrow_keys_go_through_the_counts_and_the_blank_line_takes_no_click(self):
        self.connect()
        QTest.keyClick(self.board.summary, Qt.Key_Up)
        assert self.board.group == "agree"
        QTest.keyClick(self.board.summary, Qt.Key_Up)
        click_cell(self.board.summary, 5, 1)
        assert self.selected() == [1, 2, 3, 4, 5, 8]

    def test_a_cell_outputs_its_rows_and_the_views_follow(self):
        self.connect(titanic_model(TITANIC), TITANIC)
        click_cell(self.board.matrix, 2, 0)
        assert len(self.selected(TITANIC)) == 13 and self.board.rule_view.selected == [0, 2]
        assert cells(self.board.summary)[-1][:2] == ["Rules 1 and 3", "13 <1%"]
        assert "3: IF age = child" in self.board.pair_label.text()
        click_cell(self.board.summary, 5, 1)
        assert len(self.selected(TITANIC)) == 13
        click_cell(self.board.matrix, 3, 3)
        assert len(self.selected(TITANIC)) == 145
        QTest.keyClick(self.board.matrix, Qt.Key_Left)
        assert self.board.rules == [2, 3] and self.selected(TITANIC) == []
        click_cell(self.board.summary, 0, 0)
        assert len(self.selected(TITANIC)) == 53
        assert not self.board.rule_view.selected and not self.board.matrix.marked

    def test_rules_in_the_list_output_the_rows_that_they_share(self):
        self.connect()
        click_cell(self.board.rule_view, 1, 1)
        assert len(self.selected()) == 8
        click_cell(self.board.rule_view, 0, 1, Qt.ControlModifier)
        assert self.selected() == [7, 9] and self.board.matrix.marked == [0, 1]

    def test_test_data_is_shown_and_data_is_weighed(self):
        test = MUSHROOMS[5:8]
        self.connect(test=test)
        assert cells(self.board.matrix) == [["1", "1"], ["1", "2"]]
        assert self.selected(test) == [2]
        assert cells(self.board.row_view)[0][3] == "poisonous 75%"
        assert "3 rows of Test Data" in self.widget.status_panel.headline.text()

    def test_test_data_without_classes_or_rows(self):
        self.connect(test=MUSHROOMS[:, :7])
        assert self.widget.Information.no_classes.is_shown()
        assert cells(self.board.row_view)[0][:4] == ["7", "?", "1, 2", "poisonous 75%"]
        assert cells(self.board.summary)[3][1:] == ["2 22%", *"–––––"]
        self.widget.grab()
        self.connect(test=MUSHROOMS[:0])
        assert self.get_output("Selected Data") is None and len(self.get_output("Data")) == 0
        self.widget.grab()

    def test_sorting_is_numeric_and_leaves_the_output_alone(self):
        self.connect(titanic_model(TITANIC), TITANIC[::100])
        click_cell(self.board.summary, 4, 0)
        assert self.sort(0) == list(range(23, 0, -1))
        self.connect()
        assert self.sort(6)[0] == 2  # the poisonous one that only the rule for edible covers
        assert self.sort(2) == [7, 9, 1, 2, 3, 4, 5, 8, 6]
        assert self.selected() == list(range(1, 10))

    def test_reopening_restores_the_selection_and_the_order(self):
        self.connect()
        click_cell(self.board.matrix, 1, 1)
        order = self.sort(2)
        self.open(ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget))))
        self.connect(None)
        self.connect(GivenRulesLearner("\n".join(TEXTBOOK.split("\n")[::-1]), "vote")(MUSHROOMS))
        assert self.board.rules == [0] and len(self.selected()) == 8
        assert [int(line[0]) for line in cells(self.board.row_view)] == order

    def test_half_a_pair_is_not_selected(self):
        self.connect()
        click_cell(self.board.matrix, 0, 1)
        self.connect(model_of(MUSHROOMS, MODEL.rules[1:]))
        assert self.selected() == []

    def test_sending_by_hand(self):
        self.connect()
        self.widget.controls.auto_send.click()
        click_cell(self.board.summary, 0, 0)
        assert len(self.get_output("Selected Data")) == 2
        self.widget.commit.now()
        assert self.selected() == [6]

    def test_preprocessed_models_select_raw_rows(self):
        binned, scaled = Discretize()(IRIS), Normalize()(IRIS)
        for data, condition, expected in (
            (binned, ValueSet(binned.domain[2], frozenset({1})), binned.X[:, 2] == 1),
            (scaled, Interval(scaled.domain[2], 0.5), scaled.X[:, 2] > 0.5),
        ):
            self.connect(model_of(data, [Rule((condition,), 0, data.domain)]), IRIS)
            click_cell(self.board.matrix, 0, 0)
            np.testing.assert_array_equal(self.get_output("Selected Data").X, IRIS.X[expected])

    def test_without_data_the_training_rows_are_used(self):
        model = GivenRulesLearner(TEXTBOOK)(MUSHROOMS)
        model.instances = MUSHROOMS
        self.connect(model, None)
        assert self.selected() == [7, 9]

    @pytest.mark.slow
    def test_bad_inputs_get_a_message_and_leave_nothing_stale(self):
        widget = self.widget
        assert widget.Information.no_model.is_shown()
        for inputs, message in (
            ((None, MUSHROOMS), widget.Information.no_model),
            ((MODEL, None, MUSHROOMS), widget.Information.no_data),
            ((MajorityLearner()(MUSHROOMS), MUSHROOMS), widget.Error.not_rules),
            ((model_of(MUSHROOMS, []), MUSHROOMS), widget.Information.no_rules),
            ((MODEL, IRIS), widget.Error.foreign_data),
            ((MODEL, MUSHROOMS, IRIS), widget.Error.foreign_test_data),
            ((MODEL, MUSHROOMS[:, :7]), widget.Error.not_weighed),
            ((MODEL, MUSHROOMS[:0]), widget.Error.not_weighed),
        ):
            self.connect()
            assert not any(group.active for group in widget.message_groups)
            self.connect(*inputs)
            assert [m for group in widget.message_groups for m in group.active] == [message]
            assert self.get_output("Selected Data") is self.get_output("Data") is None
            board = self.board
            assert not any(map(cells, (board.rule_view, board.matrix, board.summary)))
            widget.grab()
            widget.create_report_html()

    def test_a_missing_column_is_named(self):
        self.connect(test=MUSHROOMS[:, 3:])
        assert re.match("Test Data: .*Bruises", str(self.widget.Error.foreign_test_data))

    def test_it_says_what_kind_of_rows_it_scores(self):
        model, label = GivenRulesLearner(TEXTBOOK)(MUSHROOMS[:7]), self.board.summary_label
        for test, words in (
            (None, "on the training rows"),
            (MUSHROOMS[:3], "on the training rows"),
            (MUSHROOMS[5:], "on partly training rows"),
            (MUSHROOMS[7:], "on held-out rows"),
        ):
            self.connect(model, MUSHROOMS[:7], test)
            self.widget.create_report_html()
            assert words in label.text() and words in self.widget.report_html

    def test_a_long_list_is_on_show_at_once_and_a_short_one_gets_its_place_back(self):
        self.connect()
        place = self.board.matrix.mapTo(self.board, QPoint())
        rules = [Rule((Interval(IRIS.domain[2], n / 4),), 2, IRIS.domain) for n in range(24)]
        self.connect(model_of(IRIS, rules), IRIS)
        self.widget.resize(1280, 750)
        self.process_events()
        assert self.board.rule_view.verticalScrollBar().maximum() == 0
        self.connect()
        self.process_events()
        assert self.board.matrix.mapTo(self.board, QPoint()).x() == place.x()

    def test_larger_text_gets_larger_cells(self):
        self.connect()
        views = self.board.rule_view, self.board.summary, self.board.row_view
        before = [(view.rowHeight(0), view.columnWidth(2)) for view in views]
        enter(self.widget.controls.text_size, 200)
        after = [(view.rowHeight(0), view.columnWidth(2)) for view in views]
        assert np.all(np.divide(after, before) > 1.5)

    def test_a_model_behind_pca(self):
        self.connect(behind_pca(IRIS), IRIS[::2], IRIS[1::2])
        click_cell(self.board.matrix, 0, 0)
        assert set(self.get_output("Selected Data").Y) == {0}

    def test_cancel_and_restart(self):
        go, real = threading.Event(), owruleconflicts.rule_conflicts
        self.connect()
        with patch.object(
            owruleconflicts, "rule_conflicts", lambda *a, **k: go.wait(10) and real(*a, **k)
        ):
            self.send_signal("Data", MUSHROOMS)
            assert self.widget.task is not None and not cells(self.board.summary)
            click(self.widget.status_panel.cancel_button)
            go.set()
        assert self.widget.task is None and self.get_output("Selected Data") is None
        click(self.widget.status_panel.restart_button)
        self.process_events(lambda: self.widget.task is None)
        assert self.selected() == [7, 9]

    def test_many_rules_fit_and_stay_clickable(self):
        for n_rules, fits in (30, True), (120, False):
            cuts = np.linspace(1, 6, n_rules)
            rules = [Rule((Interval(IRIS.domain[2], cut),), 2, IRIS.domain) for cut in cuts]
            self.connect(model_of(IRIS, rules), IRIS)
            self.widget.resize(1280, 750)
            self.process_events()
            matrix, last = self.board.matrix, n_rules - 1
            assert matrix.verticalScrollBar().isVisible() != fits
            matrix.scrollTo(matrix.model().index(last, last - 1))
            click_cell(matrix, last, last - 1)
            assert len(self.selected(IRIS)) == (IRIS.X[:, 2] > 6).sum()
            self.widget.create_report_html()
            assert ("The first 30 rules" in self.widget.report_html) != fits

    def test_large_counts_fit_and_the_resolutions_line_up(self):
        data = MUSHROOMS.copy()
        with data.unlocked():
            data.set_weights(10**6)
        self.connect(data=data)
        summary, rows = self.board.summary, self.board.row_view
        for width in 800, 1300:
            self.widget.resize(width, 600)
            self.process_events()
            assert summary.columnWidth(1) > summary.fontMetrics().horizontalAdvance("9000000 100%")
            for column in range(3, 7):
                left = summary.columnViewportPosition(column)
                assert left == rows.columnViewportPosition(column)

    def test_class_names_are_whole_where_the_window_has_room(self):
        self.widget.resize(1440, 700)
        text = "petal width > 1 -> Iris-virginica\npetal length < 5 -> Iris-versicolor"
        self.connect(GivenRulesLearner(text)(IRIS), IRIS)
        self.process_events()
        with patch.object(QPainter, "drawText") as draw:
            self.board.row_view.grab()
        drawn = {call.args[-1] for call in draw.call_args_list}
        assert "Iris-versicolor" in drawn and not [text for text in drawn if "…" in text]
        assert not self.board.rule_view.horizontalScrollBar().maximum()

    def test_report_and_image_hold_what_is_on_show(self):
        self.connect()
        self.widget.create_report_html()
        for text in "Bruises = yes", "Several that conflict: 2 rows", "edible (56%) ✗", ">8</td>":
            assert text in self.widget.report_html
        for palette in breeze_dark(), breeze_light():
            self.widget.setPalette(palette)
            with tempfile.TemporaryDirectory() as folder:
                PngFormat.write(f"{folder}/a.png", getattr(self.widget, self.widget.graph_name))
                image = QImage(f"{folder}/a.png")
            points = [(x, y) for x in range(0, image.width(), 20) for y in range(0, 600, 20)]
            colors = {image.pixelColor(*point).name() for point in points}
            assert {ALERT_COLOR.name(), palette.base().color().name()} <= colors

    def test_odd_names_stay_text(self):
        values = ("<i>a", "<i>b")
        domain = Domain([DiscreteVariable("<i>x", values)], DiscreteVariable("<i>y", values))
        data = Table.from_list(domain, [[0, 0], [0, 1], [1, 1]])
        self.connect(model_of(data, [rule_of(domain, v, **{"<i>x": "<i>a"}) for v in values]), data)
        for view, column in (self.board.matrix, 1), *((self.board.row_view, c) for c in (1, 2, 3)):
            tooltip = view.model().index(0, column).data(Qt.ToolTipRole)
            assert "&lt;i&gt;" in tooltip and "<i>" not in tooltip
        self.widget.create_report_html()
        assert "&lt;i&gt;" in self.widget.report_html and "<i>" not in self.widget.report_html

    def test_the_screenshot_and_the_help_pages_script_run(self):
        doc = Path(__file__).parents[2] / "doc"
        widget = runpy.run_path(str(doc / "screenshots/rule_conflicts.py"))["make"]()
        assert cells(widget.board.row_view)
        widget.onDeleteWidget()
        widget.close()
        page, names = (doc / "widgets/rule-conflicts.md").read_text(encoding="utf-8"), {}
        exec(page.split("```python")[1].split("```")[0], names)
        assert names["conflicts"].groups["conflict"].sum() == 2


def test_only_certainty_reads_as_certain():
    shares = 0, 0.004, 0.5, 0.996, 1, np.nan
    assert list(map(percent, shares)) == ["0%", "<1%", "50%", ">99%", "100%", "–"]
