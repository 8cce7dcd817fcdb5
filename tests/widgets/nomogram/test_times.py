"""The time to an event: on the screen, on paper and on the card."""

import re
from copy import copy
from functools import cache
from html import unescape
from types import SimpleNamespace

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.widgets.tests.base import WidgetTest
from pytest import approx

from orangecontrib.rules import CN2EVCUnorderedLearner, save_nomogram, score_card
from orangecontrib.rules.widgets.kit.files import application
from orangecontrib.rules.widgets.nomogram.export import blank_scene, paper_style
from orangecontrib.rules.widgets.nomogram.parts.blank import RulerRow, Text
from orangecontrib.rules.widgets.nomogram.scale import Scale
from orangecontrib.rules.widgets.nomogram.times import Times
from tests.nomogram_models import clinic
from tests.widgets.nomogram.user import NomogramUser

TIMES = 12, 36, 60


@cache
def followed():
    """Smoking raises the hazard, and the drug lowers it. Follow-up ends at 100 months."""
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 2)).astype(float)
    end, leaving = rng.exponential(80 * np.exp(X @ [-1.2, 0.9])), rng.uniform(1, 150, 600)
    seen = np.minimum(leaving, 100)
    domain = Domain(
        [DiscreteVariable(name, ("no", "yes")) for name in ("smoker", "drug")],
        [ContinuousVariable("months"), DiscreteVariable("status", ("dead", "alive"))],
    )
    data = Table.from_numpy(
        domain, X, np.column_stack([np.ceil(np.minimum(end, seen)), end > seen])
    )
    return CN2EVCUnorderedLearner(target_class="dead")(data), data


def risk_at_score(model, data, score, time):
    """From one row's risk, by proportional hazards alone."""
    return 1 - (1 - model.risk(data[:1], time)[0]) ** np.exp(score - model(data[:1])[0])


class TestOnScreen(NomogramUser, WidgetTest):
    def setUp(self):
        self.model, self.data = followed()
        self.open(times=list(TIMES), horizon=36)
        self.send(self.model, self.data)

    def sent(self):
        return self.get_output(self.widget.Outputs.model, widget=self.widget)

    def type_times(self, text):
        edit = self.widget.times_edit
        edit.selectAll()
        QTest.keyClick(edit, Qt.Key_Delete)
        QTest.keyClicks(edit, text)
        QTest.keyClick(edit, Qt.Key_Return)

    def test_each_ruler_and_the_curve_give_the_models_risk(self):
        totals, own = self.totals, self.model(self.data[:1])[0]
        assert tuple(totals.rulers) == TIMES
        for time, ruler in totals.rulers.items():
            assert len(ruler.ticks) > 1
            for x, label in ruler.ticks:
                score = own + totals.axis.value(x) - totals.score
                risk = risk_at_score(self.model, self.data, score, time)
                assert 100 * risk == approx(float(label[:-1]))
        for time, risk in totals.curves.case[::40]:
            assert risk == approx(self.model.risk(self.data[:1], time)[0], abs=1e-12)
        assert self.case.probabilities[1] == approx(self.model.risk(self.data[:1], 36)[0])
        assert f"The hazard is {np.exp(own):.2f} times" in self.words

    def test_everyones_curve_is_kaplan_meiers(self):
        months, dead = self.data.Y[:, 0], self.data.Y[:, 1] == 0
        for time, risk in self.totals.curves.everyone:
            steps = [
                1 - dead[months == t].sum() / (months >= t).sum() for t in range(int(time) + 1)
            ]
            assert risk == approx(1 - np.prod(steps))

    def test_it_says_which_value_is_the_event(self):
        self.widget.create_report_html()
        assert "status = dead by 36 months" in self.widget.report_html
        assert "Risk by 60 months" in self.widget.report_html
        assert "Hazard ratio" in self.line(0).tooltip()
        for event, what in enumerate(["had the event", "was censored"]):
            index = int(np.argmax(self.data.Y[:, 1] == event))
            self.widget.row_spin.setValue(index + 1)
            assert f"The row {what} at {self.data.Y[index, 0]:g} months." in self.words

    def test_a_cut_off_sends_the_model_at_the_horizon(self):
        assert self.sent() is self.model
        assert len(self.output()) == len(self.data)
        self.widget.move_cut_off(0.3)
        for index, time in enumerate(TIMES):
            self.widget.horizon_combo.setCurrentIndex(index)
            self.widget.horizon_combo.activated.emit(index)
            assert self.sent().event_by.time == time
            assert np.array_equal(self.sent()(self.data), self.model.risk(self.data, time) >= 0.3)
            assert self.totals.cut_off_at(self.totals.cut_off_place().x()) == approx(0.3)
            # Rows that were censored early are not just dropped.
            counts, outcome = self.view.chart.cut_off.counts, self.model.outcome
            everyone = self.sent().class_counts[1] / outcome.size(outcome.counts)
            assert (counts.hits + counts.misses) / sum(counts[:4]) == approx(everyone)

    def test_what_if_outlives_a_change_of_the_times(self):
        fired = self.case.firing[0]
        self.click(0)
        self.type_times("24")
        assert self.case.firing[0] == 1 - fired
        assert tuple(self.totals.rulers) == (24,)

    def test_times_as_users_type_them(self):
        for text in "60, 12, 24", "12,24,60", "12;24;60", " 12 24  60.0,":
            self.type_times("5")
            self.type_times(text)
            assert tuple(self.totals.rulers) == (12, 24, 60)
        self.type_times("")
        assert self.widget.times == []
        assert self.model.outcome.horizon in self.totals.rulers

    @pytest.mark.slow
    def test_a_bad_time_is_named_and_stays_to_be_mended(self):
        for text, cause in {
            "12, 120": "120 is past the last follow-up, 100",
            "-1": "0 or more",
            "0": "No row had the event by",
            "2,5": "'2,5' is not a time",
            "1, 2, 3, 4": "from 1 to 3 times",
        }.items():
            self.type_times(text)
            assert cause in str(self.widget.Error.bad_times)
            assert self.widget.times_edit.text() == text and self.widget.times_edit.isEnabled()
            assert self.sent() is None and self.view.chart is None
        self.type_times("12")
        assert not self.widget.Error.active and self.sent() is self.model

    def test_the_spread_over_refits_is_one_of_risks(self):
        model, own = copy(self.model), self.model(self.data[:1])[:, None]
        model.stability = SimpleNamespace(spread=lambda _: (own - 0.5, own + 0.5))
        self.send(model, self.data)
        low, high = (risk_at_score(model, self.data, own[0, 0] + d, 36) for d in (-0.5, 0.5))
        assert f"over refits: {low:.1%} to {high:.1%}" in self.words

    def test_a_model_at_one_time_has_its_own_ruler_for_either_class(self):
        self.send(self.model.at_time(36), self.data)
        assert not self.widget.times_box.isVisible()
        assert self.view.chart.scale.event == "status = dead by 36 months"
        risk = self.model.risk(self.data[:1], 36)[0]
        for index, expected in enumerate([1 - risk, risk]):
            self.widget.target_combo.setCurrentIndex(index)
            self.widget.target_combo.activated.emit(index)
            link = self.view.chart.scale.link
            assert link.value(self.totals.score) == approx(expected)
            assert link.total(expected) == approx(self.totals.score)


