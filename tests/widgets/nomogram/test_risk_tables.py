"""Score cards that read their risks from a table."""

from functools import cache

import numpy as np
import pytest
from pytest import approx

from orangecontrib.rules import Case
from orangecontrib.rules.widgets.kit import files
from orangecontrib.rules.widgets.nomogram.export import blank_scene, paper_style
from orangecontrib.rules.widgets.nomogram.parts.blank import RulerRow
from orangecontrib.rules.widgets.nomogram.scale import Scale
from tests.cards import bent_card

pytestmark = pytest.mark.slow
card_of = cache(bent_card)


@pytest.mark.parametrize("kind", ["two", "time"])
@pytest.mark.parametrize("target", [0, 1])
def test_the_screens_ruler_gives_the_models_probability(kind, target):
    card, data = card_of(kind)
    scale = Scale(card, target)
    assert scale.unit == "points"
    for row in data[:50]:
        case = Case.of_row(card, row)
        assert scale.link.value(scale.lead(case.scores)) == approx(card(row, card.Probs)[target])


@pytest.mark.parametrize("kind", ["two", "three", "time"])
@pytest.mark.parametrize("target", [0, 1])
def test_each_total_on_paper_has_the_models_risk_and_score(kind, target):
    card, data = card_of(kind)
    card = card.with_credit_score(good=0)
    scale = Scale(card, target, True)
    with files.application():
        scene, _ = blank_scene(scale, paper_style(scale), None, 25)
        rows = sorted((i for i in scene.items() if isinstance(i, RulerRow)), key=lambda i: i.y())
        _, totals, risks, scores = (row.ruler for row in rows)
    shown = card.resolution.target if kind == "three" else target
    points = card.firing(data) @ card.points
    if shown != card.resolution.target:  # a rule that is not met gives its points
        points = sum(card.points) - points
    for ruler, values in (
        (risks, 100 * card.decide(card.firing(data))[1][:, shown]),
        (scores, card.credit_score(data)),
    ):
        read = {round(totals.axis.value(x), 6): float(label) for x, label in ruler.ticks}
        listed = np.isin(points.round(6), list(read))
        assert listed.mean() > 0.5
        assert [read[round(p, 6)] for p in points[listed]] == approx(values[listed], abs=0.5)
