import numpy as np
import pytest
from hypothesis import given

from orangecontrib.rules.model import Interval, ValueSet
from orangecontrib.rules.model.what_if.bands import bands, nearest_value
from tests.nomogram_models import AGE, GRID, SMOKER, model_of, random_models, table_of


@given(random_models())
def test_each_value_is_in_one_band_which_adds_what_its_rules_do(model):
    firing = model.firing(table_of(model, GRID))
    for column, variable in zip(GRID.T, model.domain.attributes):
        amounts = {
            index: rule.weight
            for index, rule in enumerate(model.rules)
            if [c.variable for c in rule.conditions] == [variable]
        }
        if not amounts:
            continue
        found = bands(model, amounts)
        inside = np.array([band.values.meets(column) for band in found])
        assert (inside.sum(axis=0) == 1).all()
        expected = firing[:, list(amounts)] @ list(amounts.values())
        assert [band.amount for band in found] @ inside == pytest.approx(expected)
        for band in found:
            assert band.values.meets(np.array([nearest_value([band], 1.5)]))[0]


def test_names_and_neighbours_that_add_the_same_join():
    conditions = Interval(AGE, 30, 50), Interval(AGE, 60, None, True), Interval(AGE, 2, 2, True)
    model = model_of([([c], 1, 1.0) for c in (*conditions, Interval(AGE, low=40))])
    found = bands(model, {0: 1.0, 1: 2.0, 2: 3.0, 3: 0.0})
    assert list(map(str, found)) == (
        ["< 2", "2", "> 2 to 30", "> 30 to 50", "> 50 to < 60", "≥ 60", "unknown"]
    )
    assert nearest_value(found[3:4], 70) == 50 and nearest_value(found[3:4], 44.5) == 44.5
    model = model_of([([ValueSet(SMOKER, frozenset({2}))], 1, 1.0)])
    assert list(map(str, bands(model, {0: 1.0}))) == ["never", "once", "daily", "unknown"]
