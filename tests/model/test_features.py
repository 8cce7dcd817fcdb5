import pickle

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError
from Orange.preprocess import Normalize

from orangecontrib.rules.model import Interval, Missing, Rule
from orangecontrib.rules.model.features import RuleIndicator, rule_features
from tests.widgets.table_models import model_of, rule_of, titanic_model

TITANIC = Table("titanic")
MODEL = titanic_model(TITANIC)


def reversed_values(data):
    flipped = [DiscreteVariable(v.name, v.values[::-1]) for v in data.domain.attributes]
    return data.transform(Domain(flipped, data.domain.class_var))


def test_a_column_per_rule_with_the_rows_own_classes():
    features = rule_features(MODEL, TITANIC)
    assert features.X.sum(axis=0).tolist() == [470, 1667, 24, 145]
    assert features.domain[3].name == "sex = female AND status = first"
    np.testing.assert_array_equal(features.Y, TITANIC.Y)
    np.testing.assert_array_equal(features.ids, TITANIC.ids)


@pytest.mark.parametrize("changed", [reversed_values, Table.to_sparse])
def test_a_saved_model_built_on_the_rules_takes_new_raw_data(changed):
    features = rule_features(MODEL, TITANIC)
    built = LogisticRegressionLearner()(features)
    saved = pickle.loads(pickle.dumps(built))
    np.testing.assert_allclose(saved(changed(TITANIC), 1), built(features, 1))


def test_one_row_converts():
    domain = rule_features(MODEL, TITANIC).domain
    assert domain.convert(TITANIC[0])[0].tolist() == [0, 1, 0, 0]


def test_only_an_undecided_rule_is_unknown():
    rows = Table.from_list(TITANIC.domain, [["?", "adult", "female", "no"]])
    np.testing.assert_array_equal(rule_features(MODEL, rows).X, [[1, 0, 0, np.nan]])
    missing = Rule((Missing(TITANIC.domain["status"]),), 0, TITANIC.domain)
    assert RuleIndicator(missing)(rows).tolist() == [1]


def test_preprocessing_is_applied_to_raw_data():
    iris = Table("iris")
    scaled = Normalize()(iris)
    model = model_of(scaled, [Rule((Interval(scaled.domain[2], high=0.0),), 0, scaled.domain)])
    expected = iris.X[:, 2] <= iris.X[:, 2].mean()
    np.testing.assert_array_equal(rule_features(model, iris).X[:, 0], expected)


def test_equal_when_the_conditions_mean_the_same():
    female = RuleIndicator(rule_of(TITANIC.domain, "yes", sex="female"))
    flipped = reversed_values(TITANIC).domain
    assert len({female, RuleIndicator(rule_of(flipped, "no", sex="female"))}) == 1
    assert female != RuleIndicator(rule_of(flipped, "yes", sex="male"))  # the same code
    domain = rule_features(MODEL, TITANIC).domain
    assert pickle.loads(pickle.dumps(domain)) == domain


def test_names_stay_apart():
    twins = [rule_of(TITANIC.domain, target, sex="male") for target in ("no", "yes")]
    model = model_of(TITANIC, [*twins, Rule((), 0, TITANIC.domain)])
    twice = rule_features(model, rule_features(model, TITANIC, True), True)
    assert len({variable.name for variable in twice.domain.attributes}) == 9
    assert twice.X[:, 3:].sum(axis=0).tolist() == [1731, 1731, 2201] * 2


def test_foreign_data_is_refused():
    with pytest.raises(DomainTransformationError, match="none of the model's columns"):
        rule_features(MODEL, Table("iris"))
