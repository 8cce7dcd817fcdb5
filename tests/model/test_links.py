import math

import numpy as np
import pytest

from orangecontrib.rules.model.links import LOG, LOG_ODDS

links = pytest.mark.parametrize("link", [LOG_ODDS, LOG], ids=lambda link: link.unit)
SCORES = np.random.default_rng(0).normal(0, 3, (20, 3))


@links
def test_the_formula_for_exports_is_the_inverse(link):
    for scores, expected in zip(SCORES, link.inverse(SCORES)):
        values = {"score": scores}
        for name, expression in link.formula:
            values[name] = eval(expression, {"exp": np.exp}, values)
        assert values[link.reading] == pytest.approx(expected)


@links
def test_slopes_turn_the_change_of_the_scores_into_that_of_the_total(link):
    usual, own = np.array([[0.5, -1, 2]]), np.eye(3, dtype=bool)[np.arange(20) % 3]
    change = link.total(link.inverse(SCORES)) - link.total(link.inverse(usual))
    parts = link.slopes(SCORES, usual, own) * (SCORES - usual)
    assert parts.sum(axis=1) == pytest.approx(change[own])


def test_a_tick_stands_at_its_value():
    for link, scale in (LOG_ODDS, 100), (LOG, 1):
        for total, label in link.ticks(-3, 3, fine=True):
            assert math.isclose(link.value(total) * scale, float(label))
