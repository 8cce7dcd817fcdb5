"""The lessons' scripts run, and what their pages say is so, the answers to the questions too."""

import runpy
import shutil
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.image import imread
from Orange.data import Table
from Orange.evaluation import AUC, CrossValidation

from orangecontrib.rules import Case, GivenRulesLearner, SequentialCoveringLearner, rule_conflicts
from tests.lessons.pages import FOLDER, NAMES, figures, page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """Runs a copy as a student would, so that the shipped picture stays as it is."""
    folder = tmp_path_factory.mktemp("lessons")

    @cache
    def run(number):
        name = NAMES[number - 1]
        script = shutil.copy(FOLDER / f"{name}.py", folder)
        return SimpleNamespace(**runpy.run_path(str(script), run_name="__main__"))

    return run


def numbers(rows):
    return (np.flatnonzero(rows) + 1).tolist()


@pytest.mark.parametrize("number", range(1, len(NAMES) + 1))
def test_the_script_draws_the_pages_picture(lesson, number):
    ran, name = lesson(number), NAMES[number - 1]
    drawn = imread(ran.picture)
    assert drawn.shape == imread(FOLDER / f"{name}.png").shape and drawn[..., :3].std() > 0.05
    assert f"({name}.png)" in page(number) and f"({name}.py)" in page(number)


def test_coverage(lesson):
    ran, said = lesson(1), figures(1)
    conflicts, texts = ran.conflicts, ran.RULES.strip().split("\n")
    assert all(f"`{text}`" in page(1) for text in texts)
    for number, rule in enumerate(conflicts.rules, 1):
        row = [said[f"{name}_{number}"] for name in ("coverage", "correct", "accuracy", "base")]
        found = rule.coverage, rule.distribution[rule.target], rule.accuracy
        assert row == pytest.approx([*found, ran.model.base_rate(rule)], abs=0.005)
    conflict, missed = [said["conflict_1"], said["conflict_2"]], [said["missed"]]
    assert numbers(conflicts.groups["conflict"]) == conflict
    assert numbers(conflicts.groups["none"]) == [said["gap"]]
    assert conflicts.weights("naive-bayes")[1] < 0 == conflicts.weights("log-linear")[1]

    def mistakes(text, *arguments):
        """Those of first match, the vote, naive Bayes and the log-linear sum."""
        found = rule_conflicts(GivenRulesLearner(text, *arguments)(ran.data), ran.data)
        return [numbers(classes != ran.data.Y) for classes in found.predictions.values()]

    more = missed + conflict
    assert mistakes(ran.RULES, "first-match") == [missed, more, missed, missed]
    assert mistakes("\n".join(texts[::-1]), "first-match") == [more, more, missed, missed]
    assert mistakes(ran.RULES, "vote", {"poisonous": said["votes"]})[1] == missed
    shorter = ran.RULES.replace(" and habitat = urban", "")
    assert mistakes(shorter, "first-match")[0] == []
    pungent = GivenRulesLearner(shorter, "first-match")(ran.data).rules[0]
    assert list(pungent.distribution) == [0, said["poisonous"]]


def test_origins(lesson):
    ran, said = lesson(2), figures(2)
    data, grid = ran.data, Table("iris-petal-grid")
    assert len(data) == said["flowers"]
    setosa, versicolor = ran.covering.rules
    assert (setosa.target, versicolor.target) == (0, 1)
    assert versicolor.covers(data)[data.Y == 0].all() and versicolor.accuracy < 0.5
    assert list(versicolor.distribution) == [said["setosas"], said["versicolors"], 0]
    assert versicolor.coverage == said["covered"] and ran.covering.steps[1].rule.accuracy == 1
    default = ran.covering.default_rule
    assert default.target == 2 and default.coverage == said["uncovered"]
    assert list(default.distribution[:2]) == [0, said["default_errors"]]

    assert (ran.leaves.coverage(grid).sum(axis=1) == 1).all()
    np.testing.assert_array_equal(ran.leaves(grid), ran.tree(data)(grid))
    long, short = (sum(len(r.conditions) for r in m.rules) for m in (ran.leaves, ran.simplified))
    assert short < long
    groups = rule_conflicts(ran.simplified, data).groups
    assert groups["agree"].sum() == said["overlap"]
    assert set(ran.simplified(data[groups["agree"]])) == {2} and not groups["conflict"].any()

    petals = [said["length"], said["width"]]
    odd = Table.from_list(grid.domain, [petals])
    assert not ran.covering.coverage(odd).any() and ran.leaves(odd) == 0
    assert {rule.target for rule in ran.simplified.rules if rule.covers(odd)} == {0, 2}
    assert np.hypot(*(data.X - petals).T).min() > 1


