import pickle
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange import modelling
from Orange.classification import (
    CN2Learner,
    CN2SDLearner,
    CN2UnorderedLearner,
    KNNLearner,
    SklTreeLearner,
    TreeLearner,
)
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable
from Orange.evaluation import CA, CrossValidation
from Orange.preprocess import Continuize, Discretize, Impute, Normalize, SklImpute
from Orange.preprocess.preprocess import ProjectPCA
from scipy.stats import binom

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
)
from orangecontrib.rules.learners.extract import sources
from orangecontrib.rules.learners.extract.simplifying import pessimistic_error
from orangecontrib.rules.learners.weighing import RESOLUTIONS
from tests.learners.textbook_tables import blanked, mixed, mixed_tables, table

pytestmark = pytest.mark.filterwarnings("ignore:invalid value encountered in cast")
IRIS, TITANIC = Table("iris"), Table("titanic")


def literal(source, data):
    return ExtractedRulesLearner(source, simplify=False, resolution="first-match")(data)


def unseen_like(data):
    """Rows on the training values, and half way between them."""
    X = mixed(10**7, 400).X.copy()
    X[::2, :2] += [0.05, 0.005]
    return Table.from_numpy(data.domain, X.round(3), np.zeros(400))


TREES = [
    TreeLearner(),
    TreeLearner(binarize=True),
    TreeLearner(min_samples_leaf=4),
    TreeLearner(preprocessors=[Discretize()]),
    TreeLearner(preprocessors=[Continuize(), Normalize()]),
    modelling.TreeLearner(binarize=True, max_depth=3),
    SklTreeLearner(random_state=0),
    modelling.SklTreeLearner(random_state=0),
]


@pytest.mark.slow
@pytest.mark.parametrize("tree", TREES)
@given(mixed_tables, st.booleans())
def test_a_trees_rules_predict_as_the_tree(tree, data, with_unknowns):
    data = blanked(data) if with_unknowns and len(data) > 20 else data
    model, unseen = literal(tree, data), unseen_like(data)
    assert np.array_equal(model(unseen), tree(data)(unseen))
    assert not model.rules or (model.coverage(unseen).sum(axis=1) == 1).all()


def test_an_empty_branch_gets_its_parents_class():
    a, b = np.array([[0] * 10 + [1] * 5, [0, 1, 2, 0, 1, 2, 0, 1, 2, 0] + [0, 0, 0, 1, 1]])
    model = literal(TreeLearner(), table((a == 1) & (b == 0), a=a, b=b))
    [empty] = [rule for rule in model.rules if not rule.coverage]
    assert str(empty) == "IF a = v1 AND b = v2 THEN y = c1"


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        SklTreeLearner(random_state=0),
        SklTreeLearner(random_state=0, preprocessors=[Continuize(), SklImpute(), Normalize()]),
        TreeLearner(preprocessors=[Impute(), Normalize()]),
        CN2Learner(),
        CN2Learner(preprocessors=[Discretize()]),
        SequentialCoveringLearner(rule_sig=1, preprocessors=[Normalize()]),
    ],
)
@pytest.mark.parametrize(("seed", "share"), [(0, 0), (1, 0.2), (2, 0.2)])
def test_rules_mean_the_same_on_unknown_values_in_the_inputs_columns(source, seed, share):
    data = blanked(mixed(seed, 50), share)
    model, unseen = literal(source, data), blanked(unseen_like(data))
    assert model.rules and np.array_equal(model(unseen), source(data)(unseen))
    assert [v.name for v in model.domain.attributes] == ["a", "b", "c", "d"]
    assert np.array_equal(pickle.loads(pickle.dumps(model))(unseen), model(unseen))
    text = "\n".join(map(str, model.rules))
    reread = GivenRulesLearner(text, "first-match")(data.transform(model.domain))
    assert reread.rules == model.rules


@given(st.integers(0, 1000), st.sampled_from([1e-3, 1, 1e5, 1e12]), st.sampled_from([0, 1.7e9]))
def test_single_precision_moves_no_training_row(seed, scale, offset):
    rng = np.random.default_rng(seed)
    data = table(rng.integers(0, 2, 40), x=offset + scale * rng.normal(size=40))
    tree = SklTreeLearner(random_state=0)
    assert np.array_equal(literal(tree, data)(data), tree(data)(data))


