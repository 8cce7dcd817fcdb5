import re
from copy import copy

import numpy as np
import pytest
from scipy.special import expit, softmax

from orangecontrib.rules.model import Interval
from orangecontrib.rules.widgets.nomogram import score_card
from tests.cards import number, open_entries, patients, tables_of, typed
from tests.nomogram_models import AGE, DOSE, clinic, model_of, table_of


def by_formula(card, total):
    even, divisor = re.search(r"exp\(\((\S+) − total\) / ([\d.]+)", card).groups()
    return expit((total - number(even)) / float(divisor))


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
            assert by_formula(card, total) == pytest.approx(expected[1], abs=promised)
            assert np.interp(total, keys, values) / 100 == pytest.approx(expected[1], abs=0.02)
        else:
            totals = np.sum([[number(cell) for cell in line[1:-1]] for line in ticked], axis=0)
            assert softmax(totals * per_point) == pytest.approx(expected, abs=promised)
            shares = np.interp(totals.max() - totals, keys, values)
            assert shares / shares.sum() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("resolution", ["log-linear", "naive-bayes"])
@pytest.mark.parametrize("target", [0, 1])
def test_unknown_values_and_unseen_categories_have_points(resolution, target):
    model = typed(resolution=resolution)(patients())
    card, new = score_card(model, target), patients(100, seed=1, unknown=0.4, n_jobs=5)
    (start, *lines, _), _ = tables_of(card)
    promised = float(re.search(r"at most ([\d.]+)", card)[1]) / 100
    assert promised < 0.025
    for row, expected in zip(new, model(new, model.Probs)[:, target]):
        total = number(start[1])
        for rule, points, if_unknown, _ in lines:
            entries = open_entries(card, rule.partition(": ")[2], if_unknown, row)
            if entries is not None and len(entries) == 1:
                total += number(entries[0].split()[0])
            elif entries is not None:
                total += number(points) * np.prod([float(e.split()[-1][:-1]) for e in entries])
        assert by_formula(card, total) == pytest.approx(expected, abs=promised)


def test_the_cuts_of_a_column_stand_together_and_in_order():
    ages = [([Interval(AGE, low=cut)], 1, weight) for cut, weight in ((100, 5), (9, 1), (30, 3))]
    others = [([Interval(DOSE, low=2)], 1, 4), ([Interval(DOSE, 1), Interval(AGE, 20)], 1, 2)]
    summed = model_of([*others, *ages])
    card = copy(summed)
    card.points, card.points_class = [4, 2, 5, 1, 3], 1
    card.total_counts = np.ones((16, 2))
    for model in summed, card:
        lines = [re.sub(r"☐ (Rule \d: )?", "", row[0]) for row in tables_of(score_card(model))[0]]
        assert lines[-6:-2] == ["age > 9", "age > 30", "age > 100", "dose > 2"]


def test_a_vote_has_votes_and_priors():
    (_, _, line, *_), priors = tables_of(score_card(clinic("vote")))
    assert line == ["☐ Rule 1: age > 50", "", "+2.00"]
    assert priors == [["no", "0.500"], ["yes", "0.500"]]


def test_with_a_credit_score_the_points_add_up_to_it():
    model = model_of([([Interval(AGE, low=i)], i % 2, 0.3 + i / 7) for i in range(4)])
    model = model.with_credit_score(good=0)
    (start, *lines, _), _ = tables_of(score_card(model))
    for age in np.arange(5) - 0.5:
        ticked = [start, *(line for line in lines if age > number(line[0].split(">")[1]))]
        [expected] = model.credit_score(table_of(model, [[age, 0, 0]]))
        total = sum(number(line[1]) for line in ticked)
        assert total == pytest.approx(expected, abs=len(ticked) / 2)
