"""Numbers and dates that became categories."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    RuleClassifier,
    ScoreCardLearner,
    SequentialCoveringLearner,
)

AGES = np.random.default_rng(0).integers(18, 90, 1000)


def with_one(cell):
    return [cell, *map(str, AGES[1:])]


def saved(cells, path, header="x"):
    pd.DataFrame({header: cells, "cD#y": AGES > 60}).to_csv(
        path / "rows.tab", sep="\t", index=False
    )
    return Table(str(path / "rows.tab"))


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ([f"{age / 4:.1f}%" for age in AGES], r"numbers, but values such as '4\.5%'.*1250\.5"),
        (with_one("90+"), r"numbers, but values such as '90\+'"),
        (with_one("-"), "numbers, but values such as '-'"),
        ([f"${age},000" for age in AGES], "numbers"),
        ([f"{age} kg" for age in AGES], "numbers"),
        ([f"{age % 28 + 1}/{age % 12 + 1}/2024" for age in AGES], "dates.*2024-01-31"),
    ],
    ids=["percent", "90+", "a dash", "money", "a unit", "dates"],
)
def test_they_are_refused_with_the_column_and_the_mend(cells, cause, tmp_path):
    with pytest.raises(ValueError, match=f"The column 'x' holds {cause}"):
        RuleClassifier().fit(pd.DataFrame({"x": cells}), AGES > 60)
    for learner in CN2EVCUnorderedLearner(), SequentialCoveringLearner(), ScoreCardLearner():
        with pytest.raises(ValueError, match=f"The column 'x' holds {cause}"):
            learner(saved(cells, tmp_path, "D#x"))


@pytest.mark.parametrize(
    "cells",
    [
        [f"v{age}" for age in AGES],
        [f"{age // 3}{'ABC'[age % 3]}" for age in AGES],
        [f"{age}-{age + 1}" for age in AGES],
        [f"V{age}" if age > 80 else str(age) for age in AGES],
        [f"{age // 10 * 10}%" for age in AGES],
        list(map(str, AGES)),
    ],
    ids=["names", "seats", "bands", "diagnoses", "a few levels", "plain codes"],
)
def test_real_categories_are_learned_from(cells, tmp_path):
    assert CN2EVCUnorderedLearner(2)(saved(cells, tmp_path, "D#x")).rules


def test_codes_can_be_marked_and_typed_rules_need_no_mark(tmp_path):
    frame = pd.DataFrame({"x": with_one("other")}, dtype="category")
    assert RuleClassifier(2).fit(frame, AGES > 60).model_.rules
    data = saved(with_one("other"), tmp_path)
    assert GivenRulesLearner("x = 70 -> True")(data).rules
    data.domain["x"].attributes["codes"] = "yes"
    assert CN2EVCUnorderedLearner(2)(data).rules
