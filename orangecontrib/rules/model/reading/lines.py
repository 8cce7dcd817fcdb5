"""A text of rules, with its comments, titles, rules of several lines, and limits."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from Orange.data import Domain

from ..rule import Rule
from . import scanner as signs
from .parser import LABEL, Parsed, RuleParser, RuleTextError
from .printouts import PRINTED, as_copied, is_note, is_title

MAX_CHARACTERS = 1_000_000
MAX_LINES = 10_000
_IN_PRINTOUT = ("skipped as part of a printout",)

_INVISIBLE = str.maketrans(dict.fromkeys("\ufeff\u200b\x1a", " "))
_BLANK = re.compile(rf"[-\s=_*,;`]*(?:$|{signs.COMMENT.pattern})")
_NUMBERED = re.compile(r"\s*(#\d+):?\s+(?=if\b)", re.IGNORECASE)
_JOINTS = f"{signs.AND.pattern}|{signs.OR.pattern}|{signs.THEN.pattern}"
_OPEN_END = re.compile(rf"(?:{_JOINTS}|(?<!\S)(?:if|else|otherwise)|[,({{])$", re.IGNORECASE)
_BEFORE_CLASS = re.compile(rf"(?:{signs.THEN.pattern}|^else|^otherwise)$", re.IGNORECASE)
_OPEN_START = re.compile(rf"{_JOINTS}|[)}}]", re.IGNORECASE)
_NEW_RULE = re.compile(
    rf"(?:(?:{LABEL.pattern})\s*)?(?:{signs.IF.pattern}|else\b|otherwise\b)", re.IGNORECASE
)
_QUOTES_OR_COMMENT = re.compile(rf'"(?:[^"\\]|\\.)*"|(?<!\S)((?:{signs.COMMENT.pattern}).*)')


class Line(NamedTuple):
    """A line of rule text, numbered from 1, and what it holds.

    A rule of several lines belongs to the first of them, whose `text` is then all of the rule.
    """

    number: int
    text: str
    rule: Rule | None = None
    error: RuleTextError | None = None
    #: It has words, but neither a rule nor the mark of a comment.
    is_title: bool = False
    #: Remarks on what else is skipped, besides titles, comments and a list's numbers.
    skipped: tuple[str, ...] = ()


class RuleReader:
    """Reads texts for one domain (see `RuleParser`), and remembers the rules it has parsed."""

    def __init__(self, domain: Domain, typed_for: Domain | None = None) -> None:
        self._parser = RuleParser(domain, typed_for)
        self._parsed = lru_cache(2 * MAX_LINES)(self._parse)

    def lines(self, text: str) -> Iterator[Line]:
        """Every line, the faulty ones too."""
        check_text(text)
        default: Rule | None = None
        for line in self._lines(split_lines(text)):
            if line.rule and not line.rule.conditions:
                default = default or line.rule
                if line.rule != default:
                    said = f"An earlier default rule says '{default.class_name}'. Keep one of them."
                    first = line.text.partition("\n")[0]
                    error = RuleTextError(said, line.number, 0, len(first))
                    line = Line(line.number, first, error=error)
            yield line

    def _lines(self, typed: list[str]) -> Iterator[Line]:
        clean = list(as_copied(text.translate(_INVISIBLE) for text in typed))
        begun = in_printout = False
        last = -1
        for index, text in enumerate(clean):
            if index <= last:
                continue
            line = Line(index + 1, typed[index])
            if label := _NUMBERED.match(text):
                reason = (
                    f"'{label[1]}' could number this rule or comment it out. "
                    f"Write {label[1][1:]}. for a number, or put a space after the #."
                )
                yield line._replace(error=RuleTextError(reason, line.number, *label.span(1)))
            elif _BLANK.match(text):
                in_printout = False
                yield line
            elif PRINTED.match(text):
                in_printout = True
                yield line._replace(skipped=_IN_PRINTOUT)
            elif isinstance(parsed := self._parsed(text), Parsed):
                begun = True
                yield line._replace(rule=parsed.rule, skipped=parsed.skipped)
            elif in_printout and is_note(text, parsed):
                yield line._replace(skipped=_IN_PRINTOUT)
            elif is_title(text, parsed, begun, "".join(clean[index + 1 : index + 2])):
                yield line._replace(is_title=True)
            else:
                begun, last = True, _last_line(clean, index)
                yield from self._joined(typed[index : last + 1], clean[index : last + 1], index + 1)

    def _joined(self, typed: list[str], clean: list[str], number: int) -> list[Line]:
        """The lines of one rule, from line `number` on. An error goes to the line at fault."""
        lines = [Line(*numbered) for numbered in enumerate(typed, number)]
        # A # may be part of a name, so it is taken for a comment only if it has to be.
        parsed = self._parsed(" ".join(clean))
        if not isinstance(parsed, Parsed):
            parsed = self._parsed(" ".join([*map(_without_comment, clean[:-1]), clean[-1]]))
        if isinstance(parsed, Parsed):
            return [Line(number, "\n".join(typed), parsed.rule, skipped=parsed.skipped), *lines[1:]]
        at, start = 0, parsed.start
        while start > len(typed[at]):
            at, start = at + 1, start - len(typed[at]) - 1
        end = min(start + parsed.end - parsed.start, len(typed[at]))
        reason = f"{parsed.reason} The rule began on line {number}." if at else parsed.reason
        lines[at] = lines[at]._replace(error=RuleTextError(reason, number + at, start, end))
        return lines

    def _parse(self, text: str) -> Parsed | RuleTextError:
        try:
            return self._parser.parse(text)
        except RuleTextError as error:
            return error.with_traceback(None)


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


def _last_line(lines: list[str], first: int) -> int:
    """The index of the last line of the rule that `lines[first]` begins and does not finish.

    Lines belong together only across a joining word, so two rules are never read as one.
    """
    last, above, after_gap = first, _words(lines[first]), False
    opens_with_if = _NEW_RULE.match(above)
    for index in range(first + 1, len(lines)):
        below = _words(lines[index])
        if not below:
            after_gap = after_gap or not lines[index].strip()
            continue
        joint = _OPEN_START.match(below)
        if _has_class(above) or _NEW_RULE.match(below) or not (joint or _OPEN_END.search(above)):
            break
        # With no IF, what stands below an empty line may be a rule of its own.
        if after_gap and not opens_with_if and not (joint and joint[0].isalpha()):
            break
        if _BEFORE_CLASS.search(above):
            return index
        last, above, after_gap = index, below, False
    return last


def _without_comment(line: str) -> str:
    """Spaces take its place, so that places in a text stay as they are."""
    return _QUOTES_OR_COMMENT.sub(lambda found: " " * len(found[1]) if found[1] else found[0], line)


def _words(line: str) -> str:
    """The line without its comment, and with nothing in quotes that could be taken for a sign."""
    return _QUOTES_OR_COMMENT.sub(lambda found: "" if found[1] else "_", line).strip()


def _has_class(words: str) -> bool:
    for clause in map(str.strip, signs.AND.split(words)):
        sign = signs.OPERATOR.search(clause)
        is_at_least = sign and sign[0] == "=>" and sign.start()  # age => 30
        then = signs.THEN.search(clause, sign.end() if sign and is_at_least else 0)
        if then and then.end() < len(clause):
            return True
    return False
