import pickle
import re
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.classification import CN2Learner
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from Orange.preprocess import Continuize, Discretize

from orangecontrib.rules.model import Interval, Missing, Rule, ValueSet
from orangecontrib.rules.model.reading.lines import read_rules
from orangecontrib.rules.model.reading.parser import RuleTextError
from tests.awkward_names import PIECES, names, value_lists

DOMAIN = Domain(
    [
        DiscreteVariable("sex", ("female", "male")),
        DiscreteVariable("genre", ("rock", "rock and roll", "jazz", ">= 3s", "Folk", "folk")),
        DiscreteVariable("state", ("married", "not married", "widowed")),
        ContinuousVariable("age"),
        ContinuousVariable("age group"),
        ContinuousVariable("dose", number_of_decimals=3),
        ContinuousVariable("starost (leta)"),
        ContinuousVariable("Size"),
        ContinuousVariable("size"),
        TimeVariable("born", have_date=True),
        TimeVariable("clock", have_time=True),
    ],
    DiscreteVariable("income", ("<=50K", ">50K", "none")),
    [StringVariable("name"), ContinuousVariable("id")],
)


def read(text):
    [rule] = read_rules(text, DOMAIN)
    return rule


@pytest.mark.parametrize(
    "text",
    [
        "if SEX=Female and AGE<=30 then INCOME=None",
        "  IF\tsex  ==  female   AND age ≤ 30.0 THEN income = none  ",
        "sex = female & age <= 30 -> income = none",
        "sex=female&&age=<3e1=>income=none",
        "(sex = female) ∧ (age ≤ 30) → none",
        "IF (sex is female AND 30 >= age), THEN (income = none).",
        "sex <> male, age <= 30,0 --> none;",
        "IF sex != male AND age <= 30 THEN income is none # why",
        "IF “sex” = ‘female’ AND 'age' ≤ 30 THEN „income“ = \"none\" // why",
        "1. IF sex in {female} AND age ≤ 30 THEN income = none",
        "2) sex not in {male} and age <= 30 -> none",
        "sex =\u0338 male and sex ∈\u0338 {male} and age <= 30 -> none",
        "R3: sex ∈ {female} and age <= 30 -> none",
        "• sex = female and age <= 30 -> none",
        "- IF sex = female AND age ≤ 40 AND age ≤ 30 AND sex is known THEN none",
        "ELSE IF age\u00a0≤\u00a030 AND sex = female THEN income = none",
        "Rule 1 - IF sex ! = male AND age < = 30 THEN income = none",
        "ii. IF sex isn’t male AND 30 > = age THEN income = none",
        "r₁: sex=female,age<=30 - > none",
        "[1] sex = {female} and age ≤ 30 ➡ none",
        "(sex = female) and (age <= 30) => income=none (470.0/126.0)",
        "IF sex = female AND age ≤ 30\tTHEN income = none\t-0.65\t470\t21.4%\t–",
        "-0.15  470  0.732  –  IF sex = female AND age ≤ 30 THEN income = none",
    ],
)
def test_spellings_of_one_rule(text):
    conditions = ValueSet(DOMAIN["sex"], frozenset([0])), Interval(DOMAIN["age"], high=30)
    assert read(text) == Rule(conditions, 2, DOMAIN)


@pytest.mark.parametrize(
    ("typed", "premise"),
    [
        ("age in [1,5)", "1 ≤ age < 5"),
        ("age in (1,5; 3]", "1.5 < age ≤ 3"),
        ("age between -1 and 5 and sex = male", "-1 ≤ age ≤ 5 AND sex = male"),
        ("5 > age >= −1", "-1 ≤ age < 5"),
        ("-5 < age", "age > -5"),
        ("1.5 < age", "age > 1.5"),
        ("age >= 2 and age > 2 and age < 9 and age <= 9", "2 < age < 9"),
        ("age >= 2 and age <= 2", "age = 2"),
        ("age > 0,125", "age > 0.125"),
        ("age > 1.234", "age > 1.234"),
        ("age > 1.234,5", "age > 1234.5"),
        ("age > 1,234.5", "age > 1234.5"),
        ("age > 1,234,567", "age > 1234567"),
        ("age > 12 000", "age > 12000"),
        ("age => 30", "age ≥ 30"),
        ("age = [30, 50)", "30 ≤ age < 50"),
        ("dose > 2.500", "dose > 2.5"),
        ("age is null", "age is missing"),
        ("state is not married", 'state = "not married"'),
        ("state is not widowed", "state ≠ widowed"),
        ("genre != {rock, jazz}", "genre not in {rock, jazz}"),
        ("born > Monday, the 15th of January 2024", "born > 2024-01-15"),
        ("born > 2024–01–05 2pm", "born > 2024-01-05 14:00:00"),
        ("age = ?", "age is missing"),
        ("sex is unknown", "sex is missing"),
        ("age is not missing", "age is known"),
        ("genre = rock and roll and age > 1", 'genre = "rock and roll" AND age > 1'),
        ("genre = rock and age > 1", "genre = rock AND age > 1"),
        ("genre==>= 3s", 'genre = ">= 3s"'),
        ("genre in (jazz; ≥3s)", 'genre in {jazz, ">= 3s"}'),
        ("genre = folk and Size > 1", "genre = folk AND Size > 1"),
        ("(Starost(leta)>1)", '"starost (leta)" > 1'),
        ("born > 31.1.2024", "born > 2024-01-31"),
        ("born > 1/31/2024 2:30 PM", "born > 2024-01-31 14:30:00"),
        ("born > 2024/2/1", "born > 2024-02-01"),
        ("born > 02/02/2024", "born > 2024-02-02"),
        ("born > Feb 1st, 2024", "born > 2024-02-01"),
        ("1 February 2024 < born", "born > 2024-02-01"),
        ("born > 2024-02-01T01:00+01:00", "born > 2024-02-01"),
        ("clock < 12:15 am", "clock < 00:15:00"),
    ],
)
def test_conditions(typed, premise):
    assert read(f"{typed} -> none").premise == premise


