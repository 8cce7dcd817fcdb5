"""Specific to general: describe one row, then drop and widen while the measure does not fall."""

from collections.abc import Iterator

import numpy as np

from ..search.measures import LIKELIHOOD_RATIO, measures
from ..table.binning import set_charge
from ..table.terms import Term
from .goal import SAME, Goal, Trail

#: A wider table describes its row by the columns that tell the most.
MOST_COLUMNS = 30
#: A row may be noise, and then no good rule starts from it. So many sets of rows are tried.
_TRIES = 4


def shrink(goal: Goal) -> Iterator[Trail]:
    """The rules from `width` rows of the class, best first; then those from further rows."""
    binned, width = goal.binned, goal.settings.limits.width
    rows = np.flatnonzero(goal.in_class)
    luck = np.random.default_rng(goal.settings.seed).exponential(size=len(rows))
    seeds = rows[np.argsort(luck / binned.weights[rows])][: _TRIES * width]
    left = np.flatnonzero(goal.left)
    idle = set(goal.idle_columns)
    sums = {j: _histogram(goal, j, left) for j in range(binned.n_columns) if j not in idle}
    for start in range(0, len(seeds), width):
        trails = [_generalise(goal, _describe(goal, sums, row)) for row in seeds[start:][:width]]
        yield from sorted(trails, key=lambda t: (-goal.wider_first(*goal.count(t[-1])), len(t[-1])))


def _describe(goal: Goal, sums: dict[int, np.ndarray], row: int) -> dict[int, np.ndarray]:
    """Per column, a mark on the row's bin. The most telling column comes first."""
    marks, telling = {}, {}
    for column, histogram in sums.items():
        goal.workers.check()
        mark = np.arange(histogram.shape[1]) == goal.binned.codes[column, row]
        if histogram[0, ~mark].any() and (mark[-1] or len(mark) > 2):
            n, s = histogram @ np.vstack([mark, _widenings(goal, column, mark, histogram)]).T
            marks[column] = mark
            telling[column] = measures(LIKELIHOOD_RATIO, n, s, goal.N, goal.S, 0).max()
    return {j: marks[j] for j in sorted(marks, key=lambda j: -telling[j])[:MOST_COLUMNS]}


def _generalise(goal: Goal, marks: dict[int, np.ndarray]) -> Trail:
    """Make the move that gains most. Where none changes the measure, drop the least telling."""
    rows = np.flatnonzero(goal.left)
    codes = goal.binned.codes
    fails = {column: ~mark[codes[column, rows]] for column, mark in marks.items()}
    n_fails = sum(fails.values(), np.zeros(len(rows), dtype=np.int8))
    terms = {column: _term(goal, column, mark) for column, mark in marks.items()}
    trail = [tuple(terms.values())]
    while marks:
        goal.workers.check()
        covered, near = rows[n_fails == 0], np.flatnonzero(n_fails == 1)
        counts = np.array([goal.weights[covered].sum(), goal.hits[covered].sum()])
        present = goal.measure(*counts)
        best, move = (-np.inf, -np.inf), None
        for column in reversed(marks):
            # Only the rows that fail this condition alone can come in when it gives way.
            waiting = near[fails[column][near]]
            if not len(waiting):
                if (0.0, counts[0]) > best:
                    best, move = (0.0, counts[0]), (column, np.ones_like(marks[column]))
                continue
            outside = _histogram(goal, column, rows[waiting])
            dropped = np.ones_like(marks[column])
            options = np.vstack([dropped, _widenings(goal, column, marks[column], outside)])
            n, s = counts[:, None] + outside @ options.T
            gains = goal.measure(n, s) - present
            allowed = (gains > -SAME) & ((n > counts[0]) | options[:, -1])
            gains = np.where(allowed, np.where(gains > SAME, gains, 0), -np.inf)
            choice = np.lexsort((-n, -gains))[0]
            if allowed[choice] and (gains[choice], n[choice]) > best:
                best, move = (gains[choice], n[choice]), (column, options[choice])
        if move is None:
            break
        column, mark = move
        n_fails -= fails[column]
        if mark.all():
            del marks[column], fails[column], terms[column]
        else:
            marks[column], terms[column] = mark, _term(goal, column, mark)
            fails[column] = ~mark[codes[column, rows]]
            n_fails += fails[column]
        trail.append(tuple(terms.values()))
    return trail


def _histogram(goal: Goal, column: int, rows: np.ndarray) -> np.ndarray:
    """n and s of the rows in each bin."""
    codes, size = goal.binned.codes[column, rows], goal.binned.n_bins[column] + 1
    return np.array([np.bincount(codes, of[rows], size) for of in (goal.weights, goal.hits)])


def _widenings(goal: Goal, column: int, mark: np.ndarray, histogram: np.ndarray) -> np.ndarray:
    """Options × bins: wider marks that still leave out some known value."""
    bins, unknown = np.arange(len(mark)), len(mark) - 1
    if mark[unknown]:
        return np.zeros((0, len(mark)), dtype=bool)
    if goal.binned.categorical[column]:
        options = _wider_sets(goal, mark, histogram)
    else:
        low, high = np.flatnonzero(mark)[[0, -1]]
        # Open ends come first, to win ties: they make the shorter condition.
        lows, highs = np.append(0, bins[low:0:-1]), np.append(unknown - 1, bins[high : unknown - 1])
        downwards = (bins >= lows[:, None]) & (bins <= high)
        options = np.vstack([downwards, (bins >= low) & (bins <= highs[:, None])])
    return options[~options[:, :unknown].all(axis=1)]


def _wider_sets(goal: Goal, mark: np.ndarray, histogram: np.ndarray) -> np.ndarray:
    """The set with its best outsiders added, as long as they beat the best by chance."""
    n, s = histogram[:, :-1]
    outsiders = np.flatnonzero(~mark[:-1] & (s > 0))
    outsiders = outsiders[np.argsort(-s[outsiders] / n[outsiders], kind="stable")]
    rank = np.full(len(mark), len(mark))
    rank[outsiders] = np.arange(len(outsiders))
    # A set ends where the rate falls, which also keeps the options few.
    sizes = np.flatnonzero(np.diff(s[outsiders] / n[outsiders], append=-1))
    if goal.law is not None:
        gained = (counts[outsiders].cumsum()[sizes] for counts in (n, s))
        evidence = measures(LIKELIHOOD_RATIO, *gained, goal.N, goal.S, 0)
        sizes = sizes[evidence >= [set_charge(len(n), size + 1) for size in sizes.tolist()]]
    return mark | (rank <= sizes[:, None])


def _term(goal: Goal, column: int, mark: np.ndarray) -> Term:
    if mark[-1] or goal.binned.categorical[column]:
        return goal.binned.term(column, mark)
    cuts = [None, *goal.binned.bins[column].tolist(), None]
    low, high = np.flatnonzero(mark)[[0, -1]]
    return Term(column, cuts[low], cuts[high + 1])
