"""A model as Python source that needs only the standard library."""

from importlib.resources import files
from typing import Any

from .. import standalone
from ..links import Formula
from ..rule_model import RuleModel
from .scoring import headline, plain, scorer_of, written

_USE = """\
# The row is a dict by column name, with None for an unknown value.
# The rules are at the end of this file.
"""
_OF_CLASSES = "# predict_proba(row) gives each class's probability, and predict(row) the class.\n"
_WIDTH = 100


def to_python(model: RuleModel) -> str:
    """A module's source, with `predict(row)` and `predict_proba(row)` for a row as a dict.

    That of a score card also has `total_points(row)`, and that of a number only `predict(row)`.
    A model with a credit score also has `credit_score(row)`.
    """
    model = plain(model)
    scorer, formula = scorer_of(model), model.resolution.formula
    source = files(standalone.__package__).joinpath("standalone.py").read_text(encoding="utf-8")
    source = source[source.index("\nfrom __future__") :].replace("  # noqa: UP017", "")
    if formula:
        source = source.replace("from math import ", "from math import exp, ") + _function(formula)
        scorer = scorer._replace(formula=_Name("from_scores"))  # type: ignore[arg-type]
    # A comment in the first two lines could be taken to name the file's encoding.
    return (
        '"""A rule model that needs only the standard library."""\n\n'
        + "".join(f"# {line}\n" for line in headline(model))
        + (_OF_CLASSES if scorer.has_classes else "# predict(row) gives the predicted number.\n")
        + _USE
        + source
        + f"\n\nMODEL = {_spelled(scorer, '')}\n"
        + "predict = MODEL.predict\n"
        + "predict_proba = MODEL.predict_proba\n" * scorer.has_classes
        + "total_points = MODEL.total_points\n" * (model.points is not None)
        + "credit_score = MODEL.credit_score\n" * (model.credit_scale is not None)
    )


class _Name(str):
    __repr__ = str.__str__  # with no quotes


def _function(formula: Formula) -> str:
    def value(name: str) -> str:
        return {"prior": "MODEL.prior[k]", "sign": "(2 * k - 1)"}.get(name, f"{name}[k]")

    lines = ["def from_scores(score: list[float]) -> list[float]:", "outputs = range(len(score))"]
    for name, expression in formula:
        lines.append(f"{name} = [{written(expression, value, '{}({})'.format)} for k in outputs]")
    return "\n\n" + "\n    ".join([*lines, f"return {name}"]) + "\n"


def _spelled(value: Any, indent: str, label: str = "") -> str:
    """Python for nested tuples, on one line where that fits. Default values are left out."""
    if not isinstance(value, tuple):
        return label + repr(value)
    inner, names = indent + "    ", getattr(value, "_fields", None)
    if names:
        label, defaults = label + type(value).__name__, value._field_defaults  # type: ignore[attr-defined]
        given = [(n, v) for n, v in zip(names, value) if n not in defaults or v != defaults[n]]
        items = [_spelled(item, inner, f"{name}=") for name, item in given]
    else:
        items = [_spelled(item, inner) for item in value]
    line = f"{label}({', '.join(items)}{',' * (len(items) == 1 and not names)})"
    if len(indent + line) < _WIDTH and "\n" not in line:
        return line
    return f"{label}(\n" + "".join(f"{inner}{item},\n" for item in items) + f"{indent})"
