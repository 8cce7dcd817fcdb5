"""Counts, rates and names as the analyses spell them."""

import math
import textwrap

_MOST_LETTERS = 60


def count(value: float) -> str:
    """Only row weights make a count so small that it needs decimals."""
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"


def counted(value: float, noun: str) -> str:
    return f"{count(value)} {noun}{'s' * (count(value) != '1')}"


def percent(share: float) -> str:
    """Never 0% or 100% unless it is."""
    nearest = min(share, 1 - share)
    if nearest < 1e-12:
        return f"{share:z.0%}"
    return f"{share:.{max(1, -1 - math.floor(math.log10(nearest)))}%}"


def shortened(text: str, most: int = _MOST_LETTERS) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def wrapped(text: str) -> str:
    return textwrap.fill(text, 100, break_on_hyphens=False)
