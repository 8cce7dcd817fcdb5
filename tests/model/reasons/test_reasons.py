import itertools
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    Table,
    TimeVariable,
    table_to_frame,
)
from Orange.preprocess import Continuize, Discretize, Impute, Normalize, ProjectPCA
from Orange.preprocess.discretize import EqualWidth
from scipy.special import logit

from orangecontrib.rules import GivenRulesLearner, contributions_table, reasons
from orangecontrib.rules.model import Interval, Missing, Rule, RuleModel, ValueSet
from orangecontrib.rules.model.reasons import Explanation
from tests.nomogram_models import (
    AGE,
    GRID,
    SMOKER,
    clinic,
    model_of,
    patients,
    random_models,
    table_of,
)

LOAN_RULES = """
rate <= 12 -> good
income > 60 -> good
late = yes AND rate > 18 -> bad
debt > 40 -> bad
late = yes AND debt > 25 AND income <= 30 -> bad
"""


@pytest.fixture(scope="module")
def loans():
    """About one in ten is bad, and the strongest rule protects."""
    rng, n = np.random.default_rng(0), 3000
    rate, income, debt = rng.integers(5, 27, n), rng.integers(10, 99, n), rng.integers(0, 50, n)
    late = rng.random(n) < 0.2
    odds = np.exp(
        -2.2 - 2.5 * (rate <= 12) - (income > 60) + 1.3 * late * (rate > 18) + 1.6 * (debt > 40)
    )
    domain = Domain(
        [
            *map(ContinuousVariable, ("rate", "income", "debt")),
            DiscreteVariable("late", ("no", "yes")),
        ],
        DiscreteVariable("loan", ("bad", "good")),
    )
    X = np.column_stack([rate, income, debt, late]).astype(float)
    return Table.from_numpy(domain, X, 1.0 * (rng.random(n) > odds / (1 + odds)))


def shapley_by_brute_force(worth, n_players):
    values, orders = np.zeros(n_players), list(itertools.permutations(range(n_players)))
    for order in orders:
        for place, player in enumerate(order):
            values[player] += worth[frozenset(order[: place + 1])] - worth[frozenset(order[:place])]
    return values / len(orders)


def test_the_riskiest_rows_first_reason_is_the_column_that_raises_the_risk_most(loans):
    """The oracle knows nothing of rules: it swaps in other rows' values, and predicts."""
    model, rng = GivenRulesLearner(LOAN_RULES)(loans), np.random.default_rng(1)
    others = np.column_stack([rng.permutation(column) for column in loans.X.T])
    risk = model(loans, model.Probs)[:, 0]
    # One row for each of the highest risks, so that the rows differ in what they fire.
    riskiest = np.unique(-risk, return_index=True)[1][:8]
    coalitions = [frozenset(c) for k in range(5) for c in itertools.combinations(range(4), k)]
    firsts = set()
    for row, found in zip(loans.X[riskiest], reasons(model, loans[riskiest], "bad")):
        mixed = (np.where(np.isin(range(4), list(kept)), row, others) for kept in coalitions)
        worth = dict(zip(coalitions, (logit(model.predict(X)[1][:, 0]).mean() for X in mixed)))
        expected = shapley_by_brute_force(worth, 4)
        assert found[0].startswith(loans.domain[int(expected.argmax())].name)
        for reason in found:
            assert reason.effect == pytest.approx(
                expected[loans.domain.index(reason.column)], abs=0.03
            )
        firsts.add(found[0].column)
    assert len(firsts) > 1


@pytest.mark.slow
@settings(max_examples=60)
@given(random_models().filter(lambda model: model.resolution.is_sum))
def test_the_effects_add_up_to_the_difference_from_an_average_row(model):
    data = table_of(model, GRID[::5])
    average = np.array([[np.prod([c.share for c in rule.conditions]) for rule in model.rules]])
    for target in range(len(model.class_counts)):
        own, usual = model(data, model.Probs)[:, target], model.decide(average)[1][0, target]
        effects = Explanation(model, data.X, target).effects
        assert effects.sum(axis=1) == pytest.approx(logit(own) - logit(usual), abs=1e-9)
        for found, row in zip(reasons(model, data, target, top=None), effects):
            assert [r.effect for r in found] == pytest.approx(sorted(row[row > 1e-9])[::-1])


def test_a_protective_rule_that_does_not_fire_is_a_reason(loans):
    model = GivenRulesLearner(LOAN_RULES)(loans)
    applicant = table_of(model, [[26, 45, 10, 0]])
    assert not model.coverage(applicant).any()
    assert reasons(model, applicant, "bad") == [
        ["rate is 26, above 12", "income is 45, at most 60"]
    ]
    assert reasons(model, applicant[0], " Bad", top=1) == [["rate is 26, above 12"]]
    assert reasons(model, table_of(model, [[6, 90, 10, 0]]), "bad") == [[]]


@pytest.mark.parametrize(
    ("condition", "target", "value", "text"),
    [
        (Interval(AGE, 30, 50), 1, 40, "age is 40, above 30 and at most 50"),
        (Interval(AGE, 30, 50), 1, 50, "age is 50, above 30"),
        (Interval(AGE, 30, 50), 0, 51.5, "age is 51.5, above 50"),
        (Interval(AGE, 30, 50), 0, 30, "age is 30"),
        (Interval(AGE, 30, 50, True, False), 0, 29, "age is 29, below 30"),
        (Interval(AGE, 30, 50, True, False), 0, 55, "age is 55, at least 50"),
        (Interval(AGE, 2, 2, True), 1, 2, "age is 2"),
        (Interval(AGE), 1, 2, "age is 2"),
        (Missing(AGE), 1, np.nan, "age is unknown"),
    ],
)
def test_wording(condition, target, value, text):
    model = model_of([([condition], target, 1.0)], features=[AGE])
    assert reasons(model, table_of(model, [[value]]), "yes") == [[text]]


