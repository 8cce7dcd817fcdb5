"""The Rule Table's columns: what the rules say, what training found, and what new data shows."""

from collections.abc import Callable, Iterable

import numpy as np

from ...analysis.drift import RuleDrift
from ...model import FirstMatch, Rule, RuleModel
from ...model.display import fixed, row_count
from ...model.text import spell_name
from ..common.rule_order import by_cuts
from ..kit.colors import class_colors
from ..kit.sheet import Cell, Column
from .looks import BarColumn, ConditionsColumn, DistributionColumn, WrappedColumn

_MOVED = "▲ or ▼ marks a move from training that is more than chance."


def rule_columns(model: RuleModel) -> list[Column]:
    """Each rule's number, conditions and class."""
    outcome, colors = model.outcome, class_colors(model.domain.class_var)
    if model.default_rule:
        otherwise = Cell("Otherwise (no other rule covers the row)")
    else:
        classes = map(spell_name, outcome.outputs)
        *pairs, last = (f"{fixed(b)} for {name}" for name, b in zip(classes, model.intercepts))
        parts = "Intercepts:", *(f"{pair}," for pair in pairs), last
        otherwise = Cell(" ".join(parts), parts=parts)
    order = "The rule's place in the model."
    if isinstance(model.resolution, FirstMatch):
        order += " The first rule that covers a row decides it."
    numbers = [Cell(str(n + 1), n) for n in range(len(model.rules))]
    then = f"THEN {spell_name(model.domain.class_var.name)} = "
    outputs = [
        Cell(name, index, color=colors[index], copied=then + spell_name(name))
        for index, name in enumerate(outcome.outputs)
    ]
    return [
        Column("order", "#", order, numbers, highest_first=False),
        ConditionsColumn(
            "conditions",
            "IF conditions",
            "A rule covers the rows that meet all its conditions.",
            [*map(_conditions, model.rules), otherwise],
        ),
        WrappedColumn(
            "class",
            f"THEN\n{outcome.output_title}",
            f"The {outcome.output_title} that the rule speaks for.",
            [outputs[rule.target] for rule in model.rules_with_default],
        ),
    ]


def model_columns(model: RuleModel) -> list[Column]:
    outcome = model.outcome
    summaries = [outcome.summary(rule) for rule in model.rules_with_default]
    observed, expected, base = ((title.replace(" ", "\n"), tip) for title, tip in outcome.columns)
    # The intercepts count for all rows.
    footer = model.default_rule.distribution if model.default_rule else outcome.counts
    tallies = [*(rule.distribution for rule in model.rules), footer]
    return [
        *rule_columns(model),
        *_weight_columns(model),
        *([] if model.stability is None else [recurrence_column(model)]),
        Column(
            "coverage",
            "Coverage",
            "How many of the training rows the rule covers, and their share of all.",
            [_coverage(outcome.size(tally), outcome.size(outcome.counts)) for tally in tallies],
            detail_title="Coverage %",
        ),
        DistributionColumn(
            "distribution",
            "Distribution",
            "The classes of the training rows that the rule covers. "
            "Sorts by the share of the first class.",
            [_distribution(model, tally) for tally in tallies],
        ),
        Column("accuracy", *observed, [_figure(summary.observed) for summary in summaries]),
        Column("corrected accuracy", *expected, [_figure(s.expected) for s in summaries]),
        Column(
            "lift",
            *base,
            [_base_rate(summary.base, summary.expected) for summary in summaries],
            detail_title="Lift",
            detail_name="lift",
        ),
    ]


def recurrence_column(model: RuleModel) -> Column:
    stability = model.stability
    return BarColumn(
        "recurrence",
        "Recurrence",
        f"In how many of {len(stability.refits)} refits, each on half of the rows, a similar rule "
        "came back.",
        _bars(model, stability.recurrence, "{:.0%}".format),
        is_fraction=True,
    )


