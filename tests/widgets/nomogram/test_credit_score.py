import math
import re

import pytest
from Orange.data import Table
from Orange.widgets.tests.base import WidgetTest
from pytest import approx

from orangecontrib.rules import Case, GivenRulesLearner, score_card
from orangecontrib.rules.widgets.kit import files
from orangecontrib.rules.widgets.nomogram.export import paper_style
from orangecontrib.rules.widgets.nomogram.parts.blank import Page, RulerRow
from orangecontrib.rules.widgets.nomogram.scale import Scale
from tests.nomogram_models import clinic, patients
from tests.widgets.nomogram.test_labels import drawn
from tests.widgets.nomogram.user import NomogramUser


def by_hand(good, base=600, odds=50, doubling=20):
    return base + doubling * math.log2(good / (1 - good) / odds)


class TestCreditBox(NomogramUser, WidgetTest):
    def choose(self, text):
        self.widget.credit_combo.setCurrentText(text)
        self.widget.credit_combo.activated.emit(self.widget.credit_combo.currentIndex())

    def sent(self):
        return self.get_output(self.widget.Outputs.model, widget=self.widget)

    def test_the_screen_the_report_and_the_output_have_one_score(self):
        self.send(self.model, self.data)
        self.choose("no")
        self.widget.credit_spins["doubling"].setValue(40)
        score = by_hand(self.model(self.data, self.model.Probs)[0, 0], doubling=40)
        assert self.sent().credit_score(self.data)[0] == approx(score)
        assert self.totals.total * self.view.chart.scale.factor == approx(score)
        assert f"The credit score is {score:.0f}. A score of 600" in self.words
        self.widget.create_report_html()
        assert "−115<" in self.widget.report_html  # 2 × 40 / ln 2
        assert self.widget.target_combo.currentText() == "no"

        self.open(**self.widget.settingsHandler.pack_data(self.widget))
        self.send(self.model, self.data)
        assert self.sent().credit_scale == (0, 600, 50, 40)
        self.choose("None")
        assert self.sent() is self.model
        assert self.widget.target_combo.isEnabled()

    def test_a_change_starts_from_the_models_own_score(self):
        model = self.model.with_credit_score(good="yes", base=200, odds=3, doubling=15)
        self.send(model)
        assert self.sent() is model
        self.widget.credit_spins["base"].setValue(300)
        assert self.sent().credit_scale == (1, 300, 3, 15)

    def test_it_keeps_the_cut_off(self):
        self.send(self.model)
        self.widget.move_cut_off(0.2)
        self.choose("no")
        assert (self.sent().threshold, self.sent().credit_scale.good) == ((0.2, 1), 0)

    def test_models_that_cannot_have_it_say_why(self):
        self.open(credit_class="no")
        for model, cause in (clinic("vote"), "log odds"), (clinic(classes=("a", "b")), "lacks"):
            self.send(model)
            assert cause in str(self.widget.Warning.no_credit_score)
            assert self.sent() is model

    def test_many_classes(self):
        model = clinic(classes=("no", "yes", "maybe"))
        self.open(credit_class="maybe")
        self.send(model, patients(model))
        assert f"score is {by_hand(self.case.probabilities[2]):.0f}." in self.words

    @pytest.mark.slow
    def test_a_time_to_an_event_has_it_at_the_horizon(self):
        data = Table("heart-attack")
        model = GivenRulesLearner("age > 70 -> higher")(data)
        self.open(credit_class="no", times=[365])
        self.send(model, data)
        score = by_hand(1 - model.risk(data[:1], 365)[0])
        assert self.sent().credit_score(data[:1]) == approx([score])
        assert f"score is {score:.0f}." in self.words


@pytest.mark.parametrize("good", ["no", "yes"])
@pytest.mark.parametrize("by_column", [False, True])
@pytest.mark.parametrize("blank", [False, True])
def test_the_start_and_the_lines_add_up_to_the_score(good, by_column, blank):
    model = clinic().with_credit_score(good=good)
    scale, data = Scale(model, 1, True, by_column, blank=blank), patients(model)
    for row, score in zip(data, model.credit_score(data)):
        total = scale.starts + scale.sums(scale.places(Case.of_row(model, row)))
        assert total[scale.target] * scale.factor == approx(score)


def test_the_card_and_the_blank_start_where_they_should(tmp_path):
    model = clinic().with_credit_score(good="no")
    bare, worst = (by_hand(1 / (1 + math.exp(lead))) for lead in (-0.5, -0.5 + 2 + 1 + 0.5))
    assert re.search(rf"Start with</td><td[^>]*>\+?{bare:.0f}<", score_card(model))
    assert f"Start with {worst:.0f} points" in drawn(tmp_path, model, blank=True)


@pytest.mark.slow
@pytest.mark.parametrize("target", [0, 1])
def test_a_score_that_is_no_sum_has_a_ruler_that_agrees_with_the_risks(target):
    model = GivenRulesLearner("age > 70 -> higher\nheart_failure = yes -> higher")
    model = model(Table("heart-attack")).at_time(365).with_credit_score(good="no")
    scale = Scale(model, target, True, blank=True)
    with files.application():
        parts = Page(scale, [0, 1], paper_style(scale), 900).parts("")
        *_, risks, scores = (part.ruler for part in parts if isinstance(part, RulerRow))
    assert len(scores.ticks) > 2
    for x, label in scores.ticks:
        chance = scale.link.value(risks.axis.value(x))
        assert by_hand(1 - chance if target else chance) == approx(float(label))
