"""A table with a time and an event as its targets, in each widget that learns or lists rules."""

import pickle
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.classification import TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.widgets.data.owselectcolumns import OWSelectAttributes
from Orange.widgets.evaluate.owpredictions import OWPredictions
from Orange.widgets.evaluate.owtestandscore import OWTestAndScore
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner
from orangecontrib.rules.model.export.json_text import to_json
from orangecontrib.rules.model.export.python import to_python
from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC
from orangecontrib.rules.widgets.owexportrules import OWExportRules
from orangecontrib.rules.widgets.owextractrules import OWExtractRules
from orangecontrib.rules.widgets.owloadrules import OWLoadRules
from orangecontrib.rules.widgets.owruleconflicts import OWRuleConflicts
from orangecontrib.rules.widgets.owruleeditor import OWRuleEditor
from orangecontrib.rules.widgets.owrulesizecurve import OWRuleSizeCurve
from orangecontrib.rules.widgets.owrulestability import OWRuleStability
from orangecontrib.rules.widgets.owruletable import OWRuleTable
from orangecontrib.rules.widgets.owsequentialcovering import OWSequentialCovering
from tests.widgets.table_models import choose

RULES = "IF smokes = yes THEN risk is higher\nIF age <= 50 THEN risk is lower"
RANDOM = np.random.default_rng(0)
AGE, SMOKES = RANDOM.uniform(30, 80, 300).round(), RANDOM.integers(0, 2, 300)
DEATH = RANDOM.exponential(1000 * np.exp((AGE <= 50) - 1.2 * SMOKES))
LOSS = RANDOM.uniform(100, 2000, 300)
DAYS, DIED = np.minimum(DEATH, LOSS).round(), DEATH <= LOSS
FEATURES = ContinuousVariable("age"), DiscreteVariable("smokes", ("no", "yes"))
#: The first fit on a machine compiles the search.
WAIT = 120_000


def patients(event=None, values=DIED):
    targets = event or DiscreteVariable("died", ("no", "yes")), ContinuousVariable("days")
    return Table.from_numpy(Domain(FEATURES, targets), np.c_[AGE, SMOKES], np.c_[values, DAYS])


PATIENTS = patients()
#: Its second value is not the event.
UNNAMED = patients(DiscreteVariable("<b>status", ("dead", "survived")), ~DIED)


@cache
def typed():
    return GivenRulesLearner(RULES)(PATIENTS)


def risk_by(time, rows):
    """Kaplan–Meier's, by its definition."""
    days, died = DAYS[rows], DIED[rows]
    steps = [died[days == t].sum() / (days >= t).sum() for t in set(days[days <= time])]
    return 1 - np.prod(1 - np.array(steps))


def errors(widget):
    return " ".join(map(str, widget.Error.active))


def report(widget):
    widget.create_report_html()
    return widget.report_html


class ManyWidgets(WidgetTest):
    """Orange's checks of a single widget run in each widget's own tests."""

    test_image_export = test_minimum_size = test_msg_base_class = test_zero_size_data = None


