"""Numeric targets and graded rules: on the screen, on paper and on the card."""

import re
from datetime import timedelta, timezone
from html import unescape

import numpy as np
import pytest
from AnyQt.QtCore import QPointF, Qt
from AnyQt.QtTest import QTest
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable
from Orange.widgets.tests.base import WidgetTest
from pytest import approx

from orangecontrib.rules import save_nomogram, score_card
from orangecontrib.rules.model import Interval, Missing, Rule, RuleModel, ValueSet
from orangecontrib.rules.model.conditions import Ramp
from orangecontrib.rules.model.resolutions import Linear
from orangecontrib.rules.model.text import spell_cut
from orangecontrib.rules.widgets.kit.files import application
from orangecontrib.rules.widgets.nomogram.export import paper_style
from orangecontrib.rules.widgets.nomogram.parts.blank import BlankAxis, Page, RulerRow
from orangecontrib.rules.widgets.nomogram.scale import Scale
from orangecontrib.rules.widgets.nomogram.slopes import round_values
from tests.nomogram_models import AGE, DOSE, SMOKER, clinic, model_of, table_of
from tests.widgets.nomogram.user import NomogramUser

DOMAIN = Domain([AGE, DOSE, SMOKER], ContinuousVariable("cost"))
RULES = [
    ([Ramp(AGE, 20, 60)], 400),
    ([Ramp(AGE, 50, 90)], -300),
    ([Interval(AGE, low=40)], 50),
    ([Ramp(DOSE, 10, 0), ValueSet(SMOKER, frozenset({2}), share=0.25)], -200),
]


def costs(rules=RULES, unit=1.0, origin=1000.0):
    tally = np.array([100, origin, 300 * unit])
    made = [Rule(tuple(c), int(w > 0), DOMAIN, w * unit, tally, origin) for c, w in rules]
    return RuleModel(DOMAIN, made, Linear(np.array([origin]), 120 * unit), tally)


def number(text):
    return float(re.sub("[^-0-9.]", "", text.replace("−", "-")))


class TestOnScreen(NomogramUser, WidgetTest):
    def setUp(self):
        self.open()
        self.model = costs()
        self.data = Table.from_list(DOMAIN, [[30, 5, 0, 1234], [np.nan, 5, 2, np.nan]])
        self.send(self.model, self.data)

    def test_a_number_is_read_on_its_own_scale(self):
        assert "predicts 1,100, and the row's cost is 1,234." in self.words
        for x, label in self.totals.value_ruler.ticks:
            assert self.totals.axis.value(x) == approx(number(label))
        assert self.totals.score == approx(1100)
        assert self.output().X[0] == approx([100, 0, 0, 0])
        tips = [line.tooltip() for line in self.view.rule_lines]
        self.widget.create_report_html()
        said = " ".join([self.words, *tips, re.sub("<[^>]*>", "", self.widget.report_html)])
        assert "± 120" in said and not re.search("(?i)probabilit|accura|class|odds", said)

    def test_the_controls_for_classes_go_and_come_back(self):
        widget = self.widget
        self.send(clinic())
        widget.move_cut_off(0.3)
        self.send(self.model)
        assert not widget.target_combo.isVisible() and not widget.source_combo.isVisible()
        assert self.get_output(widget.Outputs.model) is self.model
        self.send(clinic())
        assert widget.target_combo.isVisible() and widget.source_combo.isVisible()
        assert self.get_output(widget.Outputs.model).threshold == (0.3, 1)

    def test_an_unknown_value_gives_a_range_of_numbers(self):
        self.next_row()
        assert "the predicted cost could be from 900 to 1,275" in self.words

    def test_a_graded_marker_follows_the_mouse_and_makes_the_other_conditions_hold(self):
        line, port = self.line(3), self.view.rules.viewport()
        QTest.mousePress(port, Qt.LeftButton, pos=self.point(3))
        for part in (0.3, 0.8):
            x = line.unmet_x + part * (line.met_x - line.unmet_x)
            QTest.qWait(20)  # pyqtgraph drops moves that come too fast
            QTest.mouseMove(port, self.point(3, x))
            assert self.case.firing[3] == approx(part, abs=0.03)
        QTest.mouseRelease(port, Qt.LeftButton, pos=self.point(3))
        assert self.case.values == approx({"age": 30, "dose": 2, "smoker": 2}, abs=0.3)

    def test_a_click_on_the_words_turns_a_partly_firing_rule_off(self):
        self.click(0, 60)
        assert self.case.possible and self.case.firing[0] == 0 and self.case.values["age"] <= 20

    def test_a_column_that_turns_back_has_a_track_for_each_way(self):
        self.open(view_by="columns")
        self.send(self.model, self.data)
        line = self.line(0)
        assert len(line.tracks.places) == 2
        top = line.marker.y()
        for places, offset in zip(line.tracks.places, line.tracks.offsets):
            for x, text in places:
                point = line.mapToScene(QPointF(x, top + offset))
                pos = self.view.rules.mapFromScene(point)
                QTest.mouseClick(self.view.rules.viewport(), Qt.LeftButton, pos=pos)
                assert self.case.values["age"] == approx(number(text), abs=1)
        self.type_value("age", "75")
        assert line.marker.y() == approx(top + line.tracks.offsets[1])
        seen = set()
        for _ in line.marks:
            line.step_marker()
            seen.add(self.case.values["age"])
        assert {20, 40, 60, 90} <= seen

    def test_a_model_without_rules_shows_its_mean(self):
        self.send(costs([]))
        assert "predicts 1,000" in self.words and self.totals.value_ruler.ticks


