import pickle
from copy import deepcopy

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import Table
from Orange.evaluation import CrossValidation, LogLoss
from Orange.preprocess import Discretize, Normalize
from scipy.sparse import csr_matrix
from scipy.special import expit, logit

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    ScoreCardLearner,
    SequentialCoveringLearner,
)
from orangecontrib.rules.learners.score_card.risks import risk_table
from tests.cards import RULES, patients, typed
from tests.tables import noise, probabilities, table

DATA, NEW = patients(), patients(300, seed=1, unknown=0.3, n_jobs=5)
SOURCES = {
    "default": None,
    "typed": typed(),
    "first match": typed(resolution="first-match"),
    "covering": SequentialCoveringLearner(),
    "tree": ExtractedRulesLearner(TreeLearner(max_depth=3)),
    "discretized": CN2EVCUnorderedLearner(preprocessors=[Discretize()]),
}


def lines(card):
    return {rule.premise: points for rule, points in zip(card.rules, card.points)}


@pytest.mark.slow
@pytest.mark.parametrize("source", SOURCES)
def test_the_model_is_whole_points_times_one_unit(source):
    card = ScoreCardLearner(SOURCES[source], 4, 3, "yes")(DATA)
    assert 2 <= len(card.rules) <= 4 and {rule.class_name for rule in card.rules} == {"yes"}
    assert set(card.points) <= {1, 2, 3} and card.points == sorted(card.points, reverse=True)
    unit = card.rules[0].weight / card.points[0]
    assert [rule.weight for rule in card.rules] == pytest.approx(unit * np.array(card.points))
    totals = (logit(probabilities(card, NEW)[:, 1]) - np.diff(card.intercepts)) / unit
    assert totals == pytest.approx(totals.round(), abs=1e-6)
    assert probabilities(card, DATA)[:, 1].mean() == pytest.approx(DATA.Y.mean(), abs=0.02)


def test_planted_points_come_back():
    rng = np.random.default_rng(0)
    columns = {name: rng.random(30_000) for name in "abcd"}
    log_odds = 0.7 * (np.column_stack(list(columns.values())) > 0.5) @ [3, 1, 2, 0] - 3
    text = "\n".join(f"IF {name} > 0.5 THEN y = c1" for name in columns)
    data = table(columns, rng.random(30_000) < expit(log_odds))
    card = ScoreCardLearner(typed(text))(data)
    assert lines(card) == {"a > 0.5": 3, "c > 0.5": 2, "b > 0.5": 1}
    assert card.rules[2].weight == pytest.approx(0.7, abs=0.03)
    assert risk_table(card).get_column("rows").sum() == len(data)


@pytest.mark.parametrize(
    ("premise", "n_lines"),
    [("age ≤ 50", 1), ("job in {clerk, nurse}", 1), ("10 < age ≤ 50", 2), ("dose is missing", 1)]
    + [("age ≤ 50 AND dose ≤ 6", 2)],
)
def test_a_rule_for_the_other_class_is_turned_round(premise, n_lines):
    source = typed(f"IF {premise} THEN ill = no")
    data = patients(unknown=0.1 if "missing" in premise else 0)
    with data.unlocked():
        data.Y[:] = np.random.default_rng(0).random(len(data)) < np.where(
            source(data).coverage(data)[:, 0], 0.2, 0.8
        )
    card = ScoreCardLearner(source, target_class="yes")(data)
    assert len(card.rules) == n_lines and min(card.points) > 0
    assert probabilities(card, data) == pytest.approx(probabilities(source(data), data), abs=0.005)


def test_rules_that_are_all_for_the_first_class_make_its_card():
    card = ScoreCardLearner(typed("IF age ≤ 50 AND dose ≤ 6 THEN ill = no"))(DATA)
    assert list(map(str, card.rules)) == ["IF age ≤ 50 AND dose ≤ 6 THEN ill = no"]


def test_an_unknown_value_gets_about_the_base_rate():
    x = np.random.default_rng(0).random(500)
    card = ScoreCardLearner(typed("IF x < 0.2 THEN y = c1"))(table({"x": x}, x < 0.2))
    assert 0.08 < probabilities(card, table({"x": [np.nan]}, [0]))[0, 1] < 0.5


@pytest.mark.slow
def test_weights_count_rows_and_their_scale_plays_no_part():
    titanic = Table("titanic")
    rows, counts = np.unique(np.column_stack([titanic.X, titanic.Y]), axis=0, return_counts=True)
    counted = Table.from_numpy(titanic.domain, rows[:, :-1], rows[:, -1], W=counts)
    shares = Table.from_numpy(titanic.domain, titanic.X, titanic.Y, W=np.full(2201, 1 / 2201))
    plain, *weighted = map(ScoreCardLearner(), (titanic, counted, shares))
    for card in weighted:
        assert lines(card) == lines(plain) != {}
        assert probabilities(card, titanic) == pytest.approx(probabilities(plain, titanic), 0.01)
    assert np.allclose(risk_table(weighted[0]).X, risk_table(plain).X, atol=1e-3, equal_nan=True)


