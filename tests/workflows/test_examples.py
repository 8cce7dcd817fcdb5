"""Every shipped workflow opens and runs. These files also stand for the ones that users saved."""

import shutil
from pathlib import Path

import pytest
from Orange.canvas.config import Config
from Orange.data.table import get_sample_datasets_dir
from orangecanvas.application.examples import workflows
from orangecanvas.scheme.node import UserMessage

from tests.workflows.running import FOLDER, opened, outputs, widgets_named

pytestmark = pytest.mark.slow

PATHS = sorted(FOLDER.glob("*.ows"))


@pytest.fixture(scope="module", params=PATHS, ids=lambda path: path.stem)
def workflow(request, tmp_path_factory):
    """A copy in another folder, as a teacher would hand it out."""
    with opened(shutil.copy(request.param, tmp_path_factory.mktemp("handout"))) as running:
        yield running


def test_the_examples_dialog_lists_them_all():
    listed = {Path(example.abspath()) for example in workflows(Config)}
    assert PATHS and set(PATHS) <= listed


def test_it_explains_itself(workflow):
    assert workflow.title and workflow.description and workflow.annotations


def test_it_uses_no_obsolete_widget(workflow):
    names = [node.description.qualified_name for node in workflow.nodes]
    assert not [name for name in names if ".obsolete." in name]


def test_no_widget_shows_an_error(workflow):
    errors = [
        (node.title, message.contents)
        for node in workflow.nodes
        for message in node.state_messages()
        if message.severity == UserMessage.Error and message.contents
    ]
    assert not errors


def test_its_data_comes_with_orange_or_the_add_on(workflow):
    folders = {Path(get_sample_datasets_dir()).resolve(), (FOLDER.parent / "datasets").resolve()}
    for widget in widgets_named(workflow, "File"):
        assert len(widget.data) and Path(widget.last_path()).resolve().parent in folders


def test_saved_again_it_names_its_data_in_a_way_that_holds_on_another_machine(workflow, tmp_path):
    workflow.set_runtime_env("basedir", str(tmp_path))  # as Save As does
    for widget in widgets_named(workflow, "File"):
        saved = widget.settingsHandler.pack_data(widget)["recent_paths"][0]
        assert (saved.prefix, saved.relpath) == ("sample-datasets", Path(widget.last_path()).name)


def test_rule_widgets_give_output(workflow):
    ours = [node for node in workflow.nodes if node.description.project_name == "Orange3-Rules"]
    assert ours
    for node in ours:
        sent = outputs(workflow, node)
        fed = {link.sink_channel.name for link in workflow.find_links(sink_node=node)}
        channels = {channel.name for channel in node.output_channels()}
        assert sent or not channels, f"{node.title} sends nothing."
        if "Data" in fed and "Model" in channels:
            assert "Model" in sent, f"{node.title} has data, but sends no model."
