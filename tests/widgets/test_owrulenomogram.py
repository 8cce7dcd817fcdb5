import ast
import runpy
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtCore import QPoint, Qt
from AnyQt.QtGui import QImage
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication, QScrollArea
from Orange.classification import MajorityLearner
from Orange.data import DiscreteVariable, Table, TimeVariable
from Orange.preprocess import Discretize, Normalize, ProjectPCA
from Orange.widgets.tests.base import WidgetTest
from Orange.widgets.tests.utils import simulate
from orangecanvas.styles import breeze_dark, breeze_light
from orangewidget.io import PngFormat
from pytest import approx
from scipy.special import expit, logit

from benchmarks.nomogram_speed import measure
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, rule_stability
from orangecontrib.rules.model import Interval, ValueSet
from orangecontrib.rules.widgets.kit.colors import contrast
from orangecontrib.rules.widgets.kit.drawing import Paragraph, text_width, unbroken
from orangecontrib.rules.widgets.nomogram.layout import ORDERS, SHOWN
from orangecontrib.rules.widgets.nomogram.parts.lines import HiddenLine
from orangecontrib.rules.widgets.nomogram.parts.totals import OneTotal
from tests.nomogram_models import AGE, DOSE, clinic, model_of, patients, table_of
from tests.widgets.nomogram.user import NomogramUser

DOC = Path(__file__).parents[2] / "doc"
SETTINGS_0_1_0 = {
    "controlAreaVisible": True,
    "moved_markers": [(2, "IF smoker = daily THEN ill = yes", True)],
    "n_rows": 4,
    "n_strongest": 2,
    "order": "model",
    "row_number": 2,
    "shown_rules": "strongest",
    "target_class": "no",
    "text_size": 120,
    "units": "points",
    "what_if_values": {"dose": 4.0},
    "__version__": 1,
}


def learn(data, **options):
    return CN2EVCUnorderedLearner(refine=False, nsampling=5, **options)(data)


