"""A model as one SELECT, in steps that a reviewer can follow."""

from collections.abc import Sequence
from math import inf
from typing import Any

from ..matching.names import name_list
from ..rule_model import RuleModel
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
from .scoring import headline, plain, scorer_of
from .standalone import SLACK, Range, Rule, Scorer, Test

#: The engines refuse an expression that is 1,000 deep, and SQLite a function of 128 arguments.
MAX_RULES, MAX_CLASSES, MAX_COLUMNS = 900, 100, 1500
_ROW = "scored_row"

#: A step's name, and each of its columns as an expression with AS.
Step = tuple[str, list[str]]


def to_sql(model: RuleModel, table: str | Sequence[str], dialect: str = "sqlite") -> str:
    """A SELECT of all the table's columns, then `p_<class>` for each class, and `prediction`.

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
    _check(scorer, sql)

    steps, prediction = _steps(scorer, sql)
    outputs = {identifier(f"p_{name}"): f"share_{k + 1}" for k, name in enumerate(scorer.classes)}
    outputs["prediction"] = prediction
    source = f"{'.'.join(map(identifier, parts))} AS {_ROW}"
    query = (_row_by_row if isinstance(sql, SQLite) else _carrying)(steps, outputs, source, sql)
    return "".join(f"-- {line}\n" for line in headline(model)) + query.replace(BREAK, "\n") + "\n"


def _check(scorer: Scorer, sql: PostgreSQL) -> None:
    limits = {"rules": MAX_RULES, "classes": MAX_CLASSES, "columns": MAX_COLUMNS}
    for what, most in limits.items():
        if (count := len(getattr(scorer, what))) > most:
            raise ValueError(
                f"The model has {count:,} {what}, and the limit for SQL is {most:,}. "
                "Export it as Python, or learn a smaller one."
            )
    names = [column.name.encode().lower() for column in scorer.columns] + [_ROW.encode()]
    alike = [c.name for c, name in zip(scorer.columns, names) if names.count(name) > 1]
    if alike and type(sql) is not PostgreSQL:
        raise ValueError(
            f"This engine ignores letter case in names, so it would confuse {name_list(alike)}. "
            "Rename the columns before learning."
        )


def _carrying(steps: list[Step], outputs: dict[str, str], source: str, sql: PostgreSQL) -> str:
    """Each step hands the table's row on as one value, so none of its names can clash."""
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
    return _select([f"{_ROW}.*", *columns], joined)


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


def _steps(scorer: Scorer, sql: PostgreSQL) -> tuple[list[Step], str]:
    """The steps up to the probabilities `share_1`, …, and the prediction from the last."""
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
    settle = {"first-match": _first_match, "vote": _vote}.get(scorer.resolution, _softmax)
    steps, carried, probabilities, prediction = settle(scorer, sql)
    if scorer.threshold is not None:
        least, target = scorer.threshold
        reached = (
            f"share_{target + 1} >= {sql.number(least)} - {SLACK}",
            literal(scorer.classes[target]),
        )
        carried, prediction = [], case([reached], _likeliest(scorer, sql))
    last = [*carried, *(f"{p} AS share_{k}" for k, p in enumerate(probabilities, 1))]
    steps = [("rule_inputs", inputs), ("rule_firings", firings), *steps, ("class_shares", last)]
    return steps, prediction


def _firing(rule: Rule, sql: PostgreSQL) -> str:
    # The first factor makes the product a float, where the constants would be decimals.
    first, *others = [_test(test, sql) for test in rule.tests] or ["1"]
    return f"{BREAK}* ".join([sql.real(first), *others])


def _test(test: Test, sql: PostgreSQL) -> str:
    name = identifier(test.column)
    branches = [(_within(name, values, sql), sql.number(share)) for values, share in test.cases]
    if test.unknown != test.otherwise:
        branches.append((f"{name} IS NULL", sql.number(test.unknown)))
    return case(branches, sql.number(test.otherwise))