def data_columns(drift: RuleDrift, total: float) -> list[Column]:
    """`total` is the weight of all the rows."""
    coverages = [
        _coverage(n, total, moved) for n, moved in zip(drift.coverage, drift.coverage_moved)
    ]
    return [
        Column(
            "coverage on data",
            "Coverage\non data",
            f"How many rows of the Data input the rule covers, and their share of all. {_MOVED}",
            [*coverages, _coverage(total, total)][: len(drift.model.rules) + 1],
            detail_title="Coverage on data %",
            moved_title="Coverage moved",
        ),
        Column(
            "accuracy on data",
            "Accuracy\non data",
            f"The rule's accuracy on the Data input, and below it the 95% interval. {_MOVED}",
            [_accuracy(drift, line) for line in range(len(drift.rules))],
            detail_title="95% interval",
            moved_title="Accuracy moved",
        ),
        Column(
            "lift on data",
            "Base rate\non data",
            "The share of the Data input that is in the rule's class. Below it is the lift: how "
            "many times as high the accuracy on data is. Sorts by the lift.",
            [*map(_base_rate, drift.base_rate, drift.accuracy)],
            detail_title="Lift on data",
            detail_name="lift",
        ),
    ]


def _weight_columns(model: RuleModel) -> list[Column]:
    resolution = model.resolution
    if isinstance(resolution, FirstMatch):
        cells = _bars(model, resolution.decided.sum(axis=1), row_count)
        tooltip = "How many training rows the rule is the first to cover."
        return [BarColumn("weight", "Decides", tooltip, cells)]
    cells = _bars(model, (rule.weight for rule in model.rules), fixed)
    if resolution.link is None:
        return [BarColumn("weight", "Votes", "The votes that the rule casts for its class.", cells)]
    unit = resolution.link.unit
    tooltip = f"What the rule adds to its class's score, in {unit}, when it covers a row."
    if model.points is None:
        return [BarColumn("weight", "Weight", tooltip, cells)]
    points = _bars(model, model.points, "{:g}".format)
    return [
        BarColumn("points", "Points", "The rule's points on the score card.", points),
        Column("weight", "Weight", tooltip, cells),
    ]


def _bars(model: RuleModel, values: Iterable[float], text: Callable[[float], str]) -> list[Cell]:
    """A value for each rule, in the colour of its class."""
    colors, pairs = class_colors(model.domain.class_var), zip(model.rules_with_default, values)
    return [Cell(text(value), value, color=colors[rule.target]) for rule, value in pairs]


def _figure(value: float) -> Cell:
    return Cell(fixed(value, 3), value)


def _conditions(rule: Rule) -> Cell:
    parts = tuple(f"AND {c}" if index else str(c) for index, c in enumerate(rule.conditions))
    return Cell(rule.premise, by_cuts(rule), parts=parts, copied=f"IF {rule.premise}")


def _coverage(count: float, total: float, moved: int = 0) -> Cell:
    share = f"{fixed(100 * count / total, 1)}%" if total else ""
    return Cell(row_count(count), count, share, moved=moved)


def _distribution(model: RuleModel, tally: np.ndarray) -> Cell:
    parts = list(zip(model.outcome.outputs, tally, class_colors(model.domain.class_var)))
    tooltip = "\n".join(f"{name}: {row_count(n)}" for name, n, _ in parts if n) or "No rows"
    first = model.outcome.mean(tally, 0)
    return Cell(" : ".join(map(row_count, tally)), first, tooltip=tooltip, parts=parts)


def _base_rate(base: float, accuracy: float) -> Cell:
    lift = accuracy / base if base else np.nan
    return Cell(fixed(base, 3), lift, "" if np.isnan(lift) else fixed(lift))


def _accuracy(drift: RuleDrift, line: int) -> Cell:
    accuracy = drift.accuracy[line]
    if np.isnan(accuracy):
        return Cell(fixed(accuracy))
    # Two decimals would say little about a rare class, or about many rows.
    decimals = 2 if drift.high[line] - drift.low[line] > 0.05 else 3
    interval = f"{fixed(drift.low[line], decimals)}–{fixed(drift.high[line], decimals)}"
    tooltip = f"{accuracy - drift.rules[line].quality:+z.3f} from the corrected accuracy"
    moved = drift.accuracy_moved[line]
    return Cell(fixed(accuracy, 3), accuracy, interval, moved=moved, tooltip=tooltip)