class TestLearners(ManyWidgets):
    def model(self, data, **inputs):
        self.send_signals([("Data", data), *inputs.items()])
        return self.get_output("Model", wait=WAIT)

    @pytest.mark.slow
    def test_a_plain_event_is_shown(self):
        self.widget = widget = self.create_widget(OWCN2EVC, stored_settings={"refine": False})
        assert self.model(PATIENTS).rules == CN2EVCUnorderedLearner()(PATIENTS).rules != []
        assert widget.target_combo.currentText() == "died = yes (automatic)"
        assert f"died = yes, in {DIED.sum()} of 300 rows" in widget.status_panel.details.text()
        assert widget.knowledge_panel.class_combo.currentText() == "risk"

    @pytest.mark.slow
    def test_another_event_is_asked_for_and_saved(self):
        coded = patients(ContinuousVariable("status"), DIED + 1)
        for data, event in (UNNAMED, "<b>status = dead"), (coded, "status = 2"):
            self.widget = widget = self.create_widget(OWCN2EVC)
            assert self.model(data) is None and "Which value" in errors(widget)
            choose(widget.target_combo, event)
            scores = self.get_output("Model", wait=WAIT)(data)
            assert scores == pytest.approx(CN2EVCUnorderedLearner()(PATIENTS)(PATIENTS))
            assert not errors(widget) and "<b>status" not in report(widget)
            saved = widget.settingsHandler.pack_data(widget)
            self.widget = self.create_widget(OWCN2EVC, stored_settings=saved)
            assert self.model(data).outcome.event(0) == event

    def test_a_third_value_is_named(self):
        self.widget = self.create_widget(OWCN2EVC)
        assert self.model(patients(ContinuousVariable("status"), DIED + SMOKES)) is None
        assert "'status' has 3 values" in errors(self.widget)

    def test_typed_rules_are_counted_once_the_event_is_named(self):
        self.widget = widget = self.create_widget(OWRuleEditor, stored_settings={"text": RULES})
        assert self.model(UNNAMED) is None and "Which value" in errors(widget)
        choose(widget.event_combo, "<b>status = dead")
        model = self.get_output("Model", wait=WAIT)
        assert model(UNNAMED) == pytest.approx(typed()(PATIENTS))
        self.process_events(lambda: widget.counts is not None)
        risk = risk_by(model.outcome.horizon, SMOKES == 1)
        assert widget.counts.lines[0][1].mean == pytest.approx(risk)
        assert f"is {risk:.1%} in its" in widget.editor.tooltip_at(next(widget.editor.rows()).top)
        widget.grab()

    def test_the_editor_takes_a_models_rules_and_its_event(self):
        model = GivenRulesLearner(RULES, target_class="dead")(UNNAMED)
        for given in model, model.at_time(365):
            self.widget = self.create_widget(OWRuleEditor)
            assert self.model(UNNAMED, Model=given)(UNNAMED) == pytest.approx(model(UNNAMED))

    def test_textbook_learners_need_classes(self):
        tree = {"Learner": TreeLearner()}
        for kind, inputs in (OWSequentialCovering, {}), (OWExtractRules, tree):
            self.widget = self.create_widget(kind)
            assert self.model(PATIENTS, **inputs) is None
            assert "needs classes" in errors(self.widget)
            self.widget.create_report_html()

    def test_conflicts_need_classes(self):
        self.widget = self.create_widget(OWRuleConflicts)
        for model in typed(), typed().at_time(365):
            self.send_signals([("Model", model), ("Data", PATIENTS)])
            assert self.get_output("Data", wait=WAIT) is None
            assert "classes" in errors(self.widget)

    @pytest.mark.slow
    def test_the_size_curve(self):
        self.widget = self.create_widget(OWRuleSizeCurve, stored_settings={"folds": 2})
        assert self.model(UNNAMED) is None and "Which value" in errors(self.widget)
        assert self.model(UNNAMED, Learner=CN2EVCUnorderedLearner(target_class="dead")).rules
        assert self.widget.curve.discrimination[-1] > 0.6
        assert "concordance" in self.widget.plot.auc_plot.getAxis("left").labelText.lower()
        self.widget.create_report_html()

    @pytest.mark.slow
    def test_stability(self):
        self.widget = widget = self.create_widget(OWRuleStability, stored_settings={"refits": 10})
        model = self.model(PATIENTS, Learner=GivenRulesLearner(RULES))
        effects = widget.view.sheet.columns[-1]
        assert effects.title.startswith("Hazard ratio") and "line is at 1" in effects.tooltip
        assert effects[0].text.startswith(f"{np.exp(model.rules[0].weight):.2f}")
        widget.grab()

    @pytest.mark.slow
    def test_with_oranges_own_widgets(self):
        flat = PATIENTS.transform(Domain([*FEATURES, *PATIENTS.domain.class_vars]))
        self.widget = select = self.create_widget(OWSelectAttributes)
        self.send_signal("Data", flat)
        select.move_from_to(select.used_attrs_view, select.class_attrs_view, [2, 3])
        data = self.get_output("Data")
        self.widget = self.create_widget(OWCN2EVC)
        model, learner = self.model(data), self.get_output("Learner")

        self.widget = score = self.create_widget(OWTestAndScore, stored_settings={"n_folds": 0})
        self.send_signal("Data", data)
        self.send_signal("Learner", learner, 0)
        self.get_output("Evaluation Results", wait=WAIT)
        table = score.score_table.model
        figures = {
            table.headerData(i, Qt.Horizontal): table.index(0, i).data()
            for i in range(table.columnCount())
        }
        assert not errors(score) and 0.6 < float(figures["Concordance"]) < 0.8

        for predictor, expected in (
            (model, model(data)),
            (model.at_time(365), model.risk(data, 365)),
        ):
            self.widget = self.create_widget(OWPredictions)
            self.send_signal("Data", data)
            self.send_signal("Predictors", predictor, 0)
            self.widget.shown_probs = OWPredictions.MODEL_PROBS
            self.widget.commit()
            assert not errors(self.widget)
            metas = self.get_output("Predictions").metas.astype(float)
            assert any(np.allclose(column, expected) for column in metas.T)


