"""Round numbers for cuts. Both the models and the mathematics use them."""

import math
from decimal import ROUND_CEILING, Decimal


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
