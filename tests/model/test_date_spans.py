"""Rows from outside the dates that a model was learned on."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from Orange.data import TimeVariable
from Orange.preprocess import Discretize, Normalize

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    MatchWarning,
    from_json,
    to_json,
)
from tests.tables import table

DAYS = np.arange(17167, 17532)  # the year 2017
DATA = table({TimeVariable("day", have_date=1): DAYS * 86400.0, "x": DAYS % 2}, DAYS > 17450)


def rows(*days):
    return pd.DataFrame({"day": days, "x": 0})


@pytest.mark.parametrize(
    "steps",
    [[], [Normalize(normalize_datetime=True)], [Discretize()]],
    ids=["raw", "scaled", "bins"],
)
def test_most_rows_outside_the_training_dates_warn(steps):
    learned = CN2EVCUnorderedLearner(preprocessors=steps)(DATA)
    for model in learned, pickle.loads(pickle.dumps(learned)), from_json(to_json(learned)):
        for outside in rows("2018-01-01", "2018-03-01", "2017-05-01", None), rows("2016-12-31"):
            with pytest.warns(MatchWarning, match="'day' lie outside.* 2017-01-01 to 2017-12-31"):
                model(outside)
            assert len(model.check_data(outside)) == 1
        for inside in DATA, rows("2017-12-31 23:59", "2018-01-01"), rows(None):
            with warnings.catch_warnings(action="error"):
                model(inside)
            assert not model.check_data(inside)


def test_a_date_that_no_rule_uses_may_be_any():
    model = GivenRulesLearner("x > 0 -> c1")(DATA)
    assert not model.date_spans and not model.check_data(rows("2030-01-01"))
