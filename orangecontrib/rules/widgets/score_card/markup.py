"""The pieces of every card, in HTML that browsers and Qt's rich text both draw."""

from collections.abc import Iterable, Sequence
from html import escape
from textwrap import fill
from typing import Any

from ...model import Rule

BLANK = "______"
_LINE = 48
_WHOLE_WORDS: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
_CELL = "padding:2px 8px;border-bottom:1px solid #bbb;vertical-align:top"


def paragraph(text: str, style: str = "") -> str:
    return f'<p style="{style}">{escape(text)}</p>' if text else ""


def condition_lines(rule: Rule, label: str = "") -> list[str]:
    """A tick box, and each condition on a line of its own, or on more if it is long."""
    starts = [f"☐ {label}", *["    AND "] * len(rule.conditions)]
    return [
        fill(f"{start}{condition}", _LINE, subsequent_indent=" " * 8, **_WHOLE_WORDS)
        for start, condition in zip(starts, rule.conditions or [rule.premise])
    ]


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], bold: int | None = None) -> str:
    """Plain text that breaks only where it has line breaks. `bold` is the index of a column."""

    def cell(tag: str, column: int, text: str) -> str:
        look = f"text-align:{'right' if column else 'left'};white-space:pre"
        weight = ";font-weight:bold" if column == bold else ""
        return f'<{tag} style="{look};{_CELL}{weight}">{escape(text)}</{tag}>'

    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(cell(tag, *pair) for pair in enumerate(cells))}</tr>"

    body = line("th", headings) + "".join(line("td", row) for row in rows)
    return f'<table style="border-collapse:collapse">{body}</table>'


def side_by_side(*parts: str) -> str:
    look = "vertical-align:top;text-align:left;white-space:normal;border:none;padding-right:20px"
    cells = "".join(f'<td style="{look}">{part}</td>' for part in parts)
    return f"<table><tr>{cells}</tr></table>"
