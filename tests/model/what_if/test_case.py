import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import Table, table_to_frame
from Orange.preprocess import Normalize
from scipy.special import expit

from orangecontrib.rules import GivenRulesLearner, SequentialCoveringLearner, rule_stability
from orangecontrib.rules.model import Interval
from orangecontrib.rules.model.what_if import probability_range
from orangecontrib.rules.model.what_if.case import Case
from tests.nomogram_models import AGE, GRID, clinic, model_of, patients, random_models, table_of

ROWS = st.sampled_from(GRID.tolist())
ROWS_WITH_UNKNOWNS = st.sampled_from(GRID[np.isnan(GRID).sum(axis=1) > 1].tolist())


@given(random_models(), ROWS)
def test_a_case_is_what_the_model_makes_of_its_row(model, row):
    data = table_of(model, [row])
    case = Case.of_row(model, data[0])
    values, probabilities = model(data, model.ValueProbs)
    assert case.predicted == values[0]
    np.testing.assert_allclose(case.probabilities, probabilities[0])
    np.testing.assert_allclose(case.contributions, model.contributions(data)[0])
    assert (case.probability_range is None) == (not model.undecided(data).any())


@settings(max_examples=120)
@given(random_models(), ROWS | ROWS_WITH_UNKNOWNS)
def test_the_range_is_that_of_filling_in_every_value(model, row):
    case = Case.of_row(model, table_of(model, [row]))
    spread = case.probability_range
    if spread is None:
        return
    open_columns = [v.name in spread.unknown for v in model.domain.attributes]
    assert np.isnan(row)[open_columns].all()
    filled = np.where(open_columns, GRID[~np.isnan(GRID).any(axis=1)], row)
    probabilities = model(table_of(model, [row, *filled]), model.Probs)
    assert spread.exact
    np.testing.assert_allclose(spread.low, probabilities.min(axis=0))
    np.testing.assert_allclose(spread.high, probabilities.max(axis=0))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probability_range, "MAX_PATTERNS", 0)
        bounds = Case.of_values(model, case.values).probability_range
    assert not bounds.exact
    assert np.all(bounds.low <= spread.low + 1e-12) and np.all(bounds.high >= spread.high - 1e-12)


def test_rules_that_exclude_each_other_do_not_both_widen_the_range():
    model = model_of([([Interval(AGE, high=30)], 1, 1.0), ([Interval(AGE, low=50)], 1, 2.0)])
    spread = Case.of_values(model, {}).probability_range
    assert (spread.low[1], spread.high[1]) == pytest.approx(expit([-0.5, 1.5]))


def test_without_training_medians_the_typical_case_sides_with_most_rows():
    case = Case.typical(clinic())
    assert 30 < case.values["age"] <= 50 and case.values["dose"] <= 5 and case.values["smoker"] < 2
    assert not case.firing.any()


def test_markers_change_the_values_or_name_their_conflict():
    model = clinic()
    case = Case.of_row(model, patients(model)[0])
    assert case.with_markers({0: False}).values == {"age": 50, "dose": 9, "smoker": 2}
    young_too = case.with_markers({1: True})
    assert (young_too.possible, young_too.conflict) == (False, (0, 1))
    assert young_too.probabilities[1] == pytest.approx(expit(-0.5 + 2 - 1.5 + 1))
    assert case.with_markers({1: True}, others_stay=False).firing.tolist() == [0, 1, 1, 0]


def test_a_marker_settles_the_undecided_rules_of_its_column():
    model = clinic()
    case = Case.of_row(model, patients(model)[2])
    assert case.firing.tolist() == [0.4, 0.2, 0, 0]
    old = case.with_markers({0: True})
    assert old.firing.tolist() == [1, 0, 0, 0] and not old.undecided.any()


def test_bad_arguments_name_the_cause():
    model = clinic()
    with pytest.raises(ValueError, match="one row, not 4"):
        Case.of_row(model, patients(model))
    with pytest.raises(ValueError, match="no column named 'Age'"):
        Case.of_values(model, {"Age": 3})


def test_the_typical_case_has_the_training_medians_and_modes():
    data = Table("heart_disease")
    model = GivenRulesLearner("cholesterol > 400 -> 1\nthal = normal -> 0")(data)
    values = Case.typical(model).values
    assert values["cholesterol"] == np.median(data.get_column("cholesterol"))
    assert data.domain["thal"].values[int(values["thal"])] == "normal"


def test_the_spread_is_that_of_the_row_with_its_changes():
    data = Table("heart_disease")[:80]
    for preprocessors in (None, [Normalize()]):
        learner = SequentialCoveringLearner(preprocessors=preprocessors, resolution="log-linear")
        model = rule_stability(learner, data, refits=4).model
        row = data[:1].transform(model.domain).copy()
        case = Case.of_row(model, data[0])
        np.testing.assert_allclose(case.spread, np.array(model.stability.spread(data[:1]))[:, 0])
        changes = {v.name: model.columns(data)[v][1] for v in model.used_variables}
        with row.unlocked():
            for name, value in changes.items():
                row[0, name] = value
        changed = case.with_values(changes).spread
        np.testing.assert_allclose(changed, np.array(model.stability.spread(row))[:, 0])
        assert not np.allclose(changed, case.spread)
    assert Case.typical(clinic()).spread is None


def test_a_changed_column_no_longer_speaks_with_the_rows_raw_value():
    data = patients(clinic())
    age = Normalize()(data).domain["age"]
    model = model_of([([Interval(age, low=0)], 1, 1.0)], features=[age])
    case = Case.of_row(model, table_to_frame(data)[:1])
    assert case.explanation(1).raising(1) == [["age is 55, above 40"]]
    assert case.with_values({"age": 2}).explanation(1).raising(1) == [
        ["age (rescaled) is 2, above 0"]
    ]
