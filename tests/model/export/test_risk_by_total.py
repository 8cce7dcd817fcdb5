"""Each export of a card with a table of risks gives the card's probabilities."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Orange.data import table_to_frame

from orangecontrib.rules import from_json, risk_table, to_json, to_sql
from tests.cards import bent_card
from tests.model.export.engines import (
    TABLE,
    assert_python_scores,
    assert_workbook_scores,
    needs_office,
    run,
)
from tests.model.export.models import assert_same


def jobs():
    for kind in "two", "three", "time":
        card, data = bent_card(kind)
        frame = table_to_frame(data[:60])[list("abcde")].astype(float)
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)
        yield card, frame
        cut_off = np.sort(card(frame, card.Probs)[:, 1])[30]
        yield card.with_threshold(cut_off, 1).with_credit_score(good=0), frame


def test_in_sql(dialect):
    for card, frame in jobs():
        [(header, *rows)] = run(dialect, frame, [to_sql(card, TABLE, dialect)])
        last = list(header).index("prediction")
        assert_same(card, frame, [row[last] for row in rows], [row[5:last] for row in rows])


def test_in_python_and_json():
    for card, frame in jobs():
        assert_python_scores(card, frame)
        loaded = from_json(to_json(card))
        assert np.array_equal(loaded(frame, card.Probs), card(frame, card.Probs))
        assert np.array_equal(risk_table(loaded).X, risk_table(card).X, equal_nan=True)


@pytest.mark.slow
@needs_office
def test_in_the_workbook(tmp_path):
    assert_workbook_scores(tmp_path, list(jobs()))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d["resolution"]["risks"].reverse(), "risks must lie .* must not fall"),
        (lambda d: d["resolution"]["risks"].pop(), "risks must have"),
        (lambda d: d.pop("card"), "card is missing"),
        (lambda d: d["rules"][1].update(weight=9), r"rules\[1\] must .* points times the unit"),
        (lambda d: d["rules"][0]["conditions"][0].update(share=0.123), "whole points"),
    ],
)
def test_a_damaged_table_is_named(damage, message):
    description = json.loads(to_json(bent_card("two")[0]))
    damage(description)
    with pytest.raises(ValueError, match=message):
        from_json(json.dumps(description))


def test_a_stored_card_and_its_json_still_predict_alike():
    stored = Path(__file__).parents[1] / "stored" / "card-4.pickle"
    card, text, rows, expected = pickle.loads(stored.read_bytes())
    frame = pd.DataFrame(rows, columns=list("abcde"))
    for model in card, from_json(text):
        assert model(frame, model.Probs) == pytest.approx(np.array(expected))
        assert model.credit_scale == (0, 600, 50, 20)
