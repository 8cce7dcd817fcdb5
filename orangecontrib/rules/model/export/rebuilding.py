"""A model from its plain description. Everything is checked, since anyone may have written it."""

import sys
from collections.abc import Mapping
from datetime import timedelta, timezone, tzinfo
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn, TypeVar
from zoneinfo import ZoneInfo

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, TimeVariable, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns

from ..conditions import Condition, Interval, Missing, Ramp, ValueSet
from ..credit_scale import CreditScale
from ..endpoints import Endpoints, event_by
from ..hazards import Baseline
from ..matching.names import name_list
from ..outcomes import Classes, Outcome, Survival, outcome_of
from ..privacy import unquoted
from ..resolutions import (
    FirstMatch,
    Hazards,
    Linear,
    LogLinear,
    NaiveBayes,
    Resolution,
    RiskByTime,
    RiskByTotal,
    Vote,
)
from ..rule import Rule
from ..rule_model import RuleModel, Threshold
from ..standalone import as_number
from ..unknown_codes import with_codes
from .description import FORMAT, VERSION

_RESOLUTIONS: dict[str, type[Resolution]] = {
    kind.name: kind for kind in (LogLinear, NaiveBayes, Vote, FirstMatch)
}
_TYPES = {"number": ContinuousVariable, "category": DiscreteVariable, "time": TimeVariable}
_MARKS = "label", "unit"
Choice = TypeVar("Choice")
_LARGEST = sys.float_info.max


class Field:
    """A value of the JSON, and its path, such as `rules[2].weight`. None is an absent value."""

    def __init__(self, value: Any, path: str = "") -> None:
        self.value, self._path = value, path

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, key: str) -> "Field":
        return Field(self._of(dict, "an object").get(key), f"{self._path}.{key}".lstrip("."))

    def fail(self, problem: str) -> NoReturn:
        raise ValueError(f"The model is damaged: {self._path or 'it'} {problem}.")

    def only(self, *keys: str) -> None:
        """A misspelled key would otherwise change the model in silence."""
        if others := sorted(self._of(dict, "an object").keys() - keys):
            self.fail(f"cannot have {name_list([f'{key!r:.40}' for key in others], 3)}")

    def items(self, length: int | None = None) -> list["Field"]:
        values = self._of(list, "a list")
        if length not in (None, len(values)):
            self.fail(f"must have {length} entries, not {len(values)}")
        return [Field(value, f"{self._path}[{index}]") for index, value in enumerate(values)]

    def text(self) -> str:
        return self._of(str, "text")

    def name(self) -> str:
        return self.text() or self.fail("is empty")

    def names(self, length: int | None = None) -> list[str]:
        names = [item.text() for item in self.items(length)]
        if len(set(names)) < len(names):
            self.fail("lists a name twice")
        return names

    def flag(self) -> bool:
        return self._of(bool, "true or false")

    def whole(self, least: int, most: int) -> int:
        self.number(least, most)
        return self._of(int, "a whole number")

    def number(self, least: float = -_LARGEST, most: float = _LARGEST) -> float:
        if type(self.value) not in (int, float) or not least <= self.value <= most:
            span = "" if least == -_LARGEST else f" from {least:g}"
            self._refuse(f"a number{span}{'' if most == _LARGEST else f' to {most:g}'}")
        return float(self.value)

    def cut(self) -> float:
        return float(self.value) if self.value in ("inf", "-inf") else self.number()

    def numbers(self, length: int, least: float = -_LARGEST) -> np.ndarray:
        return np.array([item.number(least) for item in self.items(length)])

    def among(self, choices: Mapping[str, Choice]) -> Choice:
        if self.text() not in choices:
            self._refuse(f"one of {name_list(choices, 5)}")
        return choices[self.value]

    def _of(self, kind: type, words: str) -> Any:
        if type(self.value) is not kind:
            self._refuse(words)
        return self.value

    def _refuse(self, wanted: str) -> NoReturn:
        self.fail(f"must be {wanted}, not {self.value!r:.40}" if self else "is missing")


class _Column(NamedTuple):
    #: Without the values that mean unknown.
    raw: Variable
    #: The column as the rules see it, with its bins and its fill.
    variable: Variable
    codes: dict[str, int]
    typical: float | None


