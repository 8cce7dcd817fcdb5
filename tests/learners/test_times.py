"""Rules for the time to an event."""

import pickle

import numpy as np
import pytest
from Orange.classification import TreeLearner
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    Table,
    TimeVariable,
    table_to_frame,
)
from Orange.evaluation import CrossValidation
from Orange.preprocess import Continuize, Impute

from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    SequentialCoveringLearner,
    starting_rules,
)
from orangecontrib.rules.learners.time_notes import CHANGES_OVER_TIME, UNKNOWN_FOLLOW_UP
from orangecontrib.rules.learners.weighing import reweigh
from orangecontrib.rules.model import Concordance, Ramp
from orangecontrib.rules.model.endpoints import ROLE, as_survival
from orangecontrib.rules.model.follow_up import concordance, kaplan_meier
from tests.follow_up_tables import DAYS, DIED, FEATURES, changed, patients, structured

TYPED = """IF age rises from 55 to 80 THEN risk is higher
IF stage = III THEN risk is higher
IF age < 45 AND dose < 9 THEN risk is lower"""
STATUS = DiscreteVariable("status", ("dead", "living"))


def fit(data, **parameters):
    return CN2EVCUnorderedLearner(**parameters)(data)


def risk(y, weights, time):
    return kaplan_meier(y, weights, [time]).risk[0]


@pytest.fixture(scope="module")
def data():
    return patients()


@pytest.fixture(scope="module")
def model(data):
    return fit(data)


def test_it_finds_what_raises_the_risk(data, model):
    assert {variable.name for variable in model.used_variables} == {"age", "stage"}
    assert any(isinstance(c, Ramp) for rule in model.rules for c in rule.conditions)
    assert all((rule.weight > 0) == rule.target for rule in model.rules)
    fresh = patients(3000, seed=1)
    truth = (fresh.X[:, 0] - 55) / 20 + (fresh.X[:, 2] == 2)
    assert concordance(fresh.Y, model(fresh)) > concordance(fresh.Y, truth) - 0.02
    assert model.risk(data, 50).mean() == pytest.approx(risk(data.Y, np.ones(400), 50), abs=0.02)
    assert model(data).mean() == pytest.approx(0, abs=1e-9)


def test_a_rule_shows_its_hazard_ratio_events_and_risk(data, model):
    outcome, rule, degrees = model.outcome, model.rules[0], model.degrees(data)[:, 0]
    observed, overall = (risk(data.Y, w, outcome.horizon) for w in (degrees, np.ones(400)))
    predicted = np.average(model.risk(data, outcome.horizon), weights=degrees)
    assert str(model).splitlines()[2].split()[:6] == [
        f"{np.exp(rule.weight):.2f}",
        f"{degrees.sum():.0f}",
        f"{degrees @ data.Y[:, 1]:.0f}",
        *(f"{value:.1%}" for value in (observed, predicted, overall)),
    ]
    assert f"The event is died = yes, in {data.Y[:, 1].sum():.0f} of 400 rows." in str(model)
    assert "hazard ratio" in model._repr_html_()
    row = model.to_table(data)[0]
    assert row["hazard ratio"] == pytest.approx(np.exp(rule.weight))
    assert row["risk"] == row["risk on data"] == pytest.approx(observed)
    for curve, weights in zip(outcome.curves(rule.distribution), (degrees, 1 - degrees)):
        np.testing.assert_allclose(curve, kaplan_meier(data.Y, weights, curve.times))


def test_it_predicts_for_rows_in_any_form(data, model):
    scores, bare = model(data), data.transform(Domain(FEATURES))
    for given in bare, data.X, table_to_frame(bare):
        assert model(given) == pytest.approx(scores)
    assert model(data[3]) == model(data.X[3]) == scores[3]
    with pytest.raises(ValueError, match="needs a time"):
        model(data, model.Probs)
    with pytest.raises(ValueError, match="needs a time"):
        model.with_threshold(0.5, 1)


def test_at_a_time_it_is_a_model_of_two_classes(data, model):
    by_then = model.at_time(45)
    assert by_then.domain.class_var.name == "died by 45"
    assert by_then(data, by_then.Probs)[:, 1] == pytest.approx(model.risk(data, 45))
    assert (
        by_then.with_threshold(0.3, "yes")(data).tolist() == (model.risk(data, 45) >= 0.3).tolist()
    )
    times, events = data.Y.T
    classes = np.where((events == 1) & (times <= 45), 1, np.where(times >= 45, 0, np.nan))
    np.testing.assert_array_equal(by_then.classes_of(data), classes)
    overall = risk(data.Y, np.ones(400), 45)
    assert by_then.class_counts == pytest.approx([400 * (1 - overall), 400 * overall])
    assert by_then.outcome_weights(data) @ (classes == 1) == pytest.approx(400 * overall)
    for rule, degrees, tally in zip(
        by_then.rules, model.degrees(data).T, by_then.distributions(data)
    ):
        assert rule.distribution == pytest.approx(tally)
        assert tally[1] / rule.coverage == pytest.approx(risk(data.Y, degrees, 45))
    with pytest.raises(ValueError, match="drop the censored rows"):
        reweigh(by_then, data, "log-linear")


