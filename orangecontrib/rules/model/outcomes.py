"""Kinds of outcome. Tables, notes and analyses ask the outcome, and do not assume classes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Orange.data import DiscreteVariable

from .rule import Rule


class RuleSummary(NamedTuple):
    """What a rule says of its rows. For classes, these are shares of the rule's class."""

    #: Among its training rows, among new rows that it covers, and among all training rows.
    observed: float
    expected: float
    base: float


class Outcome(ABC):
    """What a model predicts, with what training saw of it."""

    #: The headings of a `RuleSummary`.
    headings: tuple[str, str, str]

    @property
    @abstractmethod
    def outputs(self) -> tuple[str, ...]:
        """The name of each score. A rule's `target` is an index into these."""

    @abstractmethod
    def summary(self, rule: Rule) -> RuleSummary: ...


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    variable: DiscreteVariable
    #: Of the training rows.
    counts: np.ndarray

    headings = "accuracy", "corrected", "base"

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.variable.values

    def summary(self, rule: Rule) -> RuleSummary:
        total = self.counts.sum()
        base = float(self.counts[rule.target] / total) if total else float("nan")
        return RuleSummary(rule.accuracy, rule.quality, base)
