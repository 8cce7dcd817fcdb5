import re

import pytest
from AnyQt.QtGui import QTextDocument
from Orange.data import Table
from Orange.preprocess import Continuize, Discretize, Impute, Normalize
from Orange.preprocess.impute import Random

from orangecontrib.rules import ScoreCardLearner, from_json, score_card, to_json
from orangecontrib.rules.widgets.nomogram.card.saving import save_score_card
from tests.cards import bent_card, number, patients, risk_by_hand, tables_of, typed
from tests.follow_ups import risk_by
from tests.labels import with_marks
from tests.tables import category, probabilities, table
from tests.workflows.running import application

DATA, NEW = patients(), patients(150, seed=1, unknown=0.3, n_jobs=5)
LEARNERS = {
    "default": ScoreCardLearner(target_class="yes"),
    "typed": ScoreCardLearner(typed()),
    "for the other class": ScoreCardLearner(typed(), 8, 9, "no"),
    "one point": ScoreCardLearner(typed(), max_points=1),
    "imputed": ScoreCardLearner(
        typed("IF age > 70 AND dose > 3 THEN ill = yes\nIF age > 30 THEN ill = yes"),
        preprocessors=[Impute()],
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LEARNERS)
def test_adding_up_the_printed_card_gives_the_models_probability(name):
    model = LEARNERS[name](DATA)
    card, expected = score_card(model), probabilities(model, NEW)[:, model.rules[0].target]
    assert [risk_by_hand(card, row) for row in NEW] == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize("target", ["no", "yes"])
def test_an_empty_cell_and_an_unseen_category_differ(target):
    data = DATA.copy()
    with data.unlocked():
        data.X[(data.Y == 1) & (data.X[:, 1] < 4), 2] = float("nan")
    text = "IF job is missing THEN ill = yes\nIF age > 50 THEN ill = yes"
    model = ScoreCardLearner(typed(text), target_class=target)(data)
    card, expected = score_card(model), probabilities(model, NEW)[:, model.rules[0].target]
    assert re.search("job is (missing|known)", card)
    assert [risk_by_hand(card, row) for row in NEW] == pytest.approx(expected, abs=0.001)


def cases(observed, rows):
    count, of, _ = observed.partition(" of ")
    return int(count) if of else number(observed) * number(rows) / 100


def test_it_is_the_same_card_for_either_class_and_counts_its_rows():
    model = LEARNERS["typed"](DATA)
    card = score_card(model, "no")
    assert card == score_card(model) and "Risk that ill = yes" in card
    _, risks = tables_of(card)
    assert sum(number(row[3]) for row in risks) == len(DATA)
    ill = sum(cases(*row[2:]) for row in risks if row[2] != "–")
    assert ill == pytest.approx(DATA.Y.sum(), abs=0.005 * len(DATA))


def test_a_guessed_value_is_owned_up_to():
    learner = ScoreCardLearner(
        typed("IF age > 50 THEN ill = yes"), preprocessors=[Impute(Random())]
    )
    assert "needs a value for age" in score_card(learner(DATA))


def test_an_empty_card_says_why_and_gives_the_base_rate():
    card = score_card(ScoreCardLearner(typed(""), target_class=0)(Table("iris")))
    assert "No rules: the text has none" in card and "iris = Iris-setosa" in card
    assert tables_of(card) == [[["0", "33.3%", "33%", "150"]]]


def test_names_stay_text():
    application()
    data = table({category("<b>&", 2): [0, 1] * 20}, [0, 1] * 20)
    document = QTextDocument()
    document.setHtml(score_card(ScoreCardLearner(typed('IF "<b>&" = v1 THEN y = c1'))(data)))
    assert document.toPlainText().count("<b>&") == 2


@pytest.mark.slow
@pytest.mark.parametrize("max_points", [5, 60])
def test_it_prints_on_one_page(max_points, tmp_path):
    application()
    model = ScoreCardLearner(typed(), 8, max_points)(DATA)
    save_score_card(model, tmp_path / "card.PDF")
    pdf = (tmp_path / "card.PDF").read_bytes()
    assert len(re.findall(rb"/Type /Page\b", pdf)) == 1 and b"/Font" in pdf
    with pytest.raises(ValueError, match="end 'card.png' in .pdf"):
        save_score_card(model, tmp_path / "card.png")


def test_a_card_comes_back_from_json():
    model = LEARNERS["typed"](DATA)
    assert score_card(from_json(to_json(model))) == score_card(model)


@pytest.mark.parametrize("kind", ["two", "three"])
def test_a_table_of_risks_adds_up_by_hand(kind):
    model, data = bent_card(kind)
    card, expected = score_card(model), model(data[:60], model.Probs)[:, 1]
    assert [risk_by_hand(card, row) for row in data[:60]] == pytest.approx(expected, abs=0.001)


def test_test_rows_stand_beside_the_training_rows_and_few_give_no_percentage():
    model = LEARNERS["typed"](DATA)
    (_, risks), (_, alone) = tables_of(score_card(model, data=NEW)), tables_of(score_card(model))
    assert [row[:4] for row in risks] == alone
    totals = (model.firing(NEW) @ model.points).round()
    for total, *_, observed, rows in risks:
        y = NEW.Y[totals == int(total)]
        few = f"{y.sum():.0f} of {len(y)}" if len(y) else "–"
        assert (observed, rows) == (f"{y.mean():.0%}" if len(y) >= 20 else few, str(len(y)))
    with pytest.raises(ValueError, match="Only a card of ScoreCardLearner"):
        score_card(typed()(DATA), data=NEW)


def test_test_rows_with_a_time_give_kaplan_meiers_risks():
    model, data = bent_card("time")
    data = data[:150]
    totals, card = (model.firing(data) @ model.points).round(), score_card(model, data=data)
    shown = [row for row in tables_of(card)[1] if row[4] != "–"]
    assert len(shown) > 5 and "Also among the training rows: 150" in card
    for total, *_, observed, rows in shown:
        assert observed.startswith("(") == (int(rows) < 20)
        expected = 100 * risk_by(data[totals == int(total)], 100)
        assert number(observed.strip("()")) == pytest.approx(expected, abs=0.51)


def test_each_total_has_its_credit_score():
    model, data = bent_card("two")
    model = model.with_credit_score(good="no")
    listed = {int(total): int(score) for total, score, *_ in tables_of(score_card(model))[1]}
    by_hand = [listed[total] for total in (model.firing(data) @ model.points).round()]
    assert by_hand == pytest.approx(model.credit_score(data), abs=0.5)


MARKS = {
    "age": {"label": "Age <b>", "unit": "years"},
    "job": {"label": "Occupation"},
    "ill": {"label": "Illness"},
}


@pytest.mark.parametrize("learner", [LEARNERS["typed"], LEARNERS["imputed"], typed()])
def test_labels_and_units_are_printed_and_come_back_from_json(learner):
    model = learner(with_marks(DATA, MARKS))
    card = score_card(model)
    assert re.search(r"Age &lt;b&gt; &gt; \d+ years", card) and "Illness = yes" in card
    assert "job" not in card and score_card(from_json(to_json(model))) == card


@pytest.mark.slow
@pytest.mark.parametrize("step", [Normalize, Discretize, Continuize])
def test_labels_are_saved_for_the_raw_columns(step):
    model = ScoreCardLearner(preprocessors=[step()])(with_marks(DATA, MARKS))
    loaded = from_json(to_json(model)).original_domain
    assert {name: loaded[name].attributes for name in MARKS} == MARKS


def test_the_labels_of_a_time_and_an_event_come_back_from_json():
    marks = {"died": {"label": "Death"}, "days": {"unit": "d"}}
    data = with_marks(Table("heart-attack"), marks)
    source = typed("IF age > 70 THEN higher")
    for model in source(data), ScoreCardLearner(source, horizon=365)(data):
        card = score_card(from_json(to_json(model)))
        assert "Death = yes" in card and "days" not in card
