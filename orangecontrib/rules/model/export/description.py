"""A model as plain data on the raw columns. doc/json-format.md describes it field by field."""

import math
from datetime import datetime
from typing import Any

import numpy as np
from Orange.data import Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns

from ..conditions import Condition, Interval, Ramp, ValueSet
from ..lineage import is_rescaled, lineage
from ..outcomes import Survival
from ..print_names import label_of, unit_of
from ..resolutions import FirstMatch, Hazards, Linear, RiskByTotal, Vote
from ..restating.exact import on_raw_columns
from ..rule import Rule
from ..rule_model import RuleModel
from ..text import time_zone
from ..unknown_codes import codes_of

FORMAT, VERSION = "orange3-rules", 3
#: By the name of a raw column or a target, its label and its unit, where it has them.
Marks = dict[str, dict[str, str]]


def describe(model: RuleModel) -> dict[str, Any]:
    """Dicts, lists, text and finite numbers. A ValueError says why a model has no description."""
    if not isinstance(model, RuleModel):
        raise TypeError(
            f"Only this add-on's rule models can be exported, not {type(model).__name__}. "
            "ExtractedRulesLearner makes one from a tree."
        )
    marks, model = _marks(model), on_raw_columns(model)
    target, threshold, scale = model.domain.class_var, model.threshold, model.credit_scale
    return _present(
        format=FORMAT,
        version=VERSION,
        name=str(model.name),
        target=_target(model, marks),
        columns=[_column(v, model) | marks.get(v.name, {}) for v in model.domain.attributes],
        rules=list(map(_rule, model.rules)),
        default_rule=model.default_rule and _rule(model.default_rule),
        resolution=_resolution(model),
        card=None if model.points is None else _card(model),
        threshold=threshold
        and {"class": target.values[threshold.target], "probability": threshold.probability},
        credit_score=scale and {**scale._asdict(), "good": target.values[scale.good]},
        notes=list(model.notes),
    )


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _number(value: float) -> float | str:
    """JSON has no infinity."""
    return float(value) if math.isfinite(value) else str(float(value))


def _marks(model: RuleModel) -> Marks:
    """Edit Domain sets them on a later column than the raw one."""
    marks: Marks = {}
    for variable in model.used_variables:
        *_, raw = columns = lineage(variable)
        # A rescaled column or an indicator has a label of its own.
        alike = (v for v in columns if not is_rescaled(v) and (v.is_discrete or raw.is_continuous))
        marks[raw.name] = _marks_of(next(alike, raw))
    return marks | {v.name: _marks_of(v) for v in model.ends or model.domain.class_vars}


def _marks_of(variable: Variable) -> dict[str, str]:
    label = label_of(variable)
    is_name = label == variable.name or is_rescaled(variable)
    return _present(label=None if is_name else label, unit=unit_of(variable) or None)


def _target(model: RuleModel, marks: Marks) -> dict[str, Any]:
    target, counts = model.domain.class_var, model.class_counts.tolist()
    timed = {}
    if ends := model.ends:
        time, event = (_column(v, model) | marks[v.name] for v in ends)
        timed = {"follow_up": time, "event": {**event, "value": ends.value}}
    if isinstance(model.outcome, Survival):
        return {**timed, "tally": counts}
    if not target.is_discrete:
        return {**_column(target, model), **marks[target.name], "tally": counts}
    by = model.event_by and model.event_by.time
    named = {"name": target.name, **marks.get(target.name, {})}
    return _present(**named, classes=list(target.values), counts=counts, **timed, by=by)


