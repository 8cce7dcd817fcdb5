import json
import re
from dataclasses import replace
from datetime import timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
)
from Orange.modelling import KNNLearner
from Orange.preprocess import Discretize, EqualFreq, Impute, Normalize, impute
from Orange.projection import PCA
from Orange.widgets.data.oweditdomain import (
    AsCategorical,
    AsContinuous,
    apply_reinterpret,
    table_column_data,
)

from orangecontrib.rules import GivenRulesLearner, ScoreCardLearner, from_json, reasons, to_json
from orangecontrib.rules.learners.score_card.risks import risk_table
from orangecontrib.rules.model import Ramp
from orangecontrib.rules.model.export.json_text import MAX_SIZE
from tests.learners.textbook_tables import blanked
from tests.model.export.models import (
    GRADE,
    ORANGE_WARNINGS,
    PREPROCESSORS,
    RESOLUTIONS,
    TRAINING,
    assert_same,
    graded_kinds,
    graded_model,
    new_rows,
    random_model,
)

pytestmark = ORANGE_WARNINGS
IRIS, NEW = Table("iris"), new_rows()
STORED = Path(__file__).parents[1] / "stored" / "model-1.json"
TEXT = to_json(random_model(3, "first-match", "scale, bin, impute").with_threshold(0.3, 1))


@pytest.mark.slow
@pytest.mark.parametrize("behind", PREPROCESSORS)
@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_a_loaded_model_is_the_same_on_the_raw_columns(behind, resolution):
    for seed in range(3):
        model = random_model(seed, resolution, behind).with_threshold(0.3, seed)
        loaded = from_json(to_json(model))
        assert set(loaded.original_domain.attributes) <= set(TRAINING.domain.attributes)
        for data in TRAINING, NEW:
            assert np.array_equal(loaded.coverage(data), model.coverage(data))
            assert np.allclose(loaded(data, model.Probs), model(data, model.Probs), 0, 1e-12)
            assert np.array_equal(loaded(data), model(data))


@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_all_that_a_model_shows_comes_back(resolution):
    text = "petal length < 2.5 -> Iris-setosa\npetal width > 1.7 -> Iris-virginica"
    model = GivenRulesLearner(text, resolution)(IRIS).with_threshold(0.2, "Iris-virginica")
    model.name, model.notes, model.points = "flowers", ["Ä note"], [2, 1]
    loaded = from_json(to_json(model).encode("utf-16"))
    assert str(loaded) == str(model) and loaded.rules == model.rules
    assert np.array_equal(loaded.to_table().X, model.to_table().X, equal_nan=True)
    assert (loaded.name, loaded.typical) == ("flowers", {"petal length": 4.3, "petal width": 1.3})
    assert loaded.points == model.points and loaded.threshold == model.threshold


def test_a_score_card_keeps_its_points_and_its_risks():
    source = GivenRulesLearner("sex = female -> yes\nstatus = first -> yes")
    card = ScoreCardLearner(source)(Table("titanic"))
    loaded = from_json(to_json(card))
    assert card.points and loaded.points == card.points
    assert np.array_equal(risk_table(loaded).X, risk_table(card).X, equal_nan=True)


def test_typical_values_and_typed_cuts_are_in_the_raw_units():
    scaled = GivenRulesLearner("petal length < 2.5 -> Iris-setosa", preprocessors=[Normalize()])
    loaded = from_json(to_json(scaled(IRIS)))
    assert loaded.typical == {"petal length": 4.3}
    assert scaled(IRIS).notes and not loaded.notes  # the one on the new units
    assert loaded.rules[0].conditions[0].high == pytest.approx(2.5, abs=1e-14)
    binned = Discretize(EqualFreq(3))(IRIS)
    middle = binned.domain["petal width"].values[1]
    loaded = from_json(to_json(GivenRulesLearner(f"petal width = {middle} -> Iris-setosa")(binned)))
    assert loaded.rules[0].premise == "0.8 ≤ petal width < 1.55"