def rebuilt(description: Any) -> RuleModel:
    """The model that `describe` described. A ValueError names what is wrong."""
    if not isinstance(description, dict) or description.get("format") != FORMAT:
        raise ValueError(
            f'This is JSON, but no rule model: it lacks "format": "{FORMAT}". '
            "Load a file that Export Rules or to_json wrote."
        )
    top = Field(description)
    if (version := top["version"].whole(1, 10**9)) > VERSION:
        raise ValueError(
            f"The model was saved by a newer Orange3-Rules, in format version {version}, "
            f"and this one reads up to version {VERSION}. Update the add-on."
        )
    top.only(
        *("format", "version", "name", "target", "columns", "rules", "default_rule"),
        *("resolution", "card", "threshold", "credit_score", "notes"),
    )
    targets, counts = _target(top["target"])
    listed = [_column(field) for field in top["columns"].items()]
    columns = {column.raw.name: column for column in listed}
    if len({*columns, *(target.name for target in targets)}) < len(listed) + len(targets):
        top["columns"].fail("has a name twice, or the target's")
    domain = Domain([column.variable for column in listed], targets)
    outcome, classes = outcome_of(domain, counts), _codes(domain.class_var)

    fields, default = top["rules"].items(), top["default_rule"]
    model = RuleModel(
        domain,
        [_rule(field, domain, outcome, columns) for field in fields],
        _by_total(top, classes)
        if classes and top["resolution"]["name"].value == RiskByTotal.name
        else _resolution(top["resolution"], outcome, len(fields)),
        counts,
        unquoted((note.text() for note in top["notes"].items()), may_name_rule=version > 1),
        _rule(default, domain, outcome, columns) if default else None,
    )
    if isinstance(model.resolution, Vote):
        for field in fields:
            field["weight"].number(0)
    for rule, field in zip(model.rules, fields):
        if sum(isinstance(c, Ramp) for c in rule.conditions) > bool(model.resolution.link):
            field.fail("has more graded conditions than its resolution allows")
    for field in top["card"], top["threshold"], top["credit_score"]:
        if field and not classes:
            field.fail("needs a target with classes")
    model.name = top["name"].text()
    if classes:
        model.used_vals = [np.flatnonzero(counts)]
    model.original_domain = Domain([column.raw for column in listed], targets)
    model.typical = {name: c.typical for name, c in columns.items() if c.typical is not None}
    model.date_spans = {
        column.raw.name: tuple(field["span"].numbers(2).tolist())
        for column, field in zip(listed, top["columns"].items())
        if field["span"]
    }
    if top["card"]:
        _add_card(model, top["card"], classes)
    if isinstance(model.resolution, RiskByTotal):
        _check_points(model, model.resolution, fields)
    if threshold := top["threshold"]:
        threshold.only("class", "probability")
        probability = threshold["probability"].number(0, 1)
        model.threshold = Threshold(probability, threshold["class"].among(classes))
    if scale := top["credit_score"]:
        scale.only(*CreditScale._fields)
        numbers = [scale[key].number() for key in CreditScale._fields[1:]]
        good = scale["good"].among(classes)
        try:
            model.credit_scale = CreditScale.of(model, good, *numbers)
        except ValueError as error:
            scale.fail(f"is wrong. {str(error).removesuffix('.')}")
    return model


