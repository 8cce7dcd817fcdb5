import numpy as np
from hypothesis import given
from Orange.data import StringVariable, Table

from orangecontrib.rules import GivenRulesLearner, contributions_table
from tests.nomogram_models import GRID, clinic, model_of, patients, random_models, table_of


@given(random_models())
def test_holds_the_models_contributions_and_probabilities(model):
    data = table_of(model, GRID[::7])
    table = contributions_table(model, data)
    values, probabilities = model(data, model.ValueProbs)
    np.testing.assert_allclose(table.X, model.contributions(data))
    np.testing.assert_allclose(table.get_column("predicted ill"), values)
    np.testing.assert_allclose(table.metas[:, 1:-1].astype(float), probabilities)


def sentences(model, data, target=None):
    return contributions_table(model, data, target).get_column("explanation").tolist()


def test_a_sentence_gives_the_reasons_for_the_target_class():
    model = clinic()
    old, young, *_ = sentences(model, patients(model))
    assert old == (
        "ill = yes: 92.4%. Raised by: age is 55, above 50; smoker is daily. "
        "Lowered by: dose is 9, above 5."
    )
    assert young.startswith("ill = yes: 11.9%. Lowered by: age is 25, at most 30; smoker is never")
    assert sentences(model, patients(model), "no")[0].startswith(
        "ill = no: 7.6%. Lowered by: age is 55, above 50;"
    )
    assert sentences(model.with_threshold(0.2, "no"), patients(model))[0].startswith("ill = no:")


def test_with_more_classes_it_is_about_each_rows_predicted_class():
    model = clinic(classes=("no", "yes", "maybe"))
    old, young, *_ = sentences(model, patients(model))
    assert old.startswith("ill = yes") and "Raised by: age is 55" in old
    assert young.startswith("ill = no") and "Raised by: age is 25" in young


def test_first_match_names_the_rule_that_decides():
    model = clinic("first-match")
    old, *_, plain = sentences(model, patients(model))
    assert old.endswith("Rule 1 decides: IF age > 50 THEN ill = yes.") and "default rule" in plain


def test_a_long_table_is_explained_as_its_rows_are():
    model = clinic()
    data = patients(model)
    assert sentences(model, data[np.tile(np.arange(4), 5000)]) == sentences(model, data) * 5000


def test_keeps_targets_metas_weights_and_ids_whatever_their_names():
    model = clinic()
    data = patients(model).add_column(StringVariable("explanation"), list("abcd")).copy()
    with data.unlocked():
        data.set_weights(2)
    table = contributions_table(model, data)
    assert table.get_column("explanation").tolist() == list("abcd")
    assert table.get_column("explanation (1)")[1].startswith("ill = yes")
    for part in ("Y", "W", "ids"):
        np.testing.assert_array_equal(getattr(table, part), getattr(data, part))


def test_sparse_data_no_rows_and_no_rules():
    model = clinic()
    data = patients(model)
    np.testing.assert_allclose(
        contributions_table(model, data.to_sparse()).X, model.contributions(data)
    )
    assert contributions_table(model, data[:0]).X.shape == (0, 4)
    assert "Nothing sets it apart" in sentences(model_of([]), data)[0]


def test_a_number_is_spelled_as_the_model_prints_it():
    data = Table("housing")
    model = GivenRulesLearner("RM > 7 -> higher")(data)
    assert sentences(model, data[:1])[0].startswith(f"MEDV: {model(data[0]):.2f}. Lowered by")
