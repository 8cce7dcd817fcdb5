"""A model's rules as lines and columns, to filter and select."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...model import RuleModel
from ..kit.sheet import Column, Sheet


class RuleSheet(Sheet):
    """A line per rule, and a footer for the default rule or else the intercepts.

    `covered` is `rules` × rows of the data, if there is any.
    """

    def __init__(
        self, model: RuleModel, columns: list[Column], covered: np.ndarray | None = None
    ) -> None:
        self.model, self.rules = model, model.rules_with_default
        super().__init__(columns, n_selectable=len(self.rules), footer=len(model.rules))
        self.covered = np.zeros((len(self.rules), 0), dtype=bool) if covered is None else covered

    def rows(self, lines: Sequence[int], mode: str) -> np.ndarray:
        """The rows that "any", "all" or "none" of these lines cover, or that one covers "first"."""
        if mode == "first":
            return np.flatnonzero(np.isin(self.covered.argmax(axis=0), lines))
        covered = self.covered[list(lines)]
        if mode == "all":
            return np.flatnonzero(covered.all(axis=0))
        return np.flatnonzero(covered.any(axis=0) != (mode == "none"))

    @cached_property
    def names(self) -> list[str]:
        """A name for each rule that outlasts a new fit: its text, numbered if it is repeated."""
        names, copies = [], dict.fromkeys(map(str, self.rules), 0)
        for text in map(str, self.rules):
            copies[text] += 1
            names.append(text if copies[text] == 1 else f"{text} ({copies[text]})")
        return names

    def matching(self, text: str = "", class_name: str | None = None) -> list[int]:
        """The rules that are for this class and hold all the words of `text`.

        A comparison such as `sex = male` counts as one word, however it is spaced.
        """
        words = _plain(text).split()
        return [
            line
            for line, rule in enumerate(self.model.rules)
            if class_name in (None, rule.class_name)
            and all(word in _plain(str(rule)) for word in words)
        ]


def _plain(text: str) -> str:
    """One spelling for what a rule prints and what a keyboard can type, spaced or not."""
    for typed, printed in ("<=", "≤"), (">=", "≥"), ("!=", "≠"):
        text = text.replace(typed, printed)
    return re.sub(r"\s*([=<>≤≥≠])\s*", r"\1", text).casefold()
