"""Undoing preprocessors so that each rule fires on the same rows, also on unknown values.

Imputation changes where a rule fires, so it stays, in a column with the raw one's name and units.
Bins stay only where the conditions cannot be written as intervals.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from itertools import compress, pairwise
from math import prod

import numpy as np
from Orange.data import DiscreteVariable, Domain, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Identity, Lookup, MappingTransform

from ...rounding import roundest
from ..conditions import Condition, Interval, Missing, Ramp, ValueSet, merged
from ..endpoints import Endpoints, event_by
from ..lineage import is_retyped, source
from ..matching.cells import category_codes
from ..matching.names import name_list
from ..rule_model import RuleModel
from ..text import spell_cut
from ..unknown_codes import UnknownCodes, with_codes
from .undoing import MET, UNDECIDED, Undone, verdicts

_RESCALED_NOTE = "These columns were rescaled"


def on_raw_columns(model: RuleModel) -> RuleModel:
    """The same model on the columns as they were loaded, and on no others.

    A ValueError names the columns that cannot be traced back to those.
    """
    rules = [[Undone(c) for c in rule.conditions] for rule in model.rules]
    tests = [test for rule in rules for test in rule]
    for test in tests:
        if _is_only_retyped(test.origin):
            test.origin = test.origin.copy(None)
    _check_raw(tests)
    for test in tests:
        _move_codes_to_origin(test)
    groups = by_origin(tests)
    exact = {t: c for group in groups for t, c in zip(group, on_one_column(group))}
    places = {variable.name: place for place, variable in enumerate(model.domain.attributes)}
    groups.sort(key=lambda group: min(places[t.condition.variable.name] for t in group))
    columns = [exact[group[0]].variable for group in groups]
    domain = Domain(columns, _raw_targets(model))

    raw = copy(model)
    raw.domain, raw.original_domain = (
        domain,
        Domain([g[0].origin for g in groups], domain.class_vars),
    )
    raw.rules = [
        replace(rule, conditions=_joined([exact[test] for test in of_rule]), domain=domain)
        for rule, of_rule in zip(model.rules, rules)
    ]
    raw.default_rule = model.default_rule and replace(model.default_rule, domain=domain)
    typical = {v.name: _typical(v, group, model.typical) for v, group in zip(columns, groups)}
    raw.typical = {name: value for name, value in typical.items() if not np.isnan(value)}
    raw.date_spans = {
        test.origin.name: model.date_spans[name]
        for test in tests
        if (name := test.condition.variable.name) in model.date_spans
    }
    raw.notes = [note for note in model.notes if not note.startswith(_RESCALED_NOTE)]
    if drawn := _behind(tests, ReplaceUnknownsRandom):
        raw.notes.append(f"Unknown values are no longer drawn at random in {drawn}.")
    return raw


def _raw_targets(model: RuleModel) -> list[Variable]:
    def bare(v: Variable) -> Variable:
        return DiscreteVariable(v.name, v.values) if v.is_discrete else v.copy(None)

    if (ends := model.ends) is None:
        return [bare(model.domain.class_var)]
    ends = Endpoints(*map(bare, ends)).marked(str(ends.value))
    return [event_by(ends, model.event_by.time)] if model.event_by else list(ends)


def by_origin(tests: Iterable[Undone]) -> list[list[Undone]]:
    groups: dict[Variable, list[Undone]] = defaultdict(list)
    for test in tests:
        groups[test.origin].append(test)
    return list(groups.values())


def on_one_column(tests: Sequence[Undone]) -> list[Condition]:
    """The tests of one origin, with their shares, on one column that has the origin's name."""
    origin = tests[0].origin
    graded = [test for test in tests if isinstance(test.condition, Ramp)]
    if origin.is_discrete:
        if not all(test.on_known_values() for test in graded):
            raise _ungraded(origin)
        return _on_categories(tests, origin, np.arange(len(origin.values)))
    if intervals := _on_numbers(tests, origin):
        return intervals
    if graded:
        return list(map(_with_fill_as_share, tests))
    edges = sorted({edge for test in tests for edge in test.edges()} - {-np.inf})
    return _on_categories(tests, _binned(origin, edges), np.array([-np.inf, *edges]))


