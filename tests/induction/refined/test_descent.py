"""The descent and its two objectives."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from orangecontrib.rules.induction.fit.problem import Reference
from orangecontrib.rules.induction.losses.cross_entropy import CrossEntropy
from orangecontrib.rules.induction.refined.descent import Descent
from orangecontrib.rules.induction.refined.on_labels import OnLabels
from orangecontrib.rules.induction.refined.on_reference import OnReference
from orangecontrib.rules.induction.refined.price import chance_price, reading_price
from orangecontrib.rules.induction.table.terms import Term
from tests.induction.problems import problem_of


def objective_of(kind, seed, **changes):
    """On five columns of three values. The reference is the truth."""
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(5, 1500))
    p = expit(-1.5 + 2.0 * (X[0] == 1) + 2.5 * (X[1] == 0) * (X[2] == 2))
    problem = problem_of(X, rng.random(1500) < p, True, is_sized_automatically=True, **changes)
    problem = problem.measured()
    if kind == "labels":
        return OnLabels(problem, strict=True)
    return OnReference(
        problem, Reference(CrossEntropy(np.array([1 - p, p]), np.ones(1500)), 0.0, p), ()
    )


def is_(column, value):
    return Term(column, categories=frozenset([value]))


def descended(objective):
    return Descent(objective).last(objective.first_stage())


KINDS = pytest.mark.parametrize("kind", ["labels", "reference"])


@KINDS
def test_it_finds_the_planted_rules_and_no_others(kind):
    found = {(frozenset(r.terms), r.target) for r in descended(objective_of(kind, 0)).rules}
    assert found == {(frozenset([is_(0, 1)]), 1), (frozenset([is_(1, 0), is_(2, 2)]), 1)}


@KINDS
@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_no_single_condition_more_and_no_rule_less_would_cost_less(kind, seed):
    objective = objective_of(kind, seed)
    stage, binned = descended(objective), objective.problem.binned
    singles = itertools.product(range(5), range(3), range(2))
    allowed = {objective.candidate((is_(j, value),), k) for j, value, k in singles}
    others = [stage.changed(binned, [rule]) for rule in allowed - {None, *stage.rules}]
    others += [stage.changed(binned, removed=[index]) for index in range(len(stage.rules))]
    assert min(map(objective.cost, others)) > objective.cost(stage) - objective.least_gain


@KINDS
def test_it_stops_at_the_limit_and_says_so(kind):
    assert not descended(objective_of(kind, 0)).at_limit
    stage = descended(objective_of(kind, 0, max_rules=1))
    assert len(stage.rules) == 1 and stage.at_limit


def test_over_each_rules_rows_the_model_agrees_with_the_reference():
    objective = objective_of("reference", 0)
    stage = descended(objective)
    assert len(stage.rules) == 2
    for rule in stage.rules:
        rows = objective.problem.binned.mask(rule.terms)
        fitted, wanted = stage.fit.row_means(1)[rows], objective.loss.hits(1)[rows]
        assert fitted.mean() == pytest.approx(wanted.mean(), abs=0.005)


def test_on_the_labels_the_price_starts_at_chances_and_rises_with_what_is_explained():
    rng = np.random.default_rng(0)
    X = rng.random((3, 20_000))
    y = rng.random(20_000) < 0.1 + 0.8 * (X[0] > 0.5)
    objective = OnLabels(problem_of(X, y, is_sized_automatically=True).measured())
    assert objective.price == chance_price(objective.problem)
    gain = objective.explained(descended(objective))
    assert objective.price == reading_price(objective.problem, gain) == pytest.approx(14)
