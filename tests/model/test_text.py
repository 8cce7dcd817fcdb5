"""Cuts on dates, in zones whose clocks change."""

from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import table_from_frame

from orangecontrib.rules.model.reading.literals import read_cut
from orangecontrib.rules.model.text import roundest_moment, spell_cut

NAMES = ["Europe/Ljubljana", "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", "UTC"]
zones = pytest.mark.parametrize("zone", [*NAMES, ZoneInfo(NAMES[0])])


def column(moments):
    data = table_from_frame(pd.DataFrame({"when": moments}))
    return data.domain["when"], data.X[:, 0]


@zones
def test_a_typed_time_is_the_one_on_the_columns_clock(zone):
    typed = ["2024-01-15 03:10:00", "2024-07-15 03:10:00", "2024-07-16"]
    variable, values = column(pd.DatetimeIndex(typed).tz_localize(zone))
    assert [read_cut(variable, text) for text in typed] == values.tolist()
    assert [spell_cut(variable, value) for value in values] == typed


@zones
@pytest.mark.parametrize("night", ["2024-03-30", "2024-04-06", "2024-10-26", "2024-11-02"])
def test_every_moment_reads_back_when_the_clocks_change(zone, night):
    variable, values = column(pd.date_range(night, periods=150, freq="20min", tz=zone))
    assert [read_cut(variable, spell_cut(variable, value)) for value in values] == values.tolist()


@zones
@pytest.mark.parametrize("step", [1, 45])
def test_a_cut_between_days_is_a_day(zone, step):
    variable, days = column(pd.date_range("2024-01-01", "2024-12-31", tz=zone)[::step])
    for low, high in zip(days, days[1:]):
        cut = roundest_moment(variable, low, high)
        assert low <= cut < high and len(spell_cut(variable, cut)) == len("2024-01-01")


@given(st.sampled_from([1711846800, 1729990800]), st.integers(-7200, 7200), st.integers(1, 9000))
def test_a_round_moment_stays_between_its_ends_when_the_clocks_change(change, start, gap):
    variable, _ = column(pd.date_range("2024-01-01", periods=2, tz=NAMES[0]))
    cut = roundest_moment(variable, change + start, change + start + gap)
    assert change + start <= cut < change + start + gap and (gap < 60 or cut % 60 == 0)
    assert roundest_moment(variable, change, np.inf) is None
