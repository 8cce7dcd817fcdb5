"""What a release stored opens whole, and the code in its manual runs.

Each folder here was written by the release that it is named after, with the results that the
release gave, and is never rewritten. `manual` holds the code of its pages, examples and lessons.
"""

import json
import pickle
import runpy
import shutil
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from AnyQt.QtWidgets import QApplication
from Orange.data import Table, table_to_frame

from orangecontrib.rules import GivenRulesLearner, from_json, read_rules, risk_table, to_json
from tests.workflows.running import application, opened, outputs

RELEASES = sorted(Path(__file__).parent.glob("*.*.*/"))
#: What a note of 0.2.0 quotes from the first row of its customers.tab.
CELLS = " ('4000 1234 5678 9010')", " ('+1 202 555 0100')"


def recorded(kind):
    files = filter(Path.exists, (release / f"{kind}.json" for release in RELEASES))
    cases = [
        pytest.param(file.parent, name, then, id=f"{file.parent.name}, {name}")
        for file in files
        for name, then in json.loads(file.read_text("utf-8")).items()
    ]
    return pytest.mark.parametrize(("release", "name", "then"), cases)


def unpickled(release, name):
    return pickle.loads((release / "models" / f"{name}.pickle").read_bytes())


def loaded(release, name):
    return from_json((release / "json" / f"{name}.json").read_bytes())


def rows(release, then):
    own = release / then["data"]
    return Table(str(own) if own.exists() else then["data"])[then.get("rows", slice(None))]


def about(numbers, within=1e-8):
    return pytest.approx(np.array(numbers, dtype=float), abs=within, nan_ok=True)


def assert_as_it_was(model, data, then):
    notes = [note.replace(CELLS[0], "").replace(CELLS[1], "") for note in then["notes"]]
    assert (model.name, model.notes) == (then["name"], notes)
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
    assert (model.typical, model.points) == (then.get("typical", {}), then.get("points"))
    assert list(model.threshold or ()) == then.get("threshold", [])
    if "risks" in then:
        assert about(then["risks"]) == risk_table(model).X
    if "spread" in then:
        assert model.stability.recurrence == about(then["recurrence"])
        assert np.array(model.stability.spread(data)) == about(then["spread"])


@pytest.mark.slow
@recorded("models")
def test_a_pickled_model_keeps_its_rules_and_its_predictions(release, name, then):
    model = unpickled(release, name)
    for copy in model, pickle.loads(pickle.dumps(model)):
        assert_as_it_was(copy, rows(release, then), then)


@recorded("json")
def test_so_does_a_model_in_json(release, name, then):
    model = loaded(release, name)
    for copy in model, from_json(to_json(model)):
        assert_as_it_was(copy, rows(release, then), then)


@pytest.mark.parametrize("load", [unpickled, loaded])
def test_a_note_loses_the_cells_that_it_quoted(load):
    release, name = Path(__file__).with_name("0.2.0"), "note-quotes-a-cell"
    stored = [path.read_bytes() for path in release.glob(f"[jm]*/{name}.*")]
    assert [all(cell.encode() in file for cell in CELLS) for file in stored] == [True, True]
    model = load(release, name)
    assert "as text: card, phone. Mend" in model.notes[0]
    for saved in pickle.dumps(model), to_json(model).encode(), str(model).encode():
        assert b"5678" not in saved and b"555 0100" not in saved


@recorded("estimators")
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_an_estimator_predicts_and_can_be_fitted_again(release, name, then):
    fitted, data = unpickled(release, name), Table(then["data"])
    X = table_to_frame(data).iloc[:, :-1]
    assert fitted.predict_proba(X.iloc[then["rows"]]) == about(then["probabilities"])
    assert fitted.predict(X.iloc[then["rows"]]).tolist() == then["classes"]
    assert then["parameters"].items() <= fitted.get_params().items()
    assert fitted.fit(X, data.Y).model_.rules


@recorded("features")
def test_rule_columns_and_a_model_learned_from_them_apply_to_raw_data(release, name, then):
    (domain, model), data = unpickled(release, name), rows(release, then)
    assert [variable.name for variable in domain.attributes] == then["names"]
    assert about(then["columns"]) == data.transform(domain).X
    assert model(data, model.Probs) == about(then["probabilities"])


@recorded("texts")
def test_rule_text_reads_as_it_did(release, name, then):
    text, data = (release / "texts" / f"{name}.txt").read_text("utf-8"), rows(release, then)
    rules = read_rules(text, data.domain)
    assert list(map(str, rules)) == then["rules"]
    assert [rule.covers(data).sum() for rule in rules] == then["covered"]
    assert set(GivenRulesLearner(text)(data).rules) == set(rules)


@pytest.fixture(scope="module")
def workflows():
    with ExitStack() as stack:
        yield cache(lambda release: stack.enter_context(opened(release / "widgets.ows")))


@pytest.mark.slow
@recorded("widgets")
def test_a_widget_keeps_its_settings_and_acts_on_them(workflows, release, name, then):
    workflow = workflows(release)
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


@pytest.mark.slow
@pytest.mark.parametrize(
    "script",
    [script for release in RELEASES for script in sorted(release.glob("manual/*.py"))],
    ids=lambda path: f"{path.parts[-3]}, {path.stem}",
)
def test_the_manuals_code_runs(script, tmp_path, monkeypatch):
    """Which rules a learner finds may change, so only what the code itself asserts is checked."""
    monkeypatch.chdir(tmp_path)
    application()
    given = {}
    if script.stem == "rule-table":  # its page goes on from the reference's
        given = {"model": unpickled(script.parents[1], "evc"), "data": Table("heart_disease")}
    with patch.object(QApplication, "exec"):
        runpy.run_path(str(shutil.copy(script, tmp_path)), given, "__main__")
    QApplication.closeAllWindows()
