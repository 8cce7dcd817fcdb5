"""How each SQL engine spells constants, and reads a column by its values as the model does."""

import math
import unicodedata
from collections.abc import Iterable
from itertools import permutations, product

from ..standalone import SECONDS, UNKNOWN, Column, is_date_like
from ..text import spell_name, spell_number
from .scoring import alike_names, other_spellings

_NUMBER = r"^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$"
_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
#: With tabs, line ends, and those that word processors and Asian keyboards write.
_SPACES = (32, 9, 10, 13, 160, 8201, 8239, 12288)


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
    greatest, least = "greatest", "least"
    #: Keeps the planner from copying a step's expressions into each place that uses them.
    fence = "OFFSET 0"
    #: The columns of a row that is held as one value.
    unpacked = "({}).*"
    #: Compares texts byte by byte, whatever the column's own collation is.
    collation = '"C"'
    spaces = " || ".join(f"chr({code})" for code in _SPACES)

    def name_key(self, name: str) -> bytes:
        """The part of a column's name that the engine compares."""
        return name.encode()[:63].decode(errors="ignore").encode()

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
            return self._category(column, cell, tells_unknown)
        if column.kind == "number":
            return self._number(column, cell)
        least, most = map(self.number, SECONDS)
        text = self._date_text(cell)
        is_seconds = f"abs({self._number_or_null(text)}) BETWEEN {least} AND {most}"
        seconds = is_seconds, self.real(text)
        return case([*self._moments(text), seconds, self._refusal(column, text)])

    def _text(self, cell: str) -> str:
        return f"CAST({cell} AS TEXT) COLLATE {self.collation}"

    def _date_text(self, cell: str) -> str:
        """A cast would follow the session's DateStyle."""
        return f"trim(to_json({cell}) #>> '{{}}') COLLATE {self.collation}"

    def _number(self, column: Column, cell: str) -> str:
        """By way of text, since a boolean has no cast to a float."""
        number = self.real(text := f"CAST({cell} AS TEXT)")
        for unknown in "NaN", "Infinity", "-Infinity":
            number = f"nullif({number}, '{unknown}')"
        return case([("'true'", "1"), ("'false'", "0")], number, text)

    def _moments(self, text: str) -> list[tuple[str, str]]:
        """For each spelling of a date or time: the test for it, and its seconds since 1970."""
        forms = {
            f"^{_DAY}.*:.*(Z|[-+][0-9:]+)$": "TIMESTAMPTZ",
            f"^{_DAY}.*$": "TIMESTAMP",
            "^[0-9]{2}:[0-9:.]+$": "TIME",
        }
        return [
            (f"{text} ~ '{form}'", self.real(f"extract(epoch FROM CAST({text} AS {kind}))"))
            for form, kind in forms.items()
        ]

    def _refusal(self, column: Column, text: str) -> tuple[str, str]:
        message = literal(f"The column {spell_name(column.name)} should hold a {column.kind}, not ")
        return _is_known(text), self._error(f"{message} || {text}")

    def _category(self, column: Column, cell: str, tells_unknown: bool) -> str:
        """In the order of `find_categories`: by name, by folded name, and by value."""
        text, (texts, numbers) = self._text(cell), other_spellings(column)
        named = case([(_is_known(text), text)] * tells_unknown)
        if numbers:
            value = self._number_or_null(text)
            if any(map(is_date_like, numbers.values())):
                value = case(self._moments(self._date_text(cell)), value)
            by_number = [(self.number(number), literal(name)) for number, name in numbers.items()]
            named = case(by_number, named if tells_unknown else None, value)
        by_text = [(literal(key), literal(name)) for key, name in texts.items()]
        named = case(by_text, None if named == "NULL" else named, self._folded(text, column))
        spellings = (text, column.categories), (f"trim({text}, {self.spaces})", alike_names(column))
        exact = [(f"{form} IN {literals(names)}", form) for form, names in spellings if names]
        return f"CAST({case(exact, named)} AS TEXT) COLLATE {self.collation}"

    def _folded(self, text: str, column: Column) -> str:
        """`lower` knows only A to Z in SQLite and in the C locale, so other letters are named."""
        letters = _letters(column)
        text = self._composed(text) if letters else text
        for old, new in _lowered(letters):
            text = f"replace({text}, {literal(old)}, {literal(new)})"
        return f"lower(trim(regexp_replace({text}, '[' || {self.spaces} || ']+', ' ', 'g')))"

    def _composed(self, text: str) -> str:
        return f"normalize({text}, NFC)"

    def _number_or_null(self, text: str) -> str:
        return f"CASE WHEN {text} ~ '{_NUMBER}' THEN {self.real(text)} END"

    def _error(self, message: str) -> str:
        return self.real(message)


