"""A card respects what its source was told."""

import numpy as np
import pytest

from orangecontrib.rules import ExtractedRulesLearner, ScoreCardLearner
from tests.cards import RULES, patients, typed
from tests.tables import probabilities

DATA = patients()


def told(text, **wishes):
    """Typed rules stand in for the search, so that each test has the rules that it needs."""
    learner = typed(text)
    vars(learner).update(wishes)
    return learner


def premises(source, **options):
    card = ScoreCardLearner(source, **{"target_class": "yes"} | options)(DATA)
    return [rule.premise for rule in card.rules]


@pytest.mark.parametrize("target", ["no", "yes"])
def test_turning_a_rule_round_keeps_a_column_monotone(target):
    text = "IF age ≤ 50 AND dose ≤ 6 THEN ill = no\nIF age > 70 AND dose > 3 THEN ill = yes"
    free, bound = typed(text), told(text, monotone={"age": 1, "dose": 1})
    wrong = "≤" if target == "yes" else ">"
    assert wrong in str(premises(free, target_class=target, max_rules=9, max_points=20))
    for source in bound, ExtractedRulesLearner(bound):
        card = ScoreCardLearner(source, 9, 20, target)(DATA)
        assert card.rules
        for column in 0, 1:
            raised = DATA.copy()
            with raised.unlocked():
                raised.X[:, column] *= 1.4
            assert np.all(probabilities(card, raised)[:, 1] >= probabilities(card, DATA)[:, 1])


def test_negations_and_ordered_columns():
    text = "IF job = nurse THEN ill = no"
    assert premises(typed(text)) == ["job ≠ nurse"]
    plain = premises(told(text, negations=False))
    assert plain and "≠" not in str(plain) and "not in" not in str(plain)
    text = "IF job = miner THEN ill = yes"
    assert premises(typed(text), target_class="no") == ["job ≠ miner"]
    runs = premises(told(text, ordered=["job"]), target_class="no")
    assert len(runs) == 2 and "job in {clerk, farmer}" in runs


def test_no_line_covers_fewer_rows_than_allowed():
    text = "IF age ≤ 95 THEN ill = no"
    assert premises(typed(text)) and not premises(told(text, min_coverage=100))


def test_kept_rules_come_first_and_notes_name_those_that_do_not_fit():
    keep = """
        IF dose ≤ 1 THEN ill = no
        IF job = nurse THEN ill = yes
        IF age ≤ 20 AND dose ≤ 2 THEN ill = no
        IF age > 90 THEN ill = yes
    """
    card = ScoreCardLearner(told(RULES + keep, keep=keep), 2)(DATA)
    assert [rule.premise for rule in card.rules] == ["dose > 1", "job = nurse"]
    assert card.points[1] == 0
    assert [note.partition(": ")[2] for note in card.notes] == [
        "IF age ≤ 20 AND dose ≤ 2 THEN ill = no.",
        "IF age > 90 THEN ill = yes.",
        "job = nurse.",
    ]
    assert "age > 50" in premises(told(RULES + keep, keep=keep), max_rules=4)
