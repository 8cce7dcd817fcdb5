from itertools import combinations

import pytest
from Orange.data import DiscreteVariable

from orangecontrib.rules.model import Missing, ValueSet
from orangecontrib.rules.widgets.kit import files
from orangecontrib.rules.widgets.kit.drawing import text_width
from orangecontrib.rules.widgets.nomogram.export import paper_style
from orangecontrib.rules.widgets.nomogram.parts.marks import MarkLabels
from orangecontrib.rules.widgets.nomogram.scale import Scale
from tests.nomogram_models import clinic, model_of

AIRPORT = DiscreteVariable("airport", [f"A{index}" for index in range(80)])
TEXTS = {
    "ages": lambda n: f"> {30 + 2 * n} to {32 + 2 * n}",
    "billions": lambda n: f"> {15 + n}00000000 to {16 + n}00000000",
    "dates": lambda n: f"> {1990 + n}-01-31 to {1991 + n}-01-31",
    "names": lambda n: f"a rather long category {n}",
}


@pytest.fixture(scope="module")
def style():
    with files.application():
        yield paper_style(Scale(clinic(), 1))


@pytest.mark.parametrize("n_marks", [2, 5, 14, 40])
@pytest.mark.parametrize("kind", TEXTS)
def test_crowded_labels_stay_apart_and_whole(style, kind, n_marks):
    marks = [(400 + index, TEXTS[kind](index)) for index in range(n_marks)]
    placed = sorted(MarkLabels(marks, style, 100, 600).placed, key=lambda label: label.mark)
    assert len(placed) == n_marks
    for label, (x, text) in zip(placed, marks):
        assert label.mark == x and label.text.text.split() == text.split()
        assert label.text.width > max(text_width(word, style.small) for word in text.split()) - 1
        assert label.box.left() > 99 and label.box.right() < 601
    for first, second in combinations(placed, 2):
        assert not first.box.adjusted(0.1, 0, -0.1, 0).intersects(second.box)


def marks_of(*conditions):
    model = model_of([([c], 1, 1.0 + n) for n, c in enumerate(conditions)], features=[AIRPORT])
    return [mark.text for mark in Scale(model, 1, by_column=True).marks[0]]


def test_the_largest_group_of_many_categories_is_all_others():
    few = ValueSet(AIRPORT, frozenset({3, 5}))
    assert marks_of(few) == ["all others", "A3, A5"]
    assert marks_of(ValueSet(AIRPORT, frozenset(range(1, 80)))) == ["A0", "all others"]
    assert marks_of(few, Missing(AIRPORT)) == ["all others", "A3, A5", "unknown"]