def _target(field: Field) -> tuple[list[Variable], np.ndarray]:
    """With the tally of the training rows."""
    if field["by"]:
        field.only("name", "classes", "counts", "follow_up", "event", "by")
        target = event_by(_endpoints(field), field["by"].number(0))
        if tuple(field["classes"].names()) != target.values:
            field["classes"].fail(f"must be {name_list(target.values)}")
        target = target.copy(target.compute_value, name=field["name"].name())
        return [target], field["counts"].numbers(2, 0)
    if field["follow_up"] and not field["classes"]:
        field.only("follow_up", "event", "tally")
        length = max(len(field["tally"].items()) // 4, 3) * 4
        return list(_endpoints(field)), field["tally"].numbers(length, 0)
    if field["type"]:
        field["type"].among({"number": None, "time": None})
        return [_raw_column(field, ("tally",))], _tally(field["tally"])
    field.only("name", "classes", "counts", *_MARKS)
    target = _marked(DiscreteVariable(field["name"].name(), field["classes"].names()), field)
    if not target.values:
        field["classes"].fail("is empty")
    return [target], field["counts"].numbers(len(target.values), 0)


def _endpoints(field: Field) -> Endpoints:
    field["follow_up"]["type"].among({"number": None, "time": None})
    time, event = _raw_column(field["follow_up"], ()), _raw_column(field["event"], ("value",))
    value = field["event"]["value"]
    if time.name == event.name:
        field["event"]["name"].fail("is also that of the follow-up")
    if event.is_discrete:
        value.among(_codes(event))
    elif np.isnan(as_number(value.text())):
        value.fail("must spell a number")
    return Endpoints(time, event).marked(value.text())


def _tally(field: Field) -> np.ndarray:
    size, mean, deviation = field.items(3)
    return np.array([size.number(0), mean.number(), deviation.number(0)])


def _add_card(model: RuleModel, field: Field, classes: dict[str, int]) -> None:
    field.only("class", "points", "totals")
    model.points = [points.whole(0, 1000) for points in field["points"].items(len(model.rules))]
    if field["class"]:
        model.points_class = field["class"].among(classes)
    if field["totals"]:
        totals = field["totals"].items(sum(model.points) + 1)
        pairs = (total.items(2) for total in totals)
        model.total_counts = np.array(
            [(rows.number(0), hits.number(0) if hits else np.nan) for rows, hits in pairs]
        )


def _codes(variable: Variable) -> dict[str, int]:
    return {name: code for code, name in enumerate(getattr(variable, "values", ()))}


def _column(field: Field) -> _Column:
    bins = () if field["type"].value == "category" else ("edges", "bins")
    raw = _raw_column(field, ("unknown", "fill", "typical", *bins))
    unknown = field["unknown"].items() if field["unknown"] else []
    raw = variable = with_codes(raw, (c.text() if raw.is_discrete else c.number() for c in unknown))
    if field["edges"] or field["bins"]:
        edges = [edge.cut() for edge in field["edges"].items()]
        if any(low >= high for low, high in pairwise(edges)):
            field["edges"].fail("must rise")
        names = field["bins"].names(len(edges) + 1)
        variable = DiscreteVariable(raw.name, names, compute_value=Discretizer(raw, edges))
    if field["fill"] and variable.is_discrete:
        names = list(dict.fromkeys([*variable.values, field["fill"].text()]))
        step = ReplaceUnknowns(variable, names.index(field["fill"].text()))
        variable = DiscreteVariable(raw.name, names, compute_value=step)
    elif field["fill"]:
        variable = variable.copy(ReplaceUnknowns(variable, field["fill"].cut()))
    codes, typical = _codes(variable), field["typical"]
    if not typical:
        return _Column(raw, variable, codes, None)
    value = typical.among(codes) if variable.is_discrete else typical.cut()
    return _Column(raw, variable, codes, float(value))


def _raw_column(field: Field, others: tuple[str, ...]) -> Variable:
    kind, name = field["type"].among(_TYPES), field["name"].name()
    common = "name", "type", *_MARKS, *others
    if kind is DiscreteVariable:
        field.only(*common, "values")
        return _marked(DiscreteVariable(name, field["values"].names()), field)
    of_time = ("date", "time", "zone", "span") if kind is TimeVariable else ()
    field.only(*common, "decimals", *of_time)
    variable = kind(name, field["decimals"].whole(0, 400) if field["decimals"] else None)
    if of_time:
        variable.have_date, variable.have_time = (
            int(field["date"].flag()),
            int(field["time"].flag()),
        )
        variable.timezone = _zone(field["zone"])
    return _marked(variable, field)


def _marked(variable: Variable, field: Field) -> Variable:
    variable.attributes.update({key: field[key].text() for key in _MARKS if field[key]})
    return variable


def _zone(field: Field) -> tzinfo:
    if not isinstance(field.value, str):
        return timezone(timedelta(seconds=field.whole(-86399, 86399)))
    try:
        return ZoneInfo(field.value)
    except (KeyError, ValueError, OSError):
        field.fail(f"is {field.value!r:.40}, which is no time zone")


def _rule(field: Field, domain: Domain, outcome: Outcome, columns: dict[str, _Column]) -> Rule:
    has_classes, is_timed = isinstance(outcome, Classes), isinstance(outcome, Survival)
    says, counts = ("class", "counts") if has_classes else ("direction", "tally")
    field.only("comment", "conditions", says, "weight", counts, "quality", *["optimism"] * is_timed)
    tally = np.zeros(len(outcome.counts))
    if given := field[counts]:
        tally = given.numbers(len(tally), 0) if has_classes or is_timed else _tally(given)
    return Rule(
        tuple(_condition(c, c["column"].among(columns)) for c in field["conditions"].items()),
        field[says].among({name: code for code, name in enumerate(outcome.targets)}),
        domain,
        field["weight"].number(),
        tally,
        field["quality"].number() if field["quality"] else np.nan,
        field["optimism"].number() if field["optimism"] else 0.0,
    )


def _condition(field: Field, column: _Column) -> Condition:
    def codes(names: Field) -> frozenset[int]:
        return frozenset(name.among(column.codes) for name in names.items())

    variable, common = column.variable, ("column", "share", "frequency", "unseen")
    shares: dict[str, Any] = {"share": field["share"].number(0, 1)}
    if field["frequency"]:
        shares["training_share"] = field["frequency"].number(0, 1)
    unseen = codes(field["unseen"]) if field["unseen"] else frozenset()
    if field["is"]:
        field.only(*common, "is")
        return field["is"].among({"missing": Missing})(variable, **shares, unseen=unseen)
    if variable.is_discrete:
        field.only(*common, "in")
        return ValueSet(variable, codes(field["in"]), **shares, unseen=unseen)
    if field["from"] or field["to"]:
        field.only(*common, "from", "to")
        start, end = field["from"].number(), field["to"].number()
        if not 0 < abs(end - start) <= _LARGEST:
            field["to"].fail('must differ from "from", by a finite number')
        return Ramp(variable, start, end, **shares)
    signs = ">=" if field[">="] else ">", "<" if field["<"] else "<="
    field.only(*common, *signs)
    low, high = (field[sign].cut() if field[sign] else None for sign in signs)
    return Interval(variable, low, high, ">=" in signs, "<=" in signs, **shares)


def _resolution(field: Field, outcome: Outcome, n_rules: int) -> Resolution:
    if isinstance(outcome, Survival):
        field.only("name", "intercepts", "times", "baseline")
        field["name"].among({Hazards.name: None})
        return Hazards(field["intercepts"].numbers(1), _baseline(field))
    if outcome.variable.compute_value:  # the event by some time
        field.only("name", "intercepts")
        return field["name"].among({RiskByTime.name: RiskByTime})(field["intercepts"].numbers(2))
    if not (classes := _codes(outcome.variable)):
        field.only("name", "intercepts", "error")
        error = field["error"].number(0) if field["error"] else np.nan
        return field["name"].among({Linear.name: Linear})(field["intercepts"].numbers(1), error)
    kind, n_classes = field["name"].among(_RESOLUTIONS), len(classes)
    intercepts = field["intercepts"].numbers(n_classes)
    if kind is Vote:
        field.only("name", "intercepts", "prior", "default_class")
        prior = field["prior"].numbers(n_classes, 0)
        return Vote(intercepts, prior, field["default_class"].among(classes))
    if kind is FirstMatch:
        field.only("name", "intercepts", "decided", "default_class")
        decided = [row.numbers(n_classes, 0) for row in field["decided"].items(n_rules + 1)]
        return FirstMatch(intercepts, np.array(decided), field["default_class"].among(classes))
    field.only("name", "intercepts")
    return kind(intercepts)


def _by_total(top: Field, classes: dict[str, int]) -> RiskByTotal:
    field, card = top["resolution"], top["card"]
    field.only("name", "intercepts", "unit", "risks")
    if len(classes) < 2:
        field.fail("needs two classes or more")
    size = 1 + sum(points.whole(0, 1000) for points in card["points"].items())
    risks, target = field["risks"].numbers(size), card["class"].among(classes)
    if np.any(np.diff(risks) < 0) or not 0 < risks[0] <= risks[-1] < 1:
        field["risks"].fail("must lie between 0 and 1, and must not fall")
    intercepts = field["intercepts"].numbers(len(classes))
    return RiskByTotal(intercepts, target, field["unit"].number(1e-6), risks)


def _check_points(model: RuleModel, table: RiskByTotal, fields: list[Field]) -> None:
    """The model finds a total from the weights, and the exports from the points."""
    for rule, points, field in zip(model.rules, model.points, fields):
        if rule.target != table.target or abs(rule.weight / table.unit - points) > 1e-8:
            field.fail("must be for the card's class, and weigh its points times the unit")
        parts = [points * c.share for c in rule.conditions if points and 0 < c.share < 1]
        if rule.is_graded or len(parts) > 1 or any(abs(p - round(p)) > 1e-8 for p in parts):
            field.fail("must give whole points, also for unknown values")


def _baseline(field: Field) -> Baseline:
    times = field["times"].numbers(len(field["times"].items()), 0)
    if times[:1].tolist() != [0] or np.any(np.diff(times) <= 0):
        field["times"].fail("must rise from 0")
    hazards = field["baseline"].numbers(len(times), 0)
    if np.any(np.diff(hazards) < 0):
        field["baseline"].fail("must not fall")
    return Baseline(times, hazards, is_grid=True)
