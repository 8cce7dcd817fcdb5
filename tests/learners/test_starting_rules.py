import pytest
from Orange.classification import CN2Learner, MajorityLearner, TreeLearner
from Orange.data import Table
from Orange.preprocess import Normalize
from Orange.regression import TreeLearner as RegressionTree

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.learners.starting_rules import starting_rules

IRIS = Table("iris")


def retyped(model, data):
    return GivenRulesLearner("\n".join(map(str, starting_rules(model))), "first-match")(data)


@pytest.mark.parametrize("steps", [None, [Normalize()]])
def test_a_trees_rules_predict_as_the_tree(steps):
    tree = TreeLearner(preprocessors=steps)(IRIS)
    assert retyped(tree, IRIS)(IRIS).tolist() == tree(IRIS).tolist()


@pytest.mark.parametrize("steps", [None, [Normalize()]])
def test_the_stock_cn2s_rules_cover_the_same_rows(steps):
    stock = CN2Learner(preprocessors=steps)(IRIS)
    model, X = retyped(stock, IRIS), IRIS.transform(stock.domain).X
    assert model.coverage(IRIS).T.tolist() == [
        rule.evaluate_data(X).tolist() for rule in stock.rule_list[:-1]
    ]


def test_other_models_are_refused():
    for model in MajorityLearner()(IRIS), RegressionTree(max_depth=1)(Table("housing")):
        with pytest.raises(ValueError, match="no rules to read"):
            starting_rules(model)
