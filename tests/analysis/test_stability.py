import pickle
from concurrent.futures import CancelledError
from contextlib import contextmanager

import numpy as np
import pytest
from Orange.classification import CN2Learner, MajorityLearner, SklTreeLearner, TreeLearner
from Orange.data import DiscreteVariable, Domain, Table, table_to_frame
from Orange.data.filter import IsDefined
from Orange.preprocess import Discretize, Normalize, ProjectPCA, SelectBestFeatures
from Orange.preprocess.score import ANOVA

from benchmarks.planted import planted
from orangecontrib.rules import (
    CN2EVCUnorderedLearner,
    ExtractedRulesLearner,
    GivenRulesLearner,
    ScoreCardLearner,
    SequentialCoveringLearner,
    rule_stability,
)
from orangecontrib.rules.analysis import refitting
from orangecontrib.rules.analysis.likeness import alike
from orangecontrib.rules.analysis.processes import running_ahead
from orangecontrib.rules.model.matching import MatchError
from tests.analysis.test_observations import counted
from tests.analysis.test_processes import wait_for
from tests.tables import noise, table

TITANIC, IRIS, HEART = Table("titanic"), Table("iris"), Table("heart_disease")
WOMEN = GivenRulesLearner("sex = female -> survived = yes\nage = child -> survived = no")


class Scripted(GivenRulesLearner):
    """Learns `text` from `whole` rows, and `refit_text` from fewer."""

    def __init__(self, text, refit_text, whole, resolution="log-linear"):
        super().__init__(text, resolution)
        self.refit_text, self.whole = refit_text, whole

    def __call__(self, data, progress_callback=None):
        text = self.text if len(data) == self.whole else self.refit_text
        return GivenRulesLearner(text, self.resolution)(data, progress_callback)


def blank_row(model):
    features = Domain(model.domain.attributes)
    return Table.from_numpy(features, np.full((1, len(features)), np.nan))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "data"),
    [
        (CN2EVCUnorderedLearner(max_rules=4), HEART),
        (SequentialCoveringLearner(), IRIS),
        (WOMEN, TITANIC),
        (ScoreCardLearner(max_rules=3), HEART),
        (ExtractedRulesLearner(TreeLearner(max_depth=2), resolution="vote"), IRIS),
        (ExtractedRulesLearner(CN2Learner()), TITANIC),
        (CN2EVCUnorderedLearner(max_rules=3), IRIS.to_sparse()),
    ],
)
def test_against_brute_force_on_the_refits(learner, data):
    found = rule_stability(learner, data, 4)
    model = found.model
    assert str(model) == str(learner(data)) and model.rules
    came_back = [
        (alike(model.coverage(data), refit.coverage(data)) & [bool(r.weight) for r in refit.rules])
        for refit in found.refits
    ]
    assert found.recurrence == pytest.approx(np.mean([c.any(axis=1) for c in came_back], axis=0))
    whole = IsDefined()(data) if data is HEART else data
    expected = np.quantile([refit(whole, 1) for refit in found.refits], [0.05, 0.95], axis=0)
    saved = pickle.loads(pickle.dumps(model))
    assert np.array(saved.stability.spread(whole)) == pytest.approx(expected)
    assert found.to_table().get_column("recurrence") == pytest.approx(found.recurrence)
    assert str(model.rules[0]) in str(found)


def test_planted_rules_recur_with_their_cuts_and_weights():
    found = rule_stability(CN2EVCUnorderedLearner(max_rules=4), planted(6000, n_columns=8)[0], 4)
    assert found.recurrence.tolist() == [1] * 4
    for effect, cuts in zip(found.effects, found.cuts):
        assert effect.refitted == pytest.approx(np.full(4, effect.value), abs=0.5)
        for cut in cuts:
            assert cut.spread.refitted == pytest.approx(np.full(4, cut.spread.value), abs=0.05)