def test_noise_gives_an_empty_card_that_says_why():
    rng = np.random.default_rng(0)
    data = table(noise(rng, 300, 5), rng.random(300) < 0.3)
    card = ScoreCardLearner(CN2EVCUnorderedLearner(rule_sig=0.001))(data)
    assert card.rules == card.points == [] and card.notes[0].startswith("No rules: ")
    assert risk_table(card).X[0] == pytest.approx([0, data.Y.mean(), data.Y.mean(), 300])


def test_one_class_against_the_rest():
    iris = Table("iris")
    with pytest.raises(ValueError, match="Choose a target class.*Iris-setosa"):
        ScoreCardLearner()(iris)
    card = ScoreCardLearner(target_class="iris-versicolor")(iris)
    predicted = probabilities(card, iris)
    assert np.mean((predicted[:, 1] > 0.5) == (iris.Y == 1)) > 0.9
    assert predicted[:, 0] == pytest.approx(predicted[:, 2])
    assert ScoreCardLearner()(iris[50:]).rules


def test_rules_about_the_other_classes_make_no_card():
    source, sizes = typed("IF x > 0.5 THEN y = c1\nIF x ≤ 0.5 THEN y = c2"), []
    for rng in map(np.random.default_rng, range(20)):
        x = rng.random(300)
        data = table({"x": x}, np.where(rng.random(300) < 0.3, 0, 1 + (x <= 0.5)))
        sizes.append(len(ScoreCardLearner(source, target_class="c0")(data).rules))
    assert sizes.count(0) >= 18


def test_a_class_with_no_rows_or_with_all():
    for target, which in ("yes", "no"), ("no", "every"):
        card = ScoreCardLearner(typed(), target_class=target)(DATA[DATA.Y == 0])
        assert card.notes == [f"No rules: {which} row is in the class {target}."]
        assert not card(DATA).any()


def test_typed_cuts_keep_their_units_under_a_preprocessor():
    source = typed()
    plain = ScoreCardLearner(source)(DATA)
    rescaled = ScoreCardLearner(source, preprocessors=[Normalize()])(DATA)
    assert rescaled.points == plain.points
    assert np.array_equal(rescaled.coverage(NEW), plain.coverage(NEW))
    assert "rescaled" in str(rescaled.notes) and not source.preprocessors


def test_typed_rules_are_taken_whole():
    card = ScoreCardLearner(typed(RULES.replace("IF job = nurse THEN ill = no", "")))(DATA)
    assert len(card.rules) == 4 and all(str(rule) in RULES for rule in card.rules)


def test_the_risks_on_other_rows():
    card = ScoreCardLearner(typed())(DATA)
    risks, predicted = risk_table(card, NEW), probabilities(card, NEW)[:, 1]
    assert risks.get_column("rows").sum() == len(NEW)
    for _, risk, observed, count in risks.X:
        classes = NEW.Y[np.isclose(predicted, risk)]
        assert count == len(classes)
        assert observed == pytest.approx(classes.mean()) if count else np.isnan(observed)
    assert np.array_equal(risk_table(card).X, risk_table(card, DATA).X, equal_nan=True)
    with pytest.raises(ValueError, match="Only a score card"):
        risk_table(typed()(DATA))


def test_orange_copies_scores_and_stores_it():
    learner = deepcopy(ScoreCardLearner(typed(), max_rules=3))
    assert LogLoss(CrossValidation(k=2)(DATA, [learner]))[0] < 0.6
    card = learner(DATA)
    stored = pickle.loads(pickle.dumps(card))
    assert np.array_equal(risk_table(stored).X, risk_table(card).X, equal_nan=True)
    sparse = Table.from_numpy(DATA.domain, csr_matrix(DATA.X), DATA.Y)
    assert lines(learner(sparse)) == lines(card) == lines(learner(DATA[::-1]))


def test_progress_rises_and_a_callback_cancels():
    seen = []
    ScoreCardLearner(typed())(DATA, seen.append)
    assert seen == sorted(seen) and seen[-1] == 1

    def cancel(fraction, message):
        if "points" in message:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ScoreCardLearner(typed())(DATA, cancel)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_rules": 0}, "max_rules must be a whole number"),
        ({"max_points": 2.5}, "max_points must be a whole number"),
        ({"learner": TreeLearner()}, "through Extract Rules"),
        ({"learner": CN2EVCUnorderedLearner}, "Call it first"),
        ({"target_class": "yse"}, "Did you mean 'yes'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        ScoreCardLearner(**arguments)(DATA)
