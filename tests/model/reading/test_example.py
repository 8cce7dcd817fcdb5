import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Discretize, Normalize

from orangecontrib.rules import read_rules
from orangecontrib.rules.model.reading.example import example_rule

IRIS = Table("iris")


@pytest.mark.parametrize(
    "data",
    [
        *map(Table, ("titanic", "heart_disease", "zoo", "mushrooms9")),
        *(IRIS, IRIS.to_sparse(), Normalize()(IRIS), Discretize()(IRIS)),
    ],
)
def test_the_example_reads_and_is_mostly_right(data):
    rule = example_rule(data)
    assert read_rules(str(rule), data.domain) == [rule]
    classes = data.Y[rule.covers(data)].astype(int)
    assert 0 < len(classes) < len(data) and np.bincount(classes).argmax() == rule.target


def test_rows_that_differ_in_nothing_give_no_example():
    unknown = Table.from_numpy(IRIS.domain, IRIS.X, IRIS.Y * np.nan)
    assert [example_rule(data) for data in (IRIS[:0], IRIS[:1], unknown)] == [None] * 3