def test_columns_that_edit_domain_retyped_are_read_as_they_were_loaded():
    frame = pd.DataFrame({"grade": [1, 2.5, 3, None], "age": ["30", "41", "", "70"]})
    loaded = Domain(
        [ContinuousVariable("grade")], DiscreteVariable("y", "ab"), [StringVariable("age")]
    )
    data = Table.from_numpy(loaded, frame[["grade"]].values, [0, 1, 0, 1], frame[["age"]].values)
    columns = [
        apply_reinterpret(loaded[name], kind(), table_column_data(data, loaded[name]))
        for name, kind in (("grade", AsCategorical), ("age", AsContinuous))
    ]
    learner = GivenRulesLearner("grade = 2.5 -> b\nage > 40 -> b", "naive-bayes")
    model = learner(data.transform(Domain(columns, loaded.class_var)))
    assert np.allclose(from_json(to_json(model))(frame, model.Probs), model(data, model.Probs))


@pytest.mark.parametrize("zone", [ZoneInfo("Europe/Ljubljana"), timezone(timedelta(hours=-5))])
def test_dates_keep_their_zone(zone):
    day = TimeVariable("day", have_date=1, have_time=1)
    day.timezone = zone
    data = Table.from_numpy(Domain([day], DiscreteVariable("y", "ab")), [[0], [2e9]], [0, 1])
    model = GivenRulesLearner("day > 2024-07-01 03:10 -> b", "vote")(data)
    assert from_json(to_json(model)).rules[0].premise == "day > 2024-07-01 03:10:00"


def test_what_cannot_be_restated_is_refused_with_the_reason():
    projected = GivenRulesLearner("PC1 < 0 -> Iris-setosa")(PCA(n_components=2)(IRIS)(IRIS))
    with pytest.raises(ValueError, match="PCA.*cannot be undone: PC1"):
        to_json(projected)
    rule = "petal length < 2.5 -> Iris-setosa"
    guessed = GivenRulesLearner(rule, preprocessors=[Impute(impute.Model(KNNLearner()))])
    with pytest.raises(ValueError, match="Another model imputes.*petal length"):
        to_json(guessed(blanked(IRIS)))
    with pytest.raises(TypeError, match="not TreeModel"):
        to_json(TreeLearner()(IRIS))


def test_a_random_imputers_values_stay_behind():
    data = blanked(IRIS)
    data = Table.from_numpy(data.domain, data.X + 0.000123, data.Y)
    learner = GivenRulesLearner(
        "petal length < 2.5 -> Iris-setosa", preprocessors=[Impute(impute.Random())]
    )
    model = learner(data)
    text = to_json(model)
    assert len(re.findall(r"\b\d\.\d0012[23]", text)) == 1  # the median
    assert "no longer drawn at random in petal length" in from_json(text).notes[-1]
    assert np.allclose(from_json(text)(IRIS, model.Probs), model(IRIS, model.Probs))
    assert not any("random" in note for note in model.notes)


def test_a_stored_file_of_version_1_opens_whole():
    model = from_json(STORED.read_bytes())
    assert json.loads(to_json(model)) == json.loads(STORED.read_bytes()) | {"version": 3}
    assert [str(rule) for rule in model.rules] == [
        "IF 12.5 < rate ≤ 30 AND job in {clerk, driver} THEN default = yes",
        "IF job is missing THEN default = yes",
        'IF opened ≥ 2024-01-31 AND age ≠ "30 - 60" THEN default = no',
    ]
    assert (model.threshold, list(model.points)) == ((0.25, 1), [4, 2, 1])
    assert model.typical == {"rate": 11, "job": 0} and model.notes == ["Made up."]
    frame = pd.DataFrame(
        {
            "rate": [20, None, 5],
            "job": ["clerk", None, "pilot"],
            "opened": "2024-06-01",
            "age": [40, 70, None],
        }
    )
    # An unknown rate is 14; an unseen job and an unknown age meet their conditions in part.
    log_odds = -2 + np.array([2, 2 * 0.5 + 1 - 0.5, 1 * 0.125 - 0.5 * 0.25])
    assert np.allclose(model(frame, model.Probs)[:, 1], 1 / (1 + np.exp(-log_odds)))
    assert list(model(frame)) == [1, 1, 0]


