"""A model as one SELECT, in steps that a reviewer can follow."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from ..links import Formula
from ..matching.names import name_list
from ..rule_model import RuleModel
from ..standalone import LEAST_PROBABILITY, SLACK, Range, Rule, Scorer, Test
from .dialects import (
    BREAK,
    DIALECTS,
    PostgreSQL,
    SQLite,
    block,
    case,
    identifier,
    literal,
    literals,
)
from .scoring import (
    comparisons,
    decimal_formula,
    headline,
    is_graded,
    other_readings,
    plain,
    scorer_of,
    written,
)

#: The engines refuse an expression that is 1,000 deep, and SQLite a function of 128 arguments.
MAX_RULES, MAX_CLASSES, MAX_COLUMNS = 900, 100, 1500
_ROW, _TOTAL = "scored_row", "total_points"

#: A step's name, and each of its columns as an expression with AS.
Step = tuple[str, list[str]]


def to_sql(model: RuleModel, table: str | Sequence[str], dialect: str = "sqlite") -> str:
    """A SELECT of all the table's columns, then `p_<class>` for each class, and `prediction`.

    A number or a log hazard ratio has only `prediction`, and a score card also `total_points`. A
    model with a credit score adds `credit_score`. It fails if the table has such a column.

    `table` is the name of a table or view, or a pair of a schema and a name. `dialect` is
    "sqlite", "postgresql" or "duckdb".
    """
    parts: list[Any] = list(table) if isinstance(table, tuple | list) else [table]
    if not parts or not all(isinstance(part, str) and part for part in parts):
        raise ValueError(f"table must be a name, or a pair of a schema and a name, not {table!r}.")
    spelling = str(dialect).strip().lower()
    sql = DIALECTS.get("postgresql" if spelling == "postgres" else spelling)
    if sql is None:
        raise ValueError(f"dialect must be one of {name_list(DIALECTS)}, not {dialect!r}.")
    model = plain(model)
    scorer = scorer_of(model)
    steps, prediction = _steps(scorer, model.resolution.formula, sql)
    outputs = {f"p_{name}": f"probability_{k}" for k, name in enumerate(scorer.classes, 1)}
    outputs = {**(outputs if scorer.has_classes else {}), "prediction": prediction}
    if scorer.points is not None:
        steps, outputs[_TOTAL] = _with_total(steps, scorer.points), _TOTAL
    if scorer.credit is not None:
        outputs["credit_score"] = _credit_score(scorer, *scorer.credit, sql)
    _check(scorer, list(outputs), sql)

    outputs = {identifier(name): value for name, value in outputs.items()}
    source = f"{'.'.join(map(identifier, parts))} AS {_ROW}"
    query = (_row_by_row if isinstance(sql, SQLite) else _carrying)(steps, outputs, source, sql)
    return "".join(f"-- {line}\n" for line in headline(model)) + query.replace(BREAK, "\n") + "\n"


def _check(scorer: Scorer, outputs: list[str], sql: PostgreSQL) -> None:
    limits = {"rules": MAX_RULES, "classes": MAX_CLASSES, "columns": MAX_COLUMNS}
    for what, most in limits.items():
        if (count := len(getattr(scorer, what))) > most:
            raise ValueError(
                f"The model has {count:,} {what}, and the limit for SQL is {most:,}. "
                "Export it as Python, or learn a smaller one."
            )
    names = [*(column.name for column in scorer.columns), *outputs, _ROW]
    counts = Counter(map(sql.name_key, names))
    if alike := dict.fromkeys(name for name in names if counts[sql.name_key(name)] > 1):
        how = "their first 63 bytes" if type(sql) is PostgreSQL else "more than letter case"
        raise ValueError(
            f"The query would confuse {name_list(alike)}. This engine needs the names of the "
            f"columns that it reads and adds to differ in {how}. Rename them before learning."
        )


def _only_if_new(outputs: dict[str, str], source: str) -> str:
    """A view would put the table's old scores in the place of the new ones."""
    added = f"(SELECT {', '.join(f'0 AS {name}' for name in outputs)}) AS added_by_the_rules"
    lines = [
        "-- An ambiguous name here means that the table has that column already. Leave it out.",
        f"SELECT {', '.join(outputs)}",
        f"FROM {source}, {added}",
        "WHERE 1 = 0",
    ]
    return f"{BREAK}{block('WHERE NOT EXISTS (', lines)}{BREAK})"


def _carrying(steps: list[Step], outputs: dict[str, str], source: str, sql: PostgreSQL) -> str:
    """Each step hands the table's row on as one value, so none of its names can clash."""
    source += _only_if_new(outputs, source)
    chain = _chain([(name, [_ROW, *columns]) for name, columns in steps], source, sql)
    columns = [
        sql.unpacked.format(_ROW),
        *(f"{value} AS {name}" for name, value in outputs.items()),
    ]
    return chain + BREAK + _select(columns, steps[-1][0])


