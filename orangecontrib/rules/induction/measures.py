"""The textbook's measures of a rule that covers n of N rows, and s of the class's S."""

import math

from .jit import kernel

MEASURES = ("accuracy", "laplace", "m-estimate", "information-gain", "likelihood-ratio")
ACCURACY, LAPLACE, M_ESTIMATE, INFORMATION_GAIN, LIKELIHOOD_RATIO = range(len(MEASURES))


@kernel
def measure(which: int, n: float, s: float, N: float, S: float, m: float) -> float:
    prior = S / N
    if which == LAPLACE:
        return (s + 1) / (n + 2)
    if which == M_ESTIMATE:
        return (s + m * prior) / (n + m)
    if s <= 0:
        return 0.0
    if which == ACCURACY:
        return s / n
    if which == INFORMATION_GAIN:  # FOIL's, in bits, over the empty rule
        return s * math.log2(s / (n * prior))
    if s <= n * prior:
        return 0.0
    others = (n - s) * math.log((n - s) / (n * (1 - prior))) if n > s and prior < 1 else 0.0
    return 2 * (s * math.log(s / (n * prior)) + others)
