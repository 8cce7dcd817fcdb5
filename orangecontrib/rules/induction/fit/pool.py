"""Candidate rules, and what each would do to a fitted model's loss."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from ..runtime.workers import Workers
from ..table.row_sets import RowSets
from ..table.terms import Term, Terms, split
from .solver import LinearFit


class Candidate(NamedTuple):
    terms: Terms
    target: int
    #: γ = s − nq: by how many rows the rule looks better than it is.
    optimism: float = 0.0
    log_chance: float = 0.0
    #: The user's own rule, which stays in the model even at weight 0.
    is_kept: bool = False


class Slopes(NamedTuple):
    """The objective's derivatives by the weight of each candidate, at weight 0."""

    #: Minus the first, optimism included.
    descent: np.ndarray
    curvature: np.ndarray
    #: The curvature, over that of its output's intercept.
    part: np.ndarray
    skew: np.ndarray
    #: Candidates × the fit's intercepts and weights: the mixed second derivatives.
    mixed: np.ndarray


class Pool:
    """Distinct candidates. Their rows are bit sets, held once per term for all that share it."""

    def __init__(self, table: RowSets, workers: Workers) -> None:
        self.candidates: list[Candidate] = []
        self.table, self._workers = table, workers
        self._places: dict[tuple, int] = {}
        self._term_ids: dict[Term, int] = {}
        self._met = np.empty((16, len(table.everything)), dtype=np.uint64)
        self._undecided = np.zeros((1, self._met.shape[1]), dtype=np.uint64)  # 0: no unknowns
        self._undecided_places: dict[int, int] = {hash(self._undecided.tobytes()): 0}
        self._undecided_ids: list[int] = []
        self._shares: list[float] = []
        self._terms: list[list[int]] = []
        #: Per term: the row of `_values` that grades it, or −1; the ramp's start; and its slope.
        self._ramps: list[tuple[int, float, float]] = []
        self._values = np.empty((0, table.n_rows), dtype=np.float32)
        self._graded: dict[int, tuple[int, float]] = {}

    def extend(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            self.add(candidate)

    def append(self, candidate: Candidate) -> None:
        """At the next place, even if another fires alike."""
        self.candidates.append(candidate)
        self._terms.append([self._id(term) for term in candidate.terms])

    def add(self, candidate: Candidate) -> int:
        """Returns its place. Of a class's candidates that fire alike, the shortest stays."""
        self._workers.check()
        ids = [self._id(term) for term in candidate.terms]
        in_part = frozenset(
            index
            for index, term in zip(ids, candidate.terms)
            if self._undecided_ids[index] or term.ramp
        )
        key = candidate.target, hash(self.table.rows(candidate.terms).tobytes()), in_part
        place = self._places.setdefault(key, len(self.candidates))
        if place == len(self.candidates) or _rank(candidate) < _rank(self.candidates[place]):
            self.candidates[place : place + 1] = [candidate]
            self._terms[place : place + 1] = [ids]
        return place

    def slopes(self, fit: LinearFit, places: np.ndarray, mixed: bool = True) -> Slopes:
        """Of the candidates at `places`. Without `mixed`, that part has no columns."""
        chosen = places.tolist()
        terms = [self._terms[place] for place in chosen]
        starts = np.cumsum([0, *map(len, terms)], dtype=np.int64)
        term_ids = np.array([i for ids in terms for i in ids], dtype=np.int64)
        rules = self._met, self._undecided, np.array(self._undecided_ids, dtype=np.int64)
        shares, outputs = np.array(self._shares), fit.outputs[: None if mixed else 0]
        ramps = np.array(self._ramps, dtype=float).reshape(-1, 3)
        design = np.ones((len(fit.sizes), len(outputs)), dtype=np.float32)
        design[:, len(fit.intercepts) :] = fit.firing[:, : len(outputs)]
        is_coupled = bool(fit.loss.variance.square)
        masses = design * fit.means.take(outputs, axis=1) if is_coupled else np.zeros((0, 0))
        sums, products = np.zeros((len(chosen), 3)), np.zeros((len(chosen), len(outputs)))
        targets = np.array([self.candidates[place].target for place in chosen], dtype=np.intp)
        aimed, signs = fit.loss.aim(targets)
        by_output = defaultdict(list)
        for index, output in enumerate(aimed.tolist()):
            by_output[output].append(index)

        def add_up(task: tuple[int, list[int]]) -> None:
            output, indices = task
            _slopes(
                (*rules, shares, term_ids, starts, ramps, self._values),
                np.array(indices, dtype=np.int64),
                (fit.loss.hits(output), fit.loss.weights, fit.group),
                (fit.means[:, output].copy(), design, masses, 1.0 * (outputs == output)),
                *fit.loss.variance,
                np.zeros((len(design), 2)),
                np.empty(len(design), dtype=np.uint64),
                sums,
                products,
            )

        n_rows = self.table.n_rows
        tasks = [
            (output, indices[run])
            for output, indices in by_output.items()
            for run in self._workers.runs(len(indices), len(indices) * n_rows)
        ]
        self._workers.map(add_up, tasks, len(chosen) * n_rows)
        optimism = [self.candidates[place].optimism for place in chosen]
        totals = np.einsum("gk,g->k", fit.loss.variance.at(fit.means), fit.sizes).clip(min=1e-300)
        descent, curvature, skew = sums.T
        products *= signs[:, None] * fit.signs[: len(outputs)]
        part = curvature / totals[aimed]
        return Slopes(signs * descent - optimism, curvature, part, signs * skew, products)

    def gains(self, fit: LinearFit) -> np.ndarray:
        """Twice what each candidate would gain, to second order, if the other weights stood."""
        descent, curvature, part, *_ = self.slopes(fit, np.arange(len(self.candidates)), False)
        return descent.clip(min=0) ** 2 / (curvature * (1 - part) + 1)

    def _id(self, term: Term) -> int:
        if term not in self._term_ids:
            table, index = self.table, len(self._term_ids)
            if index == len(self._met):
                self._met = np.concatenate([self._met, np.empty_like(self._met)])
            self._met[index] = table.rows([term])
            undecided, known = table.undecided(term), len(self._undecided)
            place = self._undecided_places.setdefault(hash(undecided.tobytes()), known)
            if place == known:
                self._undecided = np.vstack([self._undecided, undecided])
            self._undecided_ids.append(place)
            self._shares.append(table.share(term) if place else 0.0)
            self._ramps.append(self._ramp(term.column, *term.ramp) if term.ramp else (-1, 0, 0))
            self._term_ids[term] = index
        return self._term_ids[term]

    def _ramp(self, column: int, start: float, end: float) -> tuple[int, float, float]:
        if column not in self._graded:
            # Single precision is enough for differences from a value in the column's range.
            self._graded[column] = len(self._values), start
            with np.errstate(over="ignore"):
                values = (self.table.values(column) - start).astype(np.float32)
            self._values = np.vstack([self._values, values])
        place, origin = self._graded[column]
        return place, start - origin, 1 / (end - start)


def _rank(candidate: Candidate) -> tuple[float, ...]:
    terms = candidate.terms
    return not candidate.is_kept, len(terms), candidate.optimism, len(split(terms))


@kernel
def _slopes(
    rules: tuple[np.ndarray, ...],
    candidates: np.ndarray,
    rows: tuple[np.ndarray, ...],
    groups: tuple[np.ndarray, ...],
    constant: float,
    linear: float,
    square: float,
    covered: np.ndarray,
    reached: np.ndarray,
    sums: np.ndarray,
    products: np.ndarray,
) -> None:
    """Add up some candidates of one output: first their rows by group, and then the groups.

    The floats are the loss's `Variance`.
    `covered` is groups × 2 of zeros, to work in: the weight by firing, and by its square.
    `reached` has room for a list of groups.
    """
    met, undecided, undecided_ids, shares, term_ids, starts, ramps, values = rules
    hits, weights, group = rows
    means, design, masses, same_output = groups
    for candidate in candidates:
        first, end = starts[candidate], starts[candidate + 1]
        descent = curvature = skew = 0.0
        graded = -1
        for at in range(first, end):
            graded = term_ids[at] if ramps[term_ids[at], 0] >= 0 else graded
        place, start, slope = int(ramps[graded, 0]), ramps[graded, 1], ramps[graded, 2]
        for index in range(met.shape[1]):
            certain = word = ~np.uint64(0)
            for at in range(first, end):
                term = term_ids[at]
                certain &= met[term, index]
                word &= met[term, index] | undecided[undecided_ids[term], index]
            while word:
                bit = lowest_bit(word)
                word &= word - ONE
                fires = 1.0
                if not (certain >> bit) & ONE:
                    for at in range(first, end):
                        if not (met[term_ids[at], index] >> bit) & ONE:
                            fires *= shares[term_ids[at]]
                row = np.uint64(64 * index) + bit
                if graded >= 0 and (met[graded, index] >> bit) & ONE:
                    fires *= min((values[place, row] - start) * slope, 1.0)
                own = np.uint64(group[row])
                descent += fires * hits[row]
                covered[own, 0] += fires * weights[row]
                covered[own, 1] += fires * fires * weights[row]
        # Listing them first avoids a branch that the processor would often guess wrong.
        product, n_reached = products[candidate], 0
        for g in range(len(covered)):
            reached[n_reached] = g
            n_reached += covered[g, 0] > 0
        for g in reached[:n_reached]:
            mean, size = means[g], covered[g, 0]
            variance = covered[g, 1] * (constant + mean * (linear + square * mean))
            covered[g, 0] = covered[g, 1] = 0.0
            descent -= size * mean
            curvature += variance
            skew += variance * (linear + 2 * square * mean)
            alone, coupled = size * (constant + linear * mean), size * square * mean
            if square:
                for j in range(len(product)):
                    product[j] += alone * design[g, j] * same_output[j] + coupled * masses[g, j]
            else:  # there is one output
                for j in range(len(product)):
                    product[j] += alone * design[g, j]
        sums[candidate, 0], sums[candidate, 1], sums[candidate, 2] = descent, curvature, skew
