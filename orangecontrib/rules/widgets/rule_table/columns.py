"""The Rule Table's columns: what the rules say, what training found, and what new data shows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from ...analysis.drift import RuleDrift
from ...model import FirstMatch, Rule, RuleModel
from ...model.display import fixed, row_count
from ...model.outcomes import Classes, Outcome, Survival
from ...model.resolutions import RiskByTotal
from ...model.text import spell_name
from ..common.rule_order import by_cuts
from ..common.text import count_spelling
from ..kit.colors import class_colors
from ..kit.sheet import Cell, Column
from .looks import BarColumn, ConditionsColumn, DistributionColumn, WrappedColumn

Spelling = Callable[[float], str]

_LONGEST_NAME = 14
_MOVED = "▲ or ▼ marks a move from training that is more than chance."


def rule_columns(model: RuleModel) -> list[Column]:
    """Each rule's number, conditions and class."""
    outcome, colors = model.outcome, class_colors(model.domain.class_var)
    has_classes = isinstance(outcome, Classes)
    if model.default_rule:
        otherwise = Cell("Otherwise (no other rule covers the row)")
    elif isinstance(outcome, Survival):
        link = model.hazards.link_at(min(outcome.horizon, model.hazards.baseline.last))
        bare = f"If no rule fires, the risk is {outcome.spell(link.value(model.intercepts[0]))}"
        otherwise = Cell(f"All rows. {bare}", copied=f"# All rows. {bare}")
    elif isinstance(card := model.resolution, RiskByTotal):
        name = outcome.outputs[card.target]
        bare = f"All rows. If no rule fires, the risk of {name} is {card.risks[0]:.1%}"
        otherwise = Cell(bare, copied="# " + " ".join(bare.split()))
    elif not has_classes:
        intercept = outcome.spell(model.intercepts[0])
        # Rule Editor skips a pasted row that begins so, whatever follows.
        copied = f"Intercepts: {intercept.replace(',', '')}"
        otherwise = Cell(f"Intercept: {intercept}", copied=copied)
    else:
        classes = map(spell_name, outcome.outputs)
        *pairs, last = (f"{fixed(b)} for {name}" for name, b in zip(classes, model.intercepts))
        parts = "Intercepts:", *(f"{pair}," for pair in pairs), last
        otherwise = Cell(" ".join(parts), parts=parts)
    order = "The rule's place in the model."
    if isinstance(model.resolution, FirstMatch):
        order += " The first rule that covers a row decides it."
    numbers = [Cell(str(n + 1), n) for n in range(len(model.rules))]
    outputs = [
        Cell(name, index, color=colors[index], copied=f"THEN {outcome.conclusion(index)}")
        for index, name in enumerate(outcome.targets)
    ]
    subject = outcome.output_title
    if not has_classes:
        subject = f"{short_name(outcome.name, 'the target')} is"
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
            f"THEN\n{subject}",
            f"The {outcome.output_title} that the rule speaks for.",
            [outputs[rule.target] for rule in model.rules_with_default],
        ),
    ]


def model_columns(model: RuleModel, odds: Column | None = None) -> list[Column]:
    outcome = model.outcome
    summaries = [outcome.summary(rule) for rule in model.rules_with_default]
    observed, expected, base = ((title.replace(" ", "\n"), tip) for title, tip in outcome.columns)
    if isinstance(outcome, Survival):
        observed = f"Risk by\n{_horizon(outcome)}", observed[1]
    # The intercepts count for all rows.
    footer = model.default_rule.distribution if model.default_rule else outcome.counts
    tallies = [*(rule.distribution for rule in model.rules), footer]
    counts = [*map(count_spelling, model.rules), row_count]
    if model.event_by:  # estimates, which are never whole
        counts = [partial(fixed, decimals=0)] * len(counts)
    total = outcome.size(outcome.counts)
    return [
        *rule_columns(model),
        *_weight_columns(model),
        *filter(None, [odds]),
        *([] if model.stability is None else [recurrence_column(model)]),
        Column(
            "coverage",
            "Coverage",
            "How many of the training rows the rule covers, and their share of all.",
            [_coverage(outcome.size(t), total, count) for t, count in zip(tallies, counts)],
            detail_title="Coverage %",
        ),
        *_distribution_columns(model, tallies, counts),
        Column("accuracy", *observed, [_figure(outcome, s.observed) for s in summaries]),
        Column("corrected accuracy", *expected, [_figure(outcome, s.expected) for s in summaries]),
        _base_column(outcome, "lift", *base, [(s.base, s.expected) for s in summaries]),
    ]


def short_name(name: str, otherwise: str) -> str:
    name = " ".join(name.split())
    return name if len(name) <= _LONGEST_NAME else otherwise


def _horizon(outcome: Survival) -> str:
    return f"{short_name(outcome.time.name, 'time')} = {outcome.horizon:,.12g}"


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
    outcome = drift.model.outcome
    observed, _, base = outcome.titles
    coverages = [
        _coverage(n, total, count_spelling(rule), moved)
        for rule, n, moved in zip(drift.rules, drift.coverage, drift.coverage_moved)
    ]
    base_tooltip = "The mean target of all rows of the Data input."
    if isinstance(outcome, Survival):
        base_tooltip = f"The Kaplan–Meier risk of all rows of the Data input {outcome.by_horizon}."
    elif isinstance(outcome, Classes):
        base_tooltip = (
            "The share of the Data input that is in the rule's class. Below it is the lift: how "
            "many times as high the accuracy on data is. Sorts by the lift."
        )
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
            f"{observed.capitalize()}\non data",
            f"The rule's {observed} on the Data input, and below it the 95% interval. {_MOVED}",
            [_accuracy(drift, line) for line in range(len(drift.rules))],
            detail_title="95% interval",
            moved_title=f"{observed.capitalize()} moved",
        ),
        _base_column(
            outcome,
            "lift on data",
            f"{base.capitalize()}\non data",
            base_tooltip,
            zip(drift.base_rate, drift.accuracy),
        ),
    ]