def test_a_rule_that_earns_no_weight_does_not_recur():
    assert rule_stability(WOMEN, TITANIC, 4).recurrence.tolist() == [1, 0]


@pytest.mark.parametrize("resolution", ["log-linear", "first-match"])
def test_a_mirrored_rule_gives_its_cut_and_the_same_effect(resolution):
    data = planted(4000, n_columns=8)[0]
    learner = Scripted("x2 <= 0.25 -> y = yes", "x2 > 0.26 -> y = no", 4000, resolution)
    found = rule_stability(learner, data, 4)
    [[cut]], [effect] = found.cuts, found.effects
    assert str(cut) == "x2: 0.25 (0.26 to 0.26)"
    assert effect.refitted.mean() == pytest.approx(effect.value, rel=0.1)


@pytest.mark.slow
def test_counts_behave_as_their_rows_and_copies_as_one():
    def width(learner, data, rows):
        low, high = rule_stability(learner, data, 80).spread(rows)
        return np.mean(high - low)

    spelled = width(WOMEN, TITANIC, TITANIC)
    assert width(WOMEN, counted(TITANIC), TITANIC) == pytest.approx(spelled, rel=0.35)
    data, learner = planted(300)[0], GivenRulesLearner("x2 <= 0.25 -> y = yes")
    copied = data[np.tile(np.arange(300), 9)]
    assert width(learner, copied, data) == pytest.approx(width(learner, data, data), rel=0.1)


def test_threads_and_row_order_change_nothing_and_the_seed_does():
    def run(data, n_jobs, seed=0):
        found = rule_stability(SequentialCoveringLearner(n_jobs=n_jobs), data, 4, seed)
        return [refit.class_counts.tolist() for refit in found.refits], str(found)

    assert run(IRIS, 1) == run(IRIS, 3)
    assert run(IRIS, 1)[0] == run(IRIS[::-1], 1)[0] != run(IRIS, 1, seed=1)[0]


@pytest.mark.parametrize("resolution", ["log-linear", "first-match", "vote"])
@pytest.mark.parametrize("condition", ["z > 0.75", "z is missing"])
def test_a_column_that_only_refits_use_is_averaged_over_when_it_is_not_there(resolution, condition):
    rng = np.random.default_rng(0)
    x, z = rng.random((2, 2000))
    y = rng.random(2000) < np.where(z > 0.75, 0.95, 0.1)
    data = table({"x": x, "z": np.where(z > 0.75, np.nan, z) if "is" in condition else z}, y)
    found = rule_stability(
        Scripted("x > 0.5 -> y = c1", f"{condition} -> y = c1", 2000, resolution), data, 4
    )
    mean = np.mean([refit(data, 1)[:, 1] for refit in found.refits])
    frame = table_to_frame(data[:3])
    for rows in blank_row(found.model), frame[["x"]], frame.assign(z="a word"):
        assert np.array(found.spread(rows))[..., 1] == pytest.approx(mean, abs=0.04)
    with pytest.raises(MatchError, match="'x'"):
        found.spread(frame[["z"]])


