"""Round numbers for cuts and values. Both the models and the mathematics use them."""

import math
from decimal import ROUND_CEILING, Decimal

import numpy as np

_POWERS_OF_TEN = np.array([float(10**exponent) for exponent in range(23)])


def as_decimals(values: np.ndarray) -> np.ndarray:
    """With each number of single precision as the decimal of up to 7 digits that it stands for.

    Single precision holds 0.3 as 0.300000012, on the other side of a cut at 0.3. This goes by
    value and not by type, since tables, files and databases widen such numbers on the way.
    """
    with np.errstate(over="ignore"):
        is_single = (values.astype(np.float32) == values) & (values != np.rint(values))
    if not is_single.any():
        return values
    is_single &= (np.abs(values) > 1e-15) & (np.abs(values) < 1e6)
    singles = decimals = values[is_single]
    exponents = np.floor(np.log10(np.abs(singles))).astype(np.intp)
    for digits in 7, 6:
        scale = _POWERS_OF_TEN[digits - 1 - exponents]
        short = np.rint(singles * scale) / scale
        decimals = np.where(short.astype(np.float32) == singles, short, decimals)
    values = values.copy()
    values[is_single] = decimals
    return values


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
