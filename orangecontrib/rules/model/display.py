"""A model as text, as HTML and as an Orange table."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from .markup import LEFT, RIGHT, joined, paragraphs, table
from .outcomes import Survival, fixed
from .resolutions import RiskByTotal
from .rule import Rule
from .text import spell_name

if TYPE_CHECKING:  # a model prints itself through this module
    from .rule_model import RuleModel


def row_count(value: float) -> str:
    """A count of rows, which row weights can make a fraction."""
    return fixed(value, 0 if abs(value - round(value)) < 1e-6 else 2)


def summary(model: "RuleModel") -> str:
    count = len(model.rules)
    rules = "1 rule" if count == 1 else f"{count or 'No'} rules"
    return f"{rules} for {spell_name(model.outcome.name)} ({model.resolution.name})"


def as_text(model: "RuleModel") -> str:
    lines = [summary(model)]
    rows = _rows(model)
    if rows:
        rows.insert(0, _header(model))
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines += ["  ".join([*map(str.rjust, row[:-1], widths), row[-1]]) for row in rows]
    return "\n".join(lines + _footer(model))


def as_html(model: "RuleModel") -> str:
    header = _header(model)
    rules = table(
        header, _rows(model), [RIGHT] * (len(header) - 1) + [LEFT], caption=summary(model)
    )
    return joined(rules, paragraphs(*_footer(model)))


def as_table(model: "RuleModel", on_data: tuple[np.ndarray, np.ndarray] | None = None) -> Table:
    """`on_data` is each rule's coverage and tally on another table."""
    rules, outcome = model.rules, model.outcome
    observed, expected, base = np.reshape([outcome.summary(rule) for rule in rules], (-1, 3)).T
    observed_title, expected_title, base_title = outcome.titles
    weights = np.array([rule.weight for rule in rules])
    columns: dict[str, ArrayLike] = {
        outcome.weight_title: np.exp(weights) if isinstance(outcome, Survival) else weights,
        "conditions": [len(rule.conditions) for rule in rules],
        "coverage": [rule.coverage for rule in rules],
        observed_title: observed,
        expected_title: expected,
    }
    for index, title in enumerate(outcome.tally_titles):
        columns[title] = [rule.distribution[index] for rule in rules]
    if on_data is not None:
        columns["coverage on data"], tallies = on_data
        means = [outcome.mean(tally, rule.target) for rule, tally in zip(rules, tallies)]
        columns[f"{observed_title} on data"] = means
    # As features, these would pass through a saved Select Columns into its plot.
    figures = {base_title: base}
    if model.domain.has_discrete_class:
        figures["lift"] = expected / np.where(base, base, np.nan)
    domain = Domain(
        [
            DiscreteVariable(outcome.output_title, outcome.targets),
            *map(ContinuousVariable, columns),
        ],
        metas=[StringVariable("rule"), *map(ContinuousVariable, figures)],
    )
    X = np.column_stack([[rule.target for rule in rules], *columns.values()]).astype(float)
    metas = np.array([[str(rule) for rule in rules], *figures.values()], dtype=object).T
    result = Table.from_numpy(domain, X, metas=metas)
    result.name = model.name
    return result


def _header(model: "RuleModel") -> tuple[str, ...]:
    counts = ("rows", "events") if isinstance(model.outcome, Survival) else ("coverage",)
    return model.outcome.weight_title, *counts, *model.outcome.headings, "rule"


def _rows(model: "RuleModel") -> list[tuple[str, ...]]:
    def cells(rule: Rule, weight: str) -> tuple[str, ...]:
        figures = map(model.outcome.spell, model.outcome.summary(rule))
        counts = rule.distribution[:2] if isinstance(model.outcome, Survival) else [rule.coverage]
        return (
            weight,
            *(row_count(round(count) if rule.is_graded else count) for count in counts),
            *figures,
            str(rule),
        )

    rows = [cells(rule, model.outcome.spell_weight(rule.weight)) for rule in model.rules]
    return rows if model.default_rule is None else [*rows, cells(model.default_rule, "default")]


def _footer(model: "RuleModel") -> list[str]:
    outputs = [spell_name(name) for name in model.outcome.outputs]
    lines = []
    if isinstance(outcome := model.outcome, Survival):
        rows, events = map(row_count, model.class_counts[:2])
        lines.append(f"The event is {outcome.event(0)}, in {events} of {rows} rows.")
        horizon = min(outcome.horizon, model.hazards.baseline.last)
        bare = outcome.spell(model.hazards.link_at(horizon).value(model.intercepts[0]))
        lines.append(
            f"Risks are {outcome.by_horizon}, observed by Kaplan–Meier and predicted by the model."
        )
        lines.append(f"If no rule fires, the risk is {bare}.")
    elif isinstance(card := model.resolution, RiskByTotal):
        risks = ", ".join(f"{risk:.1%}" for risk in card.risks)
        lines.append(f"A point weighs {card.unit:.4g}, but a table gives the risk of each total.")
        lines.append(f"From 0 points up, the risks of {outputs[card.target]} are {risks}.")
    elif model.event_by:
        bare = f"{model.decide(np.zeros((1, len(model.rules))))[1][0, 1]:.1%}"
        lines.append("Weights are log hazard ratios. Accuracies are Kaplan–Meier's estimates.")
        lines.append(f"If no rule fires, the risk is {bare}.")
    elif model.error is not None:
        spell, (_, _, deviation) = model.outcome.spell, model.class_counts
        lines.append(f"Intercept: {spell(model.intercepts[0])}")
        lines.append(f"Expect an error of about {spell(model.error)} on new rows (RMSE).")
        if model.rules:
            lines[-1] += f" Without rules, it is {spell(deviation)}."
    elif model.resolution.link is not None:
        pairs = zip(outputs, model.resolution.intercepts)
        lines.append("Intercepts: " + ", ".join(f"{fixed(b)} for {name}" for name, b in pairs))
    if model.threshold is not None:
        probability, target = model.threshold
        lines.append(f"Threshold: {outputs[target]} from a probability of {probability:.4g} up.")
    if model.credit_scale is not None:
        lines.append(model.credit_scale.sentence(model))
    return lines + model.notes