def test_dates():
    day = TimeVariable("day", have_date=1)
    model = model_of([([Interval(day, high=day.parse("2024-03-01"))], 0, 1.0)], features=[day])
    data = table_of(model, [[day.parse("2024-05-17")]])
    assert reasons(model, data, "yes") == [["day is 2024-05-17, after 2024-03-01"]]


def test_an_unknown_value_is_average_unless_it_costs_a_vote():
    row = [[np.nan, 9, 0]]
    assert all(
        r.column != "age" for t in (0, 1) for r in reasons(clinic(), table_of(clinic(), row), t)[0]
    )
    assert "age is unknown" in reasons(clinic("vote"), table_of(clinic(), row), "no")[0]


def behind(preprocessor, data, *conditions):
    """A model with a rule for the first class on each condition, made from the new domain."""
    domain = preprocessor(data).domain
    rules = [Rule((make(domain),), 0, domain, 2.0 - i) for i, make in enumerate(conditions)]
    model = RuleModel(domain, rules, clinic().resolution, np.ones(2))
    model.original_domain = data.domain
    return model


def test_the_values_are_those_before_preprocessing(loans):
    row = Table.from_list(loans.domain, [[26, np.nan, 10, 1, 0]])
    cut = (20 - loans.X[:, 0].mean()) / loans.X[:, 0].std()
    bins = Discretize(EqualWidth(3))
    cases = [
        (Normalize(), lambda d: Interval(d["rate"], low=cut), "rate is 26, above 20"),
        (bins, lambda d: ValueSet(d["rate"], frozenset({2})), "rate is 26, at least 19"),
        (bins, lambda d: ValueSet(d["rate"], frozenset({0, 2})), "rate is 26"),
        (Continuize(), lambda d: Interval(d["late=no"], high=0.5), "late is yes"),
        (Impute(), lambda d: Interval(d["income"], low=20), "income is unknown"),
    ]
    for preprocessor, condition, text in cases:
        assert reasons(behind(preprocessor, loans, condition), row, "bad") == [[text]]


def test_columns_that_cannot_be_undone_speak_for_themselves(loans):
    model = behind(ProjectPCA(2), loans, lambda d: Interval(d["PC1"], low=-1000))
    assert reasons(model, loans[0], "bad")[0][0].startswith("PC1 is ")
    model = behind(Normalize(), loans, lambda d: Interval(d["rate"], low=-5))
    [[reason]] = reasons(model, loans[:1].transform(model.domain), "bad")
    assert reason.startswith("rate (rescaled) is ") and reason.endswith("above -5")


def test_sparse_rows_no_rows_no_rules_and_pickling():
    model = clinic()
    data = patients(model)
    found = reasons(model, data, "yes")
    assert reasons(model, data.to_sparse(), "yes") == found
    assert reasons(model, data[:0], "yes") == [] and reasons(model_of([]), data, 1) == [[]] * 4
    assert pickle.loads(pickle.dumps(found))[0][0].effect == found[0][0].effect


def test_refusals_name_the_cause():
    model, data = clinic(), patients(clinic())
    with pytest.raises(ValueError, match="first match"):
        reasons(clinic("first-match"), data, "yes")
    with pytest.raises(ValueError, match="Did you mean 'yes'"):
        reasons(model, data, "yess")
    with pytest.raises(ValueError, match="top must be"):
        reasons(model, data, "yes", top=0)
    with pytest.raises(TypeError, match="rule model"):
        reasons(data, model, "yes")


def test_a_data_frame_as_an_analyst_has_it(loans):
    model = GivenRulesLearner(LOAN_RULES)(loans)
    frame = table_to_frame(loans[:40]).drop(columns="loan").astype({"late": str, "rate": int})
    frame = frame.rename(columns=str.upper).iloc[:, ::-1]
    for explained in (model, behind(Normalize(), loans, lambda d: Interval(d["rate"], low=0))):
        assert reasons(explained, frame, "bad") == reasons(explained, loans[:40], "bad")
    tables = [contributions_table(model, rows, "bad") for rows in (frame, loans[:40])]
    assert tables[0].metas.tolist() == tables[1].metas.tolist()
    with pytest.raises(ValueError, match="rate"):
        reasons(model, frame.drop(columns="RATE"), "bad")


def test_a_new_category_where_a_rule_asks_for_a_missing_one():
    rules = [([Missing(SMOKER)], 0, 1.0), ([ValueSet(SMOKER, frozenset({2}))], 1, 1.0)]
    frame = pd.DataFrame({"smoker": ["cigars", None, "daily"]})
    new, empty, _ = reasons(model_of(rules, features=[SMOKER]), frame, "no")
    assert (new, empty) == ([], ["smoker is unknown"])


def test_a_rescaled_cut_is_short_but_never_on_the_wrong_side_of_the_value():
    age = Normalize()(patients(clinic())).domain["age"]
    model = model_of([([Interval(age, low=0.1)], 1, 1.0)], features=[age])  # at 41.2247…
    frame = pd.DataFrame({"age": [60, 41.21]})
    assert reasons(model, frame[:1], "yes") == [["age is 60, above 41.22"]]
    [[reason]] = reasons(model, frame[1:], "no")
    assert re.fullmatch(r"age is 41\.21(, (at most|below) 41\.2[2-5])?", reason)
