"""How each SQL engine spells constants, and reads a column by its values as the model does."""

import math
from collections.abc import Iterable

from ..text import spell_name, spell_number
from .scoring import other_spellings
from .standalone import SECONDS, UNKNOWN, Column

_NUMBER = r"^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"


def identifier(name: str) -> str:
    return '"' + _without_nul(name).replace('"', '""') + '"'


def literal(text: str) -> str:
    return "'" + _without_nul(text).replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return f"({', '.join(map(literal, texts))})"


def case(branches: Iterable[tuple[str, str]], otherwise: str | None = None, of: str = "") -> str:
    """On one line if it is short."""
    parts = [f"WHEN {when} THEN {then}" for when, then in branches]
    if not parts:
        return otherwise or "NULL"
    head = f"CASE {of}".rstrip()
    parts += [] if otherwise is None else [f"ELSE {otherwise}"]
    line = " ".join([head, *parts, "END"])
    return line if len(line) < 110 and BREAK not in line else block(head, parts) + BREAK + "END"


#: Stands for a line break of the layout, since one within a name must not be indented.
BREAK = "\0"


def block(head: str, lines: Iterable[str]) -> str:
    return head + "".join(BREAK + line for line in lines).replace(BREAK, BREAK + "  ")


def _without_nul(text: str) -> str:
    if BREAK in text:
        raise ValueError(f"SQL cannot hold the NUL character in {spell_name(text)}. Rename it.")
    return text


class PostgreSQL:
    greatest = "greatest"
    #: Keeps the planner from copying a step's expressions into each place that uses them.
    fence = "OFFSET 0"
    #: The columns of a row that is held as one value.
    unpacked = "({}).*"

    def number(self, value: float) -> str:
        if math.isinf(value):
            return f"CAST('{'-' * (value < 0)}Infinity' AS FLOAT8)"
        return spell_number(value)

    def real(self, expression: str) -> str:
        return f"CAST({expression} AS FLOAT8)"

    def read(self, column: Column, cell: str, tells_unknown: bool) -> str:
        """`cell` as a float or a category's name; NULL if it is unknown, and an error if it is bad.

        An unseen category is NULL too, unless the rules tell it from an unknown value.
        """
        if column.kind == "category":
            return self._category(column, f"CAST({cell} AS TEXT)", tells_unknown)
        return self._date(column, cell) if column.kind == "date" else self._number(column, cell)

    def _number(self, column: Column, cell: str) -> str:
        """NaN counts as greater than infinity, and both are unknown."""
        return f"CASE WHEN abs({self.real(cell)}) < 'Infinity' THEN {self.real(cell)} END"

    def _date(self, column: Column, cell: str) -> str:
        text = f"trim(CAST({cell} AS TEXT))"
        forms = {
            f"^{_DAY}.*:.*(Z|[-+][0-9:]+)$": "TIMESTAMPTZ",
            f"^{_DAY}.*$": "TIMESTAMP",
            "^[0-9]{2}:[0-9:.]+$": "TIME",
        }
        branches = [
            (f"{text} ~ '{form}'", self.real(f"extract(epoch FROM CAST({text} AS {kind}))"))
            for form, kind in forms.items()
        ]
        return case([*branches, *self._seconds(column, text)])

    def _seconds(self, column: Column, text: str) -> list[tuple[str, str]]:
        least, most = map(self.number, SECONDS)
        is_seconds = f"abs({self._number_or_null(text)}) BETWEEN {least} AND {most}"
        return [(is_seconds, self.real(text)), self._refusal(column, text)]

    def _refusal(self, column: Column, text: str) -> tuple[str, str]:
        message = literal(f"The column {spell_name(column.name)} should hold a {column.kind}, not ")
        return _is_known(text), self._error(f"{message} || {text}")

    def _category(self, column: Column, text: str, tells_unknown: bool) -> str:
        texts, numbers = other_spellings(column)
        found = _is_known(text), text
        named = case([found] * tells_unknown)
        if numbers:
            by_number = [(self.number(number), literal(name)) for number, name in numbers.items()]
            named = case(by_number, named if tells_unknown else None, self._number_or_null(text))
        by_text = [(literal(key), literal(name)) for key, name in texts.items()]
        named = case(by_text, None if named == "NULL" else named, self._folded(text, column))
        exact = [(f"{text} IN {literals(column.categories)}", text)] * bool(column.categories)
        return case(exact, named if exact else f"CAST({named} AS TEXT)")

    def _folded(self, text: str, column: Column) -> str:
        """`lower` knows only A to Z in SQLite and in the C locale, so other letters are named."""
        letters = {c for name in column.categories for c in name + name.upper() + name.lower()}
        for letter in sorted(c for c in letters if not c.isascii() and c.casefold() != c):
            text = f"replace({text}, {literal(letter)}, {literal(letter.casefold())})"
        return f"lower({self._spaced(text, column)})"

    def _spaced(self, text: str, column: Column) -> str:
        return f"trim(regexp_replace(replace({text}, chr(160), ' '), '[[:space:]]+', ' ', 'g'))"

    def _number_or_null(self, text: str) -> str:
        return f"CASE WHEN {text} ~ '{_NUMBER}' THEN {self.real(text)} END"

    def _error(self, message: str) -> str:
        return self.real(message)


