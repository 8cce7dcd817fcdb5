"""What a condition must earn, in nats: to be worth reading, and to be more than chance."""

import math

from ..chance import evc
from ..fit.problem import Problem

#: Each AND costs so many conditions more. Interactions are what changes most with the sample.
AND = 0.5
#: The low price, for a user who sets the size: so many nats, and so many more for each row.
_PRICE, _PRICE_PER_ROW = 0.1, 0.00005
#: The automatic price is this share of G, but at most so many nats for each row.
_SHARE, _MOST_PER_ROW = 0.01, 0.0007
#: Its floors: this times √G, for a few rows that hold much to explain, and so many nats.
_PER_ROOT, _LEAST = 0.04, 0.2


def reading_price(problem: Problem, gain: float) -> float:
    """`gain` is G: what a good model takes off the prior's loss."""
    total, gain, att_sig = problem.total, max(gain, 0.0), problem.settings.att_sig
    if problem.settings.is_sized_automatically:
        share = min(_SHARE * gain, _MOST_PER_ROW * problem.stakes)
        price = max(_LEAST, _PER_ROOT * math.sqrt(gain), share) * problem.discount
    else:
        price = _PRICE + _PRICE_PER_ROW * total
    return price if att_sig in (None, 1) else max(price, chance_price(problem, att_sig))


def chance_price(problem: Problem, level: float = 0.5) -> float:
    """The log-likelihood that the best single condition gains on noise with this probability."""
    return max(*(evc.critical_chi(level, *law) for law in problem.single_laws), 1.0) / 2


def significance_price(problem: Problem) -> float:
    """Chance's price at the level of the whole model."""
    return chance_price(problem, min(problem.settings.rule_sig, 0.5) / problem.chances)
