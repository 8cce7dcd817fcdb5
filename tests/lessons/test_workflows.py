"""Each lesson's workflow shows what its notes say."""

from contextlib import contextmanager

import numpy as np
import pytest
from Orange.evaluation import AUC, LogLoss

from tests.workflows.running import FOLDER, opened, settle


@contextmanager
def lesson(name):
    """Its widgets by their titles, and a function that lets a change run through."""
    with opened(FOLDER / f"lesson-{name}.ows") as workflow:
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
    with lesson("2-origins") as (widgets, run):
        for title, color in (
            ("This Step", "Step"),
            ("Covering's Regions", "First rule"),
            ("Tree's Regions", "First rule"),
        ):
            plot = widgets[title]
            names = plot.attr_x.name, plot.attr_y.name, plot.attr_color.name
            assert names == ("petal length", "petal width", color)
            assert len(set(plot.data.get_column(color))) > 1
        step = widgets["This Step"].data
        np.testing.assert_array_equal(step.get_column("Step") == 0, step.Y == 0)

        def kinds(title):
            return {name for name, rows in widgets[title].conflicts.groups.items() if rows.any()}

        assert {"none", "conflict"} <= kinds("Covering's Rules")
        assert kinds("Tree's Rules") == {"one"}
        widgets["Extract Rules"].controls.simplify.click()
        run()
        assert "conflict" in kinds("Tree's Rules")
        assert widgets["Tree's Regions"].attr_color.name == "First rule"


def test_optimism():
    with lesson("3-optimism") as (widgets, _):
        assert not widgets["CN2 EVC Rules"].learner.refine
        for title in "Real Classes", "Shuffled Classes":
            lines = widgets[title].data
            names = [variable.name for variable in lines.domain.attributes]
            assert names == ["accuracy", "corrected accuracy", "accuracy on data"]
            raw, corrected, unseen = np.nanmean(lines.X, axis=0)
            assert raw - unseen > 0.05 and abs(corrected - unseen) < raw - unseen
        assert lines.X[:, 0].max() == 1 and (corrected, unseen) == pytest.approx((0.5, 0.5), 0.2)
        assert widgets["CN2 EVC, Shuffled"].model.rules == []
        learned, unseen = widgets["CN2 EVC Rules"].data, widgets["Real Rules"].data
        assert not set(learned.ids) & set(unseen.ids)


def test_correlated_rules():
    with lesson("4-correlated") as (widgets, run):
        assert not widgets["CN2 EVC Rules"].learner.refine
        results = widgets["Calibration Plot"].results
        assert results.learner_names == ["naive Bayes", "log-linear sum"]
        assert np.ptp(AUC(results)) < 0.03 and -np.diff(LogLoss(results)) > 0.1
        rules = widgets["Rule Table"].model.rules
        assert widgets["Two Sets of Weights"].conflicts.rules == rules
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
