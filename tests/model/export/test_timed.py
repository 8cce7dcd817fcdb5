"""The exports of a model of the time to an event, and of that model for one time."""

import json
import re
import zipfile

import numpy as np
import pytest
from Orange.data import table_to_frame
from Orange.preprocess import Impute, Normalize

from orangecontrib.rules import (
    CutOffCounter,
    GivenRulesLearner,
    from_json,
    to_json,
    to_python,
    to_sql,
    to_workbook,
)
from tests.model.export.engines import (
    assert_python_scores,
    assert_scores,
    assert_workbook_scores,
    needs_office,
)
from tests.model.timed import TEXT, timed_model, trial

either_event = pytest.mark.parametrize("numeric_event", [False, True])


def models():
    model = timed_model()
    prepared = GivenRulesLearner(TEXT, preprocessors=[Impute(), Normalize()])(trial())
    return {
        "hazards": model,
        "off the grid": model.at_time(365.25),
        "cut-off": prepared.at_time(700).with_threshold(0.3, "yes"),
        "before any event": model.at_time(0),
        "no rules": GivenRulesLearner("")(trial()).at_time(365),
    }


def rows():
    return table_to_frame(trial()[:40]).iloc[:, :3].astype(object).infer_objects()


def test_in_sql(dialect):
    assert_scores(dialect, models(), rows())


def test_in_python():
    for model in models().values():
        assert_python_scores(model, rows())


@pytest.mark.slow
@needs_office
def test_in_the_workbook(tmp_path):
    assert_workbook_scores(tmp_path, [(model, rows()) for model in models().values()])


@either_event
def test_json_has_equal_risks_on_its_grid_and_close_ones_between(numeric_event):
    model, data = timed_model(numeric_event), trial(numeric_event)
    again = from_json(text := to_json(model))
    assert str(again) == str(model) and to_json(again) == text
    assert np.array_equal(again.distributions(data), model.distributions(data))
    times = json.loads(text)["resolution"]["times"]
    for time in times[::9]:
        np.testing.assert_allclose(again.risk(data, time), model.risk(data, time), 0, 1e-12)
    for time in np.add(times[:-1], times[1:])[:100:9] / 2:
        np.testing.assert_allclose(again.risk(data, time), model.risk(data, time), 0, 0.02)
    at_times = (m.at_time(300)(data, m.Probs) for m in (again, model))
    np.testing.assert_allclose(*at_times, 0, 1e-12)


@either_event
def test_json_for_one_time_still_knows_of_censoring(numeric_event):
    model, data = timed_model(numeric_event).at_time(365.25), trial(numeric_event)
    again = from_json(text := to_json(model))
    assert str(again) == str(model) and to_json(again) == text
    assert CutOffCounter(again, data, "yes").at(0.4) == CutOffCounter(model, data, "yes").at(0.4)


@pytest.mark.parametrize("time", [None, 365])
def test_no_export_has_a_patients_time(time, tmp_path):
    model = timed_model() if time is None else timed_model().at_time(time)
    to_workbook(model, tmp_path / "rules.xlsx", rows=1)
    with zipfile.ZipFile(tmp_path / "rules.xlsx") as book:
        texts = [book.read(name).decode() for name in book.namelist()]
    texts += [to_json(model), to_python(model), to_sql(model, "t"), str(model)]
    numbers = np.array(re.findall(r"\d+\.\d+", " ".join(texts).replace(",", " ")), float)
    assert len(numbers) > 50 and not np.isclose(numbers[:, None], trial().Y[:, 1], 1e-7, 0).any()


@pytest.mark.parametrize(
    ("time", "part", "key", "value", "message"),
    [
        (None, "resolution", "times", [], "times must rise from 0"),
        (None, "resolution", "baseline", [0], r"baseline must have \d+ entries"),
        (None, "resolution", "name", "linear", "must be one of proportional hazards"),
        (None, "target", "tally", [400, 200], "tally must have 12 entries"),
        (None, "target", "event", {"name": "e", "type": "number", "value": "x"}, "spell a number"),
        (365, "target", "classes", ["yes", "no"], "classes must be no"),
        (365, "target", "by", None, "target cannot have"),
        (365, "resolution", "name", "log-linear", "must be one of risk by time"),
    ],
)
def test_damage_is_named(time, part, key, value, message):
    fields = json.loads(to_json(timed_model() if time is None else timed_model().at_time(time)))
    fields[part][key] = value
    with pytest.raises(ValueError, match=message):
        from_json(json.dumps(fields))
