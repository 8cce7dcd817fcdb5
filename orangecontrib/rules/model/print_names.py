"""Columns, values and conditions as a printed page words them, with labels and units.

A column's `label` and `unit` are keys of its `attributes`, which Edit Domain and the header of a
.tab file set. They are for people only: rule text, matching and exports go by the names.
"""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from Orange.data import Domain, Variable
from Orange.preprocess.transformation import Identity, Normalizer

from .conditions import Condition, Interval, Missing, ValueSet
from .endpoints import Endpoints, EventBy
from .lineage import is_rescaled, lineage, source
from .outcomes import Amounts, Survival
from .rule import Rule
from .text import RESCALED, is_dated, spell_column, spell_cut, spell_name

if TYPE_CHECKING:  # a model's reasons are worded here
    from .rule_model import RuleModel

_KEYS = {"label": ("label", "labels"), "unit": ("unit", "units")}
#: A column with such a name is in that unit.
_TIME_UNITS = "minutes", "hours", "days", "weeks", "months", "years"


def label_of(variable: Variable) -> str:
    """Its label, or else its name. It says so if the numbers are rescaled."""
    if isinstance(recipe := variable.compute_value, EventBy):
        return _at_time_label(variable, recipe)
    label = _mark(variable, "label")
    is_marked = _is_normalised(variable) if label else is_rescaled(variable)
    return f"{label or variable.name} {RESCALED}" if is_marked else label or variable.name


def unit_of(variable: Variable) -> str:
    """Empty if it has none, and for dates, rescaled numbers and the indices of categories."""
    if _is_normalised(variable) or any(is_dated(c) or _is_index(c) for c in lineage(variable)):
        return ""
    return _mark(variable, "unit")


def is_marked(variable: Variable) -> bool:
    """Whether it has a label or a unit."""
    return bool(_mark(variable, "label") or unit_of(variable))


def heading_of(variable: Variable) -> str:
    """For an axis or a table's column, whose values stand bare: "Age (years)"."""
    label, unit = label_of(variable), unit_of(variable)
    return f"{label} ({unit})" if unit and f"({unit})" not in label else label


def with_unit(variable: Variable, value: str) -> str:
    """A value's text, as in "50 years"."""
    unit = unit_of(variable)
    return f"{value}{'' if unit == '%' else ' '}{unit}" if unit else value


def condition_text(condition: Condition) -> str:
    """Such as "Age > 50 years". With no label or unit, it is the rule's own text."""
    variable, text = condition.variable, str(condition)
    if not is_marked(variable):
        return text
    start, name = 0, spell_column(variable)
    if isinstance(condition, Missing | ValueSet):
        name = spell_name(variable.name)
    if isinstance(condition, Interval) and len(condition.ends) == 2:
        low = spell_cut(variable, condition.ends[0][0])
        start = 0 if text == f"{name} = {low}" else len(f"{low} < ")
    test = text[start + len(name) :]
    if isinstance(condition, ValueSet):  # quotes only keep the values of a list apart
        for value in variable.values:
            if test[3:] == spell_name(value):
                test = test[:3] + (value or test[3:])
                break
    worded = text[:start] + label_of(variable) + test
    return worded if test in (" is known", " is missing") else with_unit(variable, worded)


def premise_text(rule: Rule) -> str:
    return " AND ".join(map(condition_text, rule.conditions)) or rule.premise


def outcome_text(model: "RuleModel", output: int = 0) -> str:
    """What an output is about: "Late = yes", "Price", or the event of a time to an event."""
    outcome = model.outcome
    if isinstance(outcome, Amounts):
        return label_of(outcome.variable)
    value = outcome.event_value if isinstance(outcome, Survival) else outcome.outputs[output]
    return f"{label_of(outcome.variable)} = {value}"


def time_text(variable: Variable, time: str) -> str:
    """What follows "by" or "at": "365 days", or with no unit "follow-up = 365"."""
    if unit_of(variable):
        return with_unit(variable, time)
    label = label_of(variable)
    return f"{time} {label.lower()}" if label.lower() in _TIME_UNITS else f"{label} = {time}"


