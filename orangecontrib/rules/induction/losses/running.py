"""Scores that a kernel changes by thousands of small steps, in single precision.

If the variance grows with the mean, the link is a logarithm. The kernel then keeps exp(score) and
multiplies, so that no row needs an exponential. Each loop over the rows does one thing, so that the
processor can take several rows at a time.
"""

import math

import numpy as np

from ..runtime.jit import kernel_part
from .loss import Loss

#: A loss as the kernels get it: its `Variance`, and how many outputs it implies.
Form = tuple[np.float32, ...]


def form_of(loss: Loss) -> Form:
    return tuple(np.array([*loss.variance, loss.implied], dtype=np.float32))


def kept(loss: Loss, scores: np.ndarray) -> np.ndarray:
    return np.exp(scores) if loss.variance.linear else scores


def scores_of(loss: Loss, state: np.ndarray) -> np.ndarray:
    return np.log(state) if loss.variance.linear else state


@kernel_part
def fill_divisors(form: Form, state: np.ndarray, divisors: np.ndarray) -> None:
    """What turns each row's state into its means. Outputs that compete add up to 1."""
    _, _, square, implied = form
    for row in range(len(divisors)):
        divisors[row] = implied if square else 1
    for output in range(len(state) if square else 0):
        own = state[output]
        for row in range(len(divisors)):
            divisors[row] += own[row]


@kernel_part
def fill_derivatives(
    form: Form, own: np.ndarray, labels: np.ndarray, weights: np.ndarray, by_row: np.ndarray
) -> None:
    """`by_row` holds the divisors, and gets one output's descents and curvatures."""
    constant, linear, square, _ = form
    divisors, descents, curvatures = by_row[0], by_row[1], by_row[2]
    for row in range(len(own)):
        mean = own[row] / divisors[row]
        descents[row] = weights[row] * (labels[row] - mean)
        curvatures[row] = weights[row] * (constant + linear * mean + square * mean * mean)


@kernel_part
def kept_step(form: Form, step: float) -> float:
    return math.exp(step) if form[1] else step


@kernel_part
def take_steps(form: Form, own: np.ndarray, cell_of: np.ndarray, steps: np.ndarray) -> None:
    """Each row takes the `kept_step` of its cell."""
    if form[1]:
        for row in range(len(own)):
            own[row] *= steps[cell_of[row]]
    else:
        for row in range(len(own)):
            own[row] += steps[cell_of[row]]
