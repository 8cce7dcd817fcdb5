"""A teacher can plan by the lessons' pages, and hand them out."""

import re

import pytest

from tests.lessons.pages import FOLDER, NAMES, answers, page

pytestmark = pytest.mark.parametrize("number", range(1, len(NAMES) + 1))


def test_each_question_has_its_answer_on_another_page(number):
    asked, answered = (
        re.findall(r"^(\d+)\. ", text, re.MULTILINE)
        for text in (page(number).split("## Questions")[1], answers(number))
    )
    assert asked and asked == answered
    assert "answers/" not in page(number)


def test_the_timing_adds_up_and_is_the_one_in_the_teachers_table(number):
    total, *parts = map(int, re.findall(r"\d+", re.search(r"\*\*Time:.*", page(number))[0]))
    assert total == sum(parts)
    assert f"({NAMES[number - 1]}.md) | {total} |" in (FOLDER / "teaching.md").read_text("utf-8")
