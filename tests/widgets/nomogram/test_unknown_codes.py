"""A code such as -9 means unknown on the screen and on paper too."""

import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Normalize

from orangecontrib.rules import (
    Case,
    CN2EVCUnorderedLearner,
    ScoreCardLearner,
    save_nomogram,
    score_card,
)

DATA = Table("saheart")


def learner(**options):
    return CN2EVCUnorderedLearner(keep="age > 40 -> 1", unknown={"age": [-9, -8]}, **options)


def test_a_typed_code_leaves_its_rules_undecided():
    case = Case.of_row(learner()(DATA), DATA[0])
    coded, unknown = (case.with_values({"age": value}) for value in (-9, np.nan))
    assert np.isnan(coded.values["age"]) and coded.undecided.any()
    assert coded.undecided.tolist() == unknown.undecided.tolist()


@pytest.mark.parametrize("preprocessors", [None, [Normalize()]])
def test_all_that_is_printed_names_the_codes(preprocessors, tmp_path):
    source = learner(preprocessors=preprocessors)
    model = source(DATA)
    save_nomogram(model, tmp_path / "blank.svg", blank=True, size=200)
    blank = (tmp_path / "blank.svg").read_text(encoding="utf-8")
    for page in score_card(model), score_card(ScoreCardLearner(source)(DATA)), blank:
        assert "-9 or -8" in page