@pytest.mark.parametrize(
    "text", ["IF TRUE THEN income=>50K ", "ELSE >50K", "otherwise: income = >50k", "{} -> >50K"]
)
def test_default_rule(text):
    assert read(text) == Rule((), 1, DOMAIN)


def test_the_default_row_of_a_copied_rule_table():
    row = "\tOtherwise (no other rule covers the row)\tTHEN income = none\t1720\t78.1%"
    assert read(row) == Rule((), 2, DOMAIN)


@pytest.mark.parametrize(
    ("text", "word", "says"),
    [
        ("IF sexx = male THEN none", "sexx", "no column 'sexx'. Did you mean 'sex'?"),
        ("IF 1 < agee < 5 THEN none", "agee", "Did you mean 'age'?"),
        ("2. sex = femal -> none", "femal", "no value 'femal'. Did you mean 'female'?"),
        ("genre in {rock, jaz} -> none", "jaz", "'jazz'"),
        ("sex = xyz -> none", "xyz", "female, male"),
        ("sex = male -> income = non", "non", "'none'"),
        ("sex = male -> incom = none", "incom", "The target is 'income'"),
        ("SIZE > 1 -> none", "SIZE", "'Size' or 'size'"),
        ("genre = FOLK -> none", "FOLK", "'Folk' or 'folk'"),
        ("age > 1,500 -> none", "1,500", "1.5 or 1500"),
        ("age > nan -> none", "nan", "not a number"),
        ("age > 1+1 -> none", "1+1", "not a number"),
        ("born > 01/02/2024 -> none", "01/02/2024", "2024-01-02 or 2024-02-01"),
        ("born > 2020 -> none", "2020", "not a full date"),
        ("born > 30.2.2024 -> none", "30.2.2024", "not a full date"),
        ("sex > male -> none", ">", "categorical"),
        ("sex = male or age > 1 -> none", "or", "two rules"),
        ("NOT sex = male -> none", "NOT sex", "negate"),
        ("name = Ann -> none", "name", "loaded as text"),
        ("id > 3 -> none", "id", "meta"),
        ("age > 50.000 -> none", "50.000", "50 or 50000"),
        ("1\t200 < age -> none", "age", "not a number"),
        ("- 5 < age -> none", "- 5", "a bullet or a minus"),
        ("#1 IF age > 5 THEN none", "#1", "number this rule or comment it out"),
        ("age over 30 -> none", "over", "a sign such as"),
        ("age grup > 1 -> none", "age grup", "Did you mean 'age group'?"),
        ("age is greater than 3 -> none", "greater than 3", "Compare with a sign"),
        ("age = 30-50 -> none", "30-50", "between 30 and 50"),
        ("age > 30 years -> none", "30 years", "units"),
        ("age > 3 and < 5 -> none", "< 5", "Expected a column's name"),
        ("IF female THEN none", "female", "write sex = female"),
        ("IF sex = male THAN none", "THAN", "Expected AND, or THEN"),
        ("IF sex = male THEN income != none", "!=", "one class"),
        ("IF sex = male THEN none ELSE >50K", "ELSE", "a line of its own"),
        ("sex = male -> none; age > 1 -> none", "age", "a new line"),
        ("Men: IF sex = male THEN none", "Men: ", "stands before IF"),
        ("IF sex = male AND", "", "Write each rule as IF"),
        ("THEN income = none", "THEN", "no unfinished rule"),
        ("Adults (age > 18)", "Adults (age", "start it with #"),
        ("income = none -> none", "income", "after THEN"),
        ("IF sex = male", "", "THEN"),
        ("IF sex = THEN none", "", "needs a value"),
        ("IF age > THEN none", "THEN", "a number"),
        ("age > 5 and age < 3 -> none", "age > 5 and age < 3 ->", "No value of 'age'"),
        ("sex = male & sex = female ->none", "sex = male & sex = female ->", "No value"),
        ("age = ? & age > 1 ->none", "age = ? & age > 1 ->", "No value"),
    ],
)
def test_error_gives_line_word_and_cause(text, word, says):
    with pytest.raises(RuleTextError) as caught:
        read_rules(f"# first\n\n{text}", DOMAIN)
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error).startswith("Line 3: ") and says in str(error)
    assert text[error.start : error.end] == word


