"""What the learners print, GivenRulesLearner reads back."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from Orange.classification import CN2Learner, SklTreeLearner, TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
)
from tests.learners.textbook_tables import blanked, mixed

AWKWARD = ["a=False", "x > 5", "AND", "starost (leta)", ">= 3s", "<b>", "1", "a, b", '"', "# ž"]
names = st.permutations(AWKWARD)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
@pytest.mark.parametrize(
    "learner",
    [
        CN2EVCUnorderedLearner(refine=False, rule_sig=1, nsampling=5),
        SequentialCoveringLearner(rule_sig=1, max_class_rules=3),
        SequentialCoveringLearner("specific-to-general", rule_sig=1, max_class_rules=3, width=1),
        ExtractedRulesLearner(TreeLearner(binarize=True), resolution="vote"),
        ExtractedRulesLearner(SklTreeLearner(random_state=0), resolution="vote"),
        ExtractedRulesLearner(CN2Learner(), resolution="vote"),
    ],
)
@settings(max_examples=8, phases=[Phase.generate])  # shrinking would take minutes
@given(st.integers(0, 1000), names, names, st.sampled_from([1e-9, 1 / 3, 1e12]))
def test_every_rule_reads_back(learner, seed, columns, values, scale):
    plain = blanked(mixed(seed, 60, n_classes=2), share=0.05)
    features = [
        TimeVariable(columns[0], have_date=1, have_time=1),
        ContinuousVariable(columns[1]),
        DiscreteVariable(columns[2], values[:5]),
        DiscreteVariable(columns[3], values[5:8]),
    ]
    domain = Domain(features, DiscreteVariable(columns[4], values[8:]))
    data = Table.from_numpy(domain, plain.X * [1e7, scale, 1, 1], plain.Y)
    model = learner(data)
    text = "\n".join(map(str, model.rules))
    assert GivenRulesLearner(text, "vote")(data.transform(model.domain)).rules == model.rules
