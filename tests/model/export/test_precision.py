"""The same answer from single precision, from other libraries' frames, and from typed columns."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import Table, table_to_frame
from Orange.preprocess import Normalize

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    RuleClassifier,
)
from orangecontrib.rules.model.standalone import as_decimal
from orangecontrib.rules.rounding import as_decimals
from tests.model.export.engines import (
    CASE_BLIND,
    assert_python_scores,
    assert_scores,
    assert_workbook_scores,
    needs_office,
)
from tests.model.export.models import AMOUNT, graded_model, new_rows
from tests.tables import cuts, probabilities, table

pytestmark = pytest.mark.slow

TABLES = st.sampled_from(["iris", "heart_disease", "saheart", "zoo", "titanic"])
SEEDS = st.integers(0, 10**6)


def in_single(data):
    return Table.from_numpy(data.domain, data.X.astype(np.float32), data.Y, data.metas)


def single_frame(frame):
    return frame.astype(dict.fromkeys(frame.select_dtypes("float"), np.float32))


def widened(frame):
    """As a database or a file holds what was single precision once."""
    return single_frame(frame).astype(frame.dtypes)


@cache
def learned(name):
    return CN2EVCUnorderedLearner(max_rules=10)(Table(name))


def drawn(name, seed):
    """Models, among them some with every cut on a value, and 60 rows as a table and as a frame."""
    data, rng = Table(name), np.random.default_rng(seed)
    rows = data[rng.choice(len(data), 60)]
    lines = []
    for j, row in zip(rng.choice(data.X.shape[1], 25), rows.X):
        variable, sign = data.domain[int(j)], rng.choice(["<", "≤", "=", "≥", ">"])
        if not np.isnan(row[j]):
            test = f'= "{variable.str_val(row[j])}"' if variable.is_discrete else f"{sign} {row[j]}"
            lines.append(f"{variable.name} {test} -> {rng.choice(data.domain.class_var.values)}")
    models = {
        "learned": learned(name),
        "typed": GivenRulesLearner("\n".join(lines), "naive-bayes")(data),
        "rescaled": GivenRulesLearner("\n".join(lines), "vote", None, [Normalize()])(data),
    }
    frame = table_to_frame(rows).iloc[:, :-1].reset_index(drop=True)
    kinds = {v.name: object if v.is_discrete else float for v in data.domain.attributes}
    return models, rows, frame.astype(kinds).replace({np.nan: None}).astype(kinds)


@settings(max_examples=12)
@given(TABLES, SEEDS)
def test_a_model_equals_itself_in_single_precision_and_in_any_frame(name, seed):
    models, rows, frame = drawn(name, seed)
    frames = [frame.iloc[:, ::-1], single_frame(frame), widened(frame)]
    arrows = [pa.Table.from_pandas(f) for f in frames]
    forms = [in_single(rows), *frames, *arrows, *map(pl.from_arrow, arrows)]
    forms += [arrow.to_pandas(types_mapper=pd.ArrowDtype) for arrow in arrows]
    for model in models.values():
        for form in forms:
            assert np.array_equal(probabilities(model, form), probabilities(model, rows))
        assert_python_scores(model, widened(frame))
    array, typed = rows.X.astype(np.float32), models["typed"]
    assert np.array_equal(probabilities(typed, array), probabilities(typed, rows))


@settings(max_examples=6)
@given(TABLES, SEEDS)
def test_and_in_a_database_with_real_decimal_and_case_blind_columns(dialect, name, seed):
    models, _, frame = drawn(name, seed)
    for kind in "REAL", "DECIMAL(9, 3)", "DECIMAL(38, 20)":
        types = {c: kind if frame[c].dtype == float else CASE_BLIND[dialect] for c in frame}
        assert_scores(dialect, models, frame, types=types)
    assert_scores(dialect, models, widened(frame))


@needs_office
def test_and_in_a_workbook(tmp_path):
    models, _, frame = drawn("iris", 0)
    assert_workbook_scores(tmp_path, [(model, widened(frame)) for model in models.values()])


def fine_amounts():
    """A model with narrow ramps, and decimals of 1 to 9 digits in single and double precision."""
    rng, frame = np.random.default_rng(0), new_rows(120)
    amounts = np.array([round(rng.uniform(0, 9), k % 9) for k in range(len(frame))])
    amounts[::2], amounts[:6] = amounts[::2].astype(np.float32), [0, -0.5, 1e-30, 1e30, 2**-9, 8]
    return graded_model(3, unit=1, n_rules=20), frame.assign(**{AMOUNT: amounts})


def test_a_ramp_reads_every_number_of_single_precision_as_its_decimal(dialect):
    model, frame = fine_amounts()
    assert_scores(dialect, {"": model}, frame)
    assert_python_scores(model, frame)


@needs_office
def test_and_so_in_a_workbook(tmp_path):
    assert_workbook_scores(tmp_path, [fine_amounts()])


def test_a_double_beside_the_cut_stays_beside_it(dialect):
    model = GivenRulesLearner("dose ≤ 0.3 -> c1", "vote")(table({"dose": [1, 0]}, [0, 1]))
    frame = pd.DataFrame({"dose": [0.3, float(np.float32(0.3)), 0.1 + 0.2, 0.30000001]})
    assert model.coverage(frame)[:, 0].tolist() == [True, True, False, False]
    assert_scores(dialect, {"": model}, frame)
    assert_python_scores(model, frame)


@pytest.mark.parametrize(
    "learner",
    [
        CN2EVCUnorderedLearner(),
        ExtractedRulesLearner(TreeLearner()),
        GivenRulesLearner("petal width ≤ 0.3 -> Iris-setosa", preprocessors=[Normalize()]),
    ],
)
def test_single_precision_teaches_the_same_model(learner):
    iris = Table("iris")
    assert str(learner(in_single(iris))) == str(learner(iris))


def test_a_cut_on_a_level_prints_as_the_level_and_an_old_one_reads_so():
    X = np.tile(np.arange(10) / 10, 20).astype(np.float32)[:, None]
    model = RuleClassifier().fit(X, X[:, 0] > 0.75).model_
    assert cuts(model, "x0") == [0.7]
    typed = GivenRulesLearner("x ≤ 0.699999988079071 -> c1")(table({"x": X[:, 0]}, X[:, 0] < 0.75))
    assert (typed.rules[0].premise, typed.rules[0].coverage) == ("x ≤ 0.7", 160)


def test_decimals_come_back_and_doubles_stay():
    rng = np.random.default_rng(0)
    digits, exponents = rng.integers(-999_999, 10**6, 20_000), rng.integers(0, 15, 20_000)
    decimals = np.array([float(f"{d}e-{e}") for d, e in zip(digits, exponents)])
    assert np.array_equal(as_decimals(decimals.astype(np.float32).astype(float)), decimals)
    doubles = np.r_[rng.normal(size=999), decimals, 2.0 ** np.arange(-9, 60), 1e300, np.inf, np.nan]
    assert np.array_equal(as_decimals(doubles), doubles, equal_nan=True)
    singles = np.sort(rng.lognormal(0, 9, 20_000).astype(np.float32)).astype(float)
    assert as_decimals(singles).tolist() == sorted(map(as_decimal, singles))
