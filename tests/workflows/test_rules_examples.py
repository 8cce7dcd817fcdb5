"""What the notes on the canvas promise."""

import numpy as np
from orangecanvas.scheme.readwrite import literal_loads, parse_ows_stream

from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC
from tests.workflows.running import FOLDER, application, opened, settle, widgets_named


def test_they_show_the_default_learner():
    """A workflow saves every setting, so it keeps an old default until it is saved again."""
    application()
    shown = []
    for path in FOLDER.glob("example-*.ows"):
        with open(path, "rb") as file:
            nodes = parse_ows_stream(file).nodes
        for node in nodes:
            if node.name == OWCN2EVC.name:
                widget = OWCN2EVC.__new__(OWCN2EVC, stored_settings=literal_loads(node.data.data))
                widget.__init__()
                shown.append(widget.create_learner().params)
                widget.onDeleteWidget()
    assert shown and shown == [CN2EVCUnorderedLearner().params] * len(shown)


def test_a_click_on_a_titanic_rule_lists_its_people():
    with opened(FOLDER / "example-1-titanic.ows") as workflow:
        (table,) = widgets_named(workflow, "Rule Table")
        table.view.selectRow(0)
        settle(workflow)
        (link,) = workflow.find_links(sink_node=workflow.nodes[-1])
        (people,) = workflow.signal_manager.link_contents(link).values()
        assert len(people) == np.sum(table.model.rules[0].distribution)
