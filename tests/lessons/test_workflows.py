"""Each lesson's workflow shows what its notes say."""

import runpy
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from tests.lessons.pages import FOLDER as PAGES
from tests.lessons.pages import figures
from tests.widgets.table_models import choose, enter
from tests.workflows.running import FOLDER, opened, settle

pytestmark = pytest.mark.slow

OLD = Path(__file__).with_name("saved-by-0.1.0")
ACCURACIES = ["accuracy", "corrected accuracy", "accuracy on data"]


@contextmanager
def lesson(name, folder=FOLDER):
    """Its widgets by their titles, and a function that lets a change run through."""
    with opened(folder / f"lesson-{name}.ows") as workflow:
        widgets = {node.title: workflow.widget_for_node(node) for node in workflow.nodes}
        yield widgets, lambda: settle(workflow)


def retype(editor, text):
    editor.editor.put(text, True)
    editor.commit.now()


def test_coverage():
    with lesson("1-coverage") as (widgets, run):
        assert [rule.coverage for rule in widgets["Rule Table"].model.rules] == [2, 8]
        shown = widgets["Selected Mushrooms"].input.table
        np.testing.assert_array_equal(shown.X, widgets["Nine Mushrooms"].data.X[[6, 8]])

        def verdicts():
            return [said[6] for said in widgets["Rule Conflicts"].conflicts.predictions.values()]

        assert verdicts() == [1, 0, 1, 1]
        editor = widgets["Rule Editor"]
        retype(editor, "\n".join(editor.text.splitlines()[::-1]))
        run()
        assert verdicts() == [0, 0, 1, 1]


def test_origins():
    said = figures(2)
    with lesson("2-origins") as (widgets, run):
        colors = {"This Step": "Step", "Covering's Flowers": "iris", "Tree's Flowers": "iris"}
        for title, color in colors.items():
            plot = widgets[title]
            names = plot.attr_x.name, plot.attr_y.name, plot.attr_color.name, plot.attr_shape.name
            assert names == ("petal length", "petal width", color, "iris")
            assert len(plot.data) == said["flowers"]
        step = widgets["This Step"].data
        np.testing.assert_array_equal(step.get_column("Step") == 0, step.Y == 0)
        assert list(widgets["Covering's Flowers"].subset_data.Y) == [0] * 50

        def kinds(title):
            return {
                name: n
                for name, rows in widgets[title].conflicts.groups.items()
                if (n := rows.sum())
            }

        assert kinds("Covering's Rules")["none"] == said["uncovered"]
        assert set(kinds("Tree's Rules")) == {"one"}
        widgets["Extract Rules"].controls.simplify.click()
        run()
        assert set(kinds("Tree's Rules")) == {"one", "agree"}
        assert kinds("Tree's Rules")["agree"] == said["overlap"]


def test_optimism():
    said = figures(3)
    with lesson("3-optimism") as (widgets, run):
        assert not widgets["CN2 EVC Rules"].learner.refine
        for title in "Real Classes", "Shuffled Classes":
            lines = widgets[title].data
            names = [variable.name for variable in lines.domain.attributes]
            assert names == ACCURACIES
            raw, corrected, unseen = np.nanmean(lines.X, axis=0)
            assert raw - unseen > 0.05 and abs(corrected - unseen) < raw - unseen
        assert lines.X[:, 0].max() == 1 and corrected == pytest.approx(said["guess"], abs=0.05)

        # A rule that guesses on n unseen rows has an accuracy with the variance ¼ / n.
        table = widgets["Chance Rules"]
        n = table.model.coverage(table.data).sum(axis=0)
        error = np.sqrt(np.sum(0.25 / n[n > 0])) / np.count_nonzero(n)
        assert error == pytest.approx(said["standard_error"], abs=0.02)
        assert unseen == pytest.approx(said["guess"], abs=3 * error)

        assert widgets["CN2 EVC, Shuffled"].model.rules == []
        learned, unseen = widgets["CN2 EVC Rules"].data, widgets["Real Rules"].data
        assert not set(learned.ids) & set(unseen.ids)

        chance = widgets["Chance Rules"].model
        pure = [rule for rule in chance.rules if rule.accuracy == 1]
        assert np.median([r.coverage for r in pure]) < said["pure_coverage"]
        assert all(r.quality == pytest.approx(chance.base_rate(r), abs=0.1) for r in pure)

        def means():
            plots = widgets["Real Classes"], widgets["Shuffled Classes"]
            return [np.nanmean(plot.data.X, axis=0) for plot in plots]

        published, long = means()
        enter(widgets["Covering, No Test"].fields["max_rule_complexity"], 1)
        choose(widgets["CN2 EVC Rules"].method_combo, "Refined (default)")
        run()
        refined, short = means()
        assert (refined < published).all() and 0 < short[0] - short[2] < long[0] - long[2]


def test_correlated_rules():
    with lesson("4-correlated") as (widgets, run):
        assert not widgets["CN2 EVC Rules"].learner.refine
        bayes, fitted = (found := widgets["Rule Validation"].results.validation).both
        assert (bayes.name, fitted.name) == ("naive Bayes", "log-linear sum")
        assert abs(found.differences["auc"].estimate) < 0.03
        assert found.differences["log_loss"].estimate < -0.1
        assert bayes.measures["slope"].high < 0.5 < fitted.measures["slope"].low
        rules = widgets["Rule Table"].model.rules
        assert widgets["Two Sets of Weights"].conflicts.rules == rules and len(rules) >= 10
        # The picture's rules A and B are those of the script, so the canvas must have them too.
        script = runpy.run_path(str(PAGES / "4-correlated.py"))
        assert list(map(str, rules)) == list(map(str, script["model"].rules))
        for title in "Two Sets of Weights", "Counted Twice?":
            assert widgets[title].conflicts.scored_on == "held-out rows"
        assert any(
            a.target == b.target and a.quality < b.quality and a.weight > b.weight
            for a in rules
            for b in rules
        )

        twice = widgets["Counted Twice?"].conflicts.probabilities
        editor = widgets["One Rule, Twice"]
        retype(editor, editor.text.splitlines()[0])
        run()
        once = widgets["Counted Twice?"].conflicts.probabilities
        still = [name for name in once if np.allclose(once[name], twice[name], atol=0.001)]
        assert still == ["first-match", "log-linear"]


def test_trust():
    said = figures(5)
    with lesson("5-trust") as (widgets, _):
        stability, nomogram = widgets["Rule Stability"].stability, widgets["Rule Nomogram"]
        rules = stability.model.rules
        assert len(rules) == widgets["Rule Size Curve"].curve.suggested_size
        assert rules[np.argmax(stability.recurrence)].premise == "famhist = Present"
        assert nomogram.row_number == said["older_row"]
        low, high = nomogram.view.chart.case.spread
        assert 100 * (high[1] - low[1]) > said["band_width"]


def test_a_lesson_saved_by_the_first_release_still_finds_its_grid(tmp_path):
    # It names the file by its path from the package's workflows.
    shutil.copytree(FOLDER.parent / "datasets", tmp_path / "datasets")
    with lesson("2-origins", shutil.copytree(OLD, tmp_path / "workflows")) as (widgets, _):
        assert len(widgets["Covering's Regions"].data) == 1638


def test_a_lesson_saved_by_the_first_release_still_plots_only_accuracies():
    with lesson("3-optimism", OLD) as (widgets, _):
        assert [
            column.name for column in widgets["Real Classes"].data.domain.attributes
        ] == ACCURACIES
