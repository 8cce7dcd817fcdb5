"""Reading the lessons' pages, so that a test checks the number that a student reads.

A page names a figure in a comment that readers do not see: `35%<!--base_rate-->`. The tests know
only the names, so the sentences can be reworded freely.
"""

import re
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "doc" / "lessons"
NAMES = "1-coverage", "2-origins", "3-optimism", "4-correlated", "5-trust"
_MARKED = re.compile(r"(\d+(?:\.\d+)?)(%?)<!--(\w+)-->")


def page(number):
    return (FOLDER / f"{NAMES[number - 1]}.md").read_text(encoding="utf-8")


def answers(number):
    return (FOLDER / "answers" / f"{NAMES[number - 1]}.md").read_text(encoding="utf-8")


def figures(number):
    """The marked figures of a lesson and its answers, by name. A percentage is a fraction."""
    found = {}
    for digits, percent, name in _MARKED.findall(page(number) + answers(number)):
        value = float(digits) / (100 if percent else 1)
        assert found.setdefault(name, value) == value, f"Lesson {number} has two values of {name}."
    return found
