import pytest
from Orange.data import ContinuousVariable, DiscreteVariable, Domain

from orangecontrib.rules.model.reading.completion import Completions

DOMAIN = Domain(
    [
        DiscreteVariable("Cap Shape", ("flat", "flat and wide", "convex")),
        ContinuousVariable("x > 5"),
        ContinuousVariable("age"),
    ],
    DiscreteVariable("Class", ("no", "none")),
)


@pytest.mark.parametrize(
    ("text", "completed"),
    [
        ("1. if c", ["1. if Cap Shape"]),
        ("sh", ["Cap Shape"]),
        ("age > 1 & x", ['age > 1 & "x > 5"']),
        ('IF "x >', ['IF "x > 5"']),
        ("3 < a", ["3 < age"]),
        ("capshape=f", ["capshape=flat", 'capshape="flat and wide"']),
        ("Cap Shape in {flat, c", ["Cap Shape in {flat, convex"]),
        ('"x > 5" > 3 t', ['"x > 5" > 3 THEN']),
        ("age is missing a", ["age is missing AND"]),
        ("age > 1 -> ", ["age > 1 -> Class = no", "age > 1 -> Class = none"]),
        ("ELSE class = non", ["ELSE class = none"]),
        *((whole, []) for whole in ("if", "age > ", "age > 1 -> no", "ELSE Class = no", "# a")),
    ],
)
def test_completions(text, completed):
    start, choices = Completions(DOMAIN).after(text)
    assert [text[:start] + choice for choice in choices] == completed