def test_optimism(lesson):
    ran, said = lesson(3), figures(3)
    assert not ran.published.refine and ran.refined.refine
    assert said["splits"] == ran.SPLITS
    published, refined, noise = (np.vstack(found) for found in ran.splits.values())

    raw, corrected, unseen = published.mean(axis=0)
    assert raw - unseen > 0.05
    assert abs(corrected - unseen) < said["published_bias"]
    misses = [np.mean(found[:, 1] - found[:, 2]) for found in next(iter(ran.splits.values()))]
    assert min(misses) < -0.01 and max(misses) > 0.01

    raw, corrected, unseen = refined.mean(axis=0)
    assert raw - unseen < 0.04
    assert abs(corrected - unseen) < said["refined_bias"]
    shapes = [
        np.mean([(len(r.conditions), r.coverage) for r in learner(ran.data).rules], axis=0)
        for learner in (ran.published, ran.refined)
    ]
    assert shapes[1][0] < shapes[0][0] and shapes[1][1] > shapes[0][1]
    aucs = AUC(CrossValidation(k=5)(ran.data, [ran.published, ran.refined]))
    assert np.ptp(aucs) < said["auc_gap"]

    error = said["standard_error"] / np.sqrt(ran.SPLITS)
    assert noise[:, 1:].mean(axis=0) == pytest.approx(said["guess"], abs=3 * error)
    assert np.mean(noise[:, 0] == 1) > 0.25
    assert min(ran.n_empty) >= 0.8 * ran.SPLITS
    short = SequentialCoveringLearner(measure="laplace", rule_sig=1, max_rule_complexity=1)
    found = np.vstack([ran.accuracies(short, table, 0) for table in ran.shuffles])
    assert 0.05 < np.mean(found[:, 0] - found[:, 2]) < np.mean(noise[:, 0] - noise[:, 2])


def test_correlated_rules(lesson):
    ran, said = lesson(4), figures(4)
    assert not ran.published.refine and len(ran.men) == said["men"]
    assert len(ran.data) / len(ran.men) == pytest.approx(said["training"], abs=0.005)
    rising = [said[f"naive_{times}"] for times in (1, 2, 3)]
    assert ran.repeated["naive-bayes"] == pytest.approx(rising, abs=0.005)
    assert ran.repeated["log-linear"] == pytest.approx([said["joint"]] * 3, abs=0.005)

    naive, together = (sum(ran.conflicts.weights(name)) for name in ran.SUMS)
    assert naive > 1.5 * together
    naive, together, no_rules = ran.losses
    assert together < no_rules < naive and abs(ran.aucs[0] - ran.aucs[1]) < 0.03

    a, b = ran.heavier, ran.better
    assert a.target == b.target and a.quality < b.quality and a.weight > b.weight
    assert ran.company[0] < ran.company[1]
    assert GivenRulesLearner(str(b))(ran.data).rules[0].weight > 2 * b.weight

    def weights(text, resolution):
        return sum(rule.weight for rule in GivenRulesLearner(text, resolution)(ran.data).rules)

    ages, near_copy = ran.data.get_column("age"), ran.RULE + ran.RULE.replace("50", "51")
    assert np.mean(ages[ages > 50] > 51) > said["also_older"]
    growth = [weights(near_copy, name) / weights(ran.RULE, name) for name in ran.SUMS]
    assert growth == pytest.approx([2, 1], rel=0.1)


def test_first_match_overfits_most(lesson):
    ran = lesson(4)
    held_out, seen = (
        np.array([found.score(name).log_loss for name in ("first-match", "log-linear")])
        for found in (ran.conflicts, rule_conflicts(ran.model, ran.data))
    )
    gains = held_out - seen
    assert gains[0] > gains[1] > 0 and held_out[0] > held_out[1]


def test_size_and_recurrence(lesson):
    ran, said = lesson(5), figures(5)
    curve = ran.curve
    assert ran.data.Y.mean() == pytest.approx(said["base_rate"], abs=0.005)
    none, suggested, lowest = curve.log_loss[[0, curve.suggested_size, curve.best_size]]
    assert none == pytest.approx(said["no_rules"], abs=0.01)
    assert lowest == pytest.approx(said["lowest"], abs=0.02)
    assert (none - suggested) / (none - lowest) > said["improvement"]
    assert curve.suggested_size <= 2 / 3 * curve.best_size

    recurrence = dict(zip((rule.premise for rule in ran.model.rules), ran.stability.recurrence))
    first = recurrence.pop("famhist = Present")
    assert first >= said["recurrence"]
    assert first > max(recurrence.values()) and min(recurrence.values()) < 0.5
    assert any(premise.startswith("age") for premise in recurrence)
    age = ran.data.domain["age"]
    assert np.mean([age in refit.used_variables for refit in ran.stability.refits]) >= 0.9


def test_one_mans_risk(lesson):
    ran, said = lesson(5), figures(5)

    def man(row):
        return Case.of_row(ran.model, ran.data[int(said[row]) - 1])

    def moves(case):
        other = case.with_values({"famhist": 1 - case.values["famhist"]})
        totals = np.diff(other.scores - case.scores)[0]
        return np.array([totals, other.probabilities[1] - case.probabilities[1]])

    older, young = man("older_row"), man("young_row")
    assert older.values == ran.case.values and young.values["age"] < 25
    total, probability = -moves(older)
    assert moves(young)[0] == pytest.approx(total) and 0 < moves(young)[1] < 0.75 * probability
    assert 100 * (ran.high[1] - ran.low[1]) > said["band_width"]
    low, high = (ends[:, 1] for ends in ran.stability.spread(ran.data))
    risks = np.array([refit(ran.data, refit.Probs)[:, 1] for refit in ran.stability.refits])
    inside = np.mean((low <= risks) & (risks <= high))
    assert inside == pytest.approx(said["spread"], abs=0.05)
    smoker = man("smoker_row")
    assert smoker.with_values({"tobacco": 0}).probabilities[1] < smoker.probabilities[1]
