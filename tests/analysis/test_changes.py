import pickle
from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import TreeLearner
from Orange.data import DiscreteVariable, Domain, Table, table_to_frame
from Orange.preprocess import Normalize

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, compare

HEART = Table("saheart")
PREMISES = "age > 50", "age > 45", "age > 30", "ldl > 5", "famhist = Present", "tobacco > 5"


def typed(*rules, data=HEART, weights=None):
    """Each weight is 1 unless given, so that only what the test changes has changed."""
    lines = (rule if "THEN" in rule else f"{rule} THEN chd = 1" for rule in rules)
    model = GivenRulesLearner("\n".join(f"IF {line}" for line in lines))(data)
    sizes = [(weights or {}).get(rule.premise, 1) for rule in model.rules]
    signs = [model.outcome.sign(rule.target) for rule in model.rules]
    model.rules = [replace(r, weight=a * b) for r, a, b in zip(model.rules, sizes, signs)]
    return model


def story(found):
    return {
        (c.kind, *(rule and rule.premise for rule in (c.old, c.new)), *c.how) for c in found.changes
    }


def test_rules_stay_move_come_and_go():
    old = typed("famhist = Present", "age > 50", "ldl > 5", "typea > 60")
    new = typed("famhist = Present", "age > 56", "ldl > 5", "tobacco > 5", weights={"ldl > 5": 2})
    found = compare(old, new, HEART)
    assert story(found) == {
        ("stayed", "famhist = Present", "famhist = Present"),
        ("moved", "age > 50", "age > 56", "cut on age"),
        ("moved", "ldl > 5", "ldl > 5", "stronger"),
        ("came", None, "tobacco > 5"),
        ("went", "typea > 60", None),
    }
    assert list(map(len, (found.stayed, found.moved, found.came, found.went))) == [1, 2, 1, 1]
    [came], smokes = found.came, HEART.get_column("tobacco") > 5
    assert came.rows == pytest.approx((np.nan, smokes.sum()), nan_ok=True)
    assert came.predicted == pytest.approx(
        [m(HEART, m.Probs)[smokes, 1].mean() for m in (old, new)]
    )
    assert len(found.to_table()) == 5 and "1 came, 1 went, 2 moved and 1 stayed" in str(found)


@pytest.mark.parametrize(
    "rule, expected",
    [
        ("age >= 51", ("stayed", "age ≥ 51")),
        ("age <= 50 THEN chd = 0", ("stayed", "age ≤ 50")),
        ("age > 50 THEN chd = 0", ("moved", "age > 50", "reversed")),
        ("age > 50 AND sbp > 110", ("moved", "age > 50 AND sbp > 110", "other conditions")),
    ],
)
def test_rules_are_matched_by_their_rows_and_not_by_their_text(rule, expected):
    kind, *rest = expected
    assert story(compare(typed("age > 50"), typed(rule), HEART)) == {(kind, "age > 50", *rest)}


@pytest.mark.slow
@given(*[st.lists(st.sampled_from(PREMISES), min_size=1, unique=True)] * 2)
def test_each_rule_is_listed_once_and_an_equal_one_always_stays(before, after):
    old, new = typed(*before), typed(*after)
    found, back = compare(old, new, HEART), compare(new, old, HEART)
    assert sorted(c.old.premise for c in found.changes if c.old) == sorted(before)
    assert sorted(c.new.premise for c in found.changes if c.new) == sorted(after)
    assert {change.new.premise for change in found.stayed} == set(before) & set(after)
    assert (len(found.came), len(found.went)) == (len(back.went), len(back.came))
    np.testing.assert_array_equal(found.changed, old(HEART) != new(HEART))


def test_a_rule_stays_where_the_data_has_none_of_its_rows():
    young = HEART[HEART.get_column("age") < 40]
    assert len(compare(typed("age > 50"), typed("age > 50"), young).stayed) == 1


