"""What a reader takes from another learner's model."""

from collections.abc import Iterable
from typing import NamedTuple

from Orange.data import Domain

from ...model import Condition, Rule

#: Each rule is counted on every row, and nobody reads so many.
MAX_RULES = 10_000


class SourceRules(NamedTuple):
    """Rules in order of priority, on the source's own columns. A column may be tested often."""

    rules: list[Rule]
    #: The class that the source gives a row which no rule covers, if it names one.
    default_class: str | None = None
    #: The relative precision with which the source compares numbers; 0 is exactly.
    precision: float = 0.0


def rules_of(found: Iterable[tuple[tuple[Condition, ...], int]], domain: Domain) -> list[Rule]:
    """A rule for each pair of conditions and class."""
    rules = []
    for conditions, target in found:
        rules.append(Rule(conditions, int(target), domain))
        if len(rules) > MAX_RULES:
            raise ValueError(
                f"The source has over {MAX_RULES:,} rules, which is the limit. "
                "Limit its depth, or ask it for more rows in a leaf or rule."
            )
    return rules