def test_pickles_predict_and_print_alike(data, model):
    loaded, by_then = pickle.loads(pickle.dumps((model, model.at_time(45))))
    assert str(loaded) == str(model)
    assert by_then(data, by_then.Probs)[:, 1] == pytest.approx(loaded.risk(data, 45))
    for rough, exact in zip(loaded.at_time(45).rules, by_then.rules):
        assert (rough.accuracy, rough.quality) == pytest.approx(
            (exact.accuracy, exact.quality), abs=0.03
        )


@pytest.mark.parametrize(
    ("time", "cause"),
    [(1e6, "past the last follow-up"), *((t, "0 or more") for t in (-1, np.nan, "5", None))],
)
def test_a_bad_horizon_is_refused(data, model, time, cause):
    with pytest.raises(ValueError, match=cause):
        model.risk(data, time)
    with pytest.raises(ValueError, match=cause):
        model.at_time(time)


class TestWhichIsTheEvent:
    def reversed(self, data):
        return changed(patients(event=STATUS), Y=np.column_stack([data.Y[:, 0], 1 - data.Y[:, 1]]))

    @pytest.mark.parametrize("values", [("0", "1"), ("Yes", "No"), ("TRUE", "FALSE"), None])
    def test_plain_values_in_either_order(self, data, model, values):
        event = DiscreteVariable("e", values) if values else ContinuousVariable("e")
        codes = 1 - data.Y[:, 1] if values and values[0] != "0" else data.Y[:, 1]
        Y = np.column_stack([codes, data.Y[:, 0]])
        table = Table.from_numpy(Domain(FEATURES, [event, DAYS]), data.X, Y)
        assert fit(table)(table) == pytest.approx(model(data))

    def test_others_must_be_named_even_if_the_add_on_marked_them(self, data, model):
        time, event = DAYS.copy(), STATUS.copy()
        time.attributes[ROLE], event.attributes[ROLE] = "time", "event"
        table = self.reversed(data)
        table = Table.from_numpy(Domain(FEATURES, [time, event]), table.X, table.Y)
        with pytest.raises(ValueError, match="Which value of 'status' is the event: dead, living"):
            fit(table)
        named = fit(table, target_class="dead")
        assert named(table) == pytest.approx(model(data)) and "status = dead" in str(named)
        assert "event value" not in event.attributes
        with pytest.raises(ValueError, match="Did you mean 'dead'"):
            fit(table, target_class="daed")

    def test_as_survival_takes_any_columns_and_survives_a_file(self, data, model, tmp_path):
        loose = self.reversed(data).transform(Domain([DAYS, *FEATURES], None, [STATUS]))
        with pytest.raises(ValueError, match="Which value"):
            as_survival(loose, "days", "status")
        table = as_survival(loose, "days", "status", "dead")
        assert table.domain.attributes == tuple(FEATURES)
        # Orange3-Survival-Analysis takes the second value for the event.
        np.testing.assert_array_equal(table.Y, data.Y)
        table.save(path := str(tmp_path / "saved.tab"))
        found = fit(Table(path))
        assert found(loose) == pytest.approx(model(data))
        np.testing.assert_array_equal(found.follow_up(loose), data.Y)

    def test_numbers_other_than_0_and_1(self, data, model):
        table = changed(patients(event=ContinuousVariable("status")), Y=data.Y + np.array([0, 1]))
        with pytest.raises(ValueError, match="is the event: 1, 2"):
            fit(table)
        with pytest.raises(ValueError, match="No row has 'status' = 3"):
            fit(table, target_class=3)
        for found in fit(table, target_class=2), fit(as_survival(table, "days", "status", 2.0)):
            assert found(data) == pytest.approx(model(data))

    @pytest.mark.parametrize(
        ("time", "event", "cause"),
        [
            ("weeks", "died", "no column 'weeks'"),
            ("stage", "died", "must be a numeric column"),
            ("days", "days", "another one"),
            ("days", "stage", "has 3 values"),
        ],
    )
    def test_bad_columns(self, data, time, event, cause):
        with pytest.raises(ValueError, match=cause):
            as_survival(data, time, event)


