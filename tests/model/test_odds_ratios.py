import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner, odds_ratios
from orangecontrib.rules.model import Ramp
from tests.cards import bent_card
from tests.nomogram_models import AGE, clinic, model_of, table_of


@pytest.mark.parametrize("classes", [("no", "yes"), ("a", "b", "c")])
def test_a_ratio_is_what_switching_its_rule_on_does_to_the_odds(classes):
    model, rng = clinic(classes=classes), np.random.default_rng(0)
    for index, rule in enumerate(model.rules):
        firing = np.tile(rng.random(len(model.rules)), (2, 1))
        firing[:, index] = 0, 1
        off, on = model.decide(firing)[1]
        for own in (0, 1) if len(classes) == 2 else [rule.target]:
            ratio = odds_ratios(model, classes[own] if len(classes) == 2 else None)[index]
            others = np.delete((on[own] / on) / (off[own] / off), own)
            np.testing.assert_allclose(others, ratio)


def test_a_graded_rules_is_from_end_to_end():
    model = model_of([([Ramp(AGE, 30, 60)], 1, 0.7)])
    low, high = model(table_of(model, [[30, 0, 0], [60, 0, 0]]), model.Probs)
    assert odds_ratios(model) == pytest.approx([(high[1] / high[0]) / (low[1] / low[0])])


@pytest.mark.parametrize(
    ("resolution", "cause"),
    [("vote", "no log odds"), ("first-match", "no log odds"), ("naive-bayes", "each rule alone")],
)
def test_other_resolutions_have_none(resolution, cause):
    with pytest.raises(ValueError, match=cause):
        odds_ratios(clinic(resolution))


def test_many_classes_take_no_target():
    with pytest.raises(ValueError, match="own class"):
        odds_ratios(clinic(classes=("a", "b", "c")), "a")


@pytest.mark.slow
def test_a_card_with_a_table_has_none():
    with pytest.raises(ValueError, match="from a table"):
        odds_ratios(bent_card("two")[0])


@pytest.mark.slow
def test_numbers_and_times_have_none():
    timed = GivenRulesLearner("age > 70 -> higher")(Table("heart-attack"))
    number = GivenRulesLearner("species = Gentoo -> higher")(Table("palmer-penguins"))
    for model, cause in (timed, "hazard"), (timed.at_time(365), "hazard"), (number, "a number"):
        with pytest.raises(ValueError, match=cause):
            odds_ratios(model)
