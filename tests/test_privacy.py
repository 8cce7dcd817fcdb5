"""No cell of an unused text column is in anything that is saved, exported or shown."""

import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from Orange.classification import TreeLearner
from Orange.data import DiscreteVariable, Domain, StringVariable, Table, table_to_frame
from Orange.preprocess import Impute
from Orange.widgets.tests.base import WidgetTest

import orangecontrib.rules as rules
from orangecontrib.rules.widgets.owcn2evc import OWCN2EVC
from orangecontrib.rules.widgets.owexportrules import OWExportRules
from orangecontrib.rules.widgets.owruletable import OWRuleTable

MARK, HEART = "7319 5286", Table("heart_disease")
ROWS = range(len(HEART))
#: Each cell is unique, and holds the mark.
PLANTED = {
    "card": [f"{MARK} 0000 {row:04}" for row in ROWS],
    "phone": [f"+1 {MARK}{row}" for row in ROWS],
    "name": [f"Person {MARK} {row}" for row in ROWS],
    "amount": [f"{MARK} {row}" if row == 7 else f"{row},5" for row in ROWS],
}
TEXT = "age > 55 -> 1\nchest pain = asymptomatic -> 1"


def planted():
    """With the texts as metas, and as categories: of a meta, and of a feature with no use."""
    data = HEART
    for name, cells in PLANTED.items():
        data = data.add_column(StringVariable(name), np.array(cells, object), to_metas=True)
    data = data.add_column(DiscreteVariable("doctor", PLANTED["name"]), ROWS, to_metas=True)
    return data.add_column(DiscreteVariable("visitor", PLANTED["name"]), ROWS)


def estimated(data):
    frame = table_to_frame(HEART).reset_index(drop=True).assign(**PLANTED)
    frame["e-mail"] = [PLANTED["name"][row % 60] for row in ROWS]
    y = frame.pop(HEART.domain.class_var.name)
    return rules.RuleClassifier(max_rules=2, max_rule_complexity=1).fit(frame, y)


def numeric(data):
    age, *others = data.domain.attributes
    learner = rules.GivenRulesLearner("max HR falls from 180 to 100 -> higher")
    return learner(data.transform(Domain(others, age, data.domain.metas)))


MAKERS = {
    "numeric": numeric,
    "main": rules.CN2EVCUnorderedLearner(max_rules=2),
    "imputed": rules.GivenRulesLearner(TEXT, preprocessors=[Impute()]),
    "sequential": rules.SequentialCoveringLearner(max_class_rules=1, min_coverage=40),
    "extracted": lambda data: rules.ExtractedRulesLearner(TreeLearner(max_depth=2))(
        data.transform(Domain(HEART.domain.attributes, data.domain.class_var, data.domain.metas))
    ),
    "card": rules.ScoreCardLearner(rules.GivenRulesLearner(TEXT)),
    "stability": lambda data: rules.rule_stability(rules.GivenRulesLearner(TEXT), data, 2).model,
    "estimator": estimated,
}


@pytest.mark.parametrize("kind", MAKERS)
def test_no_pickle_export_or_printout_has_a_cell(kind, tmp_path):
    made = MAKERS[kind](planted())
    model = getattr(made, "model_", made)
    assert "amount (row 1)" in model.notes[-1] and "card" not in model.notes[-1]
    rules.to_workbook(model, tmp_path / "rules.xlsx", rows=1)
    with zipfile.ZipFile(tmp_path / "rules.xlsx") as book:
        saved = [pickle.dumps(made), *map(book.read, book.namelist())]
    texts = [str(model), model._repr_html_(), rules.to_json(model), rules.to_python(model)]
    texts += [rules.to_sql(model, "t", dialect) for dialect in ("sqlite", "duckdb", "postgresql")]
    assert not [file[:80] for file in saved + [t.encode() for t in texts] if MARK.encode() in file]
    again = pickle.loads(pickle.dumps(model))
    for data in planted(), table_to_frame(HEART):
        assert np.array_equal(again.firing(data), model.firing(data))
        if kind != "numeric":
            assert np.array_equal(again(data, again.Probs), model(data, model.Probs))


def test_a_pickle_keeps_the_categories_of_used_columns_and_of_small_ones():
    data = planted()
    model = rules.GivenRulesLearner(f'visitor = "{PLANTED["name"][3]}" -> 1', "vote")(data)
    again = pickle.loads(pickle.dumps(model))
    assert again.coverage(pd.DataFrame({"visitor": PLANTED["name"]})).sum() == 1
    assert again.domain["thal"].values == data.domain["thal"].values
    assert not again.domain["doctor"].values and model.domain["doctor"].values


class TestReports(WidgetTest):
    def test_no_report_or_message_has_a_cell(self):
        learner = self.create_widget(OWCN2EVC, {"rule_limit": "fixed", "max_rules": 2})
        self.send_signal(learner.Inputs.data, planted(), widget=learner)
        model = self.get_output(learner.Outputs.model, widget=learner, wait=120_000)
        assert "amount (row 1)" in str(learner.Warning.doubtful_columns)
        shown = [self.create_widget(OWRuleTable), self.create_widget(OWExportRules)]
        for widget in shown:
            self.send_signal(widget.Inputs.model, model, widget=widget)
        for widget in learner, *shown:
            widget.create_report_html()
            assert "amount (row 1)" in widget.report_html
            assert MARK not in widget.report_html + str(widget.settingsHandler.pack_data(widget))


def test_an_empty_model_names_its_best_rule_only_if_that_lists_no_people():
    rng = np.random.default_rng(0)
    domain = Domain([DiscreteVariable("visitor", PLANTED["name"][:25])], HEART.domain.class_var)
    data = Table.from_numpy(domain, rng.integers(0, 25, (200, 1)), rng.integers(0, 2, 200))
    model = rules.CN2EVCUnorderedLearner()(data)
    [note] = model.notes
    assert "The best has a chance probability" in note and MARK not in note

    model.notes = [
        note.replace("has a", f"is IF visitor = {PLANTED['name'][0]} THEN y = 1, with a")
    ]
    older = object.__new__(type(model))
    older.__setstate__(model.__getstate__() | {"format_version": 2, "domain": domain})
    first = rules.to_json(model).replace('"version": 3', '"version": 1')
    assert older.notes == rules.from_json(first).notes == [note]