class TestBadInput:
    @pytest.mark.parametrize(
        ("cells", "value", "cause"),
        [
            ((4, 0), -1, "'days' is negative or infinite in row 5"),
            ((4, 0), np.inf, "'days' is negative or infinite in row 5"),
            ((slice(None), 1), 0, "No row has the event, died = yes"),
            ((slice(None), 0), np.nan, "No row has a known value"),
        ],
    )
    def test_cells(self, data, cells, value, cause):
        table = data.copy()
        with table.unlocked():
            table.Y[cells] = value
        with pytest.raises(ValueError, match=cause):
            fit(table)

    def test_an_event_of_three_values(self, data):
        table = data.transform(Domain(FEATURES[:2], [DAYS, FEATURES[2]]))
        with pytest.raises(ValueError, match=r"'stage' has 3 values \(I, II, III\)"):
            fit(table, target_class="III")

    def test_a_date_for_the_time(self, data):
        domain = Domain(FEATURES, [TimeVariable("seen", have_date=1), DIED])
        with pytest.raises(ValueError, match="'seen' is a date"):
            fit(Table.from_numpy(domain, data.X, data.Y))

    def test_unknown_rows_are_left_out_and_counted(self, data):
        Y = data.Y.copy()
        Y[:3, 0] = Y[2:7, 1] = np.nan
        found = fit(changed(data, Y=Y))
        assert f"{UNKNOWN_FOLLOW_UP}: 7 rows." in found.notes
        assert found(data) == pytest.approx(fit(data[7:])(data))

    @pytest.mark.parametrize("time", [0, 7])
    @pytest.mark.parametrize("rows", [1, 2, 50])
    def test_all_events_at_once(self, data, time, rows):
        found = fit(changed(data, Y=np.tile([time, 1.0], (400, 1)))[:rows])
        assert not found.rules and found.outcome.horizon == time
        assert np.isfinite(found.at_time(time)(data, found.Probs)).all()

    def test_times_of_0_count(self, data, model):
        assert np.any((data.Y == [0, 1]).all(axis=1))
        shifted = fit(changed(data, Y=data.Y + np.array([5, 0])))
        assert model.risk(data, 0) == pytest.approx(shifted.risk(data, 5))
        assert shifted.risk(data, 4) == pytest.approx(0)

    @pytest.mark.parametrize(
        "learner",
        [
            SequentialCoveringLearner(),
            ExtractedRulesLearner(TreeLearner()),
            CN2EVCUnorderedLearner(refine=False),
            GivenRulesLearner(TYPED, "vote"),
        ],
    )
    def test_some_learners_need_classes(self, data, learner):
        assert "needs classes" in learner.incompatibility_reason(data.domain)
        with pytest.raises(ValueError, match="needs classes"):
            learner(data)


class TestTypedRules:
    @pytest.mark.slow
    @pytest.mark.parametrize(
        "learner", [GivenRulesLearner(TYPED), CN2EVCUnorderedLearner(3, keep=TYPED)]
    )
    def test_they_are_coxs_model(self, data, learner):
        linear = pytest.importorskip("sksurv.linear_model")
        found = learner(data)
        firing = found.firing(data)
        cox = linear.CoxPHSurvivalAnalysis(ties="breslow").fit(firing, structured(data.Y))
        assert [rule.weight for rule in found.rules] == pytest.approx(cox.coef_, abs=0.002)
        curves = cox.predict_survival_function(firing)
        for time in 0, 20, 77.5, 200:
            assert found.risk(data, time) == pytest.approx([1 - f(time) for f in curves], abs=0.001)

    def test_a_rule_of_the_wrong_direction_has_no_effect(self, data):
        found = GivenRulesLearner("IF stage = III THEN lower\nIF age > 200 THEN higher")(data)
        assert not found(data).any() and "No effect in that direction" in str(found)
        assert "Covers no row" in str(found.at_time(30))

    def test_counts_are_copies(self, data):
        counts = np.arange(400) % 3 + 1
        tables = changed(data, W=counts.astype(float)), data[np.arange(400).repeat(counts)]
        weighted, copied = map(GivenRulesLearner(TYPED), tables)
        assert weighted.risk(data, 50) == pytest.approx(copied.risk(data, 50), abs=1e-3)
        assert weighted.class_counts == pytest.approx(copied.class_counts)

    def test_reweighing_keeps_the_shrinkage(self, data, model):
        assert reweigh(model, data, "log-linear")(data) == pytest.approx(model(data), abs=0.01)
        fresh = patients(2000, seed=2, effect=0.4)
        assert reweigh(model, fresh, "log-linear")(data).std() < 0.6 * model(data).std()

    def test_learned_rules_are_read_back(self, data, model):
        text = "\n".join(map(str, starting_rules(model)))
        assert set(GivenRulesLearner(text)(data).rules) == set(model.rules)


