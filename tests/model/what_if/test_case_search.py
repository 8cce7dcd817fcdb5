import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Orange.data import DiscreteVariable

from orangecontrib.rules.model import Interval, Missing, ValueSet
from orangecontrib.rules.model.what_if import case_search
from orangecontrib.rules.model.what_if.case_search import find_case
from tests.nomogram_models import AGE, GRID, SMOKER, clinic, model_of, random_models, table_of


def obeying(model, X, markers):
    data = table_of(model, X)
    fires = model.coverage(data)
    fails = ~fires & ~model.undecided(data)
    rows = np.ones(len(X), dtype=bool)
    for index, wanted in markers.items():
        rows &= (fires if wanted else fails)[:, index]
    return rows


@settings(max_examples=200)
@given(random_models(), st.integers(0, 10**6))
def test_agrees_with_trying_every_case(model, seed):
    states = np.random.default_rng(seed).choice([True, False, False, None], len(model.rules))
    markers = {i: state for i, state in enumerate(states) if state is not None}
    verdict = find_case(model.rules, markers)
    assert verdict.possible == obeying(model, GRID, markers).any()
    if verdict.possible:
        found = [[verdict.values.get(v.name, np.nan) for v in model.domain.attributes]]
        assert obeying(model, found, markers).all()
        return
    conflict = {index: markers[index] for index in verdict.conflict}
    assert not obeying(model, GRID, conflict).any()
    for dropped in conflict:
        assert obeying(model, GRID, {i: s for i, s in conflict.items() if i != dropped}).any()


def test_backtracks_where_few_cases_are_left():
    """Many failing rules on six yes/no columns: hard enough that first guesses go wrong."""
    switches = [DiscreteVariable(f"s{i}", ("off", "on")) for i in range(6)]
    every_case, outcomes = list(itertools.product([0, 1], repeat=6)), set()
    for seed in range(30):
        rng = np.random.default_rng(seed)
        picks = [zip(rng.permutation(6), rng.integers(2, size=3).tolist()) for _ in range(28)]
        rules = [([ValueSet(switches[i], frozenset({v})) for i, v in p], 0, 1.0) for p in picks]
        model, markers = model_of(rules, features=switches), dict.fromkeys(range(28), False)
        possible = find_case(model.rules, markers).possible
        assert possible == obeying(model, every_case, markers).any()
        outcomes.add(possible)
    assert outcomes == {True, False}


def test_changes_only_what_it_must_and_as_little_as_it_can():
    near = {"age": 42.0, "dose": 7.25, "smoker": 1.0}
    assert find_case(clinic().rules, {0: True, 2: False}, near).values == {**near, "age": 51}


@pytest.mark.parametrize("low", [1e-9, 0.0, 1e12, -3.3])
def test_finds_the_one_number_between_two_cuts(low):
    between = math.nextafter(low, math.inf)
    rules = [([Interval(AGE, low=low)], 0, 1.0)]
    rules += [([Interval(AGE, high=math.nextafter(between, math.inf), high_closed=False)], 0, 1.0)]
    assert find_case(model_of(rules).rules, {0: True, 1: True}).values == {"age": between}


def test_an_unseen_category_is_not_missing_and_fails_no_rule():
    unseen = frozenset({1})
    sets = [([ValueSet(SMOKER, frozenset({code}), unseen=unseen)], 0, 1.0) for code in (0, 2)]
    rules = model_of([*sets, ([Missing(SMOKER, unseen=unseen)], 0, 1.0)]).rules
    assert find_case(rules, {0: False, 1: False}).conflict == (0, 1)
    assert math.isnan(find_case(rules, {2: True}, {"smoker": 1.0}).values["smoker"])


def test_says_when_it_gives_up(monkeypatch):
    """Five pigeons, four holes, and a rule for each pair that shares one."""
    pigeons = [DiscreteVariable(f"p{i}", tuple("abcd")) for i in range(5)]
    rules = [
        ([ValueSet(pigeon, frozenset({hole})) for pigeon in pair], 0, 1.0)
        for pair in itertools.combinations(pigeons, 2)
        for hole in range(4)
    ]
    rules = model_of(rules, features=pigeons).rules
    markers = dict.fromkeys(range(len(rules)), False)
    assert find_case(rules, markers).possible is False
    monkeypatch.setattr(case_search, "MAX_STEPS", 5)
    assert find_case(rules, markers).possible is None
