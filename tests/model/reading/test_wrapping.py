"""Rules over several lines."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.rules import RuleTextError, read_rules
from orangecontrib.rules.model.reading.lines import RuleReader

DOMAIN = Table("heart_disease").domain
RULE = "IF gender = male AND age ≥ 60 AND thal ≠ normal THEN diameter narrowing = 1"
OTHER = "age < 40 -> 0"


def read(text):
    return read_rules(text, DOMAIN)


@pytest.mark.parametrize(
    "text",
    [
        "IF gender = male\nAND age >= 60\nAND thal != normal\nTHEN diameter narrowing = 1",
        "1. if gender = male and\r\n\tage >= 60 and\r\n\tthal != normal then\r\n\t1",
        "IF\n  gender = male\nAND\n  age >= 60\nAND\n  thal != normal\nTHEN\n  1",
        "gender = male,\nage >= 60,\nthal != normal\n-> 1",
        "gender = male\n& age => 60\n& thal != normal\n=> 1",
        "IF (\n(gender = male) && age >= 60 & thal in {\nfixed defect,\nreversable defect\n}\n)→1",
        "IF gender = male # then\n# age > 7 AND\nAND age >= 60 // x\nAND thal != normal -> 1 # y",
        "IF gender = male AND\n\nage >= 60 AND\n\nthal != normal\n\n-> 1",
        "gender = male\n\nand age >= 60 and thal != normal\n\nthen 1",
    ],
)
def test_it_reads_as_on_one_line_and_leaves_its_neighbours_alone(text):
    assert read(f"{OTHER}\n{text}\n{OTHER}\n=> 0") == read(f"{OTHER}\n{RULE}\n{OTHER}\nELSE 0")


@given(st.lists(st.sampled_from([" ", "\n", "\n\t", " # and\n", "\n\n"]), min_size=8, max_size=8))
def test_a_line_may_end_at_either_side_of_any_joining_word(gaps):
    text = "IF{}gender = male{}AND{}age ≥ 60{}AND{}thal ≠ normal{}THEN{}1{}".format(*gaps)
    assert read(f"{text}\n{text}\nELSE\n0") == read(f"{RULE}\n{RULE}\nELSE 0")


@pytest.mark.parametrize(
    ("text", "number", "word", "says"),
    [
        ("IF gendr = male\nAND age > 60\nTHEN 1", 1, "gendr", "Did you mean 'gender'?"),
        ("IF age > 60 # old\n\nAND gender = mal\nTHEN 1", 3, "mal", "began on line 1"),
        ("IF age > 60\nOR age < 30\nTHEN 1", 2, "", "no OR"),
        ("IF age > 60\nAND gender = male", 2, "", "THEN"),
        ("IF age > 60 THEN 1\nAND gender = male", 2, "AND", "no unfinished rule"),
        ("IF age > 60\nTHEN 1\nTHEN 0", 3, "THEN", "no unfinished rule"),
        ("IF age > 60\ngender = male -> 1", 1, "", "Expected AND, or THEN"),
        ("IF age > 60 AND\n2. IF gender = male THEN 1", 1, "", "Expected a column"),
        ("age > 60 AND\n\ngender = male -> 1", 1, "", "Expected a column"),
        ("age > 60\n\n-> 1", 1, "", "THEN"),
        ("gendr is male and\nage > 60 -> 1", 1, "gendr", "no column"),
        ("gendr is male\nthen 1", 1, "gendr", "no column"),
    ],
)
def test_one_error_stands_at_the_word_at_fault(text, number, word, says):
    lines = list(RuleReader(DOMAIN).lines(text))
    assert [line.number for line in lines] == list(range(1, text.count("\n") + 2))
    ((line, error),) = [(line, line.error) for line in lines if line.error]
    assert (line.number, error.line) == (number, number) and says in error.reason
    assert word in line.text[error.start : error.end] and error.end <= len(line.text)


def test_a_hash_in_a_name_is_no_comment():
    kind = DiscreteVariable("kind", ("a", "a #1", "then x"))
    domain = Domain([kind, ContinuousVariable("x")], DiscreteVariable("y", ("no", "yes")))
    for typed, value in ("a #1", 1), ('"a #1"', 1), ('"then x"', 2):
        (rule,) = read_rules(f"IF kind = {typed}\nAND x > 1\nTHEN yes", domain)
        assert rule.conditions[0].values == {value}


def test_a_rule_may_have_any_number_of_lines():
    lines = ["IF age > 0", *(f"AND age => {n}" for n in range(500))]
    assert read("\n".join([*lines, "THEN 1"])) == read("age >= 499 -> 1")
    with pytest.raises(RuleTextError, match="Line 501"):
        read("\n".join(lines))
