import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.rules import GivenRulesLearner, to_sql
from orangecontrib.rules.model import Interval, LogLinear, Rule, RuleModel
from orangecontrib.rules.model.export.sql import MAX_RULES
from tests.awkward_names import names, value_lists
from tests.model.export.engines import CASE_BLIND, ERRORS, TABLE, assert_scores, run
from tests.model.export.models import (
    AMOUNT,
    DAY,
    ORANGE_WARNINGS,
    every_kind,
    named_model,
    new_rows,
    random_model,
    respelled,
)
from tests.tables import table

pytestmark = ORANGE_WARNINGS


@pytest.mark.slow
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
    assume(len({f"p_{v}".encode()[:62].lower() for v in values}) == len(values))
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


TOWNS = ["Москва", "Санкт-Петербург", "Нижний Новгород", "Екатеринбург", "Челябинск", "Йошкар-Ола"]


def spellings(names):
    forms = [form(name) for name in names for form in (str, str.upper, str.lower, " {}\t".format)]
    return [unicodedata.normalize(how, form) for form in forms for how in ("NFC", "NFD")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "names",
    [
        ["Rent", "Own"],
        ["a", "A", "b"],
        TOWNS,
        ["Zürich", "Genève", "Straße", "Οδός", "İzmir"],
        ["Hà Nội", "Huế", "서울", "がっこう"],
        [unicodedata.normalize("NFD", "Zürich"), "Bern"],
        ["".join(map(chr, range(start, start + 40))) for start in (0x100, 0x1E00, 0x430)],
    ],
    ids=lambda names: ascii(names[0][:6]),
)
def test_categories_are_read_as_the_model_does_whatever_the_collation(dialect, names):
    model, _ = named_model("town", names, "uvwxyz"[: len(names)])
    frame = pd.DataFrame({"town": [*names * 9, *spellings(names), "Nowhere", None]})
    assert_scores(dialect, {"": model}, frame)
    assert_scores(dialect, {"": model}, frame, types={"town": CASE_BLIND[dialect]})
    view = f"CREATE TEMPORARY VIEW scored AS {to_sql(model, TABLE, dialect)}"
    assert len(run(dialect, frame, ["SELECT * FROM scored"], first=[view])[0]) == len(frame) + 1


def test_an_accent_that_is_only_partly_composed(dialect):
    model, _ = named_model("town", ["Hà Nội", "Huế"])
    frame = pd.DataFrame({"town": ["Hà Nô\u0323i", "Hà No\u0302\u0323i", "Huê\u0301"]})
    assert model.coverage(frame).any(axis=1).all()
    assert_scores(dialect, {"": model}, frame)


def test_duckdbs_default_collation():
    model, frame = named_model("grade", ["a", "A"], "xy")
    assert_scores("duckdb", {"": model}, frame, first=["SET default_collation = 'nocase'"])


@pytest.mark.parametrize("kind", ["TEXT", "DATE", "TIMESTAMP"])
def test_categories_that_are_dates(dialect, kind):
    model, _ = named_model("wave", ["2024-01-31", "2024-03", "later"])
    frame = pd.DataFrame(
        {"wave": pd.to_datetime(["2024-01-31", "2024-03-01"] * 2 + ["2025-01-01"])}
    )
    assert model.coverage(frame).any(axis=1).tolist() == [True] * 4 + [False]
    assert_scores(dialect, {"": model}, frame, types={"wave": kind})


@pytest.mark.parametrize("old", ["prediction", "p_b"])
def test_old_scores_in_the_table_stop_it(dialect, old):
    model, frame = named_model("grade", ["a", "b"])
    view = f"CREATE TEMPORARY VIEW scored AS {to_sql(model, TABLE, dialect)}"
    with pytest.raises(ERRORS, match=f"(?is)ambiguous.*{old}|{old}.*ambiguous"):
        run(dialect, frame.assign(**{old: "0"}), ["SELECT * FROM scored"], first=[view])


def test_names_that_the_engine_would_confuse_are_refused(dialect):
    long = "ž" * 32
    alike = [long + "1", long + "2"] if dialect == "postgresql" else ["a", "A"]
    with pytest.raises(ValueError, match=f"confuse p_{alike[0]}, p_{alike[1]}"):
        to_sql(named_model("grade", alike)[0], TABLE, dialect)
    with pytest.raises(ValueError, match="confuse prediction"):
        to_sql(named_model("prediction", ["a", "b"])[0], TABLE, dialect)
    model, frame = named_model(long + " and more", ["a", "b"])
    assert_scores(dialect, {"": model}, frame)


def test_a_boolean_column_for_a_number(dialect):
    model = GivenRulesLearner("x > 0.5 -> c1", "vote")(table({"x": [0, 1]}, [0, 1]))
    assert_scores(dialect, {"": model}, pd.DataFrame({"x": [True, False]}))


@pytest.mark.parametrize("style", ["SQL, DMY", "German", "Postgres, MDY"])
@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ"])
@pytest.mark.parametrize("dialect", ["postgresql"], indirect=True)
def test_postgresqls_date_style(dialect, style, kind):
    frame = new_rows().assign(**{DAY: new_rows()[DAY].dt.floor("D").dt.tz_localize("UTC")})
    models, first = {"": random_model(1, n_rules=20)}, [f"SET DateStyle = '{style}'"]
    assert_scores(dialect, models, frame, types={DAY: kind}, first=first)


def test_offsets_and_the_last_date(dialect):
    day = TimeVariable("day", have_date=1, have_time=1)
    cuts = "2024-01-31 12:00", "2024-01-31 12:00:00.5", "9000-01-01"
    text = "\n".join(f"day > {cut} -> c1" for cut in cuts)
    model = GivenRulesLearner(text, "vote")(table({day: [0, 2.6e11]}, [0, 1]))
    times = "12:00:00+00", "12:00:00.25+00", "14:00:00+0200", "14:00:01+0200", "06:30:01-0530"
    frame = pd.DataFrame({"day": [*(f"2024-01-31 {time}" for time in times), "9999-12-31"]})
    assert model.coverage(frame).sum(axis=1).tolist() == [0, 1, 0, 2, 2, 3]
    assert_scores(dialect, {"": model}, frame)
