"""Round numbers for cuts. Both the models and the mathematics use them."""

import math
from decimal import ROUND_CEILING, Decimal

import numpy as np


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits in low ≤ x < high; of several, the most central."""
    if low <= 0 < high:
        return 0.0
    if high == math.inf:
        high = low + abs(low)
    if low == -math.inf:
        low = high - max(abs(high), 1.0)
    if not (math.isfinite(low) and math.isfinite(high)):
        return low
    start, end = Decimal(repr(low)), Decimal(repr(high))
    exponent = max(abs(start), abs(end)).adjusted()
    while True:
        first, last = (
            int(bound.scaleb(-exponent).to_integral_value(ROUND_CEILING)) for bound in (start, end)
        )
        if first < last:
            cut = float(Decimal((first + last - 1) // 2).scaleb(exponent))
            return cut if low <= cut < high else low
        exponent -= 1


def roundest_near(
    cut: float, is_below: bool, values: np.ndarray, reach: float
) -> tuple[float, bool]:
    """The roundest cut within `reach` that splits the sorted `values` as `cut` does.

    `is_below` says whether the cut's own number goes with those below it. The result says so of
    the new cut, whose number stays on the side where it was.
    """
    if not math.isfinite(cut):
        return cut, is_below
    place = int(np.searchsorted(values, cut, "right" if is_below else "left"))
    low = float(values[:place][-1:].max(initial=cut - reach))
    high = float(values[place:][:1].min(initial=cut + reach))
    near = roundest(low, math.nextafter(high, math.inf))
    return near, near <= cut if is_below else near < cut