class TestRuleTable(ManyWidgets):
    def show(self, model, data, *lines):
        self.widget = self.create_widget(OWRuleTable)
        self.send_signals([("Model", model), ("Data", data)])
        self.widget.show()
        view = self.widget.view
        for line in lines:
            where = view.visualRect(view.model().index(line, 1)).center()
            QTest.mouseClick(view.viewport(), Qt.LeftButton, Qt.ControlModifier, where)
        self.widget.grab()
        return self.widget.plot.chart

    def column(self, name):
        sheet = self.widget.sheet
        return [cell.text for cell in sheet.columns[sheet.index_of(name)].cells]

    def check_curves(self, chart, *groups):
        for curve, rows in zip(chart.curves, groups, strict=True):
            assert list(curve.at_risk) == [np.sum(DAYS[rows] >= time) for time in chart.ticks]
            tops = dict(zip(curve.times, curve.risks))
            assert [*tops.values()] == pytest.approx([risk_by(time, rows) for time in tops])
            last = min(DAYS[rows].max(), chart.end)
            assert 0.9 * last <= curve.times[-1] <= last
        assert 0.01 < np.mean(DAYS[np.any(groups, axis=0)] >= chart.end) < 0.05

    def test_the_figures(self):
        model, groups = typed(), (SMOKES == 1, AGE <= 50, AGE > 0)
        self.check_curves(self.show(model, PATIENTS), AGE > 0)
        assert self.column("weight") == [f"{np.exp(rule.weight):.2f}" for rule in model.rules]
        assert self.column("events") == [str(DIED[rows].sum()) for rows in groups]
        *risks, overall = (f"{risk_by(model.outcome.horizon, rows):.1%}" for rows in groups)
        assert self.column("accuracy") == self.column("accuracy on data") == risks
        assert self.column("lift") == self.column("lift on data") == [overall] * 2

    def test_a_rules_curve_is_from_the_data(self):
        half = np.arange(300) < 150
        chart = self.show(typed(), PATIENTS[:150], 0)
        self.check_curves(chart, half & (SMOKES == 1), half & (SMOKES == 0))
        assert "on Data" in chart.note and "<img" in report(self.widget)
        assert len(self.get_output("Selected Data")) == SMOKES[half].sum()
        assert len(self.get_output("Rules")) == 2
        assert self.get_output("Rule Features").Y.shape == (150, 2)

    @pytest.mark.slow
    def test_without_follow_up_the_curve_is_from_the_model(self):
        saved = pickle.loads(pickle.dumps(typed()))
        for data in None, PATIENTS[:0], PATIENTS.transform(Domain(FEATURES)):
            chart = self.show(saved, data, 0)
            self.check_curves(chart, SMOKES == 1, SMOKES == 0)
            assert "training rows" in chart.note
        assert "'days'" in str(self.widget.Information.no_classes)

    def test_several_rules_draw_the_rows_that_are_output(self):
        either = (SMOKES == 1) | (AGE <= 50)
        self.check_curves(self.show(typed(), PATIENTS, 0, 1), either, ~either)
        choose(self.widget.mode_combo, "no selected rule covers")
        self.check_curves(self.widget.plot.chart, ~either, either)

    def test_a_rule_that_covers_no_row(self):
        chart = self.show(typed(), PATIENTS[SMOKES == 0], 0)
        assert not chart.curves[0].at_risk.any() and self.column("accuracy on data")[0] == "–"

    @pytest.mark.slow
    def test_unknown_times_are_counted_and_negative_ones_refused(self):
        data = PATIENTS.copy()
        with data.unlocked():
            data.Y[:7, 1] = np.nan
        chart = self.show(typed(), data)
        self.check_curves(chart, np.arange(300) >= 7)
        assert "is unknown: 7." in chart.note
        with data.unlocked():
            data.Y[9, 1] = -1
        for model in typed(), typed().at_time(365):
            self.show(model, data)
            assert "negative or infinite in row 10" in errors(self.widget)
            assert self.get_output("Data") is None

    def test_copied_rules_can_be_pasted(self):
        self.show(typed(), PATIENTS)
        self.widget.copy_button.click()
        assert GivenRulesLearner(QApplication.clipboard().text())(PATIENTS).rules == typed().rules

    def test_a_model_for_one_time_respects_censoring(self):
        assert self.show(typed().at_time(700), PATIENTS, 0) is None
        risk = f"{risk_by(700, SMOKES == 1):.3f}"
        assert self.column("accuracy")[0] == self.column("accuracy on data")[0] == risk


class TestFiles(ManyWidgets):
    def test_code_is_for_the_horizon(self):
        self.widget = widget = self.create_widget(OWExportRules, stored_settings={"form": "python"})
        model, field = typed(), widget.controls.horizon
        self.send_signal("Model", model)
        assert widget.preview.text == to_python(model.at_time(float(field.placeholderText())))
        for text, cause in ("1,825", "plain number"), ("9000", "last follow-up"), ("-1", "0 or"):
            field.setText(text)
            assert cause in errors(widget) and not widget.save_button.isEnabled()
        field.setText("365")
        assert widget.preview.text == to_python(model.at_time(365))
        for form in "SQL", "Workbook":
            choose(widget.form_combo, form)
            assert "smokes" in widget.preview.text and "365" in report(widget)
        self.send_signal("Model", model.at_time(700))
        assert widget.horizon_box.isHidden() and "700" in widget.preview.text

    def test_json_is_for_every_time(self):
        self.widget = self.create_widget(OWExportRules, stored_settings={"form": "json"})
        self.send_signal("Model", typed())
        assert self.widget.horizon_box.isHidden() and self.widget.preview.text == to_json(typed())
        path = Path(self.enterContext(TemporaryDirectory()), "rules.json")
        for model in typed().at_time(365).with_threshold(0.2, "yes"), typed():
            path.write_text(to_json(model), "utf-8")
            self.widget = self.create_widget(OWLoadRules, stored_settings={"path": str(path)})
            self.widget.load()
            assert self.get_output("Model")(PATIENTS) == pytest.approx(model(PATIENTS))
        assert "died = yes" in self.widget.status_panel.details.text()
