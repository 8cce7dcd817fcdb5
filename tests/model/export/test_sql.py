"""Runs the SQL. PostgreSQL needs psql, and a server's connection string in RULES_POSTGRES."""

import csv
import io
import os
import sqlite3
import subprocess
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.rules import GivenRulesLearner, to_sql
from orangecontrib.rules.model import Interval, LogLinear, Rule, RuleModel
from orangecontrib.rules.model.export.sql import MAX_RULES
from tests.awkward_names import names, value_lists
from tests.model.export.models import (
    AMOUNT,
    DAY,
    ORANGE_WARNINGS,
    assert_same,
    every_kind,
    named_model,
    new_rows,
    random_model,
    respelled,
)

pytestmark = ORANGE_WARNINGS
POSTGRES = os.environ.get("RULES_POSTGRES")
TABLE = 'new "rows".x'
ERRORS = sqlite3.Error, duckdb.Error, RuntimeError


@pytest.fixture(scope="module", params=["sqlite", "duckdb", "postgresql"])
def dialect(request):
    if request.param == "postgresql" and not POSTGRES:
        pytest.skip("RULES_POSTGRES names no server.")
    return request.param


def quoted(text, mark='"'):
    return mark + str(text).replace(mark, 2 * mark) + mark


def run(dialect, frame, queries, table=TABLE, types=None):
    """Each query's header and rows, on a temporary table with the frame's rows."""
    kinds = {"f": "FLOAT8", "i": "INTEGER", "M": "TIMESTAMP", "b": "BOOLEAN", "O": "TEXT"}
    types = {name: kinds[column.dtype.kind] for name, column in frame.items()} | (types or {})
    columns = ", ".join(f"{quoted(name)} {kind}" for name, kind in types.items())
    cells = (
        ["NULL" if pd.isna(v) else quoted(v, "'") for v in row]
        for row in frame.astype(object).values
    )
    rows = ", ".join(f"({', '.join(row)})" for row in cells)
    setup = [
        f"CREATE TEMPORARY TABLE {quoted(table)} ({columns})",
        f"INSERT INTO {quoted(table)} VALUES {rows}",
    ]
    if dialect == "postgresql":
        script = ";\n".join(["SET TIME ZONE 'Asia/Tokyo'", *setup, *queries]).encode()
        command = ["psql", POSTGRES, "-Xq", "--csv", "-v", "ON_ERROR_STOP=1"]
        done = subprocess.run(command, input=script, capture_output=True)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        lines = list(csv.reader(io.StringIO(done.stdout.decode(), newline="")))
        return [lines[i : i + len(frame) + 1] for i in range(0, len(lines), len(frame) + 1)]
    with closing((sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")) as connection:
        results = []
        for statement in [*setup, *queries]:
            cursor = connection.execute(statement)
            results.append([[c[0] for c in cursor.description or ()], *cursor.fetchall()])
        return results[len(setup) :]


def assert_scores(dialect, models, frame, table=TABLE, types=None):
    queries = [to_sql(model, table, dialect) for model in models.values()]
    results = run(dialect, frame, queries, table, types)
    for (name, model), (_, *rows) in zip(models.items(), results, strict=True):
        probabilities = [row[frame.shape[1] : -1] for row in rows]
        assert_same(model, frame, [row[-1] for row in rows], probabilities, name)


def test_it_equals_the_model(dialect):
    assert_scores(dialect, dict(every_kind()), new_rows())


@pytest.mark.parametrize("table", ["rule_inputs", "class_shares", "result"])
def test_it_adds_to_the_tables_own_columns_whatever_they_are_called(dialect, table):
    model, frame = random_model(0), new_rows(5).assign(rule_1=7, share_1=8, value=9)
    [(header, *rows)] = run(dialect, frame, [to_sql(model, table, dialect)], table)
    assert header == [*frame, "p_=no", 'p_y"es\n', "p_may'be", "prediction"]
    assert [list(map(int, row[5:8])) for row in rows] == [[7, 8, 9]] * 5
    assert_scores(dialect, {"": model}, frame, table)


def test_a_table_in_a_schema(dialect):
    schema = "pg_temp" if dialect == "postgresql" else "temp"
    query = to_sql(random_model(0), (schema, TABLE), dialect)
    assert len(run(dialect, new_rows(5), [query])[0]) == 6


def test_it_reads_values_as_the_model_does(dialect):
    models, frame = {"": random_model(1, n_rules=20)}, respelled(new_rows())
    assert_scores(dialect, models, frame, types={AMOUNT: "NUMERIC(5, 1)"})
    assert_scores(dialect, models, frame, types={AMOUNT: "TEXT", DAY: "TEXT"})
    zoned = frame.assign(**{DAY: frame[DAY].dt.tz_localize("Europe/Ljubljana")})
    assert_scores(dialect, models, zoned, types={DAY: "TIMESTAMPTZ"})
    seconds = (frame[DAY] - pd.Timestamp(0)).dt.total_seconds()
    assert_scores(dialect, models, frame.assign(**{DAY: seconds}))


def test_dates_times_of_day_truth_and_nan(dialect):
    day, hour = TimeVariable("day", have_date=1), TimeVariable("hour", have_time=1)
    columns = [day, hour, DiscreteVariable("paid", "01"), ContinuousVariable("x")]
    X = [[0, 0, 0, 0], [2e9, 7e4, 1, 9], [2e9, 0, 1, 0]]
    data = Table.from_numpy(Domain(columns, DiscreteVariable("y", "ab")), X, [0, 1, 1])
    text = "day ≥ 2024-01-31 -> b\nhour > 18:30 -> b\npaid = 1 -> b\nx > 5 -> b"
    frame = pd.DataFrame(
        {
            "day": ["2024-01-30", "2024-01-31", None],
            "hour": ["18:30:00", None, "18:30:01"],
            "paid": [True, False, True],
            "x": ["NaN", "6", "9e999" if dialect == "sqlite" else "Infinity"],
        }
    )
    model = GivenRulesLearner(text, "vote")(data)
    assert_scores(dialect, {"": model}, frame, types={"day": "DATE", "hour": "TIME", "x": "FLOAT8"})


def test_cuts_keep_every_digit_and_large_scores_stay_finite(dialect):
    x = np.random.default_rng(0).normal(size=40) * 10.0 ** np.arange(-20, 20)
    domain = Domain([ContinuousVariable("x")], DiscreteVariable("y", "ab"))
    cuts = [*x.tolist(), np.inf]
    rules = [Rule((Interval(domain[0], cut, cut, True),), 1, domain, 5000.0) for cut in cuts]
    model = RuleModel(domain, rules, LogLinear(np.array([900.0, 0])), np.ones(2))
    assert_scores(dialect, {"": model}, pd.DataFrame({"x": [*x, *np.nextafter(x, 0)]}))


@pytest.mark.parametrize(
    ("name", "value"), [(AMOUNT, "12,5"), (AMOUNT, "12.5%"), (DAY, "01/02/2024"), (DAY, "45000")]
)
def test_a_value_that_it_cannot_read_stops_it(dialect, name, value):
    query = to_sql(random_model(1, n_rules=20), TABLE, dialect)
    with pytest.raises(ERRORS, match=value):
        run(dialect, new_rows(3).assign(**{name: value}), [query])


def test_an_absent_column_stops_it(dialect):
    query = to_sql(random_model(1, n_rules=20), TABLE, dialect)
    with pytest.raises(ERRORS, match="Dan"):
        run(dialect, new_rows(3).drop(columns=DAY), [query])


@settings(max_examples=20)
@given(names, value_lists)
def test_any_name_stays_text(dialect, name, values):
    assume("\0" not in name + "".join(values))
    model, frame = named_model(name, values)
    assert_scores(dialect, {"": model}, frame, name)


def test_the_most_rules_run_and_more_are_refused(dialect):
    model = GivenRulesLearner("petal width > 1 -> Iris-setosa", "naive-bayes")(Table("iris"))
    model.rules *= MAX_RULES
    assert_scores(dialect, {"": model}, pd.DataFrame({"petal width": [0.5, 2]}))
    model.rules.append(model.rules[0])
    with pytest.raises(ValueError, match=f"limit for SQL is {MAX_RULES}"):
        to_sql(model, "t", dialect)


def test_refusals():
    with pytest.raises(ValueError, match="one of sqlite, postgresql, duckdb, not 'oracle'"):
        to_sql(random_model(0), "t", "oracle")
    with pytest.raises(ValueError, match="table must be a name"):
        to_sql(random_model(0), "")
    with pytest.raises(ValueError, match="NUL"):
        to_sql(named_model("a\0", ["x", "y"])[0], "t")
    domain = Domain([ContinuousVariable("x"), ContinuousVariable("X")], DiscreteVariable("y", "ab"))
    model = GivenRulesLearner("x > 1 AND X > 1 -> b")(Table.from_numpy(domain, np.eye(2), [0, 1]))
    with pytest.raises(ValueError, match="confuse x, X"):
        to_sql(model, "t")
