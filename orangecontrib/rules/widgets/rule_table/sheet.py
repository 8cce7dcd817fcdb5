"""A model's rules as lines and columns, to filter, sort and select."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...model import Rule, RuleModel
from .cells import Column


def lines_of(model: RuleModel) -> list[Rule]:
    """The rules, and then the default rule or else the intercepts, as a rule for every row."""
    everything = Rule((), 0, model.domain, distribution=model.class_counts)
    return [*model.rules, model.default_rule or everything]


class RuleSheet:
    """A line per rule, and a last one. `covered` is `rules` × rows of the data, if there is any."""

    def __init__(
        self, model: RuleModel, columns: list[Column], covered: np.ndarray | None = None
    ) -> None:
        self.model, self.columns = model, columns
        self.classes: tuple[str, ...] = model.domain.class_var.values
        self.class_var = model.domain.class_var
        self.last = len(model.rules)
        self.lines = lines_of(model)
        #: The lines that are rules: all but the intercepts.
        self.rules = model.rules_with_default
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

    def matching(self, text: str, class_name: str | None) -> list[int]:
        """The lines, the last apart, that are for this class and hold all the words of `text`.

        A comparison such as `sex = male` counts as one word, however it is spaced.
        """
        words = _plain(text).split()
        return [
            line
            for line, rule in enumerate(self.model.rules)
            if class_name in (None, rule.class_name)
            and all(word in _plain(str(rule)) for word in words)
        ]

    def index_of(self, name: str | None) -> int | None:
        return next((i for i, column in enumerate(self.columns) if column.name == name), None)

    def ordered(self, lines: list[int], column: int | None, descending: bool) -> list[int]:
        """Lines without a value come last either way, and ties keep the model's order."""
        if column is None:
            return lines
        keys = {line: self.columns[column][line].key for line in lines}
        blank = {line for line in lines if isinstance(key := keys[line], float) and np.isnan(key)}
        known = [line for line in lines if line not in blank]
        return sorted(known, key=keys.__getitem__, reverse=descending) + sorted(blank)


def _plain(text: str) -> str:
    """One spelling for what a rule prints and what a keyboard can type, spaced or not."""
    for typed, printed in ("<=", "≤"), (">=", "≥"), ("!=", "≠"):
        text = text.replace(typed, printed)
    return re.sub(r"\s*([=<>≤≥≠])\s*", r"\1", text).casefold()