def test_text_that_is_cut_anywhere_is_called_cut_short():
    text = STORED.read_text("utf-8").rstrip()
    for end in range(1, len(text)):
        with pytest.raises(ValueError, match="cut short"):
            from_json(text[:end])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("IF a > 1 THEN b", "not JSON.*Rule Editor"),
        (b"\x80\x04\x95 pickled", "Load Model"),
        ("[" * 100_000, "not the JSON of a rule model"),
        ('{"learner": {"attributes": {}}, "version": [2, 0, 3]}', "no rule model"),
        ("[1, 2]", "no rule model"),
        (TEXT.replace('"version": 3', '"version": 4'), "newer.*version 4"),
        (TEXT + " " * MAX_SIZE, "limit is 20 MB"),
        (TEXT.replace('"weight"', "weight", 1), "damaged in line"),
        (TEXT.replace('"weight"', '"wieght"', 1), r"rules\[0\] cannot have 'wieght'"),
        (TEXT.replace('"probability": 0.3', '"probability": NaN'), "threshold.probability must"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_text_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        from_json(text)


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@given(st.sampled_from([None, "", "x", -1, 10**400, True, [], [[]], {}, "inf"]), st.integers(0, 5))
def test_a_changed_field_gives_a_working_model_or_names_the_field(wrong, start):
    description = json.loads(STORED.read_bytes())
    for holder, key in list(places(description))[start::6]:
        right, holder[key] = holder[key], wrong
        try:
            model = from_json(json.dumps(description))
        except ValueError as error:
            assert "damaged" in str(error) or key == "format"
        else:
            X = np.zeros((1, len(model.domain.attributes)))
            assert str(model) and model(X, model.Probs).sum() == pytest.approx(1)
        holder[key] = right


def test_a_loaded_model_gives_the_same_reasons():
    data = Table("heart_disease")
    text = "age > 60 -> 1\nchest pain = asymptomatic and ST by exercise > 1 -> 1"
    model = GivenRulesLearner(text)(data)
    before, after = (
        [reason.effect for row in reasons(one, data[:20], "1") for reason in row]
        for one in (model, from_json(to_json(model)))
    )
    assert before and after == pytest.approx(before)


@pytest.mark.slow
def test_graded_and_numeric_models_come_back_on_the_raw_columns():
    for name, model in graded_kinds():
        loaded = from_json(to_json(model))
        assert set(loaded.original_domain.attributes) <= set(TRAINING.domain.attributes)
        assert np.allclose(loaded.firing(NEW), model.firing(NEW), 0, 1e-10), name
        assert to_json(from_json(to_json(loaded))) == to_json(loaded)


def test_all_that_a_numeric_model_shows_comes_back():
    model = graded_model(0, unit=100)
    loaded = from_json(to_json(model))
    assert str(loaded) == str(model) and loaded.resolution.error == 70
    assert_same(model, NEW, loaded(NEW), None)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d["resolution"].update(name="vote"), "resolution.name must be one of"),
        (lambda d: d["target"].update(type="category"), "target.type must be one of"),
        (lambda d: d["rules"][1].update(direction="up"), "direction must be one of"),
        (lambda d: d["rules"][1]["conditions"][-1].pop("to"), "to is missing"),
        (lambda d: d["rules"][1]["conditions"][-1].update({"from": 1, "to": 1}), "must differ"),
        (lambda d: (c := d["rules"][1]["conditions"]).append(c[-1]), "more graded conditions"),
        (lambda d: d.update(threshold={"probability": 0.5}), "needs a target with classes"),
    ],
)
def test_a_damaged_numeric_model(damage, message):
    description = json.loads(to_json(graded_model(0, unit=1)))
    damage(description)
    with pytest.raises(ValueError, match=message):
        from_json(json.dumps(description))


def test_a_ramp_over_ordinal_categories_is_refused():
    model = graded_model(0, "impute, ordinal", unit=1, n_rules=1)
    [rule] = model.rules
    model.rules = [replace(rule, conditions=(Ramp(model.domain[GRADE], 0, 1),))]
    with pytest.raises(ValueError, match="graded condition cannot be restated"):
        to_json(model)


@pytest.mark.parametrize("kind", ["number", "time"])
def test_a_stored_file_of_version_2_opens_whole(kind):
    text = STORED.with_name(f"{kind}-2.json").read_text(encoding="utf-8")
    assert json.loads(text)["version"] == 2
    assert json.loads(to_json(from_json(text))) == json.loads(text) | {"version": 3}
