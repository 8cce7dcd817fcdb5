import pickle
from concurrent.futures import CancelledError

import numpy as np
import pytest
from Orange.base import Learner
from Orange.classification import KNNLearner, MajorityLearner, NaiveBayesLearner, TreeLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_to_frame
from Orange.regression import LinearRegressionLearner
from sklearn.metrics import r2_score, roc_auc_score

from benchmarks.validation import SETTINGS, coverage
from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    GivenRulesLearner,
    MatchWarning,
    ScoreCardLearner,
    validate,
)
from tests.tables import counted_titanic, visits, with_meta

HEART, ATTACK, PENGUINS = map(Table, ("saheart", "heart-attack", "palmer-penguins"))
TYPED = GivenRulesLearner("IF age > 50 THEN chd = 1\nIF famhist = Present THEN chd = 1")
TIMED = GivenRulesLearner("IF age > 70 THEN risk is higher\nIF heart_failure = yes THEN higher")
MODEL, NEW = TYPED(HEART[::2]), HEART[1::2]


def changed(data, name, rows, value):
    data = data.copy()
    with data.unlocked():
        data[rows, name] = value
    return data


def without(data, name):
    parts = data.domain.attributes, data.domain.class_vars, data.domain.metas
    return data.transform(Domain(*([v for v in part if v.name != name] for part in parts)))


def assert_same(first, second):
    np.testing.assert_allclose(*([*one.measures.values()] for one in (first, second)))


def width(estimate):
    return estimate.high - estimate.low


def test_a_model_is_tested_on_the_rows():
    found, risks = validate(MODEL, NEW), MODEL(NEW, MODEL.Probs)[:, 1]
    estimate, low, high = found.measures["auc"]
    assert low < estimate == pytest.approx(roc_auc_score(NEW.Y, risks)) and estimate < high
    assert (found.rows, found.events, found.notes) == (231, NEW.Y.sum(), [])
    np.testing.assert_allclose(found.predictions, risks)
    cut_off = np.unique(risks)[1]  # a row at the cut-off is flagged
    flagged = NEW.Y[risks >= cut_off]
    benefit = (flagged.sum() - (1 - flagged).sum() * cut_off / (1 - cut_off)) / 231
    assert found.net_benefit(cut_off) == pytest.approx(benefit)
    assert found.net_benefit([0.99, cut_off, 0]) == pytest.approx([0, benefit, NEW.Y.mean()])


def test_the_other_class_mirrors_the_figures():
    first, second = (validate(MODEL, NEW, target) for target in ("0", "1"))
    assert first.events + second.events == 231
    for key in "auc", "brier", "log_loss", "slope":
        assert first.measures[key] == pytest.approx(second.measures[key])


@pytest.mark.parametrize("model", [MODEL, NaiveBayesLearner()(HEART[::2])], ids=["rules", "other"])
def test_any_form_of_the_rows_gives_the_same(model):
    features, expected = NEW.domain.attributes, validate(model, NEW, by="famhist")
    turned = NEW.transform(Domain(features[::-1], DiscreteVariable("chd", ("1", "0"))))
    frame = table_to_frame(NEW).rename(columns=str.upper).astype({"CHD": int})
    for data in turned, frame, NEW.transform(Domain(features, metas=NEW.domain.class_vars)):
        found = validate(model, data, by="FamHist")
        assert_same(found, expected)
        assert_same(found.subgroups["Present"], expected.subgroups["Present"])


@pytest.mark.parametrize(
    "model",
    [MODEL, pickle.loads(pickle.dumps(MODEL)), TreeLearner()(HEART[::2])],
    ids=["fresh", "saved", "other"],
)
def test_training_rows_are_recognised_however_they_come(model):
    for data in Table("saheart")[::2], table_to_frame(HEART[::2]):
        with pytest.warns(MatchWarning, match="training rows"):
            assert "training rows" in str(validate(model, data))
    assert "training rows" not in str(validate(model, NEW))


def test_some_training_rows_are_counted():
    with pytest.warns(MatchWarning, match="231 of the 462 rows"):
        validate(MODEL, HEART)


def test_the_text_counts_rows_events_and_unknown_values():
    data = changed(changed(NEW, "chd", slice(3), np.nan), "age", slice(1, 8), np.nan)
    found = validate(MODEL, changed(data, "ldl", slice(50), np.nan))
    text = " ".join(str(found).split())
    assert f"Of 228 rows, {NEW.Y[3:].sum():.0f} (" in text and "excluded 3 more rows" in text
    assert "unknown in 5 rows" in text and "were in age (5)." in text
    assert np.isnan(found.predictions).tolist() == [True] * 3 + [False] * 228


@pytest.mark.slow
def test_a_code_for_unknown_is_counted_as_unknown():
    coded = changed(HEART, "age", slice(20), -9)
    model = CN2EVCUnorderedLearner(unknown={"age": [-9]})(coded[::2])
    assert validate(model, coded[1::2]).study.unknown == {"age": 10}


