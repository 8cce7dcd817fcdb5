"""The textbook's measures of a rule that covers n of N rows, and s of the class's S."""

import numpy as np

from ..runtime.jit import kernel

MEASURES = ("accuracy", "laplace", "m-estimate", "information-gain", "likelihood-ratio")
ACCURACY, LAPLACE, M_ESTIMATE, INFORMATION_GAIN, LIKELIHOOD_RATIO = range(len(MEASURES))

#: Makes 0/0 and 0·log 0 come out as 0 with no branch, so that n and s may be arrays.
_TINY = 1e-200


@kernel
def measure(which: int, n: float, s: float, N: float, S: float, m: float) -> float:
    prior = S / N
    if which == ACCURACY:
        return s / (n + _TINY)
    if which == LAPLACE:
        return (s + 1) / (n + 2)
    if which == M_ESTIMATE:
        return (s + m * prior) / (n + m + _TINY)
    of_class = s * np.log((abs(s) + _TINY) / (n * prior + _TINY))
    if which == INFORMATION_GAIN:  # FOIL's, in bits, over the empty rule
        return of_class / np.log(2.0)
    of_others = (n - s) * np.log((abs(n - s) + _TINY) / (n * abs(1 - prior) + _TINY))
    return 2 * (of_class + of_others) * (s > n * prior)


#: The same on arrays of n and s.
measures = measure.py_func
