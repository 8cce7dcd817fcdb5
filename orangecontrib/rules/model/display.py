"""A model as text, as HTML and as an Orange table."""

from html import escape
from typing import Protocol

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from .resolutions import Resolution
from .rule import Rule
from .text import spell_name

_HEADER = ("weight", "coverage", "accuracy", "corrected", "base", "rule")


class Shown(Protocol):
    """What is shown of a `RuleModel`, which prints itself through this module."""

    name: str
    domain: Domain
    rules: list[Rule]
    default_rule: Rule | None
    resolution: Resolution
    notes: list[str]

    @property
    def threshold(self) -> tuple[float, int] | None: ...

    def base_rate(self, rule: Rule) -> float: ...


def fixed(value: float, decimals: int = 2) -> str:
    """A number with so many decimals: never "-0.00", and a dash for NaN."""
    return "–" if np.isnan(value) else f"{value:z.{decimals}f}"


def row_count(value: float) -> str:
    """A count of rows, which row weights can make a fraction."""
    return fixed(value, 0 if abs(value - round(value)) < 1e-6 else 2)


def summary(model: Shown) -> str:
    count = len(model.rules)
    rules = "1 rule" if count == 1 else f"{count or 'No'} rules"
    return f"{rules} for {spell_name(model.domain.class_var.name)} ({model.resolution.name})"


def as_text(model: Shown) -> str:
    lines = [summary(model)]
    rows = _rows(model)
    if rows:
        rows.insert(0, _HEADER)
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines += ["  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows]
    return "\n".join(lines + _footer(model))


def as_html(model: Shown) -> str:
    def line(cells: tuple[str, ...], tag: str) -> str:
        sides = ["right"] * (len(cells) - 1) + ["left"]
        row = (f'<{tag} style="text-align:{s}">{escape(c)}</{tag}>' for s, c in zip(sides, cells))
        return f"<tr>{''.join(row)}</tr>"

    body = "".join(line(row, "td") for row in _rows(model))
    footer = "".join(f"<p>{escape(text)}</p>" for text in _footer(model))
    return (
        f"<table><caption>{escape(summary(model))}</caption>"
        f"<thead>{line(_HEADER, 'th')}</thead><tbody>{body}</tbody></table>{footer}"
    )


def as_table(model: Shown, on_data: tuple[np.ndarray, np.ndarray] | None = None) -> Table:
    """`on_data` is each rule's coverage and class counts on another table."""
    rules, classes = model.rules, model.domain.class_var.values
    columns: dict[str, list[float]] = {
        "weight": [rule.weight for rule in rules],
        "conditions": [len(rule.conditions) for rule in rules],
        "coverage": [rule.coverage for rule in rules],
        "accuracy": [rule.accuracy for rule in rules],
        "corrected accuracy": [rule.quality for rule in rules],
    }
    for index, value in enumerate(classes):
        columns[f"count ({value})"] = [rule.distribution[index] for rule in rules]
    if on_data is not None:
        covered, counts = on_data
        columns["coverage on data"] = list(covered)
        columns["accuracy on data"] = [
            row[rule.target] / row.sum() if row.sum() else np.nan
            for rule, row in zip(rules, counts)
        ]
    domain = Domain(
        [DiscreteVariable("class", classes), *map(ContinuousVariable, columns)],
        # As features, the last two would pass through a saved Select Columns into its plot.
        metas=[StringVariable("rule"), ContinuousVariable("base rate"), ContinuousVariable("lift")],
    )
    X = np.column_stack([[rule.target for rule in rules], *columns.values()]).astype(float)
    base = np.array([model.base_rate(rule) for rule in rules])
    lift = columns["corrected accuracy"] / np.where(base, base, np.nan)
    metas = np.array([[str(rule) for rule in rules], base, lift], dtype=object).T
    table = Table.from_numpy(domain, X, metas=metas)
    table.name = model.name
    return table


def _rows(model: Shown) -> list[tuple[str, ...]]:
    def cells(rule: Rule, weight: str) -> tuple[str, ...]:
        shares = rule.accuracy, rule.quality, model.base_rate(rule)
        return weight, row_count(rule.coverage), *(fixed(s, 3) for s in shares), str(rule)

    rows = [cells(rule, fixed(rule.weight)) for rule in model.rules]
    return rows if model.default_rule is None else [*rows, cells(model.default_rule, "default")]


def _footer(model: Shown) -> list[str]:
    classes = [spell_name(name) for name in model.domain.class_var.values]
    lines = []
    if model.resolution.is_log_odds:
        pairs = zip(classes, model.resolution.intercepts)
        lines.append("Intercepts: " + ", ".join(f"{fixed(b)} for {name}" for name, b in pairs))
    if model.threshold is not None:
        probability, target = model.threshold
        lines.append(f"Threshold: {classes[target]} from a probability of {probability:.4g} up.")
    return lines + model.notes