def _binned(origin: Variable, edges: Sequence[float]) -> DiscreteVariable:
    """A numeric column as categories. Each edge is the first number of a bin."""
    cuts = [spell_cut(origin, edge) for edge in edges]
    inner = [f"{low} - {high}" for low, high in pairwise(cuts)]
    names = [f"< {cuts[0]}", *inner, f"≥ {cuts[-1]}"] if cuts else ["known"]
    return DiscreteVariable(origin.name, names, compute_value=Discretizer(origin, list(edges)))


def _filled(column: Variable, fill: float) -> Variable:
    """The column with `fill` for an unknown value. The code after the last is a new category."""
    if np.isnan(fill):
        return column
    step = ReplaceUnknowns(column, fill)
    if column.is_discrete and fill == len(column.values):
        values = (*column.values, get_unique_names(list(column.values), "unknown"))
        return DiscreteVariable(column.name, values, compute_value=step)
    return column.copy(step)


def _on_numbers(tests: Sequence[Undone], origin: Variable) -> list[Condition] | None:
    """The tests as intervals, with one number imputed for unknown values; None if impossible."""
    plain = [
        replace(condition, share=test.condition.share, training_share=test.condition.frequency)
        for test in tests
        if not test.condition.unseen and (condition := test.on_known_values())
    ]
    if len(plain) == len(tests):
        wanted = [test.verdicts([np.nan])[0] for test in tests]
        for fill in tests[0].fills():
            found = [verdicts(condition, np.array([fill]))[0] for condition in plain]
            if np.allclose(found, wanted, 0, 1e-11):
                variable = _filled(origin, fill)
                return [replace(condition, variable=variable) for condition in plain]
    return None


def _with_fill_as_share(test: Undone) -> Condition:
    """Where no one fill serves all of a column's tests, and bins cannot, because one is graded."""
    condition, [unknown] = test.on_known_values(), test.verdicts([np.nan])
    if condition is None or test.condition.unseen:
        raise _ungraded(test.origin)
    if isinstance(condition, Missing) and unknown != MET:  # imputed, so it is never missing
        condition = Interval(test.origin, np.inf)
    share = test.condition.share if unknown == UNDECIDED else float(unknown)
    return replace(condition, share=share, training_share=test.condition.frequency)


def _ungraded(origin: Variable) -> ValueError:
    return ValueError(
        f"A graded condition cannot be restated on the column '{origin.name}', which is "
        "categorical or is also tested in bins. Learn from the raw column, or with graded=False."
    )


def _on_categories(tests: Sequence[Undone], column: Variable, cells: np.ndarray) -> list[Condition]:
    """`cells` has a value of the origin for each category of `column`."""
    cells = np.append(cells, np.nan)
    found = np.array([test.verdicts(cells) for test in tests])
    # A one-hot column is missing for an unseen category too, which `Missing(column)` is not.
    missing = [
        isinstance(t.condition, Missing) and t.condition.variable.is_discrete and v == MET
        for t, v in zip(tests, found[:, -1])
    ]
    is_open = np.all(missing | (found[:, -1] == UNDECIDED))
    # The last cell is like itself: imputed one-hot columns make an unknown unlike every category.
    alike = (found == found[:, -1:]).all(axis=0)
    seen = np.array([test.seen(cells) for test in tests])
    imputed = np.append((seen[:, :-1] == seen[:, -1:]).all(axis=0), False)
    variable = _filled(column, np.nan if is_open else int(np.argmax(alike * (1 + imputed))))

    def codes(marked: np.ndarray) -> frozenset[int]:
        return frozenset(np.flatnonzero(marked[: len(variable.values)]).tolist())

    return [
        replace(
            Missing(variable) if is_open and asks else ValueSet(variable, codes(test.meets(cells))),
            share=test.condition.share,
            training_share=test.condition.frequency,
            unseen=codes(of_test == UNDECIDED),
        )
        for test, of_test, asks in zip(tests, found, missing)
    ]


