import numpy as np
import pandas as pd
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess import Normalize

from orangecontrib.rules import CN2EVCUnorderedLearner, SequentialCoveringLearner, read_rules
from orangecontrib.rules.learners.column_notes import (
    GIVES_AWAY,
    LIKELY_CODES,
    LONE_CLASS,
    NUMBERS_THE_ROWS,
    split_notes,
)
from tests.tables import category, noise, probabilities, table

both = pytest.mark.parametrize("learn", [CN2EVCUnorderedLearner(), SequentialCoveringLearner()])


@both
def test_a_used_column_that_may_number_the_rows_is_named(learn):
    data = Table("heart_disease")
    data = data[np.argsort(data.Y)].add_column(ContinuousVariable("id"), np.arange(303))
    alone = data.transform(Domain([data.domain["id"]], data.domain.class_var))
    assert f"{NUMBERS_THE_ROWS}: id." in str(learn(alone))


@both
def test_ordinary_columns_get_no_note(learn):
    data = Table("saheart")
    for rows in data, data[np.argsort(data.get_column("age"))], Table("zoo"):
        assert not [note for note in learn(rows).notes if "column" in note or "text" in note]


@both
@pytest.mark.parametrize("odd", ["n/a", "12,5", "3%"])
def test_numbers_that_orange_read_as_text_are_named(learn, odd, tmp_path):
    lines = [f"{i / 7:.3f}\t{i % 3}.5\tP{i}\t{'yes' if i > 40 else 'no'}" for i in range(100)]
    lines[70] = f"{odd}\t0.5\tP70\tyes"
    path = tmp_path / "doses.tab"
    path.write_text("\n".join(["dose\tother\tname\tcD#y", *lines]))
    [note] = (note for note in learn(Table(str(path))).notes if "as text" in note)
    assert "dose (row 71)" in note and odd not in note and "name" not in note


def notes(model, start):
    assert read_rules(str(model), model.domain) == model.rules_with_default
    assert set(split_notes(model)[0]) >= (found := {n for n in model.notes if n.startswith(start)})
    return " ".join(found)


def with_code(code=-9999, n=4000):
    """The risk rises with x, and is high where x is the code."""
    rng = np.random.default_rng(0)
    x, is_code = rng.integers(0, 100, n), rng.random(n) < 0.15
    y = rng.random(n) < np.where(is_code, 0.7, np.where(x > 50, 0.6, 0.06))
    return table({"x": np.where(is_code, code, x), **noise(rng, n, 1)}, y)


def test_a_code_among_numbers_is_named_and_unknown_mends_it():
    data, rows = with_code(), pd.DataFrame({"x": [-9999, 5], "noise0": 0.5})
    assert "x (-9999)" in notes(CN2EVCUnorderedLearner(monotone={"x": 1})(data), LIKELY_CODES)
    model = CN2EVCUnorderedLearner(monotone={"x": 1}, unknown={"x": [-9999]})(data)
    assert probabilities(model, rows)[:, 1] == pytest.approx([0.7, 0.06], abs=0.04)
    assert not notes(model, LIKELY_CODES)


@pytest.mark.parametrize("code", [-9, -1, 999, 9999.9])
@pytest.mark.parametrize("steps", [[], [Normalize()]], ids=["raw", "rescaled"])
def test_other_codes(code, steps):
    model = CN2EVCUnorderedLearner(preprocessors=steps)(with_code(code))
    assert f"x ({code})" in notes(model, LIKELY_CODES)


def test_a_code_for_a_date_and_one_that_unknown_left_out():
    days = np.where(np.arange(300) % 3, 19000 + np.arange(300), 2932896) * 86400.0
    data = table({TimeVariable("ends", have_date=1): days}, days > 1e11)
    assert "ends (9999-12-31)" in notes(CN2EVCUnorderedLearner()(data), LIKELY_CODES)
    learner = CN2EVCUnorderedLearner(unknown={"x": -8})
    assert "x (-9)" in notes(learner(with_code(-9)), LIKELY_CODES)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["iris", "zoo", "titanic", "heart_disease", "saheart"])
def test_real_tables_have_no_faults(name):
    assert not split_notes(CN2EVCUnorderedLearner()(Table(name)))[0]


@both
@pytest.mark.parametrize("form", ["a time", "an empty cell", "a category"])
def test_a_column_that_gives_the_class_away_is_named(learn, form):
    data, rng = Table("saheart"), np.random.default_rng(0)
    variable, column = {
        "a time": (ContinuousVariable("later"), np.where(data.Y, rng.integers(1, 365, 462), 365)),
        "an empty cell": (ContinuousVariable("later"), np.where(data.Y, rng.random(462), np.nan)),
        "a category": (category("later", 6), 3 * data.Y + rng.integers(0, 3, 462)),
    }[form]
    assert ": later." in notes(learn(data.add_column(variable, column)), GIVES_AWAY)


def with_totals(data, weights=None):
    target = DiscreteVariable("chd", [*data.domain.class_var.values, "Total"])
    totals = [
        np.nan if v.is_discrete else x.sum() for v, x in zip(data.domain.attributes, data.X.T)
    ]
    X, y = np.vstack([data.X, totals]), np.append(data.Y, 2)
    return Table.from_numpy(Domain(data.domain.attributes, target), X, y, W=weights)


@pytest.mark.slow
@pytest.mark.parametrize("refine", [True, False])
def test_a_row_of_totals_changes_no_rule(refine):
    data, learn = Table("saheart"), CN2EVCUnorderedLearner(refine=refine)
    model, clean = learn(with_totals(data)), learn(data)
    assert list(map(str, model.rules)) == list(map(str, clean.rules))
    assert ": Total." in notes(model, LONE_CLASS)
    assert np.exp(model.intercepts[2]) == pytest.approx(1 / 462)


def test_a_row_that_counts_many_is_no_lone_row():
    data = with_totals(Table("saheart"), np.append(np.ones(462), 30))
    model = CN2EVCUnorderedLearner(weights="counts")(data)
    assert model.class_counts[2] == 30 and not notes(model, LONE_CLASS)
