"""Extreme value correction: how good a rule is, once the luck of the search is taken off.

The data has N rows, S of them in the class. A rule covers n rows, s of them in the class.
On shuffled labels, the highest χ that the search finds follows a Gumbel law, with location μ and
scale β.
"""

import math

import numpy as np

from ..runtime.jit import kernel, kernel_part

#: The published β. The maxima spread wider where a search can nearly separate the rows.
LEAST_SCALE = 2.0
#: So many β above μ, the law goes on with the published β. Far out, the best of any number of
#: rules has the tail of one, and a wider tail would take a share off even the strongest rule.
FAR_TAIL = 7.0


def gumbel_law(maxima: np.ndarray) -> np.ndarray:
    """Lengths × (μ, β), from shuffles × lengths of the highest χ."""
    deviation = maxima.std(axis=0, ddof=min(len(maxima) - 1, 1))
    beta = np.maximum(deviation * math.sqrt(6) / math.pi, LEAST_SCALE)
    return np.column_stack([maxima.mean(axis=0) - np.euler_gamma * beta, beta])


def model_level(rule_sig: float, chances: int) -> float:
    """A model stays empty unless some rule's chance probability is as low as this.

    Each class and rule length is a chance of its own for noise to give a rule.
    """
    return rule_sig / chances if rule_sig < 1 else 1.0


def critical_chi(p: float, mu: float, beta: float) -> float:
    """The χ whose chance probability is p."""
    x = -math.log(-math.log1p(-p)) if p < 1 else -math.inf
    return mu + beta * min(x, FAR_TAIL) + LEAST_SCALE * max(x - FAR_TAIL, 0.0)


@kernel_part
def g_statistic(n: float, s: float, N: float, S: float) -> float:
    """The likelihood ratio statistic of the 2×2 table covered × in class."""
    prior = S / N
    g = 0.0
    for observed, expected in (
        (s, n * prior),
        (n - s, n * (1 - prior)),
        (S - s, (N - n) * prior),
        (N - n - S + s, (N - n) * (1 - prior)),
    ):
        if observed > 0 and expected > 0:
            g += observed * math.log(observed / expected)
    return 2 * g


@kernel_part
def g_slope(n: float, s: float, N: float, S: float) -> float:
    """dG/ds: twice the table's log odds ratio."""
    return 2 * math.log(s * (N - n - S + s) / ((n - s) * (S - s)))


@kernel
def chi(n: float, s: float, N: float, S: float) -> float:
    """G with half a row taken off; 0 unless the rule beats the prior."""
    return g_statistic(n, s - 0.5, N, S) if s - 0.5 > n * S / N else 0.0


@kernel
def log_chance(chi: float, mu: float, beta: float) -> float:
    """log p, where p = 1 − exp(−exp((μ − χ)/β)) is the chance of such a χ on noise."""
    far = max(chi - mu - FAR_TAIL * beta, 0.0)
    x = (mu - chi + far) / beta - far / LEAST_SCALE
    return x if x < -30 else math.log(-math.expm1(-math.exp(min(x, 30.0))))


@kernel
def corrected_chi(chi: float, mu: float, beta: float) -> float:
    """χ̃ = Φ⁻¹(1 − p)²: the χ of a single test that is as unlikely. 0 where p ≥ 0.5."""
    log_p = log_chance(chi, mu, beta)
    if log_p >= math.log(0.5):
        return 0.0
    z = math.sqrt(-2 * (log_p - math.log(0.5)))
    for _ in range(20):  # Newton's method on log(1 − Φ(z)) = log p
        log_density = -z * z / 2 - math.log(2 * math.pi) / 2
        if z < 30:
            log_tail = math.log(math.erfc(z / math.sqrt(2.0)) / 2)
        else:
            log_tail = log_density - math.log(z + 1 / (z + 2 / z))
        step = (log_tail - log_p) * math.exp(log_tail - log_density)
        z += step
        if abs(step) < 1e-5:
            break
    return min(z * z, chi)


@kernel
def quality(n: float, s: float, N: float, S: float, mu: float, beta: float, m: float) -> float:
    """q = (s̃ + m·S/N)/(n + m), where s̃ is the count whose table has G = χ̃."""
    observed = chi(n, s, N, S)
    corrected = corrected_chi(observed, mu, beta)
    if corrected <= 0:
        return S / N
    expected = n * S / N
    count = expected + (s - 0.5 - expected) * math.sqrt(corrected / observed)
    for _ in range(30):  # Newton's method on G(s̃) = χ̃
        step = (corrected - g_statistic(n, count, N, S)) / g_slope(n, count, N, S)
        if not math.isfinite(step):
            break
        count = min(count + step, s - 0.5)
        if abs(step) < 1e-5:
            break
    return (count + m * S / N) / (n + m)
