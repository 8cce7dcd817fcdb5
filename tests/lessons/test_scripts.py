"""The lessons' scripts run, and what their pages say is so, the answers to the questions too."""

import runpy
import shutil
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.image import imread
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner, SequentialCoveringLearner
from orangecontrib.rules.analysis.conflicts import rule_conflicts

FOLDER = Path(__file__).parents[2] / "doc" / "lessons"
NAMES = "1-coverage", "2-origins", "3-optimism", "4-correlated"


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    """Runs a copy as a student would, so that the shipped picture stays as it is."""
    folder = tmp_path_factory.mktemp("lessons")

    @cache
    def run(number):
        name = NAMES[number - 1]
        script = shutil.copy(FOLDER / f"{name}.py", folder)
        return SimpleNamespace(
            **runpy.run_path(str(script), run_name="__main__"),
            page=(FOLDER / f"{name}.md").read_text(encoding="utf-8"),
        )

    return run


def numbers(rows):
    return (np.flatnonzero(rows) + 1).tolist()


@pytest.mark.parametrize("number", range(1, 5))
def test_the_script_draws_the_pages_picture(lesson, number):
    ran, name = lesson(number), NAMES[number - 1]
    drawn = imread(ran.picture)
    assert drawn.shape == imread(FOLDER / f"{name}.png").shape and drawn[..., :3].std() > 0.05
    assert f"({name}.png)" in ran.page and f"({name}.py)" in ran.page


def test_coverage(lesson):
    ran = lesson(1)
    conflicts, texts = ran.conflicts, ran.RULES.strip().split("\n")
    for text, rule in zip(texts, conflicts.rules, strict=True):
        cells = rule.coverage, rule.distribution[rule.target], 100 * rule.accuracy
        assert "| `{}` | {:g} | {:g} | {:g}% |".format(text, *cells) in ran.page
    assert numbers(conflicts.groups["conflict"]) == [7, 9]
    assert numbers(conflicts.groups["none"]) == [6]
    assert conflicts.weights("naive-bayes")[1] < 0 == conflicts.weights("log-linear")[1]

    def mistakes(text, *arguments):
        found = rule_conflicts(GivenRulesLearner(text, *arguments)(ran.data), ran.data)
        return [numbers(classes != ran.data.Y) for classes in found.predictions.values()]

    assert mistakes(ran.RULES, "first-match") == [[2], [2, 7, 9], [2], [2]]
    assert mistakes("\n".join(texts[::-1]), "first-match") == [[2, 7, 9], [2, 7, 9], [2], [2]]
    assert mistakes(ran.RULES, "vote", {"poisonous": 2})[1] == [2]
    assert mistakes(ran.RULES.replace(" and habitat = urban", ""), "first-match")[0] == []


def test_origins(lesson):
    ran = lesson(2)
    data, grid = ran.data, Table("iris-petal-grid")
    setosa, versicolor = ran.covering.rules[:2]
    assert (setosa.target, versicolor.target) == (0, 1)
    assert versicolor.covers(data)[data.Y == 0].all() and versicolor.accuracy < 0.5
    assert ran.covering.steps[1].rule.accuracy > 0.9
    assert {0, 2} <= set(ran.covering.coverage(grid).sum(axis=1))

    assert (ran.leaves.coverage(grid).sum(axis=1) == 1).all()
    np.testing.assert_array_equal(ran.leaves(grid), ran.tree(data)(grid))
    long, short = (sum(len(r.conditions) for r in m.rules) for m in (ran.leaves, ran.simplified))
    assert short < long
    odd = Table.from_list(grid.domain, [[1.5, 2.2]])
    assert ran.covering(odd) != ran.leaves(odd)
    assert rule_conflicts(ran.simplified, data, odd).groups["conflict"].all()


def test_optimism(lesson):
    ran = lesson(3)
    assert not ran.published.refine
    for found in ran.real, ran.noise:
        raw, corrected, unseen = found.mean(axis=0)
        assert raw - unseen > 0.05 and abs(corrected - unseen) < (raw - unseen) / 2
    assert ran.noise[:, 1:].mean(axis=0) == pytest.approx(0.5, abs=0.05)
    assert np.mean(ran.noise[:, 0] == 1) > 0.25
    assert ran.n_empty >= 0.8 * ran.SPLITS

    short = SequentialCoveringLearner(measure="laplace", rule_sig=1, max_rule_complexity=1)
    found = np.vstack([ran.accuracies(short, table, 0) for table in ran.shuffles[:3]])
    assert np.mean(found[:, 0] - found[:, 2]) < np.mean(ran.noise[:, 0] - ran.noise[:, 2])


def test_correlated_rules(lesson):
    ran = lesson(4)
    assert not ran.published.refine
    for title, name in zip(("naive Bayes", "log-linear sum"), ran.SUMS):
        assert " | ".join([title, *(f"{p:.2f}" for p in ran.repeated[name])]) in ran.page
    assert np.ptp(ran.repeated["log-linear"]) < 0.001

    naive, together = (sum(ran.conflicts.weights(name)) for name in ran.SUMS)
    assert naive > 2 * together
    naive, together, no_rules = ran.losses
    assert together < no_rules < naive and abs(ran.aucs[0] - ran.aucs[1]) < 0.03

    a, b = ran.heavier, ran.better
    assert a.target == b.target and a.quality < b.quality and a.weight > b.weight
    assert ran.company[0] < ran.company[1]
    assert GivenRulesLearner(str(b))(ran.data).rules[0].weight > 2 * b.weight
