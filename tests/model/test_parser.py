import pickle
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
from orangecontrib.rules.model.parser import RuleTextError
from orangecontrib.rules.model.reading import read_rules

DOMAIN = Domain(
    [
        DiscreteVariable("sex", ("female", "male")),
        DiscreteVariable("genre", ("rock", "rock and roll", "jazz", ">= 3s", "Folk", "folk")),
        ContinuousVariable("age"),
        ContinuousVariable("starost (leta)"),
        ContinuousVariable("Size"),
        ContinuousVariable("size"),
        TimeVariable("born", have_date=True),
        TimeVariable("clock", have_time=True),
    ],
    DiscreteVariable("income", ("<=50K", ">50K", "none")),
    [StringVariable("name")],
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
        "R3: sex ∈ {female} and age <= 30 -> none",
        "• sex = female and age <= 30 -> none",
        "- IF sex = female AND age ≤ 40 AND age ≤ 30 AND sex is known THEN none",
        "ELSE IF age\u00a0≤\u00a030 AND sex = female THEN income = none",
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
        ("age > 1,500 -> none", "1,500", "1.500 or 1500"),
        ("age > nan -> none", "nan", "not a number"),
        ("age > 1+1 -> none", "1+1", "not a number"),
        ("born > 01/02/2024 -> none", "01/02/2024", "2024-01-02 or 2024-02-01"),
        ("born > 2020 -> none", "2020", "not a full date"),
        ("born > 30.2.2024 -> none", "30.2.2024", "not a full date"),
        ("sex > male -> none", ">", "categorical"),
        ("sex = male or age > 1 -> none", "or", "two rules"),
        ("NOT sex = male -> none", "NOT sex", "negate"),
        ("name = Ann -> none", "name", "meta"),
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


PIECES = [
    *(
        "a",
        "A",
        "x",
        "5",
        "1.5",
        "1,500",
        "é",
        "ß",
        "😀",
        " ",
        "  ",
        "\t",
        "\n",
        "\u2028",
        "\u00a0",
    ),
    *("AND", "and", "IF", "THEN", "else", "default", "true", "is", "missing", "in", "between"),
    *("=", ">", "<", "≤", "->", "-", ".", ",", "#", "//", "&", "?", '"', "'", "“", "\\", "{", "}"),
    *("(", ")", "(rescaled)", "<b>", "a=False", "x > 5", ">= 3s", "\ufeff", "inf", "seconds"),
]
names = st.one_of(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join),
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map(" ".join),
    st.text(min_size=1, max_size=4),
)
value_lists = st.lists(names, min_size=1, max_size=5, unique=True)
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
