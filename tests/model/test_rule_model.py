"""Predicting, printing and saving."""

import copy
import pickle
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.data.table import DomainTransformationError
from scipy.special import softmax

from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, MatchWarning
from orangecontrib.rules.model import rule_model
from orangecontrib.rules.model.unknown_codes import codes_of
from tests.nomogram_models import RESOLUTIONS, clinic, table_of
from tests.tables import category, probabilities, table

STORED = Path(__file__).with_name("stored")


@pytest.fixture(scope="module")
def data():
    return Table("heart_disease")


@pytest.fixture(scope="module")
def model(data):
    return CN2EVCUnorderedLearner()(data)


def test_probabilities_are_the_softmax_of_the_contributions(model, data):
    votes = np.eye(2)[[rule.target for rule in model.rules]]
    expected = softmax(model.intercepts + model.contributions(data) @ votes, axis=1)
    assert probabilities(model, data) == pytest.approx(expected)
    assert np.array_equal(model(data), expected.argmax(axis=1))


def test_shapes_for_no_rows_one_row_and_an_instance(model, data):
    for rows, shape in [(data[:0], (0,)), (data[:1], (1,)), (data[0], ()), (data.X[:3], (3,))]:
        values, p = model(rows, model.ValueProbs)
        assert (np.shape(values), p.shape) == (shape, (*shape, 2))
    assert model.contributions(data[:0]).shape == (0, len(model.rules))
    assert model.rules[0].covers(data[0]).shape == (1,)


def test_reordered_and_extra_columns(model, data):
    columns = [ContinuousVariable("extra"), *data.domain.attributes[::-1]]
    other = data.transform(Domain(columns))
    assert np.array_equal(probabilities(model, other), probabilities(model, data))


def test_categories_and_classes_coded_in_another_order(model, data):
    def flipped(variable):
        discrete = variable.is_discrete
        return DiscreteVariable(variable.name, variable.values[::-1]) if discrete else variable

    domain = Domain([*map(flipped, data.domain.attributes)], flipped(data.domain.class_var))
    other = data.transform(domain)
    assert not np.array_equal(other.Y, data.Y)
    assert np.array_equal(model.contributions(other), model.contributions(data))
    assert np.array_equal(model.distributions(other), model.distributions(data))
    # Orange answers in the coding of the table's own class.
    assert np.mean(model(other) == other.Y) == np.mean(model(data) == data.Y)
    assert probabilities(model, other) == pytest.approx(probabilities(model, data)[:, ::-1])


def test_a_row_of_unknowns_leaves_every_rule_undecided(model, data):
    blank = Table.from_numpy(data.domain, np.full((1, 13), np.nan), [np.nan])
    shares = [np.prod([c.share for c in rule.conditions]) for rule in model.rules]
    assert model.firing(blank)[0] == pytest.approx(shares)
    assert model.undecided(blank).all() and not model.coverage(blank).any()
    assert probabilities(model, blank).max() < 0.7


def test_an_unseen_category_is_an_unknown_value():
    codes = np.arange(90) % 3
    model = CN2EVCUnorderedLearner()(table({category("c", 4): codes}, codes == 0))
    declared, unknown = probabilities(model, table({category("c", 4): [3, np.nan]}, [0, 0]))
    with pytest.warns(MatchWarning):
        [new] = probabilities(model, table({category("c", 5): [4]}, [0]))
    assert declared == pytest.approx(unknown) and new == pytest.approx(unknown)
    assert unknown.max() < 0.9


@pytest.mark.parametrize("width", [12, 14])
def test_an_array_of_the_wrong_width(model, width):
    with pytest.raises(ValueError, match="13 columns"):
        model(np.zeros((2, width)))


def test_a_table_with_none_of_the_columns(model):
    with pytest.raises(DomainTransformationError, match="none of the model's columns"):
        model.contributions(Table("iris"))


def test_the_printed_table_is_aligned(model, data):
    lines = str(model).splitlines()
    header, rows = lines[1], lines[2 : 2 + len(model.rules)]
    assert header.split() == ["weight", "coverage", "accuracy", "corrected", "base", "rule"]
    for row, rule in zip(rows, model.rules, strict=True):
        assert row[header.index("rule") :] == str(rule)
        base = np.mean(rule.target == data.Y)
        figures = [rule.weight, rule.coverage, rule.accuracy, rule.quality, base]
        assert [*map(float, row.split()[:5])] == pytest.approx(figures, abs=0.0051)
    assert f"{model.intercepts[1]:.2f} for 1" in lines[2 + len(rows)]
    assert model._repr_html_().count("<tr>") == len(rows) + 1


def test_the_rules_as_a_table_with_their_counts_on_other_rows(model, data):
    result = model.to_table(data[:100])
    assert list(result.get_column("rule")) == [str(rule) for rule in model.rules]
    covered = [rule.covers(data[:100]).sum() for rule in model.rules]
    assert list(result.get_column("coverage on data")) == covered
    base = np.array([np.mean(rule.target == data.Y) for rule in model.rules])
    assert result.get_column("base rate") == pytest.approx(base)
    assert result.get_column("lift") == pytest.approx([r.quality for r in model.rules] / base)