def _joined(conditions: list[Condition]) -> tuple[Condition, ...]:
    """Tests of several one-hot columns are one set of values, with the product of their shares."""
    groups: dict[object, list[Condition]] = defaultdict(list)
    for place, c in enumerate(conditions):
        groups[c.variable if isinstance(c, ValueSet) and not c.unseen else place].append(c)
    return tuple(
        replace(
            merged(group)[0],
            share=prod(c.share for c in group),
            training_share=prod(c.frequency for c in group),
        )
        for group in groups.values()
    )


def _typical(column: Variable, tests: Sequence[Undone], typical: dict[str, float]) -> float:
    """The value of `column` that gives most of the columns made from it their typical value."""
    known = {name: test for test in tests if (name := test.condition.variable.name) in typical}
    origin, scaled = tests[0].origin, [name for name, test in known.items() if not test.sorter]
    if not known:
        return np.nan
    if origin.is_discrete:
        values = list(map(float, range(len(origin.values))))
    elif scaled:
        test = known[scaled[0]]
        value = test.unscaled(typical[scaled[0]])
        values = [float(f"{value:.13g}") if test.is_rescaled else value]
    else:
        edges = sorted({edge for test in known.values() for edge in test.edges()})
        values = [roundest(low, high) for low, high in pairwise([-np.inf, *edges, np.inf])]
    hits = sum(np.isclose(test.seen(values), typical[name]) for name, test in known.items())
    return float(Undone(Missing(column), lambda v: v == origin).seen(values)[np.argmax(hits)])


def _behind(tests: Iterable[Undone], kind: type) -> str:
    names = {t.origin.name for t in tests if any(isinstance(step, kind) for step in t.steps)}
    return name_list(sorted(names))


def _is_only_retyped(variable: Variable) -> bool:
    """Edit Domain gave a raw column another type, which reading it by value does too."""
    step, earlier = variable.compute_value, source(variable)
    if earlier is None or earlier.name != variable.name or earlier.compute_value is not None:
        return False
    if isinstance(step, MappingTransform) and variable.is_discrete and not earlier.is_discrete:
        codes = category_codes(list(map(str, step.mapping)), variable.values)
        return codes.tolist() == list(step.mapping.values())
    return is_retyped(variable)


def _move_codes_to_origin(test: Undone) -> None:
    """Make the test's origin the raw column without the values that mean unknown."""
    places = [i for i, step in enumerate(test.steps) if isinstance(step, UnknownCodes)]
    if not places:
        return
    raw, steps = test.origin, test.steps[: places[-1] + 1]
    if not all(isinstance(step, Identity | Lookup | UnknownCodes) for step in steps):
        raise ValueError(
            f"The column '{raw.name}' was preprocessed before its codes for unknown were read. "
            "Give the learner the raw data, and the preprocessor as its own."
        )
    if not raw.is_discrete:
        test.origin = with_codes(raw, (code for place in places for code in steps[place].codes))
        return
    values = np.arange(float(len(raw.values)))
    for step in steps:  # Edit Domain may have renamed or merged the categories
        values = step.transform(values)
    test.origin = with_codes(raw, compress(raw.values, np.isnan(values)))
    test.steps.insert(0, Lookup(test.origin, np.flatnonzero(~np.isnan(values)).astype(float)))


def _check_raw(tests: Sequence[Undone]) -> None:
    origins = {test.origin for test in tests}
    if computed := {v.name for v in origins if v.compute_value is not None}:
        raise ValueError(
            f"The rules test columns that Orange computes, as in PCA or Formula, and that cannot "
            f"be undone: {name_list(sorted(computed))}. Learn from the raw columns. Or save the "
            "computed ones to a file, learn from that, and compute them wherever the model runs."
        )
    if guessed := _behind(tests, ReplaceUnknownsModel):
        raise ValueError(
            f"Another model imputes the unknown values of {guessed}, and it cannot be restated as "
            "rules. Impute averages or fixed values, or none: the rules handle unknown values."
        )