def test_paper_has_a_ruler_for_each_time_under_the_total_points():
    model, data = followed()
    times = Times.of(model, TIMES)
    scale = Scale(times.drawn, 1, True, True, times)
    with application():
        scene, _ = blank_scene(scale, paper_style(scale), "Mine", 17)
        parts = sorted(scene.items(), key=lambda part: part.y())
        _, total, *rulers = (part.ruler for part in parts if isinstance(part, RulerRow))
        assert "status = dead" in [p for p in parts if isinstance(p, Text)][-1].words.text
    for time, ruler in zip(TIMES, rulers, strict=True):
        assert len(ruler.ticks) > 2
        for x, label in ruler.ticks:
            score = model(data).min() + total.axis.value(x) / scale.factor
            assert 100 * risk_at_score(model, data, score, time) == approx(float(label))


def test_the_card_gives_each_rows_risks():
    model, data = followed()
    text = unescape(re.sub("<[^>]*>", " ", score_card(model, times=TIMES)))
    start = float(re.search(r"Start with\s+\+?(\d+)", text)[1])
    points = re.findall(r"Rule (\d+):.*?\s([+−]\d+)", text, re.DOTALL)
    firing = model.firing(data)
    totals = start + sum(firing[:, int(n) - 1] * float(p.replace("−", "-")) for n, p in points)
    lookup = re.findall(r"(\d+)\s+([\d.]+)%\s+([\d.]+)%\s+([\d.]+)%", text)
    listed, *columns = np.array(lookup, dtype=float).T
    for time, column in zip(TIMES, columns):
        assert np.interp(totals, listed, column) / 100 == approx(model.risk(data, time), abs=0.01)
    assert "status = dead" in text


@pytest.mark.parametrize("blank", [False, True])
def test_a_script_sets_the_times(tmp_path, blank):
    model, _ = followed()
    save_nomogram(model, tmp_path / "a.svg", blank=blank, times=np.array([17, 43]))
    assert re.search("Risk[^<]* 43( months)?<", (tmp_path / "a.svg").read_text(encoding="utf-8"))
    with pytest.raises(ValueError, match="past the last follow-up"):
        save_nomogram(model, tmp_path / "b.svg", blank=blank, times=101)
    with pytest.raises(ValueError, match="must be numbers"):
        save_nomogram(model, tmp_path / "b.svg", blank=blank, times="12")
    with pytest.raises(ValueError, match="only for a model of the time to an event"):
        save_nomogram(clinic(), tmp_path / "b.svg", blank=blank, times=12)
    assert not (tmp_path / "b.svg").exists()
