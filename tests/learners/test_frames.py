"""A frame is read the same way for training and for predicting, whichever library made it."""

from datetime import date, datetime, timedelta
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from orangecontrib.rules import (
    RuleClassifier,
    contributions_table,
    from_json,
    reasons,
    rule_features,
    to_json,
)
from tests.tables import cuts

N = 240
STEP = np.arange(N) % 40
LATE = STEP >= 20
KINDS = {
    "polars": pl.from_arrow,
    "arrow": lambda table: table,
    "a record batch": lambda table: table.to_batches()[0],
    "pandas on arrow": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
}
#: Each column, with a first cell that is empty, and the rule that finds the late rows.
COLUMNS = {
    "whole": (pa.array(STEP), "x > 19"),
    "single": (pa.array(STEP / 10, pa.float32()), "x > 1.9"),
    "decimal": (pa.array(STEP / 10).cast(pa.decimal128(5, 1)), "x > 1.9"),
    "duration": (pa.array([timedelta(minutes=int(n)) for n in STEP]), "x > 1140"),
    "seconds": (pa.array(STEP * 60, pa.duration("s")), "x > 1140"),
    "date": (pa.array([date(2024, 1, 1) + timedelta(int(n)) for n in STEP]), "x > 2024-01-20"),
    "zoned": (
        pa.array(1704063600 + STEP * 86400, pa.timestamp("s", "Europe/Ljubljana")),
        "x > 2024-01-20",
    ),
    "truth": (pa.array(LATE), 'x = "True"'),
    "text": (pa.array(np.where(LATE, "late", "early")), "x = late"),
    "codes": (pa.array(np.where(LATE, "7", "3")).dictionary_encode(), "x = 7"),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("column", COLUMNS)
def test_each_type_of_column_in_each_kind_of_frame(column, kind):
    cells, premise = COLUMNS[column]
    cells = cells.take(pa.array([None, *range(1, N)]))
    table = pa.table({"x": cells, "other": np.arange(N) % 3})
    fitted = RuleClassifier(target_class=True).fit(KINDS[kind](table), LATE)
    assert [rule.premise for rule in fitted.model_.rules] == [premise]
    assert list(fitted.feature_names_in_) == ["x", "other"]
    for make in (*KINDS.values(), pa.Table.to_pandas):
        assert fitted.predict(make(table.select([1, 0])))[1:].tolist() == LATE[1:].tolist()
        assert fitted.model_.undecided(make(table))[:, 0].tolist() == [True] + [False] * (N - 1)


def test_durations_among_empty_cells_are_seconds():
    waits = pd.Series([None, *(timedelta(minutes=int(n)) for n in STEP[1:])], dtype=object)
    assert cuts(RuleClassifier().fit(waits.to_frame("wait"), LATE).model_, "wait") == [1140]


def test_an_enum_is_ordered_and_all_that_takes_a_frame_takes_polars():
    grades = ["poor", "fair", "good", "best"]
    X = pl.DataFrame({"grade": pl.Series(grades * 60, dtype=pl.Enum(grades))})
    y = pl.Series("loan", ["bad", "good"] * 120)
    model = RuleClassifier().fit(X, y).model_
    assert model.domain["grade"].values == tuple(grades) and model.domain.class_var.name == "loan"
    sets = [c.values for rule in model.rules for c in rule.conditions]
    assert sets and all(max(codes) - min(codes) < len(codes) for codes in sets)
    both = X.with_columns(y)
    for ask in model.to_table, lambda d: contributions_table(model, d):
        assert np.array_equal(ask(both).X, ask(both.to_pandas()).X)
    assert np.array_equal(rule_features(model, both).X, model.coverage(both))
    assert reasons(model, X, "bad") == reasons(model, X.to_pandas(), "bad")


@pytest.mark.parametrize("unit", ["s", "ms", "us"])
def test_dates_past_the_reach_of_nanoseconds(unit):
    ends = np.where(LATE, "9999-12-31", "2024-01-01").astype(f"datetime64[{unit}]")
    frame = pd.DataFrame({"ends": ends})
    model = RuleClassifier().fit(frame, LATE).model_
    assert datetime(2024, 1, 1).timestamp() - 86400 < cuts(model, "ends")[0]
    for rows in frame, frame.assign(ends=frame.ends.dt.tz_localize("UTC")), pl.from_pandas(frame):
        assert model.data_to_model_domain(rows).X[20, 0] == 253402214400
        assert model(rows).tolist() == LATE.tolist()


@pytest.mark.parametrize("form", [pd.Series, pd.array, lambda y: pd.DataFrame({"y": y})])
@pytest.mark.parametrize(
    ("kind", "names"),
    [("Int64", ("0", "1")), ("boolean", ("False", "True")), ("int64[pyarrow]", ("0", "1"))],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
def test_labels_keep_their_type(kind, names, form):
    y = pd.Series(LATE).astype(kind)
    fitted = RuleClassifier().fit(STEP[:, None], form(y))
    assert fitted.model_.domain.class_var.values == names
    assert list(map(str, fitted.predict([[0], [39]]))) == list(names)
    y[0] = None
    with pytest.raises(ValueError, match="class is unknown"):
        RuleClassifier().fit(STEP[:, None], form(y))


@pytest.mark.parametrize("kind", [object, "category", "string"])
def test_stray_spaces_make_no_category_and_no_class(kind):
    clean = pd.DataFrame(
        {"smokes": np.where(LATE, "yes", "no"), "y": np.where(LATE, "ill", "well")}
    )
    typed = clean.copy()
    typed.loc[20, "smokes"], typed.loc[21, "y"] = " yes", "ill\t"
    expected, fitted = (
        RuleClassifier().fit(frame[["smokes"]].astype(kind), frame.y.astype(kind))
        for frame in (clean, typed)
    )
    assert str(fitted.model_) == str(expected.model_) and list(fitted.classes_) == ["ill", "well"]
    assert fitted.model_.coverage(pd.DataFrame({"smokes": ["Yes", "NO "]})).any()
    assert not fitted.model_.undecided(pd.DataFrame({"smokes": ["Yes", "NO "]})).any()


def test_oranges_spellings_of_unknown_make_no_category():
    frame = pd.DataFrame({"job": ["cook", "?", "NA", " ", "pilot", "nan"] * 9})
    fitted = RuleClassifier().fit(frame, frame.job == "cook")
    assert fitted.model_.domain["job"].values == ("cook", "pilot")


@pytest.mark.parametrize("labels", [[1, 2], [1.0, 2.0]])
def test_a_number_that_is_a_label_and_an_index_is_refused(labels):
    X = pd.DataFrame({"x": STEP})
    model = RuleClassifier().fit(X, np.take(labels, LATE)).model_
    first, second = model.domain.class_var.values
    for ask in partial(model.with_threshold, 0.2), partial(reasons, model, X):
        with pytest.raises(
            ValueError, match=f"class '{first}', or the index of the class '{second}'"
        ):
            ask(1)
    assert [model.with_threshold(0.2, c).threshold.target for c in (first, 0, 2)] == [0, 0, 1]
    assert from_json(to_json(model.with_threshold(0.2, second))).threshold == (0.2, 1)


def test_a_label_that_is_no_index_or_its_own_is_taken():
    for labels in [0, 1], [False, True], [5, 7]:
        fitted = RuleClassifier().fit(STEP[:, None], np.take(labels, LATE))
        assert fitted.model_.with_threshold(0.2, fitted.classes_[1]).threshold.target == 1
