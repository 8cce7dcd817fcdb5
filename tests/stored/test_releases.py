"""What a release stored opens whole, and the code in its manual runs.

Each folder here was written by the release that it is named after, with the results that the
release gave, and is never rewritten. `manual` holds the code of its pages, examples and lessons.
"""

import json
import pickle
import runpy
import shutil
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table

from orangecontrib.rules import GivenRulesLearner, read_rules
from tests.workflows.running import application, opened, outputs

RELEASE = Path(__file__).with_name("0.1.0")


def recorded(kind):
    cases = json.loads((RELEASE / f"{kind}.json").read_text("utf-8"))
    return pytest.mark.parametrize(("name", "then"), cases.items(), ids=list(cases))


def unpickled(name):
    return pickle.loads((RELEASE / "models" / f"{name}.pickle").read_bytes())


def about(numbers, within=1e-8):
    return pytest.approx(np.array(numbers, dtype=float), abs=within, nan_ok=True)


@recorded("models")
@pytest.mark.parametrize("saved_again", [False, True], ids=["as stored", "saved again"])
def test_a_model_keeps_its_rules_and_its_predictions(name, then, saved_again):
    model, data = unpickled(name), Table(then["data"])[then["rows"]]
    if saved_again:
        model = pickle.loads(pickle.dumps(model))
    assert (model.name, model.notes) == (then["name"], then["notes"])
    assert model.resolution.name == then["resolution"]
    rules = filter(None, [*model.rules, model.default_rule])
    for rule, was in zip(rules, filter(None, [*then["rules"], then["default"]]), strict=True):
        assert str(rule) == was["text"] and was["text"] in str(model)
        assert rule.distribution == about(was["counts"])
        assert [rule.weight, rule.accuracy, rule.quality] == about(was["weight, accuracy, quality"])
    assert model.firing(data) == about(then["firing"])
    assert model(data, model.Probs) == about(then["probabilities"])
    assert model(data).tolist() == then["classes"]
    assert len(model.to_table(data)) == len(model.rules)


@recorded("features")
def test_rule_columns_and_a_model_learned_from_them_apply_to_raw_data(name, then):
    (domain, model), data = unpickled(name), Table(then["data"])[then["rows"]]
    assert [variable.name for variable in domain.attributes] == then["names"]
    assert about(then["columns"]) == data.transform(domain).X
    assert model(data, model.Probs) == about(then["probabilities"])


@recorded("texts")
def test_rule_text_reads_as_it_did(name, then):
    text, data = (RELEASE / "texts" / f"{name}.txt").read_text("utf-8"), Table(then["data"])
    rules = read_rules(text, data.domain)
    assert list(map(str, rules)) == then["rules"]
    assert [rule.covers(data).sum() for rule in rules] == then["covered"]
    assert set(GivenRulesLearner(text)(data).rules) == set(rules)


@pytest.fixture(scope="module")
def workflow():
    with opened(RELEASE / "widgets.ows") as running:
        yield running


@recorded("widgets")
def test_a_widget_keeps_its_settings_and_acts_on_them(workflow, name, then):
    (node,) = (node for node in workflow.nodes if node.title == name)
    widget, sent = workflow.widget_for_node(node), outputs(workflow, node)
    assert not list(widget.Error.active)
    assert set(then["outputs"]) <= set(sent)

    settings = dict(then["settings"])
    widget.migrate_settings(settings, 1)
    held = widget.settingsHandler.pack_data(widget)
    assert json.dumps([held[name] for name in settings]) == json.dumps(list(settings.values()))

    for parameter, value in then.get("learner", {}).items():
        assert sent["Learner"].params[parameter] == value, parameter
    data = Table("heart_disease")
    if "selected" in then:
        assert about(data.X[then["selected"]]) == sent["Selected Data"].X
    if "probabilities" in then:  # weighed anew, so not to the last digit
        assert sent["Model"](data[::30], sent["Model"].Probs) == about(then["probabilities"], 0.02)


@pytest.mark.parametrize("script", sorted(RELEASE.glob("manual/*.py")), ids=lambda path: path.stem)
def test_the_manuals_code_runs(script, tmp_path, monkeypatch):
    """Which rules a learner finds may change, so only what the code itself asserts is checked."""
    monkeypatch.chdir(tmp_path)
    application()
    given = {}
    if script.stem == "rule-table":  # its page goes on from the reference's
        given = {"model": unpickled("evc"), "data": Table("heart_disease")}
    with patch.object(QApplication, "exec"):
        runpy.run_path(str(shutil.copy(script, tmp_path)), given, "__main__")
    QApplication.closeAllWindows()