def test_rules_read_in_the_inputs_names_and_units():
    scaled = [Continuize(), Normalize()]
    stump = SklTreeLearner(max_depth=1, preprocessors=scaled)
    assert {r.premise for r in literal(stump, TITANIC).rules} == {"sex = female", "sex = male"}
    assert literal(stump, IRIS[:, [3, 4]]).rules[0].premise == "petal width ≤ 0.8"
    notes = literal(SklTreeLearner(), blanked(IRIS)).notes
    assert "imputed in sepal length" in notes[-1]


@pytest.mark.slow
@pytest.mark.parametrize("source", [CN2UnorderedLearner(), CN2SDLearner()])
def test_the_stock_rules_cover_the_same_rows(source):
    data = blanked(mixed(3, 40))
    stock, model = source(data), ExtractedRulesLearner(source, resolution="vote")(data)
    X = data.transform(stock.domain).X
    covered = [rule.evaluate_data(X) for rule in stock.rule_list if rule.selectors]
    assert np.array_equal(model.coverage(data).T, covered)


def test_our_rules_keep_their_qualities():
    source = CN2EVCUnorderedLearner(refine=False)
    own, voted = source(TITANIC), ExtractedRulesLearner(source, resolution="vote")(TITANIC)
    assert voted.rules == own.rules
    assert [rule.quality for rule in voted.rules] == [rule.quality for rule in own.rules]


def test_pessimistic_error_is_the_binomial_limit():
    n, errors = np.array([[6.0, 9, 1, 16, 50], [0, 0, 0, 1, 20]])
    assert binom.cdf(errors, n, pessimistic_error(n, errors)) == pytest.approx(0.25)
    assert list(pessimistic_error(np.array([0.0, 3]), np.array([0.0, 3]))) == [1, 1]


@pytest.mark.slow
@given(mixed_tables)
def test_no_condition_of_a_simplified_rule_can_go(data):
    def error(rule):
        y = data.Y[rule.covers(data)]
        return pessimistic_error(np.array(len(y) * 1.0), np.sum(y != rule.target))

    leaves = literal(TreeLearner(), data).rules
    rules = ExtractedRulesLearner(TreeLearner(), resolution="first-match")(data).rules
    assert len(set(rules)) == len(rules) <= len(leaves)
    assert list(map(error, rules)) == sorted(map(error, rules))
    for rule in rules:
        wider = rule.covers(data)
        assert any(leaf.target == rule.target and wider[leaf.covers(data)].all() for leaf in leaves)
        for gone in rule.conditions:
            rest = tuple(c for c in rule.conditions if c != gone)
            assert error(replace(rule, conditions=rest)) > error(rule)


def test_each_fold_fits_its_own_source():
    seen = []

    class WatchedTree(TreeLearner):
        def fit_storage(self, data):
            seen.append(data.X.copy())
            return super().fit_storage(data)

    validation = CrossValidation(k=3)
    validation(IRIS, [ExtractedRulesLearner(WatchedTree())])
    for X, (train, _) in zip(seen, validation.get_indices(IRIS), strict=True):
        assert np.array_equal(X, IRIS.X[train])


@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_cross_validation_tells_iris_from_noise(resolution):
    learner = ExtractedRulesLearner(TreeLearner(), resolution=resolution)
    assert learner(IRIS).resolution.name == resolution
    rng = np.random.default_rng(0)
    noise = table(rng.integers(0, 2, 150), x=rng.random(150), z=rng.random(150))
    assert CA(CrossValidation(k=3)(IRIS, [learner]))[0] > 0.85
    assert CA(CrossValidation(k=3)(noise, [learner]))[0] < 0.62


@pytest.mark.parametrize("source", [TreeLearner(), SklTreeLearner(random_state=0), CN2Learner()])
def test_weights_sparse_data_and_unknown_classes(source):
    data = IRIS[::4]
    expected = list(map(str, literal(source, data).rules))
    assert list(map(str, literal(source, data.to_sparse()).rules)) == expected
    y = np.append(data.Y, np.nan)
    doubled = Table.from_numpy(data.domain, IRIS.X[[*range(0, 150, 4), 1]], y, W=np.full(39, 2.0))
    model = literal(source, doubled)
    assert model.class_counts.sum() == 76 and np.mean(model(data) == data.Y) > 0.9


