"""A rule that is typed over several lines."""

import re

from . import scanner as signs
from .parser import LABEL

_JOINTS = f"{signs.AND.pattern}|{signs.OR.pattern}|{signs.THEN.pattern}"
_OPEN_END = re.compile(rf"(?:{_JOINTS}|(?<!\S)(?:if|else|otherwise)|[,({{])$", re.IGNORECASE)
_BEFORE_CLASS = re.compile(rf"(?:{signs.THEN.pattern}|^else|^otherwise)$", re.IGNORECASE)
_OPEN_START = re.compile(rf"{_JOINTS}|[)}}]", re.IGNORECASE)
_NEW_RULE = re.compile(
    rf"(?:(?:{LABEL.pattern})\s*)?(?:{signs.IF.pattern}|else\b|otherwise\b)", re.IGNORECASE
)
_QUOTES_OR_COMMENT = re.compile(rf'"(?:[^"\\]|\\.)*"|(?<!\S)((?:{signs.COMMENT.pattern}).*)')


def last_line(lines: list[str], first: int) -> int:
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


def without_comment(line: str) -> str:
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
