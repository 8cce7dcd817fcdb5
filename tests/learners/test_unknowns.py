"""An unknown value gets the probability of an average row, not its log odds."""

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import Table

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
)
from tests.tables import probabilities, table

LEARNERS = {
    "refined": CN2EVCUnorderedLearner(),
    "published": CN2EVCUnorderedLearner(refine=False),
    "sequential": SequentialCoveringLearner(resolution="log-linear"),
    "typed": GivenRulesLearner("x < 0.2 -> c1"),
    "extracted": ExtractedRulesLearner(TreeLearner()),
}


@pytest.mark.parametrize("learn", LEARNERS.values(), ids=LEARNERS)
def test_the_class_is_a_fifth_of_an_unknown_column(learn):
    x = np.random.default_rng(0).random(2000)
    model = learn(table({"x": x}, x < 0.2))
    assert model(np.array([[np.nan]]), model.Probs)[0, 1] == pytest.approx(0.2, abs=0.03)


@pytest.mark.parametrize("name", ["iris", "heart_disease", "saheart"])
def test_with_nothing_known_the_model_says_about_the_prior(name):
    data = Table(name)
    model = CN2EVCUnorderedLearner()(data)
    blank = model(np.full((1, data.X.shape[1]), np.nan), model.Probs)[0]
    assert blank == pytest.approx(model.class_counts / len(data), abs=0.06)


def test_what_training_says_of_empty_cells_stands():
    rng = np.random.default_rng(0)
    x, empty = rng.random(3000), rng.random(3000) < 0.2
    data = table(
        {"x": np.where(empty, np.nan, x)}, np.where(empty, rng.random(3000) < 0.8, x < 0.2)
    )
    assert probabilities(CN2EVCUnorderedLearner()(data), data)[empty, 1] == pytest.approx(
        0.8, abs=0.04
    )