def read_mark(axis, value):
    """The x of a value, from the printed labels alone."""
    for places in axis.tracks.places:
        stops = []
        for x, text in places:
            found = [float(n) for n in re.findall(r"[\d.]+", text)]
            stops += [(n + 1e-9 * (text[0] == ">" and n == found[0]), x) for n in found]
            if text[0] in "≤<" and value < found[0] and text[0] == "≤":
                return x
            if text[0] == "≥" and value > found[0]:
                return x
        if stops and min(stops)[0] <= value <= max(stops)[0]:
            return np.interp(value, *zip(*sorted(stops)))
    raise AssertionError(f"{value} has no place")


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("by_column", [False, True])
def test_paper_gives_the_models_prediction(seed, by_column):
    rng = np.random.default_rng(seed)
    rules = [
        ([Ramp(AGE, *rng.choice(np.arange(10.0, 100, 10), 2, replace=False))], rng.normal(0, 300))
        for _ in range(3)
    ]
    rules += [([Interval(AGE, low=45)], rng.normal(0, 100)), ([Missing(AGE)], 70)] * by_column
    rules += [([Ramp(AGE, 4, 8)], 90), ([Ramp(AGE, 92, 96)], 90)]
    model = costs(rules)
    with application():
        scale = Scale(model, 0, True, by_column)
        page = Page(scale, list(scale.marks), paper_style(scale), 900)
        parts = page.parts("")
    total, reading = [part.ruler for part in parts if isinstance(part, RulerRow)][1:]
    (x0, first), *_, (x1, last) = sorted(reading.ticks)
    for age in rng.uniform(0, 110, 25):
        axes = [part for part in parts if isinstance(part, BlankAxis)]
        x = total.axis.x(sum(page.points.axis.value(read_mark(axis, age)) for axis in axes))
        read = number(first) + (x - x0) / (x1 - x0) * (number(last) - number(first))
        assert read == approx(model(table_of(model, [[age, 0, 0]]))[0])


def test_the_card_lists_a_ramp_and_adds_up_to_the_prediction():
    text = unescape(score_card(costs()))
    assert "The total is the predicted cost" in text and "probability" not in text
    listed = re.findall(r"at ([^:<]{1,8}): ([+−]?\d+)", text)
    assert listed[:5] == [
        ("≤ 20", "0"),
        ("30", "+100"),
        ("40", "+200"),
        ("50", "+300"),
        ("≥ 60", "+400"),
    ]
    assert ("≤ 0", "−200") in listed and "× 0.250" in text


@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_a_card_for_classes_lists_a_ramps_points(classes):
    model = model_of([([Ramp(AGE, 20, 60)], 1, 2.0)], classes=tuple(classes))
    assert "at 40: +50" in score_card(model)


@pytest.mark.parametrize(
    ("unit", "origin", "effect", "prediction"),
    [(1e-5, 0.01, "+0.00400", "0.01000"), (1e3, 2.5e6, "+400,000", "2,500,000")],
)
def test_the_digits_suit_the_unit(unit, origin, effect, prediction):
    scale = Scale(costs(unit=unit, origin=origin), 0)
    assert (scale.number(scale.weights[0], True), scale.reading(origin)) == (effect, prediction)


def test_the_ticks_of_dates_are_whole_days():
    ramp = Ramp(TimeVariable("day", have_date=1), 86400 * 19003.0, 86400 * 19000.0)
    assert [value / 86400 for value, _ in round_values(ramp, 100)] == [19002, 19001]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"points": True}, {"blank": True, "greyscale": True}])
def test_a_numeric_model_is_saved(tmp_path, options):
    save_nomogram(costs(), tmp_path / "n.svg", **options)
    text = (tmp_path / "n.svg").read_text(encoding="utf-8")
    assert "cost" in text and "robabilit" not in text


@pytest.mark.parametrize("hours", [-8, 0, 5.5, 12])
def test_the_dates_on_a_slope_are_midnights_in_the_columns_zone(hours):
    day = TimeVariable("day", have_date=1, have_time=1)
    day.timezone = timezone(timedelta(hours=hours))
    texts = [spell_cut(day, value) for value, _ in round_values(Ramp(day, 1.6e9, 1.65e9), 6)]
    assert texts
    assert all(re.fullmatch(r"202\d-\d\d-\d\d", text) for text in texts)
