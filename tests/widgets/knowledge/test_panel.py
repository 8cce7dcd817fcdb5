"""The table of the columns, used as in CN2 EVC Rules."""

import ast
from copy import deepcopy

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.widgets.knowledge.table import KINDS
from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC
from tests.widgets.table_models import choose, click, tick


def patients(age="age", classes=("well", "ill"), n=120):
    """Those over 50 are in the last class."""
    ages, grades = np.linspace(20, 80, n).round(), np.arange(n) % 3
    grade = DiscreteVariable("grade", ("low", "mid", "high"))
    domain = Domain([ContinuousVariable(age), grade], DiscreteVariable("state", classes))
    return Table.from_numpy(domain, np.c_[ages, grades], (ages > 50) * (len(classes) - 1.0))


DATA = patients()


class TestKnowledge(WidgetTest):
    def setUp(self):
        self.open()
        self.send_signal("Data", DATA)

    def open(self, settings=None):
        self.widget = self.create_widget(OWCN2EVC, stored_settings=settings)
        self.panel = self.widget.knowledge_panel
        self.widget.show()
        self.process_events()

    def model(self):
        return self.get_output("Model", wait=120_000)

    def told(self):
        learner = self.get_output("Learner", wait=120_000)
        return learner.monotone, learner.cuts, learner.ordered

    def error(self):
        assert self.model() is None
        return str(self.widget.Error.not_learned)

    def saved(self):
        return self.widget.settingsHandler.pack_data(self.widget)

    def cell(self, name, kind):
        return self.panel.columns.index(self.panel.columns.names.index(name), KINDS.index(kind))

    def click_on(self, name, kind):
        view, cell = self.panel.view, self.cell(name, kind)
        view.scrollTo(cell)
        place = view.visualRect(cell).center()
        place.setX(view.visualRect(cell).left() + 10)
        QTest.mouseClick(view.viewport(), Qt.LeftButton, pos=place)
        return view.indexWidget(cell)

    def direct(self, name, text):
        combo = self.click_on(name, "monotone")
        combo.hidePopup()
        choose(combo, text)

    def cut(self, name, text, kind="cuts"):
        editor = self.click_on(name, kind)
        QTest.keyClicks(editor, text)
        QTest.keyClick(editor, Qt.Key_Return)
        self.process_events()

    def enter_all(self):
        self.direct("age", "↗ only rises")
        self.cut("age", "65, 40,5")
        self.click_on("grade", "ordered")
        return {"age": 1}, {"age": ["40.5", "65"]}, ["grade"]

    def test_entries_bind_the_model_and_can_be_taken_back(self):
        assert self.enter_all() == self.told()
        assert self.cell("age", "cuts").data() == "40.5; 65"
        assert self.panel.class_combo.currentText() == "state = ill"
        ages = [c for r in self.model().rules for c in r.conditions if c.variable.name == "age"]
        assert ages and {end for c in ages for end in (c.low, c.high)} <= {None, 40.5, 65}
        self.click_on("grade", "ordered")
        self.click_on("age", "name")
        QTest.keyClick(self.panel.view, Qt.Key_Delete)
        assert self.told() == (None, None, None)

    def test_a_column_offers_only_what_suits_it(self):
        assert self.click_on("grade", "cuts") is None
        self.click_on("age", "ordered")
        assert self.told() == (None, None, None)
        assert self.cell("age", "values").data() == "20 to 80"
        assert self.cell("grade", "values").data() == "low, mid, high"

    def test_entries_are_saved_and_stay_in_view_and_in_force_without_data(self):
        entered = self.enter_all()
        self.open(ast.literal_eval(repr(self.saved())))
        assert self.told() == entered and self.panel.columns.names == ["age", "grade"]
        for data in DATA, None, DATA:
            self.send_signal("Data", data)
            assert self.told() == entered and not self.widget.Error.active

    def test_an_edit_reaches_no_earlier_save_no_duplicate_and_no_new_widget(self):
        self.cut("age", "40")
        saved = self.saved()
        before = deepcopy(saved)
        self.direct("age", "↗ only rises")
        self.open(dict(saved))
        self.send_signal("Data", DATA)
        self.click_on("grade", "ordered")
        assert saved == before
        self.widget.saveSettings()
        assert self.create_widget(OWCN2EVC, reset_default_settings=False).entries.columns == {}

    def test_a_column_that_is_away_is_an_error_until_it_is_back_or_cleared(self):
        entered = self.enter_all()
        self.send_signal("Data", patients("years"))
        assert "'age'" in self.error()
        assert self.panel.columns.names == ["age", "years", "grade"]
        assert self.cell("age", "values").data() == "not a feature"
        self.send_signal("Data", patients("Age"))
        assert self.model() and self.cell("age", "values").data() == "taken for Age"
        self.send_signal("Data", DATA)
        assert self.model() and self.told() == entered
        self.send_signal("Data", patients("years"))
        self.click_on("age", "name")
        click(self.panel.clear_button)
        assert self.model() and self.told() == (None, None, ["grade"])

    def test_half_typed_cuts_outlast_new_data(self):
        QTest.keyClicks(self.click_on("age", "cuts"), "30; 45")
        self.send_signal("Data", DATA[::2])
        assert self.told()[1] == {"age": ["30", "45"]}

    def test_wrong_cuts_stay_to_be_mended_and_give_no_learner(self):
        self.cut("age", "30; <b>old")
        assert "'age': '<b>old' is not a number" in self.error()
        assert self.get_output("Learner") is None
        assert self.cell("age", "cuts").data() == "30; <b>old"
        assert "&lt;b&gt;old" in self.cell("age", "cuts").data(Qt.ToolTipRole)

    def test_a_direction_keeps_its_class(self):
        self.direct("age", "↗ only rises")
        choose(self.widget.target_combo, "well")
        assert self.panel.class_combo.currentText() == "state = ill"
        assert self.told()[0] == {"age": -1} and self.model().rules
        choose(self.widget.target_combo, "All classes")
        self.send_signal("Data", patients(classes=("ill", "well")))
        assert self.told()[0] == {"age": -1}
        self.send_signal("Data", None)
        assert self.told()[0] == {"age": -1}

    def test_a_direction_for_a_class_that_cannot_have_one(self):
        self.direct("age", "↗ only rises")
        self.send_signal("Data", patients(classes=("no", "yes")))
        assert "'ill', which the data does not have" in self.error()
        choose(self.panel.class_combo, "state = yes")
        assert self.told()[0] == {"age": 1} and self.model()
        self.send_signal("Data", patients(classes=("no", "yes", "maybe")))
        assert "'yes'. With more than two classes" in self.error()
        choose(self.widget.target_combo, "yes")
        assert self.told()[0] == {"age": 1} and not self.widget.Error.active

    def test_kept_rules_come_from_rule_editor_and_must_agree_with_the_table(self):
        self.send_signal("Rules to Keep", GivenRulesLearner("IF age < 30 THEN ill"))
        assert any(rule.class_name == "ill" and not rule.weight for rule in self.model().rules)
        self.direct("age", "↗ only rises")
        assert "goes against" in self.error() and "'age'" in self.error()
        self.send_signal("Rules to Keep", None)
        assert self.model() and self.get_output("Learner").keep is None

    def test_a_column_is_found_among_thousands(self):
        self.widget.auto_apply = False
        domain = Domain(
            [ContinuousVariable(f"Gene {i}") for i in range(5000)], DATA.domain.class_var
        )
        self.send_signal("Data", Table.from_numpy(domain, np.zeros((2, 5000)), np.zeros(2)))
        QTest.keyClicks(self.panel.filter, "gene4321")
        assert self.panel.columns.names == ["Gene 4321"]
        self.cut("Gene 4321", "1")
        self.panel.filter.clear()
        assert self.panel.columns.rowCount() == 5000
        tick(self.panel.entered_only)
        assert self.panel.columns.names == ["Gene 4321"]

    def test_the_report_lists_the_knowledge(self):
        self.enter_all()
        self.send_signal("Rules to Keep", GivenRulesLearner("age > 65 -> ill  # <i>"))
        assert self.model()
        self.widget.create_report_html()
        for text in (
            "age:</b> The probability of &#x27;ill&#x27; only rises with it. Cut only at 40.5; 65.",
            "grade:</b> Its values are in order (low, mid, high).",
            "age &gt; 65 -&gt; ill  # &lt;i&gt;",
        ):
            assert text in self.widget.report_html

    def test_codes_for_unknown_reach_the_model_the_report_and_the_workflow(self):
        self.cut("age", "80, -9", "unknown")
        self.cut("grade", "MID, high", "unknown")
        assert [self.cell(name, "unknown").data() for name in ("age", "grade")] == [
            "-9; 80",
            "mid; high",
        ]
        settings = self.saved()
        for data in DATA, None:
            self.open(settings)
            self.send_signal("Data", data)
            learner = self.get_output("Learner", wait=120_000)
            assert learner.unknown == {"age": ["-9", "80"], "grade": ["mid", "high"]}
            model = learner(DATA)
            assert model.undecided(DATA[-1:]).all() and model.domain["grade"].values == ("low",)
        self.widget.create_report_html()
        assert "Read as unknown: mid; high." in self.widget.report_html

    def test_a_mistyped_code_stops_learning(self):
        self.cut("grade", "hgih", "unknown")
        assert "In unknown for 'grade': It has no value 'hgih'. Did you mean 'high'" in self.error()
        self.cut("grade", " ", "unknown")
        self.cut("age", "-9; n/a", "unknown")
        assert "In unknown for 'age'" in self.error()