class DuckDB(PostgreSQL):
    fence = ""
    unpacked = "{}.*"

    def number(self, value: float) -> str:
        """Without an exponent it would be a DECIMAL, whose many digits convert inexactly."""
        text = super().number(value)
        return f"{text}e0" if len(text) > 15 and math.isfinite(value) and "e" not in text else text

    def _number_or_null(self, text: str) -> str:
        return f"try_cast({text} AS FLOAT8)"

    def _error(self, message: str) -> str:
        return f"error({message})"


class SQLite(PostgreSQL):
    """Any column may hold text, and CAST would take '12,5' for 12 and 'n/a' for 0."""

    greatest = "max"
    fence = "LIMIT -1 OFFSET 0"

    def number(self, value: float) -> str:
        return f"{'-' * (value < 0)}9e999" if math.isinf(value) else super().number(value)

    def real(self, expression: str) -> str:
        return f"CAST({expression} AS REAL)"

    def _number(self, column: Column, cell: str) -> str:
        finite = f"nullif(nullif({self.real(cell)}, 9e999), -9e999)"
        return case([(_is_number(cell), finite), self._refusal(column, cell)])

    def _date(self, column: Column, cell: str) -> str:
        def seconds(moment: str) -> str:
            # SQLite rounds to milliseconds, so the fraction is taken from the text.
            fraction = f"CAST('0' || substr({text}, instr({text} || '.', '.')) AS REAL)"
            return f"strftime('%s', julianday({moment}) - {fraction} / 86400) + {fraction}"

        text = f"trim({cell})"
        forms = {"____-__-__%": text, "__:%": f"'1970-01-01 ' || {text}"}
        branches = [
            (f"{text} LIKE '{form}' AND julianday({moment}) IS NOT NULL", seconds(moment))
            for form, moment in forms.items()
        ]
        return case([*branches, *self._seconds(column, cell)])

    def _spaced(self, text: str, column: Column) -> str:
        text = f"trim({text}, char(9, 10, 13, 32, 160))"
        if all(len(name.split()) < 2 for name in column.categories):
            return text
        for code in 9, 10, 13, 160:
            text = f"replace({text}, char({code}), ' ')"
        return f"replace(replace(replace({text}, '    ', ' '), '   ', ' '), '  ', ' ')"

    def _number_or_null(self, text: str) -> str:
        return f"CASE WHEN {_is_number(text)} THEN {self.real(text)} END"

    def _error(self, message: str) -> str:
        """A SELECT cannot raise, but a bad JSON path does, and is quoted in the error."""
        return f"json_extract('0', {message})"


def _is_known(text: str) -> str:
    return f"lower(trim({text})) NOT IN {literals(UNKNOWN)}"


def _is_number(cell: str) -> str:
    """In SQLite, a comparison converts text only if all of it is a number."""
    return f"CAST({cell} AS NUMERIC) = {cell}"


DIALECTS = {"sqlite": SQLite(), "postgresql": PostgreSQL(), "duckdb": DuckDB()}
