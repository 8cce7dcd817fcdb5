import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from Orange.data import Table
from Orange.evaluation import CrossValidation
from Orange.preprocess import Continuize, Discretize, Impute, Normalize

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.learners.weighing import RESOLUTIONS

MUSHROOMS, TITANIC, IRIS = Table("mushrooms9"), Table("titanic"), Table("iris")
TEXTBOOK = """Odour = pungent and habitat = urban -> Class = poisonous
Bruises = yes -> Class = edible"""
#: Rows that both rules cover, only the second, and neither.
BOTH, SECOND, NEITHER = 6, 0, 5
PETALS = "petal length <= 1.9 -> Iris-setosa\npetal width >= 1.8 -> Iris-virginica"


def predicted(model):
    values, probabilities = model(MUSHROOMS[[BOTH, SECOND, NEITHER]], model.ValueProbs)
    return values.tolist(), probabilities[:, 1]


def test_the_textbook_rules_cover_2_and_8_rows():
    model = GivenRulesLearner(TEXTBOOK, "first-match")(MUSHROOMS)
    assert [(r.coverage, r.accuracy) for r in model.rules] == [(2, 1), (8, 5 / 8)]
    assert_allclose([r.quality for r in model.rules], [(2 + 2 / 3) / 4, (5 + 4 / 3) / 10])


def test_first_match_by_hand():
    values, poisonous = predicted(GivenRulesLearner(TEXTBOOK, "first-match")(MUSHROOMS))
    assert values == [1, 0, 0]
    assert_allclose(poisonous, [3 / 4, 2 / 8, 1 / 3])
    turned = "\n".join([*TEXTBOOK.splitlines()[::-1], "ELSE poisonous"])
    values, poisonous = predicted(GivenRulesLearner(turned, "first-match")(MUSHROOMS))
    assert values == [0, 0, 1]
    assert_allclose(poisonous, [4 / 10, 4 / 10, 1 / 3])


def test_vote_by_hand():
    values, poisonous = predicted(GivenRulesLearner(TEXTBOOK, "vote")(MUSHROOMS))
    assert values == [0, 0, 0]
    assert_allclose(poisonous, [(1 + 1 / 3) / 3, (1 / 3) / 2, 1 / 3])
    for weights in {"Poisonous": 3}, {1: 3}, [1, 3]:
        values, poisonous = predicted(GivenRulesLearner(TEXTBOOK, "vote", weights)(MUSHROOMS))
        assert values == [1, 0, 0]
        assert_allclose(poisonous[0], (3 + 1 / 3) / 5)


def test_naive_bayes_by_hand():
    prior, first, second = 1 / 2, (2 / 1) / (1 / 2), (11 / 19) / (1 / 2)  # odds of poisonous
    odds = np.array([prior * first * second, prior * second, prior])
    _, poisonous = predicted(GivenRulesLearner(TEXTBOOK, "naive-bayes")(MUSHROOMS))
    assert_allclose(poisonous, odds / (1 + odds))


def test_log_linear_by_hand():
    # The first rule's two rows get its q, and the other seven share the rest of the three.
    model = GivenRulesLearner(TEXTBOOK)(MUSHROOMS)
    assert_allclose(predicted(model)[1], [2 / 3, 5 / 21, 5 / 21], atol=0.002)
    assert model.rules[1].weight == 0 and model.notes[0].endswith("weight 0: line 2.")


@pytest.mark.parametrize(("data", "text"), [(MUSHROOMS, TEXTBOOK), (IRIS, PETALS)])
def test_a_rule_typed_twice_fools_only_naive_bayes(data, text):
    def change(resolution):
        texts = text, f"{text}\n{text.splitlines()[0]}"
        once, twice = (GivenRulesLearner(t, resolution)(data) for t in texts)
        assert len(twice.rules) == 3
        return np.abs(once(data, once.Probs) - twice(data, twice.Probs)).max()

    assert change("log-linear") < 0.001 and change("naive-bayes") > 0.01


@pytest.mark.parametrize(
    ("premise", "counts"),
    [
        ("sex = female", [126, 344]),
        ("sex = female AND status = first", [4, 141]),
        ("age = child AND status = second", [0, 24]),
        ("sex = male AND age = adult", [1329, 338]),
        ("sex = male AND status = second AND age = adult", [154, 14]),
    ],
)
def test_known_titanic_counts(premise, counts):
    [rule] = GivenRulesLearner(f"IF {premise} THEN survived = yes")(TITANIC).rules
    assert rule.distribution.tolist() == counts


@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_preprocessors_do_not_change_what_a_cut_means(resolution):
    expected = GivenRulesLearner(PETALS, resolution)(IRIS)
    own = GivenRulesLearner(PETALS, resolution, preprocessors=[Impute(), Normalize()])(IRIS)
    outer = GivenRulesLearner(PETALS, resolution, typed_for=IRIS.domain)(Normalize()(IRIS))
    for model in own, outer, pickle.loads(pickle.dumps(own)):
        assert_allclose(model(IRIS, model.Probs), expected(IRIS, expected.Probs))


def test_cuts_in_uncertain_units_are_refused():
    rescaled = Normalize()(IRIS)
    with pytest.raises(ValueError, match=r"Line 1: .* write petal length \(rescaled\)"):
        GivenRulesLearner(PETALS)(rescaled)
    model = GivenRulesLearner(PETALS, preprocessors=[Normalize()])(IRIS)
    assert GivenRulesLearner(str(model))(IRIS.transform(model.domain)).rules == model.rules
    with pytest.raises(ValueError, match="not rescaled in this data"):
        GivenRulesLearner(str(model))(IRIS)
    with pytest.raises(ValueError, match="'petal length' was discretised"):
        GivenRulesLearner(PETALS, preprocessors=[Discretize()])(IRIS)
    with pytest.raises(ValueError, match="replaced by a preprocessor"):
        GivenRulesLearner("sex ≠ male -> no", preprocessors=[Continuize()])(TITANIC)


def test_cross_validation_and_sparse_data():
    learner = copy.deepcopy(GivenRulesLearner(PETALS + "\nELSE Iris-versicolor", "first-match"))
    results = CrossValidation(k=3)(IRIS, [learner])
    assert (results.predicted[0] == results.actual).sum() == 144
    assert str(learner(IRIS.to_sparse())) == str(learner(IRIS))


def test_no_rules_give_the_prior():
    model = GivenRulesLearner("# later")(MUSHROOMS)
    assert_allclose(predicted(model)[1], 1 / 3)
    assert model.notes[0].startswith("No rules")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"text": ["a"]}, "one text"),
        ({"resolution": "bayes"}, "naive-bayes"),
        ({"class_weights": {"edible": -1}}, "0 or more"),
        ({"class_weights": 2}, "a dict"),
        ({"resolution": "vote", "class_weights": {"edibel": 2}}, "Did you mean 'edible'"),
        ({"resolution": "vote", "class_weights": [1, 2, 3]}, "each of the 2 classes"),
    ],
)
def test_bad_parameters(arguments, says):
    with pytest.raises(ValueError, match=says):
        GivenRulesLearner(**arguments)(MUSHROOMS)


def test_a_typed_weight_gets_a_note():
    model = GivenRulesLearner("sex = female -> yes (2.0)")(Table("titanic"))
    assert "Figures skipped, as the data sets the weights: line 1." in model.notes
