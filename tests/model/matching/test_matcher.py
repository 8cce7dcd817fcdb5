"""Finding a model's columns in new data, by name and by value."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    TimeVariable,
    table_from_frame,
    table_to_frame,
)
from Orange.data.table import DomainTransformationError
from Orange.preprocess import Continuize, Discretize, Impute, Normalize, ProjectPCA
from Orange.widgets.data.oweditdomain import ToContinuousTransform
from Orange.widgets.data.owfeatureconstructor import FeatureFunc

from orangecontrib.rules import GivenRulesLearner, read_rules, rule_features
from orangecontrib.rules.model import Interval, Missing, Rule, ValueSet
from orangecontrib.rules.model.matching import MatchWarning
from tests.nomogram_models import model_of
from tests.tables import probabilities, table

pytestmark = pytest.mark.filterwarnings("error::orangecontrib.rules.model.matching.MatchWarning")

RATE, SPARE = ContinuousVariable("int_rate"), ContinuousVariable("spare")
OPENED = TimeVariable("opened", have_date=1)
SEX, OWNS = DiscreteVariable("sex", ("female", "male")), DiscreteVariable("owns", ("0", "1"))
NEW_YEAR = 1704067200
MODEL = model_of(
    [
        ([Interval(RATE, low=1.5, share=0.1)], 1, 1.0),
        ([ValueSet(SEX, frozenset({0}), share=0.2)], 1, 1.0),
        ([ValueSet(OWNS, frozenset({1}), share=0.3)], 0, 1.0),
        ([Interval(OPENED, low=NEW_YEAR, share=0.4)], 1, 1.0),
        ([Missing(SEX, share=0.05)], 1, 1.0),
    ],
    features=(RATE, SEX, OWNS, OPENED, SPARE),
)
CLEAN = {
    "int_rate": [2, 1, None],
    "sex": ["female", "male", None],
    "owns": ["1", "0", None],
    "opened": ["2024-01-02", "2024-01-01", None],
}
FIRING = np.array([[1, 1, 1, 1, 0], [0, 0, 0, 0, 0], [0.1, 0.2, 0.3, 0.4, 1]])
IRIS = Table("iris")


def frame(**changes):
    return pd.DataFrame({**CLEAN, **changes})


def text_metas(data):
    cells = data.astype(object).where(data.notna(), "").astype(str).to_numpy()
    domain = Domain([], metas=[*map(StringVariable, data)])
    return Table.from_numpy(domain, np.empty((len(data), 0)), metas=cells)


def categories(data):
    texts = data.astype(str).where(data.notna()).astype("category")
    return table_from_frame(texts)


@pytest.mark.parametrize("form", [pd.DataFrame, text_metas, categories])
@pytest.mark.parametrize(
    "column, cells",
    [
        ("int_rate", ["2", " 1.0 ", "n/a"]),
        ("int_rate", [2, 1, np.inf]),
        ("int_rate", ["1,75", "−3", "NULL"]),
        ("int_rate", ["1,750", "1,5", "?"]),
        ("int_rate", pd.array([2, 1, None], dtype="Int64")),
        ("sex", ["Female ", "MALE", "N/A"]),
        ("sex", pd.Categorical(["female", "male", None], ["other", "male", "female"])),
        ("owns", [1, 0, None]),
        ("owns", ["1.0", "0,0", ""]),
        ("owns", pd.array([True, False, None], dtype="boolean")),
        ("opened", pd.to_datetime(CLEAN["opened"])),
        ("opened", pd.to_datetime(CLEAN["opened"]).date),
        ("opened", pd.to_datetime(CLEAN["opened"], utc=True).tz_convert("Europe/Ljubljana")),
        ("opened", ["2024-01-01T00:01Z", "2024-01-01 00:30+01:00", ""]),
    ],
)
def test_a_column_is_read_by_its_values(column, cells, form):
    assert MODEL.firing(form(frame(**{column: cells}))) == pytest.approx(FIRING)


@pytest.mark.parametrize("form", [pd.DataFrame, table_from_frame])
@pytest.mark.parametrize(
    "column, cells, cause",
    [
        ("int_rate", ["2", "12.5%", None], "numbers, but row 2 has '12.5%'"),
        ("int_rate", ["2,5", "1.250,5", None], "row 2 has '1.250,5'"),
        ("int_rate", ["1,250", "1", None], "decimals or thousands"),
        ("int_rate", ["1.250", "1,5", None], "decimals or thousands"),
        ("int_rate", pd.to_datetime(CLEAN["opened"]), "numbers, but holds dates"),
        ("opened", [45293, 45292, None], "dates or times, but row 1 has '45293'"),
        ("opened", [20240102, 20240101, None], "dates or times"),
        ("opened", ["soon", "02/01/2024", None], "2024-01-31"),
    ],
)
def test_values_that_cannot_be_read_are_named(column, cells, cause, form):
    with pytest.raises(DomainTransformationError, match=f"'{column}' should hold.*{cause}"):
        MODEL(form(frame(**{column: cells})))


def test_dates_as_seconds_and_empty_columns_of_any_type():
    seconds = frame(opened=[NEW_YEAR + 1, NEW_YEAR, None])
    assert MODEL.firing(seconds) == pytest.approx(FIRING)
    for empty in np.nan, None, "", pd.NaT:
        assert MODEL.firing(pd.DataFrame(dict.fromkeys(CLEAN, [empty]))) == pytest.approx(
            FIRING[2:]
        )
    assert probabilities(MODEL, frame()[:0]).shape == (0, 2)


def test_a_file_of_one_record_whose_number_orange_takes_for_a_category(tmp_path):
    (tmp_path / "one.csv").write_text("int_rate,sex,owns,opened\n2,female,1.0,2024-01-02\n")
    row = Table(str(tmp_path / "one.csv"))
    assert row.domain["int_rate"].is_discrete
    assert MODEL.firing(row) == pytest.approx(FIRING[:1])


def test_a_category_that_arrives_as_a_date():
    month = DiscreteVariable("month", ("2024-01", "2024-02", "later"))
    rule = Rule((ValueSet(month, frozenset({1})),), 0, Domain([month]))
    dates = pd.DataFrame({"month": pd.to_datetime(["2024-02-01", "2024-01-01"])})
    assert rule.covers(dates).tolist() == [True, False]


@pytest.mark.parametrize("form", [pd.DataFrame, text_metas])
def test_names_match_in_any_letter_case_unless_two_would(form):
    renamed = frame().rename(columns={"int_rate": " Int_Rate"})
    assert MODEL.firing(form(renamed)) == pytest.approx(FIRING)
    assert MODEL.firing(form(frame(INT_RATE=[0, 9, 9]))) == pytest.approx(FIRING)
    with pytest.raises(DomainTransformationError, match="'INT_RATE' could each be"):
        MODEL(form(renamed.assign(INT_RATE=1)))


def test_two_of_the_models_columns_or_categories_that_differ_in_letter_case():
    big, small = ContinuousVariable("Age"), ContinuousVariable("age")
    grade = DiscreteVariable("grade", ("Aa", "aa"))
    rules = [([Interval(big, low=1)], 1, 1.0), ([ValueSet(grade, frozenset({0}))], 1, 1.0)]
    model = model_of(rules, features=(big, small, grade))
    rows = pd.DataFrame({"grade": ["Aa", "aa", "AA"], "age": 0})
    assert model.firing(rows.assign(AGE=2)).tolist() == [[1, 1], [1, 0], [1, 0.5]]
    with pytest.raises(DomainTransformationError, match="lacks the column 'Age'"):
        model(rows)
    with pytest.raises(DomainTransformationError, match="'AGE' could be the model's 'Age'"):
        model(rows.rename(columns={"age": "AGE"}))


ASKERS = [
    MODEL,
    MODEL.contributions,
    MODEL.data_to_model_domain,
    MODEL.to_table,
    MODEL.rules[0].covers,
    lambda data: rule_features(MODEL, data),
]


@pytest.mark.parametrize("ask", ASKERS)
@pytest.mark.parametrize("form", [pd.DataFrame, text_metas])
def test_an_absent_column_is_named_with_the_nearest_and_the_mend(ask, form):
    with pytest.raises(DomainTransformationError, match="'int_rate'.*'interest_rate'.*empty") as e:
        ask(form(frame().rename(columns={"int_rate": "interest_rate"})))
    assert str(pickle.loads(pickle.dumps(e.value))) == str(e.value)


def test_a_column_that_no_rule_uses_may_be_anything():
    assert MODEL.firing(frame(spare="12%")) == pytest.approx(FIRING)
    assert np.isnan(MODEL.data_to_model_domain(frame(spare="12%")).get_column(SPARE)).all()
    assert MODEL.data_to_model_domain(frame(SPARE="7")).get_column(SPARE).tolist() == [7] * 3


@pytest.mark.parametrize(
    "cells, how_many", [(["F", "M", None], "none"), (["F", "M", "male"], "few")]
)
def test_a_column_of_categories_that_the_model_does_not_know(cells, how_many):
    with pytest.warns(MatchWarning, match=f"{how_many} of the values in the column 'sex'.*F, M"):
        assert MODEL.undecided(frame(sex=cells))[:2, 1].all()


@pytest.mark.parametrize("form", [pd.DataFrame, categories])
def test_an_unseen_category_is_not_a_missing_one(form):
    rows = form(frame(sex=["other", "male", None]))
    converted = MODEL.data_to_model_domain(rows)
    for data in rows, converted:
        assert MODEL.firing(data)[:, 4].tolist() == [0.05, 0, 1]
        assert MODEL.rules[4].covers(data).tolist() == [False, False, True]
        np.testing.assert_array_equal(rule_features(MODEL, data).X[:, 4], [np.nan, 0, 1])
    assert probabilities(MODEL, converted.X) == pytest.approx(probabilities(MODEL, rows))
    declared = Missing(SEX, share=0.05, unseen=frozenset({1}))
    assert declared.firing(np.array([0, 1, np.nan])).tolist() == [0, 0.05, 1]


def test_a_frames_index_rows_and_target():
    rows = frame(ILL=["YES", "no", None]).set_index("sex")
    assert MODEL.firing(rows) == pytest.approx(FIRING)
    np.testing.assert_array_equal(MODEL.classes_of(rows), [1, 0, np.nan])
    assert MODEL.distributions(rows)[0].tolist() == [0, 1]
    assert MODEL.to_table(rows).get_column("coverage on data").tolist() == [1] * 5
    np.testing.assert_array_equal(rule_features(MODEL, rows).Y, [1, 0, np.nan])
    assert probabilities(MODEL, frame().iloc[0]) == pytest.approx(probabilities(MODEL, rows)[0])


def with_target(target, y):
    features = categories(frame())
    return Table.from_numpy(Domain(features.domain.attributes, target), features.X, np.array(y))


def test_answers_come_in_the_coding_of_the_tables_target():
    classes, p = MODEL(frame(), MODEL.ValueProbs)
    flipped = with_target(DiscreteVariable("Ill", ("Yes", "No")), [0, 1, 1])
    assert MODEL(flipped).tolist() == list(1 - classes)
    assert probabilities(MODEL, flipped) == pytest.approx(p[:, ::-1])
    for target in DiscreteVariable("ill", ("no",)), ContinuousVariable("ill"):
        assert probabilities(MODEL, with_target(target, [0, 0, 0])) == pytest.approx(p)
    with pytest.warns(MatchWarning, match="lacks the classes yes"):
        assert not MODEL(with_target(DiscreteVariable("ill", ("no", "maybe")), [0, 1, 1])).any()
    for name, cause in ("ill", "has the values a, b"), ("age", "target is 'age'"):
        with pytest.raises(DomainTransformationError, match=cause):
            MODEL(with_target(DiscreteVariable(name, ("a", "b")), [0, 1, 1]))


def test_rules_compare_by_the_names_of_their_values():
    straight = Domain([SEX], DiscreteVariable("ill", ("no", "yes")))
    flipped = Domain(
        [DiscreteVariable("sex", ("male", "female"))], DiscreteVariable("ill", ("yes", "no"))
    )
    [rule] = read_rules("IF sex = female THEN yes", straight)
    same, *others = read_rules(
        "IF sex = female THEN yes\nIF sex = male THEN no\nIF sex = male THEN yes", flipped
    )
    assert {rule} == {same} and rule not in others


def on_first_column(data):
    """A model whose one rule is met above the median of the first column."""
    cut = float(np.median(data.X[:, 0]))
    features = data.domain.attributes
    model = model_of([([Interval(features[0], low=cut)], 1, 1.0)], features=features)
    return model, data.X[:, 0] > cut


def iris_frame():
    return pd.DataFrame(IRIS.X, columns=[v.name.upper() for v in IRIS.domain.attributes])


def area(data, name="area"):
    arguments = [("a", data.domain[0]), ("b", data.domain[1])]
    made = ContinuousVariable(name, compute_value=FeatureFunc("a * b", arguments))
    return data.transform(Domain([made]))


class Halved:
    """A compute value that does not tell what it reads."""

    InheritEq = True

    def __call__(self, data):
        return data.get_column("sepal length") / 2


def halved(data):
    return data.transform(Domain([ContinuousVariable("half", compute_value=Halved())]))


@pytest.mark.parametrize(
    "step", [Normalize(), Impute(), ProjectPCA(2), lambda d: ProjectPCA(2)(Normalize()(d)), area]
)
def test_derived_columns_are_computed_from_matched_ones(step):
    processed = step(IRIS)
    model, expected = on_first_column(processed)
    for data in processed, IRIS, IRIS.to_sparse(), iris_frame(), text_metas(iris_frame()):
        assert np.array_equal(model.coverage(data)[:, 0], expected)
        assert np.array_equal(model.rules[0].covers(data), expected)
        assert model.data_to_model_domain(data).get_column(0) == pytest.approx(processed.X[:, 0])
    with pytest.raises(DomainTransformationError, match="lacks the column 'sepal length'"):
        model(iris_frame().iloc[:, 1:])


def test_a_column_whose_recipe_is_not_known():
    model, expected = on_first_column(halved(IRIS))
    assert np.array_equal(model.coverage(IRIS)[:, 0], expected)
    model.original_domain = IRIS.domain  # as when it is the learner's own preprocessor
    assert np.array_equal(model.coverage(iris_frame())[:, 0], expected)


def test_a_column_of_the_same_name_that_formula_made():
    made = area(IRIS)
    plain = Table.from_numpy(Domain([ContinuousVariable("area")]), made.X)
    for trained, new in (plain, made), (made, plain):
        model, expected = on_first_column(trained)
        assert np.array_equal(model.coverage(new)[:, 0], expected)


def test_a_column_that_edit_domain_made_numeric_takes_new_numbers():
    numeric = ContinuousVariable("owns", compute_value=ToContinuousTransform(OWNS))
    rule = Rule((Interval(numeric, low=0.5),), 0, Domain([numeric]))
    assert rule.covers(pd.DataFrame({"owns": [0, 1, 3]})).tolist() == [False, True, True]


def test_intervals_saved_by_their_names():
    binned = Discretize()(IRIS)
    column = binned.domain[0]
    rule = Rule((ValueSet(column, frozenset({1})),), 0, binned.domain)
    saved = pd.DataFrame({column.name: [column.values[int(code)] for code in binned.X[:, 0]]})
    assert np.array_equal(rule.covers(saved), binned.X[:, 0] == 1)
    with pytest.raises(DomainTransformationError, match="should hold numbers"):
        rule.covers(pd.DataFrame({column.name: ["5 cm"]}))


@pytest.mark.parametrize(
    "trained, new, cause",
    [
        (IRIS, Normalize()(IRIS), "was rescaled"),
        (Normalize()(IRIS[::2]), Normalize()(IRIS[1::2]), "was rescaled"),
        (IRIS, Discretize()(IRIS), "was discretized"),
        (ProjectPCA(2)(IRIS[::2]), ProjectPCA(2)(IRIS[1::2]), "lacks the columns 'sepal length'"),
    ],
)
def test_a_column_of_the_same_name_in_other_units_is_refused(trained, new, cause):
    with pytest.raises(DomainTransformationError, match=cause):
        on_first_column(trained)[0].coverage(new)


def test_the_indices_of_categories_are_not_their_values():
    titanic = Table("titanic")
    model = GivenRulesLearner("IF status = first THEN yes")(titanic)
    with pytest.raises(DomainTransformationError, match="indices of its categories"):
        model(Continuize(multinomial_treatment=Continuize.AsOrdinal)(titanic))


@pytest.mark.parametrize("kind", [Normalize.NormalizeBySD, Normalize.NormalizeBySpan])
def test_a_file_that_was_saved_after_normalize_is_noticed(kind):
    data, steps = Table("heart_disease"), [Impute(), Normalize(norm_type=kind)]
    model = GivenRulesLearner("age > 55 -> 1\nST by exercise > 1 -> 1", "vote", None, steps)(data)
    with pytest.warns(MatchWarning, match="normalized already, as in the column"):
        model(table_to_frame(steps[1](data)))
    for rows in data, data[:12], data[data.get_column("ST by exercise") > 2]:
        assert not model.check_data(rows) + model.check_data(table_to_frame(rows))


def test_points_that_mark_thousands_are_noticed():
    model = GivenRulesLearner("income > 4000 -> c1")(
        table({"income": [950, 3000, 9000]}, [0, 0, 1])
    )
    with pytest.warns(MatchWarning, match="'income' seem to mark thousands"):
        model(pd.DataFrame({"income": ["950", "4.252", "8.100", None]}))
    for incomes in [950, 12.5], [4.252, 8100], [1 / 3], [None]:
        assert not model.check_data(pd.DataFrame({"income": incomes}))
