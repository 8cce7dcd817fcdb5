import pickle

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table

from orangecontrib.rules import GivenRulesLearner
from tests.cards import patients, typed

DATA = patients(400)


@pytest.fixture(scope="module")
def model():
    return typed()(DATA)


def test_the_base_is_at_the_given_odds_and_doubling_doubles_them(model):
    scale = model.with_credit_score(good="no", base=600, odds=50, doubling=20).credit_scale
    odds = np.array([[50, 1], [100, 1], [25, 1], [400, 1]])
    scores = scale.score(odds / odds.sum(axis=1, keepdims=True))
    assert scores == pytest.approx([600, 620, 580, 660])


def test_higher_is_safer_whatever_the_order_of_the_classes(model):
    scored = pickle.loads(pickle.dumps(model.with_credit_score(good="no")))
    good, bad = model(DATA, model.Probs).T
    turned = DATA.transform(Domain(DATA.domain.attributes, DiscreteVariable("ill", ("yes", "no"))))
    for data in DATA, turned:
        assert scored.credit_score(data) == pytest.approx(600 + 20 * np.log2(good / bad / 50))
    assert "600 at odds of 50 to 1 that ill = no, and 20 more" in str(scored)
    with pytest.raises(ValueError, match="has no credit score"):
        model.credit_score(DATA)


@pytest.mark.parametrize(
    "wrong",
    [
        {"good": "fine"},
        {"good": None},
        {"base": "600"},
        {"base": np.nan},
        {"odds": 0},
        {"odds": np.inf},
        {"doubling": -20},
        {"doubling": True},
    ],
)
def test_a_bad_argument_is_named(model, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        model.with_credit_score(**{"good": "no"} | wrong)


@pytest.mark.parametrize(
    ("learn", "message"),
    [
        (lambda: typed(resolution="vote")(DATA), "needs log odds"),
        (lambda: typed(resolution="first-match")(DATA), "needs log odds"),
        (lambda: GivenRulesLearner("")(Table("housing")), "predicts a number"),
        (lambda: GivenRulesLearner("")(Table("heart-attack")), "at_time"),
    ],
)
def test_a_model_without_log_odds_says_why(learn, message):
    with pytest.raises(ValueError, match=message):
        learn().with_credit_score(good=0)