def _weight_columns(model: RuleModel) -> list[Column]:
    resolution = model.resolution
    if isinstance(resolution, FirstMatch):
        cells = _bars(model, resolution.decided.sum(axis=1), row_count)
        tooltip = "How many training rows the rule is the first to cover."
        return [BarColumn("weight", "Decides", tooltip, cells)]
    cells = _bars(model, (rule.weight for rule in model.rules), model.outcome.spell_weight)
    if resolution.link is None:
        return [BarColumn("weight", "Votes", "The votes that the rule casts for its class.", cells)]
    if not isinstance(model.outcome, Classes):
        tooltip = "What the rule adds to the prediction, in the target's unit. Sorts by its size."
        if isinstance(model.outcome, Survival):
            tooltip = (
                "What the rule multiplies the hazard by, with the other rules held fixed. "
                "1 is no effect. Sorts by strength: 0.5 is as strong as 2."
            )
        cells = [replace(cell, key=abs(cell.key)) for cell in cells]
        return [BarColumn("weight", model.outcome.weight_title.capitalize(), tooltip, cells)]
    unit = resolution.link.unit
    tooltip = f"What the rule adds to its class's score, in {unit}, when it covers a row."
    if model.points is None:
        return [BarColumn("weight", "Weight", tooltip, cells)]
    points = _bars(model, model.points, "{:g}".format)
    column = BarColumn("points", "Points", "The rule's points on the score card.", points)
    if isinstance(resolution, RiskByTotal):  # its risks come from the points alone
        return [column]
    return [column, Column("weight", "Weight", tooltip, cells)]


def _bars(model: RuleModel, values: Iterable[float], text: Spelling) -> list[Cell]:
    """A value for each rule, in the colour of its class."""
    colors, pairs = class_colors(model.domain.class_var), zip(model.rules_with_default, values)
    return [Cell(text(value), value, color=colors[rule.target]) for rule, value in pairs]


def _figure(outcome: Outcome, value: float) -> Cell:
    return Cell(outcome.spell(value), value)


def _conditions(rule: Rule) -> Cell:
    parts = tuple(f"AND {c}" if index else str(c) for index, c in enumerate(rule.conditions))
    return Cell(rule.premise, by_cuts(rule), parts=parts, copied=f"IF {rule.premise}")


def _coverage(count: float, total: float, spell: Spelling = row_count, moved: int = 0) -> Cell:
    share = f"{fixed(100 * count / total, 1)}%" if total else ""
    return Cell(spell(count), count, share, moved=moved)


def _distribution_columns(
    model: RuleModel, tallies: list[np.ndarray], counts: list[Spelling]
) -> list[Column]:
    if isinstance(outcome := model.outcome, Survival):
        tooltip = "How many of the covered training rows had the event, at any time."
        events = [Cell(spell(n), n) for spell, n in zip(counts, map(outcome.events, tallies))]
        return [Column("events", "Events", tooltip, events)]
    if not isinstance(outcome, Classes):
        return []
    tooltip = (
        "The classes of the training rows that the rule covers. "
        "Sorts by the share of the first class."
    )
    cells = [*map(partial(_distribution, model), tallies, counts)]
    return [DistributionColumn("distribution", "Distribution", tooltip, cells)]


def _distribution(model: RuleModel, tally: np.ndarray, spell: Spelling) -> Cell:
    parts = list(zip(model.outcome.outputs, tally, class_colors(model.domain.class_var)))
    tooltip = "\n".join(f"{name}: {spell(n)}" for name, n, _ in parts if n) or "No rows"
    first = model.outcome.mean(tally, 0)
    return Cell(" : ".join(map(spell, tally)), first, tooltip=tooltip, parts=parts)


def _base_column(
    outcome: Outcome, name: str, title: str, tooltip: str, pairs: Iterable[tuple[float, float]]
) -> Column:
    """From each rule's base and own figure. A ratio of two means would say nothing."""
    if not isinstance(outcome, Classes):
        return Column(name, title, tooltip, [_figure(outcome, base) for base, _ in pairs])
    cells = [_base_rate(*pair) for pair in pairs]
    return Column(name, title, tooltip, cells, detail_title=name.capitalize(), detail_name="lift")


def _base_rate(base: float, accuracy: float) -> Cell:
    lift = accuracy / base if base else np.nan
    return Cell(fixed(base, 3), lift, "" if np.isnan(lift) else fixed(lift))


def _accuracy(drift: RuleDrift, line: int) -> Cell:
    accuracy = drift.accuracy[line]
    if np.isnan(accuracy):
        return Cell(fixed(accuracy))
    outcome, low, high = drift.model.outcome, drift.low[line], drift.high[line]
    # Three decimals of an accuracy are for a rare class, or for many rows.
    spell = fixed if isinstance(outcome, Classes) and high - low > 0.05 else outcome.spell
    interval = f"{spell(low)}{' to ' if low < 0 else '–'}{spell(high)}"
    gap = accuracy - drift.rules[line].quality
    tooltip = f"{'+' if gap >= 0 else ''}{outcome.spell(gap)} from the {outcome.titles[1]}"
    moved = drift.accuracy_moved[line]
    return Cell(outcome.spell(accuracy), accuracy, interval, moved=moved, tooltip=tooltip)
