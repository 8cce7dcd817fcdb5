"""The candidates of forward selection, and what each would gain."""

from collections.abc import Iterable

import numpy as np

from ..runtime import bits
from ..runtime.bits import ONE, lowest_bit
from ..runtime.jit import kernel
from ..table.binning import Binned
from ..table.terms import Term, Terms
from .problem import Candidate, Problem
from .solver import LogLinearFit


class Pool:
    """Distinct candidates. Their rows are bit sets, held once per term for all that share it."""

    def __init__(self, problem: Problem) -> None:
        self.candidates: list[Candidate] = []
        self._problem = problem
        self._places: dict[tuple[int, int], int] = {}
        self._term_ids: dict[Term, int] = {}
        self._met = np.empty((16, len(problem.binned.everything)), dtype=np.uint64)
        self._column_ids: dict[int, int] = {}
        self._undecided = np.zeros((1, self._met.shape[1]), dtype=np.uint64)  # 0: no unknowns
        self._undecided_ids: list[int] = []
        self._shares: list[float] = []
        self._terms: list[list[int]] = []

    def extend(self, candidates: Iterable[Candidate]) -> None:
        """Of a class's candidates with the same rows, the shortest and least optimistic stays."""
        for candidate in candidates:
            rows = self._problem.binned.rows(candidate.terms)
            key = candidate.target, hash(rows.tobytes())
            place = self._places.setdefault(key, len(self.candidates))
            if place < len(self.candidates) and _rank(self.candidates[place]) <= _rank(candidate):
                continue
            self.candidates[place : place + 1] = [candidate]
            self._terms[place : place + 1] = [[self._id(term) for term in candidate.terms]]

    def of(self, places: Iterable[int]) -> "Pool":
        """A pool of only these candidates."""
        pool = Pool(self._problem)
        pool.extend(self.candidates[place] for place in places)
        return pool

    def gains(self, fit: LogLinearFit, places: np.ndarray | None = None) -> np.ndarray:
        """Twice what each candidate, or each at `places`, would gain, to second order."""
        places = np.arange(len(self.candidates)) if places is None else places
        if not len(places):
            return np.zeros(0)
        chosen = places.tolist()
        candidates, terms = [self.candidates[i] for i in chosen], [self._terms[i] for i in chosen]
        p = fit.probabilities.T.copy()
        variances = p * (1 - p)
        targets = np.array([c.target for c in candidates], dtype=np.int64)
        starts = np.cumsum([0, *map(len, terms)], dtype=np.int64)
        term_ids = np.array([i for ids in terms for i in ids], dtype=np.int64)
        undecided_ids = np.array(self._undecided_ids, dtype=np.int64)
        shares, sums = np.array(self._shares), np.empty((len(places), 2))
        workers, cells = self._problem.workers, len(places) * len(fit.y)
        # Parts take candidates in turns, since the later ones tend to cover more.
        n_parts = len(workers.shares(len(places), cells))

        def add_up(first: int) -> None:
            _residual_sums(
                self._met,
                self._undecided,
                undecided_ids,
                shares,
                term_ids,
                starts,
                targets,
                first,
                n_parts,
                fit.y,
                fit.row_weights,
                fit.group,
                p,
                sums,
            )

        workers.map(add_up, range(n_parts), cells)
        excess, variance = sums.T
        total = (variances * fit.counts.sum(axis=1)).sum(axis=1).clip(min=1e-300)[targets]
        optimism = np.array([c.optimism for c in candidates])
        return np.maximum(excess - optimism, 0) ** 2 / (variance * (1 - variance / total) + 1)

    def _id(self, term: Term) -> int:
        if term not in self._term_ids:
            binned, index = self._problem.binned, len(self._term_ids)
            if index == len(self._met):
                self._met = np.concatenate([self._met, np.empty_like(self._met)])
            self._met[index] = binned.rows([term])
            undecided = binned.undecided(term)
            incomplete = undecided.any()
            if incomplete and term.column not in self._column_ids:
                self._column_ids[term.column] = len(self._undecided)
                self._undecided = np.vstack([self._undecided, undecided])
            self._undecided_ids.append(self._column_ids[term.column] if incomplete else 0)
            self._shares.append(binned.share(term) if incomplete else 0.0)
            self._term_ids[term] = index
        return self._term_ids[term]


def firing(binned: Binned, terms: Terms) -> np.ndarray:
    """How far a rule fires on each row: an undecided term counts as its share."""
    complete = [term for term in terms if not binned.undecided(term).any()]
    result = binned.mask(complete).astype(np.float32)
    for term in terms:
        if term not in complete:
            undecided = bits.unpack(binned.undecided(term), binned.n_rows)
            result *= binned.mask([term]) + undecided * np.float32(binned.share(term))
    return result


def _rank(candidate: Candidate) -> tuple[int, float]:
    return len(candidate.terms), candidate.optimism


@kernel
def _residual_sums(
    met: np.ndarray,
    undecided: np.ndarray,
    undecided_ids: np.ndarray,
    shares: np.ndarray,
    term_ids: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    first_candidate: int,
    stride: int,
    y: np.ndarray,
    weights: np.ndarray,
    group: np.ndarray,
    probabilities: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Σ(y − p) and Σp(1 − p) over each candidate's rows, by how far it fires."""
    for candidate in range(first_candidate, len(targets), stride):
        target, first, end = targets[candidate], starts[candidate], starts[candidate + 1]
        excess = variance = 0.0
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
                p, weight = probabilities[target, np.uint64(group[row])], fires * weights[row]
                excess += weight * ((y[row] == target) - p)
                variance += weight * fires * p * (1 - p)
        sums[candidate, 0], sums[candidate, 1] = excess, variance
