from concurrent.futures import CancelledError

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from Orange.classification import MajorityLearner
from Orange.data import DiscreteVariable, Domain, Table, table_to_frame
from Orange.data.table import DomainTransformationError
from sklearn.metrics import accuracy_score, log_loss

from orangecontrib.rules import GivenRulesLearner, Rule, RuleModel, rule_conflicts
from orangecontrib.rules.analysis import conflicts as module
from orangecontrib.rules.induction.fit.solver import LinearFit
from orangecontrib.rules.induction.runtime import workers
from orangecontrib.rules.learners.weighing import RESOLUTIONS

MUSHROOMS = Table("mushrooms9")
TEXTBOOK = (
    "Odour = pungent and habitat = urban -> Class = poisonous\nBruises = yes -> Class = edible\n"
)
MODEL = GivenRulesLearner(TEXTBOOK)(MUSHROOMS)


def members(conflicts):
    return {name: np.flatnonzero(rows).tolist() for name, rows in conflicts.groups.items()}


def test_the_textbooks_rules():
    conflicts = rule_conflicts(MODEL, MUSHROOMS)
    assert conflicts.overlap.tolist() == [[2, 2], [2, 8]]
    one = [0, 1, 2, 3, 4, 7]
    assert members(conflicts) == {"none": [5], "one": one, "agree": [], "conflict": [6, 8]}
    assert [conflicts.predictions[name][6] for name in RESOLUTIONS] == [1, 0, 1, 1]
    assert conflicts.probabilities["first-match"][6, 1] == pytest.approx(3 / 4)
    assert conflicts.probabilities["vote"][6, 0] == pytest.approx((1 + 2 / 3) / 3)
    assert "2    0% (1.10)  100% (0.29)    0% (0.81)" in str(conflicts)


@pytest.mark.slow
@given(st.integers(0, 10**6), st.sampled_from(RESOLUTIONS), st.integers(0, 6))
def test_against_brute_force(seed, resolution, n_rules):
    rng = np.random.default_rng(seed)
    domain = Domain([DiscreteVariable(n, "012") for n in "abc"], DiscreteVariable("y", "pqr"))

    def table(n):
        cells = rng.integers(0, 3, (n, 4)).astype(float)
        cells[3:][rng.random((n - 3, 4)) < 0.1] = np.nan
        cells[:3] = np.arange(3)[:, None]
        return Table.from_numpy(domain, cells[:, :3], cells[:, 3], W=rng.integers(1, 4, n))

    data, test = table(40), table(25)
    lines = (
        " and ".join(f"{c} = {rng.integers(3)}" for c in rng.permutation([*"abc"])[:length])
        + f" -> y = {rng.choice([*'pqr'])}"
        for length in rng.integers(1, 3, n_rules)
    )
    model = GivenRulesLearner("\n".join(lines), resolution)(data)
    conflicts = rule_conflicts(model, data, test)

    covers = [rule.covers(test) for rule in model.rules]
    assert conflicts.rules == model.rules
    assert conflicts.overlap.tolist() == [[test.W[a & b].sum() for b in covers] for a in covers]
    for row in range(len(test)):
        named = [rule.target for rule, rows in zip(model.rules, covers) if rows[row]]
        group = "conflict" if len(set(named)) > 1 else ("none", "one", "agree")[min(len(named), 2)]
        assert [name for name, rows in conflicts.groups.items() if rows[row]] == [group]
    known = ~np.isnan(test.Y)
    y, weights = test.Y[known], test.W[known]
    for name in RESOLUTIONS:
        typed = GivenRulesLearner("\n".join(map(str, model.rules)), name)(data)
        values, probabilities = typed(test, typed.ValueProbs)
        np.testing.assert_allclose(conflicts.probabilities[name], probabilities, atol=1e-6)
        assert sorted(zip(map(str, conflicts.rules), conflicts.weights(name))) == [
            (text, pytest.approx(weight, abs=1e-6))
            for text, weight in sorted((str(rule), rule.weight) for rule in typed.rules)
        ]
        assert conflicts.score(name) == pytest.approx(
            (
                accuracy_score(y, values[known], sample_weight=weights),
                log_loss(y, probabilities[known], sample_weight=weights),
            )
        )


def test_the_vote_keeps_the_models_class_weights_unless_given_others():
    model = GivenRulesLearner(TEXTBOOK, "vote", {"poisonous": 2})(MUSHROOMS)
    assert rule_conflicts(model, MUSHROOMS).predictions["vote"][6] == 1
    assert rule_conflicts(model, MUSHROOMS, class_weights=[3, 1]).weights("vote") == [1, 3]


