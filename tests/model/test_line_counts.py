import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner, LineCounter


def test_the_targets_that_a_learner_leaves_out_are_not_counted():
    data, text = Table("housing").copy(), "RM > 6 -> higher"
    with data.unlocked():
        data.Y[:3] = 1e9, np.inf, np.nan
    model, found = GivenRulesLearner(text)(data), LineCounter(data).count(text)
    [rule], [(_, counts)] = model.rules, found.lines
    assert found.total == len(data) - 3
    assert (counts.covered, counts.mean, counts.base_rate) == pytest.approx(
        (rule.coverage, rule.accuracy, data.Y[3:].mean())
    )
