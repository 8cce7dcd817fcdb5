import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, TimeVariable

from orangecontrib.rules.widgets.knowledge.cuts import join_cuts, split_cuts

NUMBER = ContinuousVariable("x")
DAY = TimeVariable("day", have_date=True)
AGES, PRESSURES, INCOMES = np.array([15.0, 64]), np.array([80.0, 218]), np.array([400.0, 9000])
DOSES = np.array([0.3, 12.7])


@pytest.mark.parametrize(
    ("text", "values", "meant"),
    [
        *((text, AGES, "30; 45") for text in ("30; 45", "45;30;", "30, 45", "30 45", "30,45")),
        *((text, None, "30; 45") for text in ("[30, 45]", "30 and 45", "30\t45", "30, 45, 30,")),
        *((text, None, "1.5; 2.5") for text in ("1,5; 2,5", "1,5 2,5", "1,5, 2,5", "1.5,2.5")),
        ("30,45,60", None, "30; 45; 60"),
        ("30, 45, and 60", None, "30; 45; 60"),
        ("30,5", AGES, "30.5"),
        ("0,5", DOSES, "0.5"),
        ("4,1", DOSES, "4.1"),
        ("1,05", None, "1.05"),
        ("1,5;", DOSES, "1.5"),
        ("120,140", PRESSURES, "120; 140"),
        ("90 120 140", PRESSURES, "90; 120; 140"),
        ("1,500", INCOMES, "1500"),
        ("1 500", INCOMES, "1500"),
        ("1 500; 2 000", None, "1500; 2000"),
        ("−1; 0", None, "-1; 0"),
        ("  ", AGES, ""),
    ],
)
def test_numbers_as_people_list_them(text, values, meant):
    assert join_cuts(split_cuts(text, NUMBER, values)) == meant


@pytest.mark.parametrize(
    "text",
    [
        "2020-01-05; 2021-02-16",
        "2020-01-05,2021-02-16",
        "2020-01-05 2021-02-16",
        "5 Jan 2020, 16.2.2021",
        "Jan 5, 2020, Feb 16, 2021",
    ],
)
def test_dates_as_people_list_them(text):
    assert split_cuts(text, DAY) == ["2020-01-05", "2021-02-16"]


@pytest.mark.parametrize(
    ("text", "variable", "values", "cause"),
    [
        ("2,5", NUMBER, DOSES, "Write '2.5' or '2; 5'"),
        ("30,45", None, None, "Write '30.45' or '30; 45'"),
        ("1,500, 2,500", NUMBER, INCOMES, "'1,500' could have"),
        ("30, old", NUMBER, AGES, "'old' is not a number"),
        ("1.2.2020", DAY, None, "day or the month first"),
        ("2020", DAY, None, "not a full date"),
    ],
)
def test_nothing_is_guessed(text, variable, values, cause):
    with pytest.raises(ValueError, match=cause):
        split_cuts(text, variable, values)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4))
def test_rewritten_cuts_read_the_same_with_or_without_the_column(numbers):
    cuts = split_cuts("; ".join(map(repr, numbers)), NUMBER)
    assert list(map(float, cuts)) == sorted(set(numbers))
    assert split_cuts(join_cuts(cuts), None) == split_cuts(join_cuts(cuts), NUMBER, AGES) == cuts


@pytest.mark.parametrize("cuts", [["2020-01-05 14:30:00"], ["2020-01-05", "2021-02-16"], ["14:30"]])
def test_dates_stay_whole_without_their_column(cuts):
    assert split_cuts(join_cuts(cuts), None) == cuts
