import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.widgets.tests.base import WidgetTest
from pytest import approx

from tests.nomogram_models import GRID, random_model, table_of
from tests.widgets.nomogram.user import NomogramUser


class TestViewByColumn(NomogramUser, WidgetTest):
    def open(self, **settings):
        super().open(view_by="columns", **settings)

    def test_the_markers_add_up_to_the_model(self):
        self.widget.hide()
        for model in map(random_model, (0, 1, 4, 5, 8, 9, 12, 13)):
            data = table_of(model, GRID[np.random.default_rng(0).choice(len(GRID), 6)])
            self.send(model, data)
            self.widget.row_spin.setValue(1)
            for row, expected in zip(data.X, model(data, model.Probs)):
                assert self.drawn_probabilities() == approx(expected, abs=1e-6)
                for line in self.view.rule_lines:
                    if line.index in self.view.chart.scale.joined and not np.isnan(row).any():
                        assert min(abs(mark.reach - line.reach) for mark in line.marks) < 1e-9
                self.widget.next_button.click()

    def test_a_column_has_one_axis_and_a_click_picks_a_band(self):
        self.send(self.model, self.data)
        age, smoker, both = self.view.rule_lines
        assert [mark.text for mark in age.marks] == ["≤ 30", "> 30 to 50", "> 50"]
        assert [mark.text for mark in smoker.marks] == ["never, once", "daily"]
        assert "dose" in both.label.text and "Rule 2" in age.tooltip()
        self.click(0, age.frame.rule_axis.x(-1.3))
        assert self.case.values["age"] == 30 and self.line(0).reach == -1.5
        self.click(0, 20)
        assert self.case.values["age"] == 30
        QTest.keyClick(self.view, Qt.Key_Down)
        QTest.keyClick(self.view, Qt.Key_Space)
        assert self.case.values["age"] == 31

    def test_the_longest_axis_has_100_points_as_in_print(self):
        self.open(units="points")
        self.send(self.model, self.data)
        age, *_ = self.view.rule_lines
        assert self.view.chart.scale.number(age.marks[-1].reach - age.marks[0].reach) == "100"

    def test_hidden_axes_keep_the_total_true(self):
        self.open(shown_rules="strongest", n_strongest=1)
        self.send(self.model, self.data)
        age, hidden = self.view.rules.parts
        assert hidden.label.text == "2 other rules"
        assert age.reach + self.view.chart.hidden_reach() - 0.5 == self.totals.total
