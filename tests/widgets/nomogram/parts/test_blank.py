"""Reads the blank nomogram as a person with a ruler would: from its ticks and labels alone."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from Orange.data import Table
from Orange.preprocess import Continuize
from scipy.special import expit, logit

from orangecontrib.rules import Case, GivenRulesLearner, ScoreCardLearner
from orangecontrib.rules.model.restating.readable import in_raw_units
from orangecontrib.rules.widgets.kit import files
from orangecontrib.rules.widgets.nomogram.card.text import card_beside
from orangecontrib.rules.widgets.nomogram.export import blank_scene, paper_style
from orangecontrib.rules.widgets.nomogram.layout import Chart, choose_lines
from orangecontrib.rules.widgets.nomogram.parts.blank import BlankAxis, RulerRow
from orangecontrib.rules.widgets.nomogram.parts.frame import Frame
from orangecontrib.rules.widgets.nomogram.parts.risks import make_totals
from orangecontrib.rules.widgets.nomogram.scale import Scale
from tests.cards import number, tables_of
from tests.nomogram_models import GRID, random_models, table_of

pytestmark = pytest.mark.slow

KNOWN = GRID[~np.isnan(GRID).any(axis=1)][::4]


@pytest.fixture(scope="module", autouse=True)
def application():
    with files.application():
        yield


def along(ruler, scale=float):
    """A straight line from an x to the scaled number, through all the ruler's labels."""
    places = [x for x, _ in ruler.ticks]
    numbers = [scale(float(label.replace(",", ""))) for _, label in ruler.ticks]
    line = np.polynomial.Polynomial.fit(places, numbers, 1).convert()
    assert line(np.array(places)) == pytest.approx(numbers, abs=1e-6)
    return line


def fits(label, model, line, row):
    """Whether the mark with this label is the row's, by what the label says."""
    rule = model.rules[line]
    if label in ("met", "not met"):
        return rule.covers(table_of(model, [row]))[0] == (label == "met")
    variable = rule.conditions[0].variable
    value = row[model.domain.index(variable)]
    if variable.is_discrete:
        return variable.values[int(value)] in label.split(", ")
    signs = {
        ">": np.greater,
        "≥": np.greater_equal,
        "<": np.less,
        "≤": np.less_equal,
        "=": np.equal,
    }

    def holds(text, plain):
        sign, number = text.split() if " " in text else (plain, text)
        return signs[sign](value, float(number))

    return any(
        band == "known" or all(map(holds, band.split(" to "), "≥≤" if " to " in band else "="))
        for band in label.split(" or ")
        if band != "unknown"
    )


def read_with_a_ruler(parts, model, data):
    """For each total, the rows' points and what stands under them: log odds, or a log weight."""
    rulers = [index for index, part in enumerate(parts) if isinstance(part, RulerRow)]
    two, rows = len(model.class_counts) == 2, model.data_to_model_domain(data).X
    for first, total, result in zip(rulers[::3], rulers[1::3], rulers[2::3]):
        start = 0 if two else float(re.search(r"start with (\d+)", parts[first - 1].words.text)[1])
        points, sums = along(parts[first].ruler), np.full(len(rows), start, dtype=float)
        for axis in parts[first + 1 : total]:
            for index, row in enumerate(rows):
                [x] = [
                    x for x, label in axis.tracks.places[0] if fits(label, model, axis.line, row)
                ]
                assert -1e-6 < points(x) < 100 + 1e-6
                sums[index] += points(x)
        offset, slope = along(parts[total].ruler).coef
        outcome = along(
            parts[result].ruler, (lambda percent: logit(percent / 100)) if two else np.log
        )
        yield sums, outcome((sums - offset) / slope)


def blank_parts(scale):
    """They live as long as the scene, which comes first."""
    scene, _ = blank_scene(scale, paper_style(scale), "", 25)
    return scene, sorted(scene.items(), key=lambda part: part.y())


def on_screen(scale, case):
    chart = Chart(scale, case, choose_lines(scale, case), "")
    return make_totals(chart, Frame(chart, paper_style(scale), 900))


@pytest.mark.parametrize("by_column", [False, True])
@given(random_models().filter(lambda model: model.resolution.link))
def test_a_ruler_gives_the_models_probability_and_the_screens_total(by_column, model):
    scale, raw = Scale(model, 1, True, by_column), in_raw_units(model)
    printed = Scale(raw, 1, True, by_column)
    drawn = sorted({printed.owners[line] for line in printed.marks if printed.length(line)})
    if not drawn:
        return
    _scene, parts = blank_parts(scale)
    sums, readings = map(np.array, zip(*read_with_a_ruler(parts, raw, table_of(model, KNOWN))))
    expected = model(table_of(model, KNOWN), model.Probs)
    if scale.has_one_total:
        assert expit(readings[0]) == pytest.approx(expected[:, 1], abs=1e-5)
    else:  # a class without rules has its weight in words
        odds = np.log(expected[:, drawn]).T
        assert readings - readings[0] == pytest.approx(odds - odds[0], abs=1e-5)

    for row, on_paper in zip(KNOWN[::6], sums.T[::6]):
        case = Case.of_row(model, table_of(model, [row]))
        totals = on_screen(scale, case)
        if scale.has_one_total:
            assert totals.total * scale.factor == pytest.approx(on_paper[0], abs=1e-4)
            ticks = [(x, label.replace("−", "-")) for x, label in totals.total_ruler.ticks]
            at_marker = along(SimpleNamespace(ticks=ticks))(totals.axis.x(totals.score))
            assert at_marker == pytest.approx(on_paper[0], abs=1e-4)
            (start, *_), _ = tables_of(card_beside(model, 1, by_column))
            on_card = number(start[1]) + case.firing @ scale.reaches * scale.factor
            assert on_card == pytest.approx(on_paper[0], abs=0.501)
        else:  # both round to whole points
            shown = [number(totals.columns["total"][index]) for index in drawn]
            assert shown == pytest.approx(on_paper, abs=1.001)


@pytest.mark.parametrize("by_column", [False, True])
def test_a_score_card_has_its_own_total_on_screen_and_on_paper(by_column):
    data = Table("saheart")
    text = "age > 30 -> 1\nage > 50 -> 1\nfamhist = Present -> 1"
    card = ScoreCardLearner(GivenRulesLearner(text))(data)
    scale, raw = Scale(card, 1, True, by_column), in_raw_units(card)
    _scene, parts = blank_parts(scale)
    ((sums, _),) = read_with_a_ruler(parts, raw, data[:20])
    totals = [on_screen(scale, Case.of_row(card, row)).total * scale.factor for row in data[:20]]
    expected = np.transpose([rule.covers(data[:20]) for rule in card.rules]) @ card.points
    assert sums == pytest.approx(expected) and totals == pytest.approx(expected)


def test_columns_that_only_paper_joins_leave_the_total_the_same():
    data = Table("titanic")
    text = "status=first > 0.5 -> yes\nstatus=third > 0.5 -> no\nsex=female > 0.5 -> yes"
    model = GivenRulesLearner(text)(Continuize()(data))
    scale, raw = Scale(model, 1, True, by_column=True), in_raw_units(model)
    _scene, parts = blank_parts(scale)
    assert len(scale.marks) == 3 and sum(isinstance(part, BlankAxis) for part in parts) == 2
    rows = data[::100]
    ((sums, _),) = read_with_a_ruler(parts, raw, rows)
    totals = [on_screen(scale, Case.of_row(model, row)).total * scale.factor for row in rows]
    assert sums == pytest.approx(totals, abs=1e-4)
