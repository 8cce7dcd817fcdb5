"""Reads the blank nomogram as a person with a ruler would: from its ticks and labels alone."""

import numpy as np
import pytest
from hypothesis import given
from scipy.special import expit, logit

from orangecontrib.rules import Case
from orangecontrib.rules.widgets.nomogram import files
from orangecontrib.rules.widgets.nomogram.export import paper_style
from orangecontrib.rules.widgets.nomogram.layout import Scale, choose_lines
from orangecontrib.rules.widgets.nomogram.parts.blank import Page, Ruler
from orangecontrib.rules.widgets.nomogram.parts.marks import MarkLabels
from tests.nomogram_models import GRID, clinic, random_models, table_of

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


@pytest.mark.parametrize("by_column", [False, True])
@given(random_models().filter(lambda model: model.resolution.is_log_odds))
def test_a_ruler_gives_the_models_probability(by_column, model):
    scale = Scale(model, 1, by_column=by_column)
    lines = choose_lines(scale, Case.typical(model))
    drawn = {model.rules[line].target for line in lines if scale.length(line)}
    if not drawn:
        return
    parts = Page(scale, lines, paper_style(scale), 900).parts("")
    rulers = [index for index, part in enumerate(parts) if isinstance(part, Ruler)]
    two, readings = scale.has_probability_scale, []
    for first, total, result in zip(rulers[::3], rulers[1::3], rulers[2::3]):
        points, sums = along(parts[first]), np.zeros(len(KNOWN))
        for axis in parts[first + 1 : total]:
            for index, row in enumerate(KNOWN):
                [x] = [x for x, label in axis.marks if fits(label, model, axis.line, row)]
                assert -1e-6 < points(x) < 100 + 1e-6
                sums[index] += points(x)
        start, slope = along(parts[total]).coef
        outcome = along(parts[result], (lambda percent: logit(percent / 100)) if two else np.log)
        readings.append(outcome((sums - start) / slope))
    expected = model(table_of(model, KNOWN), model.Probs)
    if two:
        assert expit(readings[0]) == pytest.approx(expected[:, 1], abs=1e-5)
    else:  # a class without rules has its weight in words
        odds = np.log(expected[:, sorted(drawn)]).T
        assert np.array(readings) - readings[0] == pytest.approx(odds - odds[0], abs=1e-5)


@pytest.mark.parametrize("n_marks", [2, 5, 40])
def test_crowded_labels_stay_apart_and_whole(n_marks):
    marks = [(400 + index, f"a rather long category {index}") for index in range(n_marks)]
    placed = MarkLabels(marks, paper_style(Scale(clinic(), 1)), 100, 900).placed
    assert sorted((x, label.text) for x, _, label, _ in placed) == marks
    for side in (-1, 1):
        edges = [e for _, s, label, left in placed if s == side for e in (left, left + label.width)]
        assert edges == sorted(edges) and edges[0] > 99 and edges[-1] < 901
