"""A lender's score: the log odds of the good class, on a scale with a base and a doubling."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from .matching.names import class_index
from .standalone import LEAST_PROBABILITY
from .text import spell_name

if TYPE_CHECKING:
    from .rule_model import RuleModel

_LARGEST = 1e9


class CreditScale(NamedTuple):
    """`base` points at `odds` to 1 for the class with index `good`; `doubling` more double them."""

    good: int
    base: float
    odds: float
    doubling: float

    @classmethod
    def of(cls, model: "RuleModel", good: str | int, base: Any, odds: Any, doubling: Any) -> Self:
        """Raises a ValueError for a bad number, or for a model that has no log odds."""
        if problem := why_no_credit_score(model):
            raise ValueError(problem)
        for name, value, least, meaning in (
            ("base", base, -_LARGEST, "the score at the given odds, such as 600"),
            ("odds", odds, 0, "the good cases for each bad one: above 0, such as 50"),
            ("doubling", doubling, 0, "the points that double the odds: above 0, such as 20"),
        ):
            if isinstance(value, bool) or not isinstance(value, Real) or not least < float(value):
                raise ValueError(f"{name} is {meaning}. It cannot be {value!r}.")
            if float(value) > _LARGEST:
                raise ValueError(f"{name} can be at most {_LARGEST:,.0f}, not {value!r}.")
        index = class_index("good", good, model.domain.class_var)
        return cls(index, float(base), float(odds), float(doubling))

    @property
    def factor(self) -> float:
        """Points for one unit of log odds."""
        return self.doubling / math.log(2)

    @property
    def offset(self) -> float:
        """The score at even odds."""
        return self.base - self.factor * math.log(self.odds)

    def score(self, probabilities: np.ndarray) -> np.ndarray:
        """From probabilities whose last axis is the classes."""
        good, bad = probabilities[..., self.good], np.delete(probabilities, self.good, -1).sum(-1)
        odds = np.maximum(good, LEAST_PROBABILITY) / np.maximum(bad, LEAST_PROBABILITY)
        return self.offset + self.factor * np.log(odds)

    def sentence(self, model: "RuleModel") -> str:
        target = model.domain.class_var
        return (
            f"The credit score is {self.base:.12g} at odds of {self.odds:.12g} to 1 that "
            f"{spell_name(target.name)} = {spell_name(target.values[self.good])}, and "
            f"{self.doubling:.12g} more double the odds."
        )


def why_no_credit_score(model: "RuleModel") -> str | None:
    """None if the model can have one."""
    if model.ends and not model.event_by:
        return "A credit score needs a time. Set it on model.at_time(time)."
    if not model.domain.has_discrete_class:
        return "A credit score needs classes, and this model predicts a number."
    if len(model.domain.class_var.values) < 2:
        return "A credit score needs a good class and a bad one, and this model has one class."
    if model.resolution.link is None:
        return (
            f"A credit score needs log odds, and the resolution '{model.resolution.name}' has "
            "none. Learn the model with the log-linear resolution."
        )
    return None
