import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import TimeVariable

from orangecontrib.rules.widgets.nomogram.controls.what_if_panel import parse_value, slider_stops
from tests.nomogram_models import AGE

DAY, CLOCK = TimeVariable("day", have_date=1), TimeVariable("clock", have_time=1)


@pytest.mark.parametrize(
    ("variable", "text", "value"),
    [
        (AGE, " −1,5", -1.5),
        (AGE, "0,125", 0.125),
        (AGE, "1E3", 1000),
        (AGE, "?", np.nan),
        (DAY, "1970/01/03", 2 * 86400),
        (DAY, "1970-01-01 01:00", 3600),
        (CLOCK, "02:30", 9000),
    ],
)
def test_values_as_people_type_them(variable, text, value):
    np.testing.assert_equal(parse_value(variable, text), value)


@pytest.mark.parametrize(
    ("variable", "text", "message"),
    [
        (AGE, "1,250", "decimal comma"),
        (AGE, "inf", "not a finite number"),
        (DAY, "3/4/2024", "day or the month"),
    ],
)
def test_unclear_text_is_refused(variable, text, message):
    with pytest.raises(ValueError, match=message):
        parse_value(variable, text)


@given(
    st.lists(st.integers(-50, 50), max_size=4, unique=True),
    st.lists(st.integers(-60, 60), max_size=4),
    st.sampled_from([1e-9, 1.0, 1e12]),
    st.sampled_from([AGE, DAY]),
)
def test_a_slider_reaches_every_cut_and_past_the_last(ends, column, unit, variable):
    ends = sorted(end * unit for end in ends)
    stops = slider_stops(variable, ends, np.array([*column, np.nan]) * unit)
    assert 1 < len(stops) < 250 and set(ends) <= set(stops)
    assert all(stops[-1] > end for end in ends)
