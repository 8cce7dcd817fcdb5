"""The plain description as text, and back. Loading runs no code."""

import json
import re
from typing import Any

from ..rule_model import RuleModel
from .description import describe
from .rebuilding import rebuilt

#: In bytes. That is room for some ten thousand long rules.
MAX_SIZE = 20_000_000
_LIMIT = f"the limit is {MAX_SIZE // 10**6} MB"
#: The unfinished value at the end of a text that was cut short.
_STUMP = re.compile(r'\s*("(\\.|[^"\\])*\\?|[\w.+\\-]{0,6})\s*')


def to_json(model: RuleModel) -> str:
    """The whole model on its raw columns, as versioned text with no training rows in it."""
    text = _spelled(describe(model), "") + "\n"
    if len(text.encode()) > MAX_SIZE:
        raise ValueError(f"The model's JSON would be too large to load: {_LIMIT}. Use fewer rules.")
    return text


def from_json(text: str | bytes) -> RuleModel:
    """The model that `to_json` wrote. A ValueError names what is wrong with the text."""
    if not isinstance(text, str | bytes):
        raise TypeError(f"from_json takes the text of a file, not {type(text).__name__}.")
    if len(text) > MAX_SIZE:
        raise ValueError(f"The JSON is too large for a rule model: {_LIMIT}.")
    try:
        description = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except json.JSONDecodeError as error:
        raise ValueError(_diagnosis(error)) from None
    except (ValueError, RecursionError):
        raise ValueError(
            "This is not the JSON of a rule model. A pickled model opens in Load Model."
        ) from None
    return rebuilt(description)


def _diagnosis(error: json.JSONDecodeError) -> str:
    start = error.doc.lstrip()[:30]
    if not start:
        return "The JSON is empty. Export the model again."
    if not start.startswith(("{", "[")):
        return f"This is not JSON: it begins with {start!r}. Typed rules open in Rule Editor."
    if error.msg != "Extra data" and _STUMP.fullmatch(error.doc[error.pos :][:10_000]):
        return f"The JSON is cut short in line {error.lineno:,}. Copy or export it again."
    return f"The JSON is damaged in line {error.lineno:,}, column {error.colno:,}: {error.msg}."


def _spelled(value: Any, indent: str) -> str:
    """A line to a column or a condition, so that a person can read it and compare versions."""
    if not _holds_object(value):
        return json.dumps(value, ensure_ascii=False, allow_nan=False)
    inner, is_dict = indent + "  ", isinstance(value, dict)
    if is_dict:
        lines = [f'{inner}"{key}": {_spelled(item, inner)}' for key, item in value.items()]
    else:
        lines = [inner + _spelled(item, inner) for item in value]
    opening, closing = "{}" if is_dict else "[]"
    return f"{opening}\n" + ",\n".join(lines) + f"\n{indent}{closing}"


def _holds_object(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(isinstance(item, dict) or _holds_object(item) for item in items)
