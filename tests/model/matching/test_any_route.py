"""A row gets the same probability however it reaches the model."""

import csv
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.classification import SklTreeLearner
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    table_to_frame,
)

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
)
from tests.tables import probabilities
from tests.test_docs import blocks

pytestmark = pytest.mark.filterwarnings("error::orangecontrib.rules.model.matching.MatchWarning")


def dated_iris():
    iris = Table("iris")
    days = TimeVariable("picked", have_date=1)
    X = np.column_stack([(19000 + (10 * iris.X[:, 2]).round()) * 86400, iris.X[:, :2]])
    X[::17, 0] = np.nan
    return Table.from_numpy(Domain([days, *iris.domain[:2]], iris.domain.class_var), X, iris.Y)


#: Between them: unknowns, categories named by digits, counts of 0 and 1, and dates.
TABLES = {
    "heart": (
        lambda: Table("heart_disease"),
        "IF major vessels colored > 0 AND exerc ind ang = 1 THEN 1\nIF thal is missing THEN 1",
    ),
    "zoo": (lambda: Table("zoo"), "IF milk = 1 THEN mammal\nIF legs in {0, 2} THEN bird"),
    "saheart": (lambda: Table("saheart"), "IF famhist = Present AND tobacco > 0 THEN 1"),
    "dated": (dated_iris, "IF picked <= 2022-02-01 THEN Iris-setosa"),
}
LEARNERS = {
    "main": lambda text: CN2EVCUnorderedLearner(max_rules=6),
    "given": GivenRulesLearner,
    "sequential": lambda text: SequentialCoveringLearner(),
    "extracted": lambda text: ExtractedRulesLearner(SklTreeLearner(max_depth=3, random_state=0)),
}
every_model = pytest.mark.parametrize("pair", [(t, k) for t in TABLES for k in LEARNERS], ids=str)


@cache
def learned(table, learner):
    load, text = TABLES[table]
    data = load()
    model = LEARNERS[learner](text)(data)
    assert model.rules
    return model, data, probabilities(model, data)


def spelled(variable, value):
    if np.isnan(value):
        return ""
    is_number = type(variable) is ContinuousVariable
    return repr(float(value)).removesuffix(".0") if is_number else variable.str_val(value)


def texts(data):
    """The header and rows of a plain file, which says nothing of types."""
    variables = data.domain.variables
    rows = np.column_stack([data.X, data.Y])
    return [[v.name for v in variables], *([*map(spelled, variables, row)] for row in rows)]


def saved(lines, path):
    with path.open("w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_NONNUMERIC).writerows(lines)
    return Table(str(path))


@pytest.mark.slow
@every_model
def test_each_row_alone_in_a_file(pair, tmp_path):
    model, data, expected = learned(*pair)
    header, *rows = texts(data)
    with_unknowns = np.flatnonzero(np.isnan(data.X).any(axis=1))[:6]
    for index in [*with_unknowns, *np.random.default_rng(0).choice(len(rows), 15)]:
        alone = saved([header, rows[index]], tmp_path / "row.csv")
        assert probabilities(model, alone) == pytest.approx(expected[[index]], abs=1e-12)


@every_model
def test_the_table_as_a_file_a_workbook_and_a_frame(pair, tmp_path):
    model, data, expected = learned(*pair)
    plain = saved(texts(data)[:61], tmp_path / "rows.csv")
    frame = pd.read_csv(tmp_path / "rows.csv")
    frame.to_excel(tmp_path / "rows.xlsx", index=False)
    workbook = str(tmp_path / "rows.xlsx")
    for rows in plain, frame, Table(workbook), pd.read_excel(workbook), table_to_frame(data[:60]):
        assert probabilities(model, rows) == pytest.approx(expected[:60], abs=1e-12)
        assert np.array_equal(model.classes_of(rows), data.Y[:60])


def retyped(variable, column, rng):
    """The column under another spelling of its name, as any type that can hold it."""
    respell = [str, str.upper, str.title, " {} ".format][rng.integers(4)]
    name, cells = respell(variable.name), [spelled(variable, value) for value in column]
    if variable.is_discrete:
        cells = [cell and respell(cell) for cell in cells]
    kind = rng.integers(3)
    if kind == 0:
        return StringVariable(name), cells
    if kind == 1 and not variable.is_discrete:
        return ContinuousVariable(name), column
    if kind == 1 and all(value.isdigit() for value in variable.values):
        return ContinuousVariable(name), [float(cell or "nan") for cell in cells]
    values = rng.permutation(sorted(set(cells) - {""})).tolist()
    return DiscreteVariable(name, values), [values.index(c) if c else np.nan for c in cells]


@every_model
@settings(max_examples=5)
@given(seed=st.integers(0, 10**6))
def test_columns_reordered_retyped_and_respelled(pair, seed):
    model, data, expected = learned(*pair)
    rng = np.random.default_rng(seed)
    order = rng.permutation(data.X.shape[1])
    columns = dict(retyped(data.domain[j], data.X[:, j], rng) for j in order)
    features = [v for v in columns if v.is_primitive() and rng.random() < 0.8]
    metas = [v for v in columns if v not in features]
    X, rest = (
        np.array([columns[v] for v in part], object).reshape(len(part), len(data)).T
        for part in (features, metas)
    )
    other = Table.from_numpy(Domain(features, metas=metas), X.astype(float), metas=rest)
    assert probabilities(model, other) == pytest.approx(expected, abs=1e-12)
    assert np.array_equal(model.rules[0].covers(other), model.coverage(data)[:, 0])


def test_the_manuals_example(capsys):
    exec("\n".join(blocks("doc/new-data.md", "python")), {})
    assert [capsys.readouterr().out] == blocks("doc/new-data.md", "text")