class TestOWRuleNomogram(NomogramUser, WidgetTest):
    @pytest.mark.slow
    def test_probabilities_are_the_models_row_by_row(self):
        self.widget.hide()
        for name in ("heart_disease", "iris", "zoo"):
            data = Table(name)
            model, data = learn(data), data[::3]
            self.send(model, data)
            assert model.rules
            for row, expected in enumerate(model(data, model.Probs)):
                assert self.widget.row_spin.value() == row + 1
                assert self.case.probabilities == approx(expected, abs=1e-6)
                assert self.drawn_probabilities() == approx(expected, abs=1e-6)
                self.widget.next_button.click()

    def test_lines_are_as_long_as_the_weights_and_follow_the_target(self):
        self.send(self.model, self.data)
        for target, side in (("yes", 1), ("no", -1)):
            simulate.combobox_activate_item(self.widget.target_combo, target)
            lengths = np.array([line.met_x - line.unmet_x for line in self.view.rule_lines])
            assert lengths / abs(lengths[0]) == approx(side * np.array([1, -0.75, 0.5, 0.25]))
            assert self.totals.total == approx(side * 2.5)

    def test_the_probability_scale_stands_under_its_totals(self):
        self.send(self.model, self.data)
        ticks = self.totals.value_ruler.ticks
        assert len(ticks) > 4
        for x, label in ticks:
            assert x == approx(self.totals.axis.x(logit(float(label[:-1]) / 100)))

    def test_clicks_move_markers_and_the_values_follow(self):
        self.send(self.model, self.data)
        self.click(0)
        assert self.case.probabilities[1] == approx(expit(0.5))
        assert self.widget.panel.fields["age"].edit.text() == "50"
        assert "row 1, changed" in self.view.chart.title
        self.click(0, self.line(0).unmet_x - 20)
        self.click(0, button=Qt.RightButton)
        assert not self.line(0).fires
        self.click(0, self.line(0).met_x)
        assert self.case.values["age"] == 55 and self.view.chart.title == "Row 1 of 4"
        self.click(2, 60)
        assert self.widget.panel.fields["smoker"].currentText() == "never"

    def test_a_drag_takes_effect_past_the_middle(self):
        self.open(shown_rules="firing")
        self.send(self.model, self.data)
        line, port = self.line(0), self.view.rules.viewport()
        QTest.mousePress(port, Qt.LeftButton, pos=self.point(0))
        for share, fires in ((0.7, True), (0.3, False), (0.8, True), (0.2, False)):
            x = line.unmet_x + share * (line.met_x - line.unmet_x)
            QTest.mouseMove(port, self.point(0, x) + QPoint(0, 3))
            QApplication.processEvents()
            assert self.line(0).fires == fires and self.line(0).marker.x() == approx(x, abs=1)
        QTest.mouseRelease(port, Qt.LeftButton, pos=self.point(0))
        assert line.marker.x() == line.unmet_x and self.totals.total == approx(0.5)

    def test_the_controls_widen_for_a_model_that_comes_to_an_open_window(self):
        QApplication.processEvents()
        area = self.widget.left_side.findChild(QScrollArea)
        before, data = area.viewport().width(), Table("heart_disease")
        self.send(GivenRulesLearner("major vessels colored > 0 -> 1")(data), data)
        assert area.viewport().width() >= area.widget().minimumSizeHint().width() > before

    def test_a_name_with_a_hyphen_wraps_as_a_whole(self):
        font, ink = self.widget.font(), self.widget.palette().text().color()
        width = text_width("iris = Iris-set", font)
        label = Paragraph([("iris = " + unbroken("Iris-setosa", font, width), ink)], font, width)
        assert label.width == approx(text_width("Iris-setosa", font), abs=1)

    def test_keys(self):
        self.send(self.model, self.data)
        for key in (Qt.Key_Right, Qt.Key_Right, Qt.Key_Left, Qt.Key_Down, Qt.Key_Down):
            QTest.keyClick(self.view, key)
        assert self.view.chart.title == "Row 2 of 4" and self.line(1).fires
        QTest.keyClick(self.view, Qt.Key_Space)
        assert not self.line(1).fires

    def test_an_impossible_case_is_named_and_can_be_mended(self):
        self.send(self.model, self.data)
        self.click(1)
        assert self.words == "This case cannot exist: rules 1 and 2 cannot fire together."
        assert self.widget.Warning.impossible.is_shown()
        QTest.mouseClick(self.widget.mend_button, Qt.LeftButton)
        assert self.case.firing.tolist() == [0, 1, 1, 0]
        assert not self.widget.Warning.impossible.is_shown()
        self.click(1)
        self.click(3)
        assert self.words == "This case cannot exist: when rule 4 fires, so must rule 1."
        QTest.mouseClick(self.widget.reset_button, Qt.LeftButton)
        assert self.case.firing.tolist() == [1, 0, 1, 0]

    def test_values_fire_rules(self):
        self.send(self.model, self.data)
        self.type_value("age", " 60,5 ")
        QTest.keyClick(self.widget.panel.fields["dose"].slider, Qt.Key_Home)
        QTest.keyClick(self.widget.panel.fields["smoker"], Qt.Key_Up)
        assert self.case.values == {"age": 60.5, "dose": 1, "smoker": 1}
        assert self.case.firing.tolist() == [1, 0, 0, 1]
        self.type_value("age", "old")
        assert str(self.widget.Warning.unreadable_value) == "age: 'old' is not a number."
        assert self.widget.panel.fields["age"].edit.text() == "60.5"
        self.type_value("age", "")
        assert self.case.undecided.tolist() == [True, True, False, True]
        self.next_row()
        assert self.case.values == {"age": 25, "dose": 9, "smoker": 0}
        assert "but the row's class is yes" in self.words

    def test_an_undecided_rule_stands_part_of_the_way(self):
        self.send(self.model, self.data[2:])
        line = self.line(0)
        assert line.marker.x() == approx(line.unmet_x + 0.4 * (line.met_x - line.unmet_x))
        assert "age is unknown" in self.words
        assert f"from {expit(-2):.1%} to {expit(1.5):.1%}" in self.words
        self.click(0)
        assert self.case.firing.tolist() == [1, 0, 0, 0] and "unknown" not in self.words

    def test_orders(self):
        self.send(self.model, self.data)
        expected = {"class": [0, 2, 3, 1], "firing": [0, 2, 1, 3], "text": [1, 0, 3, 2]}
        for order, indices in expected.items():
            simulate.combobox_activate_item(self.widget.order_combo, ORDERS[order])
            assert [line.index for line in sorted(self.view.rule_lines, key=lambda x: x.y())] == (
                indices
            )

    def test_hidden_rules_keep_the_total_true(self):
        self.open(n_strongest=1)
        for classes, label in (("ny", "3 other rules"), ("nym", "3 other rules: y +1.00")):
            model = clinic(classes=tuple(classes))
            self.send(model, patients(model))
            simulate.combobox_activate_item(self.widget.shown_combo, SHOWN["strongest"])
            shown, hidden = self.view.rules.parts
            assert shown.index == 0 and isinstance(hidden, HiddenLine)
            assert hidden.label.text == label and self.view.chart.hidden_reach() == 1
            assert self.case.scores[1] == 2.5
        simulate.combobox_activate_item(self.widget.shown_combo, SHOWN["firing"])
        assert self.view.chart.lines == [0, 2]

    def test_points_and_the_predicted_target(self):
        model = clinic(classes=("no", "yes", "maybe"))
        self.send(model, patients(model))
        simulate.combobox_activate_item(self.widget.units_combo, "Points")
        assert self.totals.columns["total"] == ["25", "150", "−25"]
        assert self.view.chart.scale.target == 1
        self.next_row()
        assert self.view.chart.scale.target == 0

    def test_vote_has_totals_but_no_probability_scale(self):
        self.send(clinic("vote"), self.data)
        assert self.totals.columns == {"votes": ["0.00", "3.00"]}
        assert self.case.probabilities == approx([0.125, 0.875])
        assert not self.widget.units_combo.isEnabled()

    def test_negative_and_zero_weights(self):
        rules = [([Interval(AGE, low=50)], 1, -1.0), ([Interval(AGE, low=60)], 1, 0.0)]
        self.send(model_of(rules, "naive-bayes"), self.data)
        assert isinstance(self.totals, OneTotal) and self.totals.total == -1.5
        assert self.line(0).met_x < self.line(0).unmet_x
        self.click(1)
        assert self.line(1).fires and self.totals.total == -1.5

    def test_first_match_says_that_it_is_no_sum(self):
        self.send(self.model, self.data)
        self.send(clinic("first-match"), self.data)
        assert self.view.chart is None and "no sum" in self.view.message.text()
        assert self.output().X[0].tolist() == [1, 0, 0, 0]

    @pytest.mark.slow
    def test_models_behind_preprocessors_take_raw_rows(self):
        iris = Table("iris")
        for preprocessor in (Discretize(), Normalize()):
            model = learn(iris, preprocessors=[preprocessor])
            self.send(model, iris[::30])
            self.widget.row_spin.setValue(1)
            for row in iris[::30]:
                assert self.case.firing.tolist() == [rule.covers(row)[0] for rule in model.rules]
                self.next_row()

    def test_a_class_with_no_rows_and_a_single_class(self):
        for data in (Table("iris")[50:], Table("iris")[:50]):
            model = learn(data)
            self.send(model, data)
            assert self.drawn_probabilities() == approx(model(data, model.Probs)[0], abs=1e-6)

    def test_dates(self):
        day = TimeVariable("day", have_date=1)
        self.send(
            model_of([([Interval(day, low=day.parse("2024-03-01"))], 1, 1.0)], features=[day])
        )
        self.type_value("day", "2024-02-01")
        self.click(0)
        assert self.widget.panel.fields["day"].edit.text() == "2024-03-02"

    def test_behind_pca(self):
        iris = Table("iris")
        model = learn(iris, preprocessors=[ProjectPCA(2)])
        self.send(model, iris)
        assert self.drawn_probabilities() == approx(model(iris[0], model.Probs), abs=1e-6)
        assert "PC1 is" in self.words and len(self.output()) == 150
        self.type_value("PC1", repr(float(model.columns(iris)[model.domain["PC1"]][-1])))
        assert self.case.predicted != 0

    def test_the_readout_gives_the_reasons_for_the_target_class(self):
        self.send(self.model, self.data)
        for target, verb in (("yes", "Raised"), ("no", "Lowered")):
            simulate.combobox_activate_item(self.widget.target_combo, target)
            sentence = f"{verb} by: age is 55, above 50; smoker is daily."
            assert sentence in self.words and sentence in self.output()[0]["explanation"].value
        self.type_value("age", "20")
        assert "Raised by: age is 20, at most 30" in self.words

    def test_the_typical_case_says_what_it_is(self):
        data = Table("heart_disease")
        self.send(GivenRulesLearner("cholesterol > 400 -> 1")(data))
        assert "medians" in self.view.chart.title
        assert self.widget.panel.fields["cholesterol"].edit.text() == "241"

    @pytest.mark.slow
    def test_the_same_data_comes_back_with_its_row_and_changes(self):
        self.send(self.model, self.data)
        self.next_row()
        self.type_value("dose", "3")
        self.click(2)
        before = self.case.values
        for again in (self.data, patients(self.model)):
            self.send(self.model, None)
            assert "What if" not in self.view.chart.title
            self.send(None, None)
            self.send(self.model, again)
            assert self.view.chart.title == "What if: row 2, changed" and self.case.values == before
        self.send(self.model, None)
        self.send(self.model, self.data[::-1])
        assert self.view.chart.title == "Row 1 of 4"

    def test_no_mark_reads_as_a_class_and_a_tooltip_has_the_base_rate(self):
        self.send(self.model, self.data)
        marks = {mark.text for marks in self.view.chart.scale.marks.values() for mark in marks}
        assert len(marks) == 2 and not marks & {"yes", "no"}
        assert "base rate of 0.50" in self.line(0).tooltip()

    def test_the_band_is_the_spread_over_refits_and_follows_what_if(self):
        data = Table("heart_disease")
        model = rule_stability(GivenRulesLearner("age > 55 -> 1"), data, refits=4).model
        self.send(model, data)
        for row in (0, 3):  # aged 63 and 37
            self.type_value("age", str(data[row]["age"]))
            low, high = (end[0, 1] for end in model.stability.spread(data[row : row + 1]))
            assert f"spread over refits: {low:.1%} to {high:.1%}" in self.words
        assert "100% of the refits" in self.line(0).tooltip()

    def test_the_ruler_holds_the_whole_band_and_the_cut_off(self):
        data = Table("heart_disease")[:60]
        model = rule_stability(GivenRulesLearner("age > 55 -> 1"), data, refits=20).model
        for shown in model, model.with_threshold(0.02, "1"):
            self.send(shown, data[3:4])
            ends = [end[1] for end in self.case.spread] + [0.02] * bool(shown.threshold)
            axis = self.totals.axis
            assert min(logit(ends)) < self.view.chart.scale.total_span()[0]
            assert axis.low <= min(logit(ends)) and max(logit(ends)) <= axis.high

    def test_long_values_are_whole_in_their_boxes(self):
        day = TimeVariable("day", have_date=True, have_time=True)
        rules = [([Interval(DOSE, low=1.5e9), Interval(day, low=1.7e9)], 1, 1.0)]
        model = model_of(rules, features=[DOSE, day])
        self.send(model, table_of(model, [[-1234567890.25, 1.7e9 + 1]]))
        for field in self.widget.panel.fields.values():
            needed = field.edit.fontMetrics().horizontalAdvance(field.edit.text())
            assert len(field.edit.text()) > 12 and needed + 8 < field.edit.width()

    def test_settings_of_release_0_1_0(self):
        self.open(**SETTINGS_0_1_0)
        self.send(self.model, self.data)
        chart = self.view.chart
        assert (chart.title, chart.lines) == ("What if: row 2, changed", [0, 1])
        assert (chart.scale.target, chart.scale.unit, chart.scale.joined) == (0, "points", {})
        assert self.case.values == {"age": 25, "dose": 4, "smoker": 2} and chart.cut_off is None

    def test_bad_inputs_leave_nothing_stale(self):
        cases = [(None, "Connect a rule model"), (MajorityLearner()(self.data), "not a rule model")]
        for model, message in cases:
            self.send(self.model, self.data)
            assert len(self.output()) == 4
            self.send(model, self.data)
            assert message in self.view.message.text() and self.view.message.isVisible()
            assert self.output() is None and self.widget.picture is None
            assert not self.view.rule_lines and not self.widget.panel.fields
            self.widget.create_report_html()
            assert message in self.widget.report_html
        self.send(self.model, Table("zoo"))
        assert self.widget.Error.foreign_data.is_shown() and self.output() is None
        assert "made-up" in self.view.chart.title
        self.send(self.model, self.data[:0])
        assert self.widget.Warning.no_rows.is_shown() and not self.widget.Error.active
        self.send(self.model, self.data[:, 0])
        assert "dose" in str(self.widget.Error.foreign_data) and self.output() is None
        self.send(model_of([]), self.data)
        assert self.widget.Information.no_rules.is_shown() and self.totals.total == -0.5

    @pytest.mark.slow
    def test_a_saved_workflow_comes_back_whichever_input_is_first(self):
        self.send(self.model, self.data)
        self.next_row()
        self.type_value("dose", "")
        simulate.combobox_activate_item(self.widget.panel.fields["smoker"], "daily")
        self.click(0)
        simulate.combobox_activate_item(self.widget.target_combo, "no")
        simulate.combobox_activate_item(self.widget.order_combo, ORDERS["text"])
        before, words = self.view.chart, self.words
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        for first in ((self.model, None), (None, self.data)):
            self.widget.hide()
            self.open(**saved)
            self.send(*first)
            self.send(self.model, self.data)
            after = self.view.chart
            assert (after.title, after.lines, after.scale) == (
                before.title,
                before.lines,
                before.scale,
            )
            assert after.case.firing.tolist() == [1, 1, 1, 0] and self.words == words
            np.testing.assert_equal(after.case.values, before.case.values)

    def test_other_data_or_columns_drop_the_what_if_and_a_new_fit_keeps_it(self):
        self.send(self.model)
        self.type_value("age", "70")
        self.send(clinic("vote"))
        assert self.case.values["age"] == 70
        self.send(self.model, self.data)
        assert self.case.values["age"] == 55
        self.type_value("age", "70")
        rescaled = Normalize()(self.data).domain["age"]
        self.send(model_of([([Interval(rescaled, low=0)], 1, 1.0)], features=[rescaled]), self.data)
        assert self.case.values["age"] == approx(1.2247, abs=1e-3)

    def test_long_conditions_wrap_and_users_text_stays_text(self):
        column = DiscreteVariable("<b>" + "x" * 150, [f"<i>value {i}" for i in range(40)])
        rules = [([ValueSet(column, frozenset(range(n)))], 1, 1.0) for n in (18, 2)]
        self.send(model_of(rules, classes=("<u>", "<s>"), features=[column]))
        for width in (1500, 800):
            self.widget.resize(width, 700)
            QApplication.processEvents()
            first, second = self.view.rule_lines
            assert first.label.text.replace("\xa0", " ") == self.case.model.rules[0].premise
            assert first.label.width <= first.frame.label_width
            assert 3 * first.style.em < first.label.height < first.height <= second.y()
        QTest.mouseMove(self.view.rules.viewport(), self.point(0))
        self.widget.create_report_html()
        for html in (first.toolTip(), self.widget.report_html):
            assert "&lt;b&gt;x" in html
            assert not any(tag in html for tag in ("<b>x", "<i>", "<u>", "<s>"))

    def test_save_image_holds_the_rules_that_are_scrolled_away(self):
        self.send(model_of([([Interval(AGE, low=cut)], 1, 0.1) for cut in range(100)]), self.data)
        assert self.view.rules.verticalScrollBar().maximum() > 0
        path = str(Path(self.enterContext(TemporaryDirectory())) / "nomogram.png")
        dialog = "orangewidget.utils.filedialogs.open_filename_dialog_save"
        with (
            patch(dialog, return_value=(path, PngFormat, "")),
            patch("orangewidget.utils.saveplot.QSettings") as settings,
        ):
            settings.return_value.value.return_value = ""
            self.widget.save_graph()
        assert QImage(path).height() > self.view.rules.content_height + self.totals.height

    def test_the_report_has_the_picture_the_readout_and_the_card(self):
        self.send(self.model, self.data)
        self.widget.create_report_html()
        for part in ("<img", "92.4%", self.words, "Score card", "☐ Rule 3: smoker = daily"):
            assert part in self.widget.report_html

    def test_follows_the_palette_and_the_text_size(self):
        self.send(self.model, self.data)
        for palette in (breeze_dark(), breeze_light()):
            self.widget.setPalette(palette)
            style = self.totals.style
            assert self.view.grab().toImage().pixelColor(2, 2) == palette.base().color()
            assert all(contrast(c, style.paper) > 4 for c in (*style.inks, style.muted))
        self.widget.controls.text_size.setValue(120)
        assert self.totals.style.em > style.em

    @pytest.mark.slow
    def test_the_example_the_screenshots_and_the_benchmark_run(self):
        folder = self.enterContext(TemporaryDirectory())
        with chdir(folder), patch.object(QApplication, "exec") as event_loop:
            example = runpy.run_path(str(DOC / "examples" / "saheart_nomogram.py"))["widget"]
        assert event_loop.called and example.isVisible() and example.view.rule_lines
        example.close()
        assert Path(folder, "saheart-nomogram.pdf").exists()
        for script in (DOC / "screenshots").glob("rule_nomogram*.py"):
            screenshot = import_module(f"doc.screenshots.{script.stem}").make()
            assert not screenshot.grab().toImage().allGray()
            screenshot.close()
        assert {"next row", "marker move"} <= measure(5, 50, 2).keys()