class TestKnowledgeAndRows:
    def test_monotone_cuts_and_ordered(self, data):
        found = fit(data, monotone={"age": -1}, ordered=["stage"])
        assert {variable.name for variable in found.used_variables} & {"age", "stage"} == {"stage"}
        found = fit(data, cuts={"age": [50]})
        ages = {str(c) for r in found.rules for c in r.conditions if c.variable.name == "age"}
        assert ages and ages <= {"age > 50", "age ≤ 50"}

    def test_codes_for_unknown_count_in_part(self, data):
        X = data.X.copy()
        X[::5, 0] = -9
        found = fit(changed(data, X), unknown={"age": [-9]})
        young, unknown, old = found(changed(data[:3], np.array([[a, 1, 0] for a in (30, -9, 80)])))
        assert young + 0.3 < unknown < old - 0.3

    def test_preprocessors_keep_the_event_and_get_no_ramps_on_codes(self, data):
        found = fit(
            data, preprocessors=[Impute(), Continuize(multinomial_treatment=Continuize.AsOrdinal)]
        )
        ramps = {c.variable.name for r in found.rules for c in r.conditions if isinstance(c, Ramp)}
        assert ramps == {"age"}
        assert found.at_time(30)(data, found.Probs)[:, 1] == pytest.approx(found.risk(data, 30))

    def test_the_order_and_copies_of_rows_change_nothing(self, data, model):
        for rows in np.arange(400)[::-1], np.tile(np.arange(400), 3):
            assert fit(data[rows])(data) == pytest.approx(model(data), abs=1e-6)

    def test_a_patients_rows_form_a_group(self):
        noise, who = patients(80, effect=0), np.arange(80).repeat(6)
        X = noise.X[who] + np.random.default_rng(0).normal(size=(480, 3)) * [0.1, 0.01, 0]
        domain = Domain(FEATURES, [DAYS, DIED], [ContinuousVariable("patient")])
        table = Table.from_numpy(domain, X, noise.Y[who], who[:, None].astype(float))
        assert fit(table, groups=None).rules
        for groups in "patient", "auto":
            assert not (found := fit(table, groups=groups)).rules and "form a group" in str(found)

    def test_each_size_has_its_own_baseline(self, data, model):
        models = CN2EVCUnorderedLearner().models_by_size(data)
        assert not models[0].rules and models[-1](data) == pytest.approx(model(data))
        overall = risk(data.Y, np.ones(400), 50)
        assert [m.risk(data, 50).mean() for m in models] == pytest.approx(
            [overall] * len(models), abs=0.03
        )


@pytest.mark.slow
@pytest.mark.parametrize("is_shuffled", [True, False])
def test_noise_rarely_gets_rules(is_shuffled):
    """Unshuffled, the censoring depends on a column."""
    with_rules = 0
    for seed in range(60):
        table = patients(300, seed, effect=float(is_shuffled))
        if is_shuffled:
            table = changed(table, Y=np.random.default_rng(seed).permutation(table.Y))
        with_rules += bool(fit(table).rules)
    assert with_rules <= 6


class TestChangeOverTime:
    def notes(self, table):
        found = GivenRulesLearner(TYPED)(table)
        return [note for note in found.notes if note.startswith(CHANGES_OVER_TIME)]

    def test_an_effect_that_ends_is_named(self):
        table, rng = patients(1500), np.random.default_rng(5)
        rate, is_late = np.exp((table.X[:, 0] - 55) / 20) / 100, table.X[:, 2] == 2
        early = rng.exponential(1 / (rate * np.where(is_late, 5, 1)))
        times = np.where(early < 15, early, 15 + rng.exponential(1 / rate))
        [note] = self.notes(changed(table, Y=np.column_stack([times, np.ones(1500)])))
        assert "(stage = III) fades over time" in note

    @pytest.mark.slow
    def test_constant_effects_are_rarely_named(self):
        assert sum(bool(self.notes(patients(seed=seed))) for seed in range(100)) <= 3


@pytest.mark.slow
def test_cross_validation_gives_a_concordance(data):
    Y = np.column_stack([data.Y[:, 0], 1 - data.Y[:, 1]])
    table, learners = changed(patients(event=STATUS), Y=Y), [CN2EVCUnorderedLearner()]
    learners[0].target_class = "dead"
    for stores in False, True:
        results = CrossValidation(k=3, store_models=stores)(table, learners)
        expected = concordance(data.Y[results.row_indices], results.predicted[0])
        assert Concordance(results) == pytest.approx([expected]) and expected > 0.68
    results = CrossValidation(k=2, store_models=True)(data, [lambda rows: fit(rows).at_time(30)])
    assert not any(results.failed) and np.isnan(Concordance(results)).all()
    assert Concordance.is_compatible(table.domain)
    assert not Concordance.is_compatible(Domain([], FEATURES[:2]))
    assert not Concordance.is_compatible(Domain([], DIED))
