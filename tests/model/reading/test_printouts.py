"""What other programs and our own widgets print, pasted as it is."""

import pytest
from Orange.data import Table
from sklearn.tree import DecisionTreeClassifier, export_text

from orangecontrib.rules import GivenRulesLearner, RuleTextError, read_rules

HEART = Table("heart_disease")
RULES = "gender = male and age >= 60 -> 1\nmax HR <= 120.5 -> 1\nELSE 0"
JRIP = """=== Classifier model (full training set) ===

JRIP rules:
===========

(gender = male) and (age >= 60) => diameter narrowing=1 (54.0/16.0)
(max HR <= 120.5) => diameter narrowing=1 (22.0/5.0)
 => diameter narrowing=0 (227.0/84.0)

Number of Rules : 3


Time taken to build model: 0.02 seconds
"""
TREE = DecisionTreeClassifier(max_depth=2).fit(HEART.X[:, :1], HEART.Y)
FOREIGN = {
    "PART": "PART decision list\n-----\n\ngender = male AND\nage > 39: 1 (100.0/3.0)\n\n: 0 (9.0)",
    "PART, one condition": "gender = male: 1 (100.0/3.0)",
    "J48": "J48 pruned tree\n\nage <= 39: 0 (20.0/3.0)\nage > 39\n|   gender = male: 1 (9.0)",
    "C5.0's rules": "Rule 1: (9/3, lift 2.6)\n\tage > 39\n\tgender = male\n\t->  class 1  [0.961]",
    "C5.0's short rule": "Rule 1: (100/3, lift 2.6)\n\tage > 39\n\t->  class 1  [0.961]",
    "C5.0's tree": "Decision tree:\n\nage > 39:\n:...gender = male: 1 (100/3)",
    "export_text": export_text(TREE, feature_names=["age"]),
    "rpart": "1) root 303 139 0 (0.54 0.46)\n  2) age< 54.5 144 45 0 (0.69 0.31) *",
}


def read(text):
    return read_rules(text, HEART.domain)


def test_jrips_list_reads():
    assert read(JRIP) == read(RULES)


@pytest.mark.parametrize("program", FOREIGN)
def test_another_printout_gets_a_message_that_shows_our_form(program):
    with pytest.raises(
        RuleTextError, match="as IF .* AND .* THEN diameter narrowing = 0"
    ) as caught:
        read(FOREIGN[program])
    assert "not a number" not in str(caught.value)


def test_a_printed_model_reads_with_its_threshold_and_any_note():
    model = GivenRulesLearner(RULES)(HEART).with_threshold(0.3, 1)
    model.notes += ["'age' numbers the rows.", "age is in order, so it was left out."]
    assert read(str(model)) == model.rules


@pytest.mark.parametrize("cells", ["1.90\t+0.02\t–", "2,27×\t0.62–0.74\t85%\tmoved\t\t↑"])
def test_a_tables_further_cells_are_skipped(cells):
    assert read(f"1\tIF age > 60\tTHEN diameter narrowing = 1\t{cells}") == read("age > 60 -> 1")


@pytest.mark.parametrize("cells", ["40 > age -> 0", "2\tIF age < 40", "1.9\tAND age < 70", "yes"])
def test_more_of_a_rule_is_not_taken_for_such_cells(cells):
    with pytest.raises(RuleTextError):
        read(f"IF age > 60\tTHEN diameter narrowing = 1\t{cells}")
