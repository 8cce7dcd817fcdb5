"""When a widget sends nothing, those after it show no default in its place."""

import pytest

from tests.workflows.running import FOLDER, opened, outputs, registry, settle, widgets_named

FOLLOWING = "Rule Stability", "Rule Table", "Rule Nomogram", "Score Card", "Rule Size Curve"


def node_named(workflow, name):
    return next(node for node in workflow.nodes if node.description.name == name)


def connect(workflow, source, sink, channel):
    source, sink = node_named(workflow, source), node_named(workflow, sink)
    workflow.new_link(source, source.output_channel(channel), sink, sink.input_channel(channel))


def sending(workflow):
    settle(workflow)
    return {name for name in FOLLOWING if outputs(workflow, node_named(workflow, name))}


@pytest.fixture(scope="module")
def workflow():
    with opened(FOLDER / "example-5-risk-model.ows") as running:
        running.remove_node(node_named(running, "Test and Score"))
        running.new_node(next(w for w in registry().widgets() if w.name == "Rule Size Curve"))
        connect(running, "File", "Rule Size Curve", "Data")
        connect(running, "CN2 EVC Rules", "Rule Size Curve", "Learner")
        widgets_named(running, "Rule Stability")[0].refits = 2
        widgets_named(running, "Rule Size Curve")[0].folds = 2
        yield running


def type_cuts(workflow, text):
    (learning,) = widgets_named(workflow, "CN2 EVC Rules")
    learning.entries.set("sbp", "cuts", text)
    learning.settings_changed()


def test_a_typo_in_the_cuts_stops_all_that_follows_until_it_is_mended(workflow):
    type_cuts(workflow, "140; 16o")
    assert not sending(workflow)
    for name in "Rule Stability", "Score Card", "Rule Size Curve":
        (error,) = widgets_named(workflow, name)[0].Error.active
        assert "No learner arrives on the Learner input" in str(error)
    type_cuts(workflow, "140; 160")
    assert sending(workflow) == set(FOLLOWING)
    assert not [
        error for name in FOLLOWING for error in widgets_named(workflow, name)[0].Error.active
    ]


def test_the_default_learner_comes_back_only_when_the_link_is_removed(workflow):
    for link in workflow.find_links(source_node=node_named(workflow, "CN2 EVC Rules")):
        workflow.remove_link(link)
    assert sending(workflow) == set(FOLLOWING)
    workflow.new_node(next(w for w in registry().widgets() if w.name == "Extract Rules"))
    for name in "Rule Stability", "Score Card", "Rule Size Curve":
        connect(workflow, "Extract Rules", name, "Learner")  # which has no source
    assert not sending(workflow)