def _within(name: str, values: Range | tuple[str, ...], sql: PostgreSQL) -> str:
    if not isinstance(values, Range):
        return f"{name} IN {literals(values)}"
    ends = []
    if not (values.low == -inf and values.low_closed):
        ends.append(f"{name} {'>=' if values.low_closed else '>'} {sql.number(values.low)}")
    if not (values.high == inf and values.high_closed):
        ends.append(f"{name} {'<=' if values.high_closed else '<'} {sql.number(values.high)}")
    return " AND ".join(ends) or f"{name} IS NOT NULL"


#: More steps; what the prediction needs of them; each class's probability; the prediction.
Settled = tuple[list[Step], list[str], list[str], str]


def _softmax(scorer: Scorer, sql: PostgreSQL) -> Settled:
    scores, odds = _names("score", scorer), _names("odds", scorer)
    top = _greatest(scores, sql)
    # PostgreSQL takes an underflow for an error.
    powers = [f"exp({sql.greatest}({s} - {top}, -700)) AS {o}" for s, o in zip(scores, odds)]
    probabilities = [f"{of_class} / ({' + '.join(odds)})" for of_class in odds]
    return (
        [_scores(scorer, sql), ("class_odds", powers)],
        [],
        probabilities,
        _likeliest(scorer, sql),
    )


def _vote(scorer: Scorer, sql: PostgreSQL) -> Settled:
    scores = _names("score", scorer)
    total, top = " + ".join(scores), _greatest(scores, sql)
    probabilities = [
        f"({s} + {sql.number(p)}) / ({total} + 1)" for s, p in zip(scores, scorer.prior)
    ]
    leading = [
        (f"{scores[k]} >= {top} * (1 - {SLACK})", literal(scorer.classes[k]))
        for k in scorer.candidates()
    ]
    prediction = case([(f"{total} <= 0", literal(scorer.classes[scorer.default])), *leading])
    return [_scores(scorer, sql)], scores, probabilities, prediction


def _first_match(scorer: Scorer, sql: PostgreSQL) -> Settled:
    def by_rule(values: list[str]) -> str:
        return case([(str(n), v) for n, v in enumerate(values[:-1], 1)], values[-1], "first_rule")

    first = case([(f"rule_{n} > 0", str(n)) for n in range(1, len(scorer.rules) + 1)], "0")
    probabilities = [sql.real(by_rule(list(map(sql.number, p)))) for p in zip(*scorer.outcomes)]
    targets = [*(rule.target for rule in scorer.rules), scorer.default]
    prediction = by_rule([literal(scorer.classes[k]) for k in targets])
    return [("rule_order", [f"{first} AS first_rule"])], ["first_rule"], probabilities, prediction


def _scores(scorer: Scorer, sql: PostgreSQL) -> Step:
    terms = [[sql.real(sql.number(intercept))] for intercept in scorer.intercepts]
    for number, rule in enumerate(scorer.rules, 1):
        terms[rule.target].append(f"+ {sql.number(rule.weight)} * rule_{number}")
    sums = (block(first, rest) for first, *rest in terms)
    return "class_scores", [f"{total} AS {n}" for total, n in zip(sums, _names("score", scorer))]


def _likeliest(scorer: Scorer, sql: PostgreSQL) -> str:
    *others, last = classes = scorer.candidates()
    top = _greatest([f"share_{k + 1}" for k in classes], sql)
    branches = [(f"share_{k + 1} = {top}", literal(scorer.classes[k])) for k in others]
    return case(branches, literal(scorer.classes[last]))


def _greatest(values: list[str], sql: PostgreSQL) -> str:
    return f"{sql.greatest}({', '.join(values)})" if len(values) > 1 else values[0]


def _names(stem: str, scorer: Scorer) -> list[str]:
    return [f"{stem}_{k}" for k in range(1, len(scorer.classes) + 1)]
