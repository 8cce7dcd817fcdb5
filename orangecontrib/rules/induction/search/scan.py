"""Running sums over a histogram score every refinement of a rule.

Each parent, column and operator keeps its best refinement, as a score and a mark on its bins.
A numeric column's operators are ≤ and >. A categorical column's are a set, and = or ≠.
"""

import math

import numpy as np

from ..runtime.jit import kernel_part
from ..table.binning import set_charge
from .scores import COVERING, EXTRA, HITS, ROWS, SIZE, Formula, rate_refinement, sieve

FIRST, SECOND, MISSING = range(3)
OPERATORS = 3


@kernel_part
def raise_floor(leaders: np.ndarray, score: float) -> None:
    """Keep the highest distinct scores, descending. Copies of a rule share a score."""
    if score <= leaders[-1]:
        return
    place = 0
    while leaders[place] > score:
        place += 1
    if leaders[place] < score:
        for later in range(len(leaders) - 1, place, -1):
            leaders[later] = leaders[later - 1]
        leaders[place] = score


@kernel_part
def _line_up(histogram: np.ndarray, start: int, count: int, order: np.ndarray) -> int:
    """Put the categories that have rows into `order`, by falling rate. Returns their number."""
    present = 0
    for slot in range(start, start + count):
        if histogram[slot, ROWS] > 0:
            order[present] = slot
            present += 1
    gap = present
    while gap > 1:  # Shell's sort: numba's own takes seconds to compile
        gap = max(gap * 5 // 11, 1)
        for index in range(gap, present):
            slot, place = order[index], index
            while place >= gap and (
                histogram[slot, HITS] * histogram[order[place - gap], SIZE]
                > histogram[order[place - gap], HITS] * histogram[slot, SIZE]
            ):
                order[place] = order[place - gap]
                place -= gap
            order[place] = slot
    return present


@kernel_part
def scan(
    histogram: np.ndarray,
    starts: np.ndarray,
    categorical: np.ndarray,
    reach: np.ndarray,
    f: Formula,
    parent_charge: float,
    order: np.ndarray,
    leaders: np.ndarray,
    scores: np.ndarray,
    charges: np.ndarray,
    member: np.ndarray,
) -> None:
    """Fill one parent's `scores` and `charges` (columns × operators) and `member` (bins × …)."""
    parent_size = parent_hits = parent_rows = 0.0
    for slot in range(starts[1]):
        parent_size += histogram[slot, SIZE]
        parent_hits += histogram[slot, HITS]
        parent_rows += histogram[slot, ROWS]
    least_rows, most_rows = f.min_coverage * (1 - 1e-12), parent_rows * (1 - 1e-12)

    for column in range(len(categorical)):
        start = int(np.int64(starts[column]))
        unknown = int(np.int64(starts[column + 1])) - 1
        count = unknown - start
        is_set = categorical[column]
        negates = reach[column, SECOND] >= count
        present = _line_up(histogram, start, count, order) if is_set else count
        known_size = known_hits = known_rows = known_extra = second_extra = 0.0

        for operator in range(OPERATORS):
            floor = leaders[-1]
            rate, total, factor = sieve(f, parent_size, parent_hits, floor + parent_charge)
            best, best_step, best_charge = -math.inf, count, 0.0
            size = hits = extra = rows = charge = 0.0
            one_by_one = operator == MISSING or (is_set and operator == SECOND)
            if operator == MISSING:
                steps = 1
            elif is_set and operator == SECOND:
                steps = (1 + negates) * present * (present > 2)
            else:
                steps = min(present if is_set else count - 1, reach[column, operator])

            for step in range(steps):
                if operator == MISSING:
                    slot = unknown
                elif is_set:
                    slot = order[step if step < present else step - present]
                else:
                    slot = start + step if operator == FIRST else unknown - 1 - step
                at = np.uint64(slot)
                if histogram[at, ROWS] == 0:
                    continue
                own_extra = histogram[at, EXTRA]
                if one_by_one:
                    size, hits = histogram[at, SIZE], histogram[at, HITS]
                    extra, rows = own_extra, histogram[at, ROWS]
                    if operator == SECOND and step >= present:  # all categories but this one
                        size, hits, rows = known_size - size, known_hits - hits, known_rows - rows
                        if f.kind != COVERING:
                            extra = known_extra - extra
                        else:
                            extra = known_extra if extra < known_extra else second_extra
                else:
                    size += histogram[at, SIZE]
                    hits += histogram[at, HITS]
                    rows += histogram[at, ROWS]
                    if f.kind == COVERING:
                        second_extra = max(second_extra, min(extra, own_extra))
                        extra = max(extra, own_extra)
                    else:
                        extra += own_extra

                excess = hits - rate * size
                if excess <= 0 or excess * excess < factor * size * (total - size):
                    continue
                if rows < least_rows or rows > most_rows:
                    continue
                if is_set and operator == FIRST:
                    if step == present - 1:
                        continue
                    charge = set_charge(count, min(step + 1, present - step - 1))
                elif is_set and operator == SECOND and charge == 0:
                    charge = set_charge(count, min(count, 1))
                score = rate_refinement(
                    f, size, hits, extra, parent_size, parent_hits, parent_charge, charge, floor
                )
                if score > best and score >= floor:
                    best, best_step, best_charge, floor = score, step, charge, score

            if operator == FIRST:
                known_size, known_hits, known_rows, known_extra = size, hits, rows, extra
            scores[column, operator] = best
            if best > -math.inf:
                charges[column, operator] = parent_charge + best_charge
                raise_floor(leaders, best)
                if is_set and operator != MISSING:
                    _mark_set(start, unknown, operator, best_step, order, present, negates, member)
                else:
                    _mark_range(histogram, start, unknown, operator, best_step, member)


@kernel_part
def _mark_range(
    histogram: np.ndarray, start: int, unknown: int, operator: int, step: int, member: np.ndarray
) -> None:
    last, direction = (start + step, 1) if operator == FIRST else (unknown - 1 - step, -1)
    beyond = last + direction
    while operator != MISSING and start < beyond < unknown - 1 and histogram[beyond, ROWS] == 0:
        beyond += direction
    last += direction * ((abs(beyond - last) - 1) // 2)  # cut in the middle of a gap
    for slot in range(start, unknown):
        member[slot, operator] = operator != MISSING and (last - slot) * direction >= 0
    member[unknown, operator] = operator == MISSING


@kernel_part
def _mark_set(
    start: int,
    unknown: int,
    operator: int,
    step: int,
    order: np.ndarray,
    present: int,
    negates: bool,
    member: np.ndarray,
) -> None:
    # Categories that the parent lacks join the larger side, which keeps the condition short.
    mostly_in = negates and 2 * (step + 1) > present if operator == FIRST else step >= present
    for slot in range(start, unknown):
        member[slot, operator] = mostly_in
    member[unknown, operator] = False
    if operator == FIRST:
        for index in range(present):
            member[order[index], operator] = index <= step
    else:
        member[order[step % present], operator] = not mostly_in
