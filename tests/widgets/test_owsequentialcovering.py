import ast
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QGraphicsTextItem
from Orange.data import DiscreteVariable, Domain, Table
from Orange.preprocess import Normalize
from Orange.widgets.tests.base import WidgetTest
from orangewidget.io import SvgFormat

from orangecontrib.rules import SequentialCoveringLearner
from orangecontrib.rules.widgets.covering.picture import dot_counts, dot_grid
from orangecontrib.rules.widgets.owsequentialcovering import OWSequentialCovering
from tests.learners.textbook_tables import table
from tests.widgets.table_models import choose, click, enter

IRIS = Table("iris")


def test_dots():
    assert dot_grid(50, 57)[0] == 1
    for rows in 1, 333, 1490, 10**6:
        unit, pitch, lines = dot_grid(rows, 57)
        assert lines * pitch <= 57 and rows / unit / lines * pitch <= 400
    assert list(dot_counts(np.array([500, 1, 0]), 100)) == [5, 1, 0]


class TestOWSequentialCovering(WidgetTest):
    def setUp(self):
        self.widget = self.create_widget(OWSequentialCovering)
        self.stepper = self.widget.stepper
        self.process_events()

    def fitted(self, data, widget=None):
        self.send_signal("Data", data, widget=widget)
        return self.get_output("Model", widget=widget, wait=120_000)

    def text_items(self):
        items = self.stepper.view.picture.items()
        return [i for i in items if isinstance(i, QGraphicsTextItem) and i.toPlainText()]

    def texts(self):
        return [item.toPlainText() for item in self.text_items()]

    def assert_at(self, step, move):
        """The picture and the outputs are those of this move."""
        shown = self.widget.model.steps[step]
        assert f"IF {shown.moves[move].rule.premise}\n" in "".join(self.texts())
        assert self.stepper.rule_list.currentRow() == step
        rows = shown.rows(IRIS, move)
        for name, mask in ("Covered Data", rows.covered), ("Remaining Data", rows.remaining):
            sent = self.get_output(name)
            assert list(IRIS.ids[mask]) == ([] if sent is None else list(sent.ids))
        assert np.array_equal(self.get_output("Data").get_column("Step") == 1, rows.removed)

    def test_every_control_reaches_the_learner(self):
        defaults, fields = SequentialCoveringLearner().params, self.widget.fields
        assert self.get_output("Learner").params == defaults
        self.fitted(IRIS)
        assert not fields["m"].isEnabled()
        choose(fields["measure"], "m-estimate")
        numbers = {"m": 3, "max_rule_complexity": 2, "min_coverage": 4, "max_class_rules": 6}
        for name, value in {**numbers, "search_width": 1, "class_percent": 50}.items():
            enter(fields[name], value)
        choose(fields["direction"], "Specific to general")
        choose(fields["rule_sig"], "No test")
        choose(fields["class_order"], "Begin with Iris-virginica")
        choose(fields["default_class"], "Iris-setosa")
        choose(self.widget.resolution_combo, "Vote")
        assert self.get_output("Learner").params == defaults | numbers | {
            "measure": "m-estimate",
            "width": 1,
            "class_share": 0.5,
            "direction": "specific-to-general",
            "rule_sig": 1,
            "class_order": ["Iris-virginica"],
            "default_class": "Iris-setosa",
            "resolution": "vote",
        }
        assert self.get_output("Model").rules[0].class_name == "Iris-virginica"
        assert self.fitted(Table("titanic")).rules  # which lacks those classes
        assert fields["default_class"].isEnabled()
        choose(self.widget.resolution_combo, "Naive Bayes")
        assert not fields["default_class"].isEnabled()

    def test_stepping_by_buttons_keys_and_clicks(self):
        self.send_signal("Preprocessor", Normalize())
        steps, stepper = self.fitted(IRIS).steps, self.stepper
        self.widget.show()
        self.assert_at(0, -1)
        click(stepper.first_button)
        assert not stepper.back_button.isEnabled()
        for index, step in enumerate(steps):
            for move in range(len(step.moves)):
                self.assert_at(index, move)
                click(stepper.next_button)
        assert not stepper.next_button.isEnabled() and "The default rule" in self.texts()
        QTest.keyClick(stepper.view, Qt.Key_Left)
        self.assert_at(len(steps) - 2, -1)
        first = stepper.rule_list.visualItemRect(stepper.rule_list.item(0)).center()
        QTest.mouseClick(stepper.rule_list.viewport(), Qt.LeftButton, pos=first)
        self.assert_at(0, -1)
        rung = stepper.view.mapFromScene(stepper.view.picture.rungs[0].center())
        QTest.mouseClick(stepper.view.viewport(), Qt.LeftButton, pos=rung)
        self.assert_at(0, 0)

    def test_the_base_rate_is_that_of_the_rows_left(self):
        self.fitted(IRIS)
        assert "base rate 33.3%" in "".join(self.texts())
        click(self.stepper.next_button)  # the first species is gone
        assert "base rate 50%" in "".join(self.texts())

    def test_the_step_column_has_none_of_the_classes_colours(self):
        self.fitted(IRIS)
        domain = self.get_output("Data").domain
        colors = [tuple(rgb) for name in ("Step", "iris") for rgb in domain[name].colors]
        assert len(set(colors)) == 6

    def test_reopens_where_it_was(self):
        self.fitted(IRIS)
        choose(self.widget.fields["class_order"], "Begin with Iris-virginica")
        self.get_output("Model")
        click(self.stepper.next_button)
        saved = ast.literal_eval(repr(self.widget.settingsHandler.pack_data(self.widget)))
        self.widget = self.create_widget(OWSequentialCovering, stored_settings=saved)
        self.stepper = self.widget.stepper
        self.fitted(None)
        assert self.fitted(IRIS).rules[0].class_name == "Iris-virginica"
        self.assert_at(1, 0)

    def test_says_that_it_needs_classes(self):
        assert self.fitted(Table("housing")) is None
        assert "needs a categorical one" in self.widget.status_panel.details.text()

    def test_nothing_stale_without_a_model(self):
        for data in None, Table("housing"), IRIS[:0]:
            self.fitted(IRIS)
            assert self.fitted(data) is None and bool(self.widget.Error.active) == (
                data is not None
            )
            assert [self.get_output(n) for n in ("Covered Data", "Data")] == [None, None]
            assert not self.stepper.rule_list.count() and not self.stepper.next_button.isEnabled()
            QTest.keyClick(self.stepper.view, Qt.Key_Right)

    def test_no_rules_leave_the_default_step(self):
        self.fitted(IRIS[:50])
        assert self.widget.Warning.no_rules.is_shown() and "The default rule" in self.texts()
        assert len(self.get_output("Covered Data")) == 50

    def test_apply_and_rename(self):
        self.fitted(IRIS)
        self.widget.auto_apply = False
        choose(self.widget.fields["measure"], "Laplace")
        assert "Likelihood ratio" in self.texts()
        click(self.widget.apply_button.button)
        self.get_output("Model")
        assert "Laplace" in self.texts()
        enter(self.widget.name_line_edit, "mine")
        assert self.get_output("Model").name == "mine"

    def test_long_rules_and_many_classes_never_overlap(self):
        c = np.random.default_rng(0).integers(0, 600, 9000)
        self.fitted(table(c % 10, **{"a rather long name " * 4: c}))
        assert "4 others" in self.texts()
        boxes = [item.sceneBoundingRect() for item in self.text_items()]
        assert all(self.stepper.view.picture.sceneRect().contains(box) for box in boxes)
        assert not any(a.intersects(b) for i, a in enumerate(boxes) for b in boxes[:i])

    def test_saved_image_is_the_picture(self):
        self.fitted(IRIS)
        with TemporaryDirectory() as folder:
            path = Path(folder, "step.svg")
            SvgFormat.write(str(path), attrgetter(self.widget.graph_name)(self.widget))
            saved = path.read_text(encoding="utf-8")
        assert all(text in saved for text in ("Rule 1, for iris = Iris-setosa", "50 of 150"))

    def test_report_and_picture_keep_text_as_text(self):
        odd = Domain(IRIS.domain.attributes, DiscreteVariable("<i>", ["<b>", "=1+1", "c"]))
        self.fitted(Table.from_numpy(odd, IRIS.X, IRIS.Y))
        assert "<b>" in self.texts()
        self.widget.create_report_html()
        html = self.widget.report_html
        assert "Likelihood ratio" in html and "<img" in html and "Remaining" in html
        assert "<i>" not in html and "&lt;i&gt;" in html and "&amp;lt;" not in html
