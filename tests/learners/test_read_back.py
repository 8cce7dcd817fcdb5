"""Whatever a learner prints reads back, on tables with awkward names and values."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from Orange.classification import CN2Learner, SklTreeLearner, TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess import Discretize, Normalize

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
)
from tests.awkward_names import names

pytestmark = pytest.mark.slow

N_ROWS = 90
LEARNERS = {
    "refined": CN2EVCUnorderedLearner(rule_sig=1),
    "published": CN2EVCUnorderedLearner(rule_sig=1, refine=False),
    "normalised": CN2EVCUnorderedLearner(rule_sig=1, refine=False, preprocessors=[Normalize()]),
    "discretised": SequentialCoveringLearner(preprocessors=[Discretize()]),
    "growing": SequentialCoveringLearner(),
    "shrinking": SequentialCoveringLearner(direction="specific-to-general"),
    "tree": ExtractedRulesLearner(TreeLearner(), simplify=False, resolution="first-match"),
    "simplified": ExtractedRulesLearner(TreeLearner(binarize=True), resolution="naive-bayes"),
    "scikit-learn": ExtractedRulesLearner(SklTreeLearner(max_depth=3), resolution="vote"),
    "stock": ExtractedRulesLearner(CN2Learner(), resolution="first-match"),
}


@st.composite
def tables(draw):
    """Each column tells something of the class, and so do its unknown values."""
    target, category, number, moment = draw(st.lists(names, min_size=4, max_size=4, unique=True))
    classes, values = (draw(st.lists(names, min_size=n, max_size=n, unique=True)) for n in (3, 6))
    have_date, have_time = draw(st.booleans()), draw(st.booleans())
    columns = [
        DiscreteVariable(category, values),
        ContinuousVariable(number),
        TimeVariable(moment, have_date=have_date, have_time=have_time),
    ]
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    y = np.arange(N_ROWS) % 3
    X = y[:, None] + rng.normal(0, 0.5, (N_ROWS, 3))
    X[:, 0] = np.clip(np.floor(2 * X[:, 0] + 1), 0, 5)
    X[:, 1] = (X[:, 1] - 1) * draw(st.sampled_from([1, 1e-9, 1e3, 1e12]))
    X[:, 2] = np.round(X[:, 2] * (5e8 if have_date else 2e4), draw(st.sampled_from([-2, 3])))
    X[(rng.random(X.shape) < 0.25) & (y[:, None] == np.arange(3))] = np.nan
    return Table.from_numpy(Domain(columns, DiscreteVariable(target, classes)), X, y)


@pytest.mark.parametrize("name", LEARNERS)
@settings(max_examples=8, phases=[Phase.generate])  # shrinking would fit thousands of models
@given(data=tables())
def test_every_printed_rule_reads_back(name, data):
    model = LEARNERS[name](data)
    assert model.rules
    data = data.transform(model.domain)
    typed = GivenRulesLearner("\n".join(map(str, model.rules)), "naive-bayes")(data)
    assert typed.rules == model.rules
    assert typed.coverage(data).tolist() == model.coverage(data).tolist()
    for printed in model, typed:
        again = GivenRulesLearner(str(printed), "first-match")(data)
        assert again.rules == model.rules
        assert printed.default_rule in (None, again.default_rule)
