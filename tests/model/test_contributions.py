import numpy as np
from hypothesis import given
from Orange.data import StringVariable

from orangecontrib.rules.model import Interval, contributions
from orangecontrib.rules.model.contributions import contributions_table, explanations
from tests.nomogram_models import AGE, GRID, clinic, model_of, patients, random_models, table_of


@given(random_models())
def test_holds_the_models_contributions_and_probabilities(model):
    data = table_of(model, GRID[::7])
    table = contributions_table(model, data)
    values, probabilities = model(data, model.ValueProbs)
    np.testing.assert_allclose(table.X, model.contributions(data))
    np.testing.assert_allclose(table.get_column("predicted ill"), values)
    np.testing.assert_allclose(table.metas[:, 1:-1].astype(float), probabilities)


def test_sentences(monkeypatch):
    monkeypatch.setattr(contributions, "_ROWS_AT_ONCE", 3)
    model = clinic()
    assert contributions_table(model, patients(model)).get_column("explanation").tolist() == [
        "ill = yes (92.4%) because of rule 1 (age > 50) and rule 3 (smoker = daily).",
        "ill = no (88.1%) because of rule 2 (age ≤ 30).",
        "ill = no (50.0%) because of undecided rule 2 (age ≤ 30), "
        "despite undecided rule 1 (age > 50).",
        "ill = no (62.2%) by default, as no rule adds anything.",
    ]


def test_a_sentence_names_three_rules_and_counts_the_rest():
    model = model_of([([Interval(AGE, low=cut)], 1, float(cut)) for cut in range(1, 6)])
    assert explanations(model, np.ones((1, 5))) == [
        "ill = yes (>99.9%) because of rule 5 (age > 5), rule 4 (age > 4), rule 3 (age > 3) "
        "and 2 more."
    ]


def test_first_match_names_only_the_rule_that_decides():
    [sentence] = explanations(clinic("first-match"), np.array([[1.0, 0, 1, 1]]))
    assert sentence.endswith("because of rule 1 (age > 50).")


def test_keeps_targets_metas_weights_and_ids_whatever_their_names():
    model = clinic()
    data = patients(model).add_column(StringVariable("explanation"), list("abcd")).copy()
    with data.unlocked():
        data.set_weights(2)
    table = contributions_table(model, data)
    assert table.get_column("explanation").tolist() == list("abcd")
    assert table.get_column("explanation (1)")[1].startswith("ill = no")
    for part in ("Y", "W", "ids"):
        np.testing.assert_array_equal(getattr(table, part), getattr(data, part))


def test_sparse_data_no_rows_and_no_rules():
    model = clinic()
    data = patients(model)
    np.testing.assert_allclose(
        contributions_table(model, data.to_sparse()).X, model.contributions(data)
    )
    assert contributions_table(model, data[:0]).X.shape == (0, 4)
    assert contributions_table(model_of([]), data)[0]["explanation"].value.startswith("ill = no")
