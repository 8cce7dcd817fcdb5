import pickle

import numpy as np
import pytest
from Orange.classification import MajorityLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, table_to_frame

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, SequentialCoveringLearner
from orangecontrib.rules.analysis.drift import rule_drift
from orangecontrib.rules.model.matching import MatchError
from tests.analysis.test_observations import counted, weighted
from tests.widgets.table_models import titanic_model

TITANIC = Table("titanic")
MODEL = titanic_model(TITANIC)
LEARNER = GivenRulesLearner(
    "x0 > 0.6 and x1 > 0.4 -> y = yes\nx2 <= 0.25 -> y = yes\nx3 > 0.5 and x4 <= 0.5 -> y = no\n"
    + "".join(f"x{j} > 0.9 -> y = no\n" for j in range(8)),
    "naive-bayes",
)
FORMS = {
    "plain": lambda data: data,
    "copied": lambda data: data[np.tile(np.arange(len(data)), 4)],
    "balanced": lambda data: weighted(data, 1 + 9 * data.Y),
    "survey": lambda data: weighted(data, 1000 * np.exp(3 * data.X[:, 0])),
}


def sample(n_rows, seed):
    return planted(n_rows, seed, n_columns=8)[0]


def moves(drift):
    return np.array([drift.coverage_moved, drift.accuracy_moved])


@pytest.mark.slow
@pytest.mark.parametrize("form", FORMS)
def test_false_alarms_are_rare_and_intervals_hold_the_truth(form):
    def make(n_rows, seed):
        return FORMS[form](sample(n_rows, seed))

    # The training sample is the smaller, so a test that took its figures as exact would fail.
    drifts = [rule_drift(LEARNER(make(150, seed)), make(600, 100 + seed)) for seed in range(60)]
    truth = rule_drift(drifts[0].model, make(40_000, 999)).accuracy
    assert sum(moves(drift).any() for drift in drifts) <= 5
    assert (
        0.92 < np.mean([(drift.low <= truth) & (truth <= drift.high) for drift in drifts]) < 0.985
    )


def test_it_finds_the_rule_that_changed_and_the_way_it_went():
    model, data = LEARNER(sample(1500, 0)), sample(1500, 1)
    with data.unlocked():
        data.Y[(data.X[:, 2] <= 0.25) & (np.arange(1500) % 4 == 0)] = 0
        data.X[::8, 7] = 0.95
    assert [np.flatnonzero(moved).tolist() for moved in moves(rule_drift(model, data))] == [
        [10],
        [1],
    ]
    assert moves(rule_drift(model, data)).sum(axis=1).tolist() == [1, -1]


def test_anything_from_the_corrected_to_the_raw_accuracy_is_no_move():
    model = pickle.loads(pickle.dumps(MODEL))
    object.__setattr__(model.rules[0], "quality", 0.45)
    third_class = TITANIC[TITANIC.get_column("status") == 3]
    assert rule_drift(MODEL, third_class).accuracy_moved[0] == -1
    assert rule_drift(model, third_class).accuracy_moved[0] == 0
    assert not moves(rule_drift(model, TITANIC)).any()


def test_counts_frames_and_sparse_tables_give_what_the_rows_give():
    expected = str(rule_drift(MODEL, TITANIC))
    for data in counted(TITANIC), table_to_frame(TITANIC), TITANIC.to_sparse():
        assert str(rule_drift(MODEL, data)) == expected


def test_the_default_rule_is_tested_on_the_rows_that_are_left():
    drift = rule_drift(titanic_model(TITANIC, "first-match"), TITANIC)
    assert drift.coverage.tolist() == [470, 1667, 24, 145, 53]
    assert drift.accuracy[-1] == pytest.approx(35 / 53) and len(drift.to_table()) == 4


def test_without_classes_only_the_coverage_is_tested():
    drift = rule_drift(MODEL, TITANIC[TITANIC.get_column("sex") == 0][:, :3])
    assert np.isnan([drift.accuracy, drift.low, drift.base_rate]).all()
    assert moves(drift)[:, :2].tolist() == [[1, -1], [0, 0]]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_no_rows_no_weight_and_no_rules():
    for data in TITANIC[:0], weighted(TITANIC, np.zeros(2201)):
        drift = rule_drift(MODEL, data)
        assert not moves(drift).any() and np.isnan(drift.accuracy).all() and str(drift)
    assert len(rule_drift(GivenRulesLearner("")(TITANIC), TITANIC).to_table()) == 0


def test_refusals():
    with pytest.raises(TypeError, match="ExtractedRulesLearner"):
        rule_drift(MajorityLearner()(TITANIC), TITANIC)
    with pytest.raises(MatchError, match="status"):
        rule_drift(MODEL, TITANIC[:, 1:])


@pytest.mark.slow
def test_the_groups_that_the_learner_was_given_count_on_new_rows():
    def visits(seed):
        """The patients' column is a feature, where nothing looks for groups."""
        rng, patient = np.random.default_rng(seed), np.repeat(np.arange(60), 10)
        features = [ContinuousVariable("x"), ContinuousVariable("patient")]
        X = np.column_stack([rng.random(60)[patient] + rng.normal(0, 0.01, 600), patient])
        domain = Domain(features, DiscreteVariable("y", ("no", "yes")))
        return Table.from_numpy(domain, X, (rng.random(60) < 0.5)[patient])

    def width(model, data, **options):
        drift = rule_drift(model, data, **options)
        return drift.high[0] - drift.low[0]

    learner, new = CN2EVCUnorderedLearner(groups="Patient", keep="x > 0.5 -> yes"), visits(1)
    model = pickle.loads(pickle.dumps(learner(visits(0))))
    assert width(model, new) == width(model, new, groups="patient")
    assert width(model, new) > 2 * width(model, new, groups=None)
    assert width(model, new[:, ["x", "y"]]) == width(model, new[:, ["x", "y"]], groups=None)


def test_counts_give_way_to_weights_that_are_not_whole():
    model = SequentialCoveringLearner(weights="counts")(TITANIC)
    assert model.weights == "counts"
    data = weighted(TITANIC, np.full(len(TITANIC), 0.5))
    assert rule_drift(model, data).low == pytest.approx(rule_drift(model, data, "importance").low)
