"""The Rule Table's columns: what the rules say, what training found, and what new data shows."""

import numpy as np

from ...analysis.drift import RuleDrift
from ...model import FirstMatch, Rule, RuleModel, Vote
from ...model.display import fixed, row_count
from ...model.text import spell_name
from ..common.rule_order import by_cuts
from .cells import Cell, Column, Look
from .sheet import lines_of

_MOVED = "▲ or ▼ marks a move from training that is more than chance."


def rule_columns(model: RuleModel) -> list[Column]:
    """Each rule's number, conditions and class."""
    if model.default_rule:
        otherwise = Cell("Otherwise (no other rule covers the row)")
    else:
        classes = map(spell_name, model.domain.class_var.values)
        *pairs, last = (f"{fixed(b)} for {name}" for name, b in zip(classes, model.intercepts))
        parts = "Intercepts:", *(f"{pair}," for pair in pairs), last
        otherwise = Cell(" ".join(parts), parts=parts)
    order = "The rule's place in the model."
    if isinstance(model.resolution, FirstMatch):
        order += " The first rule that covers a row decides it."
    return [
        Column("order", "#", order, [Cell(str(n + 1), n) for n in range(len(model.rules))]),
        Column(
            "conditions",
            "IF conditions",
            "A rule covers the rows that meet all its conditions.",
            [*map(_conditions, model.rules), otherwise],
            Look.CONDITIONS,
        ),
        Column(
            "class",
            "THEN\nclass",
            "The class that the rule speaks for.",
            [Cell(rule.class_name, rule.target) for rule in model.rules_with_default],
            Look.CLASS,
        ),
    ]


def model_columns(model: RuleModel) -> list[Column]:
    rules, total = model.rules_with_default, model.class_counts.sum()
    return [
        *rule_columns(model),
        *_weight_columns(model),
        *([] if model.stability is None else [recurrence_column(model)]),
        Column(
            "coverage",
            "Coverage",
            "How many of the training rows the rule covers, and their share of all.",
            [_coverage(rule.coverage, total) for rule in lines_of(model)],
            detail_title="Coverage %",
        ),
        Column(
            "distribution",
            "Distribution",
            "The classes of the training rows that the rule covers. "
            "Sorts by the share of the first class.",
            [*map(_distribution, lines_of(model))],
            Look.DISTRIBUTION,
        ),
        Column(
            "accuracy",
            "Raw\naccuracy",
            "The share of the covered training rows that are in the rule's class.",
            [Cell(fixed(rule.accuracy, 3), rule.accuracy) for rule in rules],
        ),
        Column(
            "corrected accuracy",
            "Corrected\naccuracy",
            "The accuracy to expect on new rows, with good or bad luck taken off the raw one.",
            [Cell(fixed(rule.quality, 3), rule.quality) for rule in rules],
        ),
        Column(
            "lift",
            "Base\nrate",
            "The share of all training rows that are in the rule's class. Below it is the lift: "
            "how many times as high the corrected accuracy is. Sorts by the lift.",
            [_base_rate(model.base_rate(rule), rule.quality) for rule in rules],
            detail_title="Lift",
            detail_name="lift",
        ),
    ]


def recurrence_column(model: RuleModel) -> Column:
    stability = model.stability
    return Column(
        "recurrence",
        "Recurrence",
        f"In how many of {len(stability.refits)} refits, each on half of the rows, a like rule "
        "came back.",
        [Cell(f"{share:.0%}", share) for share in stability.recurrence],
        Look.SHARE,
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
    if isinstance(model.resolution, FirstMatch):
        cells = [Cell(row_count(count), count) for count in model.resolution.decided.sum(axis=1)]
        tooltip = "How many training rows the rule is the first to cover."
        return [Column("weight", "Decides", tooltip, cells, Look.WEIGHT)]
    cells = [Cell(fixed(rule.weight), rule.weight) for rule in model.rules]
    if isinstance(model.resolution, Vote):
        tooltip = "The votes that the rule casts for its class."
        return [Column("weight", "Votes", tooltip, cells, Look.WEIGHT)]
    tooltip = "What the rule adds to its class's score, in log odds, when it covers a row."
    if model.points is None:
        return [Column("weight", "Weight", tooltip, cells, Look.WEIGHT)]
    points = [Cell(f"{count:g}", count) for count in model.points]
    return [
        Column("points", "Points", "The rule's points on the score card.", points, Look.WEIGHT),
        Column("weight", "Weight", tooltip, cells),
    ]


def _conditions(rule: Rule) -> Cell:
    parts = tuple(f"AND {c}" if index else str(c) for index, c in enumerate(rule.conditions))
    return Cell(rule.premise, by_cuts(rule), parts=parts)


def _coverage(count: float, total: float, moved: int = 0) -> Cell:
    share = f"{fixed(100 * count / total, 1)}%" if total else ""
    return Cell(row_count(count), count, share, moved=moved)


def _distribution(rule: Rule) -> Cell:
    first = rule.distribution[0] / rule.coverage if rule.coverage else np.nan
    counts = zip(rule.domain.class_var.values, rule.distribution)
    tooltip = "\n".join(f"{name}: {row_count(n)}" for name, n in counts if n) or "No rows"
    return Cell(" : ".join(map(row_count, rule.distribution)), first, tooltip=tooltip)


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