def test_decisions_go_by_each_models_threshold_or_by_one_cut_off():
    old, new = typed("age > 50", "ldl > 5"), typed("age > 30", "tobacco > 5")
    risks = [model(HEART, model.Probs)[:, 1] for model in (old, new)]
    found = compare(old, new, HEART, cut_off=0.25)
    np.testing.assert_array_equal(found.changed, (risks[0] >= 0.25) != (risks[1] >= 0.25))
    rows = found.changed_rows
    np.testing.assert_array_equal(rows.ids, HEART.ids[found.changed])
    np.testing.assert_allclose(rows.get_column("new P(1)"), risks[1][found.changed])
    np.testing.assert_array_equal(rows.get_column("old decision"), risks[0][found.changed] >= 0.25)
    lowered = compare(old, old.with_threshold(0.01, "1"), HEART)
    np.testing.assert_array_equal(lowered.changed, old(HEART) == 0)


def test_nothing_changes_with_the_order_of_the_classes_or_by_saving():
    turned = HEART.transform(Domain(HEART.domain.attributes, DiscreteVariable("chd", ("1", "0"))))
    learner = GivenRulesLearner("IF age > 50 THEN chd = 1\nIF ldl < 3 THEN chd = 0")
    old, new = pickle.loads(pickle.dumps(learner(HEART))), learner(turned)
    for data in HEART, table_to_frame(HEART).drop(columns="chd"):
        found = compare(old, new, data)
        assert len(found.stayed) == 2 and len(found.changed_rows) == 0
        assert "No decision changed" in str(found)


@pytest.mark.slow
def test_rescaled_rules_are_compared_in_the_datas_units():
    plain, scaled = (
        CN2EVCUnorderedLearner(preprocessors=p, max_rules=3) for p in ([], Normalize())
    )
    found = compare(plain(HEART), scaled(HEART), HEART)
    assert not found.came and "rescaled" not in str(found)


def test_a_number_and_a_risk_are_high_from_a_cut_off():
    penguins, attack = Table("palmer-penguins"), Table("heart-attack")
    old, new = (
        GivenRulesLearner(f"IF flipper_length_mm > {cut} THEN higher")(penguins)
        for cut in (200, 207)
    )
    for cut_off, start in (4500, 4500), (None, np.nanmean(penguins.Y)):
        found = compare(old, new, penguins, cut_off=cut_off)
        np.testing.assert_array_equal(
            found.changed, (old(penguins) >= start) != (new(penguins) >= start)
        )
    assert found.changed.any() and len(found.moved) == 1

    old, new = (GivenRulesLearner(f"IF age > {cut} THEN higher")(attack) for cut in (65, 72))
    expected = (old.risk(attack, 365) >= 0.3) != (new.risk(attack, 365) >= 0.3)
    for later in new, new.at_time(365):
        found = compare(old, later, attack, cut_off=0.3, time=365)
        assert found.changed.tolist() == expected.tolist() and found.changed.any()
        assert [change.how for change in found.changes] == [("cut on age",)]


def test_among_many_classes_a_rule_for_another_is_another_rule():
    iris = Table("iris")
    old, new = (
        typed(f"petal length > 4.8 THEN iris = Iris-{name}", data=iris)
        for name in ("virginica", "versicolor")
    )
    assert [change.kind for change in compare(old, new, iris).changes] == ["came", "went"]
    with pytest.raises(ValueError, match="needs a target class"):
        compare(old, new, iris, cut_off=0.3)


def test_a_model_without_rules():
    empty = copy(full := typed("age > 50"))
    empty.rules = []
    assert len(compare(empty, full, HEART).came) == len(compare(full, empty, HEART).went) == 1
    assert len(compare(empty, empty, HEART).to_table()) == 0


def test_bad_input_names_the_cause():
    model, titanic = typed("age > 50"), Table("titanic")
    with pytest.raises(TypeError, match="needs a rule model"):
        compare(model, TreeLearner()(HEART), HEART)
    for arguments, message in (
        ((typed("sex = male THEN survived = no", data=titanic), HEART), "must be the same"),
        ((model, Table("iris")), "none of the model's columns"),
        ((model, HEART[:0]), "no rows"),
        ((model, HEART, None, 25), "cut_off must be"),
        ((model, HEART, None, None, 365), "time is for"),
    ):
        with pytest.raises(ValueError, match=message):
            compare(model, *arguments)
