"""The lines that stand around rules: titles, and the rest of a printed model or table."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from . import scanner as signs
from .parser import LABEL, RuleTextError

#: Lines of `print(model)`, of a copied Rule Table, and of Weka's JRip.
PRINTED = re.compile(
    r"\s*(?:(?:\d+|No) rules? for .* \([a-z -]+\)\s*$|(?:weight|points)\s+coverage\s"
    r"|effect\s+coverage\s+mean\s+corrected\s|Intercept: \S+\s*$|Intercepts: "
    r"|hazard ratio\s+rows\s+events\s|If no rule fires, the risk is \S+\s*$"
    r"|Number of Rules\s*:\s*\d+\s*$|Time taken to build model: )"
)
_TABLE_HEAD = re.compile(r'"?#"?([,;\t])"?IF conditions')
_TABLE_ROW = re.compile(r'"?[#\d]*"?([,;\t])')
_RULE_SIGN = re.compile(rf"{signs.THEN.pattern}|[=<>≤≥≠]", re.IGNORECASE)
_ENDS_IN_AND = re.compile(r"\s(?:and|&&?)$", re.IGNORECASE)
_JOINING_WORD = re.compile(r"\s*(?:and|then)\b", re.IGNORECASE)
_GOES_ON = re.compile(r"\d\s*(?:and|&&?|[∧,])\s*(?:#.*)?$", re.IGNORECASE)
_JOINT = re.compile(rf"\s*(?:{signs.AND.pattern}|{signs.THEN.pattern})", re.IGNORECASE)


def as_copied(lines: Iterable[str]) -> Iterator[str]:
    """The lines, with a Rule Table that a spreadsheet saved as CSV turned back into its cells."""
    separator = None
    for line in lines:
        if head := _TABLE_HEAD.match(line):
            separator = head[1]
        if (row := _TABLE_ROW.match(line)) and row[1] == separator:
            with suppress(csv.Error):
                line = "\t".join(next(csv.reader([line], delimiter=row[1])))
        yield line


def is_note(text: str, error: RuleTextError) -> bool:
    """Whether the line is like the notes under a printed model."""
    has_condition, text = _has_condition(text, error), text.strip()
    if not text.endswith(".") or signs.IF.match(text) or signs.ELSE.match(text):
        return False
    if not _RULE_SIGN.search(text):
        return True
    # A note may quote a rule or name a column, but not in its first clause.
    is_rule = _RULE_SIGN.search(re.split("[:(,]", text)[0]) and signs.THEN.search(text)
    return text[0].isupper() and not has_condition and not is_rule


def is_title(text: str, error: RuleTextError, begun: bool, below: str) -> bool:
    """Words with no sign of a rule: above all rules, or ending in a colon."""
    has_condition, text = _has_condition(text, error), text.strip()
    label = LABEL.match(text)
    words = text[label.end() :].lstrip() if label else text
    if signs.IF.match(words) or signs.ELSE.match(words) or _RULE_SIGN.search(text.strip("=")):
        return False
    if signs.OPERATOR.search(text) and (_ENDS_IN_AND.search(text) or _JOINING_WORD.match(below)):
        return False  # the misspelt start of a rule of several lines
    if signs.RAMP.search(text) and (_GOES_ON.search(text) or _JOINT.match(below)):
        return False
    return not has_condition and (not begun or text.endswith(":"))


def _has_condition(text: str, error: RuleTextError) -> bool:
    """A sign before the fault shows that a condition had begun, as in `sex is male`."""
    return bool(signs.OPERATOR.search(text[: error.start].strip("= ")))