def _column(variable: Variable, model: RuleModel) -> dict[str, Any]:
    def cell(value: float | None) -> float | str | None:
        if value is None:
            return None
        return variable.values[int(value)] if variable.is_discrete else _number(value)

    raw, fill, edges = variable, None, None
    if isinstance(raw.compute_value, ReplaceUnknowns):
        raw, fill = raw.compute_value.variable, raw.compute_value.value
    values = list(raw.values) if raw.is_discrete else None
    if isinstance(raw.compute_value, Discretizer):
        raw, edges = raw.compute_value.variable, list(map(_number, raw.compute_value.points))
    return _present(
        name=raw.name,
        **(_time(raw) if raw.is_time else {"type": "category" if raw.is_discrete else "number"}),
        decimals=None if raw.is_discrete or raw.adjust_decimals == 2 else raw.number_of_decimals,
        values=None if edges is not None else values,
        edges=edges,
        bins=None if edges is None else values,
        unknown=list(codes_of(raw)) or None,
        fill=cell(fill),
        typical=cell(model.typical.get(variable.name)),
        span=list(model.date_spans.get(variable.name, ())) or None,
    )


def _time(variable: Variable) -> dict[str, Any]:
    zone = time_zone(variable)
    offset = zone.utcoffset(datetime(1970, 1, 1))
    return {
        "type": "time",
        "date": bool(variable.have_date),
        "time": bool(variable.have_time),
        "zone": getattr(zone, "key", None) or (int(offset.total_seconds()) if offset else 0),
    }


def _rule(rule: Rule) -> dict[str, Any]:
    says, counts = ("class", "counts") if rule.domain.has_discrete_class else ("direction", "tally")
    return _present(
        comment=str(rule),
        conditions=list(map(_condition, rule.conditions)),
        **{says: rule.class_name},
        weight=float(rule.weight),
        **{counts: rule.distribution.tolist() or None},
        quality=None if math.isnan(rule.quality) else float(rule.quality),
        optimism=float(rule.optimism) or None,
    )


def _condition(condition: Condition) -> dict[str, Any]:
    def names(codes: frozenset[int]) -> list[str]:
        return [condition.variable.values[code] for code in sorted(codes)]

    test: dict[str, Any]
    if isinstance(condition, Interval):
        ends = {
            ">=" if condition.low_closed else ">": condition.low,
            "<=" if condition.high_closed else "<": condition.high,
        }
        test = {sign: _number(cut) for sign, cut in ends.items() if cut is not None}
    elif isinstance(condition, Ramp):
        test = {"from": float(condition.start), "to": float(condition.end)}
    elif isinstance(condition, ValueSet):
        test = {"in": names(condition.values)}
    else:
        test = {"is": "missing"}
    unseen = names(condition.unseen) or None
    share, frequency = float(condition.share), float(condition.frequency)
    return _present(
        column=condition.variable.name,
        **test,
        unseen=unseen,
        share=share,
        frequency=None if frequency == share else frequency,
    )


def _card(model: RuleModel) -> dict[str, Any]:
    target, totals = getattr(model, "points_class", None), getattr(model, "total_counts", None)
    return _present(
        **{"class": None if target is None else model.domain.class_var.values[target]},
        points=list(map(int, model.points)),
        totals=None if totals is None else np.ma.masked_invalid(totals).tolist(),
    )


def _resolution(model: RuleModel) -> dict[str, Any]:
    resolution = model.resolution
    fields = {"name": resolution.name, "intercepts": resolution.intercepts.tolist()}
    if isinstance(resolution, Linear) and math.isfinite(resolution.error):
        fields["error"] = float(resolution.error)
    if isinstance(resolution, Hazards):
        grid = resolution.baseline.on_grid()
        fields.update(times=grid.times.tolist(), baseline=grid.hazards.tolist())
    if isinstance(resolution, RiskByTotal):
        fields.update(unit=resolution.unit, risks=resolution.risks.tolist())
    if isinstance(resolution, Vote):
        fields["prior"] = resolution.prior.tolist()
    if isinstance(resolution, FirstMatch):
        fields["decided"] = resolution.decided.tolist()
    if isinstance(resolution, Vote | FirstMatch):
        fields["default_class"] = model.domain.class_var.values[resolution.default_class]
    return fields
