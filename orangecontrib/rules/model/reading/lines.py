"""A text of rules, one to a line, with its comments, titles and limits."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from Orange.data import Domain

from ..rule import Rule
from . import scanner as signs
from .parser import LABEL, RuleParser, RuleTextError

MAX_CHARACTERS = 1_000_000
MAX_LINES = 10_000

_INVISIBLE = str.maketrans(dict.fromkeys("\ufeff\u200b\x1a", " "))
_BLANK = re.compile(rf"[-\s=_*,;`]*(?:$|{signs.COMMENT.pattern})")
_NUMBERED = re.compile(r"\s*(#\d+):?\s+(?=if\b)", re.IGNORECASE)
_RULE_SIGN = re.compile(rf"{signs.THEN.pattern}|[=<>≤≥≠]", re.IGNORECASE)
_PRINTED = re.compile(
    r"\s*(?:(?:\d+|No) rules? for .* \([a-z-]+\)\s*$|weight\s+coverage\s|Intercepts: )"
)


class Line(NamedTuple):
    """A line of rule text, numbered from 1, and what it holds."""

    number: int
    text: str
    rule: Rule | None = None
    error: RuleTextError | None = None
    #: It has words, but neither a rule nor the mark of a comment.
    is_title: bool = False


class RuleReader:
    """Reads texts for one domain (see `RuleParser`), and remembers the lines it has parsed."""

    def __init__(self, domain: Domain, typed_for: Domain | None = None) -> None:
        self._parse = lru_cache(2 * MAX_LINES)(RuleParser(domain, typed_for).parse)

    def lines(self, text: str) -> Iterator[Line]:
        """Every line, the faulty ones too."""
        check_text(text)
        default: Rule | None = None
        begun = in_printout = False
        for number, typed in enumerate(split_lines(text), start=1):
            clean = typed.translate(_INVISIBLE)
            if label := _NUMBERED.match(clean):
                reason = (
                    f"'{label[1]}' could number this rule or comment it out. "
                    f"Write {label[1][1:]}. for a number, or put a space after the #."
                )
                yield Line(number, typed, error=RuleTextError(reason, number, *label.span(1)))
                continue
            if _BLANK.match(clean) or _PRINTED.match(clean):
                in_printout = bool(_PRINTED.match(clean))
                yield Line(number, typed)
                continue
            try:
                rule = self._parse(clean)
            except RuleTextError as error:
                if in_printout and _is_note(clean, error):
                    yield Line(number, typed)
                elif _is_title(clean, error, begun):
                    yield Line(number, typed, is_title=True)
                else:
                    begun = True
                    placed = RuleTextError(error.reason, number, error.start, error.end)
                    yield Line(number, typed, error=placed)
                continue
            begun = True
            if not rule.conditions:
                default = default or rule
            if default and not rule.conditions and rule != default:
                reason = f"An earlier default rule says '{default.class_name}'. Keep one of them."
                yield Line(number, typed, error=RuleTextError(reason, number, 0, len(typed)))
            else:
                yield Line(number, typed, rule)


def read_rules(text: str, domain: Domain) -> list[Rule]:
    """The uncounted rules of a text, in its order. Raises a RuleTextError at the first fault."""
    return [line.rule for line in checked(RuleReader(domain).lines(text)) if line.rule]


def checked(lines: Iterator[Line], check: Callable[[], object] = lambda: None) -> list[Line]:
    """The lines, unless one has an error or there is nothing but titles. `check` may cancel."""
    good = []
    for line in lines:
        check()
        if line.error:
            raise line.error
        good.append(line)
    titles = [line for line in good if line.is_title]
    if titles and not any(line.rule for line in good):
        number, text = titles[0][:2]
        reason = f"'{signs.shortened(text.strip())}' is not a rule. Write IF … THEN …"
        raise RuleTextError(reason, number, 0, len(text))
    return good


def split_lines(text: str) -> list[str]:
    return re.split("\r\n?|[\n\u2028\u2029]", text)


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise ValueError(
            f"The rules must be one text, a rule to a line, not {type(text).__name__}. "
            "Join a list with newlines, or read a file with load_text."
        )
    if len(text) > MAX_CHARACTERS:
        raise _too_long(f"{len(text):,} characters", MAX_CHARACTERS)
    n_lines = len(split_lines(text.rstrip()))
    if n_lines > MAX_LINES:
        raise _too_long(f"{n_lines:,} lines", MAX_LINES)


def load_text(path: str | PathLike) -> str:
    """The text of a UTF-8 file. Reads no more of it than the limit allows."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ValueError(f"'{Path(path).name}' is not UTF-8 text. Save it as plain text, in UTF-8.")
    if len(text) > MAX_CHARACTERS:
        raise _too_long("too many characters", MAX_CHARACTERS)
    check_text(text)
    return text


def _too_long(size: str, limit: int) -> ValueError:
    return ValueError(f"The rule text has {size}; the limit is {limit:,}. Keep fewer rules.")


def _has_condition(text: str, error: RuleTextError) -> bool:
    """A sign before the fault shows that a condition had begun, as in `sex is male`."""
    return bool(signs.OPERATOR.search(text[: error.start].strip("= ")))


def _is_note(text: str, error: RuleTextError) -> bool:
    """Whether the line is like the notes under a printed model."""
    if _has_condition(text, error):
        return False
    text = text.strip()
    starts_well = text[0].isupper() and not signs.IF.match(text) and not signs.ELSE.match(text)
    # A note may quote a rule or name a column, but not in its first clause.
    is_rule = _RULE_SIGN.search(re.split("[:(,]", text)[0]) and signs.THEN.search(text)
    return starts_well and text.endswith(".") and not is_rule


def _is_title(text: str, error: RuleTextError, begun: bool) -> bool:
    """Words with no sign of a rule: above all rules, or ending in a colon."""
    has_condition, text = _has_condition(text, error), text.strip()
    label = LABEL.match(text)
    words = text[label.end() :].lstrip() if label else text
    if signs.IF.match(words) or signs.ELSE.match(words) or _RULE_SIGN.search(text.strip("=")):
        return False
    return not has_condition and (not begun or text.endswith(":"))