@pytest.mark.slow
def test_a_pickle_holds_no_rows_and_predicts_in_a_new_process_without_numba(model, data):
    model.instances = data  # as Orange's learner widgets do
    saved = pickle.dumps(model)
    assert b"Table" not in saved
    code = (
        "import pickle, sys; from Orange.data import Table; m = pickle.load(sys.stdin.buffer);"
        "p = m(Table('heart_disease'), m.Probs);"
        "assert not [name for name in sys.modules if 'rules.induction' in name];"
        "sys.stdout.buffer.write(p.tobytes())"
    )
    done = subprocess.run([sys.executable, "-c", code], input=saved, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert np.frombuffer(done.stdout) == pytest.approx(probabilities(model, data).ravel(), 1e-12)


def test_a_pickle_of_a_later_format_asks_for_an_update(model, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(rule_model, "FORMAT_VERSION", rule_model.FORMAT_VERSION + 1)
        saved = pickle.dumps(model)
    with pytest.raises(ValueError, match="Update the add-on"):
        pickle.loads(saved)


@pytest.mark.parametrize("version", range(1, rule_model.FORMAT_VERSION + 1))
def test_models_stored_by_each_format_still_predict_alike(version, data):
    """Each file holds (model, its rules' text, its probabilities on every tenth row)."""
    stored = pickle.loads((STORED / f"models-{version}.pickle").read_bytes())
    assert len({model.resolution.name for model, *_ in stored}) == 4
    for model, texts, expected in stored:
        assert [str(rule) for rule in model.rules] == texts
        assert probabilities(model, data[::10]) == pytest.approx(np.array(expected))


def test_what_each_format_stores_beside_the_rules():
    old, new = (pickle.loads((STORED / f"models-{v}.pickle").read_bytes()) for v in (1, 2))
    *_, (newest, _, _) = pickle.loads((STORED / "models-3.pickle").read_bytes())
    assert codes_of(newest.domain["cholesterol"]) == (-9, 564) and newest.date_spans == {}
    scored = pickle.loads((STORED / "models-4.pickle").read_bytes())
    assert newest.credit_scale is None and (0, 600, 50, 20) in [m.credit_scale for m, *_ in scored]
    for model, *_ in old:
        assert (model.threshold, model.typical, model.points, model.stability) == (
            (None, {}, None, None)
        )
    for model, *_ in new:
        assert model.threshold == (0.3, 1) and model.typical["age"] == 56


@pytest.mark.parametrize("resolution", RESOLUTIONS)
@pytest.mark.parametrize("target", ["b", " B", 1])
def test_a_threshold_changes_the_classes_and_no_probability(resolution, target):
    plain = clinic(resolution, ("a", "b", "c"))
    rows = table_of(plain, [[a, d, s] for a in (20, 40, 55, 65) for d in (1, 9) for s in (0, 2)])
    before, expected = plain(rows, plain.ValueProbs)
    for probability in [0, 1, *np.unique(expected[:, 1])]:
        model = plain.with_threshold(probability, target)
        classes, p = model(rows, model.ValueProbs)
        assert np.array_equal(p, expected)
        assert list(classes) == [1 if b >= probability else 0 if a >= c else 2 for a, b, c in p]
    assert "Threshold: b from a probability of 0.25 up" in str(plain.with_threshold(0.25, 1))
    assert plain.threshold is None and np.array_equal(plain(rows), before)


@pytest.mark.parametrize(
    "probability, target, cause",
    [(30, 1, "from 0 to 1"), (np.nan, 1, "from 0 to 1"), ("yes", 0.3, "from 0 to 1")]
    + [(0.3, "yess", "Did you mean 'yes'"), (0.3, 2, "not a class"), (0.3, True, "not a class")],
)
def test_a_bad_threshold(probability, target, cause):
    with pytest.raises(ValueError, match=cause):
        clinic().with_threshold(probability, target)


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_has_everything_and_is_its_own(copier, data):
    model = clinic()
    model.steps, model.original_data = ["a step"], data
    other = copier(model)
    assert vars(other).keys() == vars(model).keys()
    assert other.steps == ["a step"] and other.original_data is data
    other.rules.pop()
    other.notes.append("A note.")
    assert len(model.rules) == 4 and not model.notes


@pytest.mark.parametrize("weighted", [False, True])
def test_typical_values_are_the_medians_and_modes_of_the_training_rows(weighted):
    rng = np.random.default_rng(0)
    x, c, y = rng.random(41), rng.integers(3, size=41), rng.integers(2, size=41).astype(float)
    x[:4], y[4:8] = np.nan, np.nan
    counts = rng.integers(6, size=41) * (1 + 3 * (c == 2)) if weighted else np.ones(41, dtype=int)
    rows = table({"x": x, category("c", 3): c, "unused": x}, y, counts if weighted else None)
    model = GivenRulesLearner("IF x > 0.5 AND c = v0 THEN c1")(rows)
    x, c = (np.repeat(column, counts * ~np.isnan(y)) for column in (x, c))
    assert model.typical == {"x": statistics.median_low(x[~np.isnan(x)]), "c": statistics.mode(c)}
