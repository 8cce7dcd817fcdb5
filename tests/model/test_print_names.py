import pickle

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess import Continuize, Discretize, Impute, Normalize
from Orange.preprocess.transformation import Identity

from orangecontrib.rules import CN2EVCUnorderedLearner, as_survival
from orangecontrib.rules.model import Interval, Missing, Ramp, ValueSet
from orangecontrib.rules.model.print_names import (
    condition_text,
    heading_of,
    label_of,
    labelled,
    outcome_text,
    premise_text,
    time_text,
    unit_doubts,
    unit_of,
)
from orangecontrib.rules.model.restating.readable import in_raw_units
from orangecontrib.rules.model.unknown_codes import with_codes
from tests.labels import with_marks


def marked(variable, marks):
    variable.attributes.update(marks)
    return variable


AGE = marked(ContinuousVariable("age"), {"label": "Age", "unit": "years"})
DOSE = marked(DiscreteVariable("dose", ["< 5", "10", "20", "40"]), {"label": "Dose", "unit": "mg"})
MARKS = {"age": {"label": "Age", "unit": "years"}, "sex": {"label": "Sex"}, "y": {"label": "Ill"}}


@pytest.fixture(scope="module")
def plain():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(20, 80, 300), rng.integers(0, 2, 300)])
    features = [ContinuousVariable("age"), DiscreteVariable("sex", ["f", "m"])]
    return Table.from_numpy(Domain(features, DiscreteVariable("y", ["no", "yes"])), X, X[:, 0] > 50)


@pytest.mark.parametrize(
    ("marks", "heading"),
    [
        ({}, "x"),
        ({"Label ": "  Body\n mass ", " UNITS": "kg"}, "Body mass (kg)"),
        ({"label": 2024, "unit": 1000}, "2024 (1000)"),
        ({"label": "", "unit": None, 3: "a"}, "x"),
        ({"Label": "old", "label": "new"}, "new"),
        ({"label": "Mass (kg)", "unit": "kg"}, "Mass (kg)"),
    ],
)
def test_marks_as_users_type_them(marks, heading):
    assert heading_of(marked(ContinuousVariable("x"), marks)) == heading


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        (Interval(AGE, 50), "Age > 50 years"),
        (Interval(AGE, 30, 50), "30 < Age ≤ 50 years"),
        (Interval(AGE, 30, 30, True), "Age = 30 years"),
        (Interval(AGE), "Age is known"),
        (Missing(AGE), "Age is missing"),
        (Ramp(AGE, 60, 30), "Age falls from 60 to 30 years"),
        (ValueSet(DOSE, frozenset([0])), "Dose = < 5 mg"),
        (ValueSet(DOSE, frozenset([1, 2])), "Dose in {10, 20} mg"),
        (Interval(marked(ContinuousVariable("1"), {"label": "Q1"}), 1, 3), "1 < Q1 ≤ 3"),
        (Interval(marked(ContinuousVariable("a or b"), {"unit": "%"}), 6), "a or b > 6%"),
        (Interval(ContinuousVariable("a or b"), 6), '"a or b" > 6'),
    ],
)
def test_conditions(condition, text):
    assert condition_text(condition) == text


def test_a_date_has_no_unit():
    day = marked(TimeVariable("d", have_date=1), {"label": "Day", "unit": "days"})
    assert condition_text(Interval(day, 0)) == "Day > 1970-01-01"


@pytest.mark.parametrize(
    ("steps", "headings"),
    [
        ([Impute()], ["Age (years)", "Sex"]),
        ([Discretize()], ["Age (years)", "Sex"]),
        ([Continuize()], ["Age (years)", "Sex=f", "Sex=m"]),
        ([Normalize()], ["Age (rescaled)", "Sex"]),
        ([Normalize(), Discretize()], ["Age (rescaled)", "Sex"]),
    ],
)
def test_preprocessed_columns(plain, steps, headings):
    data = with_marks(plain, MARKS)
    for step in steps:
        data = step(data)
    assert [heading_of(variable) for variable in data.domain.attributes] == headings


