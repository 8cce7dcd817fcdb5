import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, TimeVariable

from orangecontrib.rules import read_rules
from orangecontrib.rules.model import Ramp, Rule
from orangecontrib.rules.model.reading import RuleTextError
from orangecontrib.rules.model.reading.completion import Completions

NAMES = "age", "dose", "rises", "age rises", "age rises from 1 to 2"
FEATURES = [
    *map(ContinuousVariable, NAMES),
    TimeVariable("day", have_date=1),
    DiscreteVariable("trend", ("rises", "falls from 3 to 2", "higher")),
]
PRICES = Domain(FEATURES, ContinuousVariable("price"))
CLASSES = Domain(FEATURES, DiscreteVariable("y", ("higher", "no")))
ENDS = st.lists(st.floats(-1e15, 1e15), min_size=2, max_size=2, unique=True)


@given(st.sampled_from(FEATURES[:-1]), ENDS, st.sampled_from([PRICES, CLASSES]), st.booleans())
def test_a_printed_rule_reads_back(variable, ends, domain, target):
    rule = Rule((Ramp(variable, *ends),), int(target), domain)
    assert read_rules(str(rule), domain) == [rule]


@pytest.mark.parametrize(
    "text",
    [
        "if AGE  Rises  FROM 30 To 60.5 then Price IS Higher.",
        "age rises 30 to 60,5 -> higher",
        "(age rises from30 to60.5) => price = higher  # why",
        "Prices\nage rises from 30 to 60.5\n-> higher",
        "age rises from 30 to 60.5,\nage rises from 30 to 60.5 THEN higher",
        "+1,250  31.5  -1.2e-05  IF age rises from 30 to 60.5 THEN price is higher",
        "Risk rises from here on\nIF age rises from 30 to 60.5 THEN higher",
    ],
)
def test_as_people_type_it(text):
    assert read_rules(text, PRICES) == [Rule((Ramp(PRICES["age"], 30, 60.5),), 1, PRICES)]


@pytest.mark.parametrize(
    ("text", "premise"),
    [
        (
            "day falls from Jan 31, 2024 to 1 October 2023",
            "day falls from 2024-01-31 to 2023-10-01",
        ),
        ("age > 40, age falls from 60 to −3", "age > 40 AND age falls from 60 to -3"),
        ("age rises > 3 & rises < 2", "age rises > 3 AND rises < 2"),
        ("age rises from 1 to 2 > 3", "age rises from 1 to 2 > 3"),
        ("trend = falls from 3 to 2", "trend = falls from 3 to 2"),
        ("trend is rises", "trend = rises"),
    ],
)
def test_dates_and_names_that_hold_the_words(text, premise):
    [rule] = read_rules(f"{text} -> higher", CLASSES)
    assert str(rule) == f"IF {premise} THEN y = higher"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dose rises from 60 to 30 -> lower", "Swap the ends, or write 'falls'"),
        ("dose falls from 30 to 60 -> lower", "Swap the ends, or write 'rises'"),
        ("dose rises from 3 to 3.0 -> lower", "ends are the same"),
        ("dose rises from 3 to inf -> lower", "finite"),
        ("dose rises from 3 -> lower", "Expected 'to'"),
        ("dose rises -> lower", "Expected a number"),
        ("dose rises from 1,250 to 2000 -> lower", "thousands"),
        ("doze rises from 3 to 4 -> lower", "no column 'doze'. Did you mean 'dose'"),
        ("dose rises from 3 to 4 and age falls from 2 to 1 -> lower", "only one condition"),
        ("dose rises from 3 to 4 and dose rises from 1 to 2 -> lower", "only one condition"),
        ("dose rises from 3 to 4 and dose is missing -> lower", "No value"),
        ("trend rises from 3 to 4 -> lower", "is categorical"),
        ("dose > 3 -> yes", "is a number, so write THEN higher or THEN lower"),
        ("dose > 3 -> price = 300", "is a number"),
        ("dose > 3 -> price > 300", "'is higher' or 'is lower'"),
        ("dose > 3 -> cost is higher", "The target is 'price'"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(RuleTextError, match=message):
        read_rules(text, PRICES)


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("IF dose r", ["rises from"]),
        ("IF dose fa", ["falls from"]),
        ("IF age r", ["age rises", "age rises from 1 to 2"]),
        ("IF dose rises from 3 t", []),
        ("IF dose rises from 3 to 4 t", ["THEN"]),
        ("IF dose > 3 THEN ", ["price is lower", "price is higher"]),
        ("IF dose > 3 THEN h", ["price is higher"]),
        ("IF dose > 3 THEN price is l", ["lower"]),
    ],
)
def test_completions(text, choices):
    assert Completions(PRICES).after(text).choices == choices
