import re

import pytest
from AnyQt.QtGui import QTextDocument
from Orange.data import Table
from Orange.preprocess import Impute
from Orange.preprocess.impute import Random

from orangecontrib.rules import ScoreCardLearner, from_json, score_card, to_json
from orangecontrib.rules.widgets.nomogram.card.saving import save_score_card
from tests.cards import number, patients, risk_by_hand, tables_of, typed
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


def test_it_is_the_same_card_for_either_class_and_counts_its_rows():
    model = LEARNERS["typed"](DATA)
    card = score_card(model, "no")
    assert card == score_card(model) and "Risk that ill = yes" in card
    _, risks = tables_of(card)
    assert sum(number(row[3]) for row in risks) == len(DATA)
    ill = sum(number(row[2]) * number(row[3]) / 100 for row in risks if row[2] != "–")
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
