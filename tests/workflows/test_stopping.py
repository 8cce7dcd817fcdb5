"""When a widget sends nothing, those after it show no default in its place."""

import pytest

from tests.workflows.running import FOLDER, opened, outputs, registry, settle, widgets_named

pytestmark = pytest.mark.slow

TAKE_A_LEARNER = "Rule Stability", "Score Card", "Rule Size Curve"
FOLLOWING = {*TAKE_A_LEARNER, "Rule Table", "Rule Nomogram", "Rule Validation"}


def node_named(workflow, name):
    return next(node for node in workflow.nodes if node.description.name == name)


def add(workflow, name):
    workflow.new_node(next(widget for widget in registry().widgets() if widget.name == name))


def connect(workflow, source, output, sink, input_name=None):
    source, sink = node_named(workflow, source), node_named(workflow, sink)
    channel = sink.input_channel(input_name or output)
    return workflow.new_link(source, source.output_channel(output), sink, channel)


def sent(workflow, name):
    settle(workflow)
    return outputs(workflow, node_named(workflow, name))


def sending(workflow):
    return {name for name in FOLLOWING if sent(workflow, name)}


def errors(workflow):
    return {
        name: [*map(str, widgets_named(workflow, name)[0].Error.active)] for name in TAKE_A_LEARNER
    }


@pytest.fixture
def workflow():
    with opened(FOLDER / "example-5-risk-model.ows") as running:
        running.remove_node(node_named(running, "Test and Score"))
        add(running, "Rule Size Curve")
        connect(running, "File", "Data", "Rule Size Curve")
        connect(running, "CN2 EVC Rules", "Learner", "Rule Size Curve")
        widgets_named(running, "Rule Stability")[0].refits = 2
        for name in "Rule Size Curve", "Rule Validation":
            widgets_named(running, name)[0].folds = 2
        yield running


def type_cuts(workflow, text):
    (learning,) = widgets_named(workflow, "CN2 EVC Rules")
    learning.entries.set("sbp", "cuts", text)
    learning.settings_changed()


def test_a_typo_in_the_cuts_stops_all_that_follows_until_it_is_mended(workflow):
    type_cuts(workflow, "140; 16o")
    assert not sending(workflow)
    for (error,) in errors(workflow).values():
        assert "Nothing arrives on the Learner input" in error
    type_cuts(workflow, "140; 160")
    assert sending(workflow) == FOLLOWING and not any(errors(workflow).values())


def test_the_default_learner_stands_in_only_where_there_is_no_link(workflow):
    for link in workflow.find_links(source_node=node_named(workflow, "CN2 EVC Rules")):
        workflow.remove_link(link)
    add(workflow, "Extract Rules")  # with no source, it has no learner
    takers = *TAKE_A_LEARNER, "Rule Validation"
    links = [connect(workflow, "Extract Rules", "Learner", name) for name in takers]
    assert not sending(workflow)
    for link in links:
        workflow.remove_link(link)
    assert sending(workflow) == FOLLOWING and not any(errors(workflow).values())


def test_the_training_rows_stand_in_only_where_there_is_no_link():
    with opened(FOLDER / "example-1-titanic.ows") as workflow:
        add(workflow, "Rule Conflicts")
        add(workflow, "Sequential Covering")  # with no input, it sends no rows
        connect(workflow, "CN2 EVC Rules", "Model", "Rule Conflicts")
        for link in workflow.find_links(sink_node=node_named(workflow, "Rule Table")):
            if link.sink_channel.name == "Data":
                workflow.remove_link(link)
        inputs = ("Rule Table", "Data"), ("Rule Conflicts", "Data"), ("Rule Conflicts", "Test Data")
        for name, input_name in inputs:
            link = connect(workflow, "Sequential Covering", "Data", name, input_name)
            assert "Data" not in sent(workflow, name)
            (warning,) = widgets_named(workflow, name)[0].Warning.active
            assert f"Nothing arrives on the {input_name} input" in str(warning)
            workflow.remove_link(link)
            assert "Data" in sent(workflow, name)
