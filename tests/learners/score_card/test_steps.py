"""A card takes graded conditions as steps."""

import numpy as np
import pytest
from Orange.data import Table, TimeVariable
from scipy.special import expit

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, ScoreCardLearner
from orangecontrib.rules.model import Interval
from tests.tables import cuts, table

RNG = np.random.default_rng(0)
AGES = RNG.integers(10, 90, 3000)
ILL = RNG.random(3000) < expit(np.interp(AGES, [30, 70], [-3, 3]))
DATA = table({"age": AGES}, ILL)


@pytest.mark.parametrize(
    "text", ["rises from 30 to 70 THEN y = c1", "falls from 70 to 30 THEN y = c0"]
)
def test_a_ramp_becomes_a_staircase_with_round_cuts(text):
    card = ScoreCardLearner(GivenRulesLearner(f"IF age {text}"), target_class="c1")(DATA)
    assert sorted(rule.premise for rule in card.rules) == ["age > 40", "age > 50", "age > 60"]


def test_steps_in_time_are_whole_days():
    when = TimeVariable("when", have_date=True)
    source = GivenRulesLearner("IF when rises from 1970-01-31 to 1970-03-13 THEN y = c1")
    found = cuts(ScoreCardLearner(source)(table({when: AGES * 86_400}, ILL)), "when")
    assert len(found) == 3 and not any(cut % 86_400 for cut in found)


@pytest.mark.slow
def test_steps_obey_the_cuts_and_a_kept_ramp_is_one_step():
    allowed, keep = [30, 45, 55, 70], "IF age rises from 30 to 70 THEN y = c1"
    card = ScoreCardLearner(CN2EVCUnorderedLearner(graded=True, cuts={"age": allowed}))(DATA)
    assert {45, 55} <= set(cuts(card, "age")) <= set(allowed)
    card = ScoreCardLearner(CN2EVCUnorderedLearner(keep=keep), max_rules=1)(DATA)
    assert card.rules[0].conditions == (Interval(DATA.domain["age"], low=50),)
    assert any("Kept as one step" in note for note in card.notes)


def test_a_numeric_target_is_refused():
    with pytest.raises(ValueError, match="'body_mass_g' is numeric, and a score card"):
        ScoreCardLearner()(Table("palmer-penguins"))
