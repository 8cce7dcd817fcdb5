import json
import subprocess
import sys
from datetime import date, time

import pandas as pd
import pytest
from hypothesis import given
from Orange.data import DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.rules import GivenRulesLearner, to_python
from tests.awkward_names import names, value_lists
from tests.model.export.engines import assert_python_scores, module
from tests.model.export.models import (
    AMOUNT,
    DAY,
    JOB,
    ORANGE_WARNINGS,
    assert_same,
    every_kind,
    named_model,
    new_rows,
    random_model,
    respelled,
)
from tests.tables import table

pytestmark = ORANGE_WARNINGS
SCORE = """
import json, runpy, sys
rows, paths = json.load(sys.stdin), sys.argv[1:]
modules = [runpy.run_path(path) for path in paths]
calls = [(m["predict"], m.get("predict_proba", lambda row: {})) for m in modules]
json.dump([[[one(r), each(r)] for r in rows] for one, each in calls], sys.stdout)
"""


def test_it_equals_the_model_in_a_process_with_only_the_standard_library(tmp_path):
    models, frame = dict(every_kind()), new_rows()
    paths = [tmp_path / f"model{index}.py" for index in range(len(models))]
    for path, model in zip(paths, models.values()):
        path.write_text(to_python(model), encoding="utf-8")
    rows = frame.to_json(orient="records", date_format="iso").encode()
    command = [sys.executable, "-I", "-S", "-c", SCORE, *paths]
    printed = subprocess.run(command, input=rows, capture_output=True, check=True).stdout
    for (name, model), results in zip(models.items(), json.loads(printed), strict=True):
        classes = getattr(model.domain.class_var, "values", ())
        probabilities = [[of_row[k] for k in classes] for _, of_row in results]
        assert_same(model, frame, [predicted for predicted, _ in results], probabilities, name)


def test_it_reads_values_as_the_model_does():
    frame, model = respelled(new_rows()), random_model(1, n_rules=20)
    assert_python_scores(model, frame)
    frame[DAY] = frame[DAY].dt.tz_localize("Europe/Ljubljana")
    frame[AMOUNT] = frame[AMOUNT].replace(4.5, float("inf")).astype(str)
    assert_python_scores(model, frame.rename(columns=lambda name: f" {name.upper()}"))
    for text in "", "?", ".", "~", "NA", "nan", "N/A", "#N/A", "<NA>", "NaT", "NULL", "None", "-":
        assert_python_scores(model, new_rows(3).assign(**{JOB: [text, "it's", "=1+1"]}))


def test_dates_and_times_of_day():
    columns = [TimeVariable("day", have_date=1), TimeVariable("hour", have_time=1)]
    data = Table.from_numpy(
        Domain(columns, DiscreteVariable("y", "ab")), [[0, 0], [2e9, 7e4]], [0, 1]
    )
    model = GivenRulesLearner("day ≥ 2024-01-31 AND hour > 18:30 -> b", "first-match")(data)
    days, hours = [date(2024, 1, 30), date(2024, 1, 31)] * 2, [time(18, 30)] * 2 + [time(19)] * 2
    frame = pd.DataFrame({"day": days, "hour": hours})
    assert list(model(frame)) == [0, 0, 0, 1]
    assert_python_scores(model, frame)


def test_what_it_cannot_read_is_named():
    predict, row = module(random_model(1, n_rules=20))["predict"], new_rows().iloc[1].to_dict()
    for name, value in (AMOUNT, "12,5"), (AMOUNT, "12.5%"), (DAY, "01/02/2024"), (DAY, 45_000):
        with pytest.raises(ValueError, match=f"should hold.*{value}"):
            predict(row | {name: value})
    del row[DAY]
    with pytest.raises(ValueError, match="needs the column 'Dan"):
        predict(row)


@given(names, value_lists)
def test_any_name_stays_text(name, values):
    assert_python_scores(*named_model(name, values))


def test_a_duration_is_its_seconds():
    model = GivenRulesLearner("wait > 90 -> c1", "vote")(table({"wait": [0, 100]}, [0, 1]))
    frame = pd.DataFrame({"wait": pd.to_timedelta([1, 2], "min")})
    assert list(model(frame)) == [0, 1]
    assert_python_scores(model, frame)


def test_categories_in_another_spelling():
    model, _ = named_model("c", ["a", "A", "2024-03", "0.3"])
    frame = pd.DataFrame({"c": [" a", "A\t", date(2024, 3, 1), 0.30000001192092896]})
    assert model.coverage(frame).argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert_python_scores(model, frame)