def test_a_row_gets_one_spread_however_it_comes():
    found = rule_stability(CN2EVCUnorderedLearner(max_rules=3), HEART, 4)
    rows = HEART[np.r_[:5, np.flatnonzero(np.isnan(HEART.X).any(axis=1))]]
    whole = np.array(found.spread(rows))
    assert np.hstack([found.spread(row) for row in rows]) == pytest.approx(whole)
    assert np.array(found.spread(table_to_frame(rows).rename(columns=str.upper))) == pytest.approx(
        whole
    )
    target = DiscreteVariable(HEART.domain.class_var.name, HEART.domain.class_var.values[::-1])
    recoded = rows.transform(Domain(HEART.domain.attributes, target))
    assert np.array(found.spread(recoded)) == pytest.approx(whole[..., ::-1])
    assert found.spread(rows[:0])[0].shape == (0, 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "learner",
    [
        *(
            SequentialCoveringLearner(max_rule_complexity=1, preprocessors=[p])
            for p in (ProjectPCA(2), Discretize())
        ),
        GivenRulesLearner("age > 54 -> diameter narrowing = 1", preprocessors=[Normalize()]),
        ExtractedRulesLearner(SklTreeLearner(max_depth=2)),
        ScoreCardLearner(CN2EVCUnorderedLearner(max_rules=3, preprocessors=[Normalize()])),
    ],
)
def test_behind_a_preprocessor_it_takes_raw_rows_and_the_models_own(learner):
    found = rule_stability(learner, HEART, 4)
    model, raw = found.model, np.array(found.spread(HEART))
    assert found.recurrence.max() > 0 and "preprocessing" in found.notes[0]
    own = model.data_to_model_domain(HEART)
    assert np.array(found.spread(own)) == pytest.approx(raw)
    assert np.isfinite(found.spread(blank_row(model))).all()


def test_a_choice_of_columns_is_made_anew_in_each_refit():
    rng = np.random.default_rng(0)
    data = table(noise(rng, 60, 50), rng.integers(2, size=60))
    learner = SequentialCoveringLearner(rule_sig=1, preprocessors=[SelectBestFeatures(ANOVA(), 1)])
    found = rule_stability(learner, data, 6)
    assert len({refit.domain.attributes for refit in found.refits}) > 2
    assert np.isfinite(found.spread(blank_row(found.model))).all()


@pytest.mark.slow
def test_refits_from_another_process_are_the_same_and_share_the_models_columns(monkeypatch):
    def run(n_jobs):
        learner = SequentialCoveringLearner(n_jobs=n_jobs, preprocessors=[ProjectPCA(2)])
        return rule_stability(learner, IRIS, 4)

    @contextmanager
    def waiting(task, count, n_processes, shared):
        with running_ahead(task, count, n_processes, shared) as done:
            wait_for(lambda: len(done) == count)
            yield done

    alone = run(1)
    monkeypatch.setattr(refitting, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(refitting, "running_ahead", waiting)
    helped = run(2)
    assert list(map(str, helped.refits)) == list(map(str, alone.refits))
    assert helped.refits[-1].domain[0] is helped.model.domain[0]


def test_the_model_carries_no_rows():
    learner = GivenRulesLearner("x2 <= 0.25 -> y = yes")
    sizes = [
        len(pickle.dumps(rule_stability(learner, planted(n)[0], 4).model)) for n in (200, 5000)
    ]
    assert sizes[1] < 1.05 * sizes[0] < 20_000


def test_a_model_without_rules_has_the_spread_of_its_base_rate():
    found = rule_stability(GivenRulesLearner(""), TITANIC, 20)
    low, high = found.spread(TITANIC[0])
    assert 0.29 < low[0, 1] < 711 / 2201 < high[0, 1] < 0.36
    assert len(found.to_table()) == 0 and "20 of 20 refits found no rule" in str(found)


def test_progress_and_cancel():
    fractions = []
    rule_stability(WOMEN, TITANIC, 4, progress_callback=fractions.append)
    assert fractions == sorted(fractions) and fractions[-1] == 1

    def cancel(fraction, message):
        if message.startswith("Refitted"):
            raise CancelledError

    with pytest.raises(CancelledError):
        rule_stability(WOMEN, TITANIC, 1000, progress_callback=cancel)


def test_refusals():
    for arguments, error, words in (
        ((MajorityLearner(), TITANIC), TypeError, "ExtractedRulesLearner"),
        ((WOMEN, TITANIC.X), TypeError, "Orange Table"),
        ((WOMEN, TITANIC, 1), ValueError, "refits"),
        ((WOMEN, TITANIC[:1]), ValueError, "half of the rows"),
        ((SequentialCoveringLearner(), Table("housing")), ValueError, "numeric"),
    ):
        with pytest.raises(error, match=words):
            rule_stability(*arguments)
