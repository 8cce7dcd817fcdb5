"""Parameters with their checks and descriptions."""

import numpy as np
import pytest
from Orange.data import Domain
from Orange.preprocess import Normalize

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, RuleClassifier
from orangecontrib.rules.learners.parameters import PROBABILITY, Number, check, descriptions

CASES = [
    (
        (Number(1, whole=True), "auto", None),
        [1, np.int64(7), 10**400, "auto", None],
        [0, 1.0, True, "3", "Auto", np.arange(2)],
        "a whole number of 1 or more, 'auto' or None",
    ),
    ((Number(0),), [0, 2.5], [-1, np.inf, np.nan, None], "a number of 0 or more"),
    ((Number(1, 2000), -1), [2000, -1], [2001, -2], "a number from 1 to 2,000 or -1"),
    ((PROBABILITY,), [1e-9, 1], [0, 5], "a number above 0 and at most 1 (such as 0.05)"),
    ((bool,), [False, np.True_], [0, "False"], "True or False"),
    ((Domain, None), [Domain([]), None], [[]], "a Domain or None"),
]


@pytest.mark.parametrize("allowed, good, bad, words", CASES)
def test_a_bad_value_is_told_what_it_may_be(allowed, good, bad, words):
    for value in good:
        check("size", value, *allowed)
    for value in bad:
        with pytest.raises(ValueError) as refusal:
            check("size", value, *allowed)
        assert str(refusal.value) == f"size must be {words}, not {value!r}."


def test_each_parameter_has_its_whole_description_and_the_estimator_has_them_all():
    texts = descriptions(CN2EVCUnorderedLearner)
    assert list(texts) == list(CN2EVCUnorderedLearner().params)
    assert set(texts) == set(RuleClassifier().get_params())
    assert texts["min_coverage"] == "A rule must cover at least this many rows."
    assert texts["unknown"].startswith("By column") and texts["unknown"].endswith("export too.")


@pytest.mark.parametrize("kind", [CN2EVCUnorderedLearner, GivenRulesLearner])
def test_a_learner_prints_and_takes_preprocessors_as_oranges_do(kind):
    assert repr(kind()) == f"{kind.__name__}()" and len({kind(), kind()}) == 2
    step = Normalize()
    learner = kind(preprocessors=step)
    learner.use_default_preprocessors = True
    assert list(learner.active_preprocessors) == [step]
