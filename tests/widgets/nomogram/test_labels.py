import pytest
from Orange.data import Table
from Orange.preprocess import Discretize, Normalize
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.rules import GivenRulesLearner, labelled, save_nomogram
from tests.labels import with_marks
from tests.nomogram_models import clinic, patients
from tests.widgets.nomogram.test_export import words_of
from tests.widgets.nomogram.user import NomogramUser

LONG = "Daily dose of the <b>first</b> drug that was given, as it stands in the ward's book"
MARKS = {
    "age": {"label": "Age", "unit": "years"},
    "dose": {"label": LONG, "unit": "mg"},
    "ill": {"label": "Illness"},
}


def drawn(tmp_path, model, **options):
    save_nomogram(model, tmp_path / "a.svg", **options)
    return " ".join(words_of(tmp_path / "a.svg").split())


class TestLabels(NomogramUser, WidgetTest):
    def test_labels_that_only_the_data_has(self):
        self.send(self.model, with_marks(self.data, MARKS))
        assert self.line(0).label.text.replace("\xa0", " ") == "Age > 50 years"
        assert f"{LONG} ≤\xa05\xa0mg" in self.line(3).label.text
        assert "The model predicts Illness = yes" in self.words
        assert "Age is 55 years" in self.words
        assert self.widget.panel._labels["age"].text() == "Age (years)"
        assert self.widget.panel._labels["dose"].text().split() == [*LONG.split(), "(mg)"]
        self.widget.create_report_html()
        assert "<b>first" not in self.widget.report_html
        assert "Illness = yes" in self.widget.report_html
        assert self.output().domain[0].name == "1: IF age > 50 THEN ill = yes"
        self.type_value("age", "")
        assert "Age is unknown" in self.words

        self.send(self.model, self.data)
        assert "Illness" not in self.words

    def test_a_warning_of_other_units(self):
        model = labelled(self.model, with_marks(self.data, MARKS))
        self.send(model, with_marks(self.data, {"age": {"unit": "months"}}))
        assert "'age' in months" in str(self.widget.Warning.other_units)
        assert "years" in self.line(0).label.text


def test_a_saved_case_takes_its_rows_labels(tmp_path):
    words = drawn(tmp_path, clinic(), row=with_marks(patients(clinic()), MARKS)[0])
    for text in ("Age > 50 years", "Age = 55 years", f"{LONG} ≤ 5 mg", "Illness = yes →"):
        assert text in words


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "rule", "on_screen"),
    [
        (Normalize(), "age (rescaled) > 0 -> 1", "Age (rescaled)"),
        (Discretize(), None, "Age (years)"),
    ],
)
def test_the_blank_has_the_raw_columns_units(tmp_path, step, rule, on_screen):
    plain = Table("saheart")
    data = step(plain)
    model = GivenRulesLearner(rule or f'age = "{data.domain["age"].values[-1]}" -> 1')(data)
    model = labelled(model, with_marks(plain, {**MARKS, "chd": {"label": "Heart disease"}}))
    screen = drawn(tmp_path, model, by_column=True)
    assert on_screen in screen
    assert ("years" in screen) == (rule is None)
    blank = drawn(tmp_path, model, by_column=True, blank=True)
    assert "Age (years)" in blank
    assert "Nomogram for Heart disease = 1" in blank


@pytest.mark.slow
def test_a_number_has_its_unit(tmp_path):
    data = with_marks(Table("palmer-penguins"), {"body_mass_g": {"label": "Mass", "unit": "g"}})
    model = GivenRulesLearner("species = Gentoo -> higher")(data)
    assert "the row's Mass is 3,750 g." in drawn(tmp_path, model, row=data[0])
    assert "Predicted Mass (g)" in drawn(tmp_path, model, blank=True)


@pytest.mark.slow
def test_a_time_and_an_event_have_theirs(tmp_path):
    data = Table("heart-attack")
    model = GivenRulesLearner("age > 70 -> higher")(data)
    data = with_marks(data, {"days": {"label": LONG, "unit": "d"}, "died": {"label": "Death"}})
    words = drawn(tmp_path, model, row=data[0], times=365)
    for text in ("Death = yes by 365 d", "Risk by 365 d", f"{LONG} (d)", "censored at 2178 d."):
        assert text in words
    blank = drawn(tmp_path, labelled(model.at_time(365), data), blank=True)
    assert "Nomogram for Death = yes by 365 d" in blank
