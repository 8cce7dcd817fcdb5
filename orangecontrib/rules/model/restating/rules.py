"""A model's rules in the columns and units of the data before preprocessing."""

from dataclasses import replace

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.transformation import Indicator, Indicator1, Lookup, Normalizer

from ..columns import Columns
from ..conditions import Condition, Interval, Missing, ValueSet
from ..merging import merged
from ..rule import Rule
from ..rule_model import RuleModel
from ..units import KEEP_VALUES

#: How far rounding may move a cut, in standard deviations of its column.
_ROUNDING = 0.005


def restated(model: RuleModel, data: Table | None = None) -> list[Rule]:
    """The model's rules, uncounted and with the default rule last, on the columns of `data`.

    Without data, that is the table which the learner was given. Rescaling, discretising and
    one-hot columns are undone; imputation is left out. A ValueError names any other column.
    """
    data = model.original_data if data is None else data
    rules = model.rules + ([model.default_rule] if model.default_rule else [])
    return restated_rules(rules, model.original_domain if data is None else data.domain, data)


def restated_rules(rules: list[Rule], domain: Domain, data: Table | None) -> list[Rule]:
    """The rules of one model on `domain`. With `data` in that domain, their cuts are rounded."""
    classes = getattr(domain.class_var, "values", ())
    if absent := sorted({rule.class_name for rule in rules}.difference(classes)):
        raise ValueError(f"The data's target lacks the model's classes: {', '.join(absent[:10])}.")

    undone = {c: _undone(c, domain) for rule in rules for c in rule.conditions}
    if lost := sorted({c.variable.name for c, raw in undone.items() if raw is None}):
        gaps = all(_has_gap(c) for c, raw in undone.items() if raw is None)
        why = "skip a bin, which an interval cannot do" if gaps else "fit no feature of the data"
        raise ValueError(
            f"The model's conditions on {', '.join(lost[:10])} {why}. "
            "Connect the data in the form that the model saw."
        )
    conditions = {c: raw for c, raw in undone.items() if raw is not None}
    changed = [c for c, raw in conditions.items() if isinstance(raw, Interval) and raw != c]
    if changed and data is not None:
        processed, original = Columns.of(data, rules[0].domain), Columns(domain, data.X)
        for c in changed:
            met = c.meets(processed[c.variable])
            conditions[c] = _rounded(conditions[c], original[conditions[c].variable], met)
    return [
        Rule(merged(conditions[c] for c in rule.conditions), classes.index(rule.class_name), domain)
        for rule in rules
    ]


def _undone(condition: Condition, domain: Domain) -> Condition | None:
    while not _is_feature(condition.variable, domain):
        earlier = _one_step_back(condition)
        if earlier is None:
            return None
        condition = earlier
    variable = domain[condition.variable.name]
    if isinstance(condition, ValueSet):  # the data may list the values in another order
        names = {condition.variable.values[code] for code in condition.values}
        return ValueSet(variable, frozenset(i for i, v in enumerate(variable.values) if v in names))
    return replace(condition, variable=variable)


def _is_feature(variable: Variable, domain: Domain) -> bool:
    if variable.name not in domain:
        return False
    return domain[variable.name] == variable and 0 <= domain.index(variable) < len(
        domain.attributes
    )


def _one_step_back(condition: Condition) -> Condition | None:
    step = condition.variable.compute_value
    if not isinstance(step, (*KEEP_VALUES, Discretizer, Indicator, Indicator1, Lookup, Normalizer)):
        return None
    source = step.variable
    if isinstance(condition, Missing):
        return Missing(source)
    if source.is_discrete:
        stand_in = ValueSet(condition.variable, frozenset([len(source.values)]))
        if isinstance(step, KEEP_VALUES) and condition == stand_in:  # a value made for unknowns
            return Missing(source)
        codes = np.arange(len(source.values), dtype=float)
        values = codes if isinstance(step, KEEP_VALUES) else step.transform(codes)
        met = replace(condition, unseen=frozenset()).meets(np.asarray(values, dtype=float))
        return ValueSet(source, frozenset(np.flatnonzero(met).tolist()))
    if isinstance(condition, ValueSet):
        return (
            _bins(source, step.points, condition.values) if isinstance(step, Discretizer) else None
        )
    if isinstance(step, KEEP_VALUES):
        return replace(condition, variable=source)
    if isinstance(condition, Interval) and isinstance(step, Normalizer) and step.factor > 0:
        low, high = (
            None if cut is None else float(cut / step.factor + step.offset)
            for cut in (condition.low, condition.high)
        )
        return replace(condition, variable=source, low=low, high=high)
    return None


def _bins(source: Variable, points: list[float], bins: frozenset[int]) -> Interval | None:
    """Neighbouring bins are an interval. Bins with a gap are not one condition."""
    if not bins or max(bins) - min(bins) >= len(bins):
        return None
    edges = [None, *map(float, points), None]
    return Interval(source, edges[min(bins)], edges[max(bins) + 1], True, False)


def _has_gap(condition: Condition) -> bool:
    step = condition.variable.compute_value
    if not isinstance(condition, ValueSet) or not isinstance(step, Discretizer):
        return False
    return _bins(step.variable, step.points, condition.values) is None


def _rounded(condition: Condition, column: np.ndarray, met: np.ndarray) -> Condition:
    """With the shortest cuts nearby that select the rows in `met`."""
    finite = np.isfinite(column)
    if not isinstance(condition, Interval) or not finite.any():
        return condition
    column, met = column[finite], met[finite]
    reach = _ROUNDING * column.std()

    def shorter(cut: float | None, digits: int) -> float | None:
        if cut is None:
            return None
        near = float(f"{cut:.{digits}g}")
        return near if near == cut or abs(near - cut) <= reach else shorter(cut, digits + 1)

    for digits in range(1, 18):
        low, high = shorter(condition.low, digits), shorter(condition.high, digits)
        candidate = replace(condition, low=low, high=high)
        if np.array_equal(candidate.meets(column), met):
            return candidate
    return condition
