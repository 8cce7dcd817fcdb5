"""What the SQL, the Python and the workbook all compute: tables of cases, and one formula."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import groupby
from math import inf, isfinite

import numpy as np
from Orange.data import Variable

from ..conditions import Condition, Interval, Missing, Ramp
from ..lineage import source
from ..outcomes import Classes, Survival
from ..resolutions import FirstMatch, RiskByTotal, Vote
from ..restating.undoing import UNDECIDED, Undone
from ..rule_model import RuleModel
from ..standalone import (
    Column,
    Range,
    Rule,
    Scorer,
    Test,
    as_decimal,
    category_number,
    folded,
    single,
)
from ..text import is_dated, spell_name
from ..unknown_codes import UnknownCodes, codes_of
from .description import describe
from .rebuilding import rebuilt


def plain(model: RuleModel) -> RuleModel:
    """The model as its description has it, so that no export can hold more than the JSON."""
    return rebuilt(describe(model))


def scorer_of(model: RuleModel) -> Scorer:
    """Of a `plain` model."""
    resolution, used = model.resolution, {variable.name for variable in model.used_variables}
    rules = (
        Rule(
            str(rule),
            tuple(_test(condition, resolution.link is not None) for condition in rule.conditions),
            rule.output,
            rule.weight,
        )
        for rule in model.rules
    )
    scorer = Scorer(
        ("log hazard ratio",) if isinstance(model.outcome, Survival) else model.outcome.outputs,
        tuple(_column(v) for v in model.original_domain.attributes if v.name in used),
        tuple(rules),
        resolution.name,
        tuple(resolution.intercepts.tolist()),
        threshold=model.threshold and (model.threshold.probability, model.threshold.target),
        points=None if model.points is None else tuple(model.points),
        has_classes=isinstance(model.outcome, Classes),
    )
    if scale := model.credit_scale:
        scorer = scorer._replace(credit=(scale.good, scale.offset, scale.factor))
    if isinstance(resolution, RiskByTotal):
        return scorer._replace(by_total=tuple(map(tuple, resolution.probabilities.tolist())))
    if isinstance(resolution, Vote):
        prior = tuple(resolution.prior.tolist())
        return scorer._replace(prior=prior, default=resolution.default_class)
    if isinstance(resolution, FirstMatch):
        by_rule = tuple(map(tuple, resolution.probabilities.tolist()))
        return scorer._replace(by_rule=by_rule, default=resolution.default_class)
    return scorer


def written(
    expression: str,
    value: Callable[[str], str],
    over_outputs: Callable[[str, str], str],
    exp: str = "exp({})",
) -> str:
    """A step of a `Formula` in another language.

    `value` spells a name, and `over_outputs` spells "max" or "sum" of a name.
    """

    class Writer(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.Name:
            return ast.Name(value(node.id))

        def visit_Call(self, node: ast.Call) -> ast.Name:
            function, argument = ast.unparse(node.func), ast.unparse(node.args[0])
            if function == "exp":
                return ast.Name(exp.format(written(argument, value, over_outputs, exp)))
            return ast.Name(over_outputs(function, argument))

    return ast.unparse(Writer().visit(ast.parse(expression)))


def headline(model: RuleModel) -> list[str]:
    """Lines that say what an export is. Each is printable, so it can stand in a comment."""
    outcome, count = model.outcome, len(model.rules)
    lines = [
        f"{spell_name(model.name)}: {count} rule{'s' * (count != 1)} for "
        f"{spell_name(outcome.name)} ({model.resolution.name}), exported by Orange3-Rules."
    ]
    if ends := model.ends:
        event = f"{spell_name(ends.event.name)} = {spell_name(str(ends.value))}"
        lines.append(
            f"The class yes means {event} by {spell_name(ends.time.name)} = {by.time:.12g}."
            if (by := model.event_by)
            else f"The prediction is the log hazard ratio of {event}, to an average training row."
        )
    if model.threshold is not None:
        probability, index = model.threshold
        name = spell_name(outcome.outputs[index])
        lines.append(f"The prediction is {name} from a probability of {probability:.6g} up.")
    if model.credit_scale is not None:
        lines.append(model.credit_scale.sentence(model))
    return lines


def comparisons(values: Range) -> list[tuple[str, float]]:
    """The sign and the cut of each end that some number fails."""
    ends = [
        (">=" if values.low_closed else ">", values.low),
        ("<=" if values.high_closed else "<", values.high),
    ]
    return [end for end in ends if end not in ((">=", -inf), ("<=", inf))]


def other_spellings(column: Column) -> tuple[dict[str, str], dict[float, str]]:
    """The category that each folded text stands for, and each number, unless it is ambiguous."""
    texts, numbers = defaultdict(list), defaultdict(list)
    for name in column.categories:
        texts[folded(name)].append(name)
        if isfinite(number := category_number(name)):
            numbers[number].append(name)
    for number in list(numbers):
        if as_decimal(single(number)) == number:
            numbers[single(number)] = numbers[number]
    commas = (
        str(number).replace(".", ",")
        for number in numbers
        if as_decimal(number) == number and not number.is_integer()
    )
    for text in "false", "true", *commas:
        if category_number(text) in numbers:
            texts.setdefault(text, numbers[category_number(text)])
    return (
        {text: names[0] for text, names in texts.items() if len(names) == 1},
        {number: names[0] for number, names in numbers.items() if len(names) == 1},
    )


def alike_names(column: Column) -> list[str]:
    """The categories that differ from another only in letter case or spacing."""
    counts = Counter(map(folded, column.categories))
    return [name for name in column.categories if counts[folded(name)] > 1]


def other_readings(scorer: Scorer, column: Column) -> dict[float, float | None]:
    """The numbers that `Column.read` takes for another, or for unknown, where that matters.

    Of single precision's numbers, only the nearest to a cut can lie on the wrong side of it.
    A graded condition feels them all; see `decimal_formula`.
    """
    tests = [test for rule in scorer.rules for test in rule.tests if test.column == column.name]
    cuts = [
        end for t in tests for span, _ in t.cases if isinstance(span, Range) for end in span[:2]
    ]
    readings: dict[float, float | None] = dict.fromkeys(column.codes)
    for number in sorted(map(single, {*cuts, *column.codes} - {inf, -inf})):
        read = None if as_decimal(number) in column.codes else as_decimal(number)
        if any(test.firing(number) != test.firing(read) for test in tests):
            readings[number] = read
    return readings


def is_graded(scorer: Scorer, column: Column) -> bool:
    """Whether it is a column of numbers that a graded condition tests."""
    tests = (test for rule in scorer.rules for test in rule.tests)
    return column.kind == "number" and any(t.ramp and t.column == column.name for t in tests)


def decimal_formula(
    x: str, floor: str, choice: Callable[[str, str, str], str], slack: float = 0
) -> str:
    """`as_decimal` of `x` in plain arithmetic, since SQLite and cells have no single precision.

    `choice` spells an if-then-else. `slack` allows for the digits that a pasted number has lost.
    """
    step = f"POWER(2,{floor}(LN(ABS({x}))/LN(2)+1E-12)-23)"  # between numbers of single precision
    decimal = x
    for digits in 7, 6:
        scale = f"POWER(10,{digits - 1}-{floor}(LN(ABS({x}))/LN(10)))"
        short = f"{floor}({x}*{scale}+0.5)/{scale}"
        decimal = choice(f"ABS({short}-{x})<{step}/2", short, decimal)
    is_single = f"ABS({x}/{step}-{floor}({x}/{step}+0.5))<={slack:G}"
    return choice(f"ABS({x})<=1E-15", x, choice(f"ABS({x})<1E6", choice(is_single, decimal, x), x))


def _column(variable: Variable) -> Column:
    """A code among categories stays one, which each test treats as it treats an unknown value."""
    if variable.is_discrete:
        return Column(variable.name, "category", tuple((source(variable) or variable).values))
    return Column(variable.name, "date" if is_dated(variable) else "number", (), codes_of(variable))


def _test(condition: Condition, fires_in_part: bool) -> Test:
    test, share = Undone(condition), condition.share if fires_in_part else 0.0

    def firing(values: list[float] | np.ndarray) -> list[float]:
        return [share if v == UNDECIDED else float(v) for v in test.verdicts(values).tolist()]

    origin, [unknown] = test.origin, firing([np.nan])
    if origin.is_discrete:
        # A category that the model lacks is imputed like an empty cell, but it is not missing.
        is_filled = not all(isinstance(step, UnknownCodes) for step in test.steps)
        otherwise = share if isinstance(condition, Missing) and not is_filled else unknown
        names = defaultdict(list)
        for name, value in zip(origin.values, firing(np.arange(len(origin.values)))):
            names[value].append(name)
        cases = [(tuple(names[v]), v) for v in sorted(names, reverse=True) if v != otherwise]
        return Test(origin.name, tuple(cases), otherwise, unknown)
    if isinstance(condition, Ramp):
        return Test(origin.name, (), 0.0, unknown, (condition.start, condition.end))
    if isinstance(condition, Interval):
        low = (-inf, True) if condition.low is None else (condition.low, condition.low_closed)
        high = inf if condition.high is None else condition.high
        met = Range(low[0], high, low[1], condition.high_closed)
        return Test(origin.name, ((met, 1.0),), 0.0, unknown)
    edges, ranges, start = [-inf, *test.edges(), inf], [], 0
    for value, run in groupby(firing(edges[:-1])):
        end = start + len(list(run))
        if value:
            ranges.append((Range(edges[start], edges[end], True, end == len(edges) - 1), value))
        start = end
    return Test(origin.name, tuple(ranges), 0.0, unknown)
