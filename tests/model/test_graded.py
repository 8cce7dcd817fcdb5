"""What-if, reasons and counts for graded conditions and numbers, against brute force."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, Domain, Table
from Orange.preprocess import Normalize

from orangecontrib.rules import (
    Case,
    GivenRulesLearner,
    LineCounter,
    MatchError,
    contributions_table,
    read_rules,
    reasons,
    restated,
    rule_features,
)
from orangecontrib.rules.model import Interval, Linear, Ramp, Rule, RuleModel
from orangecontrib.rules.model.reasons import Explanation
from orangecontrib.rules.model.restating.readable import in_raw_units
from orangecontrib.rules.model.what_if import probability_range
from orangecontrib.rules.model.what_if.bands import bands
from orangecontrib.rules.model.what_if.case_search import find_case
from tests.nomogram_models import AGE, DOSE, GRID, SMOKER, random_condition, table_of

PRICE, SEEDS = ContinuousVariable("price"), st.integers(0, 10**6)
#: With the numbers just beside each cut.
FINE = np.add.outer([1, 2, 3], [-0.5, -1e-9, 0, 1e-9, 0.3]).ravel()


def priced(rules, features=(AGE, DOSE, SMOKER)):
    """Each rule is its conditions and its weight."""
    domain, tally = Domain(features, PRICE), np.array([9.0, 100, 5])
    rules = [Rule(tuple(c), int(weight > 0), domain, weight, tally) for c, weight in rules]
    return RuleModel(domain, rules, Linear(np.array([100.0]), 3.0), tally)


def drawn(seed):
    rng, rules = np.random.default_rng(seed), []
    for _ in range(rng.integers(2, 7)):
        ends = rng.choice([1.0, 2.0, 3.0], 2, replace=False).tolist()
        ramp = Ramp((AGE, DOSE)[rng.integers(2)], *ends, share=rng.random())
        conditions = [ramp if rng.random() < 0.7 else random_condition(rng)]
        rules.append((conditions + [random_condition(rng)] * rng.integers(2), rng.normal(0, 10)))
    return priced(rules)


def house(unit=1.0):
    return priced(
        [
            ([Ramp(AGE, 30, 60, share=0.5)], 30 * unit),
            ([Interval(AGE, low=50, share=0.25)], 4 * unit),
            ([Ramp(DOSE, 10, 0, share=0.5)], -8 * unit),
        ]
    )


@given(SEEDS)
def test_bands_add_what_their_rules_do(seed):
    model, values = drawn(seed), np.append(FINE, np.nan)
    rules = dict(enumerate(model.rules))
    amounts = {i: r.weight for i, r in rules.items() if [c.variable for c in r.conditions] == [AGE]}
    if not amounts:
        return
    expected = sum(w * rules[i].conditions[0].firing(values) for i, w in amounts.items())
    found, times = np.zeros(len(values)), 0
    for band in bands(model, amounts):
        inside, way = band.values.meets(values), 0 if band.is_level else band.ramp.degree(values)
        found += inside * (band.amount + way * (band.end_amount - band.amount))
        times += inside
    assert np.all(times == 1) and found == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-15, 1, 1e15])
def test_a_ramp_and_a_step_make_few_bands(unit):
    found = bands(house(), {0: 30 * unit, 1: 4 * unit})
    assert list(map(str, found)) == ["≤ 30", "> 30 to 50", "> 50 to < 60", "≥ 60", "unknown"]
    assert [band.end_amount / unit for band in found] == pytest.approx([0, 20, 34, 34, 16])


@given(SEEDS, st.sampled_from(GRID[np.isnan(GRID).any(axis=1)].tolist()))
def test_the_range_is_that_of_filling_in_every_value(seed, row):
    model = drawn(seed)
    case = Case.of_row(model, table_of(model, [row]))
    assert case.predicted == 0 and case.probabilities == pytest.approx(
        model(table_of(model, [row]))
    )
    if (spread := case.probability_range) is None:
        return
    is_open = [v.name in spread.unknown for v in model.domain.attributes]
    filled = np.where(is_open, list(itertools.product(FINE, FINE, range(3))), row)
    predictions = model(table_of(model, [row, *filled]))
    assert [*spread.low, *spread.high] == pytest.approx([predictions.min(), predictions.max()])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(probability_range, "MAX_PATTERNS", 0)
        bounds = Case.of_values(model, case.values).probability_range
    assert bounds.low <= spread.low + 1e-9 and bounds.high >= spread.high - 1e-9


def test_an_unknown_value_matters_beside_a_ramp_that_is_hardly_met():
    model = priced([([Ramp(AGE, 30, 60), Interval(DOSE, low=1)], 30.0)])
    spread = Case.of_values(model, {"age": 33}).probability_range
    assert [*spread.low, *spread.high] == pytest.approx([100, 103])


@given(SEEDS)
def test_the_search_fires_rules_in_full_or_not_at_all(seed):
    model, rng = drawn(seed), np.random.default_rng(seed)
    wanted = rng.random(2) < 0.5

    def obeying(X):
        columns = model.columns(table_of(model, X))
        degrees = np.column_stack([rule.degree(columns) for rule in model.rules[:2]])
        is_open = np.column_stack([rule.undecided(columns) for rule in model.rules[:2]])
        return ((degrees == wanted) & ~is_open).all(axis=1).any()

    found = find_case(model.rules, dict(enumerate(wanted.tolist())))
    assert found.possible == obeying(GRID)
    if found.possible:
        assert obeying([[found.values.get(v.name, np.nan) for v in model.domain.attributes]])


def test_a_rule_that_fires_in_part_follows_a_marker():
    case = Case.of_values(house(), {"age": 45, "dose": 5}).with_markers({1: True})
    assert case.values == {"age": 51, "dose": 5} and case.firing.tolist() == [0.7, 1, 0.5]


@pytest.mark.parametrize("unit", [1e-12, 1, 1e9])
def test_reasons_are_in_the_targets_unit(unit):
    model = house(unit)
    data = table_of(model, [[48, 1, 0], [np.nan, 5, 0]])
    assert Explanation(model, data.X, 0).effects[0] / unit == pytest.approx([3 - 1, -3.2])
    assert reasons(model, data) == [["age is 48, higher than usual"], []]
    [[lowering], []] = reasons(model, data, "Lower")
    assert lowering == "dose is 1, lower than usual" and lowering.effect < 0
    with pytest.raises(ValueError, match="'higher' or 'lower'"):
        reasons(model, data, "yes")


def test_contributions_add_up_to_the_prediction():
    model = house()
    table = contributions_table(model, table_of(model, [[48, 1, 0]]))
    assert [v.name for v in table.domain.metas] == ["predicted price", "explanation"]
    assert table.metas[0, 0] == pytest.approx(100 + table.X.sum()) == 110.8
    assert table.metas[0, 1].startswith("price: 110.80. Lowered by: dose is 1, lower than usual.")
    with pytest.raises(ValueError, match="is a number"):
        contributions_table(model, table_of(model, [[48, 1, 0]]), "yes")


def houses():
    X = [[20, 1, 0], [45, 2, 0], [70, 3, 0], [np.nan, 4, 0], [70, 5, 0]]
    return Table.from_numpy(house().domain, np.array(X), np.array([10, 20, 50, 40, np.nan]))


def test_lines_and_features_go_by_degree():
    counted = LineCounter(houses()).count("age rises from 30 to 60 -> higher")
    [(_, counts)] = counted.lines
    assert (counts.covered, counts.mean, counts.base_rate, counted.uncovered) == (1.5, 40, 30, 2)
    features = rule_features(house(), houses())
    np.testing.assert_array_equal(features.X[:, 0], [0, 0.5, 1, np.nan, 1])


def test_a_rescaled_ramp_is_restated_with_its_round_ends():
    data = houses()
    age = Normalize()(data).domain["age"]
    ends = age.compute_value.transform(np.array([60.0, 0.0])).tolist()
    model = priced([([Ramp(age, *ends)], -5.0)], [age])
    model.original_domain = data.domain
    for rules in restated(model, data), in_raw_units(model).rules:
        assert list(map(str, rules)) == ["IF age falls from 60 to 0 THEN price is lower"]
    assert reasons(model, data[:1], "lower") == [["age is 20, lower than usual"]]
    with pytest.raises(ValueError, match="predicts a number"):
        restated(model, Table("iris"))


@pytest.mark.parametrize("unit", [1e-9, 1, 1e7])
def test_a_printed_model_pastes_back(unit):
    model = house(unit)
    assert read_rules(str(model), model.domain) == model.rules


def test_a_numeric_target_is_read_by_value_and_another_is_refused():
    model = GivenRulesLearner("age rises from 30 to 60 -> higher")(houses())
    frame = pd.DataFrame({"age": [45, 70, 70], " Price": ["2,5", "10", "n/a"]})
    assert model.distributions(frame)[0, :2] == pytest.approx([1.5, 7.5])
    other = Table.from_numpy(Domain([AGE], DOSE), np.ones((1, 1)), np.ones(1))
    with pytest.raises(MatchError, match="predicts 'price'"):
        model(other)
