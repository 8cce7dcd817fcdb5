"""Each export of a score card gives its total."""

from functools import cache

import numpy as np
import pytest
from Orange.data import Table, table_to_frame

from orangecontrib.rules import GivenRulesLearner, ScoreCardLearner, to_sql
from tests.model.export.engines import TABLE, module, needs_office, recalculated, run

TEXT = "chest pain = asymptomatic -> 1\nST by exercise > 1 and age > 45 -> 1\nthal ≠ normal -> 1"
both = pytest.mark.parametrize("text", [TEXT, ""], ids=["three rules", "none"])


@cache
def card_and_totals(text):
    data = Table("heart_disease")
    card = ScoreCardLearner(GivenRulesLearner(text), target_class="1")(data)
    frame = table_to_frame(data[:40]).iloc[:, :-1].astype(object)
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2).infer_objects()
    totals = np.rint(card.firing(frame) @ np.array(card.points, float)).astype(int).tolist()
    assert len(set(totals)) > 4 or not text
    return card.with_threshold(0.3, "1"), frame, totals


@both
def test_in_sql(dialect, text):
    card, frame, totals = card_and_totals(text)
    [(header, *rows)] = run(dialect, frame, [to_sql(card, TABLE, dialect)])
    assert header[-2:] == ["prediction", "total_points"]
    assert [int(row[-1]) for row in rows] == totals


@both
def test_in_python(text):
    card, frame, totals = card_and_totals(text)
    assert list(map(module(card)["total_points"], frame.to_dict("records"))) == totals


@pytest.mark.slow
@needs_office
def test_in_the_workbook(tmp_path):
    card, frame, totals = card_and_totals(TEXT)
    [(header, *rows)] = recalculated(tmp_path, [(card, frame)], len(frame))
    assert header[3:5] == ("total_points", "state") and [row[3] for row in rows] == totals
    assert [row[2] for row in rows] == pytest.approx(card(frame, card.Probs)[:, 1])
