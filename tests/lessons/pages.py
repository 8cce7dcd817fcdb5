"""Reading the lessons' pages, so that a test checks the number that a student reads."""

import re
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "doc" / "lessons"
NAMES = "1-coverage", "2-origins", "3-optimism", "4-correlated", "5-trust"


def page(number):
    return (FOLDER / f"{NAMES[number - 1]}.md").read_text(encoding="utf-8")


def answers(number):
    return (FOLDER / "answers" / f"{NAMES[number - 1]}.md").read_text(encoding="utf-8")


def stated(text, phrase):
    """The number that stands for # in the phrase, with a percentage as a share."""
    number, percent = re.search(re.escape(phrase).replace(r"\#", r"(\d+\.?\d*)(%?)"), text).groups()
    return float(number) / (100 if percent else 1)
