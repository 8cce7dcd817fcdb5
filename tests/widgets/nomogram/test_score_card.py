import re
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.special import expit, softmax

from orangecontrib.rules.model import Interval
from orangecontrib.rules.widgets.nomogram import score_card
from tests.nomogram_models import AGE, clinic, model_of, table_of


def tables_of(card):
    tables = ElementTree.fromstring(f"<card>{card}</card>").iter("table")
    return [[[cell.text or "" for cell in row] for row in table][1:] for table in tables]


def number(text):
    return float(text.replace("−", "-").rstrip("%") or 0)


@pytest.mark.parametrize("classes", ["ny", "abc"])
def test_adding_up_by_hand_gives_the_models_probabilities(classes):
    weights = np.random.default_rng(0).uniform(0.1, 1.5, 9)
    rules = [([Interval(AGE, low=i)], i % len(classes), w) for i, w in enumerate(weights)]
    model = model_of(rules, classes=tuple(classes))
    card = score_card(model)
    (start, *lines, _), lookup = tables_of(card)
    promised = float(re.search(r"at most ([\d.]+)", card)[1]) / 100
    keys, values = np.array([[number(cell) for cell in row] for row in lookup]).T
    per_point = weights.max() / 100
    assert promised < 0.02
    for age in np.arange(10) - 0.5:
        expected = model(table_of(model, [[age, 0, 0]]), model.Probs)[0]
        ticked = [start, *(line for line in lines if age > number(line[0].split(">")[1]))]
        if len(classes) == 2:
            total = sum(number(line[1]) for line in ticked)
            assert expit(total * per_point) == pytest.approx(expected[1], abs=promised)
            assert np.interp(total, keys, values) / 100 == pytest.approx(expected[1], abs=0.02)
        else:
            totals = np.sum([[number(cell) for cell in line[1:]] for line in ticked], axis=0)
            assert softmax(totals * per_point) == pytest.approx(expected, abs=promised)
            shares = np.interp(totals.max() - totals, keys, values)
            assert shares / shares.sum() == pytest.approx(expected, abs=0.02)


def test_a_vote_has_votes_and_priors():
    (_, first, *_), priors = tables_of(score_card(clinic("vote")))
    assert first == ["☐ Rule 1: age > 50", "", "+2.00"]
    assert priors == [["no", "0.500"], ["yes", "0.500"]]
