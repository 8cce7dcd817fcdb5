"""What the notes on the canvas promise."""

from importlib import import_module

import numpy as np
import pytest
from Orange.evaluation import AUC, RMSE
from orangecanvas.scheme.readwrite import literal_loads, parse_ows_stream

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.model import Concordance, Ramp
from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC
from tests.workflows.running import FOLDER, application, opened, settle, widgets_named

RISK_MODEL = FOLDER / "example-5-risk-model.ows"
EXAMPLES = sorted(FOLDER.glob("example-*.ows"))


def saved_widgets(path):
    """The class and the saved settings of each of our widgets."""
    application()
    with open(path, "rb") as file:
        nodes = parse_ows_stream(file).nodes
    for node in nodes:
        if node.project_name == "Orange3-Rules":
            module, name = node.qualified_name.rsplit(".", 1)
            yield getattr(import_module(module), name), literal_loads(node.data.data)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_they_save_every_setting(path):
    """One that is left out takes whatever the user last chose in such a widget."""
    for kind, saved in saved_widgets(path):
        assert set(kind.settingsHandler.provider.settings) - set(saved) == {"savedWidgetGeometry"}


def test_they_show_the_default_learner():
    """A workflow saves every setting, so it keeps an old default until it is saved again."""
    shown, default = [], CN2EVCUnorderedLearner().params
    for path in EXAMPLES:
        for kind, saved in saved_widgets(path):
            if kind is OWCN2EVC:
                widget = OWCN2EVC.__new__(OWCN2EVC, stored_settings=saved)
                widget.__init__()
                known = ("target_class", "monotone", "cuts") if path == RISK_MODEL else ()
                shown.append(widget.create_learner().params | dict.fromkeys(known))
                widget.onDeleteWidget()
    assert len(shown) >= len(EXAMPLES) and all(params == default for params in shown)


@pytest.mark.slow
def test_a_click_on_a_titanic_rule_lists_its_people():
    with opened(FOLDER / "example-1-titanic.ows") as workflow:
        (table,) = widgets_named(workflow, "Rule Table")
        table.view.selectRow(0)
        settle(workflow)
        (link,) = workflow.find_links(sink_node=workflow.nodes[-1])
        (people,) = workflow.signal_manager.link_contents(link).values()
        assert len(people) == np.sum(table.model.rules[0].distribution)


@pytest.mark.slow
def test_the_risk_model_holds_what_is_known_all_the_way_to_paper():
    with opened(RISK_MODEL) as workflow:
        names = "Rule Editor", "CN2 EVC Rules", "Rule Nomogram", "Score Card", "Test and Score"
        editor, learning, nomogram, card, testing = (widgets_named(workflow, n)[0] for n in names)
        model, cuts, kept = nomogram.model, learning.learner.cuts, set(editor.model.rules)
        assert model.stability is not None and model.rules == learning.model.rules
        for rules in model.rules, card.model.rules:
            assert kept and kept < set(rules)
            conditions = [c for rule in rules for c in rule.conditions if c.variable.name in cuts]
            assert all(c.high is None for c in conditions if c.variable.name == "age")
            for c in conditions:
                assert {c.low, c.high} <= {None, *map(float, cuts[c.variable.name])}
        results = [slot.results.value for slot in testing.learners.values()]
        assert len(results) == 3 and all(AUC(result)[0] > 0.7 for result in results)
        found = widgets_named(workflow, "Rule Validation")[0].results.validation
        assert [one.measures["auc"].low > 0.68 for one in found.both] == [True, True]
        assert list(found.subgroups) == ["Absent", "Present"]


@pytest.mark.slow
def test_the_penguins_mass_goes_from_rules_to_the_nomogram_and_the_scores():
    with opened(FOLDER / "example-6-penguin-mass.ows") as workflow:
        names = "Rule Table", "Rule Nomogram", "Export Rules", "Test and Score"
        *views, testing = (widgets_named(workflow, name)[0] for name in names)
        model = views[0].model
        assert all(view.model.rules == model.rules for view in views)
        assert any(isinstance(c, Ramp) for rule in model.rules for c in rule.conditions)
        [slot] = testing.learners.values()
        assert RMSE(slot.results.value)[0] == pytest.approx(model.resolution.error, rel=0.15)


@pytest.mark.slow
def test_the_heart_attacks_go_from_hazard_ratios_to_risks_and_a_concordance():
    with opened(FOLDER / "example-7-heart-attack-survival.ows") as workflow:
        names = "Rule Table", "Rule Nomogram", "Test and Score"
        table, nomogram, testing = (widgets_named(workflow, name)[0] for name in names)
        assert table.model.outcome.event(0) == "died = yes"
        assert "heart_failure = yes" in [rule.premise for rule in table.model.rules]
        saved = nomogram.settingsHandler.pack_data(nomogram)
        assert (saved["times"], saved["horizon"]) == ([30, 365, 1825], 365)
        [slot] = testing.learners.values()
        assert Concordance(slot.results.value)[0] > 0.73


@pytest.mark.slow
def test_the_analysts_month_finds_what_was_simulated():
    with opened(FOLDER / "example-8-analysts-month.ows") as workflow:
        (widget,) = widgets_named(workflow, "Rule Validation")
        _, found, changes, _ = widget.results
        assert not list(widget.Warning.active) and found.differences["auc"].low > 0
        assert found.subgroups["north"].measures["observed_expected"].low > 1.2
        assert ["region = north" in change.new.premise for change in changes.came] == [True]
        assert [change.old.premise for change in changes.went] == ["payment = invoice"]
        assert ("cut on Monthly bill",) in [change.how for change in changes.moved]
        (link,) = workflow.find_links(sink_node=workflow.nodes[-1])
        (rows,) = workflow.signal_manager.link_contents(link).values()
        assert len(rows) == changes.changed.sum() > 0
