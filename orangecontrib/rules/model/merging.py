"""Several conditions on one column as one."""

from collections.abc import Iterable

from .conditions import Condition, Interval, ValueSet


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """One condition of a kind per column, in the order in which they first appear."""
    kept: dict[tuple[str, type], Condition] = {}
    for condition in conditions:
        key = condition.variable.name, type(condition)
        kept[key] = _both(kept[key], condition) if key in kept else condition
    return tuple(kept.values())


def is_impossible(condition: Condition) -> bool:
    """Whether no value at all meets the condition."""
    match condition:
        case ValueSet(values=values):
            return not values
        case Interval(low=low, high=high) if low is not None and high is not None:
            closed = condition.low_closed and condition.high_closed
            return low > high or (low == high and not closed)
    return False


def _both(first: Condition, second: Condition) -> Condition:
    if isinstance(first, ValueSet) and isinstance(second, ValueSet):
        return ValueSet(first.variable, first.values & second.values)
    if isinstance(first, Interval) and isinstance(second, Interval):
        lows = [(c.low, not c.low_closed) for c in (first, second) if c.low is not None]
        highs = [(c.high, c.high_closed) for c in (first, second) if c.high is not None]
        low, low_open = max(lows, default=(None, True))
        high, high_closed = min(highs, default=(None, True))
        return Interval(first.variable, low, high, not low_open, high_closed)
    return first