def _row_by_row(steps: list[Step], outputs: dict[str, str], source: str, sql: PostgreSQL) -> str:
    """SQLite has no row values and no LATERAL, so a row's results come back as a JSON array."""
    results = block("SELECT json_array(json_array(", _listed(list(outputs.values())))
    inner = _chain(steps, None, sql) + BREAK + results + f"{BREAK})) FROM {steps[-1][0]}"
    columns = [f"json_extract(result.value, '$[{k}]') AS {name}" for k, name in enumerate(outputs)]
    joined = f"{source} CROSS JOIN {block('json_each((', [inner])}{BREAK})) AS result"
    return _select([f"{_ROW}.*", *columns], joined + _only_if_new(outputs, source))


def _chain(steps: list[Step], source: str | None, sql: PostgreSQL) -> str:
    parts = []
    for name, columns in steps:
        lines = [_select(columns or ["1"], source), *filter(None, [sql.fence])]
        parts.append(block(f"{name} AS (", lines) + BREAK + ")")
        source = name
    return "WITH " + f",{BREAK}".join(parts)


def _select(columns: list[str], source: str | None) -> str:
    return block("SELECT", _listed(columns)) + (f"{BREAK}FROM {source}" if source else "")


def _listed(items: list[str]) -> list[str]:
    return [f"{item}," for item in items[:-1]] + items[-1:]


def _steps(scorer: Scorer, formula: Formula, sql: PostgreSQL) -> tuple[list[Step], str]:
    """The steps up to the probabilities `probability_1`, …, and the prediction from the last."""
    tests = [test for rule in scorer.rules for test in rule.tests]
    telling = {test.column for test in tests if test.otherwise != test.unknown}
    inputs = [
        f"{sql.read(c, f'{_ROW}.{identifier(c.name)}', c.name in telling)} AS {identifier(c.name)}"
        for c in scorer.columns
    ]
    firings = [
        f"-- {rule.text}{BREAK}{_firing(rule, sql)} AS rule_{number}"
        for number, rule in enumerate(scorer.rules, 1)
    ]
    looked_up = _by_total if scorer.by_total else _first_match
    steps, prediction = _sum(scorer, formula, sql) if formula else looked_up(scorer, sql)
    if scorer.threshold is not None:
        least, target = scorer.threshold
        reached = f"probability_{target + 1} >= {sql.number(least)} - {SLACK}"
        prediction = case([(reached, literal(scorer.classes[target]))], _likeliest(scorer, sql))
    reading = [("rule_inputs", inputs), *_rereading(scorer, sql), *_as_decimals(scorer)]
    return [*reading, ("rule_firings", firings), *steps], prediction


def _rereading(scorer: Scorer, sql: PostgreSQL) -> list[Step]:
    """A step for the codes that mean unknown and for single precision, if any column needs it."""
    names = [identifier(column.name) for column in scorer.columns]
    values = [
        case(
            (
                (sql.number(number), "NULL" if read is None else sql.number(read))
                for number, read in other_readings(scorer, column).items()
            ),
            name,
            name,
        )
        for column, name in zip(scorer.columns, names)
    ]
    columns = [n if value == n else f"{value} AS {n}" for value, n in zip(values, names)]
    return [] if values == names else [("codes_and_single_precision", columns)]


def _as_decimals(scorer: Scorer) -> list[Step]:
    """A step for single precision in the columns of graded conditions, if there are any."""

    def choice(test: str, then: str, otherwise: str) -> str:
        return case([(test, then)], otherwise)

    names = [identifier(column.name) for column in scorer.columns]
    columns = [
        f"{decimal_formula(name, 'FLOOR', choice)} AS {name}" if is_graded(scorer, column) else name
        for column, name in zip(scorer.columns, names)
    ]
    return [] if columns == names else [("single_precision_as_decimals", columns)]


def _with_total(steps: list[Step], points: tuple[int, ...]) -> list[Step]:
    """The step after the firings adds up the points, and the later ones hand that on."""
    terms = " + ".join(f"{earned} * rule_{n}" for n, earned in enumerate(points, 1)) or "0"
    first = [name for name, _ in steps].index("rule_firings") + 1
    totals = [f"CAST(round({terms}) AS INTEGER) AS {_TOTAL}", *[_TOTAL] * len(steps)]
    return steps[:first] + [(name, [*own, t]) for (name, own), t in zip(steps[first:], totals)]


def _credit_score(scorer: Scorer, index: int, offset: float, factor: float, sql: PostgreSQL) -> str:
    others, least = _names("probability", scorer), sql.number(LEAST_PROBABILITY)
    good, bad = (_greatest([p, least], sql) for p in (others.pop(index), " + ".join(others)))
    return f"{sql.number(offset)} + {sql.number(factor)} * ln({good} / {bad})"


def _firing(rule: Rule, sql: PostgreSQL) -> str:
    # The first factor makes the product a float, where the constants would be decimals.
    first, *others = [_test(test, sql) for test in rule.tests] or ["1"]
    return f"{BREAK}* ".join([sql.real(first), *others])