def test_rules_that_are_only_chance_stay_out_of_the_sum():
    rng = np.random.default_rng(0)
    x, z = rng.random((2, 200))
    data = table((x > 0.5) ^ (rng.random(200) < 0.25), x=x, z=z)
    every = ExtractedRulesLearner(TreeLearner(), resolution="vote")(data)
    priors = every.class_counts / 200
    chance = {rule for rule in every.rules if np.isclose(rule.quality, priors[rule.target])}
    summed = ExtractedRulesLearner(TreeLearner())(data).rules
    assert chance and summed and chance.isdisjoint(summed)
    noise = table(rng.integers(0, 2, 40), x=x[:40], z=z[:40])
    model = ExtractedRulesLearner(CN2Learner())(noise)
    assert not model.rules and "other resolutions keep them" in model.notes[-1]


def test_a_tree_of_one_leaf():
    model = ExtractedRulesLearner(TreeLearner())(IRIS[:50])
    assert not model.rules and model.notes == ["No rules: the source found none."]


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (KNNLearner(), "KNNLearner"),
        (modelling.RandomForestLearner(), "RandomForestLearner"),
        (TreeLearner, r"TreeLearner\(\)"),
        (None, "NoneType"),
    ],
)
def test_another_kind_of_learner(source, named):
    with pytest.raises(ValueError, match=f"from a tree learner.*not from.*{named}"):
        ExtractedRulesLearner(source)


def test_too_many_rules(monkeypatch):
    monkeypatch.setattr(sources, "MAX_RULES", 3)
    with pytest.raises(ValueError, match="over 3 rules"):
        ExtractedRulesLearner(TreeLearner())(IRIS)


def test_a_cancel_does_not_wait_for_the_tree():
    started, released, finished = (threading.Event() for _ in range(3))

    class SlowTree(TreeLearner):
        def fit_storage(self, data):
            started.set()
            released.wait(30)
            finished.set()
            return super().fit_storage(data)

    def cancel(*_):
        if started.is_set():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ExtractedRulesLearner(SlowTree())(IRIS, cancel)
    assert not finished.is_set()
    released.set()


@pytest.mark.parametrize("kind", [TreeLearner, SklTreeLearner, CN2Learner])
def test_behind_pca(kind):
    source = kind(preprocessors=[ProjectPCA(2)])
    inner = literal(source, IRIS)
    assert np.array_equal(inner(IRIS), source(IRIS)(IRIS))
    outer = ExtractedRulesLearner(kind(), preprocessors=[ProjectPCA(2)])(IRIS)
    assert np.mean(outer(IRIS) == IRIS.Y) > 0.85
    assert {v.name for model in (inner, outer) for v in model.used_variables} <= {"PC1", "PC2"}


def test_the_stock_cn2_can_be_cancelled(monkeypatch):
    monkeypatch.setattr("orangecontrib.rules.induction.runtime.workers._TICK_SECONDS", -1)
    messages = []

    def cancel(_, message):
        messages.append(message)
        if messages.count("Fitting the source…") > 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        ExtractedRulesLearner(CN2Learner())(IRIS, cancel)


@pytest.mark.parametrize(
    ("variable", "start", "span", "digits"),
    [
        (TimeVariable("x", have_date=1, have_time=1), 1.7e9, 1e5, 0),
        (TimeVariable("x", have_date=1, have_time=1), 1.7e9, 1e5, 6),
        (ContinuousVariable("x"), 46.05, 0.005, 7),
        (ContinuousVariable("x"), 46.05, 0.005, 20),
    ],
)
def test_single_precision_moves_no_new_row(variable, start, span, digits):
    rng = np.random.default_rng(0)
    X = (start + span * rng.random((3300, 1))).round(digits)
    rows = Table.from_numpy(Domain([variable], IRIS.domain.class_var), X, rng.integers(0, 2, 3300))
    tree, data, new = SklTreeLearner(random_state=0), rows[:300], rows[300:]
    assert np.array_equal(literal(tree, data)(new), tree(data)(new))
