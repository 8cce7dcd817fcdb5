"""A card respects what its source was told."""

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.rules import CN2EVCUnorderedLearner, ExtractedRulesLearner, ScoreCardLearner
from tests.cards import RULES, patients, typed
from tests.tables import category, cuts, probabilities, table

DATA = patients()


def told(text, **knowledge):
    """Typed rules stand in for the search, so that each test has the rules that it needs."""

    class Told(CN2EVCUnorderedLearner):
        def __call__(self, data, progress_callback=None):
            return typed(text)(data)

    return Told(**knowledge)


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


@pytest.mark.slow
@pytest.mark.parametrize("target", ["0", "1"])
def test_a_card_from_the_main_learner_respects_all_that_it_was_told(target):
    data = Table("heart_disease")
    source = CN2EVCUnorderedLearner(
        monotone={"Age": 1, "max HR": -1, "ST by exercise": 1, "slope peak exc ST": 1},
        cuts={"ST by exercise": [1, 2.5], "max HR": [150]},
        ordered=["slope peak exc ST"],
        keep="IF age > 60 THEN diameter narrowing = 1",
        negations=False,
    )
    card = ScoreCardLearner(source, 8, 9, target)(data)
    text = " ".join(rule.premise for rule in card.rules)
    assert len(card.rules) > 4 and "≠" not in text and "not in" not in text
    assert f"age {'>' if target == '1' else '≤'} 60" in [rule.premise for rule in card.rules]
    assert {*cuts(card, "ST by exercise")} <= {1, 2.5} and {*cuts(card, "max HR")} <= {150}
    for name, sign in source.monotone.items():
        column = data.domain.index(name.replace("Age", "age"))
        moved, risks = data.copy(), []
        for value in np.unique(data.X[:, column])[::sign]:
            with moved.unlocked():
                moved.X[:, column] = value
            risks.append(probabilities(card, moved)[:, 1])
        assert np.diff(risks, axis=0).min() > -1e-12


@pytest.mark.parametrize("target", [0, 1])
def test_a_grade_that_no_row_had_keeps_its_place_in_the_order(target):
    rng, grade = np.random.default_rng(0), category("grade", 6)
    grades = rng.choice([0, 1, 2, 3, 5], 2000)
    data = table({grade: grades}, rng.random(2000) < 0.1 + 0.15 * grades)
    source = CN2EVCUnorderedLearner(monotone={"grade": 1}, ordered=["grade"])
    card = ScoreCardLearner(source, target_class=target)(data)
    risks = probabilities(card, table({grade: range(6)}, [0] * 6))[:, 1]
    assert np.diff(risks).min() > -1e-12 and risks[-1] - risks[0] > 0.5