def _test(test: Test, sql: PostgreSQL) -> str:
    name = identifier(test.column)
    if test.ramp:
        start, end = test.ramp
        line = f"({name} - {sql.number(start)}) / {sql.number(end - start)}"
        degree = f"{sql.least}({sql.greatest}({line}, 0), 1)"
        return case([(f"{name} IS NULL", sql.number(test.unknown))], degree)
    branches = [(_within(name, values, sql), sql.number(share)) for values, share in test.cases]
    if test.unknown != test.otherwise:
        branches.append((f"{name} IS NULL", sql.number(test.unknown)))
    return case(branches, sql.number(test.otherwise))


def _within(name: str, values: Range | tuple[str, ...], sql: PostgreSQL) -> str:
    if not isinstance(values, Range):
        return f"{name} IN {literals(values)}"
    ends = [f"{name} {sign} {sql.number(cut)}" for sign, cut in comparisons(values)]
    return " AND ".join(ends) or f"{name} IS NOT NULL"


def _sum(scorer: Scorer, formula: Formula, sql: PostgreSQL) -> tuple[list[Step], str]:
    def value(k: int, name: str) -> str:
        if name == "sign":
            return f"({2 * k - 1})"
        return sql.number(scorer.prior[k]) if name == "prior" else f"{name}_{k + 1}"

    def over_outputs(function: str, name: str) -> str:
        names = _names(name, scorer)
        return _greatest(names, sql) if function == "max" else f"({' + '.join(names)})"

    terms = [[sql.real(sql.number(intercept))] for intercept in scorer.intercepts]
    for number, rule in enumerate(scorer.rules, 1):
        terms[rule.target].append(f"+ {sql.number(rule.weight)} * rule_{number}")
    steps = [_step("score", [block(first, rest) for first, *rest in terms])]
    exp = f"exp({sql.greatest}({{}}, -700))"  # PostgreSQL takes an underflow for an error
    for name, expression in formula:
        values = (partial(value, k) for k in range(len(scorer.classes)))
        steps.append(_step(name, [written(expression, v, over_outputs, exp) for v in values]))
    if not scorer.has_classes:
        return steps, f"{formula[-1][0]}_1"
    if scorer.resolution != "vote":
        return steps, _likeliest(scorer, sql)

    scores, top = _names("score", scorer), over_outputs("max", "score")
    steps[-1][1].extend(scores)
    no_votes = f"{over_outputs('sum', 'score')} <= 0", literal(scorer.classes[scorer.default])
    leading = [
        (f"{scores[k]} >= {top} * (1 - {SLACK})", literal(scorer.classes[k]))
        for k in scorer.candidates()
    ]
    return steps, case([no_votes, *leading])


def _by_total(scorer: Scorer, sql: PostgreSQL) -> tuple[list[Step], str]:
    """`_with_total` fills the first step."""
    probabilities = [
        sql.real(case([(str(n), sql.number(p)) for n, p in enumerate(of_class)], "NULL", _TOTAL))
        for of_class in zip(*scorer.by_total)
    ]
    return [("card_total", []), _step("probability", probabilities)], _likeliest(scorer, sql)


def _first_match(scorer: Scorer, sql: PostgreSQL) -> tuple[list[Step], str]:
    def by_rule(values: list[str]) -> str:
        return case([(str(n), v) for n, v in enumerate(values[:-1], 1)], values[-1], "first_rule")

    first = case([(f"rule_{n} > 0", str(n)) for n in range(1, len(scorer.rules) + 1)], "0")
    probabilities = [sql.real(by_rule(list(map(sql.number, p)))) for p in zip(*scorer.by_rule)]
    targets = [*(rule.target for rule in scorer.rules), scorer.default]
    prediction = by_rule([literal(scorer.classes[k]) for k in targets])
    last = _step("probability", probabilities, ["first_rule"])
    return [("rule_order", [f"{first} AS first_rule"]), last], prediction


def _step(name: str, values: list[str], handed_on: Sequence[str] = ()) -> Step:
    """A column for each output, such as `score_1`."""
    return f"model_{name}", [*handed_on, *(f"{v} AS {name}_{k}" for k, v in enumerate(values, 1))]


def _likeliest(scorer: Scorer, sql: PostgreSQL) -> str:
    *others, last = classes = scorer.candidates()
    top = _greatest([f"probability_{k + 1}" for k in classes], sql)
    branches = [(f"probability_{k + 1} = {top}", literal(scorer.classes[k])) for k in others]
    return case(branches, literal(scorer.classes[last]))


def _greatest(values: list[str], sql: PostgreSQL) -> str:
    return f"{sql.greatest}({', '.join(values)})" if len(values) > 1 else values[0]


def _names(stem: str, scorer: Scorer) -> list[str]:
    return [f"{stem}_{k}" for k in range(1, len(scorer.classes) + 1)]