def test_a_renamed_normalised_column_has_no_unit(plain):
    scaled = Normalize()(with_marks(plain, MARKS)).domain["age"]
    assert heading_of(scaled.copy(Identity(scaled), name="z")) == "Age (rescaled)"


def test_indices_of_categories_have_no_unit():
    assert heading_of(ContinuousVariable("dose", compute_value=Identity(DOSE))) == "Dose"


def test_nor_do_they_get_that_of_the_data(plain):
    indices = Continuize(multinomial_treatment=Continuize.AsOrdinal)(Discretize()(plain))
    model = labelled(CN2EVCUnorderedLearner()(indices), with_marks(plain, MARKS))
    assert heading_of(model.used_variables[0]) == "Age"


def test_codes_for_unknown_keep_the_marks():
    assert heading_of(with_codes(AGE, [-9])) == "Age (years)"
    assert heading_of(with_codes(DOSE, ["40"])) == "Dose (mg)"


def test_labels_of_the_data_alone(plain):
    model, data = CN2EVCUnorderedLearner()(plain), with_marks(plain, MARKS)
    worded = labelled(model, data)
    assert premise_text(worded.rules[0]).endswith(" years")
    assert outcome_text(worded, 1) == "Ill = yes"
    assert str(worded) == str(model)
    assert worded.domain == model.domain
    np.testing.assert_array_equal(worded(plain, model.Probs), model(plain, model.Probs))
    assert premise_text(pickle.loads(pickle.dumps(worded)).rules[0]).startswith("Age")
    assert premise_text(model.rules[0]) == model.rules[0].premise
    assert labelled(worded, data) is worded
    assert labelled(worded, plain) is worded
    assert labelled(model, None) is model


def test_raw_columns_get_the_unit_that_normalised_ones_lack(plain):
    model = labelled(CN2EVCUnorderedLearner()(Normalize()(plain)), with_marks(plain, MARKS))
    assert heading_of(model.used_variables[0]) == "Age (rescaled)"
    assert heading_of(in_raw_units(model).rules[0].conditions[0].variable) == "Age (years)"


def test_the_datas_label_wins_and_the_models_unit(plain):
    model = CN2EVCUnorderedLearner()(with_marks(plain, MARKS))
    data = with_marks(plain, {"age": {"label": "Age at entry", "unit": "months"}})
    assert heading_of(labelled(model, data).used_variables[0]) == "Age at entry (years)"
    [doubt] = unit_doubts(model, data)
    assert "'age' in months" in doubt
    assert unit_doubts(model, plain) == []


def test_a_time_and_an_event(plain):
    times = np.random.default_rng(0).exponential(100, len(plain))
    data = as_survival(plain.add_column(ContinuousVariable("t"), times), "t", "y")
    marks = with_marks(data, {**MARKS, "t": {"label": "Follow-up", "unit": "days"}})
    model = CN2EVCUnorderedLearner()(data)
    assert outcome_text(model.at_time(50), 1) == model.at_time(50).outcome.event(1)
    assert time_text(model.ends.time, "50") == "t = 50"
    assert time_text(model.ends.time.copy(name="Months"), "50") == "50 months"
    assert outcome_text(labelled(model, marks)) == "Ill = yes"
    assert time_text(labelled(model, marks).ends.time, "50") == "50 days"
    for at_time in labelled(model, marks).at_time(50), labelled(model.at_time(50), marks):
        assert outcome_text(at_time, 1) == "Ill by 50 days = yes"
    assert [*map(label_of, as_survival(marks, "t", "y").domain.class_vars)] == ["Follow-up", "Ill"]
    assert unit_of(as_survival(marks, "t", "y").domain["t"]) == "days"


def test_a_tab_files_header(tmp_path):
    path = tmp_path / "a.tab"
    path.write_text("ldl\nc\nlabel=LDL\\ cholesterol unit='µg/L'\n1.5\n", encoding="utf-8")
    assert heading_of(Table(str(path)).domain["ldl"]) == "LDL cholesterol (µg/L)"
