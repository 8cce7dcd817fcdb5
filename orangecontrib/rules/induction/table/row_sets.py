"""Which rows meet a term, and how far a rule fires on them."""

from collections.abc import Iterable

import numpy as np

from ..runtime import bits
from .terms import Term, Terms, is_graded


class RowSets:
    """The rows of each term as a bit set, made once. `weights` has a positive one per row."""

    def __init__(self, weights: np.ndarray) -> None:
        self.n_rows, self.weights = len(weights), np.require(weights, float, ["C", "W"])
        self.everything = bits.pack(np.ones(self.n_rows, dtype=bool))
        self._met: dict[Term, np.ndarray] = {}
        self._nothing = np.zeros_like(self.everything)
        self._undecided: list[np.ndarray] = []
        self._shares: dict[Term, float] = {}
        self._degrees: dict[int, np.ndarray] = {}
        self._last_graded: tuple[Terms, np.ndarray] = (), np.zeros(0)

    def define(self, met: np.ndarray, undecided: np.ndarray) -> Term:
        """A term for any condition, from two booleans per row. If graded, `met` is its degrees."""
        term = Term(-1 - len(self._undecided), given=len(self._undecided))
        if met.dtype != bool:
            term, self._degrees[term.column], met = term._replace(ramp=(0.0, 1.0)), met, met > 0
        self._met[term] = bits.pack(met)
        self._undecided.append(bits.pack(undecided) if undecided.any() else self._nothing)
        return term

    def rows(self, terms: Iterable[Term]) -> np.ndarray:
        """The bit set of the rows that meet all the terms, a graded one at least in part."""
        rows = self.everything
        for term in terms:
            for step in term.steps():
                if step not in self._met:
                    self._met[step] = bits.pack(self._meets(step))
                rows = rows & self._met[step]
        return rows

    def mask(self, terms: Iterable[Term]) -> np.ndarray:
        return bits.unpack(self.rows(terms), self.n_rows)

    def values(self, column: int) -> np.ndarray:
        return self._degrees[column]

    def degrees(self, terms: Terms) -> np.ndarray:
        """How far each row meets the terms, from 0 to 1. Unknown values meet nothing."""
        if not is_graded(terms):
            return self.mask(terms)
        # A rule is judged by several sums in a row.
        last, degrees = self._last_graded
        if last != terms:
            degrees = self.mask(term for term in terms if not term.ramp)
            for term in terms:
                if term.ramp:
                    degrees = ramped(self.values(term.column), *term.ramp) * degrees
            self._last_graded = terms, degrees
        return degrees

    def undecided(self, term: Term) -> np.ndarray:
        """The bit set of the rows whose unknown value leaves the term open."""
        if term.given is not None:
            return self._undecided[term.given]
        if term.missing:
            return self._nothing
        return self.rows([Term(term.column, missing=True)])

    def share(self, term: Term) -> float:
        """Of the rows that decide the term, the share that meets it."""
        if term not in self._shares:
            known = self.weights[~bits.unpack(self.undecided(term), self.n_rows)].sum()
            self._shares[term] = float(np.sum(self.weights * self.degrees((term,))) / (known or 1))
        return self._shares[term]

    def firing(self, terms: Terms) -> np.ndarray:
        """How far a rule fires on each row, as float32: an undecided term counts as its share."""
        complete = tuple(term for term in terms if not self.undecided(term).any())
        result = self.degrees(complete).astype(np.float32)
        for term in terms:
            if term not in complete:
                undecided = bits.unpack(self.undecided(term), self.n_rows)
                result *= self.degrees((term,)) + undecided * np.float32(self.share(term))
        return result

    def _meets(self, step: Term) -> np.ndarray:
        raise NotImplementedError


def ramped(values: np.ndarray, start: float, end: float) -> np.ndarray:
    """0 at `start` and for NaN, 1 at `end`, and a straight line between them."""
    degrees = (values - start) / (end - start)
    return np.minimum(np.fmax(degrees, 0, out=degrees), 1, out=degrees)