class DuckDB(PostgreSQL):
    fence = ""
    unpacked = "{}.*"

    def name_key(self, name: str) -> bytes:
        return name.encode().lower()

    def number(self, value: float) -> str:
        """Without an exponent it would be a DECIMAL, whose many digits convert inexactly."""
        text = super().number(value)
        return f"{text}e0" if len(text) > 15 and math.isfinite(value) and "e" not in text else text

    def _date_text(self, cell: str) -> str:
        return f"trim({self._text(cell)})"

    def _number(self, column: Column, cell: str) -> str:
        return f"CASE WHEN isfinite({self.real(cell)}) THEN {self.real(cell)} END"

    def _composed(self, text: str) -> str:
        return f"nfc_normalize({text})"

    def _number_or_null(self, text: str) -> str:
        return f"try_cast({text} AS FLOAT8)"

    def _error(self, message: str) -> str:
        return f"error({message})"


class SQLite(PostgreSQL):
    """Any column may hold text, and CAST would take '12,5' for 12 and 'n/a' for 0."""

    greatest, least = "max", "min"
    fence = "LIMIT -1 OFFSET 0"
    collation = "BINARY"
    spaces = f"char{_SPACES}"

    def name_key(self, name: str) -> bytes:
        return name.encode().lower()

    def number(self, value: float) -> str:
        return f"{'-' * (value < 0)}9e999" if math.isinf(value) else super().number(value)

    def real(self, expression: str) -> str:
        return f"CAST({expression} AS REAL)"

    def _date_text(self, cell: str) -> str:
        return cell

    def _number(self, column: Column, cell: str) -> str:
        finite = f"nullif(nullif({self.real(cell)}, 9e999), -9e999)"
        truth = f"lower({cell}) IN ('true', 'false')", f"lower({cell}) = 'true'"
        return case([(_is_number(cell), finite), truth, self._refusal(column, cell)])

    def _moments(self, text: str) -> list[tuple[str, str]]:
        def seconds(moment: str) -> str:
            # SQLite rounds to milliseconds, so the fraction is taken from the text.
            fraction = f"CAST('0' || substr({text}, instr({text} || '.', '.')) AS REAL)"
            return f"strftime('%s', julianday({moment}) - {fraction} / 86400) + {fraction}"

        text = f"trim({text})"
        forms = [
            ("????-??-??*", text),
            # It knows an offset only as +02:00.
            ("????-??-??*:*[-+]??", f"{text} || ':00'"),
            ("????-??-??*:*[-+]????", f"substr({text}, -2, -99) || ':' || substr({text}, -2)"),
            ("??:*", f"'1970-01-01 ' || {text}"),
        ]
        return [
            (f"{text} GLOB '{form}' AND julianday({moment}) IS NOT NULL", seconds(moment))
            for form, moment in forms
        ]

    def _folded(self, text: str, column: Column) -> str:
        """It has no Unicode functions, and its parser takes few nested calls. So this is a loop."""
        letters = _letters(column)
        pairs = [(literal(a), literal(b)) for a, b in _composing(letters) + _lowered(letters)]
        if any(len(name.split()) > 1 for name in column.categories):
            pairs += [(f"char({code})", "' '") for code in _SPACES[1:]] + [("'  '", "' '")] * 6
        text = f"trim({text}, {self.spaces})"
        if not pairs:
            return f"lower({text})"
        steps = [(str(n), f"replace(name, {old}, {new})") for n, (old, new) in enumerate(pairs)]
        loop = f"UNION ALL SELECT n + 1, {case(steps, of='n')} FROM folding WHERE name IS NOT NULL"
        start = block("(WITH RECURSIVE folding(n, name) AS (", [f"SELECT 0, {text}", loop])
        return f"{start}{BREAK}) SELECT lower(name) FROM folding WHERE n = {len(pairs)})"

    def _number_or_null(self, text: str) -> str:
        return f"CASE WHEN {_is_number(text)} THEN {self.real(text)} END"

    def _error(self, message: str) -> str:
        """A SELECT cannot raise, but a bad JSON path does, and is quoted in the error."""
        return f"json_extract('0', {message})"


def _letters(column: Column) -> list[str]:
    """Those of the categories that are not ASCII, in both cases."""
    names = "".join(name + name.upper() + name.lower() for name in column.categories)
    return sorted({c for c in unicodedata.normalize("NFC", names) if not c.isascii()})


def _lowered(letters: list[str]) -> list[tuple[str, str]]:
    return [(letter, letter.casefold()) for letter in letters if letter.casefold() != letter]


def _composing(letters: list[str]) -> list[tuple[str, str]]:
    """Each way to write a letter with its accents as characters of their own; longest first."""
    pairs = set()
    for letter in letters:
        base, *marks = list(unicodedata.normalize("NFD", letter))
        for order, joined in product(permutations(marks), range(1, len(marks) + 1)):
            first = unicodedata.normalize("NFC", base + "".join(order[: joined - 1]))
            pairs.add((first + "".join(order[joined - 1 :]), letter))
    same = [pair for pair in pairs if unicodedata.normalize("NFC", pair[0]) == pair[1]]
    return sorted(same, key=lambda pair: (-len(pair[0]), pair))


def _is_known(text: str) -> str:
    return f"lower(trim({text})) NOT IN {literals(UNKNOWN)}"


def _is_number(cell: str) -> str:
    """In SQLite, a comparison converts text only if all of it is a number."""
    return f"CAST({cell} AS NUMERIC) = {cell}"


DIALECTS = {"sqlite": SQLite(), "postgresql": PostgreSQL(), "duckdb": DuckDB()}
