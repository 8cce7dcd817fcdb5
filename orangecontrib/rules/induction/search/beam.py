"""Beam search, general to specific. Candidates live in arrays; only winners become objects."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..runtime import bits
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel, kernel_part
from ..runtime.workers import Workers
from ..table.binning import Binned, Grid
from ..table.terms import Terms
from .histogram import count_histogram, residual_histogram
from .scan import OPERATORS, raise_floor, scan
from .scores import COVERING, RESIDUAL, ROWS, Formula, Score

#: A histogram of so many columns stays in the processor's cache.
_BLOCK_COLUMNS = 32
#: Histograms are kept for subtraction if those of a whole search have no more bins than this.
_KEPT_BINS = 500_000


class Limits(NamedTuple):
    width: int = 5
    max_length: int = 5
    min_coverage: float = 1.0
    #: The search ends at a length whose best score is not this far above the length before.
    least_progress: float = -math.inf


@dataclass
class Beam:
    """The rules that a search kept. Node 0 is the empty rule; each other refines its parent."""

    rows: np.ndarray  # nodes × words
    scores: np.ndarray
    charges: np.ndarray
    links: np.ndarray  # nodes × (parent, column, rows)
    member: np.ndarray  # nodes × bins of that column
    #: The nodes of each length from 1 on, best first.
    levels: list[range]

    @property
    def best(self) -> list[int]:
        """The best node of each length."""
        return [level[0] for level in self.levels]

    @property
    def nodes(self) -> range:
        return range(1, self.levels[-1].stop if self.levels else 1)

    def paths(self, binned: Binned, start: Terms = ()) -> list[Terms]:
        """The steps that led to each node, after those of `start`; the shortest first."""
        paths = [start]
        for node, (parent, column, _) in zip(self.nodes, self.links[1:].tolist()):
            step = binned.term(column, self.member[node, : binned.n_bins[column] + 1])
            paths.append((*paths[parent], step))
        return paths[1:]

    def path(self, node: int, binned: Binned) -> Terms:
        """The steps that led to a node."""
        return self.paths(binned)[node - 1]


def search(
    grid: Grid, score: Score, limits: Limits, workers: Workers, rows: np.ndarray | None = None
) -> Beam:
    """Search among `rows`, a bit set, or all rows. Ties go to the earlier parent and column."""
    n_columns, n_rows = grid.codes.shape
    width = limits.width
    n_nodes = 1 + width * limits.max_length
    widest = int((grid.offsets[1:] - grid.offsets[:-1]).max())
    scores = np.empty((width, n_columns, OPERATORS))
    beam = Beam(
        np.empty((n_nodes + 1, (n_rows + 63) // 64), dtype=np.uint64),
        np.empty(n_nodes),
        np.zeros(n_nodes),
        np.zeros((n_nodes, 3), dtype=np.int64),
        np.empty((n_nodes, widest), dtype=bool),
        [],
    )
    beam.rows[0] = bits.pack(np.ones(n_rows, dtype=bool)) if rows is None else rows
    beam.rows[-1] = 0
    beam.links[0, 2] = np.count_nonzero(bits.unpack(beam.rows[0], n_rows))
    n_bins = int(grid.offsets[-1])
    subtract = score.formula.kind != COVERING and n_nodes * n_bins <= _KEPT_BINS
    kept = np.empty((n_nodes * subtract, n_bins, 4))
    charges = np.empty_like(scores)
    member = np.empty((width, n_bins, OPERATORS), dtype=bool)
    cells = grid.codes.size / 4  # a rule covers a part of the rows
    formula = score.formula._replace(min_coverage=float(limits.min_coverage))

    nodes = beam.rows, beam.links, beam.charges, kept
    labels, results = (score.in_class, score.weights, score.state), (scores, charges, member)

    def expand(parents: range, formula: Formula, block: slice) -> None:
        scratch = (
            np.empty((grid.offsets[block.stop] - grid.offsets[block.start], 4)),
            np.empty(block.stop - block.start + 1, dtype=np.uint64),
            np.empty(widest, dtype=np.int64),
            np.empty(2 * width),
        )
        spans = block.start, block.stop, parents.start, parents.stop
        _expand(tuple(grid), spans, nodes, formula, labels, scratch, results)

    parents, reached = range(1), -math.inf
    for length in range(limits.max_length):
        if score.law is not None:
            # A first condition's parent is the whole table, so the rule's own test covers it.
            tested = score.formula.condition_chi if length else 0.0
            mu, beta = score.law[length].tolist()
            formula = formula._replace(mu=mu, beta=beta, condition_chi=tested)
        blocks = workers.runs(n_columns, cells, _BLOCK_COLUMNS)
        workers.map(partial(expand, parents, formula), blocks, cells)
        found = scores[: len(parents)], charges, member
        winners = beam.rows, beam.scores, beam.charges, beam.links, beam.member
        end = _select(tuple(grid), found, parents.start, np.empty(2 * width), winners)
        parents = range(parents.stop, end)
        if not parents:
            break
        beam.levels.append(parents)
        if beam.scores[parents.start] < reached + limits.least_progress:
            break
        reached = beam.scores[parents.start]
    return beam


@kernel
def _expand(
    grid: tuple[np.ndarray, ...],
    spans: tuple[int, ...],
    nodes: tuple[np.ndarray, ...],
    f: Formula,
    labels: tuple[np.ndarray, ...],
    scratch: tuple[np.ndarray, ...],
    results: tuple[np.ndarray, ...],
) -> None:
    """Score every refinement of a span of nodes by a span of columns; see `scan`.

    `nodes` are a Beam's arrays, and nodes × bins × 4 of histograms kept for subtraction.
    """
    codes, offsets, categorical, reach = grid
    first, end, first_node, end_node = spans
    node_rows, node_links, node_charges, kept = nodes
    in_class, weights, state = labels
    histogram, starts, order, leaders = scratch
    scores, charges, member = results
    for index in range(len(starts)):
        starts[index] = offsets[first + index] - offsets[first]
    for index in range(len(leaders)):
        leaders[index] = -math.inf
    block = codes[first:end]
    for node in range(first_node, end_node):
        # Most steps keep most rows, and then it is quicker to count the rows that they lose.
        parent = node_links[node, 0]
        subtract = len(kept) > 0 and node > 0 and 2 * node_links[node, 2] > node_links[parent, 2]
        rows, without = node_rows[parent if subtract else node], node_rows[node if subtract else -1]
        for slot in range(len(histogram)):
            for channel in range(4):
                histogram[slot, channel] = 0.0
        if f.kind == RESIDUAL:
            residual_histogram(block, starts, rows, without, state, histogram)
        else:
            count_histogram(
                block,
                starts,
                rows,
                without,
                in_class,
                weights,
                state,
                f.kind == COVERING,
                histogram,
            )
        if len(kept):
            _keep(histogram, kept, offsets[first], node, parent if subtract else -1)
        scan(
            histogram,
            starts,
            categorical[first:end],
            reach[first:end],
            f,
            node_charges[node],
            order,
            leaders,
            scores[node - first_node][first:end],
            charges[node - first_node][first:end],
            member[node - first_node][offsets[first] :],
        )


@kernel_part
def _keep(histogram: np.ndarray, kept: np.ndarray, start: int, node: int, parent: int) -> None:
    """Keep a node's histogram. Given a parent, first take it from the parent's."""
    for slot in range(len(histogram)):
        at = np.uint64(start + slot)
        # Rounding must not leave a trace of rows in an empty bin.
        filled = histogram[slot, ROWS] < kept[parent, at, ROWS] * (1 - 1e-9)
        for channel in range(4):
            if parent >= 0:
                rest = kept[parent, at, channel] - histogram[slot, channel]
                histogram[slot, channel] = rest if filled else 0.0
            kept[node, at, channel] = histogram[slot, channel]


@kernel
def _select(
    grid: tuple[np.ndarray, ...],
    found: tuple[np.ndarray, ...],
    first_parent: int,
    leaders: np.ndarray,
    nodes: tuple[np.ndarray, ...],
) -> int:
    """Append the best refinements that cover new sets of rows. Returns the number of nodes."""
    codes, offsets = grid[0], grid[1]
    scores, charges, member = found
    node_rows, node_scores, node_charges, node_links, node_member = nodes
    n_parents, n_columns = scores.shape[:2]
    for index in range(len(leaders)):
        leaders[index] = -math.inf
    for score in scores.flat:
        raise_floor(leaders, score)
    # Each block pruned below its own floor. Going no lower than the common floor makes the
    # result the same however the columns were split.
    node = first_parent + n_parents
    end = node + len(leaders) // 2
    for leader in leaders:
        for parent in range(n_parents):
            for column in range(n_columns):
                for operator in range(OPERATORS):
                    if scores[parent, column, operator] != leader:
                        continue
                    if node == end or leader == -math.inf:
                        return node
                    for code in range(offsets[column + 1] - offsets[column]):
                        node_member[node, code] = member[parent, offsets[column] + code, operator]
                    count = _narrow(
                        node_rows, first_parent + parent, node, codes[column], node_member
                    )
                    if count:
                        node_links[node, 2] = count
                        node_scores[node] = leader
                        node_charges[node] = charges[parent, column, operator]
                        node_links[node, 0], node_links[node, 1] = first_parent + parent, column
                        node += 1
    return node


@kernel_part
def _narrow(rows: np.ndarray, parent: int, node: int, codes: np.ndarray, member: np.ndarray) -> int:
    """Give the node the parent's rows in its marked bins, and count them; 0 for a copy."""
    marked, count = member[node], 0
    for index in range(rows.shape[1]):
        word, kept = rows[parent, index], np.uint64(0)
        while word:
            bit = lowest_bit(word)
            word &= word - ONE
            inside = marked[codes[np.uint64(64 * index) + bit]]
            kept |= np.uint64(inside) << bit
            count += inside
        rows[node, index] = kept
    for other in range(node):
        index = 0
        while index < rows.shape[1] and rows[other, index] == rows[node, index]:
            index += 1
        if index == rows.shape[1]:
            return 0
    return count