def test_a_second_model_has_paired_differences():
    other = NaiveBayesLearner()(HEART[::2])
    found = validate(MODEL, NEW, second=other)
    assert_same(found.second, validate(other, NEW))
    for key, difference in found.differences.items():
        first, second = (one.measures[key] for one in found.both)
        assert difference.estimate == pytest.approx(second.estimate - first.estimate)
    assert width(found.differences["auc"]) < width(found.measures["auc"])
    twice = validate(MODEL, NEW, second=MODEL)
    assert set(twice.differences.values()) == {(0, 0, 0)} and twice.name != twice.second.name


def test_a_subgroup_is_its_rows_alone_and_a_small_one_has_only_counts():
    centres = np.where(np.arange(231) < 12, "small", "large")
    found = validate(MODEL, with_meta(NEW, "centre", centres), by="centre")
    assert_same(found.subgroups["centre large"], validate(MODEL, NEW[12:]))
    small = found.subgroups["centre small"]
    assert (small.rows, small.events, small.measures) == (12, NEW.Y[:12].sum(), {})
    lines = [row for row in found.to_table() if row["subgroup"] == "centre small"]
    assert lines and all(np.isnan(row["estimate"]) and row["rows"] == 12 for row in lines)


def test_a_number_is_cut_into_quarters_and_unknown_values_are_a_subgroup():
    parts = validate(MODEL, changed(NEW, "sbp", slice(7), np.nan), by="sbp").subgroups
    assert len(parts) == 5 and parts["sbp is missing"].rows == 7
    assert sum(part.rows for part in parts.values()) == 231
    assert all(45 < part.rows < 70 for part in list(parts.values())[:4])


def test_counts_give_what_their_rows_give():
    titanic, learner = Table("titanic"), GivenRulesLearner("IF sex = female THEN survived = yes")
    model = learner(titanic[::3])
    model.original_data = None
    counted = validate(model, counted_titanic(), by="status")
    assert_same(counted, whole := validate(model, titanic, by="status"))
    assert_same(counted.subgroups["first"], whole.subgroups["first"])
    assert counted.rows == 2201
    by_folds = validate(learner, counted_titanic())
    assert by_folds.rows == 2201
    assert by_folds.measures["brier"] == pytest.approx(whole.measures["brier"], abs=0.003)


def test_a_perfect_ranking_of_a_few_rows_is_not_called_certain():
    iris = Table("iris")
    model = GivenRulesLearner("IF petal length < 2 THEN iris = Iris-setosa")(iris[::2])
    estimate, low, high = validate(model, iris[1::2], "Iris-setosa").measures["auc"]
    assert (estimate, high) == pytest.approx((1, 1)) and 0.8 < low < 0.95


def test_a_number_has_its_own_measures_and_no_decision_curve():
    model, rows = LinearRegressionLearner()(PENGUINS[::2]), PENGUINS[1::2]
    found, known = validate(model, rows), ~np.isnan(rows.Y)
    assert found.measures["r2"][0] == pytest.approx(r2_score(rows.Y[known], model(rows)[known]))
    with pytest.raises(ValueError, match="needs the risk of one event"):
        found.net_benefit(0.2)
    assert "typing error" in str(validate(model, changed(rows, "body_mass_g", 0, 4e6)).notes)


def test_a_model_at_a_time_has_the_figures_of_that_time():
    model, rows = TIMED(ATTACK[::2]), ATTACK[1::2]
    found = validate(model, rows, time=1000)
    np.testing.assert_allclose(found.predictions, model.risk(rows, 1000))
    assert_same(found, validate(model.at_time(1000), rows))
    assert validate(model, rows).study.time == model.outcome.horizon
    for wrong, message in (
        ({"time": 5000}, "No row is followed until the time 5,000"),
        ({"time": 0}, "No row has the event by the time 0"),
        ({"time": 365, "second": model.at_time(30)}, "two times, 30 and 365"),
        ({"target": "no"}, "until 'died' = yes"),
        ({"second": MajorityLearner()}, "Only a rule learner"),
    ):
        with pytest.raises(ValueError, match=message):
            validate(model, rows, **wrong)


class Spy(Learner):
    def __init__(self, seen):
        super().__init__()
        self.see = lambda data: seen.append(data)

    def __call__(self, data, progress_callback=None):
        self.see(data)
        return KNNLearner(n_neighbors=1)(data)


def test_no_row_is_predicted_by_a_fit_that_saw_it():
    seen = []
    found = validate(Spy(seen), HEART, folds=4)
    held_out = np.array([~np.isin(HEART.ids, part.ids) for part in seen])
    assert len(seen) == 4 and np.all(held_out.sum(axis=0) == 1)
    for part, rows in zip(seen, held_out):
        np.testing.assert_array_equal(found.predictions[rows], KNNLearner(1)(part)(HEART[rows]))
    aucs = [roc_auc_score(HEART.Y[rows], found.predictions[rows]) for rows in held_out]
    assert found.measures["auc"].estimate == pytest.approx(np.mean(aucs), abs=5e-4)
    assert "no chance at all" in str(found.notes)