def labelled(model: "RuleModel", data: Any) -> "RuleModel":
    """The model with the labels and units of the data's columns; itself if they add nothing.

    The data's label wins. The model's unit wins, since its cuts are in it; see `unit_doubts`.
    """
    given = _columns(data)
    done: dict[int, tuple[Variable, Variable]] = {}

    def marked(variable: Variable) -> Variable:
        if id(variable) not in done:
            done[id(variable)] = variable, _marked(variable, given.get(variable.name), marked)
        return done[id(variable)][1]

    if all(marked(v) is v for v in (*model.used_variables, *model.domain.class_vars)):
        return model
    domain, original = (
        Domain(*([*map(marked, part)] for part in (d.attributes, d.class_vars, d.metas)))
        for d in (model.domain, model.original_domain)
    )
    rules = [
        replace(
            rule,
            conditions=tuple(replace(c, variable=marked(c.variable)) for c in rule.conditions),
            domain=domain,
        )
        for rule in model.rules_with_default
    ]
    result = copy(model)
    result.domain, result.original_domain = domain, original
    result.default_rule = model.default_rule and rules.pop()
    result.rules = rules
    return result


def unit_doubts(model: "RuleModel", data: Any) -> list[str]:
    """A sentence for each column that the data gives in another unit than the model's."""
    given, doubts = _columns(data), []
    used = [*model.used_variables, *(model.ends or model.outcome.columns_read)]
    for column in (column for variable in used for column in lineage(variable)):
        own, other = unit_of(column), unit_of(given.get(column.name, column))
        if own and other and own.casefold() != other.casefold():
            doubts.append(
                f"The data has '{column.name}' in {other}, but the model was learned in {own}. "
                "No value is converted."
            )
    return list(dict.fromkeys(doubts))


def _columns(data: Any) -> dict[str, Variable]:
    """Those of a table, a row or a domain. A data frame has no labels."""
    domain = data if isinstance(data, Domain) else getattr(data, "domain", None)
    columns = (*domain.variables, *domain.metas) if isinstance(domain, Domain) else ()
    return {variable.name: variable for variable in columns}


def _marked(
    variable: Variable, given: Variable | None, marked: Callable[[Variable], Variable]
) -> Variable:
    """An equal column with the marks of `given`. `marked` does so for those it is made from."""
    step = recipe = variable.compute_value
    if isinstance(step, EventBy):
        ends = Endpoints(*map(marked, step.inputs))
        if any(new is not old for new, old in zip(ends, step.inputs)):
            recipe = replace(step, inputs=ends)
    elif (earlier := source(variable)) and marked(earlier) is not earlier:
        recipe = copy(step)
        recipe.variable = marked(earlier)
        recipe = recipe if recipe == step else step
    news = {}
    if given is not None:
        news = {"label": _mark(given, "label"), "unit": _mark(variable, "unit") or unit_of(given)}
    news = {key: text for key, text in news.items() if text and text != _mark(variable, key)}
    if recipe is step and not news:
        return variable
    result = variable.copy(recipe)
    if variable.is_time:
        result.timezone = variable.timezone
    result.attributes.update(news)
    return result


def _mark(variable: Variable, kind: str) -> str:
    """Its own, or that of the column which a preprocessor made it from."""
    # Orange reads a value such as 1000 as a number.
    for _, value in sorted(
        (item for item in variable.attributes.items() if _key(item[0]) in _KEYS[kind]),
        key=lambda item: item[0] != kind,
    ):
        if value is not None and (text := " ".join(str(value).split())):
            return text
    earlier = source(variable)
    if earlier is None:
        return ""
    if isinstance(variable.compute_value, Identity) and type(earlier) is type(variable):
        return ""  # Edit Domain copies the marks, so the user has taken this one off
    if earlier.name == variable.name:
        return _mark(earlier, kind)
    is_indicator = kind == "label" and variable.name.startswith(f"{earlier.name}=")
    label = _mark(earlier, kind) if is_indicator else ""
    return label and label + variable.name.removeprefix(earlier.name)


def _key(key: Any) -> str:
    return str(key).strip().casefold()


def _is_normalised(variable: Variable) -> bool:
    return any(isinstance(column.compute_value, Normalizer) for column in lineage(variable))


def _is_index(variable: Variable) -> bool:
    step = variable.compute_value
    return isinstance(step, Identity) and step.variable.is_discrete and variable.is_continuous


def _at_time_label(variable: Variable, recipe: EventBy) -> str:
    """The name of the target of `model.at_time`, which is made of the event's and the time."""
    time, event = recipe.inputs
    rest = variable.name.removeprefix(event.name)
    return _mark(variable, "label") or with_unit(time, label_of(event) + rest)