@pytest.mark.parametrize(
    ("column", "typed", "meanings"),
    [
        ("age", "1,250", [1.25, 1250]),
        ("age", "-1,000", [-1, -1000]),
        ("age", "999,999", [999.999, 999999]),
        ("age", "−120.120", [-120.12, -120120]),
        ("born", "01/02/1970", [86_400, 31 * 86_400]),
    ],
)
def test_the_advice_for_an_ambiguous_cut_works(column, typed, meanings):
    with pytest.raises(RuleTextError) as caught:
        read(f"{column} > {typed} -> none")
    advised = re.search(r"Write (\S+) or (\S+)\.$", caught.value.reason).groups()
    assert [read(f"{column} > {cut} -> none").conditions[0].low for cut in advised] == meanings


cuts = st.one_of(
    st.floats(allow_nan=False),
    st.integers(-1000, 100_000).map(float),
    st.datetimes(timezones=st.just(UTC)).map(datetime.timestamp),
)


@st.composite
def conditions(draw, name):
    kind = draw(st.sampled_from(["categorical", "numeric", "time"]))
    if kind == "categorical":
        variable = DiscreteVariable(name, draw(value_lists))
    elif kind == "numeric":
        variable = ContinuousVariable(name)
    else:
        variable = TimeVariable(name, have_date=draw(st.booleans()), have_time=draw(st.booleans()))
        variable.timezone = timezone(timedelta(minutes=draw(st.sampled_from([0, 330, -480]))))
    if draw(st.integers(0, 9)) == 9:
        return Missing(variable)
    if variable.is_discrete:
        return ValueSet(variable, draw(st.frozensets(st.integers(0, len(variable.values) - 1))))
    low, high = sorted([draw(cuts), draw(cuts)])
    closed = [low == high or draw(st.booleans()) for _ in range(2)]
    return Interval(variable, *(draw(st.sampled_from([end, None])) for end in (low, high)), *closed)


@st.composite
def rules(draw):
    target, *columns = draw(st.lists(names, min_size=2, max_size=5, unique=True))
    tests = [draw(conditions(name)) for name in columns]
    domain = Domain([c.variable for c in tests], DiscreteVariable(target, draw(value_lists)))
    class_index = draw(st.integers(0, len(domain.class_var.values) - 1))
    return Rule(tuple(tests[draw(st.integers(0, 1)) :]), class_index, domain)


@pytest.mark.slow
@settings(max_examples=300)
@given(rules())
def test_every_printed_rule_reads_back(rule):
    assert read_rules(str(rule), rule.domain) == [rule]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*PIECES, "sex", "age", "born", "male", "none"]), max_size=12))
def test_any_text_gives_rules_or_a_placed_error(pieces):
    text = " ".join(pieces)
    try:
        assert all(rule.domain is DOMAIN for rule in read_rules(text, DOMAIN))
    except RuleTextError as error:
        assert error.reason and 0 <= error.start <= error.end <= len(text)


@pytest.mark.parametrize(
    ("name", "prepare"),
    [("iris", None), ("iris", Discretize()), ("titanic", None), ("titanic", Continuize())],
)
def test_stock_cn2_rules_cover_the_same_rows(name, prepare):
    data = Table(name)[::5]
    data = prepare(data) if prepare else data
    stock = CN2Learner()(data).rule_list
    ours = read_rules("\n".join(map(str, stock)), data.domain)
    assert len(ours) == len(stock) > 2
    for theirs, rule in zip(stock, ours):
        assert rule.target == theirs.prediction
        assert rule.covers(data).tolist() == theirs.evaluate_data(data.X).tolist()


@pytest.mark.parametrize("classes", [('"', "# ž"), ('"a', "a. b."), ("<b>", '"<b>"')])
def test_a_quoted_class_is_read_whole(classes):
    domain = Domain([ContinuousVariable("x")], DiscreteVariable("y", classes))
    for target in 0, 1:
        rule = Rule((Interval(domain["x"], 1, None),), target, domain)
        assert read_rules(str(rule), domain) == [rule]


def test_the_start_of_an_unknown_quoted_class_is_no_class():
    domain = Domain([ContinuousVariable("x")], DiscreteVariable("y", ('"', "b")))
    with pytest.raises(RuleTextError, match='"# ž" is not a class'):
        read_rules('IF x > 1 THEN y = "# ž"', domain)