def test_a_patients_visits_stay_together_unless_told_otherwise():
    data = visits(np.random.default_rng(0))
    together, apart = (validate(Spy([]), data, groups=groups) for groups in ("auto", None))
    assert together.measures["auc"].low < 0.5 and apart.measures["auc"].low > 0.9
    assert "same patient" in str(together) and "100 groups" in " ".join(str(together).split())


def test_groups_widen_the_intervals_but_a_measurement_is_no_group():
    data = visits(np.random.default_rng(0), effect=2, n_patients=200)
    others = without(visits(np.random.default_rng(1), effect=2), "patient")
    model = GivenRulesLearner("IF x0 > 0 THEN y = c1")(others)
    grouped, apart = (validate(model, data, groups=groups) for groups in ("auto", None))
    assert width(grouped.measures["auc"]) > 1.7 * width(apart.measures["auc"])
    measured = without(data[::4], "patient")
    measured = measured.add_column(
        ContinuousVariable("x"), measured.X[:, 0].round(1), to_metas=True
    )
    assert validate(model, measured).study.cohort.groups is None


def test_other_visits_of_the_training_patients_are_warned_of():
    data = visits(np.random.default_rng(0), effect=2)
    model = GivenRulesLearner("IF x0 > 0 THEN y = c1")(data[:200:2])
    with pytest.warns(MatchWarning, match="other rows of 50 of these 100 groups by 'patient'"):
        validate(model, data[1::2])
    assert not validate(model, data[200:]).notes


def test_subgroups_by_the_groups_still_have_intervals():
    data = with_meta(NEW, "centre", np.arange(231) % 3)
    found = validate(MODEL, data, by="centre", groups="centre")
    assert_same(found.subgroups["centre 0"], validate(MODEL, NEW[::3]))


def test_a_learner_that_learns_nothing_ranks_nothing():
    measures = validate(MajorityLearner(), HEART).measures
    assert measures["auc"] == (0.5, 0.5, 0.5) and np.isnan(measures["slope"].estimate)


def test_folds_of_one_row_keep_their_own_predictions():
    found = validate(LinearRegressionLearner(), PENGUINS[::20], folds=50)
    assert found.study.n_folds == 18 and len(np.unique(found.predictions)) == 18


def test_progress_rises_and_can_cancel():
    calls = []
    validate(TYPED, HEART, second=MajorityLearner(), folds=3, progress_callback=calls.append)
    assert calls == sorted(calls) and calls[0] == 0 and calls[-1] == pytest.approx(1)

    def cancel(fraction, message):
        if "fold 2" in message:
            raise CancelledError

    with pytest.raises(CancelledError):
        validate(TYPED, HEART, progress_callback=cancel)


@pytest.mark.slow
def test_a_cards_learner_is_fitted_for_the_time():
    found = validate(TIMED, ATTACK, time=30, second=ScoreCardLearner(TIMED), folds=3)
    assert [one.measures["observed_expected"][0] for one in found.both] == pytest.approx(
        [1, 1], 0.1
    )


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"data": without(NEW, "chd")}, "no target 'chd'"),
        ({"data": without(NEW, "age")}, "lacks the column 'age'"),
        ({"data": without(NEW, "ldl"), "second": TreeLearner()(HEART)}, "lacks the column 'ldl'"),
        ({"data": Table("iris")}, "none of the model's columns"),
        ({"data": NEW[NEW.Y == 1]}, "every row is in the class 1"),
        ({"data": NEW[:0]}, "no rows"),
        ({"data": changed(NEW, "chd", slice(None), np.nan)}, "a value for the class 'chd'"),
        ({"data": table_to_frame(NEW).assign(chd="yes")}, "none of the model's classes, 0, 1"),
        ({"target": "2"}, "not a class of 'chd'"),
        ({"by": "famhits"}, "by names the column 'famhits'.*famhist"),
        ({"by": "chd"}, "is the target"),
        ({"by": "n", "data": with_meta(NEW, "n", range(231))}, "limit is 100 subgroups"),
        ({"time": 5}, "time is for a time to an event"),
        ({"second": TreeLearner()(Table("iris"))}, "They must be the same"),
        ({"second": LinearRegressionLearner()}, "cannot learn from this data"),
        ({"second": TYPED, "data": without(NEW, "chd")}, "no target"),
        ({"second": TYPED, "folds": 1}, "folds must be"),
    ],
)
@pytest.mark.filterwarnings("ignore::orangecontrib.rules.MatchWarning")
def test_bad_input_names_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        validate(MODEL, **({"data": NEW} | arguments))


def test_wrong_kinds_of_things_are_named():
    with pytest.raises(TypeError, match="Call it first"):
        validate(MajorityLearner, NEW)
    with pytest.raises(TypeError, match="needs an Orange Table"):
        validate(TYPED, table_to_frame(NEW))
    with pytest.raises(ValueError, match="probability from 0 to under 1"):
        validate(MODEL, NEW).net_benefit(20)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["200 rows", "100 groups of 5", "a time, 100 groups of 5"])
def test_the_intervals_hold_the_truth_about_95_times_in_100(name):
    held = coverage(SETTINGS[name], n_samples=600, n_true=200_000)
    assert all(0.92 <= share <= 0.98 for share in held.values()), held