@pytest.mark.parametrize("resolution", RESOLUTIONS)
def test_a_typed_default_rule_conflicts_with_none(resolution):
    model = GivenRulesLearner(TEXTBOOK + "IF TRUE THEN Class = poisonous", resolution)(MUSHROOMS)
    before = list(model.rules)
    conflicts = rule_conflicts(model, MUSHROOMS)
    assert members(conflicts) == members(rule_conflicts(MODEL, MUSHROOMS))
    assert conflicts.predictions["first-match"][5] == conflicts.predictions["vote"][5] == 1
    assert model.rules == before


def test_recoded_and_sparse_tables_give_the_same():
    *features, target = (
        DiscreteVariable(v.name, v.values[::-1]) for v in MUSHROOMS.domain.variables
    )
    recoded = MUSHROOMS.transform(Domain(features[::-1], target))
    expected = rule_conflicts(MODEL, MUSHROOMS)
    for table in recoded, MUSHROOMS.to_sparse():
        conflicts = rule_conflicts(MODEL, table, table)
        assert str(conflicts) == str(expected)
        assert conflicts.to_table().get_column("vote").tolist() == [0] * 9


def test_to_table_names_its_columns_anew_each_time():
    table = rule_conflicts(MODEL, MUSHROOMS).to_table()
    row = table[6]
    assert row["Covered by"] == "Several that conflict" and row["vote"] == "edible"
    assert float(row["first-match probability"]) == 0.75
    assert str(row["First rule"]).startswith("1: Odour") and table[5]["First rule"] == "No rule"
    again = rule_conflicts(MODEL, table).to_table()
    assert len(again.domain.metas) == 2 * len(table.domain.metas)
    assert not MUSHROOMS.domain.metas


def test_refusals(monkeypatch):
    weighted = MUSHROOMS.copy()
    with weighted.unlocked():
        weighted.set_weights(-1)
    for arguments, error, words in (
        ((MajorityLearner()(MUSHROOMS), MUSHROOMS), TypeError, "ExtractedRulesLearner"),
        ((MODEL, MUSHROOMS.X), TypeError, "Orange Table"),
        ((MODEL, MUSHROOMS, Table("iris")), DomainTransformationError, "none of the model's"),
        ((MODEL, MUSHROOMS[:0]), ValueError, "no rows"),
        ((MODEL, MUSHROOMS[:, :7]), ValueError, "known value of the target"),
        ((MODEL, MUSHROOMS, weighted), ValueError, "negative"),
    ):
        with pytest.raises(error, match=words):
            rule_conflicts(*arguments)
    for limit, value in ("MAX_CELLS", 17), ("MAX_RULES", 1):
        monkeypatch.setattr(module, limit, value)
        with pytest.raises(ValueError, match=f"limit (is|of) {value}\\."):
            rule_conflicts(MODEL, MUSHROOMS)


def test_the_base_score_is_a_model_without_rules():
    expected = rule_conflicts(GivenRulesLearner("")(MUSHROOMS), MUSHROOMS).score("naive-bayes")
    assert rule_conflicts(MODEL, MUSHROOMS).base_score() == pytest.approx(expected)


def test_data_frames_give_what_tables_give():
    frame = table_to_frame(MUSHROOMS).astype(str).rename(columns=str.upper)
    assert str(rule_conflicts(MODEL, frame)) == str(rule_conflicts(MODEL, MUSHROOMS))
    assert rule_conflicts(MODEL, MUSHROOMS, frame[6:]).to_table()[0]["vote"] == "edible"


def test_progress_and_cancel():
    fractions = []
    rule_conflicts(MODEL, MUSHROOMS, progress_callback=fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == 1

    def cancel(fraction, message):
        raise CancelledError

    with pytest.raises(CancelledError):
        rule_conflicts(MODEL, MUSHROOMS, progress_callback=cancel)


@pytest.mark.parametrize(
    ("owner", "step"), [(Rule, "counted"), (LinearFit, "_derivatives"), (RuleModel, "predict")]
)
def test_cancel_stops_each_long_loop_at_its_next_step(monkeypatch, owner, step):
    calls, original = [], getattr(owner, step)
    monkeypatch.setattr(owner, step, lambda *args: calls.append(step) or original(*args))
    monkeypatch.setattr(workers, "_TICK_SECONDS", -1)

    def cancel_once_begun(fraction):
        if calls:
            raise CancelledError

    with pytest.raises(CancelledError):
        rule_conflicts(MODEL, MUSHROOMS, progress_callback=cancel_once_begun)
    assert len(calls) == 1


def test_rows_in_many_parts_and_sparse_rows_give_the_same(monkeypatch):
    whole = rule_conflicts(MODEL, MUSHROOMS)
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", 30)
    for data in MUSHROOMS, MUSHROOMS.to_sparse():
        parts = rule_conflicts(MODEL, data)
        assert members(parts) == members(whole) and str(parts) == str(whole)
        np.testing.assert_array_equal(parts.overlap, whole.overlap)
