"""The column of odds ratios, and the words that say exactly what they are."""

import math

from ...model import RuleModel
from ...model.odds_ratios import odds_ratios
from ..kit.sheet import Cell, Column
from .columns import short_name


def odds_column(model: RuleModel, target: str | None) -> Column:
    """`target` is None for more than two classes."""
    subject = "its class" if target is None else short_name(target, "the class below")
    cells = [Cell(_spelled(ratio), ratio) for ratio in odds_ratios(model, target).tolist()]
    return Column("odds ratio", f"Odds ratio\nfor {subject}", odds_note(model, target), cells)


def odds_note(model: RuleModel, target: str | None) -> str:
    odds = "its own class against any one other class"
    if target is not None:
        [other] = set(model.outcome.outputs) - {target}
        odds = f"{model.outcome.name} = {target} against {other}"
    graded = any(rule.is_graded for rule in model.rules) * (
        " For a graded rule, it is from one end to the other."
    )
    return (
        f"A rule's odds ratio multiplies the odds of {odds}, with the other rules held fixed."
        f"{graded} The ratios come from the model's shrunk weights, with no confidence intervals."
    )


def _spelled(ratio: float) -> str:
    """Two decimals, or two digits of a small one."""
    return f"{ratio:.{max(2, 1 - math.floor(math.log10(ratio or 1)))}f}"
